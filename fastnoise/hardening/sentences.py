"""Seeded sampling of training and held-out sentences from a text of any size."""

import hashlib
import heapq
from collections.abc import Callable, Iterator
from itertools import repeat, zip_longest
from typing import NamedTuple

from fastnoise.errors import DataError, warn
from fastnoise.fitting.reading import Text
from fastnoise.fitting.sampling import as_corpus, read_blocks_of_text

HELD_OUT = 200
FEWEST = 50
LONGEST_LINE = 2000
_HELD_SHARE = 5

Pairs = dict[str, str]
"""Each source line with its reference, or with "" if the text has none."""


class Sentences(NamedTuple):
    training: Pairs
    held_out: Pairs


def draw_sentences(
    text: Text,
    references: Text | None,
    count: int,
    seed: int,
    progress: Callable[[int, int], object],
) -> Sentences:
    """Draw distinct lines. A larger sample contains a smaller one, with the same held-out lines."""
    key, wanted = seed.to_bytes(8, "little"), count + HELD_OUT
    kept: dict[bytes, tuple[str, str]] = {}
    highest, too_long = b"\xff" * 17, 0
    for source, target in _rows(text, references, progress):
        if max(len(source), len(target)) > LONGEST_LINE:
            too_long += 1
        elif (
            ticket := hashlib.blake2b(source.encode(), digest_size=16, key=key).digest()
        ) < highest:
            kept.setdefault(ticket, (source, target))
            if len(kept) > 2 * wanted:
                kept = dict(heapq.nsmallest(wanted, kept.items()))
                highest = max(kept)
    pairs = [pair for _, pair in heapq.nsmallest(wanted, kept.items())]
    if too_long:
        warn(f"Lines over {LONGEST_LINE:,} characters were skipped: {too_long:,}.")
    if len(pairs) < FEWEST:
        raise DataError(
            f"The text has {len(pairs)} different lines; hardening needs at least {FEWEST}, "
            "and thousands to be effective."
        )
    held = HELD_OUT if len(pairs) == wanted else min(HELD_OUT, len(pairs) // _HELD_SHARE)
    return Sentences(dict(pairs[held:][:count]), dict(pairs[:held]))


def _rows(
    text: Text, references: Text | None, progress: Callable[[int, int], object]
) -> Iterator[tuple[str, str]]:
    """Yield the rows that have text, on both sides if there are two."""
    sources = _lines(text, progress)
    if references is None:
        yield from zip(filter(None, sources), repeat(""))
        return
    for row, (source, target) in enumerate(
        zip_longest(sources, _lines(references, lambda *_: None))
    ):
        if source and target:
            yield source, target
        elif (source is None and target) or (target is None and source):
            shorter = "source" if source is None else "target"
            raise DataError(
                f"The {shorter} ends before line {row + 1:,}, but the other side has more lines; "
                "the two must be aligned line by line."
            )


def _lines(text: Text, progress: Callable[[int, int], object]) -> Iterator[str]:
    blocks = read_blocks_of_text(as_corpus(text), progress)
    return (line.strip() for block in blocks for line in block)
