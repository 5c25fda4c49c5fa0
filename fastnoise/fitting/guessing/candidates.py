"""The clean words and phrases that a typed word may stand for."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from enum import IntEnum
from itertools import chain

import numpy as np
from rapidfuzz.distance import OSA, LCSseq
from rapidfuzz.process import cdist

from fastnoise.fitting.guessing.language_model import LanguageModel
from fastnoise.fitting.guessing.tokens import BREAK, SPAN, Tokens
from fastnoise.fitting.progress import Progress, tracked
from fastnoise.fitting.spelling import VOWELS, Spelling
from fastnoise.noise.letters import has_unspaced
from fastnoise.noise.rules_check import LONGEST_PHRASE

_LONGEST_WORD = 32
_KNOWN_WORDS = 100_000
_FREQUENT_WORDS = 3000
"""Only this many frequent words are tried as expansions of short forms."""
_MOST_ALIKE, _MOST_NEAR, _MOST_LONGER, _MOST_OTHERS = 4, 6, 8, 2
_EDIT_COST, _CONSONANT_COST, _VOWEL_COST, _START_COST = 5, 2, 0.5, 3
"""Rough costs in log probability, used only to shortlist candidates for full scoring."""
_CELLS = 1 << 24
_NOT_IN_KEY = re.compile(r"['‐‑-]|(.)(?=\1)")
"""A word's key has no diacritics, apostrophes, hyphens or repeated letters."""
_DRAWN_OUT = re.compile(r"(.)\1\1+")

_Found = Iterator[tuple[int, int]]
"""Pairs of indices: a typed word and a known word."""


class Source(IntEnum):
    SPELLING = 0
    SOUND = 1
    INITIALS = 2


def find_candidates(
    typed: Sequence[str],
    is_usual: np.ndarray,
    model: LanguageModel,
    corpus: Tokens,
    spelling: Spelling,
    progress: Progress,
) -> list[dict[str, Source]]:
    """Return the candidates for each typed word.

    Any word may have lost marks or doubled letters, or sound like another. Other edits are tried
    only for unusual words, and must lead to a more frequent word.
    """
    known = [model.words[it] for it in model.ranked[:_KNOWN_WORDS].tolist()]
    shares = model.shares[model.ranked[:_KNOWN_WORDS]]
    bare, known_bare = (_comparable(it, spelling) for it in (typed, known))
    keys, known_keys = (_NOT_IN_KEY.sub("", "\n".join(it)).split("\n") for it in (bare, known_bare))
    by_key: defaultdict[str, list[str]] = defaultdict(list)
    for word, key in zip(known, known_keys, strict=True):
        if key and len(by_key[key]) < _MOST_ALIKE:
            by_key[key].append(word)
    respelt = {spelling.respell(it): it for it in reversed(known) if spelling.language.phonetic}
    found = [
        dict.fromkeys([*by_key.get(key, ()), respelt.get(word, word)], Source.SPELLING)
        for word, key in zip(typed, keys, strict=True)
    ]
    odd = np.flatnonzero(~is_usual).tolist()
    own_shares, log_shares = [model.share(typed[it]) for it in odd], np.log(shares)
    for own, other in chain(
        _near([keys[it] for it in odd], known_keys, log_shares, progress),
        _longer([bare[it] for it in odd], known_bare, log_shares),
    ):
        if shares[other] > own_shares[own]:
            found[odd[own]][known[other]] = Source.SPELLING
    phrases, sound_alikes = _phrases_by_initials(corpus, model), _SoundAlikes(spelling)
    for place in odd:
        found[place] |= dict.fromkeys(_splits(typed[place], model), Source.SPELLING)
        found[place] |= dict.fromkeys(phrases.get(typed[place], ()), Source.INITIALS)
    for word, words in zip(typed, found, strict=True):
        words |= dict.fromkeys(filter(model.share, sound_alikes.undo(word)), Source.SOUND)
        words.pop(word, None)
    return found


def _comparable(words: Sequence[str], spelling: Spelling) -> list[str]:
    """Return the words without diacritics. One that is too long or has no letters becomes empty."""
    bare = spelling.bare("\n".join(words)).split("\n")
    return ["" if len(it) > _LONGEST_WORD or has_unspaced(it[0]) else it for it in bare]


def _near(keys: list[str], known: list[str], log_shares: np.ndarray, progress: Progress) -> _Found:
    """Find keys within two edits that start alike, and within one that end alike.

    A short key may have one edit only.
    """
    for part, edits, most in ((slice(1), 2, _MOST_NEAR), (slice(-2, None), 1, _MOST_OTHERS)):
        others = _groups(known, part)
        for (letters, size), own in tracked(
            _groups(keys, part).items(), "finding similar words", progress
        ):
            limit = edits if size > 3 else 1
            sizes = range(size - limit, size + limit + 1)
            other = np.array([it for n in sizes for it in others.get((letters, n), ())], int)
            for some, distances in _compare(own, keys, [known[it] for it in other], OSA.distance):
                row, column = np.nonzero(distances <= limit)
                score = log_shares[other[column]] - _EDIT_COST * distances[row, column]
                yield from _best(some[row], other[column], score, most)


