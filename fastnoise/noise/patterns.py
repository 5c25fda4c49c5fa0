"""Analysis of a user's regular expression, so that it can search a whole block at once.

Only the common syntax is read. For anything else (fuzzy matching, recursion, verbs, the flags that
change the syntax) `tokens_of` gives None, and the pattern is run on each line alone.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

import regex

_TOKEN = re.compile(
    r"""
      (?P<flags>   \(\?[aimsu]+\) )
    | (?P<open>    \( (?: \?[aimsu]*(?:-[ims]+)?: | \?[=!>] | \?<[=!] | \?P?<\w+> | (?![?*]) ) )
    | (?P<close>   \) )
    | (?P<either>  \| )
    | (?P<repeat>  (?: [?*+] | \{\d+\} | \{\d*,\d*\} ) [?+]? )
    | (?P<start>   \^ | \\A )
    | (?P<end>     \$ | \\[Zz] )
    | (?P<inert>   \\[bB] | \\[1-9](?!\d) | \(\?P=\w+\) )
    | (?P<set>     \. | \\[dDsSwWafnrtv] | \\[pP]\{[^{}]+\} | \\x[0-9a-fA-F]{2} | \\u[0-9a-fA-F]{4}
                 | \[ \^?+ \]?+ (?: \\. | \[:\^?[a-z]+:\] | \[(?!:) | [^\[\]\\] )*+ \] )
    | (?P<literal> \\[^\w] | [^\\\[({] | \{(?![\d,deis]) )
    """,
    re.VERBOSE | re.DOTALL | re.ASCII,
)


class Token(NamedTuple):
    kind: str | None
    text: str


def tokens_of(pattern: str) -> list[Token] | None:
    """Split a pattern that is known to compile."""
    tokens = [Token(found.lastgroup, found[0]) for found in _TOKEN.finditer(pattern)]
    is_whole = sum(len(token.text) for token in tokens) == len(pattern)
    return tokens if is_whole and regex.DEFAULT_VERSION == regex.VERSION0 else None


def within_lines(tokens: list[Token]) -> str:
    """Return a pattern that matches in a text just what the given one does in each of its lines.

    No part of it can match a line feed, so a line feed stops matches and look-arounds as the end of
    a string would.
    """
    return "".join(map(_within_lines, tokens))


def _within_lines(token: Token) -> str:
    if token.kind in ("start", "end"):
        return "(?m:^)" if token.kind == "start" else "(?m:$)"
    if token.text == ".":
        return r"[^\n]"
    if token.kind in ("set", "literal") and regex.match(token.text, "\n"):
        return rf"(?:(?!\n){token.text})"
    return token.text


def clues(tokens: list[Token]) -> list[str]:
    """Return literals of which every matching line contains one, or [] if none is known."""
    ignores_case = any(
        token.kind in ("flags", "open") and re.match(r"\(\?[amsu]*i", token.text)
        for token in tokens
    )
    return _clues(iter(tokens), ignores_case)


def _clues(tokens: Iterator[Token], ignores_case: bool) -> list[str]:
    """Read to the end of the present group. Each of its branches must give a clue."""
    branches: list[list[str | list[str]]] = [[]]  # a character, or what stands for anything else
    for kind, text in tokens:
        parts = branches[-1]
        if kind == "close":
            break
        if kind == "either":
            branches.append([])
        elif kind == "open":
            inner = _clues(tokens, ignores_case)
            parts.append([] if text.endswith("!") else inner)
        elif kind == "repeat":
            if not re.match(r"\+|\{[1-9]", text):
                parts[-1] = []
            parts.append([])
        elif kind == "literal" and not (ignores_case and regex.match(r"\p{Cased}", text[-1])):
            parts.append(text[-1])
        elif kind != "flags":
            parts.append([])
    best = [_best_clues(parts) for parts in branches]
    return [clue for each in best for clue in each] if all(best) else []


def _best_clues(parts: list[str | list[str]]) -> list[str]:
    """Choose the literals likely to be rarest: long ones, and those with capitals or symbols."""
    choices = [[""]]
    for part in parts:
        if isinstance(part, str):
            choices[-1][0] += part
        else:
            choices += [part, [""]]
    usable = (each for each in choices if each and all(each))
    return max(usable, key=lambda each: min(map(_rarity, each)), default=[])


def _rarity(clue: str) -> int:
    return sum(1 if one.islower() or one in " ,." else 3 for one in clue)
