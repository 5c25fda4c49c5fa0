"""Counting the words of corpora in bounded memory.

Each thread fills a table of its own. One that grows too large is dealt out, by the words' hashes,
to temporary files, which are summed one at a time at the end.
"""

import heapq
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing
from itertools import islice
from typing import IO

from fastnoise._core.lexicon import BadLine, WordTable
from fastnoise.corpus.blocks import BLOCK_SIZE, NOT_UTF8, Block, Source, read_blocks
from fastnoise.corpus.output import Output
from fastnoise.corpus.parallel import available_cores, ordered_map
from fastnoise.corpus.source import Progress
from fastnoise.errors import DataError, FastnoiseError, check_range
from fastnoise.languages import Language

MEMORY = 128 << 20
_PARTS = 64
_BATCH = 20_000


class WordCounter(ExitStack):
    """Add corpora and word lists, then read `ranked` once. The tables share `memory` bytes."""

    def __init__(self, language: Language, workers: int | None, memory: int = MEMORY) -> None:
        super().__init__()
        self._capitals = language.upper
        self._workers = available_cores() if workers is None else workers
        self._memory = memory
        self._idle: list[WordTable] = []
        self._files: list[IO[bytes]] = []
        self._lock = threading.Lock()

    def add_corpus(
        self,
        source: Source,
        column: int | None,
        skip_bad: bool,
        *,
        first_line: int = 0,
        progress: Progress | None = None,
    ) -> None:
        """Count one tab-separated column, by default the first, or for 0 the whole lines."""
        column = 1 if column is None else column
        check_range("The column", column, 0, 2**16)
        self._add(
            source,
            lambda table, block: table.add_text(block.parts[0], column, skip_bad),
            f"the row has no column {column}; mend it, or choose another --column.",
            first_line,
            progress,
        )

    def add_list(self, source: Source) -> None:
        """Add the counts of word<TAB>count lines."""
        problem = "this is no word with its count."
        self._add(source, lambda table, block: table.add_entries(block.parts[0]), problem, 0, None)

    def ranked(self, min_count: int) -> Iterator[bytes]:
        """Yield word<TAB>count lines, many at a time, the most frequent first."""
        check_range("The minimum count", min_count, 1, 2**63)
        if not self._files:
            total = self._idle.pop() if self._idle else WordTable(self._capitals)
            while self._idle:
                total.add_entries(self._idle.pop().part(0, 1))
            yield total.ranked(min_count)
            return
        while self._idle:
            self._spill(self._idle.pop())
        for file in self._files:
            self._rank(file, min_count)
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
            cure = "lower --min-count" if min_count > 1 else "check the input and --column"
            raise DataError(f"No word has a count of {min_count} or more; {cure}.")
        return words

    def _add(
        self,
        source: Source,
        add: Callable[[WordTable, Block], object],
        problem: str,
        first_line: int,
        progress: Progress | None,
    ) -> None:
        def work(block: Block) -> None:
            with self._lock:
                table = self._idle.pop() if self._idle else WordTable(self._capitals)
            try:
                add(table, block)
            except BadLine as error:
                index, is_utf8 = error.args
                line = block.first_line + index + 1
                raise DataError(problem if is_utf8 else NOT_UTF8, source.name, line) from None
            with self._lock:
                if table.memory > self._memory // self._workers:
                    self._spill(table)
                else:
                    self._idle.append(table)

        blocks = read_blocks([source], first_line=first_line, progress=progress)
        with closing(ordered_map(work, blocks, self._workers)) as done:
            for _ in done:
                pass

    def _spill(self, table: WordTable) -> None:
        try:
            while len(self._files) < _PARTS:
                self._files.append(self.enter_context(tempfile.TemporaryFile()))  # noqa: SIM115
            for part, file in enumerate(self._files):
                file.write(table.part(part, _PARTS))
                file.flush()
        except OSError as error:
            raise FastnoiseError(
                f"The word counts cannot be written to {tempfile.gettempdir()} ({error.strerror}); "
                "set TMPDIR to a folder with room."
            ) from error

    def _rank(self, file: IO[bytes], min_count: int) -> None:
        """Replace a file's entries by their sums, in order."""
        table = WordTable(self._capitals)
        file.seek(0)
        while entries := file.read(BLOCK_SIZE):
            table.add_entries(entries + file.readline())
        file.seek(0)
        file.write(table.ranked(min_count))
        file.truncate()
        file.seek(0)


def _rank_of(line: bytes) -> tuple[int, bytes]:
    word, _, count = line.partition(b"\t")
    return -int(count), word
