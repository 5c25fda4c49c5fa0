"""File locks against concurrent runs. The OS releases a lock when its holder dies."""

import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager

from filelock import FileLock, Timeout

from fastnoise.errors import FastnoiseError


@contextmanager
def folder_lock(
    folder: str | os.PathLike[str], name: str = ".lock", seconds: float = 0
) -> Iterator[None]:
    """Hold a lock in a folder, which is made if need be, after waiting `seconds` at most."""
    os.makedirs(folder, exist_ok=True)
    _check_flock(folder)
    lock = FileLock(os.path.join(folder, name))
    try:
        lock.acquire(timeout=seconds)
    except Timeout as error:
        raise FastnoiseError(
            f"Another run is using {os.fspath(folder)}; wait for it or choose another folder."
        ) from error
    try:
        yield
    finally:
        lock.release()


def _check_flock(folder: str | os.PathLike[str]) -> None:
    """Without flock, filelock would take a lock that outlives a killed run."""
    if sys.platform == "win32":
        return
    import fcntl

    with tempfile.TemporaryFile(dir=folder, prefix=".lock") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX)
        except OSError as error:
            raise FastnoiseError(
                f"{os.fspath(folder)} cannot be locked ({error.strerror}); use another file "
                "system, or mount this one with -o flock (Lustre) or without nolock (NFS)."
            ) from None
