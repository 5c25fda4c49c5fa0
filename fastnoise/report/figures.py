"""How metrics are named and figures are written, in every format."""

import math
from typing import NamedTuple

from fastnoise.metrics.bootstrap import Comparison, Score

UNDEFINED = "n/a"


class Metric(NamedTuple):
    label: str
    meaning: str
    higher_is_better: bool = False


METRICS = {
    "10nt-ter": Metric(
        "10NT-TER",
        "Mean TER between the translations of noisy and clean sentences; 0 is no change.",
    ),
    "bleu": Metric("BLEU", "Against the references. Higher is better.", True),
    "bleu-drop": Metric("BLEU drop", "BLEU on clean input less BLEU on noisy input."),
    "chrf": Metric("chrF", "Against the references. Higher is better.", True),
    "chrf-drop": Metric("chrF drop", "chrF on clean input less chrF on noisy input."),
    "robust": Metric("ROBUST", "Noisy BLEU as a percentage of clean BLEU, at most 100.", True),
    "consis": Metric(
        "CONSIS",
        "BLEU between the clean and the noisy translations, as the harmonic mean of both ways.",
        True,
    ),
    "10nt-ter-pooled": Metric(
        "Pooled 10NT-TER", "All edits over all words, so that long sentences weigh more."
    ),
    "identical": Metric(
        "Identical translations, %",
        "The percentage of variants translated exactly as the clean sentence is.",
        True,
    ),
    "unchanged": Metric(
        "Unchanged variants, %",
        "The percentage of variants that the noise could not change. They score a free 0.",
    ),
}


def number(value: float, signed: bool = False) -> str:
    if math.isnan(value):
        return UNDEFINED
    return f"{value:+z.1f}" if signed and round(value, 1) else f"{value:z.1f}"


def with_interval(figure: Score | Comparison, signed: bool = False) -> str:
    value, low, high = figure[:3]
    if math.isnan(value):
        return UNDEFINED
    return f"{number(value, signed)} [{number(low)}, {number(high)}]"


def p_value(p: float) -> str:
    if math.isnan(p):
        return UNDEFINED
    return "1" if p == 1 else f"{p:.3f}" if p >= 0.001 else f"{p:.0e}"


def count(amount: int, noun: str) -> str:
    return f"{amount:,} {noun}{'' if amount == 1 else 's'}"
