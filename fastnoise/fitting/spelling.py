"""A line as the rules see it: words, the gaps between them, letter case and diacritics."""

import re
import warnings
from collections.abc import Callable, Collection, Iterable
from functools import lru_cache
from itertools import chain
from typing import Any

import regex

from fastnoise.noise.languages import Language
from fastnoise.noise.lexicon import Lexicon
from fastnoise.noise.noiser import Noiser
from fastnoise.noise.rules_check import JOINERS
from fastnoise.noise.terms import Terms
from fastnoise.noise.types import Types

HIDDEN = "\ufffc"
"""Stands for a protected span. It counts as a word, from which nothing is learnt."""
VOWELS = frozenset("aeiouyæøıаеиоуыэюяіїєαεηιουω")
"""Without their diacritics."""

_RUN = rf"[\p{{L}}{HIDDEN}][\p{{L}}\p{{M}}{HIDDEN}]*"
_WORD = regex.compile(rf"({_RUN}(?:[{regex.escape(JOINERS)}]{_RUN})*)")
_ASCII_WORD = re.compile(rf"([A-Za-z{HIDDEN}]+(?:['-][A-Za-z{HIDDEN}]+)*)")
_FINAL_STOP = regex.compile(r"(?<=[^\s.]) ?[.。।]$")


class _Table(dict[int, str]):
    """For `str.translate`: works each character out when it is first met."""

    def __init__(self, convert: Callable[[str], str]) -> None:
        self._convert = convert

    def __missing__(self, code: int) -> str:
        self[code] = self._convert(chr(code))
        return self[code]


class Spelling:
    def __init__(
        self,
        language: Language,
        tokenized: bool,
        protect: Iterable[str],
        terms: Terms | None = None,
    ) -> None:
        self.language = language
        self._options: dict[str, Any] = {
            "tokenized": tokenized,
            "protect": tuple(protect),
            "terms": terms,
        }
        self._guard = self.noiser("join-words")
        small = {capital: letter for letter, capital in language.upper.items()}
        self._lower = _Table(lambda c: small.get(c) or c.lower()[0])
        self._upper = _Table(lambda c: language.upper.get(c) or c.upper())
        self._plain = _Table(lambda c: self._respelt(c, language.plain))
        self._phonetic = _Table(lambda c: self._respelt(c, language.phonetic))
        self._bare = _Table(lambda c: self.latinize(self.lower(c)).replace("’", "'"))

    def _respelt(self, letter: str, table: dict[str, str]) -> str:
        small = self.lower(letter)
        if letter == small:
            return table.get(letter, letter)
        if small in table or small in self.language.upper:
            return table.get(small, small).capitalize()
        return letter

    def hide(self, line: str) -> str:
        """Put HIDDEN in place of each protected span."""
        return HIDDEN.join(self._guard._split_protected(line)[::2])

    def unhide(self, hidden: str, line: str) -> str:
        """Put the protected spans of a line back into a text that was made from it."""
        spans = [*self._guard._split_protected(line)[1::2], ""]
        return "".join(chain.from_iterable(zip(hidden.split(HIDDEN), spans, strict=True)))

    def noiser(self, types: Types, seed: int = 1, lexicon: Lexicon | None = None) -> Noiser:
        with warnings.catch_warnings(action="ignore"):  # of the types that a set goes without
            return Noiser(self.language, types, seed, lexicon=lexicon, **self._options)

    def _is_plain(self, text: str) -> bool:
        """Whether Python's own change of case will do, which is far faster than a table."""
        return not self.language.upper and _is_ascii(text)

    def lower(self, text: str) -> str:
        return text.lower() if self._is_plain(text) else text.translate(self._lower)

    def upper(self, text: str) -> str:
        return text.upper() if self._is_plain(text) else text.translate(self._upper)

    def with_capital(self, word: str) -> str:
        return self.upper(word[0]) + word[1:]

    def in_case_of(self, model: str, word: str) -> str:
        """Give a word in small letters the letter case of another."""
        case = letter_case(model)
        return (
            self.upper(word)
            if case == "upper"
            else self.with_capital(word)
            if case == "title"
            else word
        )

    def latinize(self, text: str) -> str:
        return text.translate(self._plain)

    def respell(self, text: str) -> str:
        return text.translate(self._phonetic)

    def bare(self, text: str) -> str:
        """Without capitals and diacritics, for finding what belongs together."""
        return text.lower() if self._is_plain(text) else text.translate(self._bare)

    def without_diacritics(self, habits: Collection[str]) -> Callable[[str], str]:
        """Return what these habits do to the diacritics."""
        if "phonetic-latinize" in habits:
            return self.respell
        return self.latinize if "latinize" in habits else str


def _is_ascii(text: str) -> bool:
    return text.replace(HIDDEN, "").isascii()


def gaps_and_words(line: str) -> list[str]:
    """Return them in turn. The first and the last are gaps, and may be empty."""
    return (_ASCII_WORD if _is_ascii(line) else _WORD).split(line)


def split(line: str) -> tuple[list[str], list[str]]:
    """Return the words, and the gaps around them."""
    parts = gaps_and_words(line)
    return parts[1::2], parts[::2]


def fold(text: str) -> str:
    return text.replace("’", "'")


def without_final_stop(line: str) -> str:
    return line[:-3] + _FINAL_STOP.sub("", line[-3:])


def letter_case(word: str) -> str:
    """Return one of LETTER_CASES."""
    if not word[0].isupper():
        return "lower"
    return "upper" if word.isupper() and word[1:2].isalpha() else "title"


@lru_cache(4096)
def ends_sentence(gap: str) -> bool:
    return "." in gap or "!" in gap or "?" in gap


def word_kind(word: str, opens_sentence: bool) -> str:
    """Return one of WORD_KINDS."""
    if (case := letter_case(word)) != "title":
        return case
    if opens_sentence:
        return "opening"
    return "title" if word[1:2].isalpha() else "single"
