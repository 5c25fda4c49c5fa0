"""Jobs as a Slurm job array, through `sbatch --array --wait`."""

import os
import re
import shlex
import shutil
import subprocess
import tempfile
import time
from collections.abc import Generator, Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from fastnoise.errors import FastnoiseError, UsageError
from fastnoise.parallel.jobs.local import Local
from fastnoise.parallel.jobs.messages import pack_failure
from fastnoise.parallel.jobs.worker import GRACE_SECONDS, command_for, exit_on_sigterm

_RESULT_DELAY_SECONDS = 60  # a network file system may show a finished job's result this late
_MAX_POLL_SECONDS = 10
# With these, sbatch does not submit our array, or does not print its id.
_REFUSED = {"array", "parsable", "quiet", "test-only", "wrap"}
# sbatch leaves its jobs running when it is stopped. $1 is the file for its answer, "ID[;CLUSTER]".
_SUBMIT = """
answer=$1; shift
trap 'while kill -0 $! && ! [ -s "$answer" ]; do sleep 1; done
      IFS=";" read -r id cluster <"$answer"
      scancel --quiet ${cluster:+"--clusters=$cluster"} "$id"; exit' TERM
sbatch --parsable --wait "$@" >"$answer" 2>"$answer.errors" & wait $!
"""
_GPU_OPTIONS = ("gpus", "gpus-per-node", "gpus-per-socket", "gpus-per-task")
_GPU_RESOURCE = re.compile(r"\bgpu\b(?::(?!\d+(?:,|$))[^:=,]+)?(?:[:=](\d+))?")  # gpu[:TYPE][:N]
# These say where Slurm is. The other SLURM_ variables in a job describe that job.
_SITE_VARIABLES = ("SLURM_CONF", "SLURM_CLUSTERS", "SLURM_JWT")


@dataclass(frozen=True)
class Slurm:
    """What each job asks of the cluster. None leaves a limit to the partition."""

    partition: str | None = None
    minutes: int | None = None
    memory_gb: float | None = None
    gpus: int = 0
    cpus: int = 1
    parallel: int | None = None
    options: tuple[tuple[str, str], ...] = ()
    """Further long options of sbatch, such as ("account", "mt"). An empty value makes a flag."""

    def __post_init__(self) -> None:
        for key, value in (("partition", self.partition or ""), *self.options):
            if not re.fullmatch(r"[a-z][a-z0-9_-]*", key) or not value.isprintable():
                raise UsageError(f"{key}={value!r} is not a Slurm option such as account=mt.")
        if refused := _REFUSED & self._own.keys():
            raise UsageError(
                f"Jobs cannot be tracked with the Slurm option {min(refused)}; remove it."
            )
        if "," in self._cluster or self._cluster == "all":
            raise UsageError(f"Jobs can be tracked on one cluster only, not on {self._cluster}.")

    @property
    def gpus_in_options(self) -> int | None:
        """The number of GPUs that `options` request, or None if they request none."""
        own = self._own
        for name in _GPU_OPTIONS:
            if (number := own.get(name, "").rpartition(":")[2]).isdecimal():
                return int(number)
        resources = (
            f"{own.get('gres', os.getenv('SBATCH_GRES', ''))},{own.get('tres-per-task', '')}"
        )
        numbers = _GPU_RESOURCE.findall(resources)
        return sum(int(number or 1) for number in numbers) if numbers else None

    @property
    def cpus_in_options(self) -> int | None:
        number = self._own.get("cpus-per-task", "")
        return int(number) if number.isdecimal() else None

    @property
    def _own(self) -> dict[str, str]:
        return {key.replace("_", "-"): value for key, value in self.options}

    @property
    def _cluster(self) -> str:
        names = (*map(self._own.get, ("clusters", "cluster")), os.getenv("SBATCH_CLUSTERS"))
        return next(filter(None, names), "")

    def outcomes(
        self, calls: Mapping[str, bytes], logs: Path, grace: float = GRACE_SECONDS
    ) -> Generator[tuple[str, bytes], None, None]:
        """Yield each job's packed outcome as it ends. Closing this cancels the rest."""
        from marian_runner import supervised

        if not calls:
            return
        if not all(map(shutil.which, ("sbatch", "squeue", "scancel"))):
            raise UsageError("Slurm's commands are not on PATH; run this on a login node.")
        if "%" in str(logs := logs.absolute()):
            raise UsageError(f"Slurm reads the % in {logs} as a pattern; choose another folder.")
        logs.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=logs, ignore_cleanup_errors=True) as folder:
            for number, call in enumerate(calls.values()):
                Path(folder, f"{number}.call").write_bytes(call)
            run = shlex.join([*command_for("slurm"), folder, str(grace)])
            names = shlex.join(calls)
            (script := Path(folder, "job")).write_text(
                f"#!/bin/sh\nexec {run} {names}\n", "utf-8", "surrogateescape"
            )
            (answer := Path(folder, "id")).touch()
            flags = self._flags(len(calls), logs)
            with supervised(
                ["sh", "-c", _SUBMIT, "sh", str(answer), *flags, str(script)],
                group=True,
                stops_children=True,
                grace=60,
                env=_environment(),
                stdin=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
            ) as waiter:
                yield from _collect(dict(enumerate(calls)), Path(folder), waiter)
                waiter.kill()  # all are done, so none is to be cancelled

    def _flags(self, count: int, logs: Path) -> list[str]:
        own = self._own
        # Slurm refuses two options for one resource, so the user's option replaces ours.
        has_memory = self.memory_gb is None or own.keys() & {"mem-per-cpu", "mem-per-gpu"}
        per_task = own.keys() & {"gpus-per-task", "tres-per-task"} and "ntasks" not in own
        options = {
            "array": f"0-{count - 1}%{self.parallel or count}",
            "job-name": "fastnoise",
            "nodes": 1,
            "output": logs / "%A_%a.out",
            "open-mode": "append",
            "partition": self.partition,
            "time": self.minutes,
            "mem": None if has_memory else f"{round((self.memory_gb or 0) * 1024)}M",
            "gpus-per-node": self.gpus if self.gpus and self.gpus_in_options is None else None,
            "cpus-per-task": None if "cpus-per-gpu" in own else self.cpus,
            "ntasks-per-node": 1 if per_task else None,
        } | own
        return [
            f"--{key}={it}" if it else f"--{key}" for key, it in options.items() if it is not None
        ]


