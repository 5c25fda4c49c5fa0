"""Habits that change a whole line: all upper or lower case, no diacritics, no final stop."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Literal

from fastnoise.fitting.spelling import Spelling, split, without_final_stop

Case = Literal["uppercase", "lowercase", ""]
CASES: tuple[Case, ...] = ("", "lowercase", "uppercase")

_PRIOR = 10
_SENTENCE = 3  # words; a shorter line may be a title, which needs no final stop
_LONG_LINE = 6  # words; only such lines are used to estimate diacritic density and respelling


@dataclass(slots=True)
class Line:
    """A pair with its protected spans hidden, and the habits that it is taken to show."""

    noisy: str
    clean: str
    case: Case = ""
    habits: tuple[str, ...] = ()

    def with_habits(self, spelling: Spelling) -> str:
        """Return the clean text with only this line's habits applied."""
        text = without_final_stop(self.clean) if "remove-final-stop" in self.habits else self.clean
        if self.case:
            text = spelling.upper(text) if self.case == "uppercase" else spelling.lower(text)
        return spelling.without_diacritics(self.habits)(text)


@dataclass
class Group:
    """The lines of one case habit, with the chance of each other habit among them."""

    case: Case
    share: float
    chances: dict[str, float] = field(default_factory=dict)

    @property
    def habits(self) -> dict[str, float]:
        found = {self.case: 1.0} if self.case else {}
        return found | {name: round(it, 3) for name, it in self.chances.items() if it >= 0.0005}


def find_habits(lines: Sequence[Line], spelling: Spelling) -> list[Group]:
    """Mark each line with its habits, and return how often they occur."""
    shouted = [_shouting_sign(line, spelling) for line in lines]
    for line, has in zip(lines, _assign(shouted, _rate(shouted, 0, 0)), strict=True):
        line.case = "uppercase" if has else ""
    free, lower = [line for line in lines if not line.case], spelling.lower
    signs = [_sign(it.noisy, lower(it.noisy), it.clean, lower(it.clean)) for it in free]
    for line, has in zip(free, _assign(signs, _rate(signs, 0, 0)), strict=True):
        line.case = "lowercase" if has else ""
    every = [_other_signs(line, spelling) for line in lines]
    groups = []
    for case in CASES:
        members = [(line, it) for line, it in zip(lines, every, strict=True) if line.case == case]
        group = Group(case, len(members) / len(lines))
        for name in every[0] if members else ():
            signs = [own[name] for _, own in members]
            overall = _rate([own[name] for own in every], 0, 0)
            group.chances[name] = _rate(signs, overall, _PRIOR)
            for (line, _), has in zip(members, _assign(signs, group.chances[name]), strict=True):
                if has:
                    line.habits += (name,)
        if members:
            groups.append(group)
    return groups


def _sign(noisy: str, noisy_after: str, clean: str, clean_after: str) -> tuple[int, bool]:
    """How many words a habit would change, up to two, and whether the noisy line fits it."""
    if clean == clean_after:
        return 0, noisy == noisy_after
    changed = sum(map(str.__ne__, clean.split(), clean_after.split()))
    return min(changed, 2), noisy == noisy_after


def _shouting_sign(line: Line, spelling: Spelling) -> tuple[int, bool]:
    """A mostly upper-case line counts too, or its capitals would be learnt as word errors."""
    words, fits = _sign(
        line.noisy, spelling.upper(line.noisy), line.clean, spelling.upper(line.clean)
    )
    typed = line.noisy.split()
    gained = sum(map(str.isupper, typed)) - sum(map(str.isupper, line.clean.split()))
    return words, fits or gained > max(2, len(typed) / 2)


