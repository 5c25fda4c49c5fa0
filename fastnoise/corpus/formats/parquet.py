"""Parquet, through pyarrow. The output keeps the schema, the metadata and the compression."""

import json
from base64 import b64encode
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np
import pyarrow as pa

from fastnoise._core.enums import State
from fastnoise._core.records import NEXT_ITEM
from fastnoise.corpus.arrow import buffers_of, from_buffers, is_text
from fastnoise.corpus.base import Batch, Extent, Groups, Pace, Part, Write, bad_row
from fastnoise.corpus.fields import FieldPath, parse_path, role_paths
from fastnoise.corpus.formats import parquet_files as files
from fastnoise.corpus.formats.arrow_fields import Selection, has_text, retyped, select, text_fields
from fastnoise.corpus.formats.json_lines import JsonLines
from fastnoise.corpus.io.blocks import LINE_LIMIT, Block
from fastnoise.corpus.io.codecs import codec_suffix
from fastnoise.corpus.io.output import Output
from fastnoise.corpus.io.source import CHANGED, Path, Progress, Source, version_of
from fastnoise.corpus.options import Options
from fastnoise.corpus.records import Copy, Field, RecordBatch, Records
from fastnoise.errors import DataError, UsageError, listing

_SPARK_SCHEMA = b"org.apache.spark.sql.parquet.row.metadata"
_VIEWS = {pa.string_view(): pa.large_string(), pa.binary_view(): pa.large_binary()}


def _without_view(field: Any) -> Any:
    """Replace a view type: Arrow cannot `take` rows from views, nor write all nested ones."""
    return field.with_type(next((b for a, b in _VIEWS.items() if field.type == a), field.type))


def _without_dictionary(field: Any) -> Any:
    """Drop dictionary encoding, since noise makes values that a category or Enum does not list."""
    is_coded = pa.types.is_dictionary(field.type)
    return field.with_type(field.type.value_type).remove_metadata() if is_coded else field


