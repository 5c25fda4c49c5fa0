"""Seeded sampling of a log or corpus of any size, down to a size that fitting can handle."""

import os
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import compress, islice
from typing import NamedTuple

import numpy as np

from fastnoise.corpus import Corpus, Options, open_corpus
from fastnoise.errors import DataError
from fastnoise.fitting.reading import Text, texts_of, tidy

_LINES_AT_ONCE = 50_000


class Limit(NamedTuple):
    lines: int
    characters: int
    longest_line: int
    """A longer line is truncated at the end of a sentence or word."""


class Drawn(NamedTuple):
    lines: list[str]
    """In NFC and in their order, without blank ones."""
    total: int
    """The number of lines before sampling."""
    name: str | None
    files: tuple[str, ...]


def draw_lines(
    text: Text, limit: Limit, seed: int, progress: Callable[[int, int], object]
) -> Drawn:
    """Reservoir sampling: keep the lines with the lowest random keys, in bounded memory."""
    text = as_corpus(text)
    name = text.sources[0].name if isinstance(text, Corpus) else None
    chance, total, highest = np.random.default_rng(seed), 0, 1.0
    kept: list[str] = []
    numbers, sizes = np.zeros(0), np.zeros(0, int)
    for block in read_blocks_of_text(text, progress):
        lines = [line for line in block if line and not line.isspace()]
        total += len(lines)
        drawn = chance.random(len(lines))
        lines = [
            tidy(line if len(line) <= limit.longest_line else _start_of(line, limit.longest_line))
            for line in compress(lines, (drawn < highest).tolist())
        ]
        kept += lines
        numbers = np.append(numbers, drawn[drawn < highest])
        sizes = np.append(sizes, np.fromiter(map(len, lines), int))
        if len(kept) > 1.2 * limit.lines or sizes.sum() > 1.2 * limit.characters:
            highest = _first_left_out(numbers, sizes, limit)
            stays = numbers < highest
            kept, numbers, sizes = list(compress(kept, stays)), numbers[stays], sizes[stays]
    kept = list(filter(None, compress(kept, numbers < _first_left_out(numbers, sizes, limit))))
    if not kept:
        raise DataError("there is no text to learn from.", name)
    files = text.files if isinstance(text, Corpus) else ()
    return Drawn(kept, total, name, tuple(map(os.path.abspath, files)))


def as_corpus(text: Text) -> Corpus | Iterable[str]:
    """Open a path as a corpus of any format. Lines stay as they are."""
    return open_corpus(text, Options()) if isinstance(text, str | os.PathLike) else text


def read_blocks_of_text(
    text: Corpus | Iterable[str], progress: Callable[[int, int], object]
) -> Iterator[list[str]]:
    """The progress is in megabytes."""
    if isinstance(text, Corpus):
        sizes: list[int] = []
        done = 0
        for batch in text.batches(sizes.append):
            done += sum(sizes.pop() for _ in range(len(sizes)))
            progress(done >> 20, max(text.size or 0, done) >> 20)
            yield texts_of(batch)
    else:
        lines = iter(text)
        yield from iter(lambda: list(islice(lines, _LINES_AT_ONCE)), [])


def _start_of(line: str, size: int) -> str:
    start = re.match(r".*[.!?。] |.*\S ", line[:size], re.DOTALL)
    return start[0] if start else line[:size]


def _first_left_out(numbers: np.ndarray, sizes: np.ndarray, limit: Limit) -> float:
    order = np.argsort(numbers)
    fitting = min(limit.lines, int(np.cumsum(sizes[order]).searchsorted(limit.characters, "right")))
    return float(numbers[order[fitting]]) if fitting < len(order) else 1.0
