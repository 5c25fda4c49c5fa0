"""Training data, checked first: Marian trains on a damaged corpus and exits with 0."""

import gzip
import hashlib
import shlex
import subprocess
import threading
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, cast

from marian_runner.errors import MarianError
from marian_runner.options import Options
from marian_runner.process import Process, supervised

_CHUNK = 1 << 20
_MAX_LENGTH = 50  # Marian's default


@dataclass(frozen=True)
class Feed:
    """A command that prints TSV rows for Marian's stdin, the same ones each time it runs.

    `identity` identifies those rows: training resumes only while it stays the same. An endless
    feed can name its `start_flag`, such as "--start", which skips a number of rows. Without
    one, a resumed Marian rereads all the rows it has seen.
    """

    command: Sequence[str]
    identity: str
    start_flag: str | None = None


Rows = list[bytes]


def open_text(path: Path) -> IO[bytes]:
    """Open a file as Marian does."""
    return cast(IO[bytes], gzip.open(path)) if path.suffix == ".gz" else path.open("rb")


def read_rows(files: Sequence[Path]) -> Iterator[bytes]:
    """The TSV rows of two aligned files, or of one TSV file."""
    with ExitStack() as stack:
        streams = [stack.enter_context(open_text(path)) for path in files]
        if len(streams) == 1:
            yield from streams[0]
            return
        for lines in zip(*streams, strict=True):
            yield b"\t".join(line.rstrip(b"\r\n").replace(b"\t", b" ") for line in lines) + b"\n"


def check_files(paths: Sequence[Path], tsv_fields: int = 2) -> list[str]:
    """Check aligned files, or one TSV file, and return a digest of each one's text."""
    counts, digests = [], []
    for path in paths:
        digest, lines = hashlib.sha256(), 0
        try:
            with open_text(path) as stream:
                while rows := stream.readlines(_CHUNK):
                    _check_rows(rows, tsv_fields if len(paths) == 1 else None, str(path), lines)
                    digest.update(b"".join(rows))
                    lines += len(rows)
        except (EOFError, zlib.error, gzip.BadGzipFile):
            raise MarianError(f"{path} is truncated or damaged; make it again.") from None
        except OSError as error:
            raise MarianError(f"{path} cannot be read: {error.strerror}.") from None
        if not lines:
            raise MarianError(f"{path} is empty.")
        counts.append(lines)
        digests.append(digest.hexdigest())
    if len(set(counts)) > 1:
        sizes = " and ".join(f"{p} has {n:,} lines" for p, n in zip(paths, counts, strict=True))
        raise MarianError(f"{sizes}; they must be aligned line by line.")
    return digests


def measure_corpus(files: Sequence[Path], config: Options) -> tuple[int, int]:
    """Return the size in bytes, and the number of pairs that are surely within max-length."""
    size = pairs = 0
    most = int(config.get("max-length", _MAX_LENGTH)) - 3  # for </s> and the word-start mark
    for row in read_rows(files):
        size += len(row)
        pairs += all(0 < len(side.strip()) <= most for side in row.split(b"\t")[:2])
    return size, pairs


def _check_rows(rows: list[bytes], fields: int | None, name: str, before: int) -> None:
    if not rows[-1].endswith(b"\n"):
        raise MarianError(
            f"{name}, line {before + len(rows)}: Marian would drop this last line, "
            "so end it with a newline."
        )
    if fields is None:
        return
    for number, row in enumerate(rows, before + 1):
        cells = row.split(b"\t")
        if len(cells) != fields or not all(map(bytes.strip, cells)):
            raise MarianError(
                f"{name}, line {number}: a row needs exactly {fields} tab-separated fields, "
                "none of them empty."
            )


class Pump(threading.Thread):
    """Checks the feeder's rows on their way to Marian, and keeps the first `error`.

    `prepare` gets some rows and the number of earlier ones, and returns what Marian is to read.
    """

    def __init__(
        self,
        feed: Feed,
        fields: int,
        prepare: Callable[[Rows, int], Rows],
        feeder: Process,
        marian: Process,
        log: Path,
    ) -> None:
        super().__init__(daemon=True)
        self._feed, self._feeder, self._marian, self._log = feed, feeder, marian, log
        self._fields, self._prepare = fields, prepare
        self.error: MarianError | None = None

    def run(self) -> None:
        assert self._feeder.stdout
        assert self._marian.stdin
        # A broken pipe means that Marian has ended; its exit status says how.
        with suppress(OSError), self._marian.stdin as sink, self._feeder.stdout as source:
            try:
                self._copy(source, sink)
            except MarianError as error:
                self.error = error
                # Stop Marian before closing its input, which it would take as the end of the data.
                self._marian.terminate()

    def _copy(self, source: IO[bytes], sink: IO[bytes]) -> None:
        sent = 0
        while rows := source.readlines(1 << 16):
            if not rows[-1].endswith(b"\n"):
                self._check_exit()
                rows[-1] += b"\n"
            _check_rows(rows, self._fields, "The feeder's output", sent)
            sink.write(b"".join(self._prepare(rows, sent)))
            sent += len(rows)
        self._check_exit()
        if not sent:
            raise MarianError("The feeder printed nothing to train on.")

    def _check_exit(self) -> None:
        if status := self._feeder.wait():
            said = self._log.read_text("utf-8", "replace").strip().rpartition("\n")[2]
            raise MarianError(
                f"The feeder ({shlex.join(self._feed.command)}) failed with status {status}: "
                f"{said.rstrip('.') or 'no message'}."
            )


@contextmanager
def feeding(
    feed: Feed, fields: int, prepare: Callable[[Rows, int], Rows], marian: Process, log: Path
) -> Iterator[Pump]:
    """Run the feeder into Marian's stdin. When it stops, that stdin closes."""
    with (
        log.open("wb") as sink,
        supervised(
            feed.command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=sink
        ) as feeder,
    ):
        pump = Pump(feed, fields, prepare, feeder, marian, log)
        pump.start()
        try:
            yield pump
        finally:
            marian.terminate()
