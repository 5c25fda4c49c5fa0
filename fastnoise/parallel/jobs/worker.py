"""The process of one job. It reads a call from one file, and writes the outcome to another."""

import os
import signal
import sys
from pathlib import Path

from fastnoise.parallel.jobs.messages import answer

GRACE_SECONDS = 10
# The worker must import this very package, wherever it is and whatever the current folder holds.
_START = (
    "import sys; sys.path.insert(0, sys.argv[1]); import fastnoise; del sys.path[0]; "
    "from fastnoise.parallel.jobs.{} import main; main(*sys.argv[2:])"
)


def command_for(module: str) -> list[str]:
    """Return the command that calls `main` of one of these modules with its further arguments."""
    return [
        sys.executable,
        "-P",
        "-c",
        _START.format(module),
        str(Path(__file__).absolute().parents[3]),
    ]


def exit_on_sigterm() -> None:
    """Turn the first SIGTERM into SystemExit, so that clean-up runs and is not interrupted."""

    def stop(number: int, _frame: object) -> None:
        signal.signal(number, lambda *_: None)
        raise SystemExit(128 + number)

    signal.signal(signal.SIGTERM, stop)


def main() -> None:
    """Read the call from stdin and reply on stdout. The job's own prints go to stderr."""
    exit_on_sigterm()
    call, reply = sys.stdin.buffer.read(), os.dup(1)
    os.dup2(2, 1)
    with open(reply, "wb") as file:
        file.write(answer(call))
