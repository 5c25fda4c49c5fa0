"""Output that is no translation: nothing, the same words for every sentence, or a copy.

Noise hardly changes such output, so by the usual measures it would be very robust.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from rapidfuzz.distance import LCSseq

from fastnoise.metrics.text_checks import space_out

_FEWEST_REPEATS = 5
_STOCK_SHARE = 0.2
_COPIED_SHARE = 0.8
_NOT_A_LETTER = re.compile(r"[\s!-@\[-`{-~]+")
_DIACRITIC = re.compile("[\u0300-\u036f]")


class Silence(NamedTuple):
    """`stock` holds "" and the letters of each answer that stands for many different sentences.

    `problem` is set if the system hardly translates, and continues a sentence about it.
    """

    stock: frozenset[str]
    problem: str | None

    def covers(self, translation: str) -> bool:
        return _letters(translation) in self.stock


def is_copy(sentence: str, translation: str) -> bool:
    """Whether four fifths of the sentence's words are there in order, or little else is."""
    own, other = _words(sentence), _words(translation)
    if "".join(own) == "".join(other):
        return bool(own)
    # A short sentence may be little more than a name, which a translation keeps.
    sizes = [len(words) for words in (own, other) if len(words) > 2]
    return bool(sizes) and LCSseq.similarity(own, other) >= _COPIED_SHARE * min(sizes)


def find_silence(
    sentences: Sequence[str], translations: Sequence[str], languages: Mapping[str, list[int]]
) -> Silence:
    """Judge a system by its translations of the clean sentences: all, and each language's."""
    stock, problem = _judge(zip(sentences, translations, strict=True))
    for code, rows in languages.items():
        if _FEWEST_REPEATS <= len(rows) < len(sentences):
            own = _judge((sentences[row], translations[row]) for row in rows)
            stock |= own.stock
            problem = problem or (own.problem and f"{own.problem} in {code}")
    return Silence(stock, problem)


def _judge(pairs: Iterable[tuple[str, str]]) -> Silence:
    # Sentences that differ only in case, digits or punctuation may well share a translation.
    answers = {_letters(sentence): _letters(translation) for sentence, translation in pairs}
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


def _letters(text: str) -> str:
    return _NOT_A_LETTER.sub("", text.casefold()) or text.strip()


def _words(text: str) -> list[str]:
    plain = _DIACRITIC.sub("", unicodedata.normalize("NFKD", text.casefold()))
    return re.findall(r"[^\W\d_]+", space_out(plain))
