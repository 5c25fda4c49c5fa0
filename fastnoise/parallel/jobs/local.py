"""Jobs as processes on this machine."""

import signal
import tempfile
import time
from collections.abc import Generator, Mapping
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from fastnoise.errors import FastnoiseError, UsageError
from fastnoise.parallel.jobs.worker import GRACE_SECONDS, command_for

_POLL_SECONDS = 0.01


class _Job(ExitStack):
    """A process that ends, with its descendants, when this is closed or the caller dies."""

    def __init__(self, name: str, call: bytes, grace: float) -> None:
        from marian_runner import supervised

        super().__init__()
        self.name = name
        self._reply = self.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        with tempfile.TemporaryFile() as given:
            given.write(call)
            given.seek(0)
            self.process = self.enter_context(
                supervised(
                    command_for("worker"),
                    group=True,
                    stops_children=True,
                    grace=grace,
                    stdin=given,
                    stdout=self._reply,
                )
            )

    def outcome(self) -> bytes:
        with self:
            self._reply.seek(0)
            if not (status := self.process.returncode) and (outcome := self._reply.read()):
                return outcome
        how = f"ended with status {status}"
        if status < 0 or status == 128 + signal.SIGTERM:
            how = f"was killed ({signal.strsignal(abs(status) % 128)})"
        raise FastnoiseError(f"The job {self.name!r} {how}; run the same command again to resume.")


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
        running: list[_Job] = []
        with ExitStack() as stack:
            try:
                while waiting or running:
                    while waiting and len(running) < self.parallel:
                        name = waiting.pop()
                        running.append(stack.enter_context(_Job(name, calls[name], grace)))
                    time.sleep(_POLL_SECONDS)
                    for job in [each for each in running if each.process.poll() is not None]:
                        running.remove(job)
                        yield job.name, job.outcome()
            finally:
                for job in running:  # so that they clean up in parallel
                    job.process.terminate()
