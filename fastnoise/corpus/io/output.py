"""Atomic outputs: each file is written as a temporary draft, and renamed on success."""

import errno
import io
import os
import stat
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import partial

from fastnoise.corpus.io.codecs import Bytes, find_codec
from fastnoise.corpus.io.source import Path, wait_for
from fastnoise.corpus.io.write_behind import WriteBehind
from fastnoise.errors import FastnoiseError, UsageError

_OPEN_FILES = "/proc/self/fd"
_MOST_CACHED = 16 << 20


class Output:
    """A file under construction, or a stream ("-", a pipe, a device), written directly."""

    def __init__(self, path: Path, level: int | None = None, behind: bool = False) -> None:
        """`level` is the compression level. With `behind`, a background thread writes a stream."""
        self.name = _name(path)
        self.is_stream = _is_stream(path)
        self.is_behind = behind
        self._path = path
        self._codec = find_codec(path)
        self._level = level
        self._empty = True
        self._broken = False
        self._final = os.path.realpath(path)
        self._replaced = _version(self._final)
        self._draft: str | None = None
        self._unnamed = False
        self._size = 0
        self._behind = WriteBehind(self._drain) if behind else None
        if not behind:
            self._open()

    def encode(self, data: Bytes) -> Bytes:
        """Compress as the suffix says. Any thread may call this."""
        return self._codec.compress(data, self._level) if self._codec else data

    def write(self, encoded: Bytes) -> None:
        """Append what `encode` returned."""
        if finish := self.reserve(encoded):
            finish()

    def reserve(self, encoded: Bytes) -> Callable[[], None] | None:
        """Write the data now, or reserve its offset and return a thread-safe function to do so."""
        self._empty = False
        if self._draft and hasattr(os, "pwrite"):
            start, self._size = self._size, self._size + len(encoded)
            return partial(self._write_at, memoryview(encoded), start)
        if self._behind:
            self._behind.put(bytes(encoded))  # the caller may use its buffer again
        else:
            self._write(encoded)
        return None

    def _open(self) -> None:
        with self._explained():
            if self._path == "-":
                self._file = io.FileIO(1, "w", closefd=False)
            elif self.is_stream:
                self._file = io.FileIO(self._path, "a")
            else:
                self._file = self._open_draft()

    def _write(self, encoded: Bytes) -> None:
        view = memoryview(encoded)
        with self._explained():
            while view:
                size = self._file.write(view)
                if size is None:  # a non-blocking pipe
                    wait_for(self._file, writing=True)
                view = view[size:]

    def _write_at(self, view: memoryview, start: int) -> None:
        stop = start + len(view)
        with self._explained():
            while view:
                view = view[os.pwrite(self._file.fileno(), view, stop - len(view)) :]
        if start // _MOST_CACHED < stop // _MOST_CACHED and hasattr(os, "posix_fadvise"):
            # Start write-back now rather than in the final fsync, and free the page cache.
            with suppress(OSError):
                os.posix_fadvise(self._file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)

    def _drain(self, pieces: Iterator[Bytes]) -> None:
        self._open()
        with self._file:
            for piece in pieces:
                self._write(piece)

    def _open_draft(self) -> io.FileIO:
        folder, name = os.path.split(self._final)
        os.makedirs(folder, exist_ok=True)
        self._draft = os.path.join(folder, f".{name[:48]}.{os.urandom(4).hex()}.partial")
        if hasattr(os, "O_TMPFILE") and os.path.isdir(_OPEN_FILES):
            # A file without a name leaves nothing behind, even after SIGKILL.
            with suppress(OSError):  # not every file system has them
                file = io.FileIO(os.open(folder, os.O_TMPFILE | os.O_WRONLY, 0o666), "w")
                self._unnamed = True
                return file
        return io.FileIO(self._draft, "x")

    def _end(self) -> None:
        if self._empty:
            self.write(self.encode(b""))
        if self._behind:
            self._behind.end()

    def _finish(self) -> None:
        """Do all that can fail for lack of space."""
        if self._behind:
            self._behind.join()
        if self._draft is None:
            return
        with self._explained():
            os.fsync(self._file.fileno())
            if self._unnamed:
                # Any src_dir_fd makes Python call linkat, which can follow this link.
                number = self._file.fileno()
                os.link(f"{_OPEN_FILES}/{number}", self._draft, src_dir_fd=number)
            self._file.close()
            with suppress(FileNotFoundError):
                os.chmod(self._draft, stat.S_IMODE(os.stat(self._final).st_mode))

    def _publish(self) -> None:
        if self._draft is not None:
            with self._explained():
                os.replace(self._draft, self._final)

    def _close(self) -> None:
        if self._behind:
            self._behind.end(discard=True)
            return
        with suppress(OSError):
            self._file.close()
        if self._draft is not None:
            with suppress(FileNotFoundError):
                os.unlink(self._draft)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            if self.is_stream and is_closed_pipe(error):
                self._broken = True
                raise BrokenPipeError(errno.EPIPE, error.strerror) from error
            raise FastnoiseError(
                f"{self.name}: cannot be written ({error.strerror}); "
                "fix that or choose another path."
            ) from error


def is_closed_pipe(error: OSError) -> bool:
    """Windows reports a closed pipe as EINVAL."""
    is_invalid = error.errno == errno.EINVAL and error.filename is None
    return isinstance(error, BrokenPipeError) or (is_invalid and sys.platform == "win32")


def _version(path: str) -> tuple[int, int] | None:
    with suppress(OSError):
        status = os.stat(path)
        return status.st_ino, status.st_mtime_ns
    return None


def _name(path: Path) -> str:
    return "stdout" if path == "-" else os.fspath(path)


def _is_descriptor(path: Path) -> bool:
    return path == "-" or os.fspath(path).startswith(("/dev/std", "/dev/fd/", _OPEN_FILES))


