"""The process of one job. It reads a call from stdin and writes the outcome to stdout.

The caller keeps stdin open. Its end, by a request or by the caller's death, stops the job.
"""

import os
import pickle
import signal
import sys
import threading
import time
from contextlib import suppress

from fastnoise.parallel.jobs.messages import answer

GRACE_SECONDS = 10


def exit_on_sigterm() -> None:
    """Turn the first SIGTERM into SystemExit, so that clean-up runs and is not interrupted."""

    def stop(number: int, _frame: object) -> None:
        signal.signal(number, lambda *_: None)
        raise SystemExit(128 + number)

    signal.signal(signal.SIGTERM, stop)


def kill_group(leader: int) -> None:
    """Kill a job's process and all that it started."""
    with suppress(ProcessLookupError, PermissionError):
        if sys.platform == "win32":
            os.kill(leader, signal.SIGTERM)
        else:
            os.killpg(leader, signal.SIGKILL)


def _stop_at_end_of(lifeline: int, orphaned: threading.Event, grace: float) -> None:
    os.read(lifeline, 1)
    orphaned.set()
    if sys.platform == "win32":
        signal.raise_signal(signal.SIGTERM)
    else:
        signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGTERM)
    time.sleep(grace)
    kill_group(os.getpid())


def main(grace: float) -> None:
    # The job and its children must neither read the lifeline nor write into the outcome.
    lifeline, reply = os.dup(0), os.dup(1)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    orphaned = threading.Event()
    exit_on_sigterm()
    try:
        with open(lifeline, "rb", closefd=False) as caller:
            call = pickle.load(caller)
        watched = (lifeline, orphaned, grace)
        threading.Thread(target=_stop_at_end_of, args=watched, daemon=True).start()
        outcome = answer(call)
        with open(reply, "wb") as file:
            file.write(outcome)
    except (EOFError, pickle.UnpicklingError, BrokenPipeError):
        orphaned.set()
    finally:
        if orphaned.is_set():
            kill_group(os.getpid())
