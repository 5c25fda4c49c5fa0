"""One training at a time in a folder."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from marian_runner.errors import MarianError


@contextmanager
def training_lock(folder: Path, seconds: float) -> Iterator[tuple[int, ...]]:
    """Lock the folder. Marian inherits the lock, so it lasts while an orphaned Marian saves."""
    if sys.platform == "win32":
        yield ()
        return
    import fcntl

    deadline = time.monotonic() + seconds
    with (folder / ".training.lock").open("wb") as file:
        while True:
            try:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                break
            except BlockingIOError:
                if time.monotonic() > deadline:
                    raise MarianError(
                        f"Another run is training in {folder}; wait for it."
                    ) from None
                time.sleep(0.1)
            except OSError as error:
                raise MarianError(
                    f"{folder} cannot be locked ({error.strerror}); use another file system, or "
                    "mount this one with -o flock (Lustre) or without nolock (NFS)."
                ) from None
        yield (file.fileno(),)
