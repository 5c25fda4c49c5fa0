"""What Slurm's commands are told, where one machine cannot show it. The commands are mocks."""

import os

import pytest

from fastnoise.errors import FastnoiseError, UsageError
from fastnoise.parallel.jobs import Slurm, run_jobs
from support import require

MOCKS = {
    "sbatch": """
        printf '%s\\n' "$@" > "$0.arguments"; env > "$0.env"; echo "7;X"
        touch "$(dirname "$(eval echo \\${$#})")/0.outcome"; exec sleep 60""",
    "squeue": "echo 0 RUNNING",
    "scancel": 'echo "$@" $SCANCEL_USER > "$0.arguments"',
}


@pytest.fixture
def submit(tmp_path, monkeypatch):
    """Submit one job, which fails, and return its options."""
    require(os.name == "posix", "needs a shell")
    for name, body in MOCKS.items():
        (tmp_path / name).write_text(f"#!/bin/sh\n{body}\n")
        (tmp_path / name).chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)

    def run(executor):
        with pytest.raises(FastnoiseError, match="job 7_0: cancelled"):
            run_jobs({"a": os.getpid}, executor, tmp_path / "logs")
        given = (tmp_path / "sbatch.arguments").read_text().splitlines()
        return {each[2:].partition("=")[0] for each in given if each.startswith("--")}

    return run


def test_jobs_are_cancelled_on_their_own_cluster(submit, tmp_path, monkeypatch):
    monkeypatch.setenv("SCANCEL_USER", "another")
    assert submit(Slurm(options=(("clusters", "X"),))) >= {"clusters", "array", "wait"}
    assert (tmp_path / "scancel.arguments").read_text() == "--quiet --clusters=X 7\n"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("option", "ours"),
    [
        (("gres", "gpu:1"), "gpus-per-node"),
        (("gpus", "a100:2"), "gpus-per-node"),
        (("gpus_per_task", "1"), "gpus-per-node"),
        (("mem-per-cpu", "2G"), "mem"),
        (("cpus-per-gpu", "4"), "cpus-per-task"),
        (("gres", "scratch:10"), None),
    ],
)
def test_the_user_s_way_to_ask_for_a_resource_stands_alone(submit, option, ours):
    asked = submit(Slurm(gpus=1, memory_gb=1, options=(option,)))
    assert option[0].replace("_", "-") in asked
    assert {"gpus-per-node", "mem", "cpus-per-task"} - asked == {ours} - {None}


@pytest.mark.parametrize(
    ("gres", "gpus"),
    [("gpu", 1), ("gpu:2", 2), ("gpu:a100", 1), ("tmp:9,gpu:2080ti:3", 3), ("gpu:2,tmp:9", 2)],
)
def test_gpus_are_counted_in_each_form_of_gres(gres, gpus):
    assert Slurm(options=(("gres", gres),)).gpus_in_options == gpus


def test_a_job_inherits_nothing_of_the_job_that_submits_it(submit, tmp_path, monkeypatch):
    inherited = ["SLURM_JOB_ID", "SLURM_ARRAY_JOB_ID", "SLURM_ARRAY_TASK_ID", "SLURM_MEM_PER_NODE"]
    for name in [*inherited, "SLURM_CONF", "SBATCH_ACCOUNT"]:
        monkeypatch.setenv(name, "3")
    submit(Slurm())
    seen = {line.partition("=")[0] for line in (tmp_path / "sbatch.env").read_text().splitlines()}
    assert seen >= {"SLURM_CONF", "SBATCH_ACCOUNT"}
    assert seen.isdisjoint(inherited)
    assert os.environ.keys() >= set(inherited)


@pytest.mark.parametrize("option", [("clusters", "a,b"), ("clusters", "all"), ("parsable", "")])
def test_options_that_would_lose_the_jobs_are_refused(option):
    with pytest.raises(UsageError, match="be tracked"):
        Slurm(options=(option,))
