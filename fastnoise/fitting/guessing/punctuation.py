"""Punctuation that the log lacks, or writes differently from the corpus.

Each function returns the corrected gaps by gap index.
"""

import re
from collections import Counter, defaultdict

import numpy as np
from numpy.random import Generator

from fastnoise.fitting.guessing.rates import draw_lost, rates
from fastnoise.fitting.guessing.tokens import BREAK, SPAN, Tokens

_FINAL_MARKS, _QUESTION_MARKS = tuple(".?!。？！।؟"), tuple("?？؟")
_COMMA_DOUBT = 1.15
"""The corpus tells only roughly how many commas a text on other topics needs."""
_LONG_SENTENCE = 5
_FEWEST_GAPS = 10
_SELDOM = 0.25
_SAME_MARKS = str.maketrans("–—−«»„“”\xa0\u202f", '---"""""  ')


def lost_commas(
    log: Tokens, corpus: Tokens, size: int, comma: str, chance: Generator
) -> dict[int, str]:
    """The word before a gap and the word after it each change the odds of a comma."""

    def between_words(tokens: Tokens) -> tuple[np.ndarray, np.ndarray]:
        has = tokens.test(tokens.gaps, lambda gap: gap.strip() == comma)
        at = np.flatnonzero((has | tokens.bare_gaps()) & _after_word(tokens, False))
        return at, has[at]

    known, has = between_words(corpus)
    if not has.any():
        return {}
    usual = _commonest_gap(corpus, known[has])
    at, typed = between_words(log)
    odds = np.full(len(at), (len(has) - has.sum() + 1) / has.sum())
    for side in (0, 1):
        own = rates(corpus.words[side:][known], has, size)[log.words[side:][at]]
        odds *= own / (1 - own)
    lost = draw_lost(odds / (1 + odds), typed, chance, _COMMA_DOUBT)
    return dict.fromkeys(at[lost].tolist(), usual)


def lost_final_marks(log: Tokens, corpus: Tokens, size: int, chance: Generator) -> dict[int, str]:
    """Short lines more often lack a final mark. The first or last word identifies a question."""

    def ends(tokens: Tokens) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        breaks = np.flatnonzero(tokens.words == BREAK)
        first, last = breaks[:-1] + 1, breaks[1:] - 1
        has = tokens.test(tokens.gaps[last], lambda gap: gap.lstrip().startswith(_FINAL_MARKS))
        counted = (has | tokens.bare_gaps()[last]) & (tokens.words[last] > SPAN)
        return first[counted], last[counted], has[counted]

    first, last, has = ends(corpus)
    by_length = rates(np.minimum(last - first, _LONG_SENTENCE), has, _LONG_SENTENCE + 1)
    first, last = first[has], last[has]
    asks = corpus.test(corpus.gaps[last], lambda gap: gap.lstrip().startswith(_QUESTION_MARKS))
    marks = [_commonest_gap(corpus, last[own]) for own in (~asks, asks)]
    by_first, by_last = (rates(corpus.words[side], asks, size) for side in (first, last))
    first, last, has = ends(log)
    lost = draw_lost(by_length[np.minimum(last - first, _LONG_SENTENCE)], has, chance)
    asks = np.maximum(by_first[log.words[first]], by_last[log.words[last]]) > 0.5
    return {at: marks[it] for at, it in zip(last[lost].tolist(), asks[lost].tolist(), strict=True)}


def odd_gaps(log: Tokens, corpus: Tokens, chance: Generator) -> dict[int, str]:
    """Find repeated marks, spacing and dash variants that are rare in the corpus."""
    found = {}
    for at_end in (False, True):
        usual, typed = _gaps_by_marks(corpus, at_end), _gaps_by_marks(log, at_end)
        better = {}
        for marks, gaps in typed.items():
            own = usual[marks]
            for gap, times in gaps.items() if own.total() >= _FEWEST_GAPS else ():
                if (share := own[gap] / own.total()) < _SELDOM:
                    better[gap] = own.most_common(1)[0][0], 1 - share * gaps.total() / times
        odd = log.test(log.gaps, better.__contains__) & _after_word(log, at_end)
        for place in np.flatnonzero(odd).tolist():
            gap, excess = better[log.texts[log.gaps[place]]]
            if chance.random() < excess:
                found[place] = gap
    return found


def _after_word(tokens: Tokens, at_end: bool) -> np.ndarray:
    """Mark the gaps from a word to the end of the line, or else to the next word."""
    following = tokens.words[1:] == BREAK if at_end else tokens.words[1:] > SPAN
    return np.logical_and(tokens.words[:-1] > SPAN, following)


def _commonest_gap(tokens: Tokens, places: np.ndarray) -> str:
    return tokens.texts[np.bincount(tokens.gaps[places]).argmax()] if len(places) else ""


def _gaps_by_marks(tokens: Tokens, at_end: bool) -> defaultdict[str, Counter[str]]:
    counts = np.bincount(tokens.gaps[_after_word(tokens, at_end)])
    groups: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for number in np.flatnonzero(counts).tolist():
        marks = re.sub(" +", " ", tokens.texts[number].translate(_SAME_MARKS))
        marks = re.sub(r"\.{2,}|…", "...", re.sub(r" ?([,.!?;:।]) ?", r"\1", marks))
        groups[re.sub(r"([!?,])[!?,]+", r"\1", marks)][tokens.texts[number]] = int(counts[number])
    return groups
