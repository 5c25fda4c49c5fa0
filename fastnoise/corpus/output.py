"""Outputs that appear whole or not at all."""

import io
import os
import stat
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress

from fastnoise.corpus.codecs import Bytes, find_codec
from fastnoise.corpus.source import Path
from fastnoise.errors import FastnoiseError, UsageError

_OPEN_FILES = "/proc/self/fd"


class Output:
    """A file under construction, or a stream ("-", a pipe, a device), written directly."""

    def __init__(self, path: Path) -> None:
        self.name = "stdout" if path == "-" else os.fspath(path)
        self._codec = find_codec(path)
        self._empty = True
        self._final = os.path.realpath(path)
        self._draft: str | None = None
        self._unnamed = False
        with self._explained():
            if path == "-":
                self._file = io.FileIO(1, "w", closefd=False)
            elif _is_stream(path):
                self._file = io.FileIO(path, "a")
            else:
                self._file = self._open_draft()

    def encode(self, data: Bytes) -> Bytes:
        """Compress as the suffix says. Any thread may call this."""
        return self._codec.compress(data) if self._codec else data

    def write(self, encoded: Bytes) -> None:
        """Append what `encode` returned."""
        self._empty = False
        view = memoryview(encoded)
        with self._explained():
            while view:
                view = view[self._file.write(view) :]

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

    def _finish(self) -> None:
        """Do all that can fail for lack of space."""
        if self._empty:
            self.write(self.encode(b""))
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
        with suppress(OSError):
            self._file.close()
        if self._draft is not None:
            with suppress(FileNotFoundError):
                os.unlink(self._draft)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except BrokenPipeError:
            raise
        except OSError as error:
            raise FastnoiseError(
                f"{self.name}: cannot be written ({error.strerror}); "
                "fix that or choose another path."
            ) from error


def _is_stream(path: Path) -> bool:
    descriptor = os.fspath(path).startswith(("/dev/std", "/dev/fd/"))
    return descriptor or (os.path.exists(path) and not os.path.isfile(path))


def _identity(path: Path, descriptor: int) -> object:
    """Return what is equal for all names of a file, and None for a pipe or a device."""
    try:
        status = os.stat(descriptor if path == "-" else path)
    except OSError:
        return os.path.realpath(path)
    return (status.st_dev, status.st_ino) if stat.S_ISREG(status.st_mode) else None


def check_outputs(paths: Sequence[Path], inputs: Sequence[Path] = ()) -> None:
    """Refuse outputs that would overwrite an input or each other."""
    if list(paths).count("-") > 1:
        raise UsageError("Only one output can be stdout.")
    taken = {_identity(path, 0): "an input" for path in inputs}
    for path in paths:
        identity = _identity(path, 1)
        if identity is not None and identity in taken:
            name = "stdout" if path == "-" else path
            raise UsageError(f"The output {name} is also {taken[identity]}; choose another path.")
        taken[identity] = "another output"


@contextmanager
def open_outputs(
    paths: Sequence[Path],
    inputs: Sequence[Path] = (),
    *,
    confirm: Callable[[], object] | None = None,
) -> Iterator[list[Output]]:
    """Open outputs that take their names together, and only if the body succeeds.

    `confirm` may refuse them by raising. The drafts lie in their folder by then, so if that is
    deleted after the check, they go with it and cannot land in a new folder of the same name.
    """
    check_outputs(paths, inputs)
    with ExitStack() as stack:
        outputs = []
        for path in paths:
            outputs.append(Output(path))
            stack.callback(outputs[-1]._close)
        yield list(outputs)
        for output in outputs:
            output._finish()
        if confirm:
            confirm()
        for output in outputs:
            output._publish()


def write_text(path: Path, text: str) -> None:
    """Write a small file whole or not at all."""
    with open_outputs([path]) as (output,):
        output.write(output.encode(text.encode()))
