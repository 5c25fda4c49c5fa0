"""Comparing a run with a baseline, on the sentences and the noises that the two share."""

import re
from collections.abc import Collection, Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from fastnoise.errors import UsageError, listing
from fastnoise.evaluate.gate.checks import Check
from fastnoise.evaluate.gate.significance import Outcome, Test, permutation_test
from fastnoise.evaluate.results import Results
from fastnoise.evaluate.scoring import metric as metrics
from fastnoise.evaluate.scoring.counts import (
    ITEMS,
    REFERENCES,
    SHAPE,
    SOURCE,
    Noise,
    SentenceCounts,
)
from fastnoise.evaluate.scoring.metric import Metric
from fastnoise.evaluate.sets import CLEAN, MEAN, NoisySets
from fastnoise.evaluate.stored import Stored, signature_fields
from fastnoise.metrics.bootstrap import LEVEL
from fastnoise.metrics.ngrams import Floats
from fastnoise.noise.settings import NOISE_VERSION

ENOUGH_SENTENCES = 300
_INCIDENTAL = ("noise", "seed", "epoch", "terms", "variants")
# Without references, these changes to the clean translations fail.
_LEAST_LENGTH, _LEAST_CAPITALS, _MOST_NEW_COPIES = 0.75, 0.5, 0.1


class TooLittleShared(Exception):
    """The message says what differs."""


class Baseline:
    def __init__(self, stored: Stored) -> None:
        self.stored, self.counts = stored, stored.counts()

    def prepare(self, sets: NoisySets) -> None:
        """Only an older baseline needs noise of its own."""

    def counterpart(self, system: str) -> str:
        """Return the baseline's system that this one is compared with."""
        systems = self.stored.systems
        for name in (system, re.sub(r"\+before\d*$", "", system)):
            if name in systems:
                return name
        if len(systems) == 1:
            return systems[0]
        raise UsageError(
            f"{self.stored.path} has no system {system!r}; name it as one of {listing(systems)}."
        )

    def compare(self, results: Results, names: Sequence[str]) -> tuple[list[Check], list[str]]:
        """Return the checks, and a note on each thing that is not compared."""
        notes: list[str] = []
        try:
            if not results._counts:
                raise TooLittleShared("these results have no counts by sentence")
            chosen = self._metrics(results, names, notes)
            checks = self._checks(results, results._counts, chosen, notes)
        except TooLittleShared as reason:
            message = (
                f"too little is shared with the baseline {self.stored.path}: {reason}. "
                "If that is intended, store a new baseline"
            )
            return [Check("", "shares enough with the baseline", False, message)], notes
        compared = set(map(self.counterpart, results.systems))
        if gone := [name for name in self.stored.systems if name not in compared]:
            notes.append(f"This run lacks the baseline's systems {listing(gone)}.")
        version = signature_fields(self.stored.signatures.get("noise", "")).get("noise")
        if version not in (None, str(NOISE_VERSION)):
            notes.append(
                f"The baseline has noise version {version}, whose bytes differ from those of "
                f"version {NOISE_VERSION}. Types are compared by name."
            )
        return checks, notes

    def default_metrics(self, results: Results) -> list[Metric]:
        qualities = (it for it in results.metrics if it.is_quality)
        return [metrics.TER_CHANGED, metrics.BROKEN, *qualities]

    def _metrics(self, results: Results, names: Sequence[str], notes: list[str]) -> list[Metric]:
        wanted = [it for it in results.metrics if it.name in names] or self.default_metrics(results)
        stored = {figure.metric for figure in self.stored.scores}
        now = {metric.name for metric in results.metrics}
        if new := [metric.name for metric in wanted if metric.name not in stored]:
            if names:
                raise TooLittleShared(f"it has no {listing(new)}")
            notes.append(f"Not compared, since the baseline lacks them: {listing(new)}.")
        qualities = {
            *(it.name for it in metrics.BUILT_IN if it.is_quality),
            *self.stored.own_metrics,
        }
        if gone := sorted(stored & qualities - now):
            notes.append(f"Not compared, since this run lacks them: {listing(gone)}.")
        for name in {"ter", *(metric.counts for metric in wanted)} & results.signatures.keys():
            now_used = _without_version(results.signatures[name])
            used = _without_version(self.stored.signatures.get(name, now_used))
            if used != now_used:
                raise TooLittleShared(f"its {name} was scored with {used}, and now {now_used}")
        return [metric for metric in wanted if metric.name in stored]

    def _checks(
        self, results: Results, counts: SentenceCounts, chosen: list[Metric], notes: list[str]
    ) -> list[Check]:
        assert self.counts
        old, new = _shared_sentences(self.counts, counts, notes)
        sizes = len(self.counts), len(counts)
        noises = shared_noises(old.noises, new.noises, notes)
        same = {
            role: own == old.hashes[role] for role, own in new.hashes.items() if role in old.hashes
        }
        for role, is_same in same.items():
            if role != ITEMS and not is_same.all():
                _require_enough(int(is_same.sum()), sizes, f"sentences have the same {role} text")
                notes.append(f"Not compared where the {role} text changed: {(~is_same).sum():,}.")
        if changed := int((~same[ITEMS]).sum()):
            notes.append(f"Kept items are not compared where the terms changed: {changed:,}.")
        noises = _with_changes(noises, old, new, notes)
        places = {name: [at] for at, name in enumerate([CLEAN, *noises])}
        types = [it.name for it in new.noises if it.kind == "type" and it.name in noises]
        if len(types) > 1:
            places[MEAN] = [places[name][0] for name in types]

        tests, pairs, shapes = list[Test](), {}, []
        for system in results.systems:
            other = self.counterpart(system)
            for metric in chosen:
                mask = _mask(metric, [CLEAN, *noises], same, len(new))
                pairs[system, metric.counts] = (
                    _per_variant(old, other, metric, noises) * mask,
                    _per_variant(new, system, metric, noises) * mask,
                )
                own = (it for it in places.items() if it[0] != CLEAN or metric.is_quality)
                tests += (Test(system, noise, metric, columns) for noise, columns in own)
            if REFERENCES not in same:
                shapes.append(_shape(system, old.counts[other][SHAPE], new.counts[system][SHAPE]))
        if shapes:
            notes.append("Without references in both runs, clean quality is only roughly checked.")
        outcomes = permutation_test(tests, pairs, counts.seed)
        return [*shapes, *(loss_check(outcome, self.stored.path) for outcome in outcomes)]


