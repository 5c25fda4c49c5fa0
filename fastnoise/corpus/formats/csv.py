"""CSV with a header. The separator comes from a first line `sep=;`, or else from the header."""

import csv
import io
import re
from collections.abc import Sequence

from fastnoise._core.enums import State
from fastnoise._core.records import Found, count_records
from fastnoise.corpus.formats.line_records import FOLDED, LineRecords
from fastnoise.corpus.io.blocks import NOT_UTF8
from fastnoise.corpus.io.file_types import HEAD
from fastnoise.errors import DataError, UsageError, listing

_SEPARATORS = ",;\t|"
_HINT = re.compile(rb'\s*"?sep=([,;\t|])"?\r?\n', re.IGNORECASE)


class Csv(LineRecords):
    name, suffix = "csv", ".csv"
    guards_formulas = True
    _names: Sequence[str] = ()

    def read_header(self, text: memoryview, name: str) -> int:
        hint = _HINT.match(text[:HEAD])
        start = hint.end() if hint and hint.end() < len(text) else 0
        headers = {
            each: _read_header(text[start:], each, name)
            for each in (hint[1].decode() if hint else _SEPARATORS)
        }

        def merit(separator: str) -> tuple[int, int]:
            names = headers[separator][0]
            return sum(_find(field, names) is not None for field in self.fields), len(names)

        separator = max(headers, key=merit)
        names, size = headers[separator]
        if self._names and (names, ord(separator)) != (self._names, self.separator):
            raise DataError("the header differs from the first file's.", name)
        for field in self.fields:
            if _find(field, names) is None:
                raise DataError(
                    f"the header has no field {field!r}, or has it twice; name one of "
                    f"{listing(names)}. The first row must hold the names.",
                    name,
                )
        if (tag := self.options.tag_field) in names:
            raise UsageError(f"{name} has a field {tag!r} already; choose another name.")
        self._names, self.separator, self.blank_is_record = names, ord(separator), len(names) == 1
        return start + size

    def written_header(self, text: bytes) -> bytes:
        end, tag = len(text.rstrip(b"\r\n")), self.options.tag_field
        return text[:end] + self.tag(tag) + text[end:] if tag else text

    def place(self, field: str) -> int | None:
        return _find(field, self._names)

    def search(self, text: memoryview, place: int) -> Found:
        shape = {"column": place, "width": len(self._names)}
        return Found(text, {"separator": self.separator, "quoting": True, **shape})

    def problem(self, field: str, state: State, record: bytes) -> str:
        if state == State.MALFORMED:
            return "text follows the closing quote of a cell; double the quotes inside it."
        return (
            f"the record does not have the header's {len(self._names)} fields; put quotes around "
            f"a cell that contains {chr(self.separator)!r}."
        )

    def tag(self, text: str) -> bytes:
        row = io.StringIO()
        text = f"'{text}" if text.startswith(("=", "+", "-", "@")) else text
        csv.writer(row, delimiter=chr(self.separator)).writerow(["", text])
        return row.getvalue().removesuffix("\r\n").encode(errors="replace")

    def unfold(self, lines: bytes) -> bytes:
        return lines.replace(FOLDED, b"\n")

    def parse(self, line: bytes) -> dict[str, str]:
        csv.field_size_limit(max(csv.field_size_limit(), len(line)))
        cells = next(csv.reader([self.unfold(line).decode()], delimiter=chr(self.separator)))
        names = [*self._names, *filter(None, [self.options.tag_field])]
        return dict(zip(names, cells or [""], strict=True))


def _read_header(text: memoryview, separator: str, name: str) -> tuple[list[str], int]:
    size, _ = count_records(text, ord(separator), False, 1)
    try:
        row = str(text[:size], "utf-8").lstrip(" \r\n")
        return next(csv.reader([row], delimiter=separator), []), size
    except UnicodeDecodeError:
        raise DataError(NOT_UTF8, name, 1) from None
    except csv.Error:
        raise DataError("the header is too long, or its lines end in CR alone.", name, 1) from None


def _find(field: str, names: Sequence[str]) -> int | None:
    """Return the field's column. Prefer an exact match; else ignore case and outer spaces."""
    for tidy in (str, lambda name: name.strip().casefold()):
        if found := [at for at, name in enumerate(names) if tidy(name) == tidy(field)]:
            return None if found[1:] else found[0]
    return None
