"""One pass over the inputs that identifies them and cuts them into shards at common lines."""

from bisect import bisect_left
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from fastnoise.corpus.blocks import BLOCK_SIZE, Source, read_blocks
from fastnoise.corpus.source import Progress
from fastnoise.errors import DataError
from fastnoise.shards.manifest import Input, Piece, Shard, stamp_of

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
            raise DataError(
                "the file changed while it was read; restore it or start again.", each.path
            )


def _scan(
    inputs: Sequence[Input], group: int, borders: list[_Border], block_size: int, progress: Progress
) -> None:
    """Fill in the content of one group of files, and add its borders."""
    sources = [Source(each.path) for each in inputs]
    before = borders[-1]
    for block in read_blocks(sources, block_size=block_size, progress=progress):
        for each, mark in zip(inputs, block.marks, strict=False):
            each.content = each.content.extended(mark)
        for each, part in zip(inputs, block.parts, strict=True):
            each.content = each.content.extended(part)
        offsets = tuple(each.content.size for each in inputs)
        line = before.line + block.first_line + block.lines
        borders.append(_Border(before.done + sum(offsets), group, line, offsets))
    check_unchanged(inputs)


def identify(file: Input, progress: Progress) -> None:
    """Fill in the content of one input."""
    _scan([file], 0, [_START], BLOCK_SIZE, progress)


def plan(inputs: Sequence[Sequence[Input]], count: int, progress: Progress) -> list[Shard]:
    """Fill in the content of the inputs, and return `count` shards of about equal size."""
    size = sum(each.stamp[0] for group in inputs for each in group)
    block_size = min(max(size // (count * _BORDERS_PER_SHARD), 64), BLOCK_SIZE)
    borders = [_START]
    for number, group in enumerate(inputs):
        _scan(group, number, borders, block_size, progress)
    sizes = [border.done for border in borders]
    cuts = [bisect_left(sizes, sizes[-1] * n // count) for n in range(count + 1)]
    return [Shard(_pieces(borders, first, last)) for first, last in pairwise(cuts)]


def _pieces(borders: Sequence[_Border], first: int, last: int) -> list[Piece]:
    """Describe the lines between two borders, group by group."""
    pieces = []
    start = borders[first]
    for at in range(first + 1, last + 1):
        stop = borders[at]
        ends_group = at + 1 == len(borders) or borders[at + 1].group != stop.group
        if ends_group or at == last:
            ranges = [
                # A file's last line may lack the line feed that the offsets count.
                (start.offsets[n] if start.group == stop.group else 0, None if ends_group else end)
                for n, end in enumerate(stop.offsets)
            ]
            pieces.append(Piece(stop.group, start.line, stop.line - start.line, ranges))
            start = stop
    return pieces
