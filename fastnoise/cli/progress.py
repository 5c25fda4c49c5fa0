"""Progress on stderr: over the bytes of an input, or over the steps of an evaluation."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

_DELAY = 0.5  # seconds; a shorter job ends without a bar, and without importing rich
_LOG_SECONDS = 30  # between progress lines when stderr is not a terminal


def _bar(*columns: str, **options: Any) -> Any:
    """Return rich's progress bar, with the named `columns` after the bar."""
    from rich import progress
    from rich.console import Console

    name = progress.TextColumn("{task.description}", markup=False)
    others = (getattr(progress, f"{it}Column")() for it in ("Bar", *columns, "TimeRemaining"))
    return progress.Progress(name, *others, console=Console(stderr=True), transient=True, **options)


@contextmanager
def progress_bar(description: str, total: int | None) -> Iterator[Callable[[int], None]]:
    """Yield a callback that advances the bar by a byte count. The bar shows only on a terminal."""
    is_shown = sys.stderr.isatty() and not (total is None and sys.stdin and sys.stdin.isatty())
    done, due, bar = 0, time.monotonic() + _DELAY, None

    def advance(size: int) -> None:
        nonlocal done, bar
        done += size
        if bar:
            bar.update(bar.task_ids[0], completed=done)
        elif is_shown and time.monotonic() >= due:
            bar = _bar("Download", "TransferSpeed", redirect_stdout=False)
            bar.add_task(description, total=total, completed=done)
            stack.enter_context(bar)

    with ExitStack() as stack:
        try:
            yield advance
        finally:
            is_shown = False  # a reader's thread may still be at work


@contextmanager
def step_progress() -> Iterator[Callable[[str, int, int], None]]:
    """Yield a callback that takes a step's name, the work done and the total work."""
    present, first, started, told = "", 0, time.monotonic(), time.monotonic()

    def log(step: str, done: int, total: int) -> None:
        nonlocal present, first, started, told
        now = time.monotonic()
        if step != present or done < first:
            present, first, started = step, done, now  # a resumed step starts past 0
        if first < done < total and now - told >= _LOG_SECONDS:
            told, minutes = now, (now - started) * (total - done) / (done - first) / 60
            print(f"{step}: {done:,} of {total:,}, about {minutes:,.1f} min left", file=sys.stderr)

    def draw(step: str, done: int, total: int) -> None:
        if step != bar.tasks[0].description:
            bar.reset(task, description=step, completed=done)
        bar.update(task, completed=done, total=total)

    if not sys.stderr.isatty():
        yield log
        return
    with _bar("MofNComplete", speed_estimate_period=600) as bar:
        task = bar.add_task("starting", total=None)
        yield draw
