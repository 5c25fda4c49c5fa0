"""Which words and which kinds of error break a system most.

A message often has several errors, and a frequent harmless one, such as a lost capital, is in most
broken messages. So besides the plain counts, each broken message is shared out among its errors by
a noisy-OR model, in which every error has its own chance of breaking the message.
"""

from collections.abc import Iterator, Mapping
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastnoise.evaluate.sets import Grid, NoisySets
from fastnoise.metrics.ngrams import Floats

WORD, KIND = "word", "kind"
_ROUNDS = 20
_Z = 1.96
_OTHER_ERRORS = ""
_OTHERS = ((_OTHER_ERRORS, ""),)


class Cause(NamedTuple):
    """A word or a kind of error, in one real text or in all synthetic noise."""

    system: str
    noise: str
    what: str
    name: str
    typed: str
    """One way in which the word was typed, from a broken message if there is one."""
    messages: int
    sentences: int
    broken: int
    percent: float
    low: float
    high: float
    caused: float
    """The estimated number of the broken messages that this error broke."""


def find_causes(sets: NoisySets, errors: Grid, broken: Mapping[str, Floats]) -> Iterator[Cause]:
    """Yield the causes of each system and text, the surest first. `broken` is like the grid."""
    for noise, slots in sets.texts:
        for what in (KIND, WORD):
            table = _Occurrences(errors[:, slots], what)
            for system, cells in broken.items():
                for row in table.causes(cells[:, slots].ravel() > 0):
                    yield Cause(system, noise, what, *row)


class _Occurrences:
    """Pairs of a cell and an error in it, as parallel arrays."""

    def __init__(self, errors: Grid, what: str) -> None:
        self._what, flat = what, errors.ravel().tolist()
        if what == KIND:
            each = [own.kinds for own in flat]
            names = list(chain.from_iterable(each))
            self._typed = [""] * len(names)
        else:
            each = [own.words + _OTHERS if own.has_others else own.words for own in flat]
            pairs = list(chain.from_iterable(each))
            names, self._typed = [name for name, _ in pairs], [typed for _, typed in pairs]
        self._names = list(dict.fromkeys(names))
        numbers = {name: number for number, name in enumerate(self._names)}
        self._items = np.fromiter(map(numbers.__getitem__, names), np.int64, len(names))
        self._cells = np.repeat(np.arange(len(each)), list(map(len, each)))
        self._messages = np.bincount(self._items)
        in_sentences = np.unique(self._items * len(errors) + self._cells // errors.shape[1])
        self._sentences = np.bincount(in_sentences // len(errors))

    def causes(
        self, is_broken: NDArray[np.bool_]
    ) -> Iterator[tuple[str, str, int, int, int, float, float, float, float]]:
        if not self._names:
            return
        messages, sentences = self._messages, self._sentences
        hits = np.flatnonzero(is_broken[self._cells])
        broken = np.bincount(self._items[hits], minlength=len(messages))
        caused = self._share_out(self._cells[hits], self._items[hits])
        low, high = _wilson(broken / messages, sentences)
        example = np.empty(len(messages), np.int64)
        example[self._items] = np.arange(len(self._items))
        example[self._items[hits]] = hits
        # Kinds are few and frequent. A word must break messages at a high rate, and not by luck.
        rank = caused if self._what == KIND else _wilson(caused / messages, sentences)[0]
        columns = (messages, sentences, broken, 100 * broken / messages, 100 * low, 100 * high)
        rows = list(zip(*(column.tolist() for column in (*columns, caused)), strict=True))
        for item in np.argsort(-rank.round(9), kind="stable").tolist():
            if self._names[item] != _OTHER_ERRORS:
                yield self._names[item], self._typed[example[item]], *rows[item]

    def _share_out(self, cells: NDArray[np.int64], items: NDArray[np.int64]) -> Floats:
        """Fit the chances by expectation maximisation, given the errors of the broken cells."""
        size = len(self._messages)
        chance = np.full(size, 0.5)
        for _ in range(_ROUNDS):
            breaks = 1 - np.exp(np.bincount(cells, np.log1p(-chance)[items]))
            caused = chance * np.bincount(items, 1 / breaks[cells], size)
            usual = (caused.sum() + 0.5) / (self._messages.sum() + 1)
            chance = (caused + usual) / (self._messages + 1)  # a rare error stays near the usual
        blame = chance[items] / np.bincount(cells, chance[items])[cells]
        return np.bincount(items, blame, size).astype(np.float64)


def _wilson(share: Floats, size: NDArray[np.int64]) -> tuple[Floats, Floats]:
    """The variants of one sentence are not independent, so `size` counts sentences."""
    centre, scale = share + _Z**2 / (2 * size), 1 + _Z**2 / size
    margin = _Z * np.sqrt(np.maximum(share * (1 - share), 0) / size + (_Z / size) ** 2 / 4)
    return np.maximum((centre - margin) / scale, 0), np.minimum((centre + margin) / scale, 1)
