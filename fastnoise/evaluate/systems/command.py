"""A shell command that translates standard input to standard output, as a system."""

import copy
import os
import re
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

from fastnoise.corpus.io.source import Path as FilePath
from fastnoise.errors import UsageError
from fastnoise.evaluate.cache.fingerprint import Fingerprint, stamp_paths
from fastnoise.evaluate.systems import base
from fastnoise.evaluate.systems.base import Advance, Option, SystemFailure, Translator, among
from fastnoise.evaluate.texts import MAX_CHARACTERS
from marian_runner import supervised

TIMEOUT = 3600.0
LANGUAGE_VARIABLE = "FASTNOISE_LANG"
_STDERR_BYTES = 4000
_STDERR_LINES = 15
_GRACE = 2.0
_POLL = 0.1
_LINGER = 0.3


class Command(Translator):
    """A shell command, started once for each batch of lines.

    It counts as hanging after `timeout` seconds without output. `depends` names all the files and
    folders that decide its output: its cached translations are reused while those stay the same.
    """

    option = Option("--system", "NAME=COMMAND", "A command that translates stdin, line by line.")
    takes = (base.TIMEOUT, base.BATCH_LINES)

    def __init__(
        self,
        command: str,
        *,
        depends: Sequence[FilePath] = (),
        timeout: float = TIMEOUT,
        batch_lines: int = base.MOST_BATCH_LINES,
    ) -> None:
        super().__init__(depends, batch_lines)
        if not command.strip():
            raise UsageError("A system's command is empty; give one that translates stdin.")
        if not timeout > 0:
            raise UsageError("The timeout must be more than 0 seconds.")
        self._command, self._timeout = command, timeout
        self._variables: dict[str, str] = {}
        self.files += _files_named_in(command)

    @classmethod
    def from_options(
        cls, name: str, values: Sequence[Any], options: Mapping[str, Any]
    ) -> "Command":
        return cls(*values, **among(options, "depends", "timeout", "batch_lines"))

    def fingerprint(self, output: Path | None) -> Fingerprint:
        return {"its command": self._command, **self._variables} | stamp_paths(self.depends, output)

    def for_language(self, code: str) -> "Command":
        own = copy.copy(self)
        own._variables = {LANGUAGE_VARIABLE: code}
        return own

    def translate(self, lines: list[str], advance: Advance) -> list[str]:
        with tempfile.TemporaryFile() as source:
            source.write("".join(f"{line}\n" for line in lines).encode())
            source.seek(0)
            with _running(self._command, source, self._variables) as process:
                output, errors = _Pipe(process.stdout), _Pipe(process.stderr, keep=_STDERR_BYTES)
                problem = self._watch(process, output, len(lines), advance)
                written = bytes(output.data)  # a process that is stopped next may write more
        if problem is None:
            try:
                text = written.decode("utf-8-sig")
            except UnicodeDecodeError as error:
                number = written.count(b"\n", 0, error.start) + 1
                problem = f"wrote output that is not UTF-8, in line {number:,}"
            else:
                pieces = text.removesuffix("\n").split("\n") if text else []
                if len(pieces) == len(lines):
                    return [piece.removesuffix("\r") for piece in pieces]
                problem = _miscount(f"{len(pieces):,}", len(lines))
        errors.join(_GRACE)
        tail = errors.data.decode(errors="replace").strip().splitlines()[-_STDERR_LINES:]
        shown = "".join(f"\n  {line}" for line in tail)
        raise SystemFailure(
            f"{problem}; its stderr ends with:{shown}"
            if tail
            else f"{problem}; its stderr is empty."
        )

    def _watch(
        self, process: "subprocess.Popen[bytes]", output: "_Pipe", expected: int, advance: Advance
    ) -> str | None:
        """Wait for the command to end, and say what went wrong if anything did."""
        while process.poll() is None or output.is_alive():
            advance(min(output.lines, expected))
            if output.flooded or output.lines > 2 * expected + 1000:
                break
            # A process in the background, such as a server, may hold the pipe open for good.
            ended, read = process.returncode is not None, len(output.data)
            is_whole = output.lines + output.is_in_a_line >= expected
            if ended and (is_whole or process.returncode):
                output.join(_GRACE if output.is_in_a_line else _LINGER)
                if len(output.data) == read:
                    break
            elif time.monotonic() - output.last_read > self._timeout:
                return (
                    f"wrote nothing for {self._timeout:g} s after {output.lines:,} of {expected:,} "
                    "lines and was stopped (raise --timeout if it is only slow)"
                )
            output.join(_POLL)
            if not output.is_alive():
                with suppress(subprocess.TimeoutExpired):
                    process.wait(_POLL)
        if output.flooded:
            return f"wrote a line over the limit of {MAX_CHARACTERS:,} characters"
        if process.returncode is None:
            return _miscount(f"at least {output.lines:,}", expected)
        if process.returncode < 0:
            return f"was killed by signal {-process.returncode}"
        return f"exited with status {process.returncode}" if process.returncode else None


class _Pipe(threading.Thread):
    """Reads a pipe to its end, keeping all of it or only the last `keep` bytes."""

    def __init__(self, pipe: IO[bytes] | None, keep: int | None = None) -> None:
        super().__init__(daemon=True)
        assert pipe is not None
        self._pipe, self._keep = pipe, keep
        self.data = bytearray()
        self.lines = 0
        self.flooded = False
        self.last_read = time.monotonic()
        self.start()

    @property
    def is_in_a_line(self) -> bool:
        return bool(self.data) and not self.data.endswith(b"\n")

    def run(self) -> None:
        with self._pipe:
            while not self.flooded and (chunk := self._pipe.read(1 << 16)):
                self.data += chunk
                self.lines += chunk.count(b"\n")
                self.last_read = time.monotonic()
                if self._keep:
                    del self.data[: -self._keep]
                else:
                    self.flooded = len(self.data) - self.data.rfind(b"\n") > 4 * MAX_CHARACTERS + 2


def _miscount(written: str, expected: int) -> str:
    return f"wrote {written} lines for {expected:,}, but must write exactly one for each"


def _files_named_in(command: str) -> list[str]:
    """Return the existing files and programs among a command's words, quoted or not."""
    words = re.findall(r"""[^\s"';|&<>(),=]+""", command)
    words += [quoted for _, quoted in re.findall(r"""(?=(["'])(.*?)\1)""", command)]
    paths = (os.path.expanduser(os.path.expandvars(word)) for word in words)
    return list(filter(None, (it if os.path.isfile(it) else shutil.which(it) for it in paths)))


@contextmanager
def _running(
    command: str, source: IO[bytes], variables: dict[str, str]
) -> Iterator["subprocess.Popen[bytes]"]:
    """The command and all that it starts end with the block, or with this program."""
    pipes: dict[str, Any] = {"stdin": source, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    pipes["env"] = os.environ | variables
    with supervised(command, group=True, grace=_GRACE, shell=True, bufsize=0, **pipes) as process:
        try:
            yield process
        finally:
            if sys.platform == "win32" and process.poll() is None:  # which has no process groups
                tree = ["taskkill", "/T", "/F", "/PID", str(process.pid)]
                subprocess.run(tree, capture_output=True)
