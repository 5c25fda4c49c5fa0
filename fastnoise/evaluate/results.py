"""The outcome of an evaluation: every figure with its interval, and tests between systems."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field

from fastnoise.errors import UsageError
from fastnoise.evaluate.examples import EmptyTranslation, Example
from fastnoise.evaluate.sets import CLEAN, MEAN
from fastnoise.metrics.bootstrap import Comparison, Score, interval, paired_test
from fastnoise.metrics.ngrams import Floats, ratio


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

    @property
    def noises(self) -> list[str]:
        """Every noise but `clean`, in the order of the tables."""
        return [*self.types, *([MEAN] if self.types else []), *self.real, *self.rates]

    @property
    def headline(self) -> str:
        """The noise that sums a system up: the mean over types, or else the first real set."""
        return MEAN if self.types else self.real[0]

    @property
    def has_references(self) -> bool:
        return (self.systems[0], CLEAN, "bleu") in self._draws

    def score(self, system: str, noise: str, metric: str = "10nt-ter") -> Score:
        return interval(self._draw(system, noise, metric))

    def compare(
        self, system: str, baseline: str, noise: str, metric: str = "10nt-ter"
    ) -> Comparison:
        """The system's figure less the baseline's, with a paired bootstrap over sentences."""
        return paired_test(self._draw(system, noise, metric) - self._draw(baseline, noise, metric))

    def gain(self, system: str, baseline: str, noise: str) -> Comparison | None:
        """The percentage of the baseline's 10NT-TER that the system removes; None if that is 0."""
        own, base = (self._draw(name, noise, "10nt-ter") for name in (system, baseline))
        if base[0] == 0:
            return None
        gain = interval(100 * ratio(base - own, base, otherwise=math.nan))
        return Comparison(*gain, self.compare(system, baseline, noise).p)

    def __iter__(self) -> Iterator[tuple[str, str, str]]:
        """The system, noise and metric of every figure."""
        return iter(self._draws)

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
