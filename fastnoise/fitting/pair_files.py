"""One file that holds typed text and its corrections: a TSV, a token a line, or M2.

A row that has no usable correction gets an empty one, so that it is skipped and counted.
"""

import csv
import os
import re
from collections.abc import Iterable, Iterator
from itertools import groupby

from fastnoise.errors import DataError

Row = tuple[str, str, int]
"""Typed text, its correction, and the line where they start."""

GUESSES_HEADER = "typed\tguessed correction"
_M2_EDIT = re.compile(r"A (-?\d{1,9}) (-?\d{1,9})\|\|\|(.*?)\|\|\|(.*)\|\|\|.*\|\|\|.*\|\|\|(.*)")
_CELL = r'(?:"(?:[^"]|"")*+"|[^"\t\n]*+)'
_QUOTED_TABLE = re.compile(rf"{_CELL}(?:[\t\n]{_CELL})*+")
_LONGEST_TOKENS = 10  # characters on average; a sentence of Chinese has no spaces either
_LEAST_UNCHANGED = 0.2  # of the tokens; a list of misspellings has none


def read_pairs(lines: list[str], name: str | None) -> Iterable[Row] | None:
    """Parse the lines as a file of pairs, or return None if they are plain text."""
    if _has_suffix(name, "m2") or is_m2(lines):
        return _read_m2(lines, name)
    if _has_suffix(name, "tsv") or _is_table(lines):
        rows = list(_read_table(lines, name))
        while rows and _is_blank(rows[-1]):
            rows.pop()
        return _sentences(rows) if _has_a_token_a_line(rows) else rows
    return None


def is_m2(lines: list[str]) -> bool:
    return any(map(_M2_EDIT.match, lines[:1000]))


def _has_suffix(name: str | None, suffix: str) -> bool:
    """The suffix of a compressed file's contents counts too."""
    return suffix in os.path.basename(name or "").lower().split(".")[1:][-2:]


def _is_table(lines: list[str]) -> bool:
    return 2 * sum("\t" in line.strip() for line in lines) > sum(bool(x.strip()) for x in lines)


def _read_table(lines: list[str], name: str | None) -> Iterator[Row]:
    """Quotes are CSV quoting if they all enclose whole cells, and literal text otherwise."""
    cells: Iterable[tuple[list[str], int]] = ((it.split("\t"), n) for n, it in enumerate(lines, 1))
    if '"' in (text := "\n".join(lines)) and _QUOTED_TABLE.fullmatch(text):
        reader = csv.reader((f"{line}\n" for line in lines), delimiter="\t")
        cells = ((fields, reader.line_num) for fields in reader)
    try:
        for fields, number in cells:
            if "".join(fields[2:]).strip():
                raise DataError(
                    "expected two tab-separated fields, the noisy text and its correction, "
                    f"not {len(fields)}.",
                    name,
                    number,
                )
            typed, corrected, *_ = *fields, "", ""
            if f"{typed}\t{corrected}".lower() != GUESSES_HEADER:
                yield typed, corrected, number
    except csv.Error as error:
        raise DataError(f"the table cannot be read: {error}.", name) from None


def _is_blank(row: Row) -> bool:
    return not (row[0] + row[1]).strip()


def _has_a_token_a_line(rows: list[Row]) -> bool:
    """As in MultiLexNorm, where a blank line ends a sentence."""
    tokens = [row for row in rows if not _is_blank(row)]
    return (
        len(tokens) < len(rows)
        and not any(" " in typed.strip() for typed, *_ in tokens)
        and sum(len(typed) for typed, *_ in tokens) <= _LONGEST_TOKENS * len(tokens)
        and sum(typed == new for typed, new, _ in tokens) >= _LEAST_UNCHANGED * len(tokens)
    )


def _sentences(rows: list[Row]) -> Iterator[Row]:
    for is_blank, tokens in groupby(rows, _is_blank):
        if not is_blank:
            typed, corrected, numbers = zip(*tokens, strict=True)
            yield " ".join(filter(None, typed)), " ".join(filter(None, corrected)), numbers[0]


def _read_m2(lines: list[str], name: str | None) -> Iterator[Row]:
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
            # UNK and Um mark an error without correcting it.
            if edit[5] != annotator or first == -1 or edit[3] in ("noop", "UNK", "Um"):
                continue
            edits.append((first, last, edit[4].split("||")[0].replace("-NONE-", "")))
        yield " ".join(tokens), _corrected(tokens, edits), start + 1


def _corrected(tokens: list[str], edits: list[tuple[int, int, str]]) -> str:
    """Apply the edits; of overlapping ones the first wins. Return "" if one is out of range."""
    if not all(0 <= first <= last <= len(tokens) for first, last, _ in edits):
        return ""
    pieces, done = [], 0
    for first, last, correction in sorted(edits, key=lambda edit: edit[:2]):
        if first >= done:
            pieces += [*tokens[done:first], *correction.split()]
            done = last
    return " ".join(pieces + tokens[done:])
