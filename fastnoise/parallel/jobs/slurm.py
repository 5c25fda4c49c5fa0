"""Jobs as a Slurm job array, submitted through submitit."""

import os
import pickle
import re
import shutil
import signal
import subprocess
import time
from collections.abc import Generator, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from fastnoise.errors import FastnoiseError, UsageError
from fastnoise.parallel.jobs.local import Local
from fastnoise.parallel.jobs.worker import GRACE_SECONDS, exit_on_sigterm

_FAILED = {
    "BOOT_FAIL",
    "CANCELLED",
    "DEADLINE",
    "FAILED",
    "NODE_FAIL",
    "OUT_OF_MEMORY",
    "PREEMPTED",
    "TIMEOUT",
}
_RESULT_DELAY_SECONDS = 60  # a network file system may show a finished job's result this late
_OUTAGE_SECONDS = 600  # a controller may be silent this long, for example while it restarts
_MAX_POLL_SECONDS = 10
# With these, sbatch does not submit our array, or does not say its id in the usual words.
_REFUSED = {"array", "parsable", "quiet", "test-only", "wrap"}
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
                raise UsageError(f"{key}={value!r} is no Slurm option; write it as in account=mt.")
        if refused := _REFUSED & self._own.keys():
            raise UsageError(
                f"Jobs cannot be followed with the Slurm option {min(refused)}; drop it."
            )
        if "," in self._cluster or self._cluster == "all":
            raise UsageError(f"Jobs can be followed on one cluster only, not on {self._cluster}.")

    @property
    def gpus_in_options(self) -> int | None:
        """The GPUs that `options` ask for, if they do so themselves."""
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
        if not calls:
            return
        jobs = dict(zip(calls, self._submit(calls, logs, grace), strict=True))
        array = next(iter(jobs.values())).job_id.partition("_")[0]
        where = [f"--clusters={self._cluster}"] if self._cluster else []
        with _cancelled_unless_done(array, where):
            yield from _collect(jobs, array, where)

    def _submit(self, calls: Mapping[str, bytes], logs: Path, grace: float) -> list[Any]:
        try:
            import submitit
        except ImportError as error:
            raise UsageError("Slurm needs the slurm extra: pip install '.[slurm]'.") from error
        if not all(map(shutil.which, ("sbatch", "srun", "squeue", "scancel"))):
            raise UsageError("Slurm's commands are not on PATH; run this on a login node.")
        if "%" in str(logs.absolute()):
            raise UsageError(f"Slurm reads the % in {logs} as a pattern; choose another folder.")
        executor = submitit.SlurmExecutor(logs, max_num_timeout=0)
        own = self._own
        # Slurm refuses two ways to ask for one thing, so the user's own option stands alone.
        has_memory = self.memory_gb is None or own.keys() & {"mem-per-cpu", "mem-per-gpu"}
        executor.update_parameters(
            job_name="fastnoise",
            partition=self.partition,
            time=self.minutes,
            mem=None if has_memory else f"{round((self.memory_gb or 0) * 1024)}M",
            gpus_per_node=self.gpus if self.gpus and self.gpus_in_options is None else None,
            cpus_per_task=None if "cpus-per-gpu" in own else self.cpus,
            array_parallelism=self.parallel or len(calls),
            stderr_to_stdout=True,
            use_srun=False,
            wckey=None,
            additional_parameters={k.replace("-", "_"): v or True for k, v in self.options},
        )
        if own.keys() & {"gpus-per-task", "tres-per-task"} and "ntasks" not in own:
            executor.update_parameters(ntasks_per_node=1)  # Slurm wants to know for how many tasks
        try:
            with _outside_any_job():
                graces = [grace] * len(calls)
                return list(executor.map_array(_run, list(calls), list(calls.values()), graces))
        except submitit.core.utils.FailedJobError as error:
            reason = str(error).strip().splitlines()[-1].rpartition("error: ")[2]
            raise FastnoiseError(
                f"Slurm refused the jobs ({reason}); check its options."
            ) from error


