"""The base classes for line-based record formats: JSON Lines, CSV, and TSV with languages."""

import csv
from abc import abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache, cached_property
from typing import Any

from fastnoise._core.enums import State
from fastnoise._core.newlines import count_lines
from fastnoise._core.records import Found, count_records
from fastnoise.corpus.base import Pace, Part, bad_row
from fastnoise.corpus.io.blocks import LINE_LIMIT, NOT_UTF8, Block
from fastnoise.corpus.io.codecs import Bytes
from fastnoise.corpus.io.source import Path, Source
from fastnoise.corpus.records import Copy, Field, RecordBatch, Records, as_strings
from fastnoise.errors import DataError, UsageError, warn

_ALL = 1 << 32
FOLDED = b"\xff"
"""Stands for a line break in a record of a stream. No UTF-8 has it."""


class LineRecords(Records):
    separator = 0
    """The delimiter of a CSV, whose records may hold line breaks; 0 for other formats."""
    blank_is_record = False
    _opening_file: Path | None = None

    @abstractmethod
    def read_header(self, text: memoryview, name: str) -> int:
        """Look at the start of a file, which is not blank, and return the size of its header."""

    @abstractmethod
    def search(self, text: memoryview, place: Any) -> Found: ...

    @abstractmethod
    def problem(self, field: str, state: State, record: bytes) -> str: ...

    @abstractmethod
    def tag(self, text: str) -> bytes:
        """Return the tag field as it is written at the end of a record."""

    def check_tag(self, batch: "LineBatch") -> None:
        """Refuse records that already have the tag field, in formats without a header."""

    def written_header(self, text: bytes) -> bytes:
        return text

    def blocks(self, source: Source, pace: Pace) -> Iterator[Block]:
        return pace.blocks([source._replace(verbatim=True)])

    def read_records(self, part: Part, pace: Pace) -> Iterator["LineBatch"]:
        """Cut blocks of lines where records end. Only the corpus's first header is written."""
        (source,), first = part
        rest, mark, line, has_begun = b"", b"", 0, bool(source.start)
        for block in self.blocks(source, pace):
            mark += b"".join(block.marks)
            text = memoryview(rest + block.parts[0]) if rest else block.parts[0]
            header = b""
            if not has_begun and count_records(text, 0, False, 1)[1]:
                cut = self.read_header(text, source.name)
                header, text, has_begun = bytes(text[:cut]), text[cut:], True
                line += header.count(b"\n")
            cut, count = 0, 0
            if text:
                blanks = self.blank_is_record and has_begun
                cut, count = count_records(text, self.separator, blanks, _ALL)
            batch = LineBatch(self, source, text[:cut], first, count, line)
            batch.sizes = (len(mark + header) + cut,)
            if not first and (mark or header):
                self._opening_file = self._opening_file or source.path
                if self._opening_file == source.path:
                    batch.opening = mark + (header and self.written_header(header))
            yield batch
            first, line = first + count, line + count_lines(text[:cut])
            rest, mark = bytes(text[cut:]), b""
            if len(rest) > LINE_LIMIT:
                break
        if rest:
            problem = "a quote that opens in this record is not closed"
            if len(rest) > LINE_LIMIT:
                problem += f" within {LINE_LIMIT >> 20} MiB, the limit of a record"
            raise DataError(f"{problem}; fix the quoting.", source.name, source.line_number(line))

    def check_outputs(self, paths: Sequence[Path]) -> None:
        super().check_outputs(paths)
        if self.partitions:
            raise UsageError(
                f"Only the names of folders hold the field {self.partitions[0]!r}, so one output "
                "would lose it; give each such folder by itself, or use Parquet."
            )

    def from_block(self, block: Block) -> "LineBatch":
        text = memoryview(self.unfold(bytes(block.parts[0])))
        return LineBatch(self, self.groups[0][0], text, block.first_line, block.lines, None)


