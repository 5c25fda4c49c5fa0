"""Jobs as processes on this machine."""

import pickle
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Generator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from queue import SimpleQueue

from fastnoise.errors import FastnoiseError, UsageError
from fastnoise.parallel.jobs.worker import GRACE_SECONDS, kill_group

# The worker must import this very package, wherever it is and whatever the current folder holds.
_ROOT = str(Path(__file__).absolute().parents[3])
_START = (
    "import sys; sys.path.insert(0, sys.argv[1]); import fastnoise; del sys.path[0]; "
    "from fastnoise.parallel.jobs.worker import main; main(float(sys.argv[2]))"
)


class _Process:
    """One job in a process group of its own. `ended` gets its name when it is over."""

    def __init__(self, name: str, call: bytes, ended: SimpleQueue[str], grace: float) -> None:
        self._name = name
        self._outcome = b""
        self._over = threading.Event()
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", _START, _ROOT, str(grace)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            start_new_session=True,
        )
        threading.Thread(target=self._converse, args=(call, ended), daemon=True).start()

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
        self._over.set()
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

    def join(self, deadline: float) -> None:
        while not self._over.is_set() and (left := deadline - time.monotonic()) > 0:
            with suppress(BaseException):  # a repeated signal must not cut the job's clean-up short
                self._over.wait(left)
        if self._process.returncode is None:
            kill_group(self._process.pid)
        self._over.wait()


@dataclass(frozen=True)
class Local:
    """Run `parallel` jobs at a time. None of them outlives the caller."""

    parallel: int = 1

    def __post_init__(self) -> None:
        if self.parallel < 1:
            raise UsageError(f"The number of jobs must be 1 or more, not {self.parallel}.")

    def outcomes(
        self, calls: Mapping[str, bytes], logs: Path, grace: float = GRACE_SECONDS
    ) -> Generator[tuple[str, bytes], None, None]:
        """Yield each job's packed outcome as it ends. Closing this stops the rest."""
        waiting = list(reversed(list(calls)))
        running: dict[str, _Process] = {}
        ended: SimpleQueue[str] = SimpleQueue()
        try:
            while waiting or running:
                while waiting and len(running) < self.parallel:
                    name = waiting.pop()
                    running[name] = _Process(name, calls[name], ended, grace)
                name = ended.get()
                yield name, running.pop(name).outcome()
        finally:
            for process in running.values():
                process.stop()
            deadline = time.monotonic() + grace
            for process in running.values():
                process.join(deadline)
