"""Records as the rows of a stream. Parquet has no form without an end, and becomes JSON Lines."""

import copy
from collections.abc import Iterator, Mapping

import msgspec

from fastnoise.augment.layout import Layout
from fastnoise.augment.records import Noisers, noise_batch
from fastnoise.augment.statistics import Counts
from fastnoise.corpus.io.blocks import Block
from fastnoise.corpus.io.codecs import Bytes
from fastnoise.corpus.io.source import Progress
from fastnoise.errors import UsageError
from fastnoise.records.batch import Batch
from fastnoise.records.corpus import Corpus
from fastnoise.records.json_lines import JsonLines
from fastnoise.records.lines import LineBatch, LineRecords


class RecordRows:
    is_copy, opening = True, b""

    def __init__(self, noisers: Noisers, corpus: Corpus, layout: Layout) -> None:
        self._noisers, self._corpus, self.layout = noisers, corpus, layout
        self.settings: Mapping[str, object] = corpus.settings
        self._as_lines = copy.copy(corpus)
        self._records = corpus.records if isinstance(corpus.records, LineRecords) else JsonLines()
        self._records.tag_field, self._as_lines.records = corpus.fields.tag, self._records
        self._is_folded = self._records.name == "csv"
        if self._is_folded and layout.bad_lines == "keep":
            raise UsageError("A stream of CSV cannot keep bad records; drop them.")

    def read(self, progress: Progress | None, workers: int | None) -> Iterator[Block]:
        only_check = self.layout._replace(copies=0)
        for batch in self._corpus.batches(progress, workers):
            noise_batch(self._noisers, self._corpus, only_check, batch)
            lines = self._lines(batch)
            if batch.count:
                yield Block(batch.first, batch.count, (memoryview(lines),))

    def _lines(self, batch: Batch) -> Bytes:
        rows, field = bytes(batch.count), self._corpus.fields.text
        if isinstance(batch, LineBatch):
            self.opening += batch.opening
            batch.fold = True
            lines = batch.render(field, [None], [], rows)
            if (
                1 in (faults := self._corpus.faults(batch, self.layout.bad_lines))
                and self._is_folded
            ):
                # A bad record may hold the byte FF, so a malformed one takes its place.
                kept = zip(bytes(lines).split(b"\n"), faults, strict=False)
                return b"".join(b'"" \n' if fault else row + b"\n" for row, fault in kept)
            return lines
        text = msgspec.json.Encoder(enc_hook=str).encode_lines(batch.as_objects())
        self._records.read_head(memoryview(text), self._corpus.sources[0].name)
        return text

    def _batch(self, block: Block) -> LineBatch:
        text = memoryview(self.unfold(bytes(block.parts[0])))
        name = self._corpus.sources[0].name
        return LineBatch(self._records, name, text, block.first_line, block.lines, fold=True)

    def check(self, block: Block) -> int:
        if self.layout.bad_lines != "drop":
            return block.lines
        return block.lines - self._as_lines.faults(self._batch(block), "drop").count(1)

    def noise(self, noiser: Noisers, block: Block) -> tuple[Bytes, Counts]:
        lines, _, counts = noise_batch(noiser, self._as_lines, self.layout, self._batch(block))
        return lines, counts

    def unfold(self, lines: bytes) -> bytes:
        return lines.replace(b"\xff", b"\n") if self._is_folded else lines
