"""A language file's patterns: the marks that belong to its spelling, and its rules of case.

A pattern is literal text, in which `*` is any letter or digit and `_` is the edge of a word.
"""

import unicodedata
from typing import NamedTuple

from fastnoise._core.enums import Case
from fastnoise.noise.languages.datafile import DataFile

MAX_PATTERNS = 128
MAX_PATTERN = 8
CASES = tuple(each.name.lower().replace("_", "") for each in Case)
"""The types that change case."""
_NOT_SENTENCE_PUNCTUATION = "%‰&#@/\\*§_"


class CaseRule(NamedTuple):
    """Under the type `case`, the letters of `pattern` become `spelling`."""

    case: str
    pattern: str
    spelling: str


def find_mark(pattern: str) -> int:
    """Return the index of a pattern's first punctuation mark, or -1."""
    return next((at for at, each in enumerate(pattern) if _is_mark(each)), -1)


def read_comma(file: DataFile) -> str:
    comma = file.get("comma", ",")
    if len(comma) != 1 or not _is_mark(comma):
        raise file.error("`comma` must be one punctuation mark")
    return comma


def read_opening(file: DataFile) -> str:
    marks = set(file.get("opening", ""))
    if not all(map(_is_mark, marks)) or len(marks) > MAX_PATTERN:
        raise file.error(f'`opening` must be up to {MAX_PATTERN} punctuation marks, as in "¡¿"')
    return "".join(sorted(marks))


def read_marks(file: DataFile) -> tuple[str, ...]:
    marks = sorted({pattern.lower() for pattern in file.strings("marks")})
    if len(marks) > MAX_PATTERNS:
        raise file.error(f"`marks` may have {MAX_PATTERNS} patterns at most")
    for pattern in marks:
        if not (_fits(pattern) and find_mark(pattern) >= 0 and "_" not in pattern[1:-1]):
            raise file.error(
                f"{pattern!r} in `marks` must be a punctuation mark with its context, "
                f'in {MAX_PATTERN} characters at most, as in "l·l"'
            )
    return tuple(marks)


def read_case_rules(file: DataFile) -> tuple[CaseRule, ...]:
    """Return the rules with the longest first, as the first that fits is applied."""
    rules = []
    for case in CASES:
        table: dict[str, object] = file.get(case, {})
        if len(table) > MAX_PATTERNS:
            raise file.error(f"[{case}] may have {MAX_PATTERNS} rules at most")
        for pattern, spelling in table.items():
            if not (_fits(pattern) and pattern.removeprefix("_").removesuffix("_").isalpha()):
                raise file.error(f"{pattern!r} in [{case}] must be 1 to {MAX_PATTERN} letters")
            if not (isinstance(spelling, str) and _fits(spelling) and " " not in spelling):
                raise file.error(
                    f"{pattern!r} in [{case}] must map to 1 to {MAX_PATTERN} characters, "
                    "without spaces"
                )
            rules.append(CaseRule(case, pattern, spelling))
    return tuple(sorted(rules, key=lambda rule: (-len(rule.pattern), rule)))


def _fits(text: str) -> bool:
    return 0 < len(text) <= MAX_PATTERN and text.isprintable()


def _is_mark(character: str) -> bool:
    return unicodedata.category(character)[0] == "P" and character not in _NOT_SENTENCE_PUNCTUATION
