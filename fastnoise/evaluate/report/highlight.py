"""What differs between two lines, as pieces of text to mark."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import NamedTuple

_TOKEN = re.compile(r"\w+|\s+|.", re.DOTALL)
_LONGEST_COMPARED = 1000


class Piece(NamedTuple):
    text: str
    changed: bool


def differences(before: str, after: str, by_letter: bool) -> tuple[list[Piece], list[Piece]]:
    """Cut both lines into pieces. `by_letter` narrows a changed word down to its letters."""
    old: list[Piece] = []
    new: list[Piece] = []
    for left, right, changed in _spans(_TOKEN.findall(before), _TOKEN.findall(after)):
        spans = _letters(left, right) if by_letter and changed else [(left, right, changed)]
        for a, b, marked in spans:
            _append(old, a, marked)
            _append(new, b, marked)
    return old, new


def _letters(before: str, after: str) -> Iterator[tuple[str, str, bool]]:
    """Compare word with word where that is possible. Words with little in common stay whole."""
    old, new = (re.split(r"(\s+)", text) for text in (before, after))
    for left, right in zip(old, new, strict=True) if len(old) == len(new) else [(before, after)]:
        spans = _spans(list(left), list(right))
        shared = sum(len(text) for text, _, changed in spans if not changed)
        yield from spans if 2 * shared >= min(len(left), len(right)) else [(left, right, True)]


def _spans(before: list[str], after: list[str]) -> list[tuple[str, str, bool]]:
    if max(len(before), len(after)) > _LONGEST_COMPARED:
        return [("".join(before), "".join(after), before != after)]
    matcher = SequenceMatcher(str.isspace, before, after, autojunk=False)
    return [
        ("".join(before[a:b]), "".join(after[c:d]), tag != "equal")
        for tag, a, b, c, d in matcher.get_opcodes()
    ]


def _append(pieces: list[Piece], text: str, changed: bool) -> None:
    if pieces and pieces[-1].changed == changed:
        text = pieces.pop().text + text
    if text:
        pieces.append(Piece(text, changed))
