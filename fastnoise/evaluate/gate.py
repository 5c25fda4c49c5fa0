"""Limits on a system's figures, for users' own CI."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from fastnoise.evaluate.results import Results


class Limit(NamedTuple):
    """The most that a metric may be on one noise, or on the headline noise if that is None."""

    metric: str
    noise: str | None
    most: float


def breaches(results: Results, limits: Sequence[Limit]) -> Iterator[str]:
    """A phrase for each figure that is over its limit."""
    for system in results.systems:
        for metric, named, most in limits:
            noise = named or results.headline
            value = results.score(system, noise, metric).value
            if round(value, 9) > most:
                yield f"{system!r} has {metric} {value:.6g} on {noise}, over the limit of {most:g}"
