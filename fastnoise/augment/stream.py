"""Shuffled epochs of clean and noisy pairs, for a trainer to read.

Each epoch permutes the corpus's chunks and groups them into windows of about equal size; a
window's lines are shuffled in memory. The chunk index alone gives each window's line count, so a
restart skips the earlier windows without generating them.
"""

import sys
import time
from array import array
from collections.abc import Generator, Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import KW_ONLY, dataclass
from functools import cached_property
from itertools import count, groupby
from typing import Any, NamedTuple

from fastnoise._core.shuffle import Window, derive_key, permute, thin
from fastnoise.augment.loop import check_noisers, noise_batch
from fastnoise.augment.statistics import Counts, job_settings, summarize
from fastnoise.augment.stream_chunks import Chunks
from fastnoise.augment.text_warnings import check_start
from fastnoise.corpus import Batch, Corpus, Options, open_corpus
from fastnoise.corpus.io.blocks import BLOCK_SIZE
from fastnoise.corpus.io.codecs import Bytes
from fastnoise.corpus.io.source import Path, Progress
from fastnoise.corpus.io.threads import ordered_map
from fastnoise.errors import DataError, UsageError, check_range
from fastnoise.noise.by_language import Noisers

BUFFER_MB = 128
MOST_BUFFER_MB = 32_768  # a window numbers its lines with 32 bits

# These decide the order of the lines, so changing them needs a new noise version.
_CHUNKS_PER_WINDOW = 1024
_LIGHTEST_CHUNK, _HEAVIEST_CHUNK = 4 << 10, 64 << 10
_ORDER, _THINNING, _SHUFFLE = range(3)

_CHUNKS_PER_TASK = 8


@dataclass(frozen=True)
class Stream:
    """What `fastnoise stream` writes, with its options of the same names.

    The first epoch is the noiser's, and `epochs=None` is endless. Iterating gives each line's
    fields as a tuple, or each record as a dict.

    With `part=(number, count)`, it gives every `count`-th line, from line `number` (from 0). In
    the workers of torch's DataLoader, each takes its own part, unless `part` is given.
    """

    noiser: Noisers
    inputs: Path | Sequence[Path] | Corpus
    _: KW_ONLY
    epochs: int | None = 1
    noisy_share: float = 0.5
    start: int = 0
    buffer_mb: int = BUFFER_MB
    shuffle: bool = True
    column: int | None = None
    alignments: int | None = None
    bad_lines: str = "fail"
    workers: int | None = None
    field: str | None = None
    lang_field: str | None = None
    tag_field: str | None = None
    format: str | None = None
    concat: bool = False
    file_list: bool = False
    part: tuple[int, int] | None = None

    def __post_init__(self) -> None:
        if self.epochs is not None:
            check_range("The number of epochs", self.epochs, 1, 2**63)
        check_range("The start", self.start, 0, 2**63)
        check_range("The buffer's size in MB", self.buffer_mb, 1, MOST_BUFFER_MB)
        if not 0 <= self.noisy_share <= 1:
            raise UsageError(f"The noisy share must be from 0 to 1, not {self.noisy_share}.")
        if self.part:
            check_range("The number of parts", self.part[1], 1, 2**32)
            check_range("The part's number", self.part[0], 0, self.part[1] - 1)
        check_noisers(self.noiser, self.corpus)
        self.corpus.check_outputs(["-"])
        if torch := sys.modules.get("torch.utils.data"):
            torch.IterableDataset.register(Stream)

    def __iter__(self) -> Iterator[Any]:
        with Feeder(self) as feeder:
            feeder.scan()
            for lines in feeder.lines():
                yield from map(self.corpus.parse, lines.split(b"\n")[:-1])

    def blocks(self) -> Iterator[bytes]:
        """Yield the same lines as bytes, many at a time."""
        with Feeder(self) as feeder:
            feeder.scan()
            yield from feeder.blocks()

    @cached_property
    def corpus(self) -> Corpus:
        if isinstance(self.inputs, Corpus):
            return self.inputs
        return open_corpus(self.inputs, Options.among(vars(self)))


def _part_of_worker() -> tuple[int, int]:
    """Return this DataLoader worker's part. The `datasets` package splits the work itself."""
    torch = sys.modules.get("torch.utils.data")
    worker = torch and torch.get_worker_info()
    if not worker or type(worker.dataset).__module__.startswith("datasets."):
        return 0, 1
    return worker.id, worker.num_workers


class _Draw(NamedTuple):
    """A chunk's place in an epoch."""

    window: int
    chunk: int
    rows: int
    kept: int
    """How many lines of the rarer kind (clean or noisy) are kept. All of the other kind are."""


