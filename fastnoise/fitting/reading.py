"""A sample of real text: two parallel files, a TSV, an M2 file, or noisy lines alone."""

import os
import re
import unicodedata
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple, TypeAlias

from fastnoise.corpus import Corpus, Options, open_texts
from fastnoise.corpus.io.lines import decode_lines
from fastnoise.corpus.io.source import Path
from fastnoise.errors import DataError

Text: TypeAlias = Path | Corpus | Iterable[str]
"""A file's path, or its lines."""

MOST_LINES = 1_000_000
MOST_BYTES = 256 << 20
_M2_EDIT = re.compile(r"A (-?\d{1,9}) (-?\d{1,9})\|\|\|(.*?)\|\|\|(.*)\|\|\|.*\|\|\|.*\|\|\|(.*)")


class Pair(NamedTuple):
    noisy: str
    clean: str
    line: int


class Sample(NamedTuple):
    """In NFC, and without blank lines. With no corrections, each `clean` is empty."""

    pairs: list[Pair]
    corrected: bool
    name: str | None
    """That of the noisy file."""
    files: tuple[str, ...]


def read_sample(noisy: Text, corrected: Text | None) -> Sample:
    noisy = _opened(noisy)
    lines, name = _read(noisy)
    rows: Iterable[tuple[str, str, int]]
    has_corrections = True
    if corrected is not None:
        others, other_name = _read(corrected := _opened(corrected))
        if len(lines) != len(others):
            raise DataError(
                f"{name or 'The noisy text'} has {len(lines):,} lines and "
                f"{other_name or 'the corrected text'} has {len(others):,}; "
                "each line must stand beside its correction."
            )
        rows = zip(lines, others, range(1, len(lines) + 1), strict=True)
    elif _has_suffix(name, "m2") or any(map(_M2_EDIT.match, lines[:1000])):
        rows = _read_m2(lines, name)
    elif _has_suffix(name, "tsv") or _is_table(lines):
        rows = _read_table(lines, name)
    else:
        rows, has_corrections = ((line, "", i) for i, line in enumerate(lines, 1)), False
    pairs = [Pair(_tidy(first), _tidy(second), line) for first, second, line in rows]
    pairs = [pair for pair in pairs if pair.noisy or pair.clean]
    if not pairs:
        raise DataError("there is no text to learn from.", name)
    paths = (path for it in (noisy, corrected) if isinstance(it, Corpus) for path in it.files)
    return Sample(pairs, has_corrections, name, tuple(map(os.path.abspath, paths)))


def _opened(text: Text) -> Corpus | Iterable[str]:
    return open_texts([(text, None)], Options())[0] if isinstance(text, str | os.PathLike) else text


def _lines_of(corpus: Corpus) -> Iterator[str]:
    size, name = 0, corpus.sources[0].name
    for batch in corpus.batches():
        if (size := size + len(data := batch.lines())) > MOST_BYTES:
            raise DataError(f"a sample may have {MOST_BYTES >> 20} MiB at most; take a part.", name)
        yield from decode_lines(data, name, batch.first)


def _read(text: Corpus | Iterable[str]) -> tuple[list[str], str | None]:
    name = text.sources[0].name if isinstance(text, Corpus) else None
    lines = list(islice(_lines_of(text) if isinstance(text, Corpus) else text, MOST_LINES + 1))
    if len(lines) > MOST_LINES:
        raise DataError(f"a sample may have {MOST_LINES:,} lines at most; take a part.", name)
    while lines and not lines[-1].strip():
        lines.pop()
    return lines, name


def _tidy(line: str) -> str:
    return unicodedata.normalize("NFC", line.strip().replace("\n", " "))


def _has_suffix(name: str | None, suffix: str) -> bool:
    """The suffix of a compressed file's contents counts too."""
    return suffix in os.path.basename(name or "").lower().split(".")[1:][-2:]


def _is_table(lines: list[str]) -> bool:
    return 2 * sum("\t" in line.strip() for line in lines) > sum(bool(x.strip()) for x in lines)


def _read_table(lines: list[str], name: str | None) -> Iterator[tuple[str, str, int]]:
    for number, line in enumerate(lines, 1):
        fields = line.split("\t")
        if len(fields) == 2:
            yield fields[0], fields[1], number
        elif line.strip():
            raise DataError(
                "expected two tab-separated fields, the noisy text and its correction, "
                f"not {len(fields)}.",
                name,
                number,
            )


def _read_m2(lines: list[str], name: str | None) -> Iterator[tuple[str, str, int]]:
    """A sentence (S) is followed by its edits (A). Only its first annotator's are applied."""
    starts = [i for i, line in enumerate(lines) if line.startswith("S ") or line.rstrip() == "S"]
    for i, line in enumerate(lines[: starts[0] if starts else None]):
        if line.strip():
            raise DataError("an M2 file must start with a line `S sentence`.", name, i + 1)
    for start, stop in zip(starts, [*starts[1:], len(lines)], strict=False):
        tokens = lines[start].split()[1:]
        edits, annotator = [], None
        for number, line in enumerate(lines[start + 1 : stop], start + 2):
            if not line.strip():
                continue
            if not (edit := _M2_EDIT.fullmatch(line.strip())):
                raise DataError(
                    "expected an M2 edit, such as `A 1 2|||type|||correction|||REQUIRED|||"
                    "-NONE-|||0`.",
                    name,
                    number,
                )
            first, last, annotator = int(edit[1]), int(edit[2]), annotator or edit[5]
            # The last two mark an error without correcting it.
            if edit[5] != annotator or first == -1 or edit[3] in ("noop", "UNK", "Um"):
                continue
            if not 0 <= first <= last <= len(tokens):
                raise DataError("the edit lies outside its sentence.", name, number)
            edits.append((first, last, edit[4].split("||")[0].replace("-NONE-", "")))
        yield " ".join(tokens), _corrected(tokens, edits), start + 1


def _corrected(tokens: list[str], edits: list[tuple[int, int, str]]) -> str:
    """Of edits that overlap, the first counts."""
    pieces, done = [], 0
    for first, last, correction in sorted(edits, key=lambda edit: edit[:2]):
        if first >= done:
            pieces += [*tokens[done:first], *correction.split()]
            done = last
    return " ".join(pieces + tokens[done:])
