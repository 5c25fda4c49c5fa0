"""How errors are distributed over lines. Some people type with care and some in haste.

A few paces (multipliers of the error rate) are tried on the sample's clean lines. Expectation
maximisation then chooses their shares so that the histogram of errors per line matches the real
text. Last, all paces are scaled so that the total number of errors is right.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from statistics import fmean
from typing import Any

from fastnoise.fitting.habits import Group, Line
from fastnoise.fitting.measures import count_errors
from fastnoise.fitting.spelling import Spelling
from fastnoise.noise.rules_check import FASTEST_PACE

Style = dict[str, Any]
Simulate = Callable[[list[Style], Sequence[str]], list[str]]
"""Makes noise for some lines with the tables that are being fitted, and these styles."""

_PACES: list[Style] = [
    *({"pace": pace} for pace in (0, 0.3, 0.7, 1.4, 2.8, 6)),
    *({"pace": pace, "redraw": True} for pace in (0.25, 1)),
]
_TRIED_LINES = 2500
_SCALED_LINES = 10_000
_MANY_ERRORS = 12
_ROUNDS = 1000
_SCALINGS = 3
_FEWEST_LINES = 25
_LEAST_SHARE = 0.08


def fit_styles(
    groups: Sequence[tuple[Group, Sequence[tuple[str, str]]]],
    simulate: Simulate,
    errors: float,
    shortfall: float,
) -> list[Style]:
    """Fit styles to each habit group, given with its (clean, noisy) pairs.

    `errors` is the target number of errors per line, not counting habits. The paces are then
    multiplied by `shortfall`.
    """
    styles = []
    for group, pairs in groups:
        tried = [each | {"habits": group.habits} for each in _PACES]
        shares = _shares(tried, _spread(pairs), simulate) if len(pairs) >= _FEWEST_LINES else None
        for style, share in zip(tried, shares, strict=True) if shares else [(tried[3], 1)]:
            if share:
                styles.append({"share": round(share * group.share, 4)} | style)
    styles = [each for each in styles if each["share"]]
    clean = [line for line, _ in _spread([it for _, own in groups for it in own], _SCALED_LINES)]

    def made(scale: float) -> int:
        return sum(map(count_errors, clean, simulate(_scaled(styles, scale), clean)))

    scale, of_habits = 1.0, made(0)
    for _ in range(_SCALINGS):
        scale *= min(max(errors * len(clean) / max(made(scale) - of_habits, 1), 0.5), 2)
    return _scaled(styles, scale * shortfall)


def errors_besides_habits(lines: Sequence[Line], spelling: Spelling) -> float:
    """Return the mean number of errors per line that habits do not explain."""
    return fmean(
        count_errors(it.clean, it.noisy) - count_errors(it.clean, it.with_habits(spelling))
        for it in lines[:: len(lines) // _SCALED_LINES + 1]
    )


def _spread(pairs: Sequence[tuple[str, str]], count: int = _TRIED_LINES) -> list[tuple[str, str]]:
    """Return `count` evenly spaced pairs, repeating pairs if the sample is small."""
    return [pairs[n * len(pairs) // count] for n in range(count)]


def _scaled(styles: list[Style], scale: float) -> list[Style]:
    scaled = (it | {"pace": min(round(it["pace"] * scale, 2), FASTEST_PACE)} for it in styles)
    return [{key: value for key, value in each.items() if value != {}} for each in scaled]


def _histogram(clean: Sequence[str], noisy: Sequence[str]) -> list[float]:
    counts = Counter(min(errors, _MANY_ERRORS) for errors in map(count_errors, clean, noisy))
    return [(counts[errors] + 0.01) / len(clean) for errors in range(_MANY_ERRORS + 1)]


def _shares(
    styles: list[Style], pairs: Sequence[tuple[str, str]], simulate: Simulate
) -> list[float]:
    clean, noisy = zip(*pairs, strict=True)
    real = _histogram(clean, noisy)
    made = [_histogram(clean, simulate([style], clean)) for style in styles]
    shares = [1 / len(styles)] * len(styles)
    for turn in range(_ROUNDS):
        if turn == _ROUNDS // 2:
            shares = [share if share >= _LEAST_SHARE else 0.0 for share in shares]
        mixed = [sum(map(float.__mul__, shares, column)) for column in zip(*made, strict=True)]
        shares = [
            share * sum(r * own / all_ for r, own, all_ in zip(real, row, mixed, strict=True))
            for share, row in zip(shares, made, strict=True)
        ]
    return [share / sum(shares) for share in shares]
