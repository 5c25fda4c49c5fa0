"""Parallel files as aligned blocks of whole lines."""

from abc import ABC, abstractmethod
from bisect import bisect_right
from codecs import BOM_UTF8, BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing
from typing import NamedTuple

from fastnoise._core.newlines import allocate, count_lines, cut_before
from fastnoise.corpus.io.codecs import codec_suffix
from fastnoise.corpus.io.file_types import HEAD, check_text
from fastnoise.corpus.io.ranges import HEADROOM, STEP, Range, has_ranges, read_ranges
from fastnoise.corpus.io.read_ahead import ReadAhead
from fastnoise.corpus.io.source import Progress, Read, Source, open_source
from fastnoise.corpus.io.threads import available_cores
from fastnoise.errors import DataError, UsageError, warn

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


class _LineBuffer(ABC):
    """The lines read from one source and not yet handed out."""

    def __init__(self, source: Source) -> None:
        self.name = source.name
        self.lines = 0
        self.mark = b""
        self._data = memoryview(b"")
        self.line = 0
        self._at_start = source.start == 0
        self._ended = False
        self._verbatim = source.verbatim
        self._seen = source.seen or len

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
        cut = self._cut_before(self.lines - lines)
        part, self._data = self._data[:cut], self._data[cut:]
        self.lines -= lines
        self.line += lines
        self._seen(part)
        return part.toreadonly()

    def _cut_before(self, lines: int) -> int:
        return cut_before(self._data, lines)

    @abstractmethod
    def _grow(self, size: int) -> None:
        """Read more, if that is worth it, and `_hold` it."""

    def _hold(self, data: memoryview, end: int, new_lines: int) -> None:
        """Make `data[:end]`, the old and new bytes, the buffer. `data[end]` is spare, for an LF."""
        if self._at_start:
            self._at_start = False
            check_text(self.name, bytes(data[: min(end, HEAD)]), self._verbatim)
            self.mark = self._find_mark(bytes(data[: min(end, 256)]))
            self._seen(self.mark)
            data = data[len(self.mark) :]
            end -= len(self.mark)
        if self._ended and end and data[end - 1] != ord("\n"):
            data[end] = ord("\n")
            end, new_lines = end + 1, new_lines + 1
            self._warn_of_old_line_ends(data[:end])
        self.lines += new_lines
        self._data = data[:end]

    def _find_mark(self, head: bytes) -> bytes:
        # UTF-16 without a mark often passes for UTF-8, but every other byte of it is zero.
        if head.startswith((BOM_UTF16_LE, BOM_UTF16_BE)) or head.count(0) > 2 + len(head) // 4:
            raise DataError(f"this looks like UTF-16, but {NOT_UTF8}", self.name, self.line + 1)
        return BOM_UTF8 if head.startswith(BOM_UTF8) else b""

    def _warn_of_old_line_ends(self, rest: memoryview) -> None:
        if not self.line and count_lines(rest) == 1 and b"\r" in bytes(rest[:-2]):
            warn(
                f"{self.name}: the file is read as one line, since only LF ends a line; "
                "if its CRs are line ends, convert them."
            )

    def _refuse_long_line(self, size: int) -> None:
        if size > LINE_LIMIT:
            raise DataError(
                f"the line is over the limit of {LINE_LIMIT >> 20} MiB; "
                "check that the file is text with LF or CRLF line ends.",
                self.name,
                self.line + 1,
            )


