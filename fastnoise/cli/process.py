"""The process around a command: its standard streams and its signals."""

import io
import os
import signal
import sys
from contextlib import suppress
from typing import Any

_STOPS = [
    getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)
]


class Terminated(BaseException):
    """SIGTERM or SIGHUP, as an exception so that every `finally` runs. It has the number."""


def stop_on_signals() -> None:
    """Raise for the first signal to stop. Later ones must not cut the clean-up short."""
    stopping = False

    def stop(number: int, _frame: object) -> None:
        nonlocal stopping
        if not stopping:
            stopping = True
            raise KeyboardInterrupt if number == signal.SIGINT else Terminated(number)

    for number in _STOPS:
        if number == signal.SIGTERM or signal.getsignal(number) != signal.SIG_IGN:  # as by nohup
            signal.signal(number, stop)


def ignore_signals() -> None:
    """Python takes its handlers down as it exits, and a signal then would replace our exit code."""
    for number in _STOPS:
        signal.signal(number, signal.SIG_IGN)


class _Messages(io.FileIO):
    """stderr. Work must not stop because nobody reads the messages about it."""

    def write(self, data: Any) -> int:
        with suppress(OSError):
            return super().write(data)
        return len(data)


def prepare_streams() -> None:
    """Make stdout UTF-8, as all our output is, and make closed streams harmless."""
    # A file that we open must not get the number of a closed stream. These stand-ins are open the
    # wrong way for stdin and stdout, so that a corpus read or written there is still an error.
    for number, mode in enumerate((os.O_WRONLY, os.O_RDONLY, os.O_WRONLY)):
        try:
            os.fstat(number)
        except OSError:
            os.set_inheritable(os.open(os.devnull, mode), True)
    sys.stdout = sys.stdout or open(os.devnull, "w")  # noqa: SIM115
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    if sys.stderr is sys.__stderr__ and sys.platform != "win32":  # whose console is no plain file
        sys.stderr = io.TextIOWrapper(
            io.BufferedWriter(_Messages(2, "w", closefd=False)),
            getattr(sys.stderr, "encoding", "utf-8"),
            "backslashreplace",
            line_buffering=True,
        )


def flush_or_discard() -> None:
    """Python flushes stdout once more at exit, and a failure there would replace our exit code."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
