"""The base classes for formats with named fields. A batch's field is strings in Arrow's layout."""

import os
import re
from abc import abstractmethod
from array import array
from collections.abc import Hashable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import accumulate, pairwise
from typing import Any, NamedTuple, TypeAlias

from fastnoise._core.enums import State
from fastnoise._core.records import NEXT_ITEM, as_lines
from fastnoise.corpus.base import Batch, Corpus, Groups, Pace, Part
from fastnoise.corpus.formats.text import NO_LINKS
from fastnoise.corpus.io.source import Path
from fastnoise.corpus.options import Options
from fastnoise.errors import DataError, UsageError, listing

Strings: TypeAlias = tuple[memoryview, memoryview]
"""The strings' concatenated bytes, and their 64-bit offsets."""
Copy: TypeAlias = tuple[Strings, memoryview] | None
"""Noisy values, each with the set of the types that changed it; or None for the clean ones."""

_IS_FAULT = bytes(state > State.EMPTY for state in range(256))


class Field(NamedTuple):
    """A State and a value for each record, or with `keys`, the values that a path has picked."""

    values: Strings
    states: bytes
    keys: memoryview | None = None
    """For each value, its record's number in the batch, plus NEXT_ITEM for each earlier value."""

    @property
    def records(self) -> Sequence[int]:
        """The record of each value."""
        return range(len(self.states)) if self.keys is None else [k % NEXT_ITEM for k in self.keys]


def as_strings(texts: Iterable[bytes]) -> Strings:
    listed = list(texts)
    offsets = array("q", accumulate(map(len, listed), initial=0))
    return memoryview(b"".join(listed)), memoryview(offsets)


def as_list(strings: Strings) -> list[bytes]:
    data = bytes(strings[0])
    return [data[start:stop] for start, stop in pairwise(strings[1])]


class RecordBatch(Batch):
    corpus: "Records"
    name: str

    @abstractmethod
    def find(self, place: Any) -> Field: ...

    @abstractmethod
    def explain(self, field: str, record: int) -> DataError:
        """Return the error for a record whose field has a fault."""

    @abstractmethod
    def render(self, copies: list[Copy], tags: list[list[str]], dropped: bytes) -> Any:
        """Return each record once for each copy, for `Corpus.encode`."""

    @abstractmethod
    def first_record(self) -> bytes:
        """Return all values of the first record, as any text."""

    def field(self, name: str) -> Field:
        return self.find(self.corpus.place(name))

    @cached_property
    def text(self) -> Field:
        return self.field(self.corpus.field)

    @cached_property
    def faults(self) -> bytes:
        """1 for each bad record and 0 for the others. Raises instead if `bad_lines` is "fail"."""
        found, corpus = 0, self.corpus
        for name in corpus.fields:
            marks = self.field(name).states.translate(_IS_FAULT)
            if 1 in marks and corpus.options.bad_lines == "fail":
                raise self.explain(name, marks.index(1))
            found |= int.from_bytes(marks)
        for place, (role, better) in corpus.roles.items():
            if roles := set(as_list(self.find(place).values)) - {b"", role}:
                names = sorted(it.decode() for it in {role, *roles})
                role_wanted = (
                    "user" if "user" in names else "human" if "human" in names else role.decode()
                )
                raise DataError(
                    f"the role at {corpus.field} varies ({listing(names)}); pick the turns by "
                    f"their role, as with '{better.replace('{role}', role_wanted)}'.",
                    self.name,
                )
        return found.to_bytes(self.count)

    def lines(self) -> memoryview:
        """Return one line per record, joining the values that a path picks from it."""
        if not self.faults or self.text.keys is None:
            return as_lines(self.text.values)
        picked: list[list[bytes]] = [[] for _ in range(self.count)]
        for record, value in zip(self.text.records, as_list(self.text.values), strict=True):
            picked[record].append(value)
        return as_lines(as_strings(map(b" ".join, picked)))

    def check_alignments(self) -> None:
        links = re.compile(rb'(?:^|["\t,;|])\d+-\d+( \d+-\d+){2,}(?:["\t,;|\r\n]|$)')
        if self.corpus.options.alignments is None and links.search(self.first_record()):
            problem = (
                "it holds word alignments, which can be repaired in a TSV of one language only."
            )
            raise DataError(problem, self.name, None, [NO_LINKS])

    def errors(self) -> dict[int, DataError]:
        bad = (record for record, fault in enumerate(self.faults) if fault)
        return {record: self.explain(self.corpus.field, record) for record in bad}


class Records(Corpus):
    guards_formulas = False

    def __init__(self, groups: Groups, options: Options, given: Sequence[Path] = ()) -> None:
        super().__init__(groups, options, given)
        if options.column is not None or options.alignments:
            raise UsageError("Records have fields: give --field, and no --column or --alignments.")
        self.field = options.field or ""
        self.fields = [self.field, *filter(None, [options.lang_field])]
        if self.field == options.lang_field:
            raise UsageError("The text and its language cannot be the same field.")
        self.roles: dict[Hashable, tuple[bytes, str]] = {}
        """For a chat turn chosen by index: its role's place -> (first role seen, path by role)."""
        named = self.files if options.file_list else given
        paths = [os.path.abspath(it) for it in named if os.path.isdir(it)]
        paths += [os.path.dirname(os.path.abspath(source.path)) for source in self.sources]
        self.root = os.path.commonpath(paths)
        self.partitions = list(
            dict.fromkeys(
                re.findall(r"[/\\]([^/\\=]+)=", "".join(it[len(self.root) :] for it in paths))
            )
        )
        """The partition fields, which exist only in folder names, as in label=a."""

    @abstractmethod
    def place(self, field: str) -> Any:
        """Say where a field lies, as `RecordBatch.find` takes it."""

    @abstractmethod
    def read_records(self, part: Part, pace: Pace) -> Iterator[RecordBatch]: ...

    def role_places(self) -> Iterable[tuple[Hashable, str]]:
        return ()

    @property
    def settings(self) -> dict[str, Any]:
        options = self.options
        return {
            "column": 1,
            "alignments": 0,
            "bad_lines": options.bad_lines,
            "format": self.name,
            "field": self.field,
            "lang_field": options.lang_field,
            "tag_field": options.tag_field,
        }

    def read(self, part: Part, pace: Pace) -> Iterator[RecordBatch]:
        for batch in self.read_records(part, pace):
            if batch.count and not self.is_known:
                self._look_at(batch)
            yield batch

    def _look_at(self, batch: RecordBatch) -> None:
        for name in self.fields:
            if not batch.first and set(batch.field(name).states) == {State.MISSING}:
                error = batch.explain(name, 0)  # a wrong name, rather than bad records
                raise DataError(error.problem, error.path, error.line)
        for place, better in self.role_places():
            if role := next(filter(None, as_list(batch.find(place).values)), None):
                self.roles[place] = role, better
        self.is_known = len(batch.text.values[1]) > 1

    def check_end(self) -> None:
        if not self.is_known:
            raise DataError(f"{self.field!r} picks no text in any record.", self.sources[0].name)
