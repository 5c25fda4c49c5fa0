"""Output that is no translation: nothing, the same words for every sentence, or a copy.

Noise hardly changes such output, so by the usual measures it would be very robust.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

_FEWEST_REPEATS = 5
_STOCK_SHARE = 0.2
_NOT_A_WORD = re.compile(r"[\s!-/:-@\[-`{-~]+")


class Silence(NamedTuple):
    """`stock` holds "" and each answer that stands for many different sentences.

    `problem` is set if the system hardly translates, and continues a sentence about it.
    """

    stock: frozenset[str]
    problem: str | None

    def covers(self, translation: str) -> bool:
        return translation.strip() in self.stock


def is_copy(sentence: str, translation: str) -> bool:
    """Whether the two have the same letters, apart from case and diacritics."""
    own, other = (
        "".join(filter(str.isalpha, unicodedata.normalize("NFKD", text.casefold())))
        for text in (sentence, translation)
    )
    return own == other != ""


def find_silence(sentences: Iterable[str], translations: Iterable[str]) -> Silence:
    """Judge a system by its translations of the clean sentences."""
    # Sentences that differ only in case, spacing or punctuation may well share a translation.
    answers = {
        _NOT_A_WORD.sub("", sentence.casefold()) or sentence: translation.strip()
        for sentence, translation in zip(sentences, translations, strict=True)
    }
    counts = Counter(answers.values())
    blank = counts.pop("", 0)
    is_mute = 2 * len(counts) <= len(answers)
    fewest = 2 if is_mute else max(_FEWEST_REPEATS, _STOCK_SHARE * len(answers))
    stock = frozenset(["", *(answer for answer, times in counts.items() if times >= fewest)])
    if not is_mute:
        return Silence(stock, None)
    if 2 * blank >= len(answers):
        return Silence(stock, f"writes nothing for {blank:,} of {len(answers):,} sentences")
    distinct = f"{len(counts):,} different translation{'s' if len(counts) > 1 else ''}"
    problem = f"writes nearly always the same, with {distinct} for {len(answers):,} sentences"
    return Silence(stock, problem)
