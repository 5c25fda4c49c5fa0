"""What a rules file may store: only text that occurs in several different lines of the sample."""

from collections import Counter
from collections.abc import Collection, Iterable
from itertools import pairwise

from fastnoise.fitting.habits import Line
from fastnoise.fitting.places import count_lines
from fastnoise.fitting.spelling import Spelling, fold, split
from fastnoise.noise.letters import has_unspaced

_FEW_LETTERS = 4
"""This many letters from inside a word do not reveal it, unless each is a syllable or a word."""


class SharedText:
    """Counts each pair as one line. Lines with the same words, such as resent ones, count once."""

    def __init__(self, lines: Iterable[Line], spelling: Spelling, min_count: int) -> None:
        self._least = min_count
        self._words: Counter[str] = Counter()
        self._lines: set[str] = set()
        self._new_words: list[str] = []
        """Per line, the words seen at most `min_count` times so far: enough to count substrings."""
        for line in lines:
            sides = (split(fold(spelling.lower(it)))[0] for it in (line.clean, line.noisy))
            if (both := " | ".join(map(" ".join, sides))) not in self._lines:
                self._lines.add(both)
                self._words.update(own := set(both.split(" ")))
                self._new_words.append(" ".join(it for it in own if self._words[it] <= min_count))

    def phrases_among(self, texts: Iterable[str]) -> set[str]:
        """Return the words and phrases that may be stored."""
        words = {text: tuple(split(fold(text))[0]) for text in texts}
        words = {
            text: own
            for text, own in words.items()
            if all(self._words[it] >= self._least for it in own) and not has_unspaced(text)
        }
        wanted = {own for own in words.values() if own[1:]}
        openings, sizes = {own[:2] for own in wanted}, set(map(len, wanted))
        found: Counter[tuple[str, ...]] = Counter()
        for line in self._lines if wanted else ():
            own = tuple(line.split(" "))
            starts = (at for at, pair in enumerate(pairwise(own)) if pair in openings)
            found.update(wanted.intersection(own[at : at + n] for at in starts for n in sizes))
        return {text for text, own in words.items() if not own[1:] or found[own] >= self._least}

    def letters_among(self, texts: Collection[str]) -> set[str]:
        """Return the parts of words that may be stored, with any marks around them."""
        parts = {text: split(fold(text))[0] for text in texts}
        doubtful = {
            part
            for own in parts.values()
            for part in own
            if len(part) > _FEW_LETTERS or has_unspaced(part) or (part[1:] and part in self._words)
        }
        lines = count_lines(self._new_words, doubtful)
        rare = {part for part in doubtful if lines[part] < self._least}
        return {text for text, own in parts.items() if rare.isdisjoint(own)}
