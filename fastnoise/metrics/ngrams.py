"""The n-grams of texts, and their matches with references.

A text is a `bytes` of little-endian 32-bit symbols: code points for chrF, word numbers for BLEU.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from fastnoise._core.ngrams import count_matches

Counts = NDArray[np.int64]
Floats = NDArray[np.float64]

SYMBOL_BYTES = 4


def lengths(texts: Sequence[bytes]) -> Counts:
    """The number of symbols in each text."""
    return np.fromiter(map(len, texts), np.int64, len(texts)) // SYMBOL_BYTES


def totals(texts: Sequence[bytes], orders: int) -> Counts:
    """The number of n-grams in each text, one column per order."""
    counts: Counts = np.maximum(lengths(texts)[:, None] - np.arange(orders), 0)
    return counts


def matches(hypotheses: Sequence[bytes], references: Sequence[bytes], orders: int) -> Counts:
    """Each hypothesis's n-gram matches, clipped to the highest count in any one reference."""
    texts = [*references, *hypotheses]
    found = np.zeros((len(hypotheses), orders), np.int64)
    symbols = np.frombuffer(b"".join(texts), np.uint32)
    count_matches(symbols.data, lengths(texts).data, len(references), found.data)
    return found


def ratio(above: NDArray[np.number], below: NDArray[np.number], otherwise: float = 0.0) -> Floats:
    """`above / below`, and `otherwise` where there is nothing to divide by."""
    result = np.full(np.broadcast_shapes(above.shape, below.shape), otherwise, np.float64)
    np.divide(above, below, out=result, where=below > 0)
    return result