def _is_stream(path: Path) -> bool:
    return _is_descriptor(path) or (os.path.exists(path) and not os.path.isfile(path))


def _identity(path: Path, descriptor: int) -> object:
    """Return a key shared by all names of a file or a FIFO, and None for any other stream."""
    try:
        status = os.stat(descriptor if path == "-" else path)
    except OSError:
        return os.path.realpath(path)
    is_fifo = stat.S_ISFIFO(status.st_mode) and not _is_descriptor(path)
    return (status.st_dev, status.st_ino) if stat.S_ISREG(status.st_mode) or is_fifo else None


def _files_in(inputs: Iterable[Path]) -> Iterator[Path]:
    for path in inputs:
        yield path
        if path != "-":
            for folder, _, names in os.walk(path, followlinks=True):
                yield from (os.path.join(folder, name) for name in names)


def check_outputs(paths: Sequence[Path], inputs: Iterable[Path] = ()) -> None:
    """Refuse outputs that would overwrite each other, or an input under any of its names.

    `inputs` is every file that the run reads. A folder stands for the files in it.
    """
    if list(paths).count("-") > 1:
        raise UsageError("Only one output can be stdout.")
    taken = {_identity(path, 0): "an input" for path in _files_in(inputs)}
    for path in paths:
        if os.path.basename(path) in ("", ".", "..") or (path != "-" and os.path.isdir(path)):
            raise UsageError(f"The output {_name(path)!r} names a folder; give a file's name.")
        identity = _identity(path, 1)
        if identity is not None and identity in taken:
            raise UsageError(
                f"The output {_name(path)} is also {taken[identity]}; choose another path."
            )
        taken[identity] = "another output"


def check_level(paths: Iterable[Path], level: int | None) -> None:
    """Refuse a compression level that the outputs' codecs do not have."""
    if level is None:
        return
    codecs = list(filter(None, map(find_codec, paths)))
    if not codecs:
        raise UsageError("A compression level needs an output that ends in .gz, .zst, .xz or .bz2.")
    for codec in codecs:
        if not isinstance(level, int) or level not in codec.levels:
            raise UsageError(
                f"{codec.name} has the compression levels {codec.levels[0]} to "
                f"{codec.levels[-1]}, not {level!r}."
            )


@contextmanager
def open_outputs(
    paths: Sequence[Path],
    inputs: Iterable[Path] = (),
    *,
    level: int | None = None,
    confirm: Callable[[], object] | None = None,
) -> Iterator[list[Output]]:
    """Open outputs that are renamed into place together, and only if the body succeeds.

    A closed pipe ends the body. That is a BrokenPipeError if the pipe is the only output, and a
    failure if it leaves others unfinished.

    `confirm` may cancel the renaming by raising. The drafts are in the output folder by then, so if
    it is deleted after the check, they go with it and cannot land in a new folder of the same name.
    """
    check_outputs(paths, inputs)
    streams = [path for path in paths if _is_stream(path) and path != os.devnull]
    with ExitStack() as stack:
        outputs = []
        for path in paths:
            outputs.append(Output(path, level, behind=path in streams and _in_step(streams)))
            stack.callback(outputs[-1]._close)
        try:
            yield list(outputs)
            for output in outputs:
                output._end()
            for output in outputs:
                output._finish()
        except BrokenPipeError as error:
            closed = [each.name for each in outputs if each._broken]
            if others := [each.name for each in outputs if each.name not in (*closed, os.devnull)]:
                raise FastnoiseError(
                    f"{', '.join(closed) or 'A pipe'} was closed by its reader, so "
                    f"{', '.join(others)} could not be finished; read the pipe to its end."
                ) from error
            raise
        if confirm:
            confirm()
        with _only_writer([each for each in outputs if not each.is_stream]):
            _publish(outputs)


def _in_step(streams: Sequence[Path]) -> bool:
    """Whether there are several distinct streams. Writes to aliases of one must stay in order."""
    found = set()
    for path in streams:
        with suppress(OSError):
            found.add(os.stat(1 if path == "-" else path)[:3])
    return len(streams) == len(found) > 1


@contextmanager
def _only_writer(files: Sequence[Output]) -> Iterator[None]:
    """Fail the later of two concurrent runs, so that their sources and targets are never mixed."""
    with ExitStack() as stack:
        if files[1:]:
            for folder in sorted({os.path.dirname(each._final) for each in files}):
                _lock_folder(folder, stack)
            for each in files:
                if _version(each._final) != each._replaced:
                    raise FastnoiseError(
                        f"Another run wrote {each.name} in the meantime, so this run wrote "
                        "nothing; give each run different output paths."
                    )
        yield


def _lock_folder(folder: str, stack: ExitStack) -> None:
    """Lock the folder, or give up after 5 s: only another program would hold a lock that long."""
    if sys.platform == "win32":
        return
    import fcntl

    with suppress(OSError):  # not every file system has locks
        stack.callback(os.close, number := os.open(folder, os.O_RDONLY))
        for _ in range(500):
            with suppress(BlockingIOError):
                fcntl.flock(number, fcntl.LOCK_EX | fcntl.LOCK_NB)
                break
            time.sleep(0.01)


def _publish(outputs: Sequence[Output]) -> None:
    try:
        for output in outputs:
            output._publish()
    except BaseException as error:
        if not isinstance(error, Exception):  # on a signal, finish, so old and new files never mix
            for output in outputs:
                with suppress(FastnoiseError):
                    output._publish()
        raise


def write_text(path: Path, text: str, inputs: Iterable[Path] = ()) -> None:
    """Write a small file atomically."""
    with open_outputs([path], inputs) as (output,):
        output.write(output.encode(text.encode()))
