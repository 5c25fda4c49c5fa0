"""Each sentence's counts, from which every figure can be computed for any part of the test set."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from fastnoise.evaluate.scoring.metric import UNCHANGED, Metric
from fastnoise.evaluate.sets import CLEAN, MEAN
from fastnoise.evaluate.texts import Hashes
from fastnoise.metrics.bootstrap import resampled_sums
from fastnoise.metrics.ngrams import Floats

SOURCE, REFERENCES, ITEMS = "source", "references", "items"
SHAPE = "shape"
"""Counts for the clean translation alone: its characters, its capitals, and 1 if it is a copy."""


@dataclass(frozen=True)
class Noise:
    name: str
    kind: str
    variants: int
    signature: str


@dataclass(frozen=True, eq=False)
class SentenceCounts:
    """`counts[system][name]` is indexed by sentence, noise and whatever the metric counts.

    The first of the `noises` is the clean text. `hashes` identify each sentence's source, its
    references, the items that it must keep, and its real texts, as "real NAME".
    """

    noises: Sequence[Noise]
    hashes: Mapping[str, Hashes]
    counts: Mapping[str, Mapping[str, Floats]]
    seed: int
    resamples: int

    def __len__(self) -> int:
        return len(self.hashes[SOURCE])

    def place(self, noise: str) -> int:
        return [each.name for each in self.noises].index(noise)

    def of_rows(self, rows: Sequence[int]) -> "SentenceCounts":
        counts = {
            system: {name: each[list(rows)] for name, each in own.items()}
            for system, own in self.counts.items()
        }
        hashes = {name: each[list(rows)] for name, each in self.hashes.items()}
        return replace(self, hashes=hashes, counts=counts)

    def changed(self) -> Floats:
        """Return, by sentence and noise, how many variants differ from the clean sentence."""
        unchanged = next(iter(self.counts.values()))[UNCHANGED.counts]
        changed: Floats = np.rint(unchanged[..., 1] - unchanged[..., 0] / 100)
        return changed

    def places(self) -> dict[str, list[int]]:
        """Return the columns behind each noise's figures. A type that changed nothing has none."""
        changed = self.changed().sum(axis=0)
        places = {
            noise.name: [at] if changed[at] or noise.kind in ("clean", "real") else []
            for at, noise in enumerate(self.noises)
        }
        if types := [noise.name for noise in self.noises if noise.kind == "type"]:
            places[MEAN] = [at for name in types for at in places[name]]
        return places

    def draws(
        self, system: str, metrics: Sequence[Metric], noises: Sequence[str]
    ) -> Iterator[tuple[str, Metric, Floats]]:
        """Yield each noise and metric, with its figure on the test set and on every resample."""
        counts = {metric.counts: self.counts[system][metric.counts] for metric in metrics}
        sums = resampled_sums(counts, self.resamples, self.seed)
        figures = [(metric, metric.score(sums[metric.counts])) for metric in metrics]
        places = self.places()
        types = [at for at, noise in enumerate(self.noises) if noise.kind == "type"]
        for noise in (CLEAN, *noises):
            for metric, by_column in figures:
                if metric is UNCHANGED and noise != CLEAN:
                    own = types if noise == MEAN else [self.place(noise)]
                    yield noise, metric, mean_of(by_column, own)
                elif noise != CLEAN or metric.is_quality:
                    yield noise, metric, mean_of(by_column, places[noise])

    def on_changed_lines(self, system: str, noise: str, metric: Metric) -> float:
        """Return a figure without the variants that noise left as they were."""
        counts, changed = self.counts[system][metric.counts], self.changed()
        figures = []
        for at in self.places()[noise]:
            if (times := changed[:, at, None]).any():
                # An unchanged variant has the counts of the clean sentence.
                others = (self.noises[at].variants - times) * counts[:, 0]
                pair = [times * counts[:, 0], np.where(times > 0, counts[:, at] - others, 0)]
                figures.append(metric.score(np.stack(pair, axis=1).sum(axis=0)[None])[0, 1])
        return float(np.mean(figures)) if figures else float("nan")


def mean_of(by_column: Floats, places: Sequence[int]) -> Floats:
    if not places:
        return np.full(len(by_column), np.nan)
    mean: Floats = by_column[:, list(places)].mean(axis=1)
    return mean
