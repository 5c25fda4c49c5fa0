"""CSV with a header, whose fields have names, and a TSV without one, whose fields have numbers."""

import csv
import io
import re
from collections.abc import Sequence
from typing import Any

from fastnoise._core.records import count_records
from fastnoise.corpus.io.blocks import NOT_UTF8
from fastnoise.corpus.io.file_types import CSV, HEAD, count_fields
from fastnoise.errors import DataError, UsageError
from fastnoise.records.batch import State, listing
from fastnoise.records.lines import LineRecords

_SEPARATORS = ",;\t|"
_HINT = re.compile(rb'\s*"?sep=([,;\t|])"?\r?\n', re.IGNORECASE)


class Csv(LineRecords):
    """The separator is the one in a first line `sep=;`, or that gives the header `fields`."""

    kind, name = CSV, "csv"
    guards_formulas = True

    def __init__(self, fields: Sequence[str]) -> None:
        self._fields = fields
        self._names: list[str] = []

    def read_head(self, text: memoryview, name: str) -> int:
        hint = _HINT.match(text[:HEAD])
        start = hint.end() if hint and hint.end() < len(text) else 0
        headers = {
            each: _read_header(text[start:], each, name)
            for each in (hint[1].decode() if hint else _SEPARATORS)
        }

        def merit(separator: str) -> tuple[int, int]:
            names = headers[separator][0]
            return sum(_find(field, names) is not None for field in self._fields), len(names)

        separator = max(headers, key=merit)
        names, size = headers[separator]
        if self._names and (names, ord(separator)) != (self._names, self.separator):
            raise DataError("its header differs from the first file's.", name)
        for field in self._fields:
            if _find(field, names) is None:
                raise DataError(
                    f"the header has no field {field!r}, or has it twice; name one of "
                    f"{listing(names)}. The first row must hold the names.",
                    name,
                )
        if self.tag_field in names:
            raise UsageError(f"{name} has a field {self.tag_field!r} already; choose another name.")
        self._names, self.separator = names, ord(separator)
        return start + size

    def header(self, text: bytes) -> bytes:
        end = len(text.rstrip(b"\r\n"))
        return text[:end] + self.tag(self.tag_field) + text[end:] if self.tag_field else text

    def place(self, field: str) -> dict[str, Any]:
        column, width = _find(field, self._names), len(self._names)
        return {"separator": self.separator, "quoting": True, "column": column, "width": width}

    def problem(self, field: str, state: State, record: bytes) -> str:
        if state == State.MALFORMED:
            return "text follows the closing quote of a cell; double the quotes inside it"
        return (
            f"the record does not have the header's {len(self._names)} fields; put quotes around "
            f"a cell that holds {chr(self.separator)!r}"
        )

    def tag(self, text: str) -> bytes:
        row = io.StringIO()
        text = f"'{text}" if text.startswith(("=", "+", "-", "@")) else text
        csv.writer(row, delimiter=chr(self.separator)).writerow(["", text])
        return row.getvalue().removesuffix("\r\n").encode(errors="replace")


def _read_header(text: memoryview, separator: str, name: str) -> tuple[list[str], int]:
    size, _ = count_records(text, ord(separator), 1)
    try:
        row = str(text[:size], "utf-8").lstrip(" \r\n")
        return next(csv.reader([row], delimiter=separator), []), size
    except UnicodeDecodeError:
        raise DataError(NOT_UTF8, name, 1) from None
    except csv.Error:
        raise DataError("the header is too long, or its lines end in CR alone.", name, 1) from None


def _find(field: str, names: list[str]) -> int | None:
    """A name as it is typed goes before one in another case or with spaces around it."""
    for tidy in (str, lambda name: name.strip().casefold()):
        if found := [at for at, name in enumerate(names) if tidy(name) == tidy(field)]:
            return None if found[1:] else found[0]
    return None


class Tsv(LineRecords):
    """For a column of languages. Without one, a TSV goes the faster way of plain text."""

    kind, name = None, "text"

    def __init__(self) -> None:
        self._width = 0

    def read_head(self, text: memoryview, name: str) -> int:
        self._width = self._width or count_fields(bytes(text).split(b"\n", 100)[:100])
        return 0

    def place(self, field: str) -> dict[str, Any]:
        if not (field.isdecimal() and 0 < int(field) <= self._width):
            raise UsageError(f"In a TSV, name a column from 1 to {self._width}, not {field!r}.")
        return {"separator": 9, "quoting": False, "column": int(field) - 1, "width": self._width}

    def problem(self, field: str, state: State, record: bytes) -> str:
        return f"the row does not have the others' {self._width} tab-separated fields; mend it"

    def tag(self, text: str) -> bytes:
        return f"\t{text}".encode(errors="replace")
