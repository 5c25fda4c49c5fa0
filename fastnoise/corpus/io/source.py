"""An input: a file, a byte range of one, or stdin."""

import io
import os
import stat
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import NamedTuple, TypeAlias, TypeVar

from fastnoise.corpus.io.codecs import WINDOW_BITS, Codec, find_codec
from fastnoise.errors import DataError

Path: TypeAlias = str | os.PathLike[str]
Progress: TypeAlias = Callable[[int], object]
Bar: TypeAlias = Callable[[str, int | None], AbstractContextManager[Progress]]
"""Opens a progress bar with a description and a total of bytes."""
Read: TypeAlias = Callable[[memoryview], int]
"""Puts the next bytes of the text into a buffer, and says how many; 0 means the end."""

CHANGED = "the file changed while it was read; restore it or start again."
_STEP = 1 << 18
_Item = TypeVar("_Item")


class Source(NamedTuple):
    """A path, or "-" for stdin. `start` and `stop` are line borders in the plain text."""

    path: Path
    start: int = 0
    stop: int | None = None
    verbatim: bool = False
    """Whether to read the lines as plain text even if they look like CSV, JSON or the like."""
    make_text: Callable[[Progress | None], Iterator[bytes]] | None = None
    """Yields a text to be read in place of the file's own, such as one field of its records."""
    seen: Callable[[bytes | memoryview], object] | None = None
    """Called with each piece of text as it is read, for a checksum."""

    @property
    def name(self) -> str:
        return "stdin" if self.path == "-" else os.fspath(self.path)

    @property
    def is_typed(self) -> bool:
        """Whether this is an interactive terminal, where each line needs a prompt answer."""
        return self.path == "-" and os.isatty(0)

    @property
    def status(self) -> os.stat_result | None:
        try:
            return os.stat(0 if self.path == "-" else self.path)
        except OSError:
            return None

    @property
    def is_pipe(self) -> bool:
        """Whether another program feeds it, so that a read may wait and cannot be repeated."""
        status = self.status
        return status is not None and (
            stat.S_ISFIFO(status.st_mode) or stat.S_ISSOCK(status.st_mode)
        )

    @property
    def size(self) -> int | None:
        """The bytes to read, or None for a pipe or a file that cannot be opened."""
        if self.stop is not None:
            return self.stop - self.start
        status = self.status
        return status.st_size - self.start if status and stat.S_ISREG(status.st_mode) else None

    def line_number(self, line: int) -> int:
        """Convert a line index in the range to a line number (from 1), by reading the file."""
        if not self.start:
            return line + 1
        with open_pieces(self._replace(start=0, stop=self.start)) as pieces:
            return sum(piece.count(b"\n") for piece in pieces) + line + 1


def no_bar(description: str, total: int | None) -> AbstractContextManager[Progress]:
    return nullcontext(lambda _: None)


def several(paths: Path | Iterable[_Item]) -> list[Path | _Item]:
    """Return the paths as a list, wrapping a single path."""
    return [paths] if isinstance(paths, str | os.PathLike) else list(paths)


def total_size(sources: Iterable[Source]) -> int | None:
    """Return the sum of the sources' sizes, if all are known."""
    sizes = [source.size for source in sources]
    return None if None in sizes else sum(filter(None, sizes))


def version_of(status: os.stat_result | None) -> tuple[int, int] | None:
    """Return a file's size and modification time, and None for a pipe or a device."""
    return (status.st_size, status.st_mtime_ns) if status and stat.S_ISREG(status.st_mode) else None


class _Range(io.RawIOBase):
    """The raw bytes of a source, reported to `progress` as they are read."""

    def __init__(self, file: io.FileIO, source: Source, progress: Progress | None) -> None:
        if source.start:
            file.seek(source.start)
        self._file = file
        self._name = source.name
        self._left = None if source.stop is None else source.stop - source.start
        self._progress = progress
        self._version = version_of(os.fstat(file.fileno()))

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: memoryview) -> int:  # type: ignore[override]
        with reading(self._name):
            size = self._file.readinto(buffer[: self._left])
        if size is None:  # a non-blocking pipe
            wait_for(self._file, writing=False)
            return self.readinto(buffer)
        if not size and (self._left or version_of(os.fstat(self._file.fileno())) != self._version):
            raise DataError(CHANGED, self._name)
        if self._left:
            self._left -= size
        if self._progress:
            self._progress(size)
        return size


def wait_for(file: io.FileIO, writing: bool) -> None:
    import select

    select.select([] if writing else [file], [file] if writing else [], [])


@contextmanager
def reading(name: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise DataError(f"cannot be read ({error.strerror}).", name) from error


@contextmanager
def open_file(source: Source) -> Iterator[io.FileIO]:
    stdin = source.path == "-"
    with reading(source.name):
        file = io.FileIO(0 if stdin else source.path, closefd=not stdin)
    with file:
        yield file


@contextmanager
def open_source(source: Source, progress: Progress | None = None) -> Iterator[Read]:
    """Yield a function that reads the decompressed text."""
    if source.make_text or find_codec(source.path):
        with open_pieces(source, progress) as pieces:
            yield reader_of(pieces)
    else:
        with open_file(source) as file:
            yield _Range(file, source, progress).readinto


@contextmanager
def open_pieces(source: Source, progress: Progress | None = None) -> Iterator[Iterator[bytes]]:
    """Yield an iterator over non-empty pieces of the text, as they arrive."""
    if source.make_text:
        yield _stretch(source.make_text(progress), source)
        return
    with open_file(source) as file:
        if codec := find_codec(source.path):
            whole = _Range(file, Source(source.path), progress)
            packed: io.BufferedReader = io.BufferedReader(whole, _STEP)
            yield _stretch(_unpack(codec, packed, source.name), source)
        else:
            raw, buffer = _Range(file, source, progress), memoryview(bytearray(_STEP))
            yield iter(lambda: bytes(buffer[: raw.readinto(buffer)]), b"")


def reader_of(pieces: Iterator[bytes]) -> Read:
    rest = memoryview(b"")

    def read(buffer: memoryview) -> int:
        nonlocal rest
        rest = rest or memoryview(next(pieces, b""))
        size = min(len(rest), len(buffer))
        buffer[:size], rest = rest[:size], rest[size:]
        return size

    return read


def _unpack(codec: Codec, packed: io.BufferedReader, name: str) -> Iterator[bytes]:
    if not packed.peek(1):
        raise DataError("a compressed file cannot be empty; copy it again.", name)
    faults: tuple[type[Exception], ...] = (OSError, EOFError, *codec.errors)
    try:
        yield from codec.unpack(packed)
    except faults as error:
        if "memory" in str(error).lower():
            problem = (
                "the file is damaged, or decompressing it needs more memory than is available "
                f"or than the limit of {1 << WINDOW_BITS - 30} GiB ({error})."
            )
        else:
            problem = (
                f"the file is truncated, damaged or not {codec.name} as its suffix says ({error}); "
                "copy it again."
            )
        raise DataError(problem, name) from error


def _stretch(pieces: Iterator[bytes], source: Source) -> Iterator[bytes]:
    """Limit a stream that cannot seek to the source's range."""
    done = 0
    for piece in pieces:
        stop = None if source.stop is None else source.stop - done
        if wanted := piece[max(0, source.start - done) : stop]:
            yield wanted
        done += len(piece)
        if source.stop is not None and done >= source.stop:
            return
    if done < (source.stop or source.start):
        raise DataError(CHANGED, source.name)
