"""Each fault ends promptly, leaves nothing that looks finished, and a rerun repairs it.

FASTNOISE_KILLS=200 runs that many random kills.
"""

import gzip
import os
import random
import resource
import shutil
import signal
import subprocess
import sys
import time
from contextlib import suppress
from types import SimpleNamespace

import psutil
import pytest

from shard_cases import error_of, joined, manifest, shard_files, start, write_corpus
from slurm_cluster import wait_until

pytestmark = pytest.mark.slow
KILLS = int(os.environ.get("FASTNOISE_KILLS", "4"))
SHARDS = 4


def command(inputs, folder, *more):
    options = ["--lang", "lv", "--copies", 3, "--shards", SHARDS, "--jobs", 2]
    return ["augment", *inputs, *options, "-o", folder, *more]


@pytest.fixture(scope="module")
def job(tmp_path_factory, cli):
    """A corpus, the shards of an undisturbed run, and how long that took."""
    folder = tmp_path_factory.mktemp("job")
    inputs = write_corpus(folder, 100_000)
    began = time.monotonic()
    cli(*command(inputs, folder / "calm"))
    seconds = time.monotonic() - began
    shards = {path.name: path.read_bytes() for path in shard_files(folder / "calm")}
    assert len(shards) == SHARDS
    return SimpleNamespace(inputs=inputs, shards=shards, seconds=seconds, calm=folder / "calm")


def workers_of(process):
    with suppress(psutil.NoSuchProcess):
        return psutil.Process(process.pid).children()
    return []


def ending(process):
    """Workers share the parent's stderr, so its end shows that all of them are gone."""
    errors = process.communicate(timeout=20)[1].decode()
    assert "Traceback" not in errors
    return process.returncode, errors


def assert_recovers(cli, job, folder, inputs=None):
    for path in shard_files(folder):
        assert path.read_bytes() == job.shards[path.name], "a partial shard has a final name"
    merged = cli("merge", folder, "-o", "-", check=False)
    assert merged.stdout == (b"" if merged.returncode else b"".join(job.shards.values()))
    cli(*command(inputs or job.inputs, folder))
    assert {path.name: path.read_bytes() for path in shard_files(folder)} == job.shards
    assert all(shard["result"] for shard in manifest(folder)["shards"])
    assert not list(folder.glob(".shard*"))


@pytest.mark.parametrize("seed", range(KILLS))
def test_a_kill_at_a_random_moment_loses_nothing(cli, job, tmp_path, seed, record_property):
    draw, folder = random.Random(seed), tmp_path / "out"
    delay = draw.uniform(0, job.seconds)
    while True:  # until a kill lands before the run ends
        process = start(*command(job.inputs, folder))
        time.sleep(delay)
        victims = [psutil.Process(process.pid)]
        while seed % 2 and process.poll() is None and not (victims := workers_of(process)):
            time.sleep(0.005)
        if process.poll() is None:
            with suppress(psutil.NoSuchProcess):
                draw.choice(victims).kill()
        status, errors = ending(process)
        if status:
            break
        shutil.rmtree(folder)
        delay *= 0.7
    if seed % 2:
        assert status == 1
        assert "was killed" in errors
    else:
        assert status == -signal.SIGKILL
    record_property("shards_left", len(shard_files(folder)))
    assert_recovers(cli, job, folder)
    shutil.rmtree(folder)


@pytest.mark.parametrize(
    ("number", "expected"),
    [(signal.SIGTERM, (143, "Terminated.\n")), (signal.SIGINT, (130, "Interrupted.\n"))],
)
def test_a_signal_stops_every_process(cli, job, tmp_path, number, expected):
    process = start(*command(job.inputs, tmp_path))
    wait_until(lambda: workers_of(process))
    os.killpg(process.pid, number)
    assert ending(process) == expected
    assert_recovers(cli, job, tmp_path)


def test_a_full_disk_is_named(cli, job, tmp_path):
    def little_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (2 << 20, 2 << 20))

    done = cli(*command(job.inputs, tmp_path), preexec_fn=little_room, check=False)
    assert "cannot be written" in error_of(done)
    assert not shard_files(tmp_path)
    assert_recovers(cli, job, tmp_path)
    if os.path.exists("/dev/full"):
        assert "No space left" in error_of(cli("merge", tmp_path, "-o", "/dev/full", check=False))


