"""What a stream shuffles: rows of one line each."""

from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Protocol

from fastnoise.augment.blocks import look_ahead, noise_block
from fastnoise.augment.choice import single
from fastnoise.augment.layout import Layout
from fastnoise.augment.statistics import Counts
from fastnoise.corpus.io.blocks import Block, read_blocks
from fastnoise.corpus.io.codecs import Bytes
from fastnoise.corpus.io.source import Progress, Source
from fastnoise.noise.noiser import Noiser

if TYPE_CHECKING:
    from fastnoise.augment.records import Noisers


class Rows(Protocol):
    layout: Layout
    is_copy: bool
    """Whether `read` gives other bytes than the input's."""
    opening: bytes
    """A header, known once all is read."""

    @property
    def settings(self) -> Mapping[str, object]: ...

    def read(self, progress: Progress | None, workers: int | None) -> Iterator[Block]: ...

    def check(self, block: Block) -> int:
        """Raise for a bad row, or return how many are not dropped."""

    def noise(self, noiser: "Noisers", block: Block) -> tuple[Bytes, Counts]:
        """Return each row and then its noisy copy."""

    def unfold(self, lines: bytes) -> bytes:
        """Return rows as they are written."""


class TextRows:
    is_copy, opening = False, b""

    def __init__(self, noiser: Noiser, sources: Sequence[Source], layout: Layout) -> None:
        self._noiser, self._sources, self.layout = noiser, sources, layout
        self.settings: Mapping[str, object] = {}

    def read(self, progress: Progress | None, workers: int | None) -> Iterator[Block]:
        read = read_blocks(self._sources, progress=progress, workers=workers)
        self.layout, blocks = look_ahead(self._noiser, self.layout, read, self._sources)
        return blocks

    def check(self, block: Block) -> int:
        only_check = self.layout._replace(clean=False, copies=0)
        bad = noise_block(self._noiser, only_check, block, self._sources).counts.bad
        return block.lines - bad * (only_check.bad_lines == "drop")

    def noise(self, noiser: "Noisers", block: Block) -> tuple[Bytes, Counts]:
        noisy = noise_block(single(noiser), self.layout, block, self._sources)
        return noisy.parts[0], noisy.counts

    def unfold(self, lines: bytes) -> bytes:
        return lines
