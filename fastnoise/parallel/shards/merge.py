"""Merging a folder of shards into the output that an unsharded run would have written."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from fastnoise.corpus.io.source import Bar, no_bar, several
from fastnoise.corpus.io.source import Path as FilePath
from fastnoise.errors import DataError, UsageError
from fastnoise.parallel.shards import augment, lexicon, ter
from fastnoise.parallel.shards.finished import Finished
from fastnoise.parallel.shards.manifest import load_manifest
from fastnoise.parallel.shards.task import EDITS


class Merged(NamedTuple):
    """`summary` depends on `command`: the statistics, the word count, or the score."""

    command: str
    summary: dict[str, Any]


def merge_shards(
    folder: FilePath,
    outputs: FilePath | Sequence[FilePath],
    *,
    edits: FilePath | None = None,
    stats: FilePath | None = None,
    min_count: int | None = None,
    workers: int | None = None,
    bar: Bar = no_bar,
) -> Merged:
    """Check every checksum and join the shards. `min_count` overrides the stored value."""
    shards, paths = Finished(Path(folder), load_manifest(Path(folder))), several(outputs)
    manifest, command = shards.manifest, shards.manifest.command
    if min_count and command != "lexicon":
        raise UsageError("--min-count only applies to lexicon shards; remove it.")
    if command == "augment":
        if len(paths) != augment.sides(manifest):
            raise UsageError(
                "These shards have a source and a target file each; give -o twice."
                if augment.sides(manifest) == 2
                else "These shards are one file each; give -o once, "
                "or make them again with --shard-suffix twice."
            )
        if edits and EDITS not in manifest.suffixes:
            raise UsageError("These shards have no edit log; make them again with --edits.")
        return Merged(command, augment.join(shards, paths, edits, stats, workers, bar))
    if len(paths) != 1 or edits or stats:
        raise UsageError(f"The shards of {command} take one -o, and no --edits or --stats.")
    if command == "lexicon":
        return Merged(command, lexicon.join(shards, paths[0], min_count, workers))
    if command == "ter":
        return Merged(command, ter.join(shards, paths[0], workers))
    raise DataError(f"this release cannot merge {command} shards; upgrade fastnoise.", str(folder))