class _ReadInTurn(_LineBuffer):
    def __init__(self, source: Source, read: Read, hurried: Callable[[], bool]) -> None:
        """While `hurried()` is true, lines are passed on as they arrive, not a block at a time."""
        super().__init__(source)
        self._read, self._hurried = read, hurried

    def _grow(self, size: int) -> None:
        held = end = len(self._data)
        size = max(size, len(BOM_UTF8))
        # Topping up a nearly full buffer would copy more than it reads.
        if self._ended or (self.lines and (held > size // 2 or self._hurried())) or held >= size:
            return
        data = memoryview(allocate(size + 1))
        data[:held] = self._data
        while end < size and not self._ended and not (end > held and self._hurried()):
            count = self._read(data[end:size])
            self._ended = count == 0
            end += count
        self._hold(data, end, count_lines(data[held:end]))


class _ReadInRanges(_LineBuffer):
    """Reader threads load ranges and count lines. Only a line that spans two ranges is copied."""

    def __init__(self, source: Source, ranges: Iterator[Range]) -> None:
        super().__init__(source)
        self._ranges = ranges
        self._counts: Sequence[int] = ()

    def _cut_before(self, lines: int) -> int:
        steps = bisect_right(self._counts, lines, hi=len(self._counts) - 1) - 1
        if steps <= 0:
            return super()._cut_before(lines)
        return cut_before(self._data[: -steps * STEP], lines - self._counts[steps])

    def _grow(self, size: int) -> None:
        if self._ended or self.lines:
            return
        held = len(self._data)
        next_range = next(self._ranges, None)
        self._ended = next_range is None
        memory, self._counts = next_range or Range(memoryview(allocate(HEADROOM + 1)), [0])
        if held > HEADROOM:
            data = memoryview(bytearray().join([self._data, memory[HEADROOM:]]))
        else:
            data = memory[HEADROOM - held :]
            data[:held] = self._data
        self._hold(data, len(data) - 1, self._counts[-1])


def read_blocks(
    sources: Sequence[Source],
    *,
    block_size: int = BLOCK_SIZE,
    progress: Progress | None = None,
    workers: int | None = 1,
) -> Generator[Block, None, None]:
    """Yield the sources' lines in step. Only LF ends a line; a missing last one is added.

    For several `workers` (None is one per core), each compressed source gets a reader thread,
    and a large plain file is read in ranges.
    """
    _check_apart(sources)
    in_step = sum(source.is_pipe for source in sources) > 1
    workers = workers or available_cores()
    with ExitStack() as stack:
        ahead = ReadAhead(progress)
        stack.callback(ahead.close)
        buffers: list[_LineBuffer] = []
        for source in sources:
            if workers > 1 and has_ranges(source, block_size):
                ranges = read_ranges(source, block_size, progress, workers)
                buffers.append(_ReadInRanges(source, stack.enter_context(closing(ranges))))
                continue
            if (in_step and source.is_pipe) or (workers > 1 and codec_suffix(source.path)):
                read = ahead.add(source)
            else:
                read = stack.enter_context(open_source(source, progress))
            hurried = (lambda: True) if source.is_typed else ahead.is_jammed
            buffers.append(_ReadInTurn(source, read, hurried))
        line = 0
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
            counts = ", ".join(_describe_lengths(buffers))
            raise DataError(f"The line counts differ ({counts}); the files must be parallel.")


def _check_apart(sources: Sequence[Source]) -> None:
    """Two readers of one pipe would each get some of its lines."""
    if sum(source.path == "-" for source in sources) > 1:
        raise UsageError("Only one input can be stdin.")
    pipes = [status[:3] for each in sources if each.is_pipe and (status := each.status)]
    if len(set(pipes)) < len(pipes):
        raise UsageError("Two inputs are the same pipe, which can be read only once.")


def _describe_lengths(buffers: Sequence[_LineBuffer]) -> Iterator[str]:
    """Read all to the end, and say how many lines each had."""
    blank = [buffer.lines > 0 for buffer in buffers]
    while any(buffer.lines for buffer in buffers):
        for n, buffer in enumerate(buffers):
            if buffer.lines:
                blank[n] &= bytes(buffer.take(buffer.lines)).isspace()
                buffer.fill(BLOCK_SIZE)
    for buffer, is_blank in zip(buffers, blank, strict=True):
        note = " with blank lines at its end" if is_blank else ""
        yield f"{buffer.name} has {buffer.line:,}{note}"


def without_blank_end(blocks: Iterable[Block]) -> Iterator[Block]:
    """Drop a single file's trailing blank lines, which editors often leave after a table."""
    held: list[Block] = []
    for block in blocks:
        (text,) = block.parts
        lines = _blank_lines_at_end(text)
        cut = cut_before(text, lines)
        if cut or sum(len(each.parts[0]) for each in held) > HEAD:
            yield from held
            held = []
        if cut:
            yield block._replace(lines=block.lines - lines, parts=(text[:cut],))
        if lines:
            held.append(Block(block.first_line + block.lines - lines, lines, (text[cut:],)))


def _blank_lines_at_end(text: memoryview) -> int:
    tail = bytes(text[-256:])
    if tail.isspace():
        tail = bytes(text)
    filled = len(tail.rstrip(b" \r\n"))
    return tail.count(b"\n", filled) - bool(filled)
