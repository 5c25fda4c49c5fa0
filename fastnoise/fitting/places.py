"""How often the keys of rules occur in a sample, between each pair of neighbours."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence

import numpy as np

from fastnoise.fitting.tally import Piece
from fastnoise.noise.rules_check import NEIGHBOURS

_MARKS = {name: chr(0xD800 + number) for number, name in enumerate(NEIGHBOURS)}
"""Placeholders for a piece's neighbour classes: surrogates, which no key contains."""
_NAMES = {mark: name for name, mark in _MARKS.items()}
_BASE = np.uint64(0x9E3779B97F4A7C15)


def count_keys(
    pieces: Mapping[Piece, float], keys: Collection[str]
) -> Iterator[tuple[Piece, float]]:
    """Yield each key between its exact neighbours, with the sum of those pieces' weights."""
    text = "".join(_MARKS.get(left, left) + own + _MARKS[right] for left, own, right in pieces)
    weights = np.repeat(list(pieces.values()), [len(own) + 2 for _, own, _ in pieces])
    codes = _codes(text)
    for size in sorted(set(map(len, keys))):
        starts = _find(codes[1:-1], keys, size)
        kinds, which = np.unique(_hashes(codes, size + 2)[starts], return_inverse=True)
        examples = np.empty(len(kinds), int)
        examples[which] = starts
        sums = np.bincount(which, weights[starts + 1])
        for at, total in zip(examples.tolist(), sums.tolist(), strict=True):
            left, key, right = text[at], text[at + 1 : at + 1 + size], text[at + 1 + size]
            yield (_NAMES.get(left, left), key, _NAMES.get(right, right)), total


def count_lines(lines: Sequence[str], keys: Collection[str]) -> Counter[str]:
    """Count the lines that contain each key."""
    text = "\n".join(lines)
    codes = _codes(text)
    numbers = np.cumsum(codes == ord("\n"), dtype=np.uint64)
    found: Counter[str] = Counter()
    for size in set(map(len, keys)):
        starts = _find(codes, keys, size)
        kinds = _hashes(codes, size)[starts]
        _, once = np.unique(kinds * _BASE * _BASE + numbers[starts], return_index=True)
        _, first, times = np.unique(kinds[once], return_index=True, return_counts=True)
        for at, count in zip(starts[once[first]].tolist(), times.tolist(), strict=True):
            found[text[at : at + size]] = count
    return found


def _find(codes: np.ndarray, keys: Collection[str], size: int) -> np.ndarray:
    """Return the places where a key of that size starts."""
    own = _codes("".join(key for key in keys if len(key) == size))
    wanted, found = np.sort(_hashes(own, size)[::size]), _hashes(codes, size)
    return np.flatnonzero(wanted.take(wanted.searchsorted(found), mode="clip") == found)


def _codes(text: str) -> np.ndarray:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<u4").astype(np.uint64)


def _hashes(codes: np.ndarray, size: int) -> np.ndarray:
    """Return the hash of every window of `size` characters."""
    count = max(len(codes) - size + 1, 0)
    hashes = np.zeros(count, np.uint64)
    for at in range(size):
        hashes = (hashes ^ hashes >> np.uint64(32)) * _BASE + codes[at : at + count]
    return hashes
