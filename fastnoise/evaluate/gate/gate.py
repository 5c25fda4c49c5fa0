"""What a system must keep to in users' own CI: limits on its figures, and an earlier result."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from fastnoise.corpus.io.source import Path
from fastnoise.errors import UsageError
from fastnoise.evaluate.gate.baseline import Earlier
from fastnoise.evaluate.results import Results
from fastnoise.evaluate.scoring.metric import BUILT_IN, TER_10NT, Metric
from fastnoise.evaluate.sets import MEAN, NoisySets


class Limit(NamedTuple):
    """The most that a metric may be on one noise, or on the headline noise if that is None."""

    metric: str
    noise: str | None
    most: float


class Gate:
    """`earlier` is a stored result, against which no system may lose on any of `metrics`."""

    def __init__(
        self, limits: Sequence[Limit] = (), earlier: Path | None = None, metrics: Sequence[str] = ()
    ) -> None:
        self._limits = limits
        self._earlier = None if earlier is None else Earlier(earlier)
        self._metrics = metrics or [TER_10NT.name]

    def check(self, sets: NoisySets, systems: Sequence[str], metrics: Sequence[Metric]) -> None:
        """Refuse, before any translating, a gate on a figure that will not exist."""
        names = [metric.name for metric in metrics]
        for name in {*self._metrics, *(limit.metric for limit in self._limits)} - set(names):
            if any(metric.name == name for metric in BUILT_IN):
                raise UsageError(f"A gate on {name} needs --reference.")
            raise UsageError(f"No metric is named {name!r}; there are {', '.join(names)}.")
        noises = [column.name for column in sets.columns[1:]] + [MEAN] * bool(sets.names("type"))
        for limit in self._limits:
            if limit.noise and limit.noise not in noises:
                raise UsageError(f"No noise is named {limit.noise!r}; use {', '.join(noises)}.")
        if self._earlier:
            self._earlier.check(sets, systems, self._metrics)

    def failures(self, results: Results) -> list[str]:
        """A phrase for each reason to fail. With nothing to keep to, there is none."""
        if not self._limits and not self._earlier:
            return []
        losses = self._earlier.losses(results, self._metrics) if self._earlier else ()
        return [*self._breaches(results), *losses, *_objections(results)]

    def _breaches(self, results: Results) -> Iterator[str]:
        for system in results.systems:
            for metric, named, most in self._limits:
                noise = named or results.headline
                value = results.score(system, noise, metric).value
                if round(value, 9) > most:
                    yield (
                        f"{system!r} has {metric} {value:.6g} on {noise}, "
                        f"over the limit of {most:g}"
                    )


def _objections(results: Results) -> Iterator[str]:
    """A phrase for each system that can pass no gate, whatever its figures."""
    for system, problem in results.mute.items():
        yield f"{system!r} {problem}"
    for system in results.stale:
        yield f"{system!r} no longer gives its kept answers (pass --fresh, or vouch with --depends)"
