"""How often clean text has a mark or a capital, and where the log has lost one."""

import numpy as np
from numpy.random import Generator

_PRIOR = 3


def rates(groups: np.ndarray, has: np.ndarray, size: int) -> np.ndarray:
    """Return the share of each group's places that have it. A small group takes after all."""
    usual = (has.sum() + 0.01) / (len(has) + 0.02)
    totals = np.bincount(groups, minlength=size)
    return np.asarray(
        (np.bincount(groups[has], minlength=size) + _PRIOR * usual) / (totals + _PRIOR)
    )


def draw_lost(
    expected: np.ndarray, has: np.ndarray, chance: Generator, doubt: float = 1
) -> np.ndarray:
    """Draw the places that have lost it, given the chance that clean text has it in each.

    Clean text too goes without some, so only as many are drawn as the log has too few.
    """
    lost = expected * max(1 - doubt * (has.sum() + 1) / (expected.sum() + 1), 0)
    return np.asarray(~has & (chance.random(len(has)) * (lost + 1 - expected) < lost))
