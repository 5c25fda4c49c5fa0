"""When training saves its state, and where it resumes."""

import json
import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from transformers import TrainerCallback

_SECONDS_BETWEEN_CHECKPOINTS = 30
_TRAINING_PER_SAVING = 30
"""A model that is slow to save is saved less often."""


class Checkpoints(TrainerCallback):
    """Reports progress, saves at timed intervals, and defers a signal until it has saved."""

    def __init__(self, progress: Callable[[int, int], object]) -> None:
        self._progress, self._signal = progress, 0
        self._step_ended = time.monotonic()
        self._due = self._step_ended + _SECONDS_BETWEEN_CHECKPOINTS

    def on_step_end(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        self._progress(state.global_step, state.max_steps)
        self._step_ended = time.monotonic()
        is_last = state.global_step >= state.max_steps
        control.should_save = bool(self._signal) or is_last or self._step_ended >= self._due
        control.should_training_stop = bool(self._signal) or is_last

    def on_save(self, *_: Any, **__: Any) -> None:
        now = time.monotonic()
        pause = _TRAINING_PER_SAVING * (now - self._step_ended)
        self._due = now + max(_SECONDS_BETWEEN_CHECKPOINTS, pause)

    @contextmanager
    def deferring_signals(self) -> Iterator[None]:
        is_main = threading.current_thread() is threading.main_thread()
        numbers = (getattr(signal, it, 0) for it in ("SIGINT", "SIGTERM", "SIGHUP") if is_main)
        handlers = {
            number: signal.signal(number, lambda number, _: setattr(self, "_signal", number))
            for number in numbers
            if number and signal.getsignal(number) not in (signal.SIG_IGN, None)
        }
        try:
            yield
        finally:
            for number, handler in handlers.items():
                signal.signal(number, handler)
        if self._signal:
            signal.raise_signal(self._signal)
            raise KeyboardInterrupt  # if the handler returns, do not go on half-trained


def newest_checkpoint(folder: Path) -> str | None:
    """The Trainer writes its state last, so a checkpoint that has it is complete."""
    steps = {}
    for state in folder.glob("checkpoint-*/trainer_state.json"):
        with suppress(ValueError):
            steps[json.loads(state.read_bytes())["global_step"]] = str(state.parent)
    return steps[max(steps)] if steps else None
