"""Shuffled epochs of clean and noisy pairs, for a trainer to read.

Each epoch draws the corpus's chunks in a new order and deals them into windows of about equal
weight; a window's lines are shuffled in memory. How many lines a window gives follows from the
index alone, so a restart makes only the window that it lands in and those after it.
"""

import time
from array import array
from collections.abc import Generator, Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import KW_ONLY, dataclass
from itertools import count, groupby
from typing import TYPE_CHECKING, Any, NamedTuple

from fastnoise._core.shuffle import Window, derive_key, permute, thin
from fastnoise.augment.choice import FIELD_OPTIONS, corpus_of, single
from fastnoise.augment.layout import Layout, make_layout
from fastnoise.augment.statistics import Counts, summarize
from fastnoise.augment.stream_chunks import Chunks
from fastnoise.augment.stream_rows import Rows, TextRows
from fastnoise.corpus.io.blocks import BLOCK_SIZE
from fastnoise.corpus.io.codecs import Bytes
from fastnoise.corpus.io.source import Path, Progress, as_source, several
from fastnoise.corpus.io.threads import ordered_map
from fastnoise.errors import DataError, UsageError, check_range

if TYPE_CHECKING:
    from fastnoise.augment.records import Noisers

BUFFER_MB = 128
MOST_BUFFER_MB = 32_768  # a window numbers its lines with 32 bits

# These decide the order of the lines, so they belong to the noise version.
_CHUNKS_PER_WINDOW = 1024
_LIGHTEST_CHUNK, _HEAVIEST_CHUNK = 4 << 10, 64 << 10
_ORDER, _THINNING, _SHUFFLE = range(3)

_CHUNKS_PER_TASK = 8


@dataclass(frozen=True)
class Stream:
    """What `fastnoise stream` writes, with its options of the same names.

    `inputs` is a TSV, or a source and a target. The first epoch is the noiser's, and
    `epochs=None` is endless. Iterating gives each line's fields; read records with `blocks`.
    """

    noiser: "Noisers"
    inputs: Path | Sequence[Path]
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

    def __post_init__(self) -> None:
        if self.epochs is not None:
            check_range("The number of epochs", self.epochs, 1, 2**63)
        check_range("The start", self.start, 0, 2**63)
        check_range("The buffer's size in MB", self.buffer_mb, 1, MOST_BUFFER_MB)
        if not 0 <= self.noisy_share <= 1:
            raise UsageError(f"The noisy share must be from 0 to 1, not {self.noisy_share}.")
        self._layout()

    def __iter__(self) -> Iterator[tuple[str, ...]]:
        if self.field is not None:
            raise UsageError("Records are streamed as bytes; read them with blocks().")
        for block in self.blocks():
            # Only --bad-lines keep lets anything but UTF-8 through.
            text = block.decode(errors="surrogateescape").replace("\r\n", "\n")
            for line in text.split("\n")[:-1]:
                yield tuple(line.split("\t"))

    def blocks(self) -> Iterator[bytes]:
        """Yield the same lines as bytes, many at a time."""
        with Feeder(self) as feeder:
            feeder.scan()
            yield from feeder.blocks()

    def _layout(self) -> Layout:
        return make_layout(
            len(several(self.inputs)),
            1,
            clean=True,
            column=self.column,
            alignments=self.alignments,
            bad_lines=self.bad_lines,
        )


class _Draw(NamedTuple):
    """A chunk's turn in an epoch."""

    window: int
    chunk: int
    rows: int
    kept: int
    """Of the rarer kind, clean or noisy. Every line of the other kind is kept."""


class Feeder(ExitStack):
    """One run of a stream: `scan` the corpus, then read `blocks`."""

    def __init__(self, stream: Stream) -> None:
        super().__init__()
        self._stream = stream
        self._started = time.perf_counter()
        self._sources = [as_source(path, stream.column) for path in several(stream.inputs)]
        layout, fields = stream._layout(), {name: getattr(stream, name) for name in FIELD_OPTIONS}
        self._rows: Rows
        if corpus := corpus_of(several(stream.inputs), layout, stream.noiser, **fields):
            from fastnoise.augment.stream_records import RecordRows

            self._rows = RecordRows(stream.noiser, corpus, layout)
        else:
            self._rows = TextRows(single(stream.noiser), self._sources, layout)
        self._counts = Counts()
        self._lines_out = 0
        self._capacity = (stream.buffer_mb << 20) // 2  # a window holds each row twice
        rare, common = sorted([stream.noisy_share, 1 - stream.noisy_share])
        self._ratio = rare / common
        weight = self._capacity // _CHUNKS_PER_WINDOW
        self._chunks = Chunks(min(max(weight, _LIGHTEST_CHUNK), _HEAVIEST_CHUNK), self)

    def scan(self, progress: Progress | None = None) -> None:
        """Read and check the whole corpus, so that no bad line can stop a training later."""
        sources, workers, rows = self._sources, self._stream.workers, self._rows
        self._chunks.scan(sources, rows.read(progress, workers), rows.check, workers, rows.is_copy)
        if not self._chunks.rows[-1]:
            raise DataError("there are no lines to stream.", sources[0].name)

    def blocks(self) -> Iterator[bytes]:
        stream, rows = self._stream, self._chunks.rows[-1]
        yield from filter(None, [self._rows.opening])
        first, skip = divmod(stream.start, rows + self._kept(rows))
        for number in count(first) if stream.epochs is None else range(first, stream.epochs):
            epoch = stream.noiser._description["epoch"] + number
            noiser = stream.noiser.replace(epoch=epoch)
            key = derive_key(noiser.seed, epoch)
            for _, group in groupby(self._draws(key), lambda draw: draw.window):
                draws = list(group)
                lines = sum(draw.rows + draw.kept for draw in draws)
                if skip < lines:
                    yield from map(self._rows.unfold, self._window(noiser, key, draws, lines, skip))
                skip = max(0, skip - lines)

    def summary(self) -> dict[str, Any]:
        """Return what --stats holds, for the stream so far."""
        stream, seconds = self._stream, time.perf_counter() - self._started
        noise, layout = {**stream.noiser._description, **self._rows.settings}, self._rows.layout
        summary = summarize(stream.noiser.signature, noise, layout, self._counts, seconds)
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
        self, noiser: "Noisers", key: int, draws: list[_Draw], lines: int, start: int
    ) -> Generator[bytes, None, None]:
        rare_is_noisy = self._stream.noisy_share < 0.5

        def make(first: int) -> tuple[list[Bytes], Counts]:
            made, counts = [], Counts()
            for _, chunk, rows, kept in draws[first : first + _CHUNKS_PER_TASK]:
                data, found = self._rows.noise(noiser, self._chunks.read(chunk))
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
