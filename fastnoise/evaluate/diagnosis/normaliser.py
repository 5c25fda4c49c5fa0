"""What a normaliser, such as a spell-checker, did to the words and to their translations."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Indel

from fastnoise.evaluate.scoring.words import BareText
from fastnoise.evaluate.sets import CLEAN, Grid, NoisySets

_DAMAGE_SHOWN = 20


class Messages(NamedTuple):
    """Some messages, and how many of them break without the normaliser and with it.

    Both are judged against the system's translation of the untouched clean sentence.
    """

    total: int
    broken_without: int
    broken_with: int


class Effect(NamedTuple):
    """A normaliser on one text. Words are compared without case and outer punctuation."""

    noise: str
    errors: int
    fixed: int
    miscorrected: int
    """The errors that it turned into another wrong word."""
    right_words: int
    broken_words: int
    all_messages: Messages
    only_fixed: Messages
    """The messages in which it fixed errors, and did no harm."""
    harmed: Messages
    """The messages in which it miscorrected an error or broke a right word."""
    damage: list[tuple[str, str, str, int]]
    """Its commonest mistakes: the right word, the typed one, what it wrote, and how often."""


class Normalised(NamedTuple):
    behind: str
    """The name of the system that the normaliser stands in front of."""
    effects: list[Effect]


def find_effects(
    sets: NoisySets, normalised: Grid, without: Grid, with_it: Grid, bare: BareText
) -> Iterator[Effect]:
    """`without` and `with_it` are the translations of the sets' grid and of `normalised`."""
    for noise, slots in [*sets.texts, (CLEAN, [0])]:
        words, messages = np.zeros(5, np.int64), np.zeros((3, 3), np.int64)
        damage: Counter[tuple[str, str, str]] = Counter()
        for row, clean in enumerate(sets.grid[:, 0]):
            right, wanted = bare.words(clean), bare.letters(without[row, 0])
            grids = (sets.grid, normalised, without, with_it)
            cells = Counter(zip(*(grid[row, slots] for grid in grids), strict=True))
            counts, outcomes = [], []
            for (typed, written, before, after), times in cells.items():
                own, mistakes = _compare(right, bare.words(typed), bare.words(written))
                for mistake in mistakes:
                    damage[mistake] += times
                broke = bare.letters(before) != wanted
                still = broke if after == before else bare.letters(after) != wanted
                counts.append((times, *own))
                outcomes.append((1, own[1] and not mistakes, bool(mistakes), 1, broke, still))
            table, outcome = np.array(counts), np.array(outcomes, bool)
            words += table[:, 0] @ table[:, 1:]
            messages += (table[:, :1] * outcome[:, :3]).T @ outcome[:, 3:]
        errors, fixed, miscorrected, right_words, broken = words.tolist()
        everything, only_fixed, harmed = (Messages(*each) for each in messages.tolist())
        shown = [(*mistake, times) for mistake, times in damage.most_common(_DAMAGE_SHOWN)]
        yield Effect(
            *(noise, errors, fixed, miscorrected, right_words, broken),
            *(everything, only_fixed, harmed, shown),
        )


def _compare(
    right: list[str], typed: list[str], written: list[str]
) -> tuple[tuple[int, int, int, int, int], list[tuple[str, str, str]]]:
    """Return the errors, the fixed, the miscorrected, the right words and the broken ones."""
    before = _aligned(right, typed)
    after = before if written == typed else _aligned(right, written)
    errors = fixed = miscorrected = 0
    mistakes = []
    for word, old, new in zip(right, before, after, strict=True):
        if old != word:
            errors += 1
            fixed += new == word
            miscorrected += new != word and new != old
        if new != word and new != old:
            mistakes.append((word, old, new))
    return (
        errors,
        fixed,
        miscorrected,
        len(right) - errors,
        len(mistakes) - miscorrected,
    ), mistakes


def _aligned(right: list[str], other: list[str]) -> list[str]:
    """Return what stands in `other` for each right word. Extra words are left out."""
    if len(other) == len(right) and sum(map(str.__ne__, right, other)) < 3:
        return other
    found: list[str] = []
    done = 0
    for block in Indel.editops(right, other).as_matching_blocks():
        missed, instead = block.a - len(found), other[done : block.b]
        found += instead if len(instead) == missed else [" ".join(instead)] * missed
        found += right[block.a : block.a + block.size]
        done = block.b + block.size
    return found
