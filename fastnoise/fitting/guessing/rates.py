"""How often clean text has a mark or a capital, and where the log has lost one."""

import numpy as np
from numpy.random import Generator

_PRIOR = 3


def rates(groups: np.ndarray, has: np.ndarray, size: int) -> np.ndarray:
    """Return the rate of `has` in each group, smoothed towards the overall rate."""
    usual = (has.sum() + 0.01) / (len(has) + 0.02)
    totals = np.bincount(groups, minlength=size)
    return np.asarray(
        (np.bincount(groups[has], minlength=size) + _PRIOR * usual) / (totals + _PRIOR)
    )


def draw_lost(
    expected: np.ndarray, has: np.ndarray, chance: Generator, doubt: float = 1
) -> np.ndarray:
    """Draw the places that lost a mark or capital, given its probability in clean text at each.

    Clean text also lacks some, so only as many are drawn as the log is short of.
    """
    lost = expected * max(1 - doubt * (has.sum() + 1) / (expected.sum() + 1), 0)
    return np.asarray(~has & (chance.random(len(has)) * (lost + 1 - expected) < lost))
