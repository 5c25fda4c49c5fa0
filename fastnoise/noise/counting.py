"""Counting the words of corpora in bounded memory.

Each thread fills its own hash table. The tables are partitioned ("dealt") by word hash, and the
threads then sum and sort one partition each, dropping rare words. A table that grows too large is
spilled early, and the partitions are then temporary files.
"""

import heapq
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from io import BytesIO
from itertools import islice
from typing import IO, TYPE_CHECKING

from fastnoise._core.lexicon import BadLine, WordSums, WordTable
from fastnoise.corpus import Batch, Corpus
from fastnoise.corpus.base import Part
from fastnoise.corpus.io.blocks import BLOCK_SIZE, read_blocks
from fastnoise.corpus.io.output import Output
from fastnoise.corpus.io.source import Progress, Source
from fastnoise.corpus.io.threads import Item, available_cores, ordered_map
from fastnoise.errors import DataError, FastnoiseError, check_range
from fastnoise.noise.languages import Language

if TYPE_CHECKING:
    from fastnoise.noise.terms import Terms

MEMORY = 160 << 20
_MOST_SHARES = 8
"""The most ways to split MEMORY. More workers use more, as smaller tables would spill too often."""
_MOST_WORKERS = 32
_PARTS = 64
_BATCH = 20_000
_GROWTH = 6
"""Sorting a word list takes this many times its size in memory."""


class WordCounter(ExitStack):
    """Add corpora and word lists, then read `ranked` once. The tables share `memory` bytes."""

    def __init__(
        self,
        language: Language,
        workers: int | None,
        tokenized: bool = False,
        protect: Sequence[str] = (),
        terms: "Terms | None" = None,
        memory: int = MEMORY,
    ) -> None:
        """Words in protected spans, including those of `protect` and `terms`, are not counted."""
        super().__init__()
        self._tokenized, self._spans = tokenized, None
        if protect:
            from fastnoise.noise.spans import SpanFinder

            self._spans = SpanFinder(protect)
        self._capitals, self._terms = language.upper, terms.table if terms else None
        self._workers = min(available_cores() if workers is None else workers, _MOST_WORKERS)
        self._memory = memory // min(max(self._workers, 2), _MOST_SHARES)
        self._memory_to_sort = memory // 2
        self._idle: list[WordTable] = []
        self._parts: list[IO[bytes]] = []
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
        """Add the counts of word<TAB>count lines that `write` produced."""
        self._fill(read_blocks([source]), lambda table, block: table.add_entries(block.parts[0]))

    def ranked(self, min_count: int) -> Iterator[bytes]:
        """Yield word<TAB>count lines, many at a time, the most frequent first."""
        check_range("The minimum count", min_count, 1, 2**63)
        self._parts = self._parts or [BytesIO() for _ in range(_PARTS)]
        tables = (self._idle.pop() for _ in range(len(self._idle)))
        self._each(self._deal, tables)
        sizes = ordered_map(partial(_rank, min_count), self._parts, self._workers)
        if _GROWTH * sum(sizes) < self._memory_to_sort:
            total = WordSums()
            for part in self._parts:
                total.add(part.read())
            self._parts = []
            yield total.ranked(min_count)
            return
        lines = heapq.merge(*self._parts, key=_rank_of)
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
                table = self._idle.pop() if self._idle else None
            if table is None:
                table = WordTable(self._capitals, self._memory, self._tokenized, self._terms)
            add(table, item)
            if table.is_full:
                self._open_files()
                self._deal(table)
            else:
                self._idle.append(table)

        self._each(work, items)

    def _each(self, work: Callable[[Item], object], items: Iterable[Item]) -> None:
        with closing(ordered_map(work, items, self._workers)) as done:
            for _ in done:
                pass

    def _open_files(self) -> None:
        import tempfile  # slow to import

        with self._lock, _explained():
            while len(self._parts) < _PARTS:
                self._parts.append(self.enter_context(tempfile.TemporaryFile()))  # noqa: SIM115

    def _deal(self, table: WordTable) -> None:
        """Append a table to the partitions. Each write is atomic, so no lock is needed."""
        with _explained():
            for entries, part in zip(table.deal(_PARTS), self._parts, strict=True):
                part.write(entries)
                part.flush()


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        import tempfile

        raise FastnoiseError(
            f"The word counts cannot be written to {tempfile.gettempdir()} ({error.strerror}); "
            "set TMPDIR to a folder with room."
        ) from error


def _rank(min_count: int, part: IO[bytes]) -> int:
    """Replace a part's entries by their sums, in order, and return its new size."""
    sums = WordSums()
    part.seek(0)
    while entries := part.read(BLOCK_SIZE):
        sums.add(entries + part.readline())
    part.seek(0)
    part.write(sums.ranked(min_count))
    size = part.truncate()
    part.seek(0)
    return size


def _rank_of(line: bytes) -> tuple[int, bytes]:
    word, _, count = line.partition(b"\t")
    return -int(count), word
