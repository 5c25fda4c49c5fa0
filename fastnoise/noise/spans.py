"""The spans that a user's own patterns protect."""

from array import array
from collections.abc import Iterator, Sequence

import regex

from fastnoise.errors import UsageError


def _compile(pattern: str) -> "regex.Pattern[str]":
    try:
        return regex.compile(pattern)
    except regex.error as error:
        raise UsageError(f"The pattern {pattern!r} is not a regular expression: {error}.") from None


class SpanFinder:
    """Matches each pattern against each sentence alone, so that no span leaves its field."""

    def __init__(self, patterns: Sequence[str]) -> None:
        self._patterns = [_compile(pattern) for pattern in patterns]

    def __call__(self, data: bytes, column: int, is_block: bool) -> "array[int]":
        """Return the byte offsets of each span's start and end, ordered by start."""
        errors = "surrogateescape" if is_block else "surrogatepass"
        text = data.decode("utf-8", errors)
        offsets = array("I")
        done = done_bytes = 0
        for start, stop in self._find(text.split("\n") if is_block else [text], column):
            done_bytes += len(text[done:start].encode("utf-8", errors))
            done = start
            offsets.extend((done_bytes, done_bytes + len(text[start:stop].encode("utf-8", errors))))
        return offsets

    def _find(self, rows: list[str], column: int) -> Iterator[tuple[int, int]]:
        at = 0
        for row in rows:
            field, start = row.removesuffix("\r"), at
            at += len(row) + 1
            if column:
                fields = field.split("\t", column)
                if len(fields) < column:
                    continue
                field = fields[column - 1]
                start += sum(map(len, fields[: column - 1])) + column - 1
            spans = [found.span() for each in self._patterns for found in each.finditer(field)]
            for first, last in sorted(spans):
                if first < last:
                    yield start + first, start + last