def loss_check(outcome: Outcome, path: str) -> Check:
    (system, noise, metric, _), before, now, p = outcome
    is_worse = p < LEVEL and (now < before) == metric.higher_is_better
    message = f"{system!r}: {metric.name} is {now:.4g} on {noise}, "
    verdict = "worse than" if is_worse else "better than"
    message += verdict if p < LEVEL else "not significantly different from"
    message += f" the {before:.4g} in {path} (p = {max(p, 0.0005):.2g})"
    name = f"{metric.name} on {noise} is no worse than the baseline's"
    return Check(system, name, not is_worse, message, now, before, p)


def shared_noises(old: Sequence[Noise], new: Sequence[Noise], notes: list[str]) -> list[str]:
    """Return the noises that both runs made with the same settings. The seed may differ."""
    before, now = (
        {it.name: (it.kind, _settings(it.signature)) for it in each if it.kind != "clean"}
        for each in (old, new)
    )
    if len({signature_fields(it.signature).get("noise") for it in (*old, *new)} - {None}) > 1:
        for each in filter(None, (before.get("robust"), now.get("robust"))):
            each[1].update(types="robust", always="")  # a new noise version may change this set
    shared = [name for name in now if now[name] == before.get(name)]
    others = {
        "the baseline lacks them": [it.name for it in new[1:] if it.name not in before],
        "this run lacks them": [it.name for it in old[1:] if it.name not in now],
        "their settings differ": [name for name in now if name in before and name not in shared],
    }
    extra = {it.name for it in (*old, *new) if it.kind == "baseline"}
    shown = {why: [name for name in names if name not in extra] for why, names in others.items()}
    notes += (f"Not compared, since {why}: {listing(it)}." for why, it in shown.items() if it)
    rates = {it.name for it in (*old, *new) if it.kind == "rate"}  # they are only points of a plot
    sides = (before.keys() - extra or before.keys(), now.keys() - extra)
    _require_most(set(shared) - rates, *(side - rates for side in sides))
    return shared


