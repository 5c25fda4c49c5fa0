"""The clean words and phrases that a typed word may stand for."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from enum import IntEnum

import numpy as np
from rapidfuzz.distance import OSA, LCSseq
from rapidfuzz.process import cdist

from fastnoise.fitting.guessing.language_model import LanguageModel
from fastnoise.fitting.guessing.tokens import BREAK, SPAN, Tokens
from fastnoise.fitting.spelling import VOWELS, Spelling
from fastnoise.noise.letters import has_unspaced
from fastnoise.noise.rules_check import LONGEST_PHRASE

_LONGEST_WORD = 32
_KNOWN_WORDS = 150_000
_FREQUENT_WORDS = 3000
"""Only these are looked for behind short forms."""
_MOST_NEAR, _MOST_LONGER, _MOST_OTHERS = 6, 8, 2
_EDIT_COST, _CONSONANT_COST, _VOWEL_COST, _START_COST = 5, 2, 0.5, 3
"""Rough, in the units of a log probability. They only choose the few that are weighed in full."""
_CELLS = 1 << 24
_NOT_IN_KEY = re.compile(r"['‐‑-]|(.)(?=\1)")
_DRAWN_OUT = re.compile(r"(.)\1\1+")

_Found = Iterator[tuple[int, int]]
"""Places among the typed words and among the known ones."""


class Source(IntEnum):
    SPELLING = 0
    SOUND = 1
    INITIALS = 2


def find_candidates(
    typed: Sequence[str], model: LanguageModel, corpus: Tokens, spelling: Spelling
) -> list[dict[str, Source]]:
    """Return those of each typed word."""
    known = [model.words[it] for it in model.ranked[:_KNOWN_WORDS].tolist()]
    log_shares = np.log(model.shares[model.ranked[:_KNOWN_WORDS]])
    bare, known_bare = (
        ["" if len(it) > _LONGEST_WORD or has_unspaced(it) else spelling.bare(it) for it in words]
        for words in (typed, known)
    )
    found: list[dict[str, Source]] = [{} for _ in typed]
    for search in (_near, _longer):
        for own, other in search(bare, known_bare, log_shares):
            found[own][known[other]] = Source.SPELLING
    respelt = {spelling.respell(it): it for it in known[::-1] if spelling.language.phonetic}
    sound_alikes, phrases = _SoundAlikes(spelling), _phrases_by_initials(corpus, model)
    for word, words in zip(typed, found, strict=True):
        words |= dict.fromkeys([respelt.get(word, word), *_splits(word, model)], Source.SPELLING)
        words |= dict.fromkeys(filter(model.share, sound_alikes.undo(word)), Source.SOUND)
        words |= dict.fromkeys(phrases.get(word, ()), Source.INITIALS)
        words.pop(word, None)
    return found


def _near(typed: list[str], known: list[str], log_shares: np.ndarray) -> _Found:
    """Find words within two edits that start alike, and within one that end alike.

    Apostrophes, hyphens and repeated letters do not count. A short word may have one edit only.
    """
    keys, known = ([_NOT_IN_KEY.sub("", it) for it in words] for words in (typed, known))
    for part, edits, most in ((slice(1), 2, _MOST_NEAR), (slice(-2, None), 1, _MOST_OTHERS)):
        others = _groups(known, part)
        for (letters, size), own in _groups(keys, part).items():
            limit = edits if size > 3 else 1
            sizes = range(size - limit, size + limit + 1)
            other = np.array([it for n in sizes for it in others.get((letters, n), ())], int)
            for some, distances in _compare(own, keys, [known[it] for it in other], OSA.distance):
                row, column = np.nonzero(distances <= limit)
                score = log_shares[other[column]] - _EDIT_COST * distances[row, column]
                yield from _best(some[row], other[column], score, most)


def _longer(typed: list[str], known: list[str], log_shares: np.ndarray) -> _Found:
    """Find frequent words that hold all of a typed word's letters in order, as people holds ppl."""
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
    """Group the words' places by some of their letters and by their length."""
    groups = defaultdict(list)
    for place, word in enumerate(words):
        if word:
            groups[word[part], len(word)].append(place)
    return groups


def _compare(
    places: list[int], words: list[str], others: list[str], scorer: Callable[..., int]
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Yield some of the places at a time, with the scores of their words against all others."""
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
        first, second = word[:at], word[at:].removeprefix("-")
        if (share := model.share(first)) and (share := share * model.share(second)):
            found.append((share, f"{first} {second}"))
    return [text for _, text in sorted(found)[-_MOST_OTHERS:]]


def _phrases_by_initials(corpus: Tokens, model: LanguageModel) -> dict[str, list[str]]:
    """Collect what often stands alone between punctuation, as "by the way" does."""
    words = corpus.words
    is_joined = corpus.test(corpus.gaps, " ".__eq__) & (words[:-1] != BREAK) & (words[1:] != BREAK)
    ends = np.flatnonzero(~is_joined)
    counts: Counter[tuple[int, ...]] = Counter()
    for size in range(2, LONGEST_PHRASE + 1):
        rows = words[ends[:-1][np.diff(ends) == size, None] + np.arange(1, size + 1)]
        counts.update(map(tuple, rows[(rows > SPAN).all(1)].tolist()))
    phrases: defaultdict[str, list[str]] = defaultdict(list)
    for numbers, times in counts.most_common():
        phrase = [model.words[it] for it in numbers]
        if times > 1 and len(own := phrases["".join(it[0] for it in phrase)]) < _MOST_OTHERS:
            own.append(" ".join(phrase))
    return phrases


class _SoundAlikes:
    """The usual misspellings that the language file lists."""

    def __init__(self, spelling: Spelling) -> None:
        self._right: defaultdict[str, list[str]] = defaultdict(list)
        for letters, new, _ in spelling.language.sound_alikes:
            if new:
                self._right[letters.replace(letters.strip("_"), new)].append(letters)
        self._sizes = sorted(set(map(len, self._right)))

    def undo(self, word: str) -> Iterator[str]:
        padded = f"_{word}_" if len(word) <= _LONGEST_WORD else ""
        for size in self._sizes:
            for at in range(len(padded) - size + 1):
                for letters in self._right.get(padded[at : at + size], ()):
                    yield (padded[:at] + letters + padded[at + size :]).strip("_")
