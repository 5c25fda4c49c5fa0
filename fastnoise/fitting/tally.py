"""What a sample shows once its habits are set aside: how each word and each gap was typed."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator

from fastnoise.fitting.alignment import Link, link_words
from fastnoise.fitting.habits import Line
from fastnoise.fitting.spelling import (
    HIDDEN,
    Spelling,
    letter_case,
    split,
    without_final_stop,
    word_kind,
)

Piece = tuple[str, str, str]
"""A word or a gap, between the names of its neighbours in NEIGHBOURS."""

_WORD_SIGNS = frozenset("&+=@%×")


class Tally:
    """Words are in small letters. Each table of forms leaves out what was typed rightly."""

    def __init__(self, lines: Iterable[Line], spelling: Spelling) -> None:
        self._spelling = spelling
        self.words: Counter[str] = Counter()
        self.forms: defaultdict[str, Counter[str]] = defaultdict(Counter)
        """Of words and of phrases."""
        self.gaps: Counter[Piece] = Counter()
        self.gap_forms: defaultdict[Piece, Counter[str]] = defaultdict(Counter)
        self.cases: defaultdict[str, Counter[str]] = defaultdict(Counter)
        """By the kind of word; "" counts those that kept their case."""
        self._texts: list[str] = []
        for line in lines:
            self._add(line)

    def count_phrases(self) -> Counter[str]:
        """How often each phrase that has a form stands in the clean text."""
        phrases = {key for key in self.forms if " " in key}
        sizes = defaultdict(set)
        for phrase in phrases:
            sizes[phrase.partition(" ")[0]].add(phrase.count(" ") + 1)
        found: Counter[str] = Counter()
        for text in self._texts if phrases else ():
            words = text.split(" ")
            for at, word in enumerate(words):
                for size in sizes.get(word, ()):
                    if (phrase := " ".join(words[at : at + size])) in phrases:
                        found[phrase] += 1
        return found

    def _add(self, line: Line) -> None:
        spelling = self._spelling
        text = without_final_stop(line.clean) if "remove-final-stop" in line.habits else line.clean
        (clean, gaps), (noisy, typed_gaps) = split(text), split(line.noisy)
        if not clean:
            return
        respell = spelling.without_diacritics(line.habits)
        small, typed = _each(spelling.lower, clean), _each(spelling.lower, noisy)
        keys, expected = _each(_fold, small), _each(respell, small)
        spaced = [gap == " " for gap in gaps]
        self._texts.append(
            "".join(f"{' ' if it else ' | '}{key}" for it, key in zip(spaced, keys, strict=False))
        )
        ends = (0, 0)
        links = link_words(_each(spelling.bare, expected), _each(spelling.bare, noisy), spaced)
        for start, stop, first, last in _with_extra_words(links):
            if ends == (start, first) and first < last:
                self._add_gap(clean, gaps, start, typed_gaps[first])
            ends = (stop, last) if first < last else (-1, -1)
            if HIDDEN in clean[start]:
                continue
            form = (
                typed[first] if first < last else _sign(typed_gaps[first], gaps[start : stop + 1])
            )
            for at in range(first + 1, last):
                form += typed_gaps[at] + typed[at]
            if stop - start > 1:
                self.forms[" ".join(keys[start:stop])][form] += 1
            else:
                self.words[keys[start]] += 1
                if form != expected[start]:
                    self.forms[keys[start]][form] += 1
            if first < last and not line.case and HIDDEN not in form:
                own, new = letter_case(clean[start]), letter_case(noisy[first])
                kind = word_kind(clean[start], gaps[start], start == 0)
                self.cases[kind][new if new != own else ""] += 1
        if ends == (len(clean), len(noisy)):
            self._add_gap(clean, gaps, len(clean), typed_gaps[-1])

    def _add_gap(self, words: list[str], gaps: list[str], at: int, typed: str) -> None:
        if gaps[at]:
            left = "edge" if not at else "other" if words[at - 1][-1] == HIDDEN else "letter"
            right = "edge" if at == len(words) else "other" if words[at][0] == HIDDEN else "letter"
            self.gaps[left, gaps[at], right] += 1
            if typed != gaps[at]:
                self.gap_forms[left, gaps[at], right][typed] += 1


def _with_extra_words(links: Iterable[Link]) -> Iterator[Link]:
    """A word that stands for none of the clean ones joins the form of the next."""
    extra = None
    for link in links:
        if link.start == link.stop:
            extra = link
        elif extra and (extra.stop, extra.last) == (link.start, link.first):
            yield link._replace(first=extra.first)
        else:
            yield link


def _sign(typed_gap: str, gaps: list[str]) -> str:
    """The sign that stands in the place of a missing word, as & does for "and", or else ""."""
    sign = typed_gap.strip(" ,")
    return sign if sign in _WORD_SIGNS and sign not in "".join(gaps) else ""


def _fold(text: str) -> str:
    return text.replace("’", "'")


def _each(change: Callable[[str], str], words: list[str]) -> list[str]:
    """One call for all the words is much faster than one for each."""
    return change("\n".join(words)).split("\n") if words else []
