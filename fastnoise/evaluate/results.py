"""The outcome of an evaluation: every figure with its interval, and tests between systems."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, NamedTuple

from fastnoise.errors import UsageError
from fastnoise.evaluate.diagnosis.causes import Cause
from fastnoise.evaluate.diagnosis.losses import Loss
from fastnoise.evaluate.diagnosis.normaliser import Normalised
from fastnoise.evaluate.examples import EmptyTranslation, Example, Worse
from fastnoise.evaluate.gate.checks import GateResult
from fastnoise.evaluate.scoring.counts import SentenceCounts
from fastnoise.evaluate.scoring.kept import KINDS
from fastnoise.evaluate.scoring.metric import BLEU, TER_10NT, Metric, metrics_for
from fastnoise.evaluate.scoring.scorer import Scored
from fastnoise.evaluate.sets import CLEAN, MEAN, Grid, NoisySets
from fastnoise.metrics.bootstrap import Comparison, Score, interval, paired_test
from fastnoise.metrics.ngrams import Floats, ratio


class Lines(NamedTuple):
    """All that is known of each line, for sentences.csv. The grids are like that of the sets."""

    sets: NoisySets
    references: Sequence[Sequence[str]]
    items: Grid
    errors: Grid
    scored: Mapping[str, Scored]
    normalised: Mapping[str, Grid]


@dataclass(frozen=True, eq=False, repr=False)
class Results:
    """Figures by system, noise and metric.

    A noise is `clean`, a type, `mean` (over the types), a real set's name or `rate=R`.
    """

    systems: list[str]
    types: list[str]
    real: list[str]
    rates: dict[str, float]
    sentences: int
    variants: int
    signatures: dict[str, str]
    examples: list[Example] = field(default_factory=list)
    empty: list[EmptyTranslation] = field(default_factory=list)
    reused: dict[str, int] = field(default_factory=dict)
    _draws: dict[tuple[str, str, str], Floats] = field(default_factory=dict)
    sampled_from: int | None = None
    """The sentences in the whole test set, if these are a sample."""
    floors: dict[str, Score] = field(default_factory=dict)
    """For a system that may vary, the 10NT-TER between two translations of clean lines."""
    remarks: dict[str, dict[str, int]] = field(default_factory=dict)
    """For each system, how many answers were refused, cut off and so on."""
    mute: dict[str, str] = field(default_factory=dict)
    """The systems that write nothing or always the same, each with a phrase that says which."""
    copies: dict[str, str] = field(default_factory=dict)
    """The systems that mostly copy their input, each with a phrase that says so."""
    source_lang: str | None = None
    target_lang: str | None = None
    languages_differ: Literal["by their codes", "by the references"] | None = None
    blank_lines: int = 0
    translated: dict[str, int] = field(default_factory=dict)
    """For each system and normaliser, the lines that were not `reused` from the cache."""
    causes: list[Cause] = field(default_factory=list)
    losses: list[Loss] = field(default_factory=list)
    worse: list[Worse] = field(default_factory=list)
    normalised: dict[str, Normalised] = field(default_factory=dict)
    """By the names of the systems that stand behind a normaliser."""
    slices: dict[str, dict[str, "Results"]] = field(default_factory=dict)
    """By a field and its value, the figures of those sentences."""
    to_harden: dict[str, str] = field(default_factory=dict)
    """The model of each system that `fastnoise harden` can train."""
    hardened: list[str] = field(default_factory=list)
    """The systems that it has trained already."""
    gate: GateResult | None = None
    _texts_with_blanks: str = ""
    """The signature of the texts as an older baseline has it."""
    _counts: SentenceCounts | None = None
    _lines: Lines | None = None
    _own_metrics: dict[str, bool] = field(default_factory=dict)
    _files: list[str] = field(default_factory=list)
    """The files that were read, which no report may replace."""

    @property
    def noises(self) -> list[str]:
        """Every noise but `clean`, in the order of the tables."""
        return [*self.types, *([MEAN] if self.types else []), *self.real, *self.rates]

    @property
    def headline(self) -> str:
        """What a limit is for by default: the mean over types, or else the first real text."""
        return MEAN if self.types else self.real[0]

    @property
    def has_references(self) -> bool:
        return (self.systems[0], CLEAN, BLEU.name) in self._draws

    @property
    def leading(self) -> list[str]:
        """The noises that a verdict speaks of: real text first, then the mean over the types."""
        return [*self.real, MEAN] if self.types else self.real

    @cached_property
    def metrics(self) -> list[Metric]:
        present = {metric for _, _, metric in self}
        every = metrics_for(self.has_references, self._own_metrics, KINDS)
        return [metric for metric in every if metric.name in present]

    def has(self, metric: Metric) -> bool:
        return any(each.name == metric.name for each in self.metrics)

    def score(self, system: str, noise: str, metric: str = TER_10NT.name) -> Score:
        if (key := (system, noise, metric)) not in self._scores:
            self._scores[key] = interval(self._draw(*key))
        return self._scores[key]

    @cached_property
    def _scores(self) -> dict[tuple[str, str, str], Score]:
        return {}

    def compare(
        self, system: str, baseline: str, noise: str, metric: str = TER_10NT.name
    ) -> Comparison:
        """The system's figure less the baseline's, with a paired bootstrap over sentences."""
        return paired_test(self._draw(system, noise, metric) - self._draw(baseline, noise, metric))

    def gain(self, system: str, baseline: str, noise: str) -> Comparison | None:
        """The percentage of the baseline's 10NT-TER that the system removes; None if that is 0."""
        own, base = (self._draw(name, noise, TER_10NT.name) for name in (system, baseline))
        if not base[0] > 0:
            return None
        gain = interval(100 * ratio(base - own, base, otherwise=math.nan))
        return Comparison(*gain, self.compare(system, baseline, noise).p)

    def __iter__(self) -> Iterator[tuple[str, str, str]]:
        """The system, noise and metric of every figure."""
        return iter(self._draws)

    def __getstate__(self) -> dict[str, Any]:
        """The metrics hold functions, and the lines the open corpus."""
        return {name: it for name, it in vars(self).items() if name not in ("metrics", "_lines")}

    def __setstate__(self, state: dict[str, Any]) -> None:
        """A pickle may lack the fields that have defaults."""
        vars(self).update(vars(Results([], [], [], {}, 0, 0, {})) | state)

    def __repr__(self) -> str:
        return f"<Results of {self.systems} on {self.noises}>"

    def _draw(self, system: str, noise: str, metric: str) -> Floats:
        key = (system, noise, metric)
        if key not in self._draws:
            for depth, role in enumerate(("system", "noise", "metric")):
                choices = dict.fromkeys(k[depth] for k in self if k[:depth] == key[:depth])
                if key[depth] not in choices:
                    raise UsageError(f"No {role} {key[depth]!r} here; use {', '.join(choices)}.")
        return self._draws[key]
