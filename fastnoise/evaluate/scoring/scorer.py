"""From one system's translations to counts for each sentence, and from their sums to figures."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from fastnoise.evaluate.scoring.batch import Batch, Triple, edit_rate
from fastnoise.evaluate.scoring.metric import Metric
from fastnoise.evaluate.scoring.non_translation import Silence
from fastnoise.evaluate.scoring.target import Target
from fastnoise.evaluate.sets import CLEAN, MEAN, Grid, NoisySets
from fastnoise.metrics.bootstrap import Score, interval, resampled_sums
from fastnoise.metrics.ngrams import Floats

_CELLS_AT_ONCE = 20_000


class Tally(NamedTuple):
    """`counts` are indexed by sentence and column, `ter` like the sets' grid."""

    counts: dict[Callable[[Batch], Floats], Floats]
    ter: Floats
    silence: Silence


@dataclass(frozen=True)
class Scorer:
    """Scores systems on the same sets, against the same references, with the same resamples."""

    sets: NoisySets
    references: Sequence[Sequence[str]]
    target: Target
    metrics: Sequence[Metric]
    judges: Mapping[str, Callable[[list[Triple]], Floats]]
    resamples: int
    seed: int

    def signatures(self) -> dict[str, str]:
        signers = filter(None, (metric.signature for metric in self.metrics))
        each = (sign(self.target, len(self.references)) for sign in signers)
        return {name: text for entries in each for name, text in entries.items()}

    def tally(
        self, translations: Grid, silence: Silence, advance: Callable[[int], object]
    ) -> Tally:
        sentences, slots = translations.shape
        starts = [column.start for column in self.sets.columns]
        tally = Tally({}, np.empty(translations.shape), silence)
        step = max(1, _CELLS_AT_ONCE // slots)
        for start in range(0, sentences, step):
            stop = min(start + step, sentences)
            rows = slice(start, stop)
            wanted = [[text[row] for text in self.references] for row in range(start, stop)]
            batch = Batch(
                self.sets.grid[rows], translations[rows], wanted, self.target, silence, self.judges
            )
            tally.ter[rows] = edit_rate(batch.edits)
            for count in dict.fromkeys(metric.count for metric in self.metrics):
                by_column = np.add.reduceat(count(batch), starts, axis=1)
                if count not in tally.counts:
                    tally.counts[count] = np.empty((sentences, *by_column.shape[1:]))
                tally.counts[count][rows] = by_column
            advance(stop)
        return tally

    def draws(self, tally: Tally, noises: list[str]) -> Iterator[tuple[str, str, Floats]]:
        """Each noise and metric, with its figure on the test set and on every resample."""
        sums = resampled_sums(tally.counts, self.resamples, self.seed)
        figures = [(metric, metric.score(sums[metric.count])) for metric in self.metrics]
        places = {column.name: [place] for place, column in enumerate(self.sets.columns)}
        places[MEAN] = [places[name][0] for name in self.sets.names("type")]
        for noise in (CLEAN, *noises):
            for metric, by_column in figures:
                if noise != CLEAN or metric.is_quality:
                    draw = by_column[:, places[noise]].mean(axis=1)
                    undefined = metric.needs_quality and tally.silence.problem
                    yield noise, metric.name, np.full_like(draw, np.nan) if undefined else draw

    def floor(self, first: list[str], second: list[str]) -> Score:
        """The mean TER between two translations of the same lines."""
        rates = edit_rate(np.stack(self.target.edits(second, first), axis=-1))
        sums = resampled_sums({"rates": rates}, self.resamples, self.seed)
        return interval(sums["rates"] / len(rates))
