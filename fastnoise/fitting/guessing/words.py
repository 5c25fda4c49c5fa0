"""How likely it is that each typed word stands for each of its candidates.

A weighted sum of features ("clues") gives the log odds of a candidate against the typed word. Two
features, the edit rates and the noise level of this log, are estimated from the previous round.
"""

from collections.abc import Mapping

import numpy as np

from fastnoise.fitting.guessing.candidates import Source, find_candidates
from fastnoise.fitting.guessing.edits import EditModel
from fastnoise.fitting.guessing.language_model import Bigrams, LanguageModel, letter_model
from fastnoise.fitting.guessing.tokens import Tokens
from fastnoise.fitting.guessing.weights import WEIGHTS
from fastnoise.fitting.progress import Progress, tracked
from fastnoise.fitting.spelling import Spelling, letter_case

_ROUNDS = 4
_USUAL_NOISE = 0.03
"""Confident errors per word. In a log with fewer, the odds of all guesses are lowered."""
_LETTER_WORDS = 30_000
_NEW_WORDS = 0.03
"""The share of clean text that neither the corpus nor a lexicon knows."""
_LEAST_SHARE = 1e-13
_FAR_LIKELIER = 5
_USUAL_COUNT, _USUAL_EXCESS = 3, 5
"""A usual word has this count in the corpus, and at most this multiple of its share in the log."""


