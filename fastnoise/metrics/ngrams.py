"""Clipped n-gram matches of many hypotheses against the references of one sentence.

A text is a `bytes` of little-endian 32-bit symbols: code points for chrF, word numbers for BLEU.
The references' n-grams are numbered from 1, and 0 stands for every other n-gram. The number of an
n-gram follows from the number of its first n - 1 symbols and its last symbol, so each order costs
one table look-up and one count for all hypotheses together.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

Counts = NDArray[np.int64]
Floats = NDArray[np.float64]

SYMBOL_BYTES = 4
_BOUNDARY = b"\xff" * SYMBOL_BYTES
_LARGEST_TABLE = 1 << 19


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
    spans = lengths(texts) + 1
    owner = np.repeat(np.arange(len(texts)), spans)
    known = int(spans[: len(references)].sum())
    # Adding one wraps the boundary round to 0, which no n-gram may hold.
    symbols = (np.frombuffer(_BOUNDARY.join([*texts, b""]), "<u4") + np.uint32(1)).astype(np.int64)
    letters, alphabet = _number(symbols, symbols[:known][symbols[:known] > 0])

    found = np.zeros((len(hypotheses), orders), np.int64)
    grams, kinds = letters, alphabet
    for order in range(orders):
        if order:
            heads, tails = grams[:-1], letters[order:]
            keys = heads * alphabet + tails
            whole = (heads[:known] > 0) & (tails[:known] > 0)
            grams, kinds = _number(keys, keys[:known][whole])
        if kinds == 1:
            break
        counts = np.bincount(owner[: len(grams)] * kinds + grams, minlength=len(texts) * kinds)
        counts = counts.reshape(len(texts), kinds)[:, 1:]
        allowed = counts[: len(references)].max(axis=0)
        found[:, order] = np.minimum(counts[len(references) :], allowed).sum(axis=1)
    return found


def _number(keys: Counts, wanted: Counts) -> tuple[Counts, int]:
    """Map the `wanted` keys to IDs from 1 and all others to 0. Also return the number of IDs."""
    distinct = np.array([0, *sorted(set(wanted.tolist()))])
    if distinct[-1] < _LARGEST_TABLE:
        table = np.zeros(distinct[-1] + 2, np.int64)
        table[distinct] = np.arange(len(distinct))
        return table.take(keys, mode="clip"), len(distinct)
    places = np.searchsorted(distinct, keys)
    return np.where(distinct.take(places, mode="clip") == keys, places, 0), len(distinct)


def ratio(above: NDArray[np.number], below: NDArray[np.number], otherwise: float = 0.0) -> Floats:
    """`above / below`, and `otherwise` where there is nothing to divide by."""
    result = np.full(np.broadcast_shapes(above.shape, below.shape), otherwise, np.float64)
    np.divide(above, below, out=result, where=below > 0)
    return result
