"""A corpus cut into small chunks of lines that can be read in any order."""

import io
import os
import tempfile
import threading
from array import array
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing

from fastnoise._core.shuffle import measure
from fastnoise.corpus import Batch, Corpus
from fastnoise.corpus.io.blocks import Block
from fastnoise.corpus.io.codecs import find_codec
from fastnoise.corpus.io.source import Source
from fastnoise.corpus.io.threads import ordered_map
from fastnoise.errors import DataError, FastnoiseError

_Segment = tuple[Block, int]
"""The part of a chunk that lies in one block, and its weight."""


class _Side:
    """One seekable input file. A compressed file or a pipe is copied to a temporary file."""

    def __init__(self, source: Source, stack: ExitStack, is_copy: bool) -> None:
        self.offsets = array("Q", [0])
        self._name = source.name
        self._lock = threading.Lock()
        self._copied = is_copy or (
            source.path == "-" or bool(find_codec(source.path)) or not os.path.isfile(source.path)
        )
        file = tempfile.TemporaryFile(buffering=0) if self._copied else io.FileIO(source.path)  # noqa: SIM115
        self._file = stack.enter_context(file)
        self._stamp = self._current_stamp()

    def take(self, part: memoryview, mark: bytes) -> None:
        """Append the input's next block to the temporary copy, if there is one."""
        if not self._copied:
            self.offsets[0] += len(mark)
            return
        try:
            while part:
                part = part[self._file.write(part) :]
        except OSError as error:
            raise FastnoiseError(
                f"A temporary copy of {self._name} cannot be written ({error.strerror}); "
                "set TMPDIR to a folder with room for it."
            ) from error

    def read(self, chunk: int) -> memoryview:
        start, stop = self.offsets[chunk : chunk + 2]
        with self._lock:
            self._file.seek(start)
            data = self._file.read(stop - start)
        if not self._copied and self._current_stamp() != self._stamp:
            raise DataError("the file changed while it was streamed; start again.", self._name)
        return memoryview(data if data.endswith(b"\n") else data + b"\n")

    def _current_stamp(self) -> tuple[int, int]:
        status = os.fstat(self._file.fileno())
        return status.st_size, status.st_mtime_ns


class Chunks:
    """A chunk index of parallel inputs. Boundaries depend on the text, not on how it is stored."""

    def __init__(self, weight: int, stack: ExitStack) -> None:
        self._weight = weight
        self._stack = stack
        self._sides: list[_Side] = []
        # Each of these holds the sum over all earlier chunks, and ends with the total.
        self.lines = array("Q", [0])
        self.rows = array("Q", [0])
        """The lines that are not dropped as bad."""
        self.weights = array("Q", [0])

    def __len__(self) -> int:
        return len(self.lines) - 1

    def scan(
        self,
        corpus: Corpus,
        batches: Iterable[Batch],
        check: Callable[[Batch], int],
        workers: int | None,
    ) -> None:
        """Index a corpus. `check` raises for a bad row, or says how many are not dropped."""

        def checked(item: tuple[Batch, list[_Segment]]) -> list[tuple[Block, int, int]]:
            batch, segments = item
            whole = check(batch) == batch.count
            return [
                (part, weight, part.lines if whole else check(corpus.from_block(part)))
                for part, weight in segments
            ]

        is_copy = len(corpus.groups) > 1 or not corpus.rows_are_lines
        self._sides = [_Side(source, self._stack, is_copy) for source in corpus.groups[0]]
        sums = [self.lines, self.rows, self.weights, *(side.offsets for side in self._sides)]
        with closing(ordered_map(checked, self._cut(batches), workers)) as results:
            for segments in results:
                for part, weight, rows in segments:
                    if not self or self.weights[-1] - self.weights[-2] >= self._weight:
                        for column in sums:
                            column.append(column[-1])
                    amounts = (part.lines, rows, weight, *map(len, part.parts))
                    for column, amount in zip(sums, amounts, strict=True):
                        column[-1] += amount

    def _cut(self, batches: Iterable[Batch]) -> Iterator[tuple[Batch, list[_Segment]]]:
        room = self._weight
        for batch in batches:
            block = batch.as_block()
            for n, side in enumerate(self._sides):
                side.take(block.parts[n], block.marks[n] if block.marks else b"")
            segments, line, rest = [], block.first_line, block.parts
            while rest[0]:
                lines, weight, *sizes = measure(rest[0], rest[1] if rest[1:] else b"", room)
                heads = tuple(part[:size] for part, size in zip(rest, sizes, strict=False))
                rest = tuple(part[size:] for part, size in zip(rest, sizes, strict=False))
                segments.append((Block(line, lines, heads), weight))
                line += lines
                room = room - weight if weight < room else self._weight
            yield batch, segments

    def read(self, chunk: int) -> Block:
        first, stop = self.lines[chunk : chunk + 2]
        return Block(first, stop - first, tuple(side.read(chunk) for side in self._sides))
