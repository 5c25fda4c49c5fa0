"""How close synthetic noise is to real noise, on clean lines with known real noisy forms.

A *token* is a stretch between spaces, with the space after it. A *word error* is a token of the
clean line that the character alignment finds changed.
"""

import math
import random
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import accumulate
from operator import add
from statistics import fmean
from typing import NamedTuple, cast

from rapidfuzz.distance import Levenshtein

DRAWS = 10
_CLASSIFIED_DRAWS = 3
_MANY_ERRORS = 5
_BLOCK = 50


class Realism(NamedTuple):
    dose: float
    """The ratio of synthetic word errors to real ones; 1 is best."""
    hit: float
    """The percentage of real word errors that some draw makes exactly, in the same place."""
    js: float
    """The Jensen-Shannon divergence of the character edits, in bits; 0 is best."""
    line: float
    """The total variation between the histograms of word errors per line; 0 is best."""
    auc: float
    """How well a classifier tells real lines from synthetic ones; 0.5 is chance, and best."""


def character_edits(clean: str, noisy: str) -> list[tuple[str, int, int]]:
    return cast("list[tuple[str, int, int]]", Levenshtein.editops(clean, noisy).as_list())


def _owners(clean: str, edits: Iterable[tuple[str, int, int]]) -> list[int]:
    """Return the number of each edit's token. An insertion after a space opens the next token."""
    ends = list(accumulate(len(token) + 1 for token in clean.split(" ")))
    last = len(clean) - 1
    return [bisect_right(ends, min(at, last)) for _, at, _ in edits]


def count_errors(clean: str, noisy: str) -> int:
    """Return the token edit distance, a fast approximation of the number of word errors."""
    return Levenshtein.distance(clean.split(" "), noisy.split(" "))


class _Profile:
    """The word errors and the character edits of one noisy form of all the lines."""

    def __init__(self, clean: Sequence[str], noisy: Sequence[str]) -> None:
        self.errors: set[tuple[int, int, str]] = set()
        self.edits: Counter[tuple[str, str]] = Counter()
        self.spread = Counter(
            min(self._add(number, *pair), _MANY_ERRORS)
            for number, pair in enumerate(zip(clean, noisy, strict=True))
        )

    def _add(self, number: int, clean: str, noisy: str) -> int:
        if clean == noisy or not clean:
            return 0
        edits = character_edits(clean, noisy)
        growth: Counter[int] = Counter()
        for (kind, i, j), token in zip(edits, _owners(clean, edits), strict=True):
            before = "" if kind == "insert" else clean[i]
            after = "" if kind == "delete" else noisy[j]
            self.edits[before, after] += 1
            growth[token] += len(after) - len(before)
        starts = [0, *accumulate(len(token) + 1 for token in clean.split(" "))]
        shift = 0
        for token, grown in growth.items():
            form = noisy[starts[token] + shift : starts[token + 1] + shift + grown]
            self.errors.add((number, token, form))
            shift += grown
        return len(growth)


def _divergence(first: Counter[tuple[str, str]], second: Counter[tuple[str, str]]) -> float:
    if not (first and second):
        return 1.0

    def entropy(shares: Iterable[float]) -> float:
        return -math.fsum(share * math.log2(share) for share in shares if share)

    totals = first.total(), second.total()
    pairs = [(first[edit] / totals[0], second[edit] / totals[1]) for edit in first | second]
    apart = entropy(p for p, _ in pairs) + entropy(q for _, q in pairs)
    return entropy((p + q) / 2 for p, q in pairs) - apart / 2


def _grams(line: str) -> Counter[str]:
    return Counter(
        [
            *line,
            *map(add, line, line[1:]),
            *map("".join, zip(line, line[1:], line[2:], strict=False)),
        ]
    )


def _near_changes(clean: str, noisy: str) -> tuple[str, str]:
    """Cut out the middle of each stretch that two lines share, as its 3-grams cancel out."""
    clean, noisy = f"\n{clean}\n", f"\n{noisy}\n"
    for block in Levenshtein.editops(clean, noisy).as_matching_blocks()[::-1]:
        if block.size > 4:
            clean = clean[: block.a + 2] + clean[block.a + block.size - 2 :]
            noisy = noisy[: block.b + 2] + noisy[block.b + block.size - 2 :]
    return clean, noisy


class _Classifier:
    """Logistic regression on the character 1- to 3-grams that a line gained or lost."""

    def __init__(self, clean: Sequence[str], real: Sequence[str]) -> None:
        self._clean = clean
        self._numbers: dict[tuple[str, bool], int] = {}
        self._real = self._describe(real)

    def _describe(self, lines: Sequence[str]) -> list[list[int]]:
        numbers, described = self._numbers, []
        for clean, line in zip(self._clean, lines, strict=True):
            signs = [("", line == clean)]
            if line != clean:
                before, after = map(_grams, _near_changes(clean, line))
                moved = sorted({gram for gram, _ in after.items() ^ before.items()})
                signs += [(gram, after[gram] > before[gram]) for gram in moved]
            described.append([numbers.setdefault(sign, len(numbers)) for sign in signs])
        return described

    def auc(self, made: Sequence[str]) -> float:
        """Train on every other block of lines and test on the rest, both ways round."""
        block = min(_BLOCK, max(1, len(made) // 4))
        halves: list[list[tuple[list[int], bool]]] = [[], []]
        for i, (real, other) in enumerate(zip(self._real, self._describe(made), strict=True)):
            halves[i // block % 2] += [(real, True), (other, False)]
        return fmean([self._test(*halves), self._test(*halves[::-1])]) if halves[1] else math.nan

    def _test(
        self, known: list[tuple[list[int], bool]], unknown: list[tuple[list[int], bool]]
    ) -> float:
        weights = [0.0] * len(self._numbers)

        def score(signs: list[int]) -> float:
            return sum(map(weights.__getitem__, signs)) / math.sqrt(len(signs))

        order = random.Random(1)
        for _ in range(5):
            for signs, is_real in order.sample(known, len(known)):
                belief = (1 + math.tanh(score(signs) / 2)) / 2
                change = (is_real - belief) / 2 * len(signs) ** -0.5
                for sign in signs:
                    weights[sign] += change
        real = [score(signs) for signs, is_real in unknown if is_real]
        made = sorted(score(signs) for signs, is_real in unknown if not is_real)
        beaten = (
            bisect_right(made, each - 1e-9) + bisect_right(made, each + 1e-9) for each in real
        )
        return sum(beaten) / 2 / len(real) / len(made)


class RealNoise:
    """Clean lines and what people typed for them; at least one pair must differ."""

    def __init__(self, clean: Sequence[str], real: Sequence[str]) -> None:
        self._clean = clean
        self._real = _Profile(clean, real)
        self._classifier = _Classifier(clean, real)

    def compare(self, draws: Sequence[Sequence[str]]) -> Realism:
        """Each draw is one noisy form of every clean line. `hit` grows with their number."""
        real, made = self._real, [_Profile(self._clean, draw) for draw in draws]
        missed = real.errors.difference(*(each.errors for each in made))
        gaps = (
            abs(real.spread[errors] - fmean(each.spread[errors] for each in made))
            for errors in range(_MANY_ERRORS + 1)
        )
        return Realism(
            dose=fmean(len(each.errors) for each in made) / len(real.errors),
            hit=100 - 100 * len(missed) / len(real.errors),
            js=fmean(_divergence(real.edits, each.edits) for each in made),
            line=sum(gaps) / 2 / len(self._clean),
            auc=fmean(map(self._classifier.auc, draws[:_CLASSIFIED_DRAWS])),
        )
