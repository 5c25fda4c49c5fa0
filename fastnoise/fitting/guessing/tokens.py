"""A log and a corpus as arrays of numbers, with one vocabulary for both."""

from array import array
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping
from itertools import count
from typing import NamedTuple, TypeVar

import numpy as np
import regex

from fastnoise.fitting.spelling import HIDDEN, Spelling, ends_sentence, fold, gaps_and_words
from fastnoise.noise.letters import UNSPACED

BREAK, SPAN = 0, 1
"""The numbers of a line break and of a protected span. All words have higher ones."""
_LETTER = rf"(?:(?![{UNSPACED}])[\p{{L}}{HIDDEN}]\p{{M}}*)"
_CHARACTER_OR_WORD = regex.compile(rf"({_LETTER}+(?:['’-]{_LETTER}+)*|\p{{L}}\p{{M}}*)")
_EYES, _MOUTH = regex.compile(r"[:;=][- ]?$"), regex.compile(r"(?i)[dp]+")
"""The letter in an emoticon such as :D is not a word."""
_Key = TypeVar("_Key", bound=Hashable)


class Numbering(defaultdict[_Key, int]):
    """Gives each new key the next number. Iterating yields the keys in that order."""

    def __init__(self, first: Iterable[_Key] = ()) -> None:
        super().__init__(count().__next__)
        self.of(first)

    def of(self, keys: Iterable[_Key]) -> np.ndarray:
        return np.fromiter(map(self.__getitem__, keys), np.int32)


def new_vocabulary() -> Numbering[str]:
    return Numbering(["\n", HIDDEN])


class Tokens(NamedTuple):
    """The tokens of all lines, with a BREAK before and after each line.

    In a log of a script without spaces, each character is a token.
    """

    texts: list[str]
    """What the numbers of `forms` and `gaps` stand for."""
    forms: np.ndarray
    """Each token as it is written."""
    words: np.ndarray
    """Each token in lower case, by its number in the vocabulary."""
    gaps: np.ndarray
    """What follows each token but the last."""

    def test(self, numbers: np.ndarray, question: Callable[[str], object]) -> np.ndarray:
        """Apply a predicate to forms or gaps, calling it once for each distinct one."""
        answers = np.zeros(len(self.texts), bool)
        answers[numbers] = True
        present = np.flatnonzero(answers)
        answers[present] = [bool(question(self.texts[it])) for it in present.tolist()]
        return answers.take(numbers)

    def counts(self, size: int) -> np.ndarray:
        """Count each word of a vocabulary of that size."""
        counts = np.bincount(self.words, minlength=size)
        counts[[BREAK, SPAN]] = 0
        return counts

    def commonest(self, vocabulary: Numbering[str]) -> dict[str, int]:
        """Return enough words to identify the language, with their counts."""
        counts, words = self.counts(len(vocabulary)), list(vocabulary)
        ranked = np.argsort(-counts, kind="stable")[: min(np.count_nonzero(counts), 20_000)]
        return {words[it]: int(counts[it]) for it in ranked.tolist()}

    def openings(self) -> np.ndarray:
        """Mark the tokens that open a sentence."""
        return np.append(False, (self.words[:-1] == BREAK) | self.test(self.gaps, ends_sentence))

    def bare_gaps(self) -> np.ndarray:
        """Mark the gaps that have no punctuation."""
        return self.test(self.gaps, lambda gap: not gap.strip())

    def neighbours(self) -> tuple[np.ndarray, np.ndarray]:
        """Return the word before each token and the word after it, or BREAK for punctuation."""
        is_bare = self.bare_gaps()
        return np.pad(self.words[:-1] * is_bare, (1, 0)), np.pad(self.words[1:] * is_bare, (0, 1))

    def lines(self, forms: Mapping[int, str], gaps: Mapping[int, str]) -> list[str]:
        """Return the lines, with the given forms and gaps replaced by index."""
        parts = np.empty(2 * len(self.forms) - 1, object)
        texts = np.array(self.texts, object)
        parts[::2], parts[1::2] = texts[self.forms], texts[self.gaps]
        for first, changes in enumerate((forms, gaps)):
            for place, text in changes.items():
                parts[2 * place + first] = text
        return "".join(parts.tolist()).split("\n")[1:-1]


def tokenize(
    lines: Iterable[str], vocabulary: Numbering[str], spelling: Spelling, by_character: bool
) -> Tokens:
    """The lines have their protected spans hidden."""
    numbering, numbers = Numbering(["\n"]), array("i", [BREAK])
    for parts in map(_CHARACTER_OR_WORD.split if by_character else gaps_and_words, lines):
        numbers.extend(map(numbering.__getitem__, parts))
        numbers.append(BREAK)
    texts, both = list(numbering), np.frombuffer(numbers, np.int32)
    forms, gaps = both[::2], both[1::2]
    words = np.zeros(len(texts), np.int32)
    present = np.flatnonzero(np.bincount(forms))
    small = fold(spelling.lower(" ".join(map(texts.__getitem__, present.tolist())))).split(" ")
    words[present] = vocabulary.of(HIDDEN if HIDDEN in it else it for it in small)
    tokens = Tokens(texts, forms, words[forms], gaps)
    has_eyes = tokens.test(gaps, _EYES.search)
    tokens.words[1:][has_eyes & tokens.test(forms[1:], _MOUTH.fullmatch)] = SPAN
    return tokens
