"""Records that are lines of text: what JSON Lines, CSV and a TSV share."""

from abc import abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from dataclasses import field as member
from functools import cache
from typing import Any

from fastnoise._core.newlines import count_lines
from fastnoise._core.records import Found, count_records
from fastnoise.corpus.io.blocks import BLOCK_SIZE, LINE_LIMIT, NOT_UTF8, Block, read_blocks
from fastnoise.corpus.io.codecs import Bytes
from fastnoise.corpus.io.output import Output
from fastnoise.corpus.io.source import Progress, Source
from fastnoise.errors import DataError
from fastnoise.records.batch import OR_PASS, Batch, Column, Copy, Records, State, as_strings

_ALL = 1 << 32


class LineRecords(Records):
    """Until it has read the start of a corpus, it knows neither a header nor where fields lie."""

    separator = 0
    """That of a CSV, whose records may hold line breaks."""
    tag_field: str | None = None

    @abstractmethod
    def read_head(self, text: memoryview, name: str) -> int:
        """Look at the start of a file, which is not blank, and return the size of its header."""

    @abstractmethod
    def place(self, field: str) -> Sequence[bytes] | dict[str, Any]:
        """Say where a field lies, as the core's `Found` takes it."""

    @abstractmethod
    def problem(self, field: str, state: State, record: bytes) -> str: ...

    @abstractmethod
    def tag(self, text: str) -> bytes:
        """Return the tag field as it is written at the end of a record."""

    def header(self, text: bytes) -> bytes:
        """Return the header to write for the one that was read."""
        return text

    def batches(
        self,
        source: Source,
        first: int = 0,
        progress: Progress | None = None,
        workers: int | None = 1,
        copies: int = 1,
    ) -> Iterator["LineBatch"]:
        size = min(BLOCK_SIZE, 8 * BLOCK_SIZE // copies)
        source = source._replace(verbatim=True)
        blocks = read_blocks([source], block_size=size, progress=progress, workers=workers)
        return self.regroup(blocks, source, first)

    def regroup(self, blocks: Iterable[Block], source: Source, first: int) -> Iterator["LineBatch"]:
        """Cut blocks of lines where records end. Only the corpus's first header is written."""
        rest, line, has_begun = b"", 0, bool(source.start)
        mark = b""
        for block in blocks:
            mark += b"".join(block.marks)
            text = memoryview(rest + block.parts[0]) if rest else block.parts[0]
            head = b""
            if not has_begun and count_records(text, 0, 1)[1]:
                size = self.read_head(text, source.name)
                head, text, has_begun = bytes(text[:size]), text[size:], True
                line += head.count(b"\n")
            size, count = count_records(text, self.separator, _ALL) if text else (0, 0)
            opening = b"" if first else mark + (head and self.header(head))
            where = None if source.start else line
            yield LineBatch(
                self, source.name, text[:size], first, count, where, opening, len(mark + head)
            )
            first, line, rest, mark = (
                first + count,
                line + count_lines(text[:size]),
                bytes(text[size:]),
                b"",
            )
            if len(rest) > LINE_LIMIT:
                break
        if rest:
            limit = f" within {LINE_LIMIT >> 20} MiB, the limit of a record" * (
                len(rest) > LINE_LIMIT
            )
            problem = f"a quote that opens in this record is not closed{limit}; mend it."
            raise DataError(problem, source.name, None if source.start else line + 1)

    def encode(self, rendered: Bytes, output: Output) -> Bytes:
        return output.encode(rendered)

    def writer(self, output: Output) -> AbstractContextManager[Callable[[Any], object]]:
        return nullcontext(output.write)


@dataclass
class LineBatch(Batch):
    records: LineRecords
    name: str
    text: memoryview
    first: int
    count: int
    line: int | None = None
    """That of its start in the file, from 0, if that is known."""
    opening: bytes = b""
    """A byte-order mark and a header, to be written first."""
    skipped: int = 0
    """The bytes that were read for those."""
    fold: bool = False
    """Whether to write each record as one line, with the byte FF for a line break in it."""
    _found: dict[str, Found] = member(default_factory=dict)

    def column(self, field: str) -> Column:
        if not self.count:
            return Column(as_strings([]), b"")
        found = self._find(field)
        return Column(found.values, found.states)

    def explain(self, field: str, record: int) -> DataError:
        found = self._find(field)
        (start, stop), state = found.span(record), State(found.states[record])
        problem = NOT_UTF8.removesuffix(".")
        if state != State.NOT_UTF8:
            problem = self.records.problem(field, state, bytes(self.text[start:stop]))
        if self.line is None:
            return DataError(
                f"record {self.first + record + 1:,}: {problem}, {OR_PASS}.", self.name
            )
        line = self.line + count_lines(self.text[:start]) + 1
        return DataError(f"{problem}, {OR_PASS}.", self.name, line)

    def render(
        self, field: str, copies: list[Copy], tags: list[list[str]], dropped: bytes
    ) -> Bytes:
        if not self.count:
            return b"" if self.fold else self.opening + self.text
        written = cache(self.records.tag)
        fields = [as_strings(map(written, each)) for each in tags]
        text = self._find(field).rewrite(copies, fields, dropped, self.fold)
        return self.opening + text if self.opening and not self.fold else text

    def _find(self, field: str) -> Found:
        if field not in self._found:
            self._found[field] = Found(self.text, self.records.place(field))
        return self._found[field]
