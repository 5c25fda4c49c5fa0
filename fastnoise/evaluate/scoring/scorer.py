"""From one system's translations to counts for each sentence, and scores for each line."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from fastnoise.evaluate.scoring.batch import Batch, Triple, edit_rate
from fastnoise.evaluate.scoring.counts import (
    ITEMS,
    REFERENCES,
    SHAPE,
    SOURCE,
    Noise,
    SentenceCounts,
)
from fastnoise.evaluate.scoring.kept import Finder
from fastnoise.evaluate.scoring.metric import Metric
from fastnoise.evaluate.scoring.non_translation import Silence, find_silence, is_copy
from fastnoise.evaluate.scoring.target import Target
from fastnoise.evaluate.scoring.words import BareText
from fastnoise.evaluate.sets import Grid, NoisySets
from fastnoise.evaluate.texts import hashes_of
from fastnoise.metrics.bootstrap import Score, interval, resampled_sums
from fastnoise.metrics.ngrams import Floats

_CELLS_AT_ONCE = 20_000


class Scored(NamedTuple):
    """One system's output. `counts` are by sentence and noise; the rest is like the sets' grid."""

    translations: Grid
    counts: dict[str, Floats]
    scores: dict[str, Floats]
    """By the names of the metrics that have a score for one line."""
    edits: Floats
    """TER's edits, and the words of the clean translation."""
    lost: Grid
    """The items of the source that each translation lacks."""
    silence: Silence


def items_to_keep(sets: NoisySets, finder: Finder) -> Grid:
    """Return the items of the clean sentence for each cell; for real text, those that it has."""
    items: Grid = np.empty(sets.grid.shape, object)
    real = [column.start for column in sets.columns if column.kind == "real"]
    for row, lines in enumerate(sets.grid):
        found = finder.items(lines[0])
        items[row].fill(found)
        for slot in real:
            typed = {(item.wanted, item.nth) for item in finder.items(lines[slot])}
            items[row, slot] = tuple(item for item in found if (item.wanted, item.nth) in typed)
    return items


@dataclass(frozen=True)
class Scorer:
    """Scores systems on the same sets, against the same references, with the same resamples."""

    sets: NoisySets
    references: Sequence[Sequence[str]]
    items: Grid
    target: Target
    metrics: Sequence[Metric]
    judges: Mapping[str, Callable[[list[Triple]], Floats]]
    resamples: int
    seed: int
    bare: BareText = field(default_factory=BareText)

    def signatures(self) -> dict[str, str]:
        signers = filter(None, (metric.signature for metric in self.metrics))
        each = (sign(self.target, len(self.references)) for sign in signers)
        return {name: text for entries in each for name, text in entries.items()}

    def score(self, translations: Grid, advance: Callable[[int], object]) -> Scored:
        sets, (sentences, slots) = self.sets, translations.shape
        silence = find_silence(
            sets.grid[:, 0].tolist(), translations[:, 0].tolist(), sets.languages
        )
        scores = {it.name: np.empty((sentences, slots)) for it in self.metrics if it.is_for_a_line}
        edits, lost = np.empty((sentences, slots, 2)), np.empty((sentences, slots), object)
        counts = {SHAPE: self._shape(translations[:, 0])}
        starts, step = [column.start for column in sets.columns], max(1, _CELLS_AT_ONCE // slots)
        for start in range(0, sentences, step):
            stop = min(start + step, sentences)
            rows = slice(start, stop)
            wanted = [[text[row] for text in self.references] for row in range(start, stop)]
            texts = sets.grid[rows], translations[rows], wanted, self.items[rows]
            batch = Batch(*texts, self.target, self.bare, silence, self.judges)
            edits[rows], lost[rows] = batch.edits, batch.lost
            counters = {metric.counts: metric.count for metric in self.metrics}
            by_cell = {name: count(batch) for name, count in counters.items()}
            for name, cells in by_cell.items():
                if name not in counts:
                    counts[name] = np.empty((sentences, len(starts), cells.shape[2]))
                counts[name][rows] = np.add.reduceat(cells, starts, axis=1)
            for metric in self.metrics:
                if metric.is_for_a_line:
                    scores[metric.name][rows] = metric.score(by_cell[metric.counts])
            advance(stop)
        return Scored(translations, counts, scores, edits, lost, silence)

    def sentence_counts(self, scored: Mapping[str, Scored]) -> SentenceCounts:
        sets = self.sets
        hashes = {
            SOURCE: hashes_of(sets.grid[:, 0], number_repeats=True),
            ITEMS: hashes_of("\n".join(it.wanted for it in own) for own in self.items[:, 0]),
        }
        if self.references:
            hashes[REFERENCES] = hashes_of(map("\n".join, zip(*self.references, strict=True)))
        noises = []
        for name, kind, start, stop, noiser in sets.columns:
            noises.append(Noise(name, kind, stop - start, noiser.signature if noiser else ""))
            if kind == "real":
                hashes[f"real {name}"] = hashes_of(sets.grid[:, start])
        counts = {system: each.counts for system, each in scored.items()}
        return SentenceCounts(noises, hashes, counts, self.seed, self.resamples)

    def floor(self, twice: Sequence[tuple[str, str]]) -> Score:
        """Return the mean TER between two translations of the same lines."""
        first, second = map(list, zip(*twice, strict=True))
        rates = edit_rate(np.stack(self.target.edits(second, first), axis=-1))
        sums = resampled_sums({"rates": rates}, self.resamples, self.seed)
        return interval(sums["rates"] / len(rates))

    def _shape(self, translations: Grid) -> Floats:
        pairs = zip(self.sets.grid[:, 0], translations, strict=True)
        rows = [(len(text), sum(map(str.isupper, text)), is_copy(it, text)) for it, text in pairs]
        return np.array(rows, np.float64)[:, None]
