"""Whether a log, a corpus and a lexicon are in one language."""

import heapq
from collections import defaultdict
from collections.abc import Mapping

from fastnoise.errors import DataError, warn
from fastnoise.fitting.spelling import Spelling

_COMMON_WORDS = 100
_TIMES_RARER = 20
_REFUSED, _DOUBTED = 0.25, 0.55
"""Overlap of common words: 0.6 to 1 within a language, and 0.4 for Russian and Ukrainian."""
_REAL_COUNTS = 1000
"""A lexicon whose max/min count ratio is below this is a word list without real frequencies."""

_Counts = Mapping[str, float]


def check_languages(log: _Counts, corpus: _Counts, lexicon: _Counts, spelling: Spelling) -> None:
    if not (log and corpus):
        raise DataError(f"The {'corpus' if log else 'log'} has no words.")
    others = {"corpus": corpus}
    if lexicon and max(lexicon.values()) > _REAL_COUNTS * min(lexicon.values()):
        others["lexicon"] = lexicon
    common = heapq.nlargest(_COMMON_WORDS, _shares(log, spelling).items(), key=lambda it: it[1])
    for name, counts in others.items():
        shares = _shares(counts, spelling)
        shared = sum(share for word, share in common if _TIMES_RARER * shares[word] > share)
        shared /= sum(share for _, share in common)
        problem = (
            f"{1 - shared:.0%} of the log's commonest words are rare or missing in the {name}. "
            f"Both must be {spelling.language.name}; check --lang, and the column or field."
        )
        if shared < _REFUSED:
            raise DataError(f"The log seems to be in another language than the {name}: {problem}")
        if shared < _DOUBTED:
            warn(f"The log may be in another language, at least in part: {problem}")


def _shares(counts: _Counts, spelling: Spelling) -> defaultdict[str, float]:
    """Return relative frequencies, ignoring diacritics, which a log may lack."""
    shares: defaultdict[str, float] = defaultdict(float)
    total, words = sum(counts.values()), spelling.bare("\n".join(counts)).split("\n")
    for word, count in zip(words, counts.values(), strict=True):
        shares[word] += count / total
    return shares
