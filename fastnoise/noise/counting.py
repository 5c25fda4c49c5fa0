"""Counting the words of corpora in bounded memory.

Each thread fills a table of its own. One that grows too large is dealt out, by the words' hashes,
to temporary files, each of which is summed by itself at the end.
"""

import heapq
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing
from functools import partial
from itertools import islice
from typing import IO

from fastnoise._core.lexicon import BadLine, WordTable
from fastnoise.corpus import Batch, Corpus
from fastnoise.corpus.base import Part
from fastnoise.corpus.io.blocks import BLOCK_SIZE, read_blocks
from fastnoise.corpus.io.output import Output
from fastnoise.corpus.io.source import Progress, Source
from fastnoise.corpus.io.threads import Item, available_cores, ordered_map
from fastnoise.errors import DataError, FastnoiseError, check_range
from fastnoise.noise.languages import Language

MEMORY = 160 << 20
_MOST_WORKERS = 8
"""More would wait for the one that reads, and each would have too small a table."""
_PARTS = 64
_BATCH = 20_000
_GROWTH = 6
"""A word list takes so many times its size to sort."""


class WordCounter(ExitStack):
    """Add corpora and word lists, then read `ranked` once. The tables share `memory` bytes."""

    def __init__(
        self,
        language: Language,
        workers: int | None,
        tokenized: bool = False,
        protect: Sequence[str] = (),
        memory: int = MEMORY,
    ) -> None:
        """The spans that noise protects hold no words, nor do those of the patterns `protect`."""
        super().__init__()
        self._tokenized, self._spans = tokenized, None
        if protect:
            from fastnoise.noise.spans import SpanFinder

            self._spans = SpanFinder(protect)
        self._capitals = language.upper
        self._workers = min(available_cores() if workers is None else workers, _MOST_WORKERS)
        self._memory = memory // max(self._workers, 2)
        self._idle: list[WordTable] = []
        self._files: list[IO[bytes]] = []
        self._lock = threading.Lock()

    def add_corpus(
        self, corpus: Corpus, progress: Progress | None = None, parts: Sequence[Part] | None = None
    ) -> None:
        """Count the text that would get noise."""

        def add(table: WordTable, batch: Batch) -> None:
            lines: bytes | memoryview = batch.lines()
            if self._spans and lines:
                lines = self._spans.blank_out(bytes(lines), batch.columns[0], batch.first)
            try:
                table.add_text(lines, *batch.columns, corpus.options.bad_lines != "fail")
            except BadLine as error:
                raise batch.bad_line(*error.args) from None

        self._fill(corpus.source_side().batches(progress, self._workers, parts=parts), add)

    def add_list(self, source: Source) -> None:
        """Add the counts of word<TAB>count lines that were written here."""
        self._fill(read_blocks([source]), lambda table, block: table.add_entries(block.parts[0]))

    def ranked(self, min_count: int) -> Iterator[bytes]:
        """Yield word<TAB>count lines, many at a time, the most frequent first."""
        check_range("The minimum count", min_count, 1, 2**63)
        total = self._idle.pop() if self._idle else self._new_table()
        while self._idle and not self._files and total.absorb(self._idle[-1]):
            self._idle.pop()
        if not self._idle and not self._files:
            yield total.ranked(min_count)
            return
        self._idle.append(total)
        while self._idle:
            self._spill(self._idle.pop())
        sizes = ordered_map(partial(self._rank, min_count), self._files, self._workers)
        if _GROWTH * sum(sizes) < self._memory:
            total = self._new_table()
            for file in self._files:
                total.add_entries(file.read())
            yield total.ranked(min_count)
            return
        lines = heapq.merge(*self._files, key=_rank_of)
        while batch := b"".join(islice(lines, _BATCH)):
            yield batch

    def write(self, min_count: int, out: Output) -> int:
        """Write `ranked`, and return the number of words."""
        words = 0
        for entries in self.ranked(min_count):
            words += entries.count(b"\n")
            out.write(out.encode(entries))
        if not words:
            cure = "lower --min-count" if min_count > 1 else "check the input"
            raise DataError(f"No word has a count of {min_count} or more; {cure}.")
        return words

    def _fill(self, items: Iterable[Item], add: Callable[[WordTable, Item], object]) -> None:
        def work(item: Item) -> None:
            with self._lock:
                table = self._idle.pop() if self._idle else self._new_table()
            add(table, item)
            if table.is_full:
                self._spill(table)
            else:
                self._idle.append(table)

        with closing(ordered_map(work, items, self._workers)) as done:
            for _ in done:
                pass

    def _new_table(self) -> WordTable:
        return WordTable(self._capitals, self._memory, self._tokenized)

    def _spill(self, table: WordTable) -> None:
        import tempfile  # which is slow to load

        parts = table.deal(_PARTS)
        try:
            with self._lock:
                while len(self._files) < _PARTS:
                    self._files.append(self.enter_context(tempfile.TemporaryFile()))  # noqa: SIM115
                for part, file in zip(parts, self._files, strict=True):
                    file.write(part)
                    file.flush()
        except OSError as error:
            raise FastnoiseError(
                f"The word counts cannot be written to {tempfile.gettempdir()} ({error.strerror}); "
                "set TMPDIR to a folder with room."
            ) from error

    def _rank(self, min_count: int, file: IO[bytes]) -> int:
        """Replace a file's entries by their sums, in order, and return its new size."""
        table = self._new_table()
        file.seek(0)
        while entries := file.read(BLOCK_SIZE):
            table.add_entries(entries + file.readline())
        file.seek(0)
        file.write(table.ranked(min_count))
        size = file.truncate()
        file.seek(0)
        return size


def _rank_of(line: bytes) -> tuple[int, bytes]:
    word, _, count = line.partition(b"\t")
    return -int(count), word
