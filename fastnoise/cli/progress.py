"""Progress on stderr: over the bytes of an input, or over the steps of an evaluation."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_DELAY = 0.5  # seconds; a shorter job ends without a bar, and without importing rich
_LOG_SECONDS = 30  # between two lines of progress where stderr is no terminal


@contextmanager
def progress_bar(description: str, total: int | None) -> Iterator[Callable[[int], None]]:
    """Give a function to call with each number of bytes done. It shows only on a terminal."""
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


@contextmanager
def step_progress() -> Iterator[Callable[[str, int, int], None]]:
    """Give a function to call with a step's name, its work done and its work in all."""
    if not sys.stderr.isatty():
        yield _StepLog().tell
        return
    from rich import progress
    from rich.console import Console

    bar = progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeRemainingColumn(),
        console=Console(stderr=True),
        transient=True,
        speed_estimate_period=600,
    )
    task = bar.add_task("starting", total=None)

    def tell(step: str, done: int, total: int) -> None:
        if step != bar.tasks[0].description:
            bar.reset(task, description=step)
        bar.update(task, completed=done, total=total)

    with bar:
        yield tell


class _StepLog:
    def __init__(self) -> None:
        self._step = ""
        self._started = self._told = time.monotonic()

    def tell(self, step: str, done: int, total: int) -> None:
        now = time.monotonic()
        if step != self._step:
            self._step, self._started = step, now
        if 0 < done < total and now - self._told >= _LOG_SECONDS:
            self._told = now
            minutes = (now - self._started) * (total - done) / done / 60
            print(f"{step}: {done:,} of {total:,}, about {minutes:,.1f} min left", file=sys.stderr)
