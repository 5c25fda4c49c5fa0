"""The spans that a user's own patterns protect.

A pattern sees one field of one line at a time. Asking it about each line is slow, so a block takes
the first of three strategies that applies, all with the same matches:

1. Every match contains a literal (a "clue"), such as `Rīg` for `Rīg\\w+`, and few lines have it.
   The block's bytes are searched for the literal, and the pattern is run on those lines.
2. The pattern is rewritten so that it cannot pass a line's end, and run once over the block.
3. The pattern uses syntax that cannot be rewritten, and is run on each line.
"""

import re
from array import array
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice

import regex

from fastnoise._core.records import NEXT_ITEM
from fastnoise.errors import DataError, UsageError
from fastnoise.noise.patterns import clues, tokens_of, within_lines

Span = tuple[int, int]

_BYTES_A_CLUE = 500
"""Where clues lie closer than this, one run over the block is faster."""
_MOST_CLUES = 8
_SECONDS, _SECONDS_A_BYTE = 2, 2e-6
"""The timeout of a pattern on a text. A well-behaved pattern needs a hundredth of it."""


class _SlowPattern(Exception):
    """Its arguments are the pattern, and an offset in the line that it is stuck on."""


def _compile(pattern: str) -> "regex.Pattern[str]":
    try:
        return regex.compile(pattern)
    except regex.error as error:
        raise UsageError(f"The pattern {pattern!r} is not a regular expression: {error}.") from None


class _Pattern:
    def __init__(self, pattern: str) -> None:
        self._text, self._in_line = pattern, _compile(pattern)
        tokens = tokens_of(pattern)
        self._in_block = None if tokens is None else _compile(within_lines(tokens))
        texts = [] if tokens is None else clues(tokens)
        self._clues = [
            re.compile(re.escape(text.encode(errors="surrogatepass")) + b".*")
            for text in (texts if len(texts) <= _MOST_CLUES else [])
            if not re.search("[\udc80-\udcff]", "".join(texts))  # these stand for bad bytes
        ]

    def in_row(self, row: bytes, column: int, errors: str, at: int = 0) -> list[Span]:
        field = row.removesuffix(b"\r")
        if column:
            fields = field.split(b"\t", column)
            if len(fields) < column:
                return []
            field = fields[column - 1]
            at += sum(map(len, fields[: column - 1])) + column - 1
        try:
            return list(_matches(self._in_line, field, errors, at))
        except TimeoutError:
            raise _SlowPattern(self._text, at) from None

    def in_block(self, data: bytes, column: int) -> Iterable[Span]:
        ends = self._ends_of_rows_with_clues(data)
        if ends is None and self._in_block is not None:
            with suppress(TimeoutError):  # each line alone will show the cause
                return list(_in_fields(self._in_block, data, column))
        spans: list[Span] = []
        for end in (found.end() for found in re.finditer(b".+", data)) if ends is None else ends:
            start = data.rfind(b"\n", 0, end) + 1
            spans += self.in_row(data[start:end], column, "surrogateescape", start)
        return spans

    def _ends_of_rows_with_clues(self, data: bytes) -> set[int] | None:
        """Return None if the pattern has no clues, or the block too many."""
        most = len(data) // _BYTES_A_CLUE + 1
        found = chain.from_iterable(clue.finditer(data) for clue in self._clues)
        ends = list(map(re.Match.end, islice(found, most + 1)))
        return set(ends) if self._clues and len(ends) <= most else None


def _matches(pattern: "regex.Pattern[str]", data: bytes, errors: str, at: int) -> Iterator[Span]:
    """Yield the matches that are not empty, as offsets in bytes from `at`."""
    text, done = data.decode("utf-8", errors), 0
    for found in pattern.finditer(text, timeout=_SECONDS + _SECONDS_A_BYTE * len(text)):
        start, stop = found.span()
        if start < stop:
            if start >= done:
                at += len(text[done:start].encode("utf-8", errors))
            else:  # the pattern searches backwards
                at -= len(text[start:done].encode("utf-8", errors))
            done = start
            yield at, at + len(text[start:stop].encode("utf-8", errors))


def _in_fields(pattern: "regex.Pattern[str]", data: bytes, column: int) -> Iterator[Span]:
    """Make each field a line of its own, at the same offset, and keep the column's matches."""
    lines = data.replace(b"\r\n", b"\n\n") if b"\r" in data else data
    if not column or (column == 1 and b"\t" not in data):
        yield from _matches(pattern, lines, "surrogateescape", 0)
        return
    tabs = done = 0
    for span in _matches(pattern, lines.replace(b"\t", b"\n"), "surrogateescape", 0):
        row = data.rfind(b"\n", done, span[0])
        tabs = data.count(b"\t", max(row, done), span[0]) + (tabs if row < 0 else 0)
        done = span[0]
        if tabs == column - 1:
            yield span


class SpanFinder:
    """Matches each pattern against each sentence alone, so that no span leaves its field."""

    def __init__(self, patterns: Sequence[str]) -> None:
        self._patterns = [_Pattern(pattern) for pattern in patterns]

    def __call__(self, data: bytes, column: int, is_block: bool, index: int) -> "array[int]":
        """Return the byte offsets of each span's start and end, ordered by start.

        `index` is the first line's index, for error messages.
        """
        found = (
            each.in_block(data, column) if is_block else each.in_row(data, column, "surrogatepass")
            for each in self._patterns
        )
        try:
            return array("I", chain.from_iterable(sorted(chain.from_iterable(found))))
        except _SlowPattern as error:
            pattern, at = error.args
            line = index % NEXT_ITEM + (data.count(b"\n", 0, at) if is_block else 0) + 1
            problem = (
                f"the pattern {pattern!r} takes too long on this line; "
                "rewrite it to avoid catastrophic backtracking."
            )
            raise DataError(problem, None, line) from None

    def blank_out(self, data: bytes, column: int, index: int) -> bytes:
        """Return lines with spaces in the place of the spans."""
        offsets, text = self(data, column, True, index), bytearray(data)
        for start, stop in zip(offsets[::2], offsets[1::2], strict=True):
            text[start:stop] = b" " * (stop - start)
        return bytes(text)
