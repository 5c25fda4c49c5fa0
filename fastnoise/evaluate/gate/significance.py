"""Which losses against a baseline are significant, among many tests at once.

If two systems are equally good, swapping their outputs for a sentence changes nothing but luck. So
the outputs of random halves of the sentences are swapped many times, and each time the largest
standardised difference of all tests is noted. A test's p-value is the share of those rounds whose
largest difference reaches its own (the max-T permutation test of Westfall and Young). That
corrects for the number of tests, and loses less power than Bonferroni where they are correlated.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from fastnoise.evaluate.scoring.counts import mean_of
from fastnoise.evaluate.scoring.metric import Metric
from fastnoise.metrics.bootstrap import half_sums
from fastnoise.metrics.ngrams import Floats, ratio

ROUNDS = 1999
_ROUNDING_ERROR = 1e-4  # stored counts have single precision


class Test(NamedTuple):
    """`places` are the columns of the counts whose figures are averaged."""

    system: str
    noise: str
    metric: Metric
    places: Sequence[int]


class Outcome(NamedTuple):
    test: Test
    before: float
    now: float
    p: float


Pairs = Mapping[tuple[str, str], tuple[Floats, Floats]]
"""By system and name, the baseline's counts and the new ones, for the same sentences."""


def permutation_test(tests: Sequence[Test], pairs: Pairs, seed: int) -> list[Outcome]:
    """Return the outcome of each test whose figures are defined."""
    moved = half_sums({key: new - old for key, (old, new) in pairs.items()}, ROUNDS, seed)
    figures: dict[tuple[str, str], list[Floats]] = {}
    rows = []
    for test in tests:
        key = test.system, test.metric.name
        if key not in figures:
            swapped = moved[test.system, test.metric.counts].copy()
            swapped[0] = 0  # the first round is what was observed
            old, new = (each.sum(axis=0) for each in pairs[test.system, test.metric.counts])
            # Sums of differences can miss 0 by a rounding error, which BLEU would take for a match.
            sums = ((old + swapped).round(6), (new - swapped).round(6))
            figures[key] = list(map(test.metric.score, sums))
        before, now = (mean_of(each, test.places) for each in figures[key])
        if np.isfinite(before[0] + now[0]):
            rows.append((test, float(before[0]), float(now[0]), np.nan_to_num(now - before)))
    if not rows:
        return []
    sizes = np.abs([differences for *_, differences in rows])
    sizes[sizes < _ROUNDING_ERROR] = 0
    standard = ratio(sizes, np.sqrt((sizes**2).mean(axis=1, keepdims=True)))
    largest = standard.max(axis=0)
    return [
        Outcome(test, before, now, float((largest >= own - 1e-9).mean()))
        for (test, before, now, _), own in zip(rows, standard[:, 0], strict=True)
    ]
