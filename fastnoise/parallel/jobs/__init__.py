"""Running picklable calls in parallel: as local processes, or as a Slurm job array."""

from collections.abc import Callable, Mapping
from contextlib import closing
from pathlib import Path
from typing import TypeAlias, TypeVar, cast

from fastnoise.parallel.jobs.local import Local
from fastnoise.parallel.jobs.messages import pack_call, unpack_outcome
from fastnoise.parallel.jobs.slurm import Slurm
from fastnoise.parallel.jobs.worker import GRACE_SECONDS

__all__ = ["Executor", "Local", "Slurm", "run_jobs"]

Executor: TypeAlias = Local | Slurm
T = TypeVar("T")


def run_jobs(
    jobs: Mapping[str, Callable[[], T]],
    executor: Executor,
    logs: Path,
    done: Callable[[str, T], object] | None = None,
    *,
    grace: float = GRACE_SECONDS,
) -> dict[str, T]:
    """Run each named call in a process of its own, and return the results by name.

    `done` is called with each result as it arrives. The first failure stops the other jobs and is
    raised. A job that is stopped, or whose caller dies, gets SystemExit, and is killed `grace`
    seconds later. Slurm writes to `logs`.
    """
    results = {}
    calls = {name: pack_call(job) for name, job in jobs.items()}
    with closing(executor.outcomes(calls, logs, grace)) as outcomes:
        for name, outcome in outcomes:
            results[name] = cast(T, unpack_outcome(outcome))
            if done:
                done(name, results[name])
    return {name: results[name] for name in jobs}
