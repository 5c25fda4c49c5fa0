"""The bootstrap over sentences: resampled sums, percentile intervals and the paired test.

A *draw* of a figure is an array: its value on the test set, then its value on each resample. Two
draws made with one seed are paired, since they saw the same sentences in every resample.
"""

import math
from collections.abc import Callable, Mapping
from typing import NamedTuple, TypeVar

import numpy as np

from fastnoise.metrics.ngrams import Floats

LEVEL = 0.05
_WEIGHTS_AT_ONCE = 1 << 20
_ROUNDING_ERROR = 1e-9

Key = TypeVar("Key")


class Score(NamedTuple):
    """A figure with its 95% interval; NaN where the figure is not defined."""

    value: float
    low: float
    high: float


class Comparison(NamedTuple):
    """A difference between two systems with its 95% interval and two-sided p-value."""

    difference: float
    low: float
    high: float
    p: float

    @property
    def significant(self) -> bool:
        return self.p < LEVEL


def resampled_sums(counts: Mapping[Key, Floats], resamples: int, seed: int) -> dict[Key, Floats]:
    """Sum arrays over their first axis, the sentences: once as they are, then once a resample."""

    def weights(bits: np.random.PCG64, rows: int, sentences: int) -> Floats:
        picks = (bits.random_raw((rows, sentences)) % np.uint64(sentences)).astype(np.int64)
        return np.array([np.bincount(row, minlength=sentences) for row in picks], np.float64)

    return _weighted_sums(counts, resamples, seed, weights)


def half_sums(counts: Mapping[Key, Floats], rounds: int, seed: int) -> dict[Key, Floats]:
    """The same over all sentences, and then over random halves, for a permutation test."""

    def weights(bits: np.random.PCG64, rows: int, sentences: int) -> Floats:
        return (bits.random_raw((rows, sentences)) >> np.uint64(63)).astype(np.float64)

    return _weighted_sums(counts, rounds, seed, weights)


def _weighted_sums(
    counts: Mapping[Key, Floats],
    rounds: int,
    seed: int,
    draw: Callable[[np.random.PCG64, int, int], Floats],
) -> dict[Key, Floats]:
    sentences = len(next(iter(counts.values())))
    sums = {name: np.empty((rounds + 1, *each.shape[1:])) for name, each in counts.items()}
    for name, each in counts.items():
        sums[name][0] = each.sum(axis=0)
    # numpy promises that raw bits stay the same across versions, but not its sampling methods.
    bits = np.random.PCG64(seed)
    step = max(1, _WEIGHTS_AT_ONCE // sentences)
    for start in range(1, rounds + 1, step):
        rows = min(step, rounds + 1 - start)
        weights = draw(bits, rows, sentences)
        for name, each in counts.items():
            sums[name][start : start + rows] = np.tensordot(weights, each, axes=1)
    return sums


def interval(draw: Floats) -> Score:
    resampled = draw[1:][~np.isnan(draw[1:])]
    if math.isnan(draw[0]) or not len(resampled):
        return Score(float(draw[0]), math.nan, math.nan)
    # As np.quantile, which takes five times as long.
    places = np.arange(len(resampled))
    ends = np.array([LEVEL / 2, 1 - LEVEL / 2]) * places[-1]
    low, high = np.interp(ends, places, np.sort(resampled))
    return Score(float(draw[0]), float(low), float(high))


def paired_test(differences: Floats) -> Comparison:
    """Test a draw of differences against 0. The p-value is the level whose interval reaches 0."""
    differences = np.where(np.abs(differences) < _ROUNDING_ERROR, 0.0, differences)
    if math.isnan(differences[0]):
        return Comparison(math.nan, math.nan, math.nan, math.nan)
    resampled = differences[1:][~np.isnan(differences[1:])]
    rarer_side = min(int((resampled <= 0).sum()), int((resampled >= 0).sum()))
    return Comparison(*interval(differences), min(1.0, 2 * (rarer_side + 1) / (len(resampled) + 1)))
