"""Limits on a system's figures, for users' own CI."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from fastnoise.errors import UsageError
from fastnoise.evaluate.results import Results
from fastnoise.evaluate.sets import MEAN, NoisySets


class Limit(NamedTuple):
    """The most that a metric may be on one noise, or on the headline noise if that is None."""

    metric: str
    noise: str | None
    most: float


def check_limits(limits: Sequence[Limit], sets: NoisySets, has_references: bool) -> None:
    """Refuse, before any translating, a limit on a figure that will not exist."""
    noises = [column.name for column in sets.columns[1:]] + [MEAN] * bool(sets.names("type"))
    for limit in limits:
        if limit.metric == "bleu-drop" and not has_references:
            raise UsageError("--max-bleu-drop needs --reference.")
        if limit.noise and limit.noise not in noises:
            raise UsageError(f"No noise is named {limit.noise!r}; use {', '.join(noises)}.")


def breaches(results: Results, limits: Sequence[Limit]) -> Iterator[str]:
    """A phrase for each figure that is over its limit."""
    for system in results.systems:
        for metric, named, most in limits:
            noise = named or results.headline
            value = results.score(system, noise, metric).value
            if round(value, 9) > most:
                yield f"{system!r} has {metric} {value:.6g} on {noise}, over the limit of {most:g}"
