"""From a log and a clean corpus to a guess for each line, and a count of what was changed."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import partial

import numpy as np
from numpy.random import Generator

from fastnoise.fitting.guessing.capitals import usual_capitals
from fastnoise.fitting.guessing.checks import check_languages
from fastnoise.fitting.guessing.corrected import corrected_words
from fastnoise.fitting.guessing.joins import split_words
from fastnoise.fitting.guessing.kinds import Changes, GuessedError
from fastnoise.fitting.guessing.language_model import LanguageModel
from fastnoise.fitting.guessing.punctuation import lost_commas, lost_final_marks, odd_gaps
from fastnoise.fitting.guessing.tokens import BREAK, new_vocabulary, tokenize
from fastnoise.fitting.guessing.words import Choices
from fastnoise.fitting.progress import Progress, no_progress
from fastnoise.fitting.reading import Pair
from fastnoise.fitting.spelling import Spelling
from fastnoise.noise.letters import has_unspaced
from fastnoise.noise.rules_check import is_word

_LEAST_BELIEF = 0.1
_BOLDNESS = 2
"""A word is changed with this multiple of its probability of being wrong, since many errors have no
candidate at all. The right amount of noise matters more here than correct guesses."""
_SHARPNESS = 2
"""Candidates are drawn in proportion to their probability raised to this power."""
_DOUBT_OF_CORRECTIONS = 0.2
"""A word that a person corrected n times keeps its guess with probability this / (n + this)."""


class Guesser:
    def __init__(
        self,
        log: Sequence[str],
        corpus: Iterable[str],
        lexicon: Mapping[str, float],
        spelling: Spelling,
    ) -> None:
        self._lines, self._spelling, vocabulary = log, spelling, new_vocabulary()
        self.is_unspaced = 2 * sum(map(has_unspaced, log)) > len(log)
        self._tokenize = partial(
            tokenize, vocabulary=vocabulary, spelling=spelling, by_character=self.is_unspaced
        )
        lexicon = {word: count for word, count in lexicon.items() if is_word(word)}
        self._corpus = self._tokenize(map(spelling.hide, corpus))
        self.log = self._tokenize(map(spelling.hide, log))
        typed, clean = (it.commonest(vocabulary) for it in (self.log, self._corpus))
        check_languages(typed, clean, {} if self.is_unspaced else lexicon, spelling)
        self.model = LanguageModel(self._corpus, lexicon, vocabulary)

    def count_words(self) -> int:
        return int(np.count_nonzero(self.log.words != BREAK))

    def choices(self, progress: Progress = no_progress) -> Choices:
        return Choices(self.log, self._corpus, self.model, self._spelling, progress)

    def guess(
        self, corrected: Iterable[Pair], seed: int, progress: Progress
    ) -> tuple[list[str], list[GuessedError]]:
        """Words come first, since punctuation and capitals depend on them."""
        log, corpus, spelling = self.log, self._corpus, self._spelling
        chance, changes = np.random.default_rng(seed), Changes(spelling)
        words, doubtful = _draw_words(self.choices(progress), chance)
        progress("guessing punctuation and capitals", 0, 1)
        words |= self._as_corrected(corrected_words(corrected, spelling), chance)
        joins = split_words(log, self.model)
        forms = {
            place: spelling.in_case_of(log.texts[log.forms[place]], word)
            for place, word in sorted(words.items())
            if place not in joins
            and place - 1 not in joins
            and word != self.model.words[log.words[place]]
        }
        changes.add_words(log, forms, doubtful)
        changes.add_gaps(log, joins, "split words")

        log = self._tokenize(log.lines(forms, joins))
        size = len(self.model.numbers)
        gaps: dict[int, str] = {}
        for kind, found in {
            "lost commas": lost_commas(log, corpus, size, spelling.language.comma, chance),
            "lost final marks": lost_final_marks(log, corpus, size, chance),
            "odd punctuation": odd_gaps(log, corpus, chance),
        }.items():
            changes.add_gaps(log, found, kind)
            gaps |= found
        forms = usual_capitals(log, corpus, size, spelling, chance)
        changes.add_words(log, forms)
        return list(map(spelling.unhide, log.lines(forms, gaps), self._lines)), changes.commonest()

    def _as_corrected(self, known: Mapping[str, Counter[str]], chance: Generator) -> dict[int, str]:
        """Correct the log's words as a person corrected the same words."""
        numbers, found = self.model.numbers, {}
        places = np.flatnonzero(np.isin(self.log.words, [numbers.get(it, -1) for it in known]))
        for place, draw in zip(places.tolist(), chance.random(len(places)).tolist(), strict=True):
            meant = known[self.model.words[self.log.words[place]]]
            draw *= meant.total() + _DOUBT_OF_CORRECTIONS
            for word, times in meant.items():
                if (draw := draw - times) < 0:
                    found[place] = word
                    break
        return found


def _draw_words(choices: Choices, chance: Generator) -> tuple[dict[int, str], list[int]]:
    """Draw the tokens to change, and a candidate for each. Also list those that are doubtful."""
    beliefs = choices.beliefs()
    wrong = np.bincount(choices.tokens, beliefs)
    is_drawn = (wrong > _LEAST_BELIEF) & (chance.random(len(wrong)) < _BOLDNESS * wrong)
    own = np.flatnonzero(is_drawn[choices.tokens])
    races = beliefs[own] ** _SHARPNESS / -np.log(chance.random(len(own)))
    own = own[np.argsort(races, kind="stable")]  # the last choice for a token wins
    candidates = map(choices.candidates.__getitem__, choices.pairs[own].tolist())
    tokens = choices.tokens[own]
    doubtful = np.setdiff1d(tokens, choices.tokens[beliefs > 0.5])
    return dict(zip(tokens.tolist(), candidates, strict=True)), doubtful.tolist()