@contextmanager
def _outside_any_job() -> Iterator[None]:
    """Hide the job that this may run in. A new job would inherit its variables as its own."""
    inside = "SLURM_JOB_ID" in os.environ or "SLURM_ARRAY_JOB_ID" in os.environ
    names = [n for n in os.environ if n.startswith("SLURM_") and not n.startswith(_SITE_VARIABLES)]
    hidden = {name: os.environ.pop(name) for name in names if inside}
    try:
        yield
    finally:
        os.environ.update(hidden)


def _without_filters() -> dict[str, str]:
    """The environment less a user's defaults for squeue and scancel, which could hide our jobs."""
    return {k: v for k, v in os.environ.items() if not k.startswith(("SQUEUE_", "SCANCEL_"))}


def _run(name: str, call: bytes, grace: float) -> bytes | FastnoiseError:
    """Run on the node, under the same supervision as a local job."""
    # submitit ignores SIGTERM, and treats its own signal as a reason to requeue.
    exit_on_sigterm()
    signal.signal(signal.SIGUSR2, lambda *_: None)
    try:
        with closing(Local().outcomes({name: call}, Path(), grace)) as outcomes:
            return next(outcomes)[1]
    except FastnoiseError as error:
        return error


@contextmanager
def _cancelled_unless_done(array: str, where: list[str]) -> Iterator[None]:
    # A separate process does the cancelling, so that it also happens if this one is killed.
    guard = subprocess.Popen(
        ["sh", "-c", 'read -r _ || scancel --quiet "$@"', "sh", *where, array],
        env=_without_filters(),
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )
    try:
        yield
    except BaseException:
        with suppress(subprocess.TimeoutExpired):
            guard.communicate(timeout=GRACE_SECONDS)
        raise
    guard.communicate(b"done\n")


def _collect(jobs: dict[str, Any], array: str, where: list[str]) -> Iterator[tuple[str, bytes]]:
    started = answered = time.monotonic()
    ended_at: dict[str, float] = {}
    while jobs:
        time.sleep(min(0.2 + (time.monotonic() - started) / 20, _MAX_POLL_SECONDS))
        # States come first: a job that had ended by then has written all that it will.
        states, now = _states(array, where), time.monotonic()
        if states is not None:
            answered = now
        elif now - answered > _OUTAGE_SECONDS:
            raise FastnoiseError("Slurm does not answer; run the same command again when it does.")
        for name, job in list(jobs.items()):
            state = None if states is None else states.get(job.job_id, "gone")
            if job.paths.result_pickle.exists():
                yield name, _outcome(name, jobs.pop(name))
            elif state in _FAILED:
                raise _failure(name, job, state)
            elif state in ("COMPLETED", "gone"):
                # Slurm forgets at once an array task that is cancelled while it waits.
                if state == "gone" and not job.paths.stdout.exists():
                    raise _failure(name, job, "CANCELLED")
                if now - ended_at.setdefault(name, now) > _RESULT_DELAY_SECONDS:
                    raise _failure(name, job, "no result")


def _states(array: str, where: list[str]) -> dict[str, str] | None:
    """Ask squeue, which unlike sacct needs no accounting. None means no answer."""
    command = ["squeue", "--noheader", "--array", "--states=all", "--format=%i %T", "-j", array]
    answer = subprocess.run(
        [*command, *where], capture_output=True, text=True, check=False, env=_without_filters()
    )
    if answer.returncode:
        return {} if "Invalid job id" in answer.stderr else None
    return dict(re.findall(r"^(\S+) (\S+)$", answer.stdout, re.MULTILINE))


def _outcome(name: str, job: Any) -> bytes:
    # Job.result() would ask sacct.
    _, outcome = pickle.loads(job.paths.result_pickle.read_bytes())
    job.paths.submitted_pickle.unlink(missing_ok=True)
    job.paths.result_pickle.unlink()
    if isinstance(outcome, bytes):
        return outcome
    raise outcome if isinstance(outcome, FastnoiseError) else _failure(name, job, "FAILED")


def _failure(name: str, job: Any, state: str) -> FastnoiseError:
    log = f"see {job.paths.stdout}, then " if job.paths.stdout.exists() else ""
    return FastnoiseError(
        f"The job {name!r} did not finish (Slurm job {job.job_id}: "
        f"{state.lower().replace('_', ' ')}); {log}run the same command again to resume."
    )
