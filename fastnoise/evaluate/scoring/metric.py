"""Every metric of an evaluation, each as one object. Tables, tests and gates follow from it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from fastnoise.evaluate.scoring.batch import Batch, edit_rate
from fastnoise.evaluate.scoring.target import Target
from fastnoise.metrics.bleu import ORDERS, bleu, bleu_counts, consis, consis_counts
from fastnoise.metrics.chrf import chrf, chrf_counts, chrf_signature
from fastnoise.metrics.ngrams import Floats, ratio


@dataclass(frozen=True)
class Metric:
    name: str
    label: str
    meaning: str
    count: Callable[[Batch], Floats]
    """Counts by sentence, cell and kind, which add up. Metrics with one function share them."""
    score: Callable[[Floats], Floats]
    """Figures by resample and noise, from sums of the counts. Noise 0 is the clean text."""
    signature: Callable[[Target, int], dict[str, str]] | None = None
    """Entries for the report, given the tokenisers and the number of references."""
    higher_is_better: bool = False
    needs_references: bool = False
    is_quality: bool = False
    """Whether it judges a translation by itself, so that clean text has a figure too."""
    needs_quality: bool = False
    """Whether it is relative to clean quality, and undefined if a system hardly translates."""
    is_leading: bool = False
    """Whether the terminal, the comparisons and the verdict show it."""
    decimals: int = 1

    @property
    def drop(self) -> "Metric":
        """How much worse this quality is with noise than without."""
        better, worse = ("clean", "noisy") if self.higher_is_better else ("noisy", "clean")
        return replace(
            self,
            name=f"{self.name}-drop",
            label=f"{self.label} drop",
            meaning=f"{self.label} on {better} input less {self.label} on {worse} input.",
            score=partial(_drop, self),
            higher_is_better=False,
            is_quality=False,
            needs_quality=True,
            is_leading=False,
        )


def _drop(quality: Metric, sums: Floats) -> Floats:
    figures = quality.score(sums)
    return figures[:, :1] - figures if quality.higher_is_better else figures - figures[:, :1]


def _each(values: Floats) -> Floats:
    """Counts for a mean over cells."""
    return np.stack([values, np.ones(values.shape)], axis=-1)


def _mean(sums: Floats) -> Floats:
    return sums[..., 0] / sums[..., 1]


def _count_edit_rates(batch: Batch) -> Floats:
    return _each(edit_rate(batch.edits))


def _count_edits(batch: Batch) -> Floats:
    return batch.edits


def _count_unchanged(batch: Batch) -> Floats:
    return _each(100.0 * (batch.sources == batch.sources[:, :1]))


def _count_identical(batch: Batch) -> Floats:
    return _each(100.0 * ((batch.places == batch.places[:, :1]) & ~batch.silent))


def _count_consis(batch: Batch) -> Floats:
    counts = batch.to_cells([consis_counts(words, words[0]) for words in batch.words])
    unmatched = np.maximum(counts, batch.source_words[..., None])
    unmatched[..., :ORDERS] = 0
    return np.where(batch.silent[..., None], unmatched, counts)


def _count_bleu(batch: Batch) -> Floats:
    wanted = (list(map(batch.target.words.encode, lines)) for lines in batch.references)
    return batch.to_cells(list(map(bleu_counts, batch.words, wanted)))


def _count_chrf(batch: Batch) -> Floats:
    return batch.to_cells(list(map(chrf_counts, batch.distinct, batch.references)))


def _count_judged(name: str, batch: Batch) -> Floats:
    """A judge sees the clean source, whose meaning is to be kept, and one reference at a time."""
    triples = [
        (source, line, reference)
        for source, lines, references in zip(
            batch.sources[:, 0], batch.distinct, batch.references, strict=True
        )
        for line in lines
        for reference in references or [""]
    ]
    scores = batch.judges[name](triples).reshape(-1, len(batch.references[0]) or 1)
    return _each(batch.to_cells([scores.mean(axis=1)]))


def _robust(sums: Floats) -> Floats:
    figures = bleu(sums)
    return 100 * np.minimum(ratio(figures, figures[:, :1], otherwise=np.nan), 1)


def _quality(
    name: str,
    label: str,
    count: Callable[[Batch], Floats],
    score: Callable[[Floats], Floats],
    signature: Callable[[Target, int], str],
) -> Metric:
    return Metric(
        name,
        label,
        "Against the references. Higher is better.",
        count,
        score,
        lambda target, references: {name: signature(target, references)},
        higher_is_better=True,
        needs_references=True,
        is_quality=True,
    )


TER_10NT = Metric(
    "10nt-ter",
    "10NT-TER",
    "Mean TER between the translations of noisy and clean sentences; 0 is no change.",
    _count_edit_rates,
    _mean,
    lambda target, _: {"ter": target.ter_signature()},
    is_leading=True,
)
POOLED = Metric(
    "10nt-ter-pooled",
    "Pooled 10NT-TER",
    "All edits over all words, so that long sentences weigh more.",
    _count_edits,
    edit_rate,
)
UNCHANGED = Metric(
    "unchanged",
    "Unchanged variants, %",
    "The percentage of variants that the noise could not change. They score a free 0.",
    _count_unchanged,
    _mean,
)
IDENTICAL = Metric(
    "identical",
    "Identical translations, %",
    "The percentage of variants translated exactly as the clean sentence is.",
    _count_identical,
    _mean,
    higher_is_better=True,
)
CONSIS = Metric(
    "consis",
    "CONSIS",
    "BLEU between the clean and the noisy translations, as the harmonic mean of both ways.",
    _count_consis,
    consis,
    lambda target, _: {"consis": target.words.signature(1)},
    higher_is_better=True,
)
BLEU = replace(
    _quality("bleu", "BLEU", _count_bleu, bleu, lambda target, n: target.words.signature(n)),
    is_leading=True,
)
CHRF = _quality("chrf", "chrF", _count_chrf, chrf, lambda _, n: chrf_signature(n))
ROBUST = Metric(
    "robust",
    "ROBUST",
    "Noisy BLEU as a percentage of clean BLEU, at most 100.",
    _count_bleu,
    _robust,
    higher_is_better=True,
    needs_references=True,
    needs_quality=True,
)

BUILT_IN = (
    *(TER_10NT, POOLED, UNCHANGED, IDENTICAL, CONSIS),
    *(BLEU, BLEU.drop, CHRF, CHRF.drop, ROBUST),
)


def metrics_for(has_references: bool, own: dict[str, bool]) -> list[Metric]:
    """The metrics of one evaluation. `own` says of each of the user's whether higher is better."""
    metrics = [metric for metric in BUILT_IN if has_references or not metric.needs_references]
    for name, higher_is_better in own.items():
        meaning = f"The mean score. {'Higher' if higher_is_better else 'Lower'} is better."
        quality = Metric(
            name,
            name,
            meaning,
            partial(_count_judged, name),
            _mean,
            higher_is_better=higher_is_better,
            is_quality=True,
            is_leading=True,
            decimals=3,  # many run from 0 to 1
        )
        metrics += [quality, quality.drop]
    return metrics