def _environment() -> dict[str, str]:
    """Drop the variables of an enclosing Slurm job, which a new job would inherit.

    Also drop the user's defaults for squeue and scancel, which could hide our jobs.
    """
    inside = "SLURM_JOB_ID" in os.environ or "SLURM_ARRAY_JOB_ID" in os.environ
    hidden = ("SCANCEL_", "SQUEUE_", "SLURM_") if inside else ("SCANCEL_", "SQUEUE_")
    found = os.environ.items()
    return {k: v for k, v in found if k.startswith(_SITE_VARIABLES) or not k.startswith(hidden)}


def main(folder: str, grace: str, *names: str) -> None:
    """Run on the node, supervised like a local job. A stopped job writes an empty outcome."""
    number, outcome = int(os.environ["SLURM_ARRAY_TASK_ID"]), b""
    exit_on_sigterm()
    try:
        calls = {names[number]: Path(folder, f"{number}.call").read_bytes()}
        with closing(Local().outcomes(calls, Path(), float(grace))) as outcomes:
            outcome = next(outcomes)[1]
    except FastnoiseError as error:
        outcome = pack_failure(error)
    finally:
        if os.path.isdir(folder):  # or else the caller has given up
            Path(folder, f"{number}.draft").write_bytes(outcome)
            os.replace(f"{folder}/{number}.draft", f"{folder}/{number}.outcome")


def _collect(
    names: dict[int, str], folder: Path, waiter: "subprocess.Popen[bytes]"
) -> Iterator[tuple[str, bytes]]:
    started = running = time.monotonic()
    while names:
        time.sleep(min(0.2 + (time.monotonic() - started) / 20, _MAX_POLL_SECONDS))
        if (status := waiter.poll()) is None:
            running = time.monotonic()
        elif not _submitted(folder)[0]:
            errors = (folder / "id.errors").read_text("utf-8", "replace")
            reason = ["no message", *re.findall(r"(?m)^sbatch: (?:error: )?(.+)", errors)][-1]
            raise FastnoiseError(f"Slurm refused the jobs ({reason}); check the Slurm options.")
        is_over = status or time.monotonic() - running > _RESULT_DELAY_SECONDS
        alive = _alive(folder) if _submitted(folder)[0] else []
        ready = set(os.listdir(folder))
        for number in sorted(names, key=lambda it: f"{it}.outcome" not in ready):
            path = folder / f"{number}.outcome"
            if path.name in ready and (outcome := path.read_bytes()):
                yield names.pop(number), outcome
            elif path.name in ready or is_over or (alive and str(number) not in alive):
                job = f"{_submitted(folder)[0]}_{number}"
                log = folder.parent / f"{job}.out"
                see = f"see {log}, then " if log.exists() else ""
                raise FastnoiseError(
                    f"The job {names[number]!r} did not finish (Slurm job {job}: cancelled, past a "
                    f"limit, or on a node that failed); {see}run the same command again to resume."
                )


def _alive(folder: Path) -> list[str]:
    """Return the jobs that squeue lists as not cancelled. A pending job leaves no other trace."""
    array, cluster = _submitted(folder)
    command = ["squeue", "--noheader", "--array", "--states=all", "--format=%K %T", "--jobs", array]
    command += [f"--clusters={cluster}"] if cluster else []
    found = subprocess.run(command, capture_output=True, env=_environment(), check=False)
    return re.findall(r"(?m)^(\d+) (?!CANCELLED)", found.stdout.decode())


def _submitted(folder: Path) -> tuple[str, str]:
    """The array's id and its cluster, once sbatch has answered."""
    return (folder / "id").read_text("utf-8").strip().partition(";")[::2]
