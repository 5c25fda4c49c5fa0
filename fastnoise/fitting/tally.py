"""Counts of how each word and each gap in a sample was typed, apart from the line's habits."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from operator import add

from fastnoise.fitting.alignment import Link, link_words
from fastnoise.fitting.habits import Line
from fastnoise.fitting.spelling import (
    HIDDEN,
    Spelling,
    ends_sentence,
    fold,
    letter_case,
    split,
    without_final_stop,
    word_kind,
)

Piece = tuple[str, str, str]
"""A word or a gap, between the names of its neighbours in NEIGHBOURS."""

_Habits = tuple[Callable[[str], str], bool]
"""The habits' effect on diacritics, and whether they decide the letter case."""
_Word = tuple[str, str, bool]
"""The clean word, the typed word, and whether it starts a sentence."""
_Gap = tuple[str, str, str, str]
"""A Piece, and how it was typed."""
_LINES_AT_ONCE = 15_000
_BREAKS = {True: " ", False: " | "}
_WORD_SIGNS = frozenset("&+=@%×")


class Tally:
    """Words are in lower case. The tables of forms omit what was typed correctly."""

    def __init__(self, lines: Iterable[Line], spelling: Spelling) -> None:
        self._spelling = spelling
        self.words: Counter[str] = Counter()
        self.forms: defaultdict[str, Counter[str]] = defaultdict(Counter)
        """The typed forms of each word and phrase."""
        self.gaps: Counter[Piece] = Counter()
        self.gap_forms: defaultdict[Piece, Counter[str]] = defaultdict(Counter)
        self.cases: defaultdict[str, Counter[str]] = defaultdict(Counter)
        """By the kind of word; "" counts those that kept their case."""
        self._texts: list[str] = []
        # The same words recur, so they are counted first and each is processed once.
        self._words: defaultdict[_Habits, Counter[_Word]] = defaultdict(Counter)
        self._gaps: Counter[_Gap] = Counter()
        for number, line in enumerate(lines, 1):
            self._add(line)
            if number % _LINES_AT_ONCE == 0:
                self._add_counted()
        self._add_counted()

    def count_phrases(self) -> Counter[str]:
        """How often each phrase that has a noisy form occurs in the clean text."""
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
        small = spelling.lower("\n".join(clean))
        spaced = [gap == " " for gap in gaps]
        keys = fold(small).split("\n")
        self._texts.append("".join(map(add, map(_BREAKS.__getitem__, spaced), keys)))
        lefts, rights = _neighbours(clean, HIDDEN in text)
        opening = [True, *map(ends_sentence, gaps[1:])]
        words: list[_Word] = []
        seen_gaps: list[_Gap] = []
        ends = (0, 0)
        bare = spelling.bare(respell(small)).split("\n")
        links = link_words(bare, _each(spelling.bare, noisy), spaced)
        for start, stop, first, last, is_run in _with_extra_words(links):
            if is_run:
                own, typed = slice(start, stop), slice(first, last)
                seen_gaps += zip(lefts[own], gaps[own], rights[own], typed_gaps[typed], strict=True)
                words += zip(clean[own], noisy[typed], opening[own], strict=True)
                ends = (stop, last)
                continue
            if ends == (start, first) and first < last:
                seen_gaps.append((lefts[start], gaps[start], rights[start], typed_gaps[first]))
            ends = (stop, last) if first < last else (-1, -1)
            if first == last:
                form = _sign(typed_gaps[first], gaps[start : stop + 1])
            else:
                form = noisy[first] + "".join(
                    map(add, typed_gaps[first + 1 :], noisy[first + 1 : last])
                )
            if stop - start == last - first == 1:
                words.append((clean[start], form, opening[start]))
            elif HIDDEN not in clean[start]:
                self._add_form(" ".join(keys[start:stop]), spelling.lower(form), None, 1)
                if first < last and not line.case and HIDDEN not in form:
                    self._add_case(clean[start], noisy[first], opening[start], 1)
        if ends == (len(clean), len(noisy)):
            seen_gaps.append((lefts[-1], gaps[-1], "edge", typed_gaps[-1]))
        self._words[respell, bool(line.case)].update(words)
        self._gaps.update(seen_gaps)

    def _add_counted(self) -> None:
        for (respell, has_case_habit), words in self._words.items():
            for (word, typed, opens), times in words.items():
                if HIDDEN not in word:
                    small = self._spelling.lower(word)
                    form = small if typed == word else self._spelling.lower(typed)
                    self._add_form(fold(small), form, respell(small), times)
                    if not has_case_habit and HIDDEN not in typed:
                        self._add_case(word, typed, opens, times)
        for (left, gap, right, typed), times in self._gaps.items():
            if gap:
                self.gaps[left, gap, right] += times
                if typed != gap:
                    self.gap_forms[left, gap, right][typed] += times
        self._words.clear()
        self._gaps.clear()

    def _add_form(self, key: str, form: str, expected: str | None, times: int) -> None:
        if " " not in key:
            self.words[key] += times
        if form != expected:
            self.forms[key][form] += times

    def _add_case(self, word: str, typed: str, opens: bool, times: int) -> None:
        own, new = letter_case(word), letter_case(typed)
        self.cases[word_kind(word, opens)][new if new != own else ""] += times


def _neighbours(words: list[str], has_hidden: bool) -> tuple[list[str], list[str]]:
    """Return the neighbour class to the left of each gap, and to the right of it."""
    if not has_hidden:
        return ["edge", *["letter"] * len(words)], [*["letter"] * len(words), "edge"]
    lefts = ["other" if word[-1] == HIDDEN else "letter" for word in words]
    rights = ["other" if word[0] == HIDDEN else "letter" for word in words]
    return ["edge", *lefts], [*rights, "edge"]


def _with_extra_words(links: Iterable[Link]) -> Iterator[Link]:
    """Attach an inserted word to the typed form of the next clean word."""
    extra = None
    for link in links:
        if link.start == link.stop:
            extra = link
        elif extra and (extra.stop, extra.last) == (link.start, link.first):
            yield link._replace(first=extra.first)
        else:
            yield link


def _sign(typed_gap: str, gaps: list[str]) -> str:
    """Return the symbol typed in place of a missing word, such as & for "and", or else ""."""
    sign = typed_gap.strip(" ,")
    return sign if sign in _WORD_SIGNS and sign not in "".join(gaps) else ""


def _each(change: Callable[[str], str], words: list[str]) -> list[str]:
    """One call for all the words is much faster than one for each."""
    return change("\n".join(words)).split("\n") if words else []