class Choices:
    """A *pair* is a typed word and one of its candidates. A *choice* is a pair at one token."""

    def __init__(
        self,
        log: Tokens,
        corpus: Tokens,
        model: LanguageModel,
        spelling: Spelling,
        progress: Progress,
    ) -> None:
        self._log, self._model = log, model
        self._counts = log.counts(len(model.words))
        present = np.flatnonzero(self._counts)
        words = [model.words[it] for it in present.tolist()]
        expected = model.counts * (self._counts.sum() / model.counts.sum())
        is_usual = (model.counts >= _USUAL_COUNT) & (self._counts <= _USUAL_EXCESS * (expected + 1))
        found = find_candidates(words, is_usual[present], model, corpus, spelling, progress)
        self.candidates = [text for own in found for text in own]
        """The candidate of each pair."""
        self._sources = np.array([it for own in found for it in own.values()], int)
        self._typed = np.repeat(present, list(map(len, found)))
        self._first, self._last, self._shares = self._look_up()
        typed = [model.words[it] for it in self._typed.tolist()]
        pairs = zip(
            tracked(self.candidates, "weighing guesses", progress),
            typed,
            self._sources.tolist(),
            strict=True,
        )
        edited = ((old if how == Source.INITIALS else new, old) for new, old, how in pairs)
        self._edits = EditModel(edited, self._typed, words, spelling)

        sizes = np.bincount(self._typed, minlength=len(model.words))
        self.tokens = np.repeat(np.arange(len(log.words), dtype=np.int32), sizes[log.words])
        """The token index of each choice."""
        ranks = np.arange(len(self.tokens)) - self.tokens.searchsorted(self.tokens)
        self.pairs = (np.cumsum(sizes) - sizes)[log.words[self.tokens]] + ranks
        """The pair index of each choice."""
        own, others = self._contexts(model.bigrams, 0)
        self.context = others - own
        self.clues = self._frequency_clues(present, words) | self._spelling_clues(typed)
        """Each feature's value for each pair."""

    def beliefs(self, weights: Mapping[str, float] = WEIGHTS) -> np.ndarray:
        """Return each choice's probability. The remainder is that of the token being correct."""
        of_pairs, noise = None, 0.0
        for _ in range(_ROUNDS):
            self.clues["edits"] = self._edits.log_chances(of_pairs)
            self.clues["noise in the log"] = np.full(len(self.candidates), noise)
            scores = np.sum([weights[name] * it for name, it in self.clues.items()], 0)
            odds = np.exp(scores[self.pairs] + weights["context"] * self.context)
            beliefs: np.ndarray = odds / (1 + np.bincount(self.tokens, odds))[self.tokens]
            of_pairs = self._mean(beliefs)
            noise = min(np.log(((beliefs**2).sum() + 1) / self._counts.sum() / _USUAL_NOISE), 0)
        return beliefs

    def _mean(self, values: np.ndarray, doubt: int = 0) -> np.ndarray:
        """Average each pair's choices, with `doubt` more zeros."""
        sums = np.bincount(self.pairs, values, len(self.candidates))
        return np.asarray(sums / (self._counts[self._typed] + doubt))

    def _look_up(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return each candidate's first word, its last, and the log of its share of clean text."""
        model = self._model
        sizes = np.array([it.count(" ") + 1 for it in self.candidates], int)
        words = model.numbers.of(" ".join(self.candidates).split())
        starts = np.cumsum(sizes) - sizes
        inner = np.setdiff1d(np.arange(len(words)), starts, assume_unique=True)
        shares = np.log(model.shares[words])
        shares[inner] += model.bigrams.lift(words[inner - 1], words[inner])
        return words[starts], words[starts + sizes - 1], np.add.reduceat(shares, starts)

    def _contexts(self, bigrams: Bigrams, without: int) -> tuple[np.ndarray, np.ndarray]:
        """Return how well each choice's neighbours suit the typed word, and the candidate."""
        (before, after), words = self._log.neighbours(), self._log.words
        own = bigrams.lift(before, words, without) + bigrams.lift(words, after, without)
        others = bigrams.lift(before[self.tokens], self._first[self.pairs])
        others += bigrams.lift(self._last[self.pairs], after[self.tokens])
        return own[self.tokens], others

    def _frequency_clues(self, present: np.ndarray, words: list[str]) -> dict[str, np.ndarray]:
        model, typed, counts = self._model, self._typed, self._counts
        looks = letter_model(model.words[it] for it in model.ranked[:_LETTER_WORDS].tolist())
        shares = model.shares.copy()
        shares[present] += _NEW_WORDS * np.exp(list(map(looks, words)))
        own = np.log(shares[typed] + _LEAST_SHARE)
        expected = counts.sum() * np.exp(self._shares)
        seen = np.where(self._first == self._last, counts[self._first], 0)
        own_context, context = self._contexts(Bigrams(self._log, len(counts)), 1)
        excess = np.log(counts[typed] / (counts.sum() * model.shares[typed] + 1))
        coverage = -np.log(1e6 * model.shares[model.ranked[-1]])  # by the rarest known word
        return {
            "bias": np.ones(len(typed)),
            "candidate's share": self._shares,
            "typed word's share": own,
            "candidate is likelier": np.minimum(self._shares - own, _FAR_LIKELIER),
            "typed word is unknown": (model.shares[typed] == 0) * coverage,
            "typed word is in the corpus": model.counts[typed] > 0,
            "log has the candidate": np.log((seen + 1) / (expected + 1)),
            "error rate": np.log(counts[typed] / (counts[typed] + seen + expected)),
            "candidate suits the log": self._mean(context, 2),
            "typed word suits the log": self._mean(own_context, 2),
            "size of the log": np.full(len(typed), np.log(counts.sum() / 1e4)),
            "log has too many of the word": excess,
        }

    def _spelling_clues(self, typed: list[str]) -> dict[str, np.ndarray]:
        log, edits, pairs = self._log, self._edits, list(zip(self.candidates, typed, strict=True))
        inside = ~log.openings()
        is_name = inside & log.test(log.forms, lambda form: letter_case(form) == "title")
        names, totals = (np.bincount(log.words, it) for it in (is_name, inside))
        is_initials = self._sources == Source.INITIALS
        lengths = np.array(list(map(len, typed)), int)
        marks = edits.count("lost diacritic", "lost apostrophe", "lost hyphen")
        vowels = edits.count("lost vowel", "undoubled")
        return {
            "looks like a name": (names / (totals + 0.5))[self._typed],
            "length": np.log(lengths),
            "further edits": np.maximum(edits.counts - 1, 0),
            "only marks are lost": (marks == edits.counts) & ~is_initials,
            "lost vowels": edits.count("lost vowel"),
            "lost spaces": edits.count("lost space"),
            "same last letter": np.array([new[-1] == old[-1] for new, old in pairs], bool),
            "cut short": np.array([new.startswith(old) for new, old in pairs], bool),
            "usual misspelling": self._sources == Source.SOUND,
            "initials": is_initials * (lengths - 1),
            "only vowels are lost": (vowels == edits.counts) & ~is_initials,
        }
