"""A progress bar over input bytes, on a terminal only."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_DELAY = 0.5  # seconds; a shorter job ends without a bar, and without importing rich


@contextmanager
def progress_bar(description: str, total: int | None) -> Iterator[Callable[[int], None]]:
    """Give a function to call with each number of bytes done. `total` may be unknown."""
    if not sys.stderr.isatty() or (total is None and sys.stdin and sys.stdin.isatty()):
        yield lambda _: None
        return
    bar = _Bar(description, total)
    try:
        yield bar.advance
    finally:
        bar.close()


class _Bar:
    def __init__(self, description: str, total: int | None) -> None:
        self._description = description
        self._total = total
        self._done = 0
        self._due = time.monotonic() + _DELAY
        self._update: Callable[[], None] | None = None
        self._stop: Callable[[], None] = lambda: None

    def advance(self, size: int) -> None:
        self._done += size
        if time.monotonic() >= self._due:
            self._due = time.monotonic() + 0.1
            (self._update or self._start)()

    def close(self) -> None:
        self._due = float("inf")
        self._stop()

    def _start(self) -> None:
        from rich import progress
        from rich.console import Console

        bar = progress.Progress(
            progress.TextColumn("{task.description}", markup=False),
            progress.BarColumn(),
            progress.DownloadColumn(),
            progress.TransferSpeedColumn(),
            progress.TimeRemainingColumn(),
            console=Console(stderr=True),
            transient=True,
            redirect_stdout=False,
        )
        task = bar.add_task(self._description, total=self._total, completed=self._done)
        self._update = lambda: bar.update(task, completed=self._done)
        self._stop = bar.stop
        bar.start()