class Feeder(ExitStack):
    """One run of a stream: `scan` the corpus, then read `blocks`."""

    def __init__(self, stream: Stream) -> None:
        super().__init__()
        self._stream, self._corpus = stream, stream.corpus
        self._started = time.perf_counter()
        self._counts = Counts()
        self._lines_out = 0
        self._capacity = (stream.buffer_mb << 20) // 2  # a window holds each row twice
        rare, common = sorted([stream.noisy_share, 1 - stream.noisy_share])
        self._ratio = rare / common
        weight = self._capacity // _CHUNKS_PER_WINDOW
        self._chunks = Chunks(min(max(weight, _LIGHTEST_CHUNK), _HEAVIEST_CHUNK), self)

    def scan(self, progress: Progress | None = None) -> None:
        """Read and check the whole corpus, so that no bad line can stop a training later."""
        corpus, noisers, workers = self._corpus, self._stream.noiser, self._stream.workers

        def check(batch: Batch) -> int:
            bad = noise_batch(noisers, batch, False, range(0)).counts.bad
            return batch.count - (bad if corpus.options.bad_lines == "drop" else 0)

        batches = check_start(noisers, corpus, corpus.batches(progress, workers))
        self._chunks.scan(corpus, batches, check, workers)
        if not self._chunks.rows[-1]:
            raise DataError("there are no lines to stream.", corpus.sources[0].name)

    def blocks(self) -> Iterator[bytes]:
        yield from filter(None, [self._corpus.stream_header])
        yield from map(self._corpus.unfold, self.lines())

    def lines(self) -> Iterator[bytes]:
        """Yield this part's rows, in blocks with one row per line."""
        number, parts = self._stream.part or _part_of_worker()
        for block in self._all_lines():
            if parts == 1:
                yield block
                continue
            lines = block.split(b"\n")[:-1]
            if own := lines[number::parts]:
                yield b"\n".join([*own, b""])
            number = (number - len(lines)) % parts

    def _all_lines(self) -> Iterator[bytes]:
        stream, rows = self._stream, self._chunks.rows[-1]
        first, skip = divmod(stream.start, rows + self._kept(rows))
        for number in count(first) if stream.epochs is None else range(first, stream.epochs):
            epoch = stream.noiser.settings.epoch + number
            noiser = stream.noiser.replace(epoch=epoch)
            key = derive_key(noiser.seed, epoch)
            for _, group in groupby(self._draws(key), lambda draw: draw.window):
                draws = list(group)
                lines = sum(draw.rows + draw.kept for draw in draws)
                if skip < lines:
                    yield from self._window(noiser, key, draws, lines, skip)
                skip = max(0, skip - lines)

    def summary(self) -> dict[str, Any]:
        """Return what --stats holds, for the stream so far."""
        stream, seconds = self._stream, time.perf_counter() - self._started
        settings = job_settings(stream.noiser, self._corpus, 1)
        summary = summarize(settings, True, self._counts, seconds)
        names = ("epochs", "noisy_share", "start", "buffer_mb", "shuffle")
        summary["settings"] |= {name: getattr(stream, name) for name in names}
        return summary | {"lines_out": self._lines_out}

    def _kept(self, rows: int) -> int:
        return round(rows * self._ratio)

    def _draws(self, key: int) -> Iterator[_Draw]:
        chunks = self._chunks
        order = array("I", range(len(chunks)))
        if self._stream.shuffle:
            permute(order, derive_key(key, _ORDER))
        total = chunks.weights[-1]
        windows = -(-total // self._capacity)
        weight = done = 0
        for chunk in order:
            rows = chunks.rows[chunk + 1] - chunks.rows[chunk]
            # Rounding the running total keeps the epoch's share exact.
            kept = self._kept(done + rows) - self._kept(done)
            yield _Draw(weight * windows // total, chunk, rows, kept)
            weight += chunks.weights[chunk + 1] - chunks.weights[chunk]
            done += rows

    def _window(
        self, noiser: Noisers, key: int, draws: list[_Draw], lines: int, start: int
    ) -> Generator[bytes, None, None]:
        rare_is_noisy = self._stream.noisy_share < 0.5

        def make(first: int) -> tuple[list[Bytes], Counts]:
            made, counts = [], Counts()
            for _, chunk, rows, kept in draws[first : first + _CHUNKS_PER_TASK]:
                batch = self._corpus.from_block(self._chunks.read(chunk))
                (data, *_), _, found = noise_batch(noiser, batch, True, range(1))
                if kept < rows:
                    thinning = derive_key(derive_key(key, _THINNING), chunk)
                    data = thin(data, rows, rare_is_noisy, kept, thinning)
                made.append(data)
                counts += found
            return made, counts

        held: list[Bytes] = []
        tasks = range(0, len(draws), _CHUNKS_PER_TASK)
        with closing(ordered_map(make, tasks, self._stream.workers)) as results:
            for made, counts in results:
                held += made
                self._counts += counts
        window = Window(held, lines)
        if self._stream.shuffle:
            window.shuffle(derive_key(derive_key(key, _SHUFFLE), draws[0].window))
        while start < lines:
            block, stop = window.read(start, BLOCK_SIZE)
            self._lines_out += stop - start
            start = stop
            yield block
