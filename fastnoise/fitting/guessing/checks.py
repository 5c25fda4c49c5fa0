"""Whether a log and a corpus are in one language."""

from collections import Counter

import numpy as np

from fastnoise.errors import DataError, warn
from fastnoise.fitting.spelling import Spelling

_COMMON_WORDS = 100
_TIMES_RARER = 20
_REFUSED, _DOUBTED = 0.25, 0.55
"""Texts of one language share 0.6 to 1, and Russian and Ukrainian 0.4."""


def check_language(
    words: list[str], typed: np.ndarray, clean: np.ndarray, spelling: Spelling
) -> None:
    """Look for the log's commonest words in the corpus. The arrays count each of `words`."""
    if not (typed.any() and clean.any()):
        raise DataError(f"The {'corpus' if typed.any() else 'log'} has no words.")
    own, other = (_shares(words, it, spelling) for it in (typed, clean))
    common = own.most_common(_COMMON_WORDS)
    shared = sum(share for word, share in common if _TIMES_RARER * other[word] > share)
    shared /= sum(share for _, share in common)
    problem = (
        f"the corpus seldom or never has {1 - shared:.0%} of the log's commonest words. Both must "
        f"be {spelling.language.name}; check the files, and their fields or columns."
    )
    if shared < _REFUSED:
        raise DataError(f"The log and the corpus seem to be in different languages: {problem}")
    if shared < _DOUBTED:
        warn(f"The log may be partly in another language: {problem}")


def _shares(words: list[str], counts: np.ndarray, spelling: Spelling) -> Counter[str]:
    """In parts of a billion, and without diacritics, which a log may lack."""
    shares: Counter[str] = Counter()
    total = int(counts.sum())
    for number in np.flatnonzero(counts).tolist():
        shares[spelling.bare(words[number])] += 10**9 * int(counts[number]) // total
    return shares
