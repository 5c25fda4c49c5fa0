"""Reading Parquet files losslessly in constant memory, and writing them."""

import io
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

import pyarrow as pa
from pyarrow import parquet

from fastnoise.corpus.io.output import Output
from fastnoise.corpus.io.source import Source
from fastnoise.errors import DataError, UsageError, warn

_MOST_ROWS = 1 << 15
_FIRST_STEP, _LONGEST_STEP = 16, 2048


@contextmanager
def opened(source: Source, unit: str = "ns") -> Iterator[Any]:
    """`unit` is that of INT96 timestamps."""
    if source.path == "-" or source.is_pipe:
        raise UsageError("Parquet needs a seekable file, so it cannot come from a pipe.")
    try:
        with parquet.ParquetFile(
            source.name,
            buffer_size=1 << 20,
            pre_buffer=False,
            page_checksum_verification=True,
            coerce_int96_timestamp_unit=unit,
        ) as file:
            yield file
    except (pa.ArrowException, OSError) as error:
        problem = f"the file cannot be read as Parquet ({str(error).strip()})."
        raise DataError(problem, source.name) from error


def codec_of(sources: Sequence[Source]) -> str:
    for source in sources:
        with opened(source) as file:
            if file.num_row_groups and file.metadata.num_columns:
                codec: str = file.metadata.row_group(0).column(0).compression
                return {"UNCOMPRESSED": "NONE", "LZ4_RAW": "LZ4"}.get(codec, codec)
    return "SNAPPY"


def timestamp_unit(sources: Sequence[Source]) -> str:
    """Spark's INT96 holds any year, but in nanoseconds those outside 1677 to 2262 wrap round."""
    for source in sources:
        with opened(source) as fine:
            names = [column.path for column in fine.schema if column.physical_type == "INT96"]
            if not names:
                return "ns"
            with opened(source, "us") as coarse:
                schema = fine.read_row_groups([], names).schema
                try:
                    for batch in coarse.iter_batches(_MOST_ROWS, columns=names):
                        batch.cast(schema)
                except pa.ArrowInvalid:
                    message = "some timestamps are outside 1677 to 2262, so nanoseconds are dropped"
                    warn(f"{source.name}: {message}.")
                    return "us"
    return "ns"


def partition_values(sources: Sequence[Source], root: str) -> dict[str, Any]:
    """Return for each file a one-row table of its Hive partition values, such as lang=lv."""
    from pyarrow import dataset

    paths = [os.path.abspath(source.path) for source in sources]
    try:
        found = dataset.dataset(paths, partitioning="hive", partition_base_dir=root)
    except pa.ArrowException as error:
        raise DataError(f"the Hive partitions cannot be read ({error}).", root) from error
    rows = (dataset.get_partition_keys(it.partition_expression) for it in found.get_fragments())
    return {
        source.name: pa.Table.from_pylist([row], found.partitioning.schema)
        for source, row in zip(sources, rows, strict=True)
    }


def read_group(file: Any, number: int, size: int) -> Iterator[Any]:
    """Yield a row group in batches of about `size` bytes.

    The footer knows only encoded sizes, in which a repeated value counts once. So rows are read in
    short steps, each sized from the bytes per row of the step before.
    """
    held: list[Any] = []
    rows = used = 0
    for step in file.iter_batches(_FIRST_STEP, row_groups=[number], use_threads=False):
        held.append(step)
        weight = step.get_total_buffer_size()
        rows, used = rows + len(step), used + weight
        fitting = min(size * len(step) // (weight + 1), 8 * len(step), _LONGEST_STEP)
        file.reader.set_batch_size(max(fitting, 1))
        if used >= size or rows >= _MOST_ROWS:
            yield pa.Table.from_batches(held)
            held, rows, used = [], 0, 0
    if held:
        yield pa.Table.from_batches(held)


@contextmanager
def table_writer(
    output: Output, schema: Any, codec: str, footer: dict[bytes, bytes]
) -> Iterator[Callable[[Any], None]]:
    sink = _Sink(output)
    # Sentences seldom repeat, so give up dictionary encoding early.
    file = parquet.ParquetWriter(sink, schema, compression=codec, dictionary_pagesize_limit=1 << 17)
    try:
        yield file.write
    except BaseException:
        sink.output = None  # with a footer, half a corpus in a pipe would pass for the whole
        with suppress(pa.ArrowException, OSError):
            file.close()
        raise
    file.add_key_value_metadata(footer)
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