def _longer(typed: list[str], known: list[str], log_shares: np.ndarray) -> _Found:
    """Find frequent words that have a typed word as a subsequence, as "people" has "ppl"."""
    typed, known = [_DRAWN_OUT.sub(r"\1", it) for it in typed], known[:_FREQUENT_WORDS]
    sizes = np.array(list(map(len, known)))
    vowels = np.array([sum(map(VOWELS.__contains__, it)) for it in known])
    scores = log_shares[: len(known)] - _CONSONANT_COST * (sizes - vowels) - _VOWEL_COST * vowels
    starts, known_starts = (np.array(words, "U1") for words in (typed, known))
    for (_, size), own in _groups(typed, slice(0)).items():
        other = np.flatnonzero((sizes > size) & (sizes <= 3 * size + 3))
        for some, shared in _compare(own, typed, [known[it] for it in other], LCSseq.similarity):
            row, column = np.nonzero(shared == size)
            row, column = some[row], other[column]
            score = scores[column] - _START_COST * (starts[row] != known_starts[column])
            yield from _best(row, column, score, _MOST_LONGER)


def _groups(words: list[str], part: slice) -> dict[tuple[str, int], list[int]]:
    """Group the words' indices by some of their letters and by their length."""
    groups = defaultdict(list)
    for place, word in enumerate(words):
        if word:
            groups[word[part], len(word)].append(place)
    return groups


def _compare(
    places: list[int], words: list[str], others: list[str], scorer: Callable[..., int]
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Yield the indices in chunks, with the scores of their words against all others."""
    step = _CELLS // (len(others) + 1)
    for start in range(0, len(places) if others else 0, step):
        some = places[start : start + step]
        yield np.array(some), cdist([words[it] for it in some], others, scorer=scorer, dtype="i1")


def _best(rows: np.ndarray, columns: np.ndarray, scores: np.ndarray, most: int) -> _Found:
    """Keep the highest scores of each row. The rows are in order."""
    best = np.lexsort((-scores, rows))[np.arange(len(rows)) - rows.searchsorted(rows) < most]
    return zip(rows[best].tolist(), columns[best].tolist(), strict=True)


def _splits(word: str, model: LanguageModel) -> list[str]:
    found = []
    for at in range(1, min(len(word), _LONGEST_WORD)):
        if (second := word[at:].removeprefix("-")) in model.numbers and (
            share := model.share(first := word[:at]) * model.share(second)
        ):
            found.append((share, f"{first} {second}"))
    return [text for _, text in sorted(found)[-_MOST_OTHERS:]]


def _phrases_by_initials(corpus: Tokens, model: LanguageModel) -> dict[str, list[str]]:
    """Map initials to phrases that often stand alone between punctuation, like "by the way"."""
    words = corpus.words
    is_joined = corpus.test(corpus.gaps, " ".__eq__) & (words[:-1] != BREAK) & (words[1:] != BREAK)
    ends = np.flatnonzero(~is_joined)
    phrases: defaultdict[str, list[str]] = defaultdict(list)
    for size in range(2, LONGEST_PHRASE + 1):
        rows = words[ends[:-1][np.diff(ends) == size, None] + np.arange(1, size + 1)]
        rows = rows[(rows > SPAN).all(1)]
        whole = rows.view(f"V{size * rows.itemsize}")  # sorts far faster than rows do
        _, first, counts = np.unique(whole, return_index=True, return_counts=True)
        commonest = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts > 1)]
        for row in rows[first[commonest]].tolist():
            phrase = [model.words[it] for it in row]
            if len(own := phrases["".join(it[0] for it in phrase)]) < _MOST_OTHERS:
                own.append(" ".join(phrase))
    return phrases


class _SoundAlikes:
    """The usual misspellings that the language file lists."""

    def __init__(self, spelling: Spelling) -> None:
        self._rows: defaultdict[str, list[tuple[str, str]]] = defaultdict(list)
        for right, new, _ in spelling.language.sound_alikes:
            if new:
                self._rows[new[0]].append((right.replace(right.strip("_"), new), right))

    def undo(self, word: str) -> Iterator[str]:
        padded = f"_{word}_"
        for letter in dict.fromkeys(word) if len(word) <= _LONGEST_WORD else ():
            for wrong, right in self._rows.get(letter, ()):
                at = -1
                while (at := padded.find(wrong, at + 1)) >= 0:
                    yield (padded[:at] + right + padded[at + len(wrong) :]).strip("_")
