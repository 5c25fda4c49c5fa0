"""A corpus of records: its format, its files, and which of its fields mean what."""

import os
from collections.abc import Iterable, Iterator, Sequence
from importlib.util import find_spec
from typing import NamedTuple

from fastnoise.corpus.io.codecs import codec_suffix
from fastnoise.corpus.io.file_types import CSV, JSON, JSON_LINES, PARQUET, named_format
from fastnoise.corpus.io.source import Path, Progress, Source
from fastnoise.errors import DataError, UsageError
from fastnoise.records.batch import IS_FAULT, Batch, Records, State, as_list
from fastnoise.records.json_lines import JsonLines
from fastnoise.records.lines import LineRecords
from fastnoise.records.tables import Csv, Tsv

FORMATS = {"text": None, "jsonl": JSON_LINES, "csv": CSV, "parquet": PARQUET}
_SPACES = str.maketrans("\t\r\n", "   ")


class Fields(NamedTuple):
    """In a TSV, a field is the number of a column."""

    text: str
    lang: str | None = None
    tag: str | None = None


def format_of(path: Path, given: str | None) -> str:
    """Return the format that the user gave, or else the one that the path names."""
    if given is not None:
        if given.lower() not in FORMATS:
            raise UsageError(f"The format must be one of {', '.join(FORMATS)}, not {given!r}.")
        return given.lower()
    named = PARQUET if os.path.isdir(path) else named_format(path)
    named = JSON_LINES if named is JSON else named  # as `datasets` and pandas often name it
    return next((name for name, kind in FORMATS.items() if kind is named), "text")


def files_of(path: Path) -> list[str]:
    """A folder stands for its Parquet files, in the order of their paths."""
    if path == "-" or not os.path.isdir(path):
        return [os.fspath(path)]
    found = []
    for folder, folders, names in os.walk(path):
        folders[:] = [name for name in folders if name[0] not in "._"]
        own = (name for name in names if name[0] not in "._" and named_format(name) is PARQUET)
        found += [os.path.join(folder, name) for name in own]
    if not found:
        raise DataError("the folder holds no Parquet file.", os.fspath(path))
    return sorted(found)


class Corpus:
    """The records of some files, one after another."""

    def __init__(
        self,
        paths: Iterable[Path],
        field: str | None,
        *,
        format: str | None = None,
        column: int | None = None,
        lang_field: str | None = None,
        tag_field: str | None = None,
    ) -> None:
        paths = list(paths)
        name = format_of(paths[0], format)
        self.sources = [Source(file) for path in paths for file in files_of(path)]
        if name == "text" and (field is not None or not (lang_field or tag_field)):
            raise UsageError(
                f"Fields are for JSON Lines, CSV and Parquet; if {self.sources[0].name} is one of "
                "them, give --format. In a TSV, give --column."
            )
        if name != "text" and column is not None:
            raise UsageError("Records have fields, not columns; give --field.")
        if name == "text":
            field = str(1 if column is None else column)
        self.fields = Fields(field or "", lang_field, tag_field)
        if self.fields.text == lang_field:
            raise UsageError("The text and its language cannot be the same field.")
        self.records = _open(name, self.sources[0], self.fields)

    @property
    def settings(self) -> dict[str, str | None]:
        names = ("field", "lang_field", "tag_field")
        return {"format": self.records.name, **dict(zip(names, self.fields, strict=True))}

    def batches(
        self, progress: Progress | None = None, workers: int | None = 1, copies: int = 1
    ) -> Iterator[Batch]:
        first = 0
        for source in self.sources:
            for batch in self.records.batches(source, first, progress, workers, copies):
                first = batch.first + batch.count
                yield batch

    def faults(self, batch: Batch, bad_lines: str) -> bytes:
        """Return 1 for each record with a fault and 0 for each other, unless faults are errors."""
        found = 0
        for field in (self.fields.text, *filter(None, [self.fields.lang])):
            marks = batch.column(field).states.translate(IS_FAULT)
            if 1 in marks and bad_lines == "fail":
                raise batch.explain(field, marks.index(1))
            if batch.first == 0 and set(batch.column(field).states) == {State.MISSING}:
                raise batch.explain(field, 0)  # a wrong name, rather than bad records
            found |= int.from_bytes(marks)
        return found.to_bytes(batch.count)

    def check_output(self, path: Path) -> None:
        check_output_format(self.records.name, path)


def check_output_format(name: str, path: Path) -> None:
    """Records are written in the format that they came in."""
    kind, promised = FORMATS[name], named_format(path)
    if kind is PARQUET and codec_suffix(path):
        raise UsageError("Parquet is compressed inside; end the output's name in .parquet.")
    if promised and promised.kind != "compressed" and (not kind or format_of(path, None) != name):
        raise UsageError(
            f"The name {os.fspath(path)} promises {promised.name}, but the output has the "
            f"input's format, {kind.name if kind else 'a TSV'}."
        )


def _open(name: str, first: Source, fields: Fields) -> Records:
    if name == "parquet":
        if not find_spec("pyarrow"):
            raise UsageError("Parquet needs pyarrow; install it with: pip install pyarrow")
        from fastnoise.records.parquet import Parquet

        table = Parquet(first, fields.tag)
        for field in (fields.text, *filter(None, [fields.lang])):
            table.path(field)
        return table
    records: LineRecords = Tsv() if name == "text" else JsonLines()
    if name == "csv":
        records = Csv([fields.text, *filter(None, [fields.lang])])
    records.tag_field = fields.tag
    return records


def iter_field(path: Path, field: str, format: str | None = None) -> Iterator[Sequence[str]]:
    """Yield a field's texts as lines, many at a time. A tab or a line break becomes a space."""
    corpus = Corpus([path], field, format=format)
    for batch in corpus.batches():
        corpus.faults(batch, "fail")
        yield [text.decode().translate(_SPACES) for text in as_list(batch.column(field).values)]


def read_field(path: Path, field: str, format: str | None = None) -> list[str]:
    """Return one field of each record as a line of text. A null is an empty line."""
    return [line for lines in iter_field(path, field, format) for line in lines]
