"""What a command must say to be sharded, and the making of one shard."""

import glob
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from fastnoise.corpus.io.blocks import Source
from fastnoise.corpus.io.output import Output, open_outputs
from fastnoise.corpus.io.source import Progress
from fastnoise.errors import DataError
from fastnoise.parallel.jobs.lock import folder_lock
from fastnoise.parallel.jobs.worker import GRACE_SECONDS
from fastnoise.parallel.shards.manifest import (
    LOCKS,
    Input,
    Manifest,
    Piece,
    Result,
    manifest_lock,
    read_file,
)
from fastnoise.parallel.shards.plan import Extent, check_unchanged

EDITS = ".edits.jsonl.zst"
SHAPE = ("column", "alignments", "copies", "bad_lines")


class Part(NamedTuple):
    """Parallel stretches of input, and the number of their first line in the whole job."""

    sources: list[Source]
    first_line: int
    file_line: int
    """The number of that line in its own files."""

    @contextmanager
    def located(self) -> Iterator[None]:
        """Turn the job's line number in an error into the file's."""
        try:
            yield
        except DataError as error:
            if error.line is None:
                raise
            line = error.line - self.first_line + self.file_line
            raise DataError(error.problem, error.path, line) from error


class Task(Protocol):
    """The work of one command. It must be picklable."""

    @property
    def command(self) -> str: ...

    @property
    def suffixes(self) -> list[str]:
        """A shard has one file for each."""

    @property
    def files(self) -> Sequence[str]:
        """The absolute paths of what it has read besides the inputs."""

    def extents(
        self, inputs: Sequence[Input], block_size: int, progress: Progress, verbatim: bool
    ) -> Iterable[Extent]:
        """Read one group of inputs, and say where a shard may end."""

    def settings(self) -> dict[str, Any]:
        """Return, as JSON values, all that decides the output besides the input."""

    def run(
        self, parts: Sequence[Part], outputs: Sequence[Output], workers: int | None
    ) -> dict[str, Any]:
        """Write one shard's files, and return its counts as JSON values."""


def _part(manifest: Manifest, piece: Piece) -> Part:
    files = zip(manifest.inputs[piece.group], piece.ranges, strict=True)
    group_start = next(
        other.first_line
        for shard in manifest.shards
        for other in shard.pieces
        if other.group == piece.group
    )
    # The plan has checked what the files are.
    sources = [Source(each.path, *limits, verbatim=True) for each, limits in files]
    return Part(sources, piece.first_line, piece.first_line - group_start)


def make_shard(
    task: Task, manifest: Manifest, folder: Path, index: int, workers: int | None
) -> bool:
    """Write and record a shard, unless it is intact by now. Return whether it had to be made."""
    pieces, paths = manifest.shards[index].pieces, manifest.paths(folder, index)
    inputs = [each for piece in pieces for each in manifest.inputs[piece.group]]
    # A worker of a run that was just killed may still be on its way out.
    with folder_lock(folder, f"{LOCKS}/{index + 1}.lock", seconds=GRACE_SECONDS + 1):
        if manifest.reload(folder).is_intact(folder, index):
            return False
        for path in paths:
            for stale in [path, *folder.glob(f".{glob.escape(path.name)}.*.partial")]:
                stale.unlink(missing_ok=True)
        with open_outputs(paths, confirm=lambda: manifest.reload(folder)) as outputs:
            try:
                counts = task.run([_part(manifest, piece) for piece in pieces], outputs, workers)
            finally:
                check_unchanged(inputs)  # also the better explanation of any error
        result = Result(list(map(read_file, paths)), counts)
        with manifest_lock(folder):
            shared = manifest.reload(folder)
            shared.shards[index].result = result
            shared.save(folder)
    return True
