"""What a system must keep to in CI: limits on its figures, and a baseline."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from fastnoise.corpus.io.source import Path
from fastnoise.errors import UsageError
from fastnoise.evaluate.gate.baseline import Baseline
from fastnoise.evaluate.gate.checks import Check, GateResult
from fastnoise.evaluate.gate.older_baseline import OlderBaseline
from fastnoise.evaluate.results import Results
from fastnoise.evaluate.scoring.counts import SOURCE
from fastnoise.evaluate.scoring.metric import BUILT_IN, KEPT, UNCHANGED, Metric
from fastnoise.evaluate.sets import CLEAN, MEAN, NoisySets
from fastnoise.evaluate.stored import Stored
from fastnoise.evaluate.texts import Hashes


class Limit(NamedTuple):
    """The most or the least that a metric may be on one noise.

    Without a `noise`, `most` is for the mean over the types, or else the first real text, and
    `least` is for clean text and for every noise. `most` counts only the lines that noise changed.
    """

    metric: str
    noise: str | None
    most: float = math.inf
    least: float = -math.inf


class Gate:
    """`earlier` is a stored result, the baseline. `metrics` narrows what is compared with it."""

    def __init__(
        self, limits: Sequence[Limit] = (), earlier: Path | None = None, metrics: Sequence[str] = ()
    ) -> None:
        self._limits, self._metrics = limits, metrics
        self._baseline: Baseline | None = None
        if earlier is not None:
            stored = Stored.load(earlier)
            self._baseline = Baseline(stored) if stored.by_sentence else OlderBaseline(stored)

    def __bool__(self) -> bool:
        """Whether it has anything to check."""
        return bool(self._limits or self._baseline)

    @property
    def sentences(self) -> Hashes | None:
        """The hashes of the baseline's sentences."""
        counts = self._baseline.counts if self._baseline else None
        return counts.hashes[SOURCE] if counts else None

    def prepare(self, sets: NoisySets) -> None:
        """Add any noise to the sets that the baseline needs."""
        if self._baseline:
            self._baseline.prepare(sets)

    def check(self, sets: NoisySets, systems: Sequence[str], metrics: Sequence[Metric]) -> None:
        """Refuse, before any translating, a gate on a figure that will not exist."""
        known = {metric.name: metric for metric in metrics}
        for name in {*self._metrics, *(limit.metric for limit in self._limits)} - set(known):
            if name.partition("-")[0] == KEPT.name and any(it.name == name for it in BUILT_IN):
                items = name.partition("-")[2] or "placeholders, tags, numbers, URLs or terms"
                raise UsageError(f"A gate on {name} cannot work, since the source has no {items}.")
            if any(metric.name == name for metric in BUILT_IN):
                raise UsageError(f"A gate on {name} needs --reference.")
            raise UsageError(f"No metric is named {name!r}; there are {', '.join(known)}.")
        noisy = [column.name for column in sets.noises] + ([MEAN] if sets.names("type") else [])
        for limit in self._limits:
            noises = [CLEAN, *noisy] if known[limit.metric].is_quality else noisy
            if limit.noise and limit.noise not in noises:
                raise UsageError(f"No noise is named {limit.noise!r}; use {', '.join(noises)}.")
        if self._baseline:
            for system in systems:
                self._baseline.counterpart(system)

    def judge(self, results: Results) -> GateResult:
        checks, notes = [*self._translates(results), *self._within_limits(results)], list[str]()
        if self._baseline:
            compared, notes = self._baseline.compare(results, self._metrics)
            checks += compared
        return GateResult(checks, notes)

    def failures(self, results: Results) -> list[str]:
        """Return a phrase for each reason to fail. With nothing to check, there is none."""
        return [check.message for check in self.judge(results).failed] if self else []

    def _translates(self, results: Results) -> Iterator[Check]:
        # Against a baseline alone, the references show whether a copy is worse than it was.
        differ = results.languages_differ
        must_translate = differ == "by their codes" or (differ and self._limits)
        for system in results.systems:
            copies = results.copies.get(system) if must_translate else None
            problem = results.mute.get(system) or copies
            message = f"{system!r} {problem or 'is not mostly empty, constant or a copy'}"
            yield Check(system, "translates its input", not problem, message)

    def _within_limits(self, results: Results) -> Iterator[Check]:
        known = {metric.name: metric for metric in results.metrics}
        for system in results.systems:
            for limit in self._limits:
                if limit.least > -math.inf:
                    every = [CLEAN] if known[limit.metric].is_quality else []
                    every += (noise for noise in results.noises if noise != MEAN)
                    for noise in [limit.noise] if limit.noise else every:
                        yield from _floor(results, system, noise, limit)
                if limit.most < math.inf:
                    yield _ceiling(results, system, known.get(limit.metric), limit)


def _floor(results: Results, system: str, noise: str, limit: Limit) -> Iterator[Check]:
    value = results.score(system, noise, limit.metric).value
    if limit.noise or not math.isnan(value):
        holds = round(value, 9) >= limit.least
        message = f"{system!r}: {limit.metric} is {value:.4g} on {noise}, "
        message += f"{'not under' if holds else 'under'} the floor of {limit.least:g}"
        name = f"{limit.metric} on {noise} is at least {limit.least:g}"
        yield Check(system, name, holds, message, value, limit.least)


def _ceiling(results: Results, system: str, metric: Metric | None, limit: Limit) -> Check:
    noise, counts = limit.noise or results.headline, results._counts
    value, lines = results.score(system, noise, limit.metric).value, ""
    name = f"{limit.metric} on {noise} is at most {limit.most:g}"
    if counts and metric and noise != CLEAN and metric is not UNCHANGED:
        changed = counts.on_changed_lines(system, noise, metric)
        if not counts.changed()[:, counts.places()[noise]].any():
            message = f"{system!r} has no {limit.metric} on {noise}, since noise changed no line"
            return Check(system, name, False, message, None, limit.most)
        if abs(changed - value) > 1e-9:
            value, lines = changed, " (counting only the lines that noise changed)"
    holds = round(value, 9) <= limit.most
    message = f"{system!r}: {limit.metric} is {value:.4g} on {noise}, "
    message += f"{'within' if holds else 'over'} the limit of {limit.most:g}{lines}"
    return Check(system, name, holds, message, value, limit.most)