def _other_signs(line: Line, spelling: Spelling) -> dict[str, tuple[int, bool]]:
    noisy, clean = line.noisy, line.clean
    has_stop = without_final_stop(clean) != clean
    lacks_stop = without_final_stop(clean)[-1:].isalnum() == noisy[-1:].isalnum() and (
        noisy[-1:] not in ".!?…。।"
    )
    signs = {"remove-final-stop": (2 if has_stop else 0, lacks_stop)}
    if spelling.language.plain:
        plain = spelling.latinize(clean)
        words, fits = _sign(noisy, spelling.latinize(noisy), clean, plain)
        respelt = False
        if words and fits and spelling.language.phonetic:
            typed = set(spelling.lower(noisy).split())
            found = [
                len(typed.intersection(spelling.lower(each).split()))
                for each in (plain, spelling.respell(clean))
            ]
            respelt = found[1] > found[0]
        signs["phonetic-latinize"] = (words, respelt)
        signs["latinize"] = (0 if respelt else words, fits and not respelt)
    return signs


def _rate(signs: Iterable[tuple[int, bool]], usual: float, prior: int) -> float:
    """Estimate a habit's rate from the lines in which it would change several words."""
    fits = [fit for words, fit in signs if words > 1]
    return (sum(fits) + prior * usual) / (len(fits) + prior or 1)


def _assign(signs: Sequence[tuple[int, bool]], rate: float) -> Iterable[bool]:
    """Yield whether each line has the habit. Ambiguous lines get it in proportion to `rate`."""
    totals, fitting = Counter(w for w, _ in signs), Counter(w for w, fit in signs if fit)
    due = [0.5, 0.5]
    for words, fit in signs:
        if words > 1 or not fit:
            yield fit
        else:
            due[words] += min(1, rate * totals[words] / fitting[words])
            yield due[words] >= 1
            due[words] %= 1


def guess_habits(lines: Sequence[str], spelling: Spelling) -> tuple[list[Group], int]:
    """Return the habits that text shows without its corrections, and how many lines have words.

    Edited text has a capital in nearly every line, and a final mark unless the line is very short.
    """
    sizes = {line: len(split(line)[0]) for line in lines}
    lines = [line for line in lines if sizes[line]]
    by_case: dict[Case, list[str]] = {case: [] for case in CASES}
    for line in lines:
        small, capital = line == spelling.lower(line), line == spelling.upper(line)
        is_plain = small == capital or (capital and sizes[line] == 1)  # as an acronym is
        by_case["" if is_plain else "lowercase" if small else "uppercase"].append(line)
    long = {line for line in lines if sizes[line] >= _LONG_LINE} or set(lines)
    marked = [line for line in lines if line in long and spelling.latinize(line) != line]
    marks = sum(map(_count_marks, marked, [spelling] * len(marked)))
    density = marks / (sum(map(len, marked)) or 1)
    digraphs = _telling_respellings(marked, spelling)
    groups = []
    for case, members in by_case.items():
        if not members:
            continue
        ends = [line[-1].isalpha() for line in members if sizes[line] >= _SENTENCE]
        chances = {"remove-final-stop": sum(ends) / (len(ends) or 1)}
        if spelling.language.plain:
            bare = [line for line in members if spelling.latinize(line) == line]
            by_chance = sum(math.exp(-density * len(line)) for line in members) if marked else 0
            lost = max(0.0, len(bare) - by_chance) / max(len(members) - by_chance, 1)
            respelt = sum(
                sum(map(spelling.lower(line).count, digraphs)) > 1 for line in bare if line in long
            )
            share = min(lost, respelt / (sum(map(long.__contains__, members)) or 1))
            chances["phonetic-latinize"] = share
            chances["latinize"] = (lost - share) / (1 - share or 1)
        groups.append(Group(case, len(members) / len(lines), chances))
    return groups, len(lines)


def _count_marks(line: str, spelling: Spelling) -> int:
    return sum(map(spelling.lower(line).count, spelling.language.plain))


def _telling_respellings(marked: Sequence[str], spelling: Spelling) -> list[str]:
    """Return the phonetic respellings that hardly occur in lines with diacritics."""
    text, language = spelling.lower(" ".join(marked)), spelling.language
    own = {it for letter, it in language.phonetic.items() if it != language.plain.get(letter)}
    return sorted(each for each in own if text.count(each) <= len(marked) / 10)
