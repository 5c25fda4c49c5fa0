"""The guessed errors, counted by kind for the user's summary."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from typing import NamedTuple

from rapidfuzz.distance import LCSseq

from fastnoise.fitting.guessing.tokens import Tokens
from fastnoise.fitting.spelling import Spelling, fold

_EXAMPLES = 3
_REPEATS = re.compile(r"(.)\1+")


class GuessedError(NamedTuple):
    kind: str
    times: int
    examples: list[tuple[str, str]]
    """The commonest, each as it was typed and as it is guessed."""


class Changes:
    def __init__(self, spelling: Spelling) -> None:
        self._spelling = spelling
        self._found: defaultdict[str, Counter[tuple[str, str]]] = defaultdict(Counter)
        self._doubtful: Counter[tuple[str, str]] = Counter()

    def add_words(
        self, log: Tokens, forms: Mapping[int, str], doubtful: Collection[int] = ()
    ) -> None:
        """The guesses at `doubtful` places are counted, but are the last to serve as examples."""
        found = {place: (log.texts[log.forms[place]], form) for place, form in forms.items()}
        self._doubtful.update(found[place] for place in doubtful if place in found)
        pairs = Counter(found.values())
        for (typed, guess), times in pairs.items():
            if typed != guess:
                self._found[self._kind(typed, guess)][typed, guess] += times

    def add_gaps(self, log: Tokens, gaps: Mapping[int, str], kind: str) -> None:
        for place, gap in gaps.items():
            left, right = (log.texts[it].strip() for it in log.forms[place : place + 2])
            self._found[kind][left + log.texts[log.gaps[place]] + right, left + gap + right] += 1

    def commonest(self) -> list[GuessedError]:
        errors = []
        for kind, pairs in self._found.items():
            examples = ((pairs - self._doubtful) or pairs).most_common(_EXAMPLES)
            errors.append(GuessedError(kind, pairs.total(), [pair for pair, _ in examples]))
        return sorted(errors, key=lambda error: -error.times)

    def _kind(self, typed: str, guess: str) -> str:
        spelling = self._spelling
        old, new = fold(spelling.lower(typed)), fold(spelling.lower(guess))
        if old == new:
            return "lost capitals" if typed == old else "extra capitals"
        if old == spelling.respell(new) or (old := spelling.bare(old)) == (
            new := spelling.bare(new)
        ):
            return "lost or wrong diacritics"
        if old == re.sub("['-]", "", new):
            return "lost apostrophes and hyphens"
        if old.replace("-", "") == new.replace(" ", ""):
            return "words run together"
        if len(old) > len(new) and _REPEATS.sub(r"\1", old) == _REPEATS.sub(r"\1", new):
            return "repeated letters"
        if len(old) <= 0.7 * len(new) and LCSseq.similarity(old, new) == len(old):
            return "short forms"
        return "misspellings"
