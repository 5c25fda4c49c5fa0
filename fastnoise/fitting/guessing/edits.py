"""How likely each edit is in this log, such as a lost vowel or one letter for another.

An edit's rate is estimated between its exact neighbours, backing off to its rate anywhere and then
to the rate of its kind. Each distinct word of the log counts once, and a word's own edits are
excluded from its estimate (leave-one-out), so that a frequent word cannot support itself.
"""

from array import array
from collections import Counter
from collections.abc import Iterable, Iterator

import numpy as np

from fastnoise.fitting.guessing.tokens import Numbering
from fastnoise.fitting.measures import character_edits
from fastnoise.fitting.spelling import VOWELS, Spelling

START = {
    "lost diacritic": 0.05,
    "lost apostrophe": 0.05,
    "lost hyphen": 0.02,
    "lost space": 0.001,
    "undoubled": 0.01,
    "repeated": 0.004,
    "lost vowel": 0.004,
    "lost letter": 0.002,
    "swapped": 0.001,
    "other vowel": 0.0005,
    "other mark": 0.002,
    "nearby key": 0.0003,
    "other letter": 0.0001,
    "extra letter": 0.0001,
}
"""The prior rate of each kind of edit."""
_PRIORS = (1, 0.5, 0.5)
"""The prior's weight, in edits, at each level: the kind, the edit, and the edit in context."""
_KINDS = {kind: number for number, kind in enumerate(START)}
_LOST = {"'": "lost apostrophe", "-": "lost hyphen", " ": "lost space"}
_POSITIONS = 3

_Edit = tuple[str, str, str, str]
"""The letter before it, what is lost, what is typed instead, and the letter after it."""


class EditModel:
    """Edit rates for one list of (candidate, typed word) pairs."""

    def __init__(
        self,
        pairs: Iterable[tuple[str, str]],
        owners: np.ndarray,
        log: Iterable[str],
        spelling: Spelling,
    ) -> None:
        """`owners` has the number of each pair's typed word, and `log` has each word once."""
        exact: Numbering[_Edit] = Numbering()
        numbers, counts = array("i"), array("i")
        for clean, typed in pairs:
            size = len(numbers)
            numbers.extend(map(exact.__getitem__, _edits(clean, typed, spelling)))
            counts.append(len(numbers) - size)
        self.counts = np.array(counts, int)
        """The number of edits in each pair."""
        self._pairs = np.repeat(np.arange(len(counts)), self.counts)
        wide: Numbering[tuple[str, str, int, int]] = Numbering()
        widened = wide.of(
            (it[1], it[2], _position(it[0], it[3]), _KINDS[_kind(it, spelling)]) for it in exact
        )
        kinds = np.array([_POSITIONS * kind + position for *_, position, kind in wide], int)
        between, by_position = _count_places(log)
        wide_places = np.array([by_position[old, position] for old, _, position, _ in wide])
        exact_places = np.array([between[left + old + right] for left, old, _, right in exact])
        edits, owners = np.array(numbers, int), owners[self._pairs]
        self._levels = [
            _Level(kinds[widened[edits]], np.bincount(kinds, wide_places), owners),
            _Level(widened[edits], wide_places, owners),
            _Level(edits, exact_places, owners),
        ]
        self._kinds = kinds[widened[edits]] // _POSITIONS

    def count(self, *kinds: str) -> np.ndarray:
        """Count each pair's edits of these kinds."""
        is_counted = np.isin(self._kinds, [_KINDS[it] for it in kinds])
        return np.bincount(self._pairs, is_counted, len(self.counts))

    def log_chances(self, beliefs: np.ndarray | None) -> np.ndarray:
        """Return the log probability of each pair's edits, given how likely each pair is."""
        rates = np.array(list(START.values()))[self._kinds]
        if beliefs is not None:
            for level, prior in zip(self._levels, _PRIORS, strict=True):
                rates = level.rates(beliefs[self._pairs], rates, prior)
        return np.bincount(self._pairs, np.log(rates), len(self.counts))


class _Level:
    """Edits in groups that share a rate."""

    def __init__(self, groups: np.ndarray, places: np.ndarray, owners: np.ndarray) -> None:
        self._groups, self._places = groups, places[groups]
        _, self._own = np.unique(
            owners.astype(np.int64) * len(places) + groups, return_inverse=True
        )

    def rates(self, beliefs: np.ndarray, wider: np.ndarray, prior: float) -> np.ndarray:
        own = np.bincount(self._own, beliefs)[self._own]
        seen = np.bincount(self._groups, beliefs)[self._groups] - own
        rates: np.ndarray = (seen + prior) / (self._places + seen + prior / wider)
        return rates


def _edits(clean: str, typed: str, spelling: Spelling) -> Iterator[_Edit]:
    padded = f" {clean} "
    if spelling.language.phonetic and spelling.respell(clean) == typed:
        for at, letter in enumerate(clean):
            if (new := spelling.respell(letter)) != letter:
                yield padded[at], letter, new, padded[at + 2]
        return
    swapped, inserted = -1, None
    for kind, at, other in character_edits(clean, typed):
        old, new = clean[at : at + 2], typed[other : other + 2]
        if swapped > 0:  # Levenshtein counts a swap as two edits
            swapped = -1
        elif old[1:] and old == new[::-1] != new:
            swapped = 1
            yield padded[at], old, new, padded[at + 3]
        elif kind != "insert":
            yield padded[at], old[0], "" if kind == "delete" else new[0], padded[at + 2]
        elif inserted != (inserted := (at, new[0])):  # a run of repeated letters is one edit
            if new[0] in padded[at : at + 2]:
                at += new[0] != padded[at]
                yield padded[at - 1], new[0], new[0] * 2, padded[at + 1]
            else:
                yield padded[at], "", new[0], padded[at + 1]


def _kind(edit: _Edit, spelling: Spelling) -> str:
    left, old, new, right = edit
    language, was, now = spelling.language, spelling.bare(old), spelling.bare(new)
    if not new:
        is_vowel = was in VOWELS or not old.isalpha()  # such as Indic vowel signs
        other = "lost vowel" if is_vowel else "lost letter"
        return "undoubled" if old in (left, right) else _LOST.get(old, other)
    if not old:
        return "extra letter"
    if new in (language.plain.get(old), language.phonetic.get(old)):
        return "lost diacritic"
    if new[1:]:
        return "swapped" if old[1:] else "repeated"
    if was == now or not (old.isalpha() or new.isalpha()):
        return "other mark"
    if was in VOWELS and now in VOWELS:
        return "other vowel"
    return "nearby key" if new in language.neighbours.get(old, "") else "other letter"


def _position(left: str, right: str) -> int:
    """Return 0 at the start of a word, 1 inside it and 2 at its end."""
    return 0 if left == " " else 2 if right == " " else 1


def _count_places(words: Iterable[str]) -> tuple[Counter[str], Counter[tuple[str, int]]]:
    """Count strings of up to two letters, both by their neighbours and by their position."""
    text = f" {' '.join(words)} "
    between = Counter(text[at : at + n] for n in (2, 3, 4) for at in range(len(text) - n + 1))
    by_position: Counter[tuple[str, int]] = Counter()
    for letters, times in between.items():
        by_position[letters[1:-1], _position(letters[0], letters[-1])] += times
    return between, by_position
