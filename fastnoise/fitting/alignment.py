"""Aligning a noisy line with its correction, word by word and then letter by letter."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rapidfuzz.distance import OSA, Indel, LCSseq, Levenshtein

from fastnoise.fitting.spelling import HIDDEN
from fastnoise.noise.rules_check import LONGEST_PHRASE

_LARGEST_BLOCK = 64  # clean times noisy words; a larger one is a rewording, not an error
_STEPS = [(1, 1), (1, 0), (0, 1), (1, 2), (1, 3), *((n, 1) for n in range(2, LONGEST_PHRASE + 1))]


class Link(NamedTuple):
    """The clean words from `start` to `stop` were typed as the noisy from `first` to `last`."""

    start: int
    stop: int
    first: int
    last: int
    is_run: bool = False
    """Whether the two ranges are equal, word for word."""


def link_words(clean: list[str], noisy: list[str], spaced: Sequence[bool]) -> Iterator[Link]:
    """Link the words in order. `spaced[i]` says whether only a space precedes clean word i.

    Changes that involve a protected span get no link, so that no part of one is learnt.
    """
    i = j = 0
    for block in Indel.editops(clean, noisy).as_matching_blocks():  # the last is empty
        start, first, size = block.a, block.b, block.size
        old, new = clean[i:start], noisy[j:first]
        is_small = (old or new) and len(old) * len(new) <= _LARGEST_BLOCK
        if is_small and HIDDEN not in "".join(old + new):
            for taken, typed in _cheapest_steps(old, new, spaced[i:start]):
                yield Link(i, i + taken, j, j + typed)
                i, j = i + taken, j + typed
        if size:  # link the first word separately, as an inserted word may be attached to it
            yield Link(start, start + 1, first, first + 1)
        if size > 1:
            yield Link(start + 1, start + size, first + 1, first + size, True)
        i, j = start + size, first + size


def _cheapest_steps(
    clean: list[str], noisy: list[str], spaced: Sequence[bool]
) -> list[tuple[int, int]]:
    if len(clean) == len(noisy) == 1:
        return [(1, 1)]
    best: dict[tuple[int, int], tuple[float, list[tuple[int, int]]]] = {(0, 0): (0, [])}
    for i in range(len(clean) + 1):
        for j in range(len(noisy) + 1):
            if i or j:
                best[i, j] = min(
                    (
                        best[i - m, j - n][0] + _cost(clean[i - m : i], noisy[j - n : j]),
                        [*best[i - m, j - n][1], (m, n)],
                    )
                    for m, n in _STEPS
                    if m <= i and n <= j and all(spaced[i - m + 1 : i])
                )
    return best[len(clean), len(noisy)][1]


def _cost(clean: list[str], noisy: list[str]) -> float:
    if not (clean and noisy):
        return 0.8
    old, new = "".join(clean), "".join(noisy)
    distance = Indel.normalized_distance(old, new)
    if len(clean) == len(noisy):
        return 1.5 * distance
    if is_initials(clean, new):
        return 0.3
    return 2 * distance + 0.35 * math.pow(len(clean) + len(noisy) - 2, 1.3)


def is_initials(words: Sequence[str], typed: str) -> bool:
    """Whether a phrase was cut down to little more than its first letters, as in idk and bc."""
    initials = "".join(word[0] for word in words)
    return (
        len(typed) <= len(words) + 1
        and LCSseq.similarity(initials, typed) == len(initials)
        and LCSseq.similarity("".join(words), typed) == len(typed)
    )


def is_close(clean: str, typed: str) -> bool:
    """Whether `typed` is close enough to be a misspelling, whose edits apply to other words."""
    return OSA.distance(clean, typed) <= max(1, max(len(clean), len(typed)) * 0.45)


def changed_runs(clean: str, typed: str) -> Iterator[tuple[int, int, str]]:
    """Yield the start, the stop and the replacement of each change. No range is empty."""
    runs: list[list[int]] = []
    for kind, start, stop, first, last in Levenshtein.opcodes(clean, typed).as_list():
        if kind == "equal":
            continue
        if runs and (
            runs[-1][1] == start or clean[runs[-1][0] : stop] == typed[runs[-1][2] : last][::-1]
        ):
            runs[-1][1], runs[-1][3] = stop, last
        else:
            runs.append([start, stop, first, last])
    done = 0
    for start, stop, first, last in runs:
        if start == stop:
            # An insertion belongs to the letter that it doubles, or else to the one before it.
            if start > done and clean[start : start + 1] != typed[last - 1]:
                start, first = start - 1, first - 1
            else:
                stop, last = stop + 1, last + 1
        elif first == last and stop - start == 1:
            # The loss of one of two equal letters says nothing about a single one.
            if start > done and clean[start - 1] == clean[start]:
                start, first = start - 1, first - 1
            elif clean[stop : stop + 1] == clean[start]:
                stop, last = stop + 1, last + 1
        if done <= start < stop <= len(clean):
            yield start, stop, typed[first:last]
            done = stop
