"""Words that the log writes in another letter case than the corpus."""

import re

import numpy as np
from numpy.random import Generator

from fastnoise.fitting.guessing.rates import draw_lost, rates
from fastnoise.fitting.guessing.tokens import BREAK, SPAN, Tokens
from fastnoise.fitting.spelling import Spelling, letter_case

_USUAL = 0.8
_SURELY_SMALL = 20
"""A word must occur this often to count as lower case; a rarer one may also be a name."""
_LONGEST_ACRONYM = 4
_SINGLE_CAPITAL = 0.001
"""The corpus share at which a single capital counts as a word, like "I", and not an initial."""
_SENTENCE_END = re.compile(r"[.!?] ")


def usual_capitals(
    log: Tokens, corpus: Tokens, size: int, spelling: Spelling, chance: Generator
) -> dict[int, str]:
    """Return the corrected forms by token index."""
    usual, found = _UsualForms(corpus, size), {}
    for own, other in zip(usual.odd_cases(log), usual.odd_cases(corpus), strict=True):
        places = np.flatnonzero(own)
        places = places[chance.random(len(places)) * own.mean() >= other.mean()]
        for place in places.tolist():
            typed = log.texts[log.forms[place]]
            found[place] = usual.forms.get(log.words[place]) or spelling.lower(typed)

    known, starts = _sentence_starts(corpus), _sentence_starts(log)
    has = corpus.test(corpus.forms[known], _has_capital)
    expected = rates(corpus.words[known - 1], has, size)[log.words[starts - 1]]
    has = log.test(log.forms[starts], _has_capital)
    for place in starts[has | draw_lost(expected, has, chance)].tolist():
        found[place] = spelling.with_capital(found.get(place) or log.texts[log.forms[place]])
    return found


class _UsualForms:
    """How the corpus nearly always writes words inside a sentence."""

    def __init__(self, corpus: Tokens, size: int) -> None:
        inside = ~corpus.openings() & (corpus.words > SPAN)
        forms = corpus.forms[inside]
        counts, words = np.bincount(forms), np.zeros(len(corpus.texts), int)
        words[forms] = corpus.words[inside]
        self._totals = np.bincount(corpus.words[inside], minlength=size)
        self.forms: dict[int, str] = {}
        for it in np.flatnonzero(
            counts >= _USUAL * (self._totals[words[: len(counts)]] + 0.5)
        ).tolist():
            form = corpus.texts[it]
            if form[1:] or form.islower() or counts[it] > _SINGLE_CAPITAL * len(forms):
                self.forms[int(words[it])] = form
        self._cases = np.zeros(size, "U5")
        self._cases[list(self.forms)] = list(map(letter_case, self.forms.values()))

    def odd_cases(self, tokens: Tokens) -> tuple[np.ndarray, ...]:
        """Return three masks of words: capital missing, needless capital, needless all capitals."""
        words, cases = tokens.words, self._cases
        is_lower = ~tokens.test(tokens.forms, _has_capital) & (words > SPAN)
        is_upper = tokens.test(tokens.forms, lambda it: letter_case(it) == "upper") & (words > SPAN)
        is_long = tokens.test(tokens.forms, lambda it: len(it) > _LONGEST_ACRONYM)
        after_lower = np.append(
            False, is_lower[:-1] & tokens.test(tokens.gaps, (" ", ", ").__contains__)
        )
        is_common = (cases == "lower") & (self._totals >= _SURELY_SMALL)
        return (
            is_lower & np.isin(cases, ["title", "upper"])[words],
            ~(is_lower | is_upper) & after_lower & is_common[words],
            is_upper & (cases != "upper")[words] & ((cases != "")[words] | is_long),
        )


def _has_capital(form: str) -> bool:
    return form[0].isupper()


def _sentence_starts(tokens: Tokens) -> np.ndarray:
    """Return the places after a line break or a final mark."""
    after_end = (tokens.words[:-1] == BREAK) | tokens.test(tokens.gaps, _SENTENCE_END.fullmatch)
    return np.flatnonzero(after_end & (tokens.words[1:] > SPAN)) + 1
