"""How a job is spread over processes, and the folder that it gets."""

import os
from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass, field
from pathlib import Path

from fastnoise.corpus.io.lines import read_lines
from fastnoise.corpus.io.source import Bar, no_bar
from fastnoise.corpus.io.source import Path as FilePath
from fastnoise.corpus.io.threads import available_cores
from fastnoise.errors import DataError, UsageError, check_range
from fastnoise.parallel.jobs import Executor, Local
from fastnoise.parallel.shards.finished import Finished
from fastnoise.parallel.shards.manifest import load_manifest
from fastnoise.parallel.shards.run import Folder, MakeTask

MOST_SHARDS = 1000  # as many as a Slurm array may have by default


@dataclass(frozen=True)
class Sharding:
    """`total` shards through an executor, or `only` that one (from 1) in this process.

    With `file_list`, each input lists files, one a line. `tell` gets a sentence on the outcome.
    """

    total: int
    _: KW_ONLY
    only: int | None = None
    executor: Executor = field(default_factory=lambda: Local(available_cores()))
    file_list: bool = False
    bar: Bar = no_bar
    tell: Callable[[str], object] | None = None

    def __post_init__(self) -> None:
        check_range("The number of shards", self.total, 1, MOST_SHARDS)
        check_range("The shard", 1 if self.only is None else self.only, 1, self.total)

    def _open(
        self, path: FilePath, groups: Sequence[Sequence[FilePath]], column: int | None = None
    ) -> Folder:
        """Check the paths, and make them absolute for jobs that start elsewhere."""
        if path in ("", "-"):
            raise UsageError("Shards need a folder; name it with -o DIR.")
        if os.path.exists(path) and not os.path.isdir(path):
            raise UsageError(f"With shards, -o names a folder, but {path} is a file.")
        lists = []
        if self.file_list:
            lists = [os.path.abspath(each) for group in groups for each in group if each != "-"]
            groups = [files for group in groups for files in _listed(group)]
        files = [[_input_path(each) for each in group] for group in groups]
        return Folder(Path(path).absolute(), files, self.total, self.bar, lists, column is not None)

    def _run(self, folder: Folder, make_task: MakeTask, workers: int | None) -> Finished:
        """Make the shards that are asked for, and return them."""
        if self.only is None:
            indices, made = range(self.total), folder.run_all(make_task, self.executor, workers)
        else:
            indices = range(self.only - 1, self.only)
            made = folder.run_one(make_task, self.only - 1, workers)
        manifest = load_manifest(folder.path)
        done = sum(shard.result is not None for shard in manifest.shards)
        if self.tell:
            self.tell(
                f"Shards: {made:d} made, {len(indices) - made} already intact; "
                f"{done} of {self.total} finished in {folder.path}"
                + (", for `fastnoise merge` to join." if done == self.total else ".")
            )
        return Finished(folder.path, manifest, indices)


def _listed(lists: Sequence[FilePath]) -> list[tuple[str, ...]]:
    columns = [
        [line.strip() for line in read_lines(path, verbatim=True) if line.strip()] for path in lists
    ]
    for path, column in zip(map(str, lists), columns, strict=True):
        if not column:
            raise DataError("this list names no files; give one path a line.", path)
        if len(column) != len(columns[0]):
            raise DataError(
                f"this lists {len(column)} files but {lists[0]} lists {len(columns[0])}; "
                "the lists must be parallel.",
                path,
            )
    return list(zip(*columns, strict=True))


def _input_path(path: FilePath) -> str:
    if path != "-" and not os.path.exists(path):
        raise DataError("cannot be read (No such file or directory).", os.fspath(path))
    if path == "-" or not os.path.isfile(path):
        raise UsageError(f"Shards need inputs that are files, and {path} is not; save it first.")
    return str(Path(path).absolute())
