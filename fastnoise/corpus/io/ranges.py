"""A plain file read by several threads at once, each with a byte range of its own."""

import os
from collections.abc import Generator, Sequence
from contextlib import closing
from typing import NamedTuple

from fastnoise._core.newlines import allocate, count_from_end
from fastnoise.corpus.io.codecs import codec_suffix
from fastnoise.corpus.io.source import CHANGED, Progress, Source, open_file, reading, version_of
from fastnoise.corpus.io.threads import ordered_map
from fastnoise.errors import DataError

HEADROOM = 4096
STEP = 1 << 14
_MOST_READERS = 4


class Range(NamedTuple):
    """Bytes of a file, with HEADROOM before them and one free byte after."""

    memory: memoryview
    lines: Sequence[int]
    """The line counts of the last 0, 1, 2... STEPs of bytes."""


def has_ranges(source: Source, size: int) -> bool:
    is_plain = source.path != "-" and not (source.make_text or codec_suffix(source.path))
    return is_plain and hasattr(os, "preadv") and (source.size or 0) > 2 * size


def read_ranges(
    source: Source, size: int, progress: Progress | None, workers: int
) -> Generator[Range, None, None]:
    """Yield a file's ranges in order."""
    with open_file(source) as file:
        status = os.fstat(file.fileno())
        stop = status.st_size if source.stop is None else source.stop

        def read(start: int) -> Range:
            memory = memoryview(allocate(HEADROOM + min(size, stop - start) + 1))
            left = text = memory[HEADROOM:-1]
            with reading(source.name):
                while left:
                    if not (count := os.preadv(file.fileno(), [left], start)):
                        raise DataError(CHANGED, source.name)
                    left, start = left[count:], start + count
            return Range(memory, count_from_end(text, STEP))

        starts = range(source.start, stop, size)
        with closing(ordered_map(read, starts, min(workers, _MOST_READERS))) as ranges:
            for each in ranges:
                if progress:
                    progress(len(each.memory) - HEADROOM - 1)
                yield each
        if not starts or version_of(os.fstat(file.fileno())) != version_of(status):
            raise DataError(CHANGED, source.name)
