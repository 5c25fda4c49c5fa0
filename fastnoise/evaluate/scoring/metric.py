"""Every metric of an evaluation, each as one object. Tables, tests and gates follow from it."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, replace
from functools import cache, partial

import numpy as np

from fastnoise.evaluate.scoring.batch import Batch, edit_rate
from fastnoise.evaluate.scoring.kept import KINDS, Item
from fastnoise.evaluate.scoring.target import Target
from fastnoise.metrics.bleu import ORDERS, bleu, bleu_counts, consis, consis_counts
from fastnoise.metrics.chrf import chrf, chrf_counts, chrf_signature
from fastnoise.metrics.ngrams import Floats, ratio


@dataclass(frozen=True)
class Metric:
    name: str
    label: str
    meaning: str
    counts: str
    """The name of its counts in results.json. Metrics with the same name share them."""
    count: Callable[[Batch], Floats]
    """Counts by sentence, cell and kind, which add up."""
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
    is_for_a_line: bool = False
    """Whether sentences.csv gives it for each line."""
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
            is_for_a_line=False,
        )


def _drop(quality: Metric, sums: Floats) -> Floats:
    figures = quality.score(sums)
    return figures[:, :1] - figures if quality.higher_is_better else figures - figures[:, :1]


def _each(values: Floats) -> Floats:
    """Counts for a mean over cells."""
    return np.stack([values, np.ones(values.shape)], axis=-1)


def _mean(sums: Floats) -> Floats:
    return ratio(sums[..., 0], sums[..., 1], otherwise=np.nan)


def _count_edit_rates(batch: Batch) -> Floats:
    return _each(edit_rate(batch.edits))


def _count_changed_rates(batch: Batch) -> Floats:
    return _count_edit_rates(batch) * batch.changed[..., None]


def _count_broken(batch: Batch) -> Floats:
    return _each(np.where(batch.broken, 100.0, 0.0))


def _count_kept(batch: Batch) -> Floats:
    """For each kind of item, how many are kept; then how many there are."""

    @cache
    def by_kind(items: tuple[Item, ...]) -> list[int]:
        return [sum(item.kind == kind for item in items) for kind in KINDS]

    wanted, lost = (np.zeros((*batch.items.shape, len(KINDS))) for _ in range(2))
    for row in (row for row, items in enumerate(batch.items[:, 0]) if items):
        wanted[row], lost[row] = (list(map(by_kind, it[row])) for it in (batch.items, batch.lost))
    return np.concatenate([wanted - lost, wanted], axis=-1)


def _share_kept(kinds: list[int], sums: Floats) -> Floats:
    kept, wanted = (each[..., kinds].sum(axis=-1) for each in np.split(sums, 2, axis=-1))
    return 100 * ratio(kept, wanted, otherwise=np.nan)


def _count_edits(batch: Batch) -> Floats:
    return batch.edits


def _count_unchanged(batch: Batch) -> Floats:
    return _each(np.where(batch.changed, 0.0, 100.0))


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
    unspaced = (list(map("".join, row)) for row in batch.chunks)
    return batch.to_cells(list(map(chrf_counts, unspaced, batch.references)))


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
        name,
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
    "ter",
    _count_edit_rates,
    _mean,
    lambda target, _: {"ter": target.ter_signature()},
    is_leading=True,
    is_for_a_line=True,
)
TER_CHANGED = Metric(
    "10nt-ter-changed",
    "10NT-TER of changed lines",
    "The same without the variants that the noise could not change. Gates use this one.",
    "ter-changed",
    _count_changed_rates,
    _mean,
)
BROKEN = Metric(
    "broken",
    "Broken messages, %",
    "A message breaks when noise changes a word of its translation. A change of case, "
    "punctuation or spacing alone does not count.",
    "broken",
    _count_broken,
    _mean,
    is_for_a_line=True,
)
KEPT = Metric(
    "kept",
    "Items kept, %",
    "The percentage of the source's placeholders, tags, numbers, URLs and terms that are found in "
    "the translation.",
    "kept",
    _count_kept,
    partial(_share_kept, list(range(len(KINDS)))),
    higher_is_better=True,
    is_quality=True,
)
KEPT_BY_KIND = {
    kind: replace(
        KEPT,
        name=f"kept-{kind}",
        label=f"{'URLs' if kind == 'urls' else kind.capitalize()} kept, %",
        meaning="The percentage of those in the source that are found in the translation.",
        score=partial(_share_kept, [at]),
    )
    for at, kind in enumerate(KINDS)
}
POOLED = Metric(
    "10nt-ter-pooled",
    "Pooled 10NT-TER",
    "All edits over all words, so that long sentences weigh more.",
    "edits",
    _count_edits,
    edit_rate,
)
UNCHANGED = Metric(
    "unchanged",
    "Unchanged variants, %",
    "The percentage of variants that the noise could not change. They score a free 0.",
    "unchanged",
    _count_unchanged,
    _mean,
)
IDENTICAL = Metric(
    "identical",
    "Identical translations, %",
    "The percentage of variants translated exactly as the clean sentence is.",
    "identical",
    _count_identical,
    _mean,
    higher_is_better=True,
)
CONSIS = Metric(
    "consis",
    "CONSIS",
    "BLEU between the clean and the noisy translations, as the harmonic mean of both ways.",
    "consis",
    _count_consis,
    consis,
    lambda target, _: {"consis": target.words.signature(1)},
    higher_is_better=True,
)
BLEU = replace(
    _quality("bleu", "BLEU", _count_bleu, bleu, lambda target, n: target.words.signature(n)),
    is_leading=True,
)
CHRF = replace(
    _quality("chrf", "chrF", _count_chrf, chrf, lambda _, n: chrf_signature(n)), is_for_a_line=True
)
ROBUST = Metric(
    "robust",
    "ROBUST",
    "Noisy BLEU as a percentage of clean BLEU, at most 100.",
    "bleu",
    _count_bleu,
    _robust,
    higher_is_better=True,
    needs_references=True,
    needs_quality=True,
)

BUILT_IN = (
    *(TER_10NT, TER_CHANGED, POOLED, BROKEN, UNCHANGED, IDENTICAL, CONSIS),
    *(BLEU, BLEU.drop, CHRF, CHRF.drop, ROBUST),
    *(KEPT, *KEPT_BY_KIND.values()),
)


def metrics_for(
    has_references: bool, own: Mapping[str, bool], kinds: Collection[str] = ()
) -> list[Metric]:
    """Return the metrics of one evaluation.

    `own` says of each of the user's whether higher is better. `kinds` are those of the items that
    the source has.
    """
    metrics = [it for it in BUILT_IN if has_references or not it.needs_references]
    metrics = [metric for metric in metrics if metric.counts != KEPT.counts]
    if kinds:
        metrics += [KEPT, *(metric for kind, metric in KEPT_BY_KIND.items() if kind in kinds)]
    for name, higher_is_better in own.items():
        meaning = f"The mean score. {'Higher' if higher_is_better else 'Lower'} is better."
        quality = Metric(
            name,
            name,
            meaning,
            f"metric {name}",
            partial(_count_judged, name),
            _mean,
            higher_is_better=higher_is_better,
            is_quality=True,
            is_leading=True,
            is_for_a_line=True,
            decimals=3,  # many run from 0 to 1
        )
        metrics += [quality, quality.drop]
    return metrics
