"""Records in shards. Those of text are cut between records, and Parquet files between rows."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from itertools import chain
from pathlib import Path
from typing import Any

from fastnoise.augment.layout import Layout
from fastnoise.augment.records import Noisers, write_records
from fastnoise.corpus.io.output import Output
from fastnoise.corpus.io.source import Progress, Source
from fastnoise.parallel.shards.manifest import Input
from fastnoise.parallel.shards.plan import Extent, identify, read_inputs
from fastnoise.parallel.shards.task import EDITS, SHAPE, Part
from fastnoise.records.batch import Batch
from fastnoise.records.corpus import Corpus
from fastnoise.records.lines import LineRecords


def record_extents(
    corpus: Corpus, inputs: Sequence[Input], block_size: int, progress: Progress
) -> Iterator[Extent]:
    (file,), records, size = inputs, corpus.records, 0
    if isinstance(records, LineRecords):
        blocks = read_inputs(inputs, block_size, progress, verbatim=True)
        for batch in records.regroup(blocks, Source(file.path), 0):
            size += batch.skipped + len(batch.text)
            if batch.first + batch.count:
                yield Extent(batch.first + batch.count, (size,), size)
        return
    from fastnoise.records.parquet import count_rows

    identify(file, progress)
    rows, size = count_rows(Source(file.path)), file.content.size
    step = max(1, rows * block_size // size)
    for row in chain(range(step, rows, step), [rows]):
        yield Extent(row, (row,), size * row // max(rows, 1))


def batches_of(
    corpus: Corpus, parts: Sequence[Part], workers: int | None, copies: int = 1
) -> Iterator[Batch]:
    for (source,), first, _ in parts:
        yield from corpus.records.batches(source, first, None, workers, copies)


@dataclass(frozen=True)
class RecordsTask:
    noisers: Noisers
    corpus: Corpus
    layout: Layout
    suffixes: list[str]
    command = "augment"

    @property
    def files(self) -> Sequence[str]:
        return self.noisers._files

    def extents(
        self, inputs: Sequence[Input], block_size: int, progress: Progress, verbatim: bool
    ) -> Iterator[Extent]:
        return record_extents(self.corpus, inputs, block_size, progress)

    def settings(self) -> dict[str, Any]:
        shape = {name: getattr(self.layout, name) for name in SHAPE}
        signed = self.noisers._description | {"signature": self.noisers.signature}
        return signed | shape | self.corpus.settings

    def run(
        self, parts: Sequence[Part], outputs: Sequence[Output], workers: int | None
    ) -> dict[str, Any]:
        started, log = time.perf_counter(), outputs[1] if EDITS in self.suffixes else None
        batches = batches_of(self.corpus, parts, workers, 1 + self.layout.copies)
        counts = write_records(
            self.noisers, self.corpus, self.layout, batches, outputs[0], log, workers
        )
        return asdict(counts) | {"seconds": round(time.perf_counter() - started, 3)}


def join_tables(paths: Sequence[Path], output: Output, progress: Progress) -> None:
    """Parquet files cannot just be put end to end."""
    from fastnoise.records.parquet import Parquet

    table = Parquet(Source(max(paths, key=lambda path: path.stat().st_size)))
    with table.writer(output) as write:
        for path in paths:
            for batch in table.batches(Source(path), progress=progress):
                write(batch.table)