class Parquet(Records):
    """A source's `start` and `stop` count rows."""

    name, suffix = "parquet", ".parquet"
    joins_as_bytes = False

    def __init__(self, groups: Groups, options: Options, given: Sequence[Path] = ()) -> None:
        super().__init__(groups, options, given)
        self._unit = files.timestamp_unit(self.sources)
        with files.opened(self.sources[0], self._unit) as file:
            self._schema, footer = file.schema_arrow, dict(file.metadata.metadata or {})
        self._codec = files.codec_of(self.sources)
        self.partitions = [name for name in self.partitions if name not in self._schema.names]
        self._values = files.partition_values(self.sources, self.root) if self.partitions else {}
        fields = [
            *self._schema,
            *(self._values[self.sources[0].name].field(it) for it in self.partitions),
        ]
        self._row = pa.field("row", pa.struct(fields))
        """The type of a whole row."""
        known = list(text_fields(self._row.type))
        self._paths = {name: parse_path(name, known) for name in self.fields}
        written = self._row
        if has_text(written.type, self._paths[self.field]):
            written = retyped(written, _without_dictionary, self._paths[self.field])
        self.working = pa.schema(retyped(written, _without_view).type)
        if (tag := options.tag_field) in self.working.names:
            raise UsageError(f"{self.sources[0].name} has a field {tag!r} already; choose another.")
        tags = [pa.field(tag, pa.string())] if tag else []
        # Spark would trust its own list of the columns, and not see new ones.
        stale = {b"ARROW:schema", _SPARK_SCHEMA if tags or self.partitions else None}
        metadata = {k: v for k, v in (self._schema.metadata or {}).items() if k not in stale}
        self.written = pa.schema([*self.working, *tags], metadata or None)
        self._footer = {k: v for k, v in footer.items() if k not in stale and k not in metadata}
        if pa.schema(written.type) != self.working:  # readers get their views back
            with_views = pa.schema([*written.type, *tags], metadata or None)
            self._footer[b"ARROW:schema"] = b64encode(with_views.serialize())

    @property
    def settings(self) -> dict[str, Any]:
        names = (source.name for source in self.sources if self.partitions)
        values = [self._values[name].to_pylist()[0] for name in names]
        return super().settings | ({"partitions": values} if values else {})

    def place(self, field: str) -> FieldPath:
        if not has_text(self._row.type, self._paths[field]):
            fields = listing([".".join(each) for each in text_fields(self._row.type)])
            problem = f"there is no text field {field!r}; name one of {fields} with --field."
            raise DataError(problem, self.sources[0].name)
        return self._paths[field]

    def role_places(self) -> list[tuple[FieldPath, str]]:
        return [it for it in role_paths(self.place(self.field)) if has_text(self._row.type, it[0])]

    def read_records(self, part: Part, pace: Pace) -> Iterator["TableBatch"]:
        (source,), first = part
        for name in self.fields:
            self.place(name)
        for row, table in self._tables(source, 4 * pace.size, pace.progress):
            for name in self.partitions:
                value = self._values[source.name][name][0]
                table = table.append_column(name, pa.repeat(value, len(table)))
            if not table.schema.equals(self.working):
                table = table.cast(self.working)
            yield TableBatch(self, source.name, table, first, row)
            first += len(table)

    def _tables(
        self, source: Source, size: int, progress: Progress | None
    ) -> Iterator[tuple[int, Any]]:
        """Yield a source's rows as tables, each with the index of its first row in the file."""
        version = version_of(source.status)
        with files.opened(source, self._unit) as file:
            if not file.schema_arrow.equals(self._schema):
                problem = f"its schema differs from that of {self.sources[0].name}."
                raise DataError(problem, source.name)
            row, total = 0, file.metadata.num_rows
            stop = total if source.stop is None else source.stop
            for number in range(file.num_row_groups):
                rows = file.metadata.row_group(number).num_rows
                if row + rows <= source.start:
                    row += rows
                    continue
                for whole in files.read_group(file, number, size) if row < stop else ():
                    if len(table := whole[max(source.start - row, 0) : stop - row]):
                        yield max(row, source.start), table
                    if progress and version:
                        progress(version[0] * len(table) // total)
                    if (row := row + len(whole)) >= stop:
                        break
        if version_of(source.status) != version:
            raise DataError(CHANGED, source.name)

    def extents(self, group: Sequence[Source], size: int, progress: Progress) -> Iterator[Extent]:
        with files.opened(group[0]) as file:
            rows, total = file.metadata.num_rows, group[0].size or 1
        step = max(1, rows * size // total)
        for row in chain(range(step, rows, step), [rows]):
            yield Extent(row, (row,), total * row // max(rows, 1))

    @classmethod
    def check_name(cls, path: Path, inputs: Sequence[Path]) -> None:
        super().check_name(path, inputs)
        if codec_suffix(path):
            raise UsageError("Parquet is compressed inside; end the output's name in .parquet.")

    def encode(self, rendered: Any, output: Output) -> Any:
        return rendered

    def writer(self, output: Output) -> AbstractContextManager[Write]:
        return files.table_writer(output, self.written, self._codec, self._footer)

    def copy_to(self, output: Output, progress: Progress) -> None:
        with self.writer(output) as write:
            for source in self.sources:
                for _, table in self._tables(source, 8 << 20, progress):
                    write(table.cast(self.written))

    @cached_property
    def _streamed(self) -> JsonLines:
        """Parquet needs a footer, so it is streamed as JSON Lines."""
        lines = JsonLines(self.groups, self.options)
        lines.paths = self._paths
        return lines

    def from_block(self, block: Block) -> Batch:
        return self._streamed.from_block(block)

    def parse(self, line: bytes) -> Any:
        return json.loads(line)


class TableBatch(RecordBatch):
    corpus: Parquet

    def __init__(self, corpus: Parquet, name: str, table: Any, first: int, row: int) -> None:
        """`row` is the index of the batch's first row in the file."""
        self.corpus, self.name, self._table, self._row = corpus, name, table, row
        self.first, self.count = first, len(table)
        self._found: dict[FieldPath, tuple[Selection, Field]] = {}

    @cached_property
    def _rows(self) -> Any:
        columns = [column.combine_chunks() for column in self._table.columns]
        return pa.StructArray.from_arrays(columns, fields=list(self.corpus.working))

    def find(self, place: FieldPath) -> Field:
        if place in self._found:
            return self._found[place][1]
        missing = np.zeros(self.count, bool)
        found = select(self._rows, place, np.arange(self.count), missing)
        data, offsets = buffers_of(found.values.cast(pa.large_string()))
        sizes, keys = np.diff(offsets), None
        if sizes.max(initial=0) > LINE_LIMIT:
            error = self.error(found.rows[sizes.argmax()], "the text is over the limit of 16 MiB.")
            raise DataError(error.problem, self.name)
        is_empty = np.bincount(found.rows, sizes, self.count) == 0
        if any(step.picks for step in place):
            earlier = np.arange(len(sizes)) - np.searchsorted(found.rows, found.rows)
            keys = (found.rows + earlier * NEXT_ITEM).astype(np.uint64).data
        elif len(sizes) < self.count:  # a record without a value has an empty one
            offsets = np.asarray(offsets)[np.searchsorted(found.rows, range(self.count + 1))].data
        states = np.where(missing, State.MISSING, is_empty).astype(np.uint8).tobytes()
        self._found[place] = found, Field((data, offsets), states, keys)
        return self._found[place][1]

    def records(self) -> list[Any]:
        return list(self._table.to_pylist())

    def first_record(self) -> bytes:
        texts = (column[0] for column in self._table.columns if is_text(column.type))
        return "\t".join(map(str, texts)).encode()

    def error(self, row: int, problem: str) -> DataError:
        return bad_row(f"row {self._row + row + 1:,}: {problem}", self.name)

    def explain(self, field: str, record: int) -> DataError:
        return self.error(record, f"the list has too few items for {field!r}.")

    def as_block(self) -> Block:
        from msgspec import to_builtins

        # Unlike msgspec's encoder, json keeps NaN and the infinities.
        rows = to_builtins(self._table.to_pylist(), enc_hook=str)
        lines = map(json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode, rows)
        return Block(self.first, self.count, (memoryview("\n".join([*lines, ""]).encode()),))

    def render(self, copies: list[Copy], tags: list[list[str]], dropped: bytes) -> Any:
        found, field = self._found[self.corpus.place(self.corpus.field)]
        tables = []
        for number, copy in enumerate(copies):
            rows = self._rows
            if copy and len(found.values):
                data, offsets = copy[0]
                if field.keys is None and len(found.values) < self.count:
                    offsets = np.asarray(offsets)[np.append(found.rows, self.count)].data
                rows = found.put_back(from_buffers(data, offsets, found.values))
            tag = [pa.array(tags[number], pa.string())] if tags else []
            tables.append(pa.table([*rows.flatten(), *tag], self.corpus.written.names))
        table = pa.concat_tables(tables)
        if len(copies) > 1 or any(dropped):
            kept = np.flatnonzero(np.frombuffer(dropped, np.uint8) == 0)
            table = table.take((kept[:, None] + self.count * np.arange(len(copies))).ravel())
        return pa.Table.from_arrays(table.columns, schema=self.corpus.written)
