"""Parallel files as aligned blocks of whole lines."""

import warnings
from codecs import BOM_UTF8, BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from typing import NamedTuple

from fastnoise._core.lines import allocate, count_lines, cut_before
from fastnoise.corpus.source import Progress, Source, open_source, total_size
from fastnoise.errors import DataError, FastnoiseWarning, UsageError

__all__ = ["BLOCK_SIZE", "LINE_LIMIT", "NOT_UTF8", "Block", "Source", "read_blocks", "total_size"]

BLOCK_SIZE = 1 << 20
LINE_LIMIT = 16 << 20
NOT_UTF8 = "the input must be UTF-8; convert it, for example with iconv."


class Block(NamedTuple):
    """The same lines of each source. Every part ends in LF, and is not checked for UTF-8."""

    first_line: int
    lines: int
    parts: tuple[memoryview, ...]
    marks: tuple[bytes, ...] = ()
    """The byte-order marks taken off the parts (or b""), in the block that holds line 0."""


class _LineBuffer:
    """The lines read from one source and not yet handed out."""

    def __init__(self, source: Source, read: Callable[[memoryview], int], line: int) -> None:
        self.name = source.name
        self.lines = 0
        self.mark = b""
        self._read = read
        self._data = memoryview(b"")
        self._line = line
        self._at_start = source.start == 0
        self._ended = False
        self._typed = source.is_typed

    def fill(self, size: int) -> None:
        """Hold `size` bytes and at least one line, unless the source ends first."""
        self._grow(size)
        while not self.lines and not self._ended:
            self._refuse_long_line(len(self._data) - 1)  # a CR may follow
            self._grow(len(self._data) + min(max(len(self._data), size), LINE_LIMIT // 4))
        if len(self._data) > LINE_LIMIT:  # only the first line can have grown this far
            head = bytes(self._data[: LINE_LIMIT + 2])
            self._refuse_long_line(len(head.partition(b"\n")[0].removesuffix(b"\r")))

    def take(self, lines: int) -> memoryview:
        cut = cut_before(self._data, self.lines - lines)
        part, self._data = self._data[:cut], self._data[cut:]
        self.lines -= lines
        self._line += lines
        return part.toreadonly()

    def describe_length(self) -> str:
        """Read to the end, and say how many lines there were."""
        blank = self.lines > 0
        while self.lines:
            rest = self.take(self.lines)
            blank = blank and bytes(rest).isspace()
            self.fill(BLOCK_SIZE)
        return f"{self.name} has {self._line:,}" + " with blank lines at its end" * blank

    def _grow(self, size: int) -> None:
        held = end = len(self._data)
        size = max(size, len(BOM_UTF8))
        # Topping up a nearly full buffer would copy more than it reads.
        if self._ended or (self.lines and held > size // 2) or held >= size:
            return
        data = memoryview(allocate(size + 1))
        data[:held] = self._data
        while end < size and not self._ended and not (self._typed and end > held):
            count = self._read(data[end:size])
            self._ended = count == 0
            end += count
        if self._at_start:
            self._at_start = False
            self.mark = self._find_mark(bytes(data[: min(end, 256)]))
            data = data[len(self.mark) :]
            end -= len(self.mark)
        if self._ended and end and data[end - 1] != ord("\n"):
            data[end] = ord("\n")
            end += 1
            self._warn_of_old_line_ends(data[:end])
        self.lines += count_lines(data[held:end])
        self._data = data[:end]

    def _find_mark(self, head: bytes) -> bytes:
        # UTF-16 without a mark often passes for UTF-8, but every other byte of it is zero.
        if head.startswith((BOM_UTF16_LE, BOM_UTF16_BE)) or head.count(0) > 2 + len(head) // 4:
            raise DataError(f"this looks like UTF-16, but {NOT_UTF8}", self.name, self._line + 1)
        return BOM_UTF8 if head.startswith(BOM_UTF8) else b""

    def _warn_of_old_line_ends(self, rest: memoryview) -> None:
        if not self._line and count_lines(rest) == 1 and b"\r" in bytes(rest[:-2]):
            warnings.warn(
                f"{self.name}: it is read as one line, since only LF ends a line; "
                "if its CRs are line ends, convert them.",
                FastnoiseWarning,
                stacklevel=1,
            )

    def _refuse_long_line(self, size: int) -> None:
        if size > LINE_LIMIT:
            raise DataError(
                f"the line is over the limit of {LINE_LIMIT >> 20} MiB; "
                "check that the file is text with LF or CRLF line ends.",
                self.name,
                self._line + 1,
            )


def read_blocks(
    sources: Sequence[Source],
    *,
    first_line: int = 0,
    block_size: int = BLOCK_SIZE,
    progress: Progress | None = None,
) -> Iterator[Block]:
    """Yield the sources' lines in step. Only LF ends a line; a missing last one is added."""
    if sum(source.path == "-" for source in sources) > 1:
        raise UsageError("Only one input can be stdin.")
    with ExitStack() as stack:
        buffers = [
            _LineBuffer(source, stack.enter_context(open_source(source, progress)), first_line)
            for source in sources
        ]
        line = first_line
        while True:
            for buffer in buffers:
                buffer.fill(block_size)
            lines = min(buffer.lines for buffer in buffers)
            if not lines:
                break
            marks = tuple(buffer.mark for buffer in buffers) if line == 0 else ()
            yield Block(line, lines, tuple(buffer.take(lines) for buffer in buffers), marks)
            line += lines
        if any(buffer.lines for buffer in buffers):
            counts = ", ".join(each.describe_length() for each in buffers)
            raise DataError(f"The line counts differ ({counts}); the files must be parallel.")
