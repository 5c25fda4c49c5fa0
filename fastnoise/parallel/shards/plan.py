"""One pass over the inputs that checksums them and cuts them into line-aligned shards."""

from bisect import bisect_left
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from fastnoise.corpus import Corpus
from fastnoise.corpus.io.blocks import BLOCK_SIZE, read_blocks
from fastnoise.corpus.io.source import CHANGED, Progress, Source
from fastnoise.errors import DataError
from fastnoise.parallel.shards.manifest import Input, Piece, Shard, read_file, stamp_of

_BORDERS_PER_SHARD = 32


class _Border(NamedTuple):
    """The end of a block, where a shard may end."""

    done: int
    """The bytes up to here, over all files."""
    group: int
    line: int
    offsets: tuple[int, ...]


_START = _Border(0, -1, 0, ())


def check_unchanged(inputs: Sequence[Input]) -> None:
    for each in inputs:
        if stamp_of(each.path) != each.stamp:
            raise DataError(CHANGED, each.path)


def _summed(source: Source, file: Input) -> Source:
    """Return a source that computes the file's checksum as it is read."""

    def add(data: bytes | memoryview) -> None:
        file.content = file.content.extended(data)

    return source._replace(seen=add)


def identify(corpus: Corpus, source: Source, file: Input, progress: Progress) -> None:
    """Compute the size and checksum of one input."""
    if not corpus.joins_as_bytes:
        file.content = read_file(Path(file.path), progress=progress)
        return
    for _ in read_blocks([_summed(source, file)._replace(verbatim=True)], progress=progress):
        pass


def plan(
    corpus: Corpus, inputs: Sequence[Sequence[Input]], count: int, progress: Progress
) -> list[Shard]:
    """Compute the checksums of the inputs, and return `count` shards of about equal size."""
    size = sum(each.stamp[0] for group in inputs for each in group)
    block_size = min(max(size // (count * _BORDERS_PER_SHARD), 64), BLOCK_SIZE)
    borders = [_START]
    for number, (group, files) in enumerate(zip(corpus.groups, inputs, strict=True)):
        before = borders[-1]
        if not corpus.joins_as_bytes:
            identify(corpus, group[0], files[0], progress)
        sources = list(map(_summed, group, files))
        for lines, offsets, done in corpus.extents(sources, block_size, progress):
            borders.append(_Border(before.done + done, number, before.line + lines, offsets))
        check_unchanged(files)
    sizes = [border.done for border in borders]
    cuts = [bisect_left(sizes, sizes[-1] * n // count) for n in range(count + 1)]
    return [Shard(_pieces(inputs, borders, first, last)) for first, last in pairwise(cuts)]


def _pieces(
    inputs: Sequence[Sequence[Input]], borders: Sequence[_Border], first: int, last: int
) -> list[Piece]:
    """Describe the lines between two borders, group by group."""
    pieces = []
    start = borders[first]
    for at in range(first + 1, last + 1):
        stop = borders[at]
        if at == last or borders[at + 1].group != stop.group:
            begins = start.offsets if start.group == stop.group else [0] * len(stop.offsets)
            is_end = at + 1 == len(borders) or borders[at + 1].group != stop.group
            # A file's last line may lack the line feed that the offsets count.
            ranges = [
                (begin, None if is_end and end == each.content.size else end)
                for each, begin, end in zip(inputs[stop.group], begins, stop.offsets, strict=True)
            ]
            pieces.append(Piece(stop.group, start.line, stop.line - start.line, ranges))
            start = stop
    return pieces
