"""The options that spread a command over processes or a cluster."""

import functools
import re
from typing import TYPE_CHECKING, Any

import click

from fastnoise.cli.declare import Function, choice, number, stacked, value, values
from fastnoise.cli.progress import progress_bar
from fastnoise.corpus.io.threads import available_cores
from fastnoise.errors import UsageError

if TYPE_CHECKING:
    from fastnoise.parallel.jobs import Executor
    from fastnoise.shards import Sharding

_EXECUTOR_OPTIONS = [
    choice("--executor", ["local", "slurm"], "Where jobs run.  [default: local]"),
    number("--jobs", "Jobs to run in parallel.  [default: one per core; on Slurm, all]"),
    value("--partition", "NAME", "Slurm partition."),
    number("--time", "Slurm time limit per job.", metavar="MINUTES"),
    value("--memory", "GB", "Slurm memory per job.", type=click.FloatRange(0.01, 1e6)),
    number("--gpus", "Slurm GPUs per job.", least=0),
    number("--cpus", "Slurm cores per job."),
    values("--slurm-option", "KEY=VALUE", "Any other sbatch option, such as account=mt."),
]
_SHARD_OPTIONS = [
    number("--shards", "Split the work into N shards in the -o folder. Run again to resume."),
    value("--shard", "I/N", "Make only shard I (from 1) of N."),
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


def executor_options(command: Function) -> Function:
    """Add --executor and its options, and pass the command a ready `executor`."""

    @functools.wraps(command)
    def wrapper(**arguments: Any) -> Any:
        given = _take_given(arguments, "executor", "jobs", *_SLURM_ONLY)
        return command(executor=_executor(given), **arguments)

    return stacked(*_EXECUTOR_OPTIONS)(wrapper)


def _sharding(given: dict[str, Any], quiet: bool, file_list: bool) -> "Sharding | None":
    if not given:
        return None
    from fastnoise.parallel.shards.sharding import MOST_SHARDS, Sharding

    sharding = functools.partial(
        Sharding,
        file_list=file_list,
        bar=progress_bar,
        tell=None if quiet else functools.partial(click.echo, err=True),
    )
    if "shards" in given and "shard" not in given:
        return sharding(given["shards"], executor=_executor(given))
    if "shard" not in given:
        raise UsageError(f"{_flag(next(iter(given)))} needs --shards N.")
    shard = given.pop("shard")
    if given:
        raise UsageError(f"--shard runs in this process; leave out {_flag(next(iter(given)))}.")
    match = re.fullmatch(r"(\d{1,9})/(\d{1,9})", shard)
    if not match or not 1 <= int(match[1]) <= int(match[2]) <= MOST_SHARDS:
        raise UsageError(
            f"--shard takes I/N, with I from 1 to N and N up to {MOST_SHARDS}, not {shard!r}."
        )
    return sharding(int(match[2]), only=int(match[1]))


def shard_options(command: Function) -> Function:
    """Add --shards, --shard and the executor's options, and pass `sharding`: None without them."""

    @functools.wraps(command)
    def wrapper(**arguments: Any) -> Any:
        names = ("shards", "shard", "executor", "jobs", *_SLURM_ONLY)
        given = _take_given(arguments, *names)
        sharding = _sharding(given, arguments.get("quiet", False), arguments["file_list"])
        return command(sharding=sharding, **arguments)

    return stacked(*_SHARD_OPTIONS, *_EXECUTOR_OPTIONS)(wrapper)
