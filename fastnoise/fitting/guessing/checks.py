"""Whether a log, a corpus and a lexicon are in one language."""

import heapq
from collections import defaultdict
from collections.abc import Mapping

from fastnoise.errors import DataError, warn
from fastnoise.fitting.spelling import Spelling

_COMMON_WORDS = 100
_TIMES_RARER = 20
_REFUSED, _DOUBTED = 0.25, 0.55
"""Texts of one language share 0.6 to 1, and Russian and Ukrainian 0.4."""
_REAL_COUNTS = 1000
"""A lexicon whose counts differ less is a list of words, which cannot tell common from rare."""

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
            f"the {name} seldom or never has {1 - shared:.0%} of the log's commonest words. Both "
            f"must be {spelling.language.name}; check --lang, and which text is read."
        )
        if shared < _REFUSED:
            raise DataError(f"The log seems to be in another language than the {name}: {problem}")
        if shared < _DOUBTED:
            warn(f"The log may be in another language, or partly: {problem}")


def _shares(counts: _Counts, spelling: Spelling) -> defaultdict[str, float]:
    """The words lose their diacritics, which a log may lack."""
    shares: defaultdict[str, float] = defaultdict(float)
    total, words = sum(counts.values()), spelling.bare("\n".join(counts)).split("\n")
    for word, count in zip(words, counts.values(), strict=True):
        shares[word] += count / total
    return shares