class LineBatch(RecordBatch):
    corpus: LineRecords
    opening = b""
    """A byte-order mark and a header, to be written first."""

    def __init__(
        self,
        corpus: LineRecords,
        source: Source,
        data: memoryview,
        first: int,
        count: int,
        line: int | None,
    ) -> None:
        """`line` is the batch's first line in the source, or None for the rows of a stream."""
        self.corpus, self.data, self.first, self.count = corpus, data, first, count
        self.name, self._source, self._line = source.name, source, line
        self._found: dict[Any, Found] = {}

    def _search(self, place: Any) -> Found:
        if place not in self._found:
            self._found[place] = self.corpus.search(self.data, place)
        return self._found[place]

    def field(self, name: str) -> Field:
        return super().field(name) if self.count else Field(as_strings([]), b"")

    def find(self, place: Any) -> Field:
        if not self.count:
            return Field(as_strings([]), b"")
        found = self._search(place)
        return Field(found.values, found.states, found.keys)

    @property
    def _records(self) -> Found:
        return self._search(self.corpus.place(self.corpus.field))

    def _line_of(self, offset: int) -> int:
        return self._source.line_number((self._line or 0) + count_lines(self.data[:offset]))

    def records(self) -> list[Any]:
        found: list[Any] = [None] * self.count
        for row in (row for row, is_bad in enumerate(self.faults) if not is_bad):
            # Python's parsers refuse a few records that the core reads, such as one with a lone CR.
            with suppress(csv.Error, ValueError):
                line = bytes(self.data[slice(*self._records.span(row))]).strip(b"\r\n")
                found[row] = self.corpus.parse(line)
        return found

    def first_record(self) -> bytes:
        return bytes(self.data[slice(*self._records.span(0))])

    def error(self, row: int, problem: str) -> DataError:
        start, stop = self._records.span(row)
        line = self._line_of(start)
        if (lines := count_lines(self.data[start:stop])) > 1:
            problem = f"the record takes lines {line:,} to {line + lines - 1:,}: {problem}"
        return bad_row(problem, self.name, line)

    def explain(self, field: str, record: int) -> DataError:
        state = State(self.field(field).states[record])
        if state == State.NOT_UTF8:
            return self.error(record, NOT_UTF8)
        text = bytes(self.data[slice(*self._records.span(record))])
        return self.error(record, self.corpus.problem(field, state, text))

    @cached_property
    def faults(self) -> bytes:
        found = super().faults
        if self.count and self._line is not None:
            self.corpus.check_tag(self)
            record = -1
            while self.corpus.separator and (record := found.find(1, record + 1)) >= 0:
                self._warn_of_range(*self._records.span(record))
        return found

    def _warn_of_range(self, start: int, stop: int) -> None:
        """Warn if a bad record spans several lines, as when a stray quote swallows good ones."""
        if (lines := count_lines(self.data[start:stop])) > 1:
            first = self._line_of(start)
            warn(
                f"{self.name}: lines {first:,} to {first + lines - 1:,} count as one bad record; "
                "look there for a quote that is not closed."
            )

    def render(self, copies: list[Copy], tags: list[list[str]], dropped: bytes) -> Bytes:
        if not self.count:
            return self.opening + self.data
        written = cache(self.corpus.tag)
        fields = [as_strings(map(written, each)) for each in tags]
        text = self._records.rewrite(copies, fields, dropped, self._line is None)
        return self.opening + text if self.opening else text

    def as_block(self) -> Block:
        self.corpus.stream_header = self.opening or self.corpus.stream_header
        lines: Bytes = b""
        if self.count:
            lines = self._records.rewrite([None], [], bytes(self.count), True)
        if self.corpus.separator and 1 in self.faults:
            if self.corpus.options.bad_lines == "keep":
                raise UsageError("A stream of CSV cannot keep bad records; drop them.")
            # A bad record may hold the byte FF, so a malformed one takes its place.
            rows = zip(bytes(lines).split(b"\n"), self.faults, strict=False)
            lines = b"".join(b'"" \n' if fault else row + b"\n" for row, fault in rows)
        return Block(self.first, self.count, (memoryview(lines),))
