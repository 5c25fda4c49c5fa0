"""A line as the rules see it: words, the gaps between them, letter case and diacritics."""

import re
import warnings
from collections.abc import Callable, Collection, Iterable, Mapping
from functools import cache, lru_cache, partial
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
"""Base letters only, without diacritics."""

_FINAL_STOP = regex.compile(r"(?<=[^\s.]) ?[.。।]$")


def _replacer(table: Mapping[str, str]) -> Callable[[str], str]:
    """Where few characters change, this is far faster than `str.translate`."""
    if not (changed := "".join(old for old, new in table.items() if old != new)):
        return str
    return partial(re.compile(f"[{re.escape(changed)}]").sub, lambda match: table[match[0]])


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
        # str.lower() turns İ into two characters, and lowers Σ according to its context.
        self._odd_capitals = _replacer({"İ": "i", "Σ": "σ"} | small)
        self._odd_small = _replacer(language.upper)
        self.latinize = self._respeller(language.plain)
        self.respell = self._respeller(language.phonetic)

    def _respeller(self, table: dict[str, str]) -> Callable[[str], str]:
        letters = {*table, *map(self.upper, table), *self.language.upper.values()}
        letters |= {"ẞ"} if "ß" in table else set()
        return _replacer({it: self._respelt(it, table) for it in sorted(letters) if not it[1:]})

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
        with warnings.catch_warnings(action="ignore"):  # about a set's unsupported types
            return Noiser(self.language, types, seed, lexicon=lexicon, **self._options)

    def lower(self, text: str) -> str:
        is_plain = text.isascii() and not self.language.upper
        return (text if is_plain else self._odd_capitals(text)).lower()

    def upper(self, text: str) -> str:
        return self._odd_small(text).upper()

    def with_capital(self, word: str) -> str:
        return self.upper(word[0]) + word[1:]

    def in_case_of(self, model: str, word: str) -> str:
        """Give a lower-case word the letter case of another."""
        case = letter_case(model)
        return (
            self.upper(word)
            if case == "upper"
            else self.with_capital(word)
            if case == "title"
            else word
        )

    def bare(self, text: str) -> str:
        """Return the text in lower case and without diacritics, for matching words."""
        return self.latinize(fold(self.lower(text)))

    def without_diacritics(self, habits: Collection[str]) -> Callable[[str], str]:
        """Return the function that removes or respells diacritics as these habits do."""
        if "phonetic-latinize" in habits:
            return self.respell
        return self.latinize if "latinize" in habits else str


def gaps_and_words(line: str) -> list[str]:
    """Return gaps and words alternately. The first and the last are gaps, and may be empty."""
    is_basic = line.isascii() or len(line.encode("utf-16-le", "surrogatepass")) == 2 * len(line)
    return _word_pattern(is_basic).split(line)


@cache
def _word_pattern(is_basic: bool) -> re.Pattern[str]:
    """With `is_basic`, match only Unicode's Basic Multilingual Plane, which is twice as fast."""
    every = "".join(map(chr, range(0x10000 if is_basic else 0x40000)))
    first, rest = (
        "".join(f"{run[0]}-{run[-1]}" for run in regex.findall(f"[{kinds}{HIDDEN}]+", every))
        for kinds in (r"\p{L}", r"\p{L}\p{M}")
    )
    run = f"[{first}][{rest}]*+"
    return re.compile(f"({run}(?:[{re.escape(JOINERS)}]{run})*+)")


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
