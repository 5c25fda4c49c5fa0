"""A TSV with a language column. Any other TSV takes the faster path in text.py."""

from collections.abc import Iterator, Sequence
from typing import Any

from fastnoise._core.enums import State
from fastnoise._core.records import Found
from fastnoise.corpus.base import Groups, Pace, wrong_columns
from fastnoise.corpus.formats.line_records import LineRecords
from fastnoise.corpus.formats.text import BLANK_ROW, parse_row, peek
from fastnoise.corpus.io.blocks import Block, without_blank_end
from fastnoise.corpus.io.source import Path, Source
from fastnoise.corpus.options import Options
from fastnoise.errors import UsageError


class Tsv(LineRecords):
    name, suffix = "text", ".tsv"
    blank_is_record = True
    parse = staticmethod(parse_row)
    _width = 0

    def __init__(self, groups: Groups, options: Options, given: Sequence[Path] = ()) -> None:
        if groups[0][1:]:
            raise UsageError(
                "Two files are read as a source and a target, which have no language column. "
                "To concatenate two tables, give --concat."
            )
        if options.alignments:
            raise UsageError("Alignments cannot be repaired along with --lang-field.")
        field = str(1 if options.column is None else options.column)
        super().__init__(groups, options._replace(field=field, column=None), given)

    @property
    def settings(self) -> dict[str, Any]:
        return super().settings | {"column": int(self.field)}

    def blocks(self, source: Source, pace: Pace) -> Iterator[Block]:
        blocks = pace.blocks([source])
        if not self._width:
            (head,), blocks = peek(blocks, source)
            self._width = head.fields
        return without_blank_end(blocks) if self.options.bad_lines == "fail" else blocks

    def read_header(self, text: memoryview, name: str) -> int:
        return 0

    def place(self, field: str) -> int:
        if not (field.isdecimal() and 0 < int(field) <= self._width):
            raise UsageError(f"In this TSV, name a column from 1 to {self._width}, not {field!r}.")
        return int(field) - 1

    def search(self, text: memoryview, place: int) -> Found:
        return Found(
            text, {"separator": 9, "quoting": False, "column": place, "width": self._width}
        )

    def problem(self, field: str, state: State, record: bytes) -> str:
        return wrong_columns(self._width, record.count(b"\t") + 1) if record.strip() else BLANK_ROW

    def tag(self, text: str) -> bytes:
        return f"\t{text}".encode(errors="replace")
