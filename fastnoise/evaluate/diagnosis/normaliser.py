"""What a normaliser, such as a spell-checker, did to the words and to their translations."""

from collections import Counter
from collections.abc import Iterator
from operator import ne
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Indel

from fastnoise.evaluate.scoring.metric import BROKEN
from fastnoise.evaluate.scoring.scorer import Scored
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
    sets: NoisySets, normalised: Grid, without: Scored, with_it: Grid, bare: BareText
) -> Iterator[Effect]:
    """`without` and `with_it` are the translations of the sets' grid and of `normalised`."""
    broken = (without.scores[BROKEN.name] > 0).astype(object)
    for noise, slots in [*sets.texts, (CLEAN, [0])]:
        damage: Counter[tuple[str, str, str]] = Counter()
        counts, outcomes = [], []
        for row, clean in enumerate(sets.grid[:, 0]):
            right, wanted = bare.words(clean), without.translations[row, 0].split()
            grids = (sets.grid, normalised, without.translations, with_it, broken)
            cells = Counter(zip(*(grid[row, slots] for grid in grids), strict=True))
            for (typed, written, before, after, broke), times in cells.items():
                old = bare.words(typed)
                own, mistakes = _compare(
                    right, old, old if written == typed else bare.words(written)
                )
                for mistake in mistakes:
                    damage[mistake] += times
                still = broke if after == before else bare.differ(wanted, after.split())
                counts.append((times, *own))
                outcomes.append((1, own[1] and not mistakes, bool(mistakes), 1, broke, still))
        table, outcome = np.array(counts), np.array(outcomes, bool)
        words = table[:, 0] @ table[:, 1:]
        messages = (table[:, :1] * outcome[:, :3]).T @ outcome[:, 3:]
        errors, fixed, miscorrected, right_words, broken_words = words.tolist()
        everything, only_fixed, harmed = (Messages(*each) for each in messages.tolist())
        shown = [(*mistake, times) for mistake, times in damage.most_common(_DAMAGE_SHOWN)]
        yield Effect(
            *(noise, errors, fixed, miscorrected, right_words, broken_words),
            *(everything, only_fixed, harmed, shown),
        )


def _compare(
    right: list[str], typed: list[str], written: list[str]
) -> tuple[tuple[int, int, int, int, int], list[tuple[str, str, str]]]:
    """Return the errors, the fixed, the miscorrected, the right words and the broken ones."""
    before = _aligned(right, typed)
    after = before if written == typed else _aligned(right, written)
    errors = sum(map(ne, right, before))
    touched = (
        []
        if after is before
        else [it for it in zip(right, before, after, strict=True) if it[1] != it[2]]
    )
    mistakes = [(word, old, new) for word, old, new in touched if new != word]
    broken = sum(old == word for word, old, _ in mistakes)
    fixed = len(touched) - len(mistakes)
    return (errors, fixed, len(mistakes) - broken, len(right) - errors, broken), mistakes


def _aligned(right: list[str], other: list[str]) -> list[str]:
    """Return what stands in `other` for each right word. Extra words are left out."""
    if len(other) == len(right) and sum(map(ne, right, other)) < 3:
        return other
    found: list[str] = []
    done = 0
    for block in Indel.editops(right, other).as_matching_blocks():
        missed, instead = block.a - len(found), other[done : block.b]
        found += instead if len(instead) == missed else [" ".join(instead)] * missed
        found += right[block.a : block.a + block.size]
        done = block.b + block.size
    return found
