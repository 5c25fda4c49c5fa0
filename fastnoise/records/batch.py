"""What every format of records gives: batches, whose fields are strings in Arrow's layout."""

from abc import ABC, abstractmethod
from array import array
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from enum import IntEnum
from itertools import accumulate, pairwise
from typing import Any, NamedTuple, TypeAlias

from fastnoise.corpus.io.file_types import Format
from fastnoise.corpus.io.output import Output
from fastnoise.corpus.io.source import Progress, Source
from fastnoise.errors import DataError

Strings: TypeAlias = tuple[memoryview, memoryview]
"""Their bytes end to end, and their offsets of 64 bits."""
Copy: TypeAlias = tuple[Strings, memoryview] | None
"""Noisy values, each with the set of the types that changed it; or None for the clean ones."""

OR_PASS = "or use --bad-lines keep or drop"
_MOST_NAMED = 30


class State(IntEnum):
    """As in src/records/spots.pxd. All after EMPTY are faults."""

    TEXT = 0
    EMPTY = 1
    MISSING = 2
    NOT_TEXT = 3
    MALFORMED = 4
    TOO_DEEP = 5
    NOT_UTF8 = 6


IS_FAULT = bytes(state > State.EMPTY for state in range(256))


class Column(NamedTuple):
    """One field of a batch. A record without text there has an empty value."""

    values: Strings
    states: bytes


class Batch(ABC):
    """Some records in a row. `first` is the number of the first in the corpus, from 0."""

    first: int
    count: int

    @abstractmethod
    def column(self, field: str) -> Column: ...

    @abstractmethod
    def explain(self, field: str, record: int) -> DataError:
        """Return the error for a record whose field has a fault."""

    def as_objects(self) -> list[Any]:
        """Return the records as dicts, if they are not lines already."""
        raise NotImplementedError

    @abstractmethod
    def render(self, field: str, copies: list[Copy], tags: list[list[str]], dropped: bytes) -> Any:
        """Return each record once for each copy, for `Records.encode`."""


class Records(ABC):
    """A format, with what it has read of a corpus's start. It pickles."""

    kind: Format | None
    name: str
    """As --format has it."""
    guards_formulas = False

    @abstractmethod
    def batches(
        self,
        source: Source,
        first: int = 0,
        progress: Progress | None = None,
        workers: int | None = 1,
        copies: int = 1,
    ) -> Iterator[Batch]:
        """The more `copies` will be made of a batch, the smaller it is."""

    @abstractmethod
    def encode(self, rendered: Any, output: Output) -> Any:
        """Do what a worker's thread can do towards writing."""

    @abstractmethod
    def writer(self, output: Output) -> AbstractContextManager[Callable[[Any], object]]:
        """Give a function that writes what `encode` returned."""


def as_strings(texts: Iterable[bytes]) -> Strings:
    listed = list(texts)
    return memoryview(b"".join(listed)), memoryview(
        array("q", accumulate(map(len, listed), initial=0))
    )


def as_list(strings: Strings) -> list[bytes]:
    data = bytes(strings[0])
    return [data[start:stop] for start, stop in pairwise(strings[1])]


def listing(names: Sequence[str]) -> str:
    return ", ".join(names[:_MOST_NAMED]) + ", ..." * (len(names) > _MOST_NAMED) or "none"
