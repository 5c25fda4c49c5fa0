"""The options that spread a command over processes or a cluster."""

import functools
import re
from typing import TYPE_CHECKING, Any

import click

from fastnoise.cli.options import Command, stacked
from fastnoise.cli.progress import progress_bar
from fastnoise.corpus.io.threads import available_cores
from fastnoise.errors import UsageError

if TYPE_CHECKING:
    from fastnoise.parallel.jobs import Executor
    from fastnoise.shards import Sharding

_POSITIVE = click.IntRange(min=1)
_EXECUTOR_OPTIONS = [
    click.option(
        "--executor",
        type=click.Choice(["local", "slurm"], case_sensitive=False),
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
_SHARD_OPTIONS = [
    click.option(
        "--shards",
        type=_POSITIVE,
        metavar="N",
        help="Work in N shards, in the folder -o. The same command resumes.",
    ),
    click.option("--shard", metavar="I/N", help="Make only shard I (from 1) of N."),
    click.option(
        "--file-list",
        is_flag=True,
        default=None,
        help="With shards: each input lists files, one a line, to be read in turn.",
    ),
]
_SLURM_ONLY = ("partition", "time", "memory", "gpus", "cpus", "slurm_option")


def _take_given(arguments: dict[str, Any], *names: str) -> dict[str, Any]:
    values = {name: arguments.pop(name) for name in names}
    return {name: value for name, value in values.items() if value not in (None, ())}


def _flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def _executor(given: dict[str, Any]) -> "Executor":
    from fastnoise.parallel.jobs import Local, Slurm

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


def executor_options(command: Command) -> Command:
    """Add --executor and its options, and pass the command a ready `executor`."""

    @functools.wraps(command)
    def wrapper(**arguments: Any) -> Any:
        given = _take_given(arguments, "executor", "jobs", *_SLURM_ONLY)
        return command(executor=_executor(given), **arguments)

    return stacked(*_EXECUTOR_OPTIONS)(wrapper)


def _sharding(given: dict[str, Any], quiet: bool) -> "Sharding | None":
    if not given:
        return None
    from fastnoise.parallel.shards.sharding import MOST_SHARDS, Sharding

    sharding = functools.partial(
        Sharding,
        file_list=given.pop("file_list", False),
        bar=progress_bar,
        tell=None if quiet else functools.partial(click.echo, err=True),
    )
    if "shards" in given and "shard" not in given:
        return sharding(given["shards"], executor=_executor(given))
    if "shard" not in given:
        raise UsageError(f"{_flag(next(iter(given), 'file_list'))} needs --shards N.")
    shard = given.pop("shard")
    if given:
        raise UsageError(f"--shard runs in this process; leave out {_flag(next(iter(given)))}.")
    match = re.fullmatch(r"(\d{1,9})/(\d{1,9})", shard)
    if not match or not 1 <= int(match[1]) <= int(match[2]) <= MOST_SHARDS:
        raise UsageError(
            f"--shard takes I/N, with I from 1 to N and N up to {MOST_SHARDS}, not {shard!r}."
        )
    return sharding(int(match[2]), only=int(match[1]))


def shard_options(command: Command) -> Command:
    """Add --shards, --shard and the executor's options, and pass `sharding`: None without them."""

    @functools.wraps(command)
    def wrapper(**arguments: Any) -> Any:
        names = ("shards", "shard", "file_list", "executor", "jobs", *_SLURM_ONLY)
        sharding = _sharding(_take_given(arguments, *names), arguments.get("quiet", False))
        return command(sharding=sharding, **arguments)

    return stacked(*_SHARD_OPTIONS, *_EXECUTOR_OPTIONS)(wrapper)