@pytest.mark.parametrize(("name", "problem"), [("c.lv.gz", "truncated"), ("c.lv", "counts differ")])
def test_a_truncated_input_is_refused_before_any_shard(cli, job, tmp_path, name, problem):
    whole = job.inputs[0].read_bytes()
    whole = gzip.compress(whole, 1) if name.endswith(".gz") else whole
    inputs, folder = [tmp_path / name, job.inputs[1]], tmp_path / "out"
    inputs[0].write_bytes(whole[: whole.index(b"\n", len(whole) // 2) + 1])
    assert problem in error_of(cli(*command(inputs, folder), check=False))
    assert not shard_files(folder)
    inputs[0].write_bytes(whole)
    cli(*command(inputs, folder))
    assert joined(folder) == joined(job.calm)


def test_only_damaged_and_missing_shards_are_redone(cli, job, tmp_path):
    folder = shutil.copytree(job.calm, tmp_path / "out")
    flipped, cut, lost, kept = shard_files(folder)
    flipped.write_bytes(flipped.read_bytes().replace(b"a", b"b", 1))
    for output in ("-", tmp_path / "all.tsv", tmp_path / "all.tsv.gz"):
        done = cli("merge", folder, "-o", output, check=False)
        assert f"{flipped.name}: the shard is damaged" in error_of(done)
        assert not done.stdout
    cut.write_bytes(cut.read_bytes()[:-1])
    lost.unlink()
    assert "missing (3)" in error_of(cli("merge", folder, "-o", tmp_path / "all.tsv", check=False))
    assert not list(tmp_path.glob("all*"))
    before = kept.stat()
    assert b"3 made, 1 already intact" in cli(*command(job.inputs, folder)).stderr
    assert (kept.stat().st_ino, kept.stat().st_mtime_ns) == (before.st_ino, before.st_mtime_ns)
    assert joined(folder) == joined(job.calm)


def test_a_changed_input_is_refused_until_it_is_restored(cli, job, tmp_path):
    inputs = [shutil.copy(path, tmp_path) for path in job.inputs]
    folder = shutil.copytree(job.calm, tmp_path / "out")
    assert b"0 made" in cli(*command(inputs, folder)).stderr
    shard_files(folder)[0].unlink()
    status = os.stat(inputs[1])
    with open(inputs[1], "r+b") as file:
        file.write(b"#")
    os.utime(inputs[1], ns=(status.st_atime_ns, status.st_mtime_ns))
    assert "c.en: this input changed" in error_of(cli(*command(inputs, folder), check=False))
    shutil.copy(job.inputs[1], inputs[1])
    assert_recovers(cli, job, folder, inputs)


@pytest.mark.parametrize("change", ["overwrite", "truncate"])
def test_an_input_that_changes_during_the_run_stops_it(cli, job, tmp_path, change):
    inputs, folder = [shutil.copy(path, tmp_path) for path in job.inputs], tmp_path / "out"
    process = start(*command(inputs, folder))
    wait_until(lambda: workers_of(process))
    with open(inputs[1], "r+b") as file:
        file.write(b"#") if change == "overwrite" else file.truncate(1000)
    status, errors = ending(process)
    assert status == 1
    assert "c.en: the file changed while it was read" in errors
    shutil.copy(job.inputs[1], inputs[1])
    assert_recovers(cli, job, folder, inputs)


def test_a_second_run_on_the_folder_is_turned_away(cli, job, tmp_path):
    first = start(*command(job.inputs, tmp_path))
    wait_until(lambda: workers_of(first))
    first.send_signal(signal.SIGSTOP)
    try:
        second = cli(*command(job.inputs, tmp_path), check=False, timeout=30)
    finally:
        first.send_signal(signal.SIGCONT)
    assert "Another run is using" in error_of(second)
    assert ending(first)[0] == 0
    assert joined(tmp_path) == joined(job.calm)


def test_a_run_whose_folder_was_started_anew_leaves_the_new_job_alone(cli, job, tmp_path):
    folder = tmp_path / "out"
    old = start(*command(job.inputs, folder, "--seed", 2, "--jobs", 1))
    wait_until(lambda: folder.exists() and shard_files(folder))
    stopped = [psutil.Process(old.pid)]
    stopped[0].suspend()
    stopped += stopped[0].children()
    try:
        for worker in stopped[1:]:
            worker.suspend()
        shutil.rmtree(folder)
        cli(*command(job.inputs, folder))
    finally:
        for process in reversed(stopped):  # the parent last, or it may reap a worker first
            process.resume()
    assert ending(old)[0] == 1
    merged = cli("merge", folder, "-o", "-", check=False)
    assert merged.stdout == (b"" if merged.returncode else joined(job.calm))
    cli(*command(job.inputs, folder))
    assert joined(folder) == joined(job.calm)


TAKEOVER = """
import os, runpy, shutil, sys
_, call, turn, new, folder, *command = sys.argv
real, turns = getattr(os, call), iter(range(100))
def take_over(*args, **options):
    if next(turns) == int(turn):
        shutil.rmtree(folder)
        shutil.copytree(new, folder)
    return real(*args, **options)
setattr(os, call, take_over)
sys.argv[1:] = command
runpy.run_module("fastnoise", run_name="__main__")
"""


@pytest.mark.parametrize("call", ["link", "replace"])
@pytest.mark.parametrize("turn", range(3), ids=["plan", "shard", "result"])
def test_a_takeover_in_the_middle_of_a_write_spares_the_new_job(job, tmp_path, call, turn):
    if call == "link" and not hasattr(os, "O_TMPFILE"):
        pytest.skip("needs Linux's files without a name")
    folder = tmp_path / "out"
    options = ["--lang", "lv", "--types", "latinize", "--shard", "1/4", "-o", folder]
    script = [sys.executable, "-c", TAKEOVER, call, str(turn), job.calm, folder]
    error_of(subprocess.run([*script, "augment", *job.inputs, *options], capture_output=True))
    assert manifest(folder) == manifest(job.calm)
    assert joined(folder) == joined(job.calm)
