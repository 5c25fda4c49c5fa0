"""The words and the kinds of error in each noisy line.

Synthetic noise has an edit log. Real text is aligned with its correction, word by word.
"""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Callable, Iterable
from functools import cache, partial
from typing import NamedTuple

import numpy as np
import regex
from rapidfuzz.distance import OSA, LCSseq

from fastnoise.evaluate.sets import Grid, NoisySets
from fastnoise.fitting.alignment import is_close, is_initials, link_words
from fastnoise.noise.noiser import Noiser

# Chinese has no spaces, so each character counts as a word.
_WORD = regex.compile(r"(?V1)\p{Han}|[\w--_\p{Han}]+(?:['’][\w--_\p{Han}]+)*")


class Errors(NamedTuple):
    """`words` has each word in lower case, with how it was typed, unless only its case differs."""

    kinds: tuple[str, ...] = ()
    words: tuple[tuple[str, str], ...] = ()
    has_others: bool = False
    """Whether some error is in none of those words, as a lost comma or capital is."""


def find_errors(sets: NoisySets) -> Grid:
    """Return the Errors of each cell of the sets' grid."""
    errors: Grid = np.empty(sets.grid.shape, object)
    errors.fill(Errors())
    words_of = cache(_Words)
    for column in sets.noises:
        if column.kind == "real":
            for row in np.flatnonzero(sets.changed[:, column.start]).tolist():
                errors[row, column.start] = real_errors(*sets.grid[row, [0, column.start]])
        for noiser, rows in sets.noisers(column.noiser):
            names = cache(partial(_kinds, noiser))
            for row in rows:
                clean, index = sets.grid[row, 0], sets.sentences.rows[row]
                found, words = {clean: Errors()}, words_of(clean)
                for variant, noisy in enumerate(sets.grid[row, column.slots]):
                    if noisy not in found:
                        edits = noiser._edits(clean, index, variant, 0)
                        found[noisy] = words.errors(edits, names)
                    errors[row, column.start + variant] = found[noisy]
    return errors


class _Words:
    def __init__(self, line: str) -> None:
        found = list(_WORD.finditer(line))
        self._starts = [word.start() for word in found]
        self._words = [word[0] for word in found]

    def errors(
        self, edits: list[tuple[int, int, str, str]], names: Callable[[int], tuple[str, ...]]
    ) -> Errors:
        starts, words = self._starts, self._words
        typed: dict[int, str] = {}
        every_type, has_others = 0, False
        for types, offset, before, after in reversed(edits):  # so that the offsets stay valid
            every_type |= types
            number, is_in_a_word = bisect_right(starts, offset + (len(before) or 1) - 1), False
            while (number := number - 1) >= 0:
                at, size = offset - starts[number], len(words[number])
                # An insertion at the edge of a word belongs to the word only if it is a letter.
                if at < size if before else 0 < at < size or (at <= size and after.isalpha()):
                    word = typed.get(number, words[number])
                    typed[number] = word[: at if at > 0 else 0] + after + word[at + len(before) :]
                    is_in_a_word = True
                if at >= 0:
                    break
            has_others |= not is_in_a_word
        found = {}
        for number, noisy in reversed(typed.items()):
            if (word := words[number].lower()) == noisy.lower():
                has_others = True
            else:
                found[word] = noisy
        return Errors(names(every_type), tuple(found.items()), has_others)


def _kinds(noiser: Noiser, types: int) -> tuple[str, ...]:
    return _distinct(noiser.name_types(types).split("+"))


def real_errors(clean: str, noisy: str) -> Errors:
    sides = _WORD.findall(clean), _WORD.findall(noisy)
    folded = [[word.casefold() for word in side] for side in sides]
    kinds, words, linked = [], {}, 0
    for link in link_words(folded[0], folded[1], [True] * len(folded[0])):
        right, typed = sides[0][link.start : link.stop], sides[1][link.first : link.last]
        pairs = zip(right, typed, strict=True) if link.is_run else [map(" ".join, (right, typed))]
        linked += len(right) + len(typed)
        for one, other in pairs:
            if one != other:
                kinds.append(kind_of_error(one, other))
                words["" if kinds[-1] == "letter case" else one.lower()] = other
    others = ["rewording"] if linked < sum(map(len, sides)) else []
    marks = ["".join(_WORD.sub("", line).split()) for line in (clean, noisy)]
    others += ["punctuation error"] if marks[0] != marks[1] else []
    has_others = words.pop("", None) is not None or bool(others) or not words
    return Errors(_distinct([*kinds, *others]) or ("spacing",), tuple(words.items()), has_others)


def kind_of_error(right: str, typed: str) -> str:
    """Name the error that made `typed` of `right`. Either may be several words, or none."""
    if not (right and typed):
        return "missing word" if right else "extra word"
    words = right.casefold().split()
    for kind, forget in _STEPS:
        right, typed = forget(right), forget(typed)
        if right == typed:
            return kind
    if len(typed) > len(right) and _squeezed(typed) == _squeezed(right):
        return "repeated letters"
    is_short = 3 * len(typed) <= 2 * len(right) or (len(words) > 1 and len(typed) < len(right))
    if is_initials(words, typed) or (
        is_short and LCSseq.similarity(right, typed) >= len(typed) - 1
    ):
        return "abbreviation"
    if OSA.distance(right, typed) > 1:
        return "misspelling" if is_close(right, typed) else "other word"
    if len(right) != len(typed):
        return "missing letter" if len(typed) < len(right) else "extra letter"
    return "swapped letters" if sorted(right) == sorted(typed) else "wrong letter"


def _without_diacritics(text: str) -> str:
    return re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", text)).replace("ı", "i")


def _squeezed(text: str) -> str:
    return re.sub(r"(.)\1+", r"\1", text)


def _distinct(names: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(names))


# Each step forgets one kind of difference. The first after which two words are equal names it.
_STEPS: list[tuple[str, Callable[[str], str]]] = [
    ("letter case", str.casefold),
    ("apostrophe", lambda text: text.replace("'", "").replace("’", "")),
    ("spacing", lambda text: text.replace(" ", "")),
    ("diacritics", lambda text: unicodedata.normalize("NFC", _without_diacritics(text))),
]
