import errno
import os
import signal
import subprocess
import threading
from functools import partial

import pytest

import job_cases
from fastnoise.errors import DataError, FastnoiseError, FastnoiseWarning, UsageError
from fastnoise.parallel.jobs import Local, Slurm, run_jobs
from fastnoise.parallel.jobs.lock import folder_lock
from marian_runner import MarianError
from marian_runner.lock import training_lock
from slurm_cluster import ask, queued, slurm, wait_until  # noqa: F401

pytestmark = pytest.mark.slow


@pytest.fixture(params=[Local(2), Slurm()], ids=["local", "slurm"])
def executor(request):
    if isinstance(request.param, Slurm):
        request.getfixturevalue("slurm")
    return request.param


def test_results_and_warnings_come_back_by_name(executor, tmp_path):
    jobs = {"a": partial(pow, 2, 5), "b": partial(bytes, 1 << 20), "c": job_cases.chatter}
    seen = {}
    with pytest.warns(FastnoiseWarning, match="mind this"):
        results = run_jobs(jobs, executor, tmp_path / "logs with a space", seen.__setitem__)
    assert list(results.items()) == [("a", 32), ("b", bytes(1 << 20)), ("c", "")]
    assert seen == results
    assert run_jobs({}, executor, tmp_path) == {}


def test_jobs_run_side_by_side(tmp_path):
    jobs = {a: partial(job_cases.meet, tmp_path, a, b) for a, b in ("xy", "yx")}
    assert run_jobs(jobs, Local(2), tmp_path) == {"x": True, "y": True}


def test_a_failure_is_raised_as_itself_and_stops_the_others(executor, tmp_path):
    jobs = {
        "slow": partial(job_cases.linger, tmp_path),
        "bad": partial(job_cases.fail_after_the_other_starts, tmp_path),
    }
    with pytest.raises(DataError, match=r"corpus\.lv, line 7: a bad line"):
        run_jobs(jobs, executor, tmp_path)
    job_cases.assert_gone(job_cases.lingering(tmp_path))
    assert (tmp_path / "cleaned").exists()


def test_a_killed_job_is_named(executor, tmp_path):
    with pytest.raises(FastnoiseError, match="'victim' was killed"):
        run_jobs({"victim": job_cases.die}, executor, tmp_path)


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGINT])
def test_no_job_or_child_of_one_outlives_the_caller(executor, tmp_path, number):
    caller = job_cases.start_caller(tmp_path, repr(executor))
    pids = job_cases.lingering(tmp_path)
    caller.send_signal(number)
    caller.wait(30)
    job_cases.assert_gone(pids)
    assert (tmp_path / "cleaned").exists()


@pytest.mark.parametrize(("grace", "cleaned"), [(60, True), (0, False)])
def test_a_stopped_job_has_its_grace_whatever_signals_follow(tmp_path, grace, cleaned):
    jobs = {
        "slow": partial(job_cases.save_slowly if cleaned else job_cases.ignore_stop, tmp_path),
        "bad": partial(job_cases.fail_after_the_other_starts, tmp_path),
    }
    with pytest.raises(KeyboardInterrupt if cleaned else DataError):
        run_jobs(jobs, Local(2), tmp_path, grace=grace)
    assert (tmp_path / "cleaned").exists() == cleaned


def test_the_children_of_a_killed_job_are_killed(tmp_path):
    caller = job_cases.start_caller(tmp_path, "Local()")
    pids = job_cases.lingering(tmp_path)
    os.kill(pids[0], signal.SIGKILL)
    assert caller.wait(30) == 1
    job_cases.assert_gone(pids)


@pytest.mark.usefixtures("slurm")
@pytest.mark.parametrize("state", ["running", "pending"])
def test_a_cancelled_slurm_job_is_reported(tmp_path, state):
    def cancel():
        wait_until((tmp_path / "a").exists)
        subprocess.run(["scancel", *queued(state)], check=True)
        if state == "pending":
            (tmp_path / "go").touch()

    wait_until(lambda: not queued())
    threading.Thread(target=cancel, daemon=True).start()
    jobs = dict.fromkeys("abc", partial(job_cases.meet, tmp_path, "a", "go"))
    with pytest.raises(FastnoiseError, match=r"did not finish \(Slurm job \d+_\d: cancelled"):
        run_jobs(jobs, Slurm(parallel=1), tmp_path)
    wait_until(lambda: not queued())


@pytest.mark.usefixtures("slurm")
def test_slurm_gets_the_requested_resources_whatever_the_environment_says(tmp_path, monkeypatch):
    for name, value in {"TIMELIMIT": "30", "PARTITION": "other", "MEM_PER_NODE": "9"}.items():
        monkeypatch.setenv(f"SBATCH_{name}", value)
    comment = "$(touch gone); 'text'"
    executor = Slurm("main", minutes=7, memory_gb=0.5, cpus=2, options=(("comment", comment),))
    job = partial(ask, "squeue", "--noheader", "--states=running", "--format=%P %l %m %C")
    wait_until(lambda: not queued())
    assert run_jobs({"a": job}, executor, tmp_path) == {"a": ["main", "7:00", "512M", "2"]}


@pytest.mark.usefixtures("slurm")
@pytest.mark.parametrize(
    ("executor", "reason"), [(Slurm("nowhere"), "partition"), (Slurm(gpus=1), "gres")]
)
def test_slurms_refusal_is_one_sentence(tmp_path, executor, reason):
    with pytest.raises(FastnoiseError, match=rf"^Slurm refused the jobs \(.*{reason}.*$"):
        run_jobs({"a": os.getpid}, executor, tmp_path)


@pytest.mark.parametrize("option", [("comment", "a\nb"), ("a b", "c"), ("", "")])
def test_a_slurm_option_cannot_add_a_line_to_the_script(option):
    with pytest.raises(UsageError, match="not a Slurm option"):
        Slurm(options=(option,))


def test_a_folder_has_one_holder_at_a_time(tmp_path):
    with folder_lock(tmp_path), pytest.raises(FastnoiseError, match="Another run is using"):
        folder_lock(tmp_path).__enter__()
    with folder_lock(tmp_path):
        pass


@pytest.mark.parametrize("code", [errno.ENOSYS, errno.ENOLCK, errno.EOPNOTSUPP])
def test_a_file_system_without_flock_is_refused_and_no_lock_stays(tmp_path, monkeypatch, code):
    def flock(*_):
        raise OSError(code, os.strerror(code))

    monkeypatch.setattr("fcntl.flock", flock)
    with pytest.raises(FastnoiseError, match="-o flock"):
        folder_lock(tmp_path).__enter__()
    assert os.listdir(tmp_path) == []
    with pytest.raises(MarianError, match="-o flock"):
        training_lock(tmp_path, 0).__enter__()
