"""A sample of real text: two parallel files, one file of pairs, or noisy lines alone."""

import os
import unicodedata
from collections.abc import Iterable, Iterator
from itertools import count, islice, repeat
from typing import NamedTuple, TypeAlias

from fastnoise.corpus import Batch, Corpus, Options, open_texts
from fastnoise.corpus.io.source import Path
from fastnoise.errors import DataError
from fastnoise.fitting.pair_files import Row, read_pairs
from fastnoise.fitting.spelling import HIDDEN
from fastnoise.fitting.tokenized import detokenize, is_tokenized

Text: TypeAlias = Path | Corpus | Iterable[str]
"""A file's path, or its lines."""

MOST_LINES = 1_000_000
MOST_BYTES = 256 << 20


class Pair(NamedTuple):
    noisy: str
    clean: str
    line: int


def detokenized(pair: Pair) -> Pair:
    return Pair(detokenize(pair.noisy), detokenize(pair.clean), pair.line)


class Sample(NamedTuple):
    """In NFC, and without blank lines. With no corrections, each `clean` is empty."""

    pairs: list[Pair]
    corrected: bool
    name: str | None
    """The name of the noisy file."""
    files: tuple[str, ...]
    is_tokenized: bool


def read_sample(noisy: Text, corrected: Text | None) -> Sample:
    noisy = _opened(noisy)
    lines, name = _read(noisy)
    rows: Iterable[Row] | None
    if corrected is None:
        rows = read_pairs(lines, name)
    else:
        others, other_name = _read(corrected := _opened(corrected))
        sizes = _without_blank_end(lines), _without_blank_end(others)
        if max(sizes) > min(len(lines), len(others)):
            raise DataError(
                f"{name or 'The noisy text'} has {sizes[0]:,} lines and "
                f"{other_name or 'the corrected text'} has {sizes[1]:,}; "
                "the two must be aligned line by line."
            )
        rows = zip(lines, others, count(1))
    has_corrections = rows is not None
    if rows is None:
        rows = zip(lines, repeat(""), count(1))
    pairs = [Pair(tidy(first), tidy(second), line) for first, second, line in rows]
    pairs = [pair for pair in pairs if pair.noisy or pair.clean]
    if not pairs:
        raise DataError("there is no text to learn from.", name)
    paths = (path for it in (noisy, corrected) if isinstance(it, Corpus) for path in it.files)
    files = tuple(map(os.path.abspath, paths))
    return Sample(pairs, has_corrections, name, files, is_tokenized([it.clean for it in pairs]))


def _opened(text: Text) -> Corpus | Iterable[str]:
    return open_texts([(text, None)], Options())[0] if isinstance(text, str | os.PathLike) else text


def _lines_of(corpus: Corpus) -> Iterator[str]:
    size, name = 0, corpus.sources[0].name
    for batch in corpus.batches():
        if (size := size + max(sum(batch.sizes), len(batch.lines()))) > MOST_BYTES:
            raise DataError(f"a sample may have {MOST_BYTES >> 20} MiB at most; shorten it.", name)
        yield from texts_of(batch)


def texts_of(batch: Batch) -> list[str]:
    """Return the text of each row: its field, its column, or the whole line."""
    data, (column, fields) = batch.lines(), batch.columns
    try:
        lines = str(data, "utf-8").replace("\r\n", "\n").split("\n")[:-1]
    except UnicodeDecodeError as error:
        raise batch.bad_line(error.object.count(b"\n", 0, error.start), False, 0) from None
    for row, line in enumerate(lines if column else ()):
        cells = line.split("\t")
        if line.strip() and (len(cells) < column or fields not in (0, len(cells))):
            raise batch.bad_line(row, True, len(cells))
        lines[row] = "".join(cells[column - 1 : column])
    return lines


def _read(text: Corpus | Iterable[str]) -> tuple[list[str], str | None]:
    name = text.sources[0].name if isinstance(text, Corpus) else None
    lines = list(islice(_lines_of(text) if isinstance(text, Corpus) else text, MOST_LINES + 1))
    if len(lines) > MOST_LINES:
        raise DataError(f"a sample may have {MOST_LINES:,} lines at most; shorten it.", name)
    return lines, name


def _without_blank_end(lines: list[str]) -> int:
    """Count the lines up to the last that has text."""
    return next((n for n in range(len(lines), 0, -1) if lines[n - 1].strip()), 0)


def tidy(line: str) -> str:
    return unicodedata.normalize("NFC", line.replace(HIDDEN, "").strip().replace("\n", " "))
