"""The options that spread a command over processes or a cluster."""

import functools
import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import click

from fastnoise.cli.options import Command, stacked
from fastnoise.cli.progress import progress_bar
from fastnoise.corpus.lines import read_lines
from fastnoise.corpus.parallel import available_cores
from fastnoise.errors import DataError, UsageError

if TYPE_CHECKING:
    from fastnoise.jobs import Executor
    from fastnoise.shards.merge import Finished
    from fastnoise.shards.run import Folder, Groups, MakeTask

_MOST_SHARDS = 1000  # as many as a Slurm array may have by default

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
        type=click.IntRange(1, _MOST_SHARDS),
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


def executor_options(command: Command) -> Command:
    """Add --executor and its options, and pass the command a ready `executor`."""

    @functools.wraps(command)
    def wrapper(**arguments: Any) -> Any:
        given = _take_given(arguments, "executor", "jobs", *_SLURM_ONLY)
        return command(executor=_executor(given), **arguments)

    return stacked(*_EXECUTOR_OPTIONS)(wrapper)


class Sharding(NamedTuple):
    """What the shard options ask for: all shards through an executor, or one of them here."""

    total: int
    only: int | None
    executor: "Executor"
    file_list: bool

    def folder(self, output: str, groups: "Groups") -> "Folder":
        """Open the folder for groups of parallel files, or of the lists that name them."""
        from fastnoise.shards.run import open_folder

        if output in ("", "-"):
            raise UsageError("Shards need a folder; name it with -o DIR.")
        if self.file_list:
            groups = [files for lists in groups for files in _listed(lists)]
        return open_folder(output, groups, self.total, progress_bar)

    def run(
        self, folder: "Folder", make_task: "MakeTask", workers: int | None, quiet: bool = False
    ) -> "Finished":
        """Make the shards that are asked for, and return them."""
        from fastnoise.shards.manifest import load_manifest
        from fastnoise.shards.merge import Finished

        if self.only is None:
            indices, made = range(self.total), folder.run_all(make_task, self.executor, workers)
        else:
            indices = range(self.only, self.only + 1)
            made = folder.run_one(make_task, self.only, workers)
        manifest = load_manifest(folder.path)
        done = sum(shard.result is not None for shard in manifest.shards)
        if not quiet:
            click.echo(
                f"Shards: {made:d} made, {len(indices) - made} already intact; "
                f"{done} of {self.total} finished in {folder.path}"
                + (", for `fastnoise merge` to join." if done == self.total else "."),
                err=True,
            )
        return Finished(folder.path, manifest, indices)


def _listed(lists: Sequence[str]) -> list[tuple[str, ...]]:
    columns = [[line.strip() for line in read_lines(path) if line.strip()] for path in lists]
    for path, column in zip(lists, columns, strict=True):
        if not column:
            raise DataError("this list names no files; give one path a line.", path)
        if len(column) != len(columns[0]):
            raise DataError(
                f"this lists {len(column)} files but {lists[0]} lists {len(columns[0])}; "
                "the lists must be parallel.",
                path,
            )
    return list(zip(*columns, strict=True))


def _sharding(given: dict[str, Any]) -> Sharding | None:
    if not given:
        return None
    file_list = given.pop("file_list", False)
    if "shards" in given and "shard" not in given:
        return Sharding(given["shards"], None, _executor(given), file_list)
    if "shard" not in given:
        raise UsageError(f"{_flag(next(iter(given), 'file_list'))} needs --shards N.")
    shard = given.pop("shard")
    if given:
        raise UsageError(f"--shard runs in this process; leave out {_flag(next(iter(given)))}.")
    match = re.fullmatch(r"(\d{1,9})/(\d{1,9})", shard)
    if not match or not 1 <= int(match[1]) <= int(match[2]) <= _MOST_SHARDS:
        raise UsageError(
            f"--shard takes I/N, with I from 1 to N and N up to {_MOST_SHARDS}, not {shard!r}."
        )
    return Sharding(int(match[2]), int(match[1]) - 1, _executor({}), file_list)


def shard_options(command: Command) -> Command:
    """Add --shards, --shard and the executor's options, and pass `sharding`: None without them."""

    @functools.wraps(command)
    def wrapper(**arguments: Any) -> Any:
        names = ("shards", "shard", "file_list", "executor", "jobs", *_SLURM_ONLY)
        sharding = _sharding(_take_given(arguments, *names))
        return command(sharding=sharding, **arguments)

    return stacked(*_SHARD_OPTIONS, *_EXECUTOR_OPTIONS)(wrapper)
