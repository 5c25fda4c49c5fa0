"""How figures are written, in every format."""

import math
from collections.abc import Sequence

from fastnoise.evaluate.sets import MEAN, SYNTHETIC
from fastnoise.metrics.bootstrap import Comparison, Score

UNDEFINED = "n/a"


def number(value: float, signed: bool = False, decimals: int = 1) -> str:
    if math.isnan(value):
        return UNDEFINED
    sign = "+" if signed and round(value, decimals) else ""
    return f"{value:{sign}z.{decimals}f}"


def with_interval(figure: Score | Comparison, signed: bool = False, decimals: int = 1) -> str:
    if math.isnan(figure[0]):
        return UNDEFINED
    low, high = (number(end, decimals=decimals) for end in figure[1:3])
    return f"{number(figure[0], signed, decimals)} [{low}, {high}]"


def p_value(p: float) -> str:
    if math.isnan(p):
        return UNDEFINED
    return "1" if p == 1 else f"{p:.3f}" if p >= 0.001 else f"{p:.0e}"


def count(amount: int, noun: str) -> str:
    return f"{amount:,} {noun}{'' if amount == 1 else 's'}"


def joined(phrases: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(phrases[:-1]), *phrases[-1:]]))


def where(noise: str) -> str:
    """Say "on real text" for a real text's name, and "with synthetic noise" for the types."""
    if noise in (MEAN, SYNTHETIC):
        return "with synthetic noise"
    return "on real text" if noise == "real" else f"on real text ({noise})"
