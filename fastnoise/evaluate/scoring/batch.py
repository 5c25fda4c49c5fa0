"""One system's translations of some sentences: what a metric counts in."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from fastnoise.evaluate.scoring.kept import missing
from fastnoise.evaluate.scoring.non_translation import Silence
from fastnoise.evaluate.scoring.target import Target
from fastnoise.evaluate.scoring.words import BareText
from fastnoise.evaluate.sets import Grid
from fastnoise.metrics.ngrams import Floats, ratio

Triple = tuple[str, str, str]
"""A source, its translation and a reference."""


@dataclass(frozen=True, eq=False)
class Batch:
    """A row is a sentence, and a cell one of its forms; the first is the clean one.

    Most noise leaves a translation as it is, so a metric counts in each row's `distinct`
    translations, and `to_cells` hands the counts out. What metrics share is made once.
    """

    sources: Grid
    translations: Grid
    references: Sequence[Sequence[str]]
    """For each row, its references."""
    items: Grid
    """For each cell, the placeholders and other items that its translation must keep."""
    target: Target
    bare: BareText
    silence: Silence
    judges: Mapping[str, Callable[[list[Triple]], Floats]]
    """The user's own metrics, by name."""

    @cached_property
    def distinct(self) -> list[list[str]]:
        return [list(dict.fromkeys(cells)) for cells in self.translations.tolist()]

    @cached_property
    def places(self) -> NDArray[np.int64]:
        """For each cell, the number of its translation among all the distinct ones."""
        places, first = np.empty(self.translations.shape, np.int64), 0
        for row, lines in enumerate(self.distinct):
            numbers = {line: number for number, line in enumerate(lines, first)}
            places[row] = [numbers[line] for line in self.translations[row]]
            first += len(lines)
        return places

    def to_cells(self, by_row: Sequence[NDArray[np.number]]) -> Floats:
        return np.concatenate(by_row).astype(np.float64)[self.places]

    @cached_property
    def chunks(self) -> list[list[list[str]]]:
        """The distinct translations, split at spaces."""
        return [list(map(str.split, lines)) for lines in self.distinct]

    @cached_property
    def words(self) -> list[list[bytes]]:
        """The distinct translations as BLEU sees them."""
        return [
            list(map(self.target.words.encode, *row))
            for row in zip(self.distinct, self.chunks, strict=True)
        ]

    @cached_property
    def silent(self) -> NDArray[np.bool_]:
        """The cells where neither this form nor the clean sentence got a translation."""
        silent = np.zeros(self.translations.shape, bool)
        for row, cells in enumerate(self.translations):
            if self.silence.covers(cells[0]):
                silent[row] = list(map(self.silence.covers, cells))
        return silent

    @cached_property
    def changed(self) -> NDArray[np.bool_]:
        return np.asarray(self.sources != self.sources[:, :1])

    @cached_property
    def broken(self) -> NDArray[np.bool_]:
        """The cells where noise changed a word of the translation, or that got none."""
        differs = np.array([self.bare.differ(row[0], each) for row in self.chunks for each in row])
        return np.asarray(self.changed & (differs[self.places] | self.silent))

    @cached_property
    def lost(self) -> Grid:
        """For each cell, the items that its translation lacks."""
        lost: Grid = np.empty(self.items.shape, object)
        lost.fill(())
        for row, items in enumerate(self.items):
            if items[0]:
                lacks = {line: missing(items[0], line) for line in self.distinct[row]}
                for slot, line in enumerate(self.translations[row]):
                    if lacks[line]:
                        lost[row, slot] = tuple(it for it in lacks[line] if it in items[slot])
        return lost

    @cached_property
    def source_words(self) -> Floats:
        """A column that stands in for the length of a missing translation."""
        return np.array([[len(line.split())] for line in self.sources[:, 0]], np.float64)

    @cached_property
    def edits(self) -> Floats:
        """TER's edits and words against the clean translation. In silence every word is wrong."""
        cleans = [lines[0] for lines in self.distinct for _ in lines]
        counted = self.target.edits(list(chain.from_iterable(self.distinct)), cleans)
        edits, words = (each[self.places] for each in counted)
        words = np.where(self.silent & (words == 0), self.source_words, words)
        return np.stack([np.where(self.silent, np.maximum(edits, words), edits), words], axis=-1)


def edit_rate(counts: Floats) -> Floats:
    """TER from edits and words. Any output at all scores 100 against an empty reference."""
    edits, words = counts[..., 0], counts[..., 1]
    return 100 * np.where(words > 0, ratio(edits, words), edits > 0)
