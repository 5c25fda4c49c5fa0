"""The options that spread a command over processes or a cluster."""

import functools
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import click

from fastnoise.corpus.parallel import available_cores
from fastnoise.errors import UsageError

if TYPE_CHECKING:
    from fastnoise.jobs import Executor

Command = Callable[..., Any]

_POSITIVE = click.IntRange(min=1)
_EXECUTOR_OPTIONS = [
    click.option(
        "--executor",
        type=click.Choice(["local", "slurm"]),
        help="Where jobs run.  [default: local]",
    ),
    click.option(
        "--jobs",
        type=_POSITIVE,
        metavar="N",
        help="Jobs at a time.  [default: one a core; on Slurm, all]",
    ),
    click.option("--partition", metavar="NAME", help="Slurm partition."),
    click.option("--time", type=_POSITIVE, metavar="MINUTES", help="Slurm time limit of a job."),
    click.option(
        "--memory", type=click.FloatRange(0.01, 1e6), metavar="GB", help="Slurm memory of a job."
    ),
    click.option("--gpus", type=click.IntRange(min=0), metavar="N", help="Slurm GPUs of a job."),
    click.option("--cpus", type=_POSITIVE, metavar="N", help="Slurm cores of a job."),
    click.option(
        "--slurm-option",
        multiple=True,
        metavar="KEY=VALUE",
        help="Any other sbatch option, such as account=mt.",
    ),
]
_SLURM_ONLY = ("partition", "time", "memory", "gpus", "cpus", "slurm_option")


def _take_given(arguments: dict[str, Any], *names: str) -> dict[str, Any]:
    values = {name: arguments.pop(name) for name in names}
    return {name: value for name, value in values.items() if value not in (None, ())}


def _flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def _executor(given: dict[str, Any]) -> "Executor":
    from fastnoise.jobs import Local, Slurm

    if given.get("executor") != "slurm":
        for name in _SLURM_ONLY:
            if name in given:
                raise UsageError(f"{_flag(name)} needs --executor slurm.")
        return Local(given.get("jobs") or available_cores())
    options = (option.removeprefix("--").partition("=") for option in given.get("slurm_option", ()))
    return Slurm(
        partition=given.get("partition"),
        minutes=given.get("time"),
        memory_gb=given.get("memory"),
        gpus=given.get("gpus", 0),
        cpus=given.get("cpus", 1),
        parallel=given.get("jobs"),
        options=tuple((key, value) for key, _, value in options),
    )


def _with_options(command: Command, options: list[Callable[[Command], Command]]) -> Command:
    for option in reversed(options):
        command = option(command)
    return command


def executor_options(command: Command) -> Command:
    """Add --executor and its options, and pass the command a ready `executor`."""

    @functools.wraps(command)
    def wrapper(**arguments: Any) -> Any:
        given = _take_given(arguments, "executor", "jobs", *_SLURM_ONLY)
        return command(executor=_executor(given), **arguments)

    return _with_options(wrapper, _EXECUTOR_OPTIONS)