def _require_most(shared: Collection[str], *sides: Collection[str]) -> None:
    if not shared or 2 * len(shared) < min(map(len, sides)):
        raise TooLittleShared(
            f"only {len(shared)} of its {len(sides[0])} noises can be compared with this run's"
        )


def _settings(signature: str) -> dict[str, str]:
    """Return what decides the kind and the amount of a noise, whatever its version and seed."""
    fields = signature_fields(signature)
    fields["lang"] = fields.get("lang", "").partition("@")[0]
    return {name: it for name, it in fields.items() if name not in _INCIDENTAL}


def _without_version(signature: str) -> str:
    return re.sub(r"\|version:[^|]*", "", signature)


def _shared_sentences(
    old: SentenceCounts, new: SentenceCounts, notes: list[str]
) -> tuple[SentenceCounts, SentenceCounts]:
    _, before, now = np.intersect1d(old.hashes[SOURCE], new.hashes[SOURCE], return_indices=True)
    if len(now) < max(len(old), len(new)):
        notes.append(
            f"Compared on the {len(now):,} sentences that both runs have; {len(new) - len(now):,} "
            f"were added and {len(old) - len(now):,} removed."
        )
    _require_enough(len(now), (len(old), len(new)), "sentences are in both runs")
    return old.of_rows(before.tolist()), new.of_rows(now.tolist())


def _require_enough(shared: int, sizes: Sequence[int], what: str) -> None:
    if shared < min(ENOUGH_SENTENCES, max(sizes) / 2):
        raise TooLittleShared(f"only {shared:,} of {max(sizes):,} {what}")


def _with_changes(
    noises: list[str], old: SentenceCounts, new: SentenceCounts, notes: list[str]
) -> list[str]:
    """Leave out the noises that changed no line in one of the runs."""
    changed = [[it.changed()[:, it.place(name)].any() for it in (old, new)] for name in noises]
    kept = [name for name, both in zip(noises, changed, strict=True) if all(both)]
    if idle := [name for name in noises if name not in kept]:
        notes.append(f"Not compared, since they changed no line: {listing(idle)}.")
    if not kept:
        raise TooLittleShared("noise changed no line in both runs")
    _require_most(kept, [name for name, both in zip(noises, changed, strict=True) if any(both)])
    return kept


def _per_variant(counts: SentenceCounts, system: str, metric: Metric, noises: list[str]) -> Floats:
    places = [0, *map(counts.place, noises)]
    variants = np.array([counts.noises[at].variants for at in places])[:, None]
    own: Floats = counts.counts[system][metric.counts][:, places].astype(np.float32) / variants
    return own


def _mask(
    metric: Metric, noises: list[str], same: dict[str, NDArray[np.bool_]], size: int
) -> NDArray[np.bool_]:
    """Return, by sentence and noise, whether the texts that the metric reads are unchanged."""
    everywhere = np.ones(size, bool)
    role = ITEMS if metric.counts == metrics.KEPT.counts else REFERENCES
    rows = same.get(role, everywhere) if metric.is_quality or metric.needs_quality else everywhere
    columns = [rows & same.get(f"real {noise}", everywhere) for noise in noises]
    return np.stack(columns, axis=1)[..., None]


def _shape(system: str, old: Floats, new: Floats) -> Check:
    """Without references, only a gross change in the clean translations shows a loss."""
    before, now = old[:, 0].mean(axis=0), new[:, 0].mean(axis=0)
    problem = next(_gross_changes(before, now), None)
    message = f"{system!r} {problem or 'writes clean translations of about the same shape'}"
    return Check(system, "clean translations look like the baseline's", not problem, message)


def _gross_changes(before: Floats, now: Floats) -> Iterator[str]:
    if now[2] > before[2] + _MOST_NEW_COPIES:
        yield f"copies {now[2]:.0%} of the clean sentences, and the baseline {before[2]:.0%}"
    if not _LEAST_LENGTH * before[0] <= now[0] <= before[0] / _LEAST_LENGTH:
        yield f"writes {now[0]:.0f} characters a sentence, and the baseline {before[0]:.0f}"
    if now[1] < _LEAST_CAPITALS * before[1] and before[1] > _LEAST_CAPITALS:
        yield f"writes {now[1]:.1f} capitals a sentence, and the baseline {before[1]:.1f}"
