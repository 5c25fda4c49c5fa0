"""Parquet, through pyarrow. The output keeps the schema, its metadata and the compression."""

import io
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
from pyarrow import parquet

from fastnoise.corpus.io.blocks import LINE_LIMIT
from fastnoise.corpus.io.file_types import PARQUET
from fastnoise.corpus.io.output import Output
from fastnoise.corpus.io.source import CHANGED, Progress, Source, version_of
from fastnoise.errors import DataError, UsageError
from fastnoise.noise.arrow import buffers_of, from_buffers
from fastnoise.records.batch import OR_PASS, Batch, Column, Copy, Records, State, listing
from fastnoise.records.nesting import extract, find_path, insert, text_fields

_BATCH_BYTES = 8 << 20
"""Of output. A batch becomes a row group."""
_MOST_ROWS = 1 << 15
_CODECS = {"UNCOMPRESSED": "NONE", "LZ4_RAW": "LZ4"}


@contextmanager
def _opened(source: Source) -> Iterator[Any]:
    if source.path == "-" or source.is_pipe:
        raise UsageError("Parquet is read from its end, so it cannot come from a pipe.")
    try:
        with parquet.ParquetFile(
            source.name, buffer_size=1 << 20, pre_buffer=False, page_checksum_verification=True
        ) as file:
            yield file
    except (pa.ArrowException, OSError) as error:
        problem = f"it cannot be read as Parquet ({str(error).strip()})."
        raise DataError(problem, source.name) from error


def count_rows(source: Source) -> int:
    with _opened(source) as file:
        return int(file.metadata.num_rows)


class Parquet(Records):
    """A source's `start` and `stop` count rows."""

    kind, name = PARQUET, "parquet"

    def __init__(self, first: Source, tag_field: str | None = None) -> None:
        with _opened(first) as file:
            self.schema, self._codec = file.schema_arrow, "SNAPPY"
            if file.num_row_groups and file.metadata.num_columns:
                codec = file.metadata.row_group(0).column(0).compression
                self._codec = _CODECS.get(codec, codec)
        self.written = self.schema
        if tag_field in self.schema.names:
            raise UsageError(
                f"{first.name} has a field {tag_field!r} already; choose another name."
            )
        if tag_field:
            self.written = self.schema.append(pa.field(tag_field, pa.string()))
        self._first = first.name

    def path(self, field: str) -> list[str]:
        kind = pa.struct(self.schema)
        if path := find_path(kind, field):
            return path
        fields = listing([".".join(each) for each in text_fields(kind)])
        raise DataError(f"there is no text field {field!r}; name one of {fields}.", self._first)

    def batches(
        self,
        source: Source,
        first: int = 0,
        progress: Progress | None = None,
        workers: int | None = 1,
        copies: int = 1,
    ) -> Iterator["TableBatch"]:
        version = version_of(source.status)
        with _opened(source) as file:
            if not file.schema_arrow.equals(self.schema):
                raise DataError(f"its schema differs from that of {self._first}.", source.name)
            row, total = 0, file.metadata.num_rows
            stop = total if source.stop is None else source.stop
            for number in range(file.num_row_groups):
                group = file.metadata.row_group(number)
                if row >= stop or row + group.num_rows <= source.start:
                    row += group.num_rows
                    continue
                rows = _BATCH_BYTES * group.num_rows // (copies * max(group.total_byte_size, 1))
                size = min(max(rows, 1), _MOST_ROWS)
                for whole in file.iter_batches(size, row_groups=[number], use_threads=False):
                    part = whole[max(source.start - row, 0) : max(stop - row, 0)]
                    if len(part):
                        yield TableBatch(
                            self, source.name, part, first, len(part), max(row, source.start)
                        )
                    if progress and version:
                        progress(version[0] * len(part) // total)
                    first, row = first + len(part), row + len(whole)
        if version_of(source.status) != version:
            raise DataError(CHANGED, source.name)

    def encode(self, rendered: Any, output: Output) -> Any:
        return rendered

    @contextmanager
    def writer(self, output: Output) -> Iterator[Callable[[Any], object]]:
        sink = _Sink(output)
        file = parquet.ParquetWriter(sink, self.written, compression=self._codec)
        try:
            yield file.write
        except BaseException:
            sink.output = None  # with a footer, half a corpus in a pipe would pass for the whole
            with suppress(pa.ArrowException, OSError):
                file.close()
            raise
        file.close()


class _Sink(io.RawIOBase):
    def __init__(self, output: Output) -> None:
        self.output: Output | None = output

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        if self.output:
            self.output.write(data)
        return len(data)


@dataclass
class TableBatch(Batch):
    records: Parquet
    name: str
    table: Any
    first: int
    count: int
    row: int
    """That of its start in the file."""

    def column(self, field: str) -> Column:
        values, missing = extract(self.table.to_struct_array(), self.records.path(field))
        text = values.cast(pa.large_string())
        data, offsets = buffers_of(text.fill_null("") if text.null_count else text)
        sizes = np.diff(offsets)
        if sizes.max() > LINE_LIMIT:
            row = self.row + int(sizes.argmax()) + 1
            raise DataError(f"row {row:,} has a text over the limit of 16 MiB.", self.name)
        states = np.where(missing, State.MISSING, sizes == 0).astype(np.uint8)
        return Column((data, offsets), states.tobytes())

    def explain(self, field: str, record: int) -> DataError:
        problem = f"row {self.row + record + 1:,} has too short a list for {field!r}"
        return DataError(f"{problem}; mend it, {OR_PASS}.", self.name)

    def as_objects(self) -> list[Any]:
        return list(self.table.to_pylist())

    def render(self, field: str, copies: list[Copy], tags: list[list[str]], dropped: bytes) -> Any:
        whole, path = self.table.to_struct_array(), self.records.path(field)
        old, _ = extract(whole, path)
        tables = []
        for number, copy in enumerate(copies):
            rows = whole
            if copy and old.null_count < len(old):
                rows = insert(whole, path, from_buffers(*copy[0], old))
            columns = [
                *rows.flatten(),
                *(pa.array(each, pa.string()) for each in tags[number : number + 1]),
            ]
            tables.append(pa.RecordBatch.from_arrays(columns, schema=self.records.written))
        table = pa.Table.from_batches(tables)
        if len(copies) == 1 and not any(dropped):
            return table
        kept = np.flatnonzero(np.frombuffer(dropped, np.uint8) == 0)
        return table.take((kept[:, None] + self.count * np.arange(len(copies))).ravel())
