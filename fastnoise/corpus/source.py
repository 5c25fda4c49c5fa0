"""An input: a file, a byte range of one, or stdin."""

import io
import os
import stat
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple, TypeAlias

from fastnoise.corpus.codecs import find_codec
from fastnoise.errors import DataError

Path: TypeAlias = str | os.PathLike[str]
Progress: TypeAlias = Callable[[int], object]


class Source(NamedTuple):
    """A path, or "-" for stdin. `start` and `stop` are line borders in the plain text."""

    path: Path
    start: int = 0
    stop: int | None = None

    @property
    def name(self) -> str:
        return "stdin" if self.path == "-" else os.fspath(self.path)

    @property
    def is_typed(self) -> bool:
        """Whether a user types the lines, and waits for each answer."""
        return self.path == "-" and os.isatty(0)

    @property
    def size(self) -> int | None:
        """The bytes to read, or None for a pipe or a file that cannot be opened."""
        if self.stop is not None:
            return self.stop - self.start
        try:
            status = os.stat(0 if self.path == "-" else self.path)
        except OSError:
            return None
        return status.st_size - self.start if stat.S_ISREG(status.st_mode) else None


def several(paths: Path | Iterable[Path]) -> list[Path]:
    """Take one path as a list of one."""
    return [paths] if isinstance(paths, str | os.PathLike) else list(paths)


def total_size(sources: Sequence[Source]) -> int | None:
    """Return the sum of the sources' sizes, if all are known."""
    sizes = [source.size for source in sources]
    return None if None in sizes else sum(filter(None, sizes))


class _Range(io.RawIOBase):
    """The raw bytes of a source, reported to `progress` as they are read."""

    def __init__(self, file: io.FileIO, source: Source, progress: Progress | None) -> None:
        if source.start:
            file.seek(source.start)
        self._file = file
        self._name = source.name
        self._left = None if source.stop is None else source.stop - source.start
        self._progress = progress

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: memoryview) -> int:  # type: ignore[override]
        size = self._file.readinto(buffer[: self._left])
        if self._left:
            if not size:
                raise DataError("the file shrank while it was read; run again.", self._name)
            self._left -= size
        if self._progress:
            self._progress(size)
        return size


@contextmanager
def open_source(
    source: Source, progress: Progress | None = None
) -> Iterator[Callable[[memoryview], int]]:
    """Give a function that reads decompressed bytes into a buffer; 0 means the end."""
    stdin = source.path == "-"
    try:
        file = io.FileIO(0 if stdin else source.path, closefd=not stdin)
    except OSError as error:
        raise DataError(f"cannot be read ({error.strerror}).", source.name) from error
    with file:
        codec = find_codec(source.path)
        raw = _Range(file, Source(source.path) if codec else source, progress)
        if codec is None:
            yield raw.readinto
            return
        packed: io.BufferedReader = io.BufferedReader(raw, 1 << 17)
        if not packed.peek(1):
            raise DataError("a compressed file cannot be empty; copy it again.", source.name)
        stream = codec.open(packed)
        faults: tuple[type[Exception], ...] = (OSError, EOFError, *codec.errors)

        def read(buffer: memoryview) -> int:
            try:
                return stream.readinto(buffer)
            except faults as error:
                raise DataError(
                    f"the file is truncated, damaged or not what its suffix says ({error}); "
                    "copy it again.",
                    source.name,
                ) from error

        yield _stretch(read, source) if source.start or source.stop is not None else read


def _stretch(read: Callable[[memoryview], int], source: Source) -> Callable[[memoryview], int]:
    """Limit a stream that cannot seek to the source's range."""
    done, scrap = 0, memoryview(bytearray(1 << 20))
    while done < source.start and (size := read(scrap[: source.start - done])):
        done += size

    def limited(buffer: memoryview) -> int:
        nonlocal done
        size = read(buffer if source.stop is None else buffer[: source.stop - done])
        done += size
        return size

    return limited
