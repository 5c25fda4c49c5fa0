"""Process setup for the command line: standard streams and signal handlers."""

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
    """SIGTERM or SIGHUP, raised so that every `finally` runs. Its argument is the signal number."""


def stop_on_signals() -> None:
    """Raise on the first stop signal. Ignore later ones, so that the clean-up can finish."""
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
    """Python removes its handlers at exit, and a signal then would replace our exit code."""
    for number in _STOPS:
        signal.signal(number, signal.SIG_IGN)


class _Messages(io.FileIO):
    """A stderr that ignores write errors, so that a closed pipe does not stop the work."""

    def write(self, data: Any) -> int:
        with suppress(OSError):
            return super().write(data)
        return len(data)


def prepare_streams() -> None:
    """Make stdout UTF-8, as all our output is, and make closed streams harmless."""
    # Fill closed descriptors 0 to 2 with /dev/null, so that no file we open gets one of them. For
    # stdin and stdout the mode is reversed, so that reading or writing a corpus there still fails.
    for number, mode in enumerate((os.O_WRONLY, os.O_RDONLY, os.O_WRONLY)):
        try:
            os.fstat(number)
        except OSError:
            os.set_inheritable(os.open(os.devnull, mode), True)
    sys.stdout = sys.stdout or open(os.devnull, "w")  # noqa: SIM115
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    if sys.stderr is sys.__stderr__ and sys.platform != "win32":  # its console is not a file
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
