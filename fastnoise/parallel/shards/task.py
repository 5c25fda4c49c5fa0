"""The interface that a command implements to be sharded, and making one shard."""

import glob
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Protocol

from fastnoise.corpus import Corpus
from fastnoise.corpus.base import Part
from fastnoise.corpus.io.output import Output, open_outputs
from fastnoise.noise.settings import NOISE_VERSION
from fastnoise.parallel.jobs.lock import folder_lock
from fastnoise.parallel.jobs.worker import GRACE_SECONDS
from fastnoise.parallel.shards.manifest import (
    LOCKS,
    Manifest,
    Piece,
    Result,
    manifest_lock,
    read_file,
)
from fastnoise.parallel.shards.plan import check_unchanged

EDITS = ".edits.jsonl.zst"


class Task(Protocol):
    """The work of one command. It must be picklable."""

    @property
    def command(self) -> str: ...

    @property
    def corpus(self) -> Corpus: ...

    @property
    def suffixes(self) -> Sequence[str]:
        """A shard has one file per suffix."""

    @property
    def files(self) -> Sequence[str]:
        """The absolute paths of the files read besides the inputs."""

    def settings(self) -> dict[str, Any]:
        """Return, as JSON values, every setting that affects the output."""

    def run(
        self, parts: Sequence[Part], outputs: Sequence[Output], workers: int | None
    ) -> dict[str, Any]:
        """Write one shard's files, and return its counts as JSON values."""


def _part(corpus: Corpus, piece: Piece) -> Part:
    files = zip(corpus.groups[piece.group], piece.ranges, strict=True)
    sources = [source._replace(start=start, stop=stop) for source, (start, stop) in files]
    return Part(sources, piece.first_line)


def make_shard(
    task: Task, manifest: Manifest, folder: Path, index: int, workers: int | None
) -> bool:
    """Write and record a shard, unless it is intact by now. Return whether it had to be made."""
    pieces, paths = manifest.shards[index].pieces, manifest.paths(folder, index)
    inputs = [each for piece in pieces for each in manifest.inputs[piece.group]]
    # A worker of a run that was just killed may still be exiting.
    with folder_lock(folder, f"{LOCKS}/{index + 1}.lock", seconds=GRACE_SECONDS + 1):
        if manifest.reload(folder).is_intact(folder, index):
            return False
        for path in paths:
            for stale in [path, *folder.glob(f".{glob.escape(path.name)}.*.partial")]:
                stale.unlink(missing_ok=True)
        with open_outputs(paths, confirm=lambda: manifest.reload(folder)) as outputs:
            try:
                counts = task.run([_part(task.corpus, it) for it in pieces], outputs, workers)
            finally:
                check_unchanged(inputs)  # a changed input also explains any error better
        result = Result(list(map(read_file, paths)), counts, NOISE_VERSION)
        with manifest_lock(folder):
            shared = manifest.reload(folder)
            shared.shards[index].result = result
            shared.save(folder)
    return True
