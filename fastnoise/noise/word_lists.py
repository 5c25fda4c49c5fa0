"""Word lists in other layouts than "word count": Hunspell's, and tables with columns."""

import csv
import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import islice

Rewrite = Callable[[bytes, bool], bytes]
"""Turns whole lines into as many of "word count". It is told whether they are the file's first."""

_SAMPLE = 200
_HEADERS = {"word", "words", "lemma", "token", "term", "form", "wordform"}
_HEADER_ROWS = 5
"""A title and blank rows can stand above the header."""
_HUNSPELL_WORD = re.compile(rb"^(?![#\s])([^/\t\r\n]*?)(?:[/\t\r].*| \w\w:.*)?$|^.*$", re.MULTILINE)


def find_layout(name: str, head: bytes) -> Rewrite | None:
    """Tell from its first lines how to read a file; None is for the usual layout."""
    lines = [line for line in _lines(head[: 1 << 16])[:_SAMPLE] if line.strip()]
    if not lines:
        return None
    flagged = sum(bool(re.match(r"\w+/\S", line)) for line in lines)
    if re.match(r"\s*\d+\s*(#|/|$)", lines[0]) and (
        10 * flagged >= len(lines) or name.lower().endswith(".dic")
    ):
        return _from_hunspell
    if not all(re.fullmatch(r"\s*\S+(\s+[0-9]+)?\s*", line) for line in lines):
        delimiters = "\t,;"
    else:  # with a count after each of them, commas and quotes are the list's own entries
        delimiters = ",;"
    for delimiter in delimiters:
        is_table = sum(delimiter in line or line[0] == '"' for line in lines) > 0.6 * len(lines)
        if is_table and (columns := _find_columns(list(_rows(lines, delimiter)))):
            return partial(_from_table, delimiter, *columns)
    return None


def _lines(text: bytes) -> list[str]:
    return text.decode(errors="surrogateescape").split("\n")[:-1]


def _entry(word: str) -> str:
    """An entry of several words is passed over, like any that is not all letters."""
    return "_".join(word.split())


def _from_hunspell(text: bytes, is_first: bool) -> bytes:
    """Keep the stems, without their flags. The first line is their number."""
    words = _HUNSPELL_WORD.sub(lambda line: b"_".join((line[1] or b"").split()), text)
    return words.lstrip(b"0123456789") if is_first else words


def _rows(lines: Iterable[str], delimiter: str) -> Iterator[list[str]]:
    """One row a line, so that a stray quote cannot swallow the rest."""
    for line in lines:
        row = line.split(delimiter)
        if '"' in line:
            plain = line.replace("\r", " ")[: csv.field_size_limit()]
            row = next(csv.reader([plain], delimiter=delimiter, skipinitialspace=True))
        yield [cell.strip() for cell in row]


def _cell(row: list[str], column: int | None) -> str:
    return row[column] if column is not None and column < len(row) else ""


def _find_columns(rows: list[list[str]]) -> tuple[int, int | None] | None:
    """Return the column of the words, and that of the counts if one follows it."""

    def where(is_right: Callable[[str], object]) -> list[int]:
        columns = range(max(map(len, rows)))
        return [
            i for i in columns if 2 * sum(bool(is_right(_cell(r, i))) for r in rows) >= len(rows)
        ]

    words = where(re.compile(r"[^\s\d,;]+").fullmatch)
    if not words:
        return None
    named = [i for i in words if any(_cell(r, i).lower() in _HEADERS for r in rows[:_HEADER_ROWS])]
    word = (named or words)[0]
    return word, next((i for i in where(str.isdigit) if i > word), None)


def _from_table(delimiter: str, word: int, count: int | None, text: bytes, is_first: bool) -> bytes:
    rows = [(_cell(row, word), _cell(row, count)) for row in _rows(_lines(text), delimiter)]
    above = _header_rows(rows, count is not None) if is_first else 0
    entries = (
        f"{_entry(word)} {count if word and re.fullmatch('[0-9]{1,18}', count) else ''}\n"
        for word, count in islice(rows, above, None)
    )
    return ("\n" * above + "".join(entries)).encode(errors="surrogateescape")


def _header_rows(rows: list[tuple[str, str]], has_counts: bool) -> int:
    for number, (word, count) in enumerate(rows[:_HEADER_ROWS]):
        if has_counts and word and count[:1].isdigit():
            return number
        if word.lower() in _HEADERS:
            return number + 1
    return 0
