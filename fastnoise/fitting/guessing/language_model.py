"""How likely words are in clean text: alone, after another word, and by their letters."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from functools import cache
from math import log

import numpy as np

from fastnoise.fitting.guessing.tokens import BREAK, Numbering, Tokens

_FULL_CORPUS = 100_000
"""From this many tokens on, the corpus counts as much as a lexicon."""
_DISCOUNT = 0.9
_OTHER_TOPICS = 0.2
"""The interpolation weight of the unigram model, for neighbours that bigrams cannot predict."""
_LETTER_ORDER = 4
_LETTER_PRIOR = 5


class Bigrams:
    """Bigram counts. Punctuation separates two words as a line break does."""

    def __init__(self, tokens: Tokens, size: int) -> None:
        self._size = size
        self._pairs, self._counts = _count_pairs(tokens, size)
        pairs, counts = self._pairs[:-1], self._counts[:-1]
        self._totals = np.bincount(pairs // size, counts, size)
        self._kinds = np.bincount(pairs // size, minlength=size)
        self._shares = (np.bincount(pairs % size, counts, size) + 0.5) / self._counts.sum()

    def lift(self, first: np.ndarray, second: np.ndarray, without: int = 0) -> np.ndarray:
        """Return log(P(second | first) / P(second)).

        `without` is subtracted from each pair's count.
        """
        wanted, which = np.unique(first.astype(np.int64) * self._size + second, return_inverse=True)
        left, right = np.divmod(wanted, self._size)
        places = self._pairs.searchsorted(wanted)
        counts = np.where(self._pairs[places] == wanted, self._counts[places], 0)
        seen = np.maximum(counts - without - _DISCOUNT, 0) / self._shares[right]
        ratio = (seen + _DISCOUNT * self._kinds[left] + 1) / (self._totals[left] + 1)
        lifts: np.ndarray = np.log(_OTHER_TOPICS + (1 - _OTHER_TOPICS) * ratio, dtype=np.float32)
        return lifts[which]


def _count_pairs(tokens: Tokens, size: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the sorted bigrams and their counts, with a final sentinel for binary search."""
    before, after = tokens.neighbours()
    is_word = tokens.words != BREAK
    ends = tokens.words[is_word & (after == BREAK)]
    pairs = np.concatenate([before[is_word], ends, [size]], dtype=np.int64)
    del before, after
    pairs *= size
    pairs[: np.count_nonzero(is_word)] += tokens.words[is_word]
    pairs.sort()  # in place, where np.unique would take twice the memory
    starts = np.flatnonzero(np.append(True, pairs[1:] != pairs[:-1])).astype(np.int32)
    return pairs[starts], np.diff(starts, append=np.int32(len(pairs)))


class LanguageModel:
    """Arrays are indexed by vocabulary number. The vocabulary must already have the log's words."""

    def __init__(
        self, corpus: Tokens, lexicon: Mapping[str, float], vocabulary: Numbering[str]
    ) -> None:
        listed = vocabulary.of(lexicon)
        self.words = list(vocabulary)
        size = len(self.words)
        self.counts = corpus.counts(size)
        total = self.counts.sum()
        trust = min(total / _FULL_CORPUS, 1) / 2 if lexicon else 1
        listed_shares = np.array(list(lexicon.values()), float) / (sum(lexicon.values()) or 1)
        self.shares = trust * self.counts / total
        """Each word's share of clean text. It is 0 for one that only the log has."""
        self.shares[listed] += (1 - trust) * listed_shares
        self.ranked = np.argsort(-self.shares, kind="stable")[: np.count_nonzero(self.shares)]
        self.bigrams = Bigrams(corpus, size)
        self.numbers, self._shares = vocabulary, self.shares.tolist()

    def share(self, word: str) -> float:
        return float(self._shares[self.numbers.get(word, BREAK)])


def letter_model(words: Iterable[str]) -> Callable[[str], float]:
    """Train a character n-gram model; return a function for a word's log probability."""
    grams: Counter[str] = Counter()
    starts: Counter[str] = Counter()
    for gram, times in Counter(gram for word in words for gram in _grams(word)).items():
        for at in range(_LETTER_ORDER):
            grams[gram[at:]] += times
            starts[gram[at:-1]] += times

    @cache
    def chance(gram: str) -> float:
        shorter = chance(gram[1:]) if gram[1:] else 0.01
        return (grams[gram] + _LETTER_PRIOR * shorter) / (starts[gram[:-1]] + _LETTER_PRIOR)

    return lambda word: sum(map(log, map(chance, _grams(word))))


def _grams(word: str) -> list[str]:
    padded = f"{' ' * (_LETTER_ORDER - 1)}{word} "
    return [padded[at : at + _LETTER_ORDER] for at in range(len(word) + 1)]
