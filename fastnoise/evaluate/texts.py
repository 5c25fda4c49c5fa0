"""Texts given as a file or as lines, and names given by users, checked once."""

import os
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

from fastnoise.corpus.lines import read_lines
from fastnoise.errors import DataError, UsageError

FilePath = str | os.PathLike[str]
TextOrPath = FilePath | Sequence[str]

MAX_CHARACTERS = 50_000


class Text(NamedTuple):
    name: str
    lines: list[str]


def load(text: TextOrPath, role: str, parallel_to: Text | None = None) -> Text:
    """Read a text. `role` names it in errors when it comes without a file name."""
    if isinstance(text, str | os.PathLike):
        loaded = Text(os.fspath(text), read_lines(os.fspath(text)))
    else:
        loaded = Text(role, list(text))
    for number, line in enumerate(loaded.lines, 1):
        if problem := fault(line):
            raise DataError(problem, loaded.name, number)
    if parallel_to and len(loaded.lines) != len(parallel_to.lines):
        raise DataError(
            f"it has {len(loaded.lines):,} lines but {parallel_to.name} has "
            f"{len(parallel_to.lines):,}; the two must be parallel, line by line",
            loaded.name,
        )
    return loaded


def fault(line: object) -> str | None:
    """What makes a sentence or a translation unfit for scoring, if anything."""
    if not isinstance(line, str):
        return f"a line must be a string, not {type(line).__name__}"
    if "\n" in line:
        return "a line holds a line break; give one sentence a line, without its line end"
    if len(line) > MAX_CHARACTERS:
        return f"a line is over the limit of {MAX_CHARACTERS:,} characters; split it into sentences"
    return None


def check_name(name: str, role: str) -> None:
    if not name.strip() or any(unicodedata.category(c) in ("Cc", "Cs") for c in name):
        raise UsageError(f"{name!r} cannot name {role}; use one line of visible text")
