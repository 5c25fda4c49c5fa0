"""Sharding options, and running a sharded job in its output folder."""

import os
from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass, field
from pathlib import Path

from fastnoise.corpus import Corpus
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

    With `file_list`, each input lists files, one per line. `tell` gets a one-line summary.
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

    def run(
        self, path: FilePath, corpus: Corpus, make_task: MakeTask, workers: int | None
    ) -> Finished:
        """Make the shards that are asked for, and return them."""
        if path in ("", "-"):
            raise UsageError("Shards need a folder; name it with -o DIR.")
        if os.path.exists(path) and not os.path.isdir(path):
            raise UsageError(f"With shards, -o names a folder, but {path} is a file.")
        for source in corpus.sources:
            if source.path != "-" and not source.status:
                raise DataError("cannot be read (No such file or directory).", source.name)
            if source.path == "-" or (source.size is None and not os.path.isdir(source.path)):
                raise UsageError(
                    f"Shards need regular files as inputs; save {source.path} to a file first."
                )
        folder = Folder(Path(path).absolute(), corpus, self.total, self.bar)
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
