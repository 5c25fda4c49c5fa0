"""Jobs as processes on this machine."""

import os
import pickle
import signal
import subprocess
import sys
import threading
from collections.abc import Generator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from queue import SimpleQueue

from fastnoise.errors import FastnoiseError, UsageError
from fastnoise.jobs.worker import GRACE_SECONDS, kill_group

# The worker must import this very package, wherever it is and whatever the current folder holds.
_ROOT = os.path.dirname(os.path.dirname(os.path.dirname(os.path.abspath(__file__))))
_START = (
    "import sys; sys.path.insert(0, sys.argv[1]); import fastnoise; del sys.path[0]; "
    "from fastnoise.jobs.worker import main; main()"
)


class _Process:
    """One job in a process group of its own. `ended` gets its name when it is over."""

    def __init__(self, name: str, call: bytes, ended: SimpleQueue[str]) -> None:
        self._name = name
        self._outcome = b""
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", _START, _ROOT],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            start_new_session=True,
        )
        self._thread = threading.Thread(target=self._converse, args=(call, ended), daemon=True)
        self._thread.start()

    def _converse(self, call: bytes, ended: SimpleQueue[str]) -> None:
        process = self._process
        assert process.stdin
        assert process.stdout
        with suppress(OSError, ValueError):  # it died or was stopped early; its status tells
            pickle.dump(call, process.stdin)
            process.stdin.flush()
        with process.stdout:
            self._outcome = process.stdout.read()
        process.wait()
        kill_group(process.pid)
        self.stop()
        ended.put(self._name)

    def outcome(self) -> bytes:
        status = self._process.returncode
        if status == 0 and self._outcome:
            return self._outcome
        how = f"ended with status {status}"
        if status < 0 or status == 128 + signal.SIGTERM:
            how = f"was killed ({signal.strsignal(abs(status) % 128)})"
        raise FastnoiseError(f"The job {self._name!r} {how}; run the same command again to resume.")

    def stop(self) -> None:
        assert self._process.stdin
        with suppress(OSError):
            self._process.stdin.close()

    def join(self) -> None:
        try:
            self._thread.join(GRACE_SECONDS)
        finally:
            if self._process.returncode is None:
                kill_group(self._process.pid)
        self._thread.join()


@dataclass(frozen=True)
class Local:
    """Run `parallel` jobs at a time. None of them outlives the caller."""

    parallel: int = 1

    def __post_init__(self) -> None:
        if self.parallel < 1:
            raise UsageError(f"The number of jobs must be 1 or more, not {self.parallel}.")

    def outcomes(
        self, calls: Mapping[str, bytes], logs: Path
    ) -> Generator[tuple[str, bytes], None, None]:
        """Yield each job's packed outcome as it ends. Closing this stops the rest."""
        waiting = list(reversed(list(calls)))
        running: dict[str, _Process] = {}
        ended: SimpleQueue[str] = SimpleQueue()
        try:
            while waiting or running:
                while waiting and len(running) < self.parallel:
                    name = waiting.pop()
                    running[name] = _Process(name, calls[name], ended)
                name = ended.get()
                yield name, running.pop(name).outcome()
        finally:
            for process in running.values():
                process.stop()
            for process in running.values():
                process.join()
