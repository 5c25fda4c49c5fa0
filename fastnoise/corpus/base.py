"""The interface that every file format implements: Corpus, and its Batches of rows."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from itertools import chain
from operator import add
from typing import Any, NamedTuple

from fastnoise.corpus.formats import FORMATS
from fastnoise.corpus.io.blocks import BLOCK_SIZE, NOT_UTF8, Block, read_blocks
from fastnoise.corpus.io.file_types import check_output_name
from fastnoise.corpus.io.output import Output
from fastnoise.corpus.io.source import Path, Progress, Source, total_size
from fastnoise.corpus.io.threads import available_cores
from fastnoise.corpus.options import OR_PASS, Options
from fastnoise.errors import DataError, UsageError

Groups = list[list[Source]]
Write = Callable[[Any], Callable[[], None] | None]
"""Writes, or returns a function that does, as `Output.reserve` may."""


class Part(NamedTuple):
    """Parallel files or ranges of them, and the index of their first row in the corpus."""

    sources: Sequence[Source]
    first: int = 0


class Pace(NamedTuple):
    """Read settings: the approximate batch size in bytes, a progress callback, and threads."""

    size: int
    progress: Progress | None
    workers: int | None

    def blocks(self, sources: Sequence[Source]) -> Iterator[Block]:
        size, progress, workers = self
        return read_blocks(sources, block_size=size, progress=progress, workers=workers)


class Extent(NamedTuple):
    """A place in one group of files where a shard may end."""

    rows: int
    offsets: tuple[int, ...]
    """The position in each file, as a value for `Source.start`."""
    size: int
    """The bytes up to here."""


class Batch(ABC):
    """Some rows of a corpus. `first` is the index of the first, from 0."""

    first: int
    count: int
    sizes: tuple[int, ...] = ()
    """The bytes of each file that were read for it."""
    columns = (0, 0)
    """The column of the text in `lines`, and how many a line has. 0 is for any."""

    @abstractmethod
    def lines(self) -> memoryview:
        """Return a line with the text of each row."""

    @abstractmethod
    def error(self, row: int, problem: str) -> DataError:
        """Return the error for a bad row, with its place."""

    @abstractmethod
    def as_block(self) -> Block:
        """Return each whole row as one line, for a shuffle. `Corpus.from_block` reads them."""

    def texts(self, most: int) -> list[bytes]:
        """Return the texts of the first rows."""
        rows, (column, _) = bytes(self.lines()).split(b"\n", most)[:-1], self.columns
        return [b"".join(it.split(b"\t")[column - 1 : column]) for it in rows] if column else rows

    def records(self) -> list[Any]:
        """Return each whole record as Python values, or None if it is bad. Text has no records."""
        return []

    def check_alignments(self) -> None:  # noqa: B027
        """Refuse word alignments that noise would leave wrong."""

    def errors(self) -> dict[int, DataError]:
        """Return, by row, the errors that cannot be detected from `lines`."""
        return {}

    def bad_line(self, row: int, is_utf8: bool, fields: int) -> DataError:
        """Return the error for a line that the core has refused."""
        expected = self.columns[1] or self.columns[0]
        return self.error(row, wrong_columns(expected, fields) if is_utf8 else NOT_UTF8)

    def portions(self, copies: int) -> Iterator[tuple["Batch", range]]:
        """Cut the work into pieces whose output fits in memory."""
        yield self, range(copies)


def wrong_columns(expected: int, found: int) -> str:
    return f"expected {expected} tab-separated column{'' if expected == 1 else 's'}, found {found}."


class Corpus(ABC):
    """Groups of parallel files, read in turn as if they were joined.

    A corpus learns its columns or its header from its first rows, and then pickles with them.
    """

    name: str
    """The format's name, as given to --format."""
    suffix: str
    joins_as_bytes = True
    """Whether output files in this format can be concatenated byte for byte."""
    rows_are_lines = False
    """Whether `Batch.as_block` gives the files' own bytes."""
    shared_batch_size = BLOCK_SIZE
    """The batch size with several workers, since Python's per-batch work is not parallel."""
    stream_header = b""
    is_known = False

    def __init__(self, groups: Groups, options: Options, given: Sequence[Path] = ()) -> None:
        """`given` are the files, folders and lists that the user named."""
        self.groups, self.options = groups, options
        self.files = list(dict.fromkeys([*given, *(source.path for source in self.sources)]))
        """Every input path. No output may overwrite one."""

    @property
    def sources(self) -> list[Source]:
        return list(chain.from_iterable(self.groups))

    @property
    def size(self) -> int | None:
        return total_size(self.sources)

    @property
    @abstractmethod
    def settings(self) -> dict[str, Any]:
        """The settings that affect how the corpus is read and written, as JSON values."""

    @abstractmethod
    def read(self, part: Part, pace: Pace) -> Iterator[Batch]:
        """Yield the rows of one part."""

    @classmethod
    def check_name(cls, path: Path, inputs: Sequence[Path]) -> None:
        """Refuse an output name that implies another format: output keeps the input's format."""
        check_output_name(path, *FORMATS[cls.name].types, like=inputs)

    def check_outputs(self, paths: Sequence[Path]) -> None:
        """Refuse outputs that the corpus cannot be written to, and prepare for the others."""
        if not 1 <= len(paths) <= len(self.groups[0]):
            raise UsageError("Give -o once, or twice if the inputs are a source and a target.")
        for path in paths:
            self.check_name(path, self.files)

    @abstractmethod
    def from_block(self, block: Block) -> Batch: ...

    @abstractmethod
    def parse(self, line: bytes) -> Any:
        """Return a line of a stream as Python's values."""

    def batches(
        self,
        progress: Progress | None = None,
        workers: int | None = 1,
        copies: int = 1,
        parts: Sequence[Part] | None = None,
    ) -> Iterator[Batch]:
        """Yield all rows, or those of some `parts`. For many `copies`, batches are smaller."""
        size = BLOCK_SIZE if (workers or available_cores()) == 1 else self.shared_batch_size
        pace, first = Pace(min(size, 8 * BLOCK_SIZE // copies), progress, workers), 0
        for part in parts or ():
            yield from self.read(part, pace)
        for group in self.groups if parts is None else ():
            for batch in self.read(Part(group, first), pace):
                first = batch.first + batch.count
                yield batch
        if first:
            self.check_end()

    def check_end(self) -> None:  # noqa: B027
        """Raise the errors that can be detected only after all rows are read."""

    def learn(self, batches: Iterator[Batch]) -> None:
        """Consume batches until the corpus's columns or fields are known."""
        next((batch for batch in batches if self.is_known), None)

    def extents(self, group: Sequence[Source], size: int, progress: Progress) -> Iterator[Extent]:
        """Say where a group can be cut, about every `size` bytes."""
        offsets = (0,) * len(group)
        for batch in self.read(Part(group), Pace(size, progress, 1)):
            offsets = tuple(map(add, offsets, batch.sizes))
            if batch.first + batch.count:
                yield Extent(batch.first + batch.count, offsets, sum(offsets))

    def source_side(self) -> "Corpus":
        """Return the corpus without a target that is a file of its own."""
        return self

    def as_text(self) -> Source:
        """Return the texts as a file of lines, which can be read in step with others."""
        return Source(self.files[0], verbatim=True, make_text=self._make_text)

    def _make_text(self, progress: Progress | None) -> Iterator[bytes]:
        return (bytes(batch.lines()) for batch in self.batches(progress) if batch.count)

    def encode(self, rendered: Any, output: Output) -> Any:
        """Encode a batch for writing. This part can run in a worker thread."""
        return output.encode(rendered)

    def writer(self, output: Output) -> AbstractContextManager[Write]:
        """Give a function that takes what `encode` returned, in order."""
        return nullcontext(output.reserve)

    def copy_to(self, output: Output, progress: Progress) -> None:
        """Merge the corpus's files into one output, for formats that cannot be concatenated."""
        raise NotImplementedError

    def unfold(self, lines: bytes) -> bytes:
        """Restore the line breaks inside records that were folded for a stream."""
        return lines


def bad_row(problem: str, name: str, line: int | None = None) -> DataError:
    return DataError(problem, name, line, [OR_PASS])
