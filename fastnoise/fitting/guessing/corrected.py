"""What a few true corrections say about the log's words."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from fastnoise.fitting.alignment import link_words
from fastnoise.fitting.reading import Pair
from fastnoise.fitting.spelling import HIDDEN, Spelling, fold, split


def word_by_word(pair: Pair, spelling: Spelling) -> list[tuple[str, str]]:
    """Pair each typed word with its correction, or with itself, in lower case."""
    (typed, _), (clean, gaps) = (split(fold(spelling.lower(spelling.hide(it)))) for it in pair[:2])
    meant = list(typed)
    bare_clean, bare_typed = (list(map(spelling.bare, it)) for it in (clean, typed))
    for start, stop, first, last, is_run in link_words(
        bare_clean, bare_typed, [it == " " for it in gaps]
    ):
        if is_run:
            meant[first:last] = clean[start:stop]
        elif last - first == 1 and start < stop:
            meant[first] = " ".join(clean[start:stop])
    return [
        (old, old if HIDDEN in old + new else new) for old, new in zip(typed, meant, strict=True)
    ]


def corrected_words(pairs: Iterable[Pair], spelling: Spelling) -> dict[str, Counter[str]]:
    found: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for pair in pairs:
        for typed, meant in word_by_word(pair, spelling):
            found[typed][meant] += 1
    return dict(found)
