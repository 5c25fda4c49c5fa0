"""One pass over the inputs that identifies them and cuts them into shards at common lines."""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import pairwise
from operator import add
from pathlib import Path
from typing import NamedTuple, TypeAlias

from fastnoise.corpus.io.blocks import BLOCK_SIZE, Block, Source, read_blocks, without_blank_end
from fastnoise.corpus.io.file_types import PARQUET
from fastnoise.corpus.io.file_types import identify as identify_format
from fastnoise.corpus.io.source import CHANGED, Progress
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


class Extent(NamedTuple):
    """A place in one group of files where a shard may end."""

    lines: int
    offsets: tuple[int, ...]
    """In bytes, or in a Parquet file in rows."""
    size: int


Extents: TypeAlias = Callable[[Sequence[Input], int], Iterable[Extent]]
"""Reads a group in steps of about so many bytes, and fills in its content."""

_START = _Border(0, -1, 0, ())


def check_unchanged(inputs: Sequence[Input]) -> None:
    for each in inputs:
        if stamp_of(each.path) != each.stamp:
            raise DataError(CHANGED, each.path)


def read_inputs(
    inputs: Sequence[Input], block_size: int, progress: Progress, verbatim: bool
) -> Iterator[Block]:
    """Yield the blocks of one group of files, and fill in their content on the way."""
    sources = [Source(each.path, verbatim=verbatim) for each in inputs]
    for block in read_blocks(sources, block_size=block_size, progress=progress):
        for each, mark in zip(inputs, block.marks, strict=False):
            each.content = each.content.extended(mark)
        for each, part in zip(inputs, block.parts, strict=True):
            each.content = each.content.extended(part)
        yield block
    check_unchanged(inputs)


def line_extents(
    inputs: Sequence[Input],
    block_size: int,
    progress: Progress,
    verbatim: bool = False,
    drop_blank_end: bool = False,
) -> Iterator[Extent]:
    blocks = read_inputs(inputs, block_size, progress, verbatim)
    offsets: tuple[int, ...] = ()
    for block in without_blank_end(blocks) if drop_blank_end and not inputs[1:] else blocks:
        offsets = tuple(map(add, offsets or map(len, block.marks), map(len, block.parts)))
        yield Extent(block.first_line + block.lines, offsets, sum(offsets))


def identify(file: Input, progress: Progress) -> None:
    """Fill in the content of one input."""
    with open(file.path, "rb") as start:
        is_parquet = identify_format(file.path, start.read(8)) is PARQUET
    if is_parquet:
        file.content = read_file(Path(file.path), progress=progress)
        return
    for _ in read_inputs([file], BLOCK_SIZE, progress, verbatim=True):
        pass


def plan(inputs: Sequence[Sequence[Input]], count: int, extents: Extents) -> list[Shard]:
    """Fill in the content of the inputs, and return `count` shards of about equal size."""
    size = sum(each.stamp[0] for group in inputs for each in group)
    block_size = min(max(size // (count * _BORDERS_PER_SHARD), 64), BLOCK_SIZE)
    borders = [_START]
    for number, group in enumerate(inputs):
        before = borders[-1]
        for lines, offsets, done in extents(group, block_size):
            borders.append(_Border(before.done + done, number, before.line + lines, offsets))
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
