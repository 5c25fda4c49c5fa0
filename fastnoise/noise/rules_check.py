"""Validating a rules file, and converting it to the integer tables that the core takes."""

import unicodedata
from collections.abc import Collection, Iterator, Mapping
from copy import deepcopy
from typing import Any, NamedTuple, NoReturn, TypeAlias

from fastnoise._core.enums import Case, Habit, Neighbour, WordKind
from fastnoise.errors import DataError, check_format

FORMAT = 2
CERTAIN = 1 << 20
USUAL_PACE = 256

HABITS = tuple(each.name.lower().replace("_", "-") for each in Habit)
WORD_KINDS = tuple(each.name.lower().removesuffix("_word") for each in WordKind)
LETTER_CASES = tuple(each.name.lower().removesuffix("_case") for each in Case)
NEIGHBOURS = tuple(each.name.lower().removeprefix("is_").replace("_", "-") for each in Neighbour)

JOINERS = "'’-‐‑"
"""Between two letters, these belong to the word."""

MOST_STYLES = 32
FASTEST_PACE = 100
MOST_WORDS = 200_000
MOST_ROWS = 100_000
MOST_ROWS_A_KEY = 500
MOST_FORMS = 100
LONGEST_PHRASE = 4
LONGEST_TEXT = 40
LONGEST_LETTERS = 8

Forms: TypeAlias = tuple[tuple[str, int], ...]
Row: TypeAlias = tuple[int, int, Forms]
"""Left and right, each a code point or an index into NEIGHBOURS, and the forms."""


class Tables(NamedTuple):
    """Sorted wherever the order has no meaning."""

    styles: list[tuple[int, int, bool, tuple[int, ...]]]
    capitals: list[tuple[int, ...]]
    words: list[tuple[str, Forms]]
    letters: list[tuple[str, list[Row]]]
    endings: Forms


def is_letter(character: str) -> bool:
    return unicodedata.category(character)[0] in "LM"


def is_word(text: str) -> bool:
    if text.isalpha():
        return True
    parts = text.translate(_PART_JOINERS).split("-")
    return all(part[:1].isalpha() and all(map(is_letter, part)) for part in parts)


def is_plain_text(text: str) -> bool:
    """Whether the text is free of control characters and line breaks."""
    return text.isprintable() or not any(unicodedata.category(each) in _BANNED for each in text)


_PART_JOINERS = str.maketrans(dict.fromkeys(JOINERS, "-"))
_BANNED = ("Cc", "Cs", "Zl", "Zp")


class Checker:
    """Every error names the file and the key."""

    def __init__(self, path: str) -> None:
        self._path = path

    def check(self, document: Mapping[str, Any]) -> tuple[dict[str, Any], Tables]:
        """Return a copy of the document, and its tables."""
        version = document.get("format")
        if type(version) is not int or version < 1:
            self._fail("format", f"a rules file must start with the line `format = {FORMAT}`")
        check_format(version, FORMAT, self._path)
        keys = ("format", "language", "styles", "capitals", "words", "letters", "endings")
        self._table(document, "the top level", keys)
        if "language" in document:
            self._text(document["language"], "language")
        tables = Tables(
            self.styles(document.get("styles", [{}])),
            self._capitals(document.get("capitals", {})),
            sorted(self._words(document.get("words", {}))),
            sorted(self._letters(document.get("letters", {}))),
            self._endings(document.get("endings", {})),
        )
        habits = [chances for *_, chances in tables.styles]
        has_chances = any(map(any, tables.capitals + habits))
        if not (tables.words or tables.letters or tables.endings or has_chances):
            problem = "the file has no rules; add [letters], [words], [endings] or habits."
            raise DataError(problem, self._path)
        return deepcopy(dict(document)), tables

    def styles(self, styles: object) -> list[tuple[int, int, bool, tuple[int, ...]]]:
        if not isinstance(styles, list) or not 0 < len(styles) <= MOST_STYLES:
            self._fail("styles", f"expected a list of 1 to {MOST_STYLES} tables")
        found = []
        for number, given in enumerate(styles, 1):
            where = f"styles, row {number}"
            style = self._table(given, where, ("share", "pace", "redraw", "habits"))
            habits = self._table(style.get("habits", {}), f"{where}, habits", HABITS)
            if not isinstance(redraw := style.get("redraw", False), bool):
                self._fail(f"{where}, redraw", "expected true or false")
            share = self._number(style.get("share", 1), f"{where}, share", 100, CERTAIN)
            pace = self._number(style.get("pace", 1), f"{where}, pace", FASTEST_PACE, USUAL_PACE)
            chances = (self._number(habits.get(name, 0), f"{where}, {name}") for name in HABITS)
            found.append((share, pace, redraw, tuple(chances)))
        if not any(share for share, *_ in found):
            self._fail("styles", "at least one share must be over 0")
        return found

    def _capitals(self, given: object) -> list[tuple[int, ...]]:
        table, found = self._table(given, "[capitals]", WORD_KINDS), []
        for kind in WORD_KINDS:
            where = f"[capitals] {kind}"
            cases = dict(self._forms(self._table(table.get(kind, {}), where, LETTER_CASES), where))
            found.append(tuple(cases.get(case, 0) for case in LETTER_CASES))
        return found

    def _endings(self, given: object) -> Forms:
        endings = self._forms(given, "[endings]")
        if not all(form.strip() and form == form.rstrip() for form, _ in endings):
            self._fail("[endings]", "an ending may not be empty, or end in a space")
        return endings

    def _words(self, given: object) -> Iterator[tuple[str, Forms]]:
        seen: dict[str, str] = {}
        for key, where, forms in self._entries(given, "[words]", MOST_WORDS):
            words = key.split(" ")
            if len(words) > LONGEST_PHRASE or not all(map(is_word, words)):
                self._fail(
                    where,
                    f"expected 1 to {LONGEST_PHRASE} words with one space between them, and no "
                    "digits or punctuation; those belong in [letters]",
                )
            if seen.setdefault(key.replace("’", "'").lower(), key) != key:
                self._fail(where, "the key is there twice (case is ignored, and ’ equals ')")
            yield key, self._forms(forms, where)

    def _letters(self, given: object) -> Iterator[tuple[str, list[Row]]]:
        total = 0
        for key, where, rows in self._entries(given, "[letters]", MOST_ROWS):
            if not 0 < len(key) <= LONGEST_LETTERS:
                self._fail(where, f"a key must have 1 to {LONGEST_LETTERS} characters")
            if any(map(str.isalpha, key)) and not all(is_letter(c) or c in JOINERS for c in key):
                self._fail(
                    where,
                    "a key must be part of one word, or have no letters; give its context with "
                    "`left` and `right`, or put a phrase in [words]",
                )
            if not isinstance(rows, list):
                total += 1
                yield key, [(0, 0, self._forms(rows, where))]
            elif len(rows) > MOST_ROWS_A_KEY:
                self._fail(where, f"a key may have {MOST_ROWS_A_KEY} rows at most")
            else:
                total += len(rows)
                yield key, [self._row(row, f"{where}, row {i}") for i, row in enumerate(rows, 1)]
            if total > MOST_ROWS:
                self._fail("[letters]", f"the section may have {MOST_ROWS:,} rows at most")

    def _row(self, given: object, where: str) -> Row:
        row = self._table(given, where, ("left", "right", "to"))
        if "to" not in row:
            self._fail(where, "the row needs `to`, as in { right = 'edge', to = { x = 0.1 } }")
        left, right = (self._neighbour(row.get(side, "any"), where) for side in ("left", "right"))
        return left, right, self._forms(row["to"], where)

    def _neighbour(self, given: object, where: str) -> int:
        text = self._text(given, where)
        if len(text) == 1:
            return ord(text)
        if text.lower() not in NEIGHBOURS:
            self._fail(where, f"{text!r} must be one character, or one of {', '.join(NEIGHBOURS)}")
        return NEIGHBOURS.index(text.lower())

    def _entries(self, given: object, section: str, most: int) -> Iterator[tuple[str, str, object]]:
        """Yield each key in NFC, its place for messages, and its value."""
        table, seen = self._table(given, section), set()
        if len(table) > most:
            self._fail(section, f"the section may have {most:,} keys at most")
        for written, value in table.items():
            key = self._text(written, section)
            if key in seen:
                self._fail(f"{section} {key!r}", "the key is there twice, in two Unicode forms")
            seen.add(key)
            yield key, f"{section} {key!r}", value

    def _forms(self, given: object, where: str) -> Forms:
        if not isinstance(given, dict):
            self._fail(where, 'expected forms with their chances, such as { m = 0.1, "" = 0.02 }')
        if len(given) > MOST_FORMS:
            self._fail(where, f"an entry may have {MOST_FORMS} forms at most")
        forms = [
            (self._text(form, where), self._number(chance, f"{where}, {form!r}"))
            for form, chance in given.items()
        ]
        if (total := sum(given.values())) > 1.001:
            self._fail(where, f"the chances add up to {total:g}, which is over 1")
        return tuple(sorted(form for form in forms if form[1]))

    def _table(self, given: object, where: str, keys: Collection[str] = ()) -> Mapping[str, Any]:
        if not isinstance(given, Mapping):
            self._fail(where, "expected a table")
        for key in given if keys else ():
            if key not in keys:
                self._fail(where, f"unknown key {key!r:.50}; choose from {', '.join(keys)}")
        return given

    def _text(self, given: object, where: str) -> str:
        if not isinstance(given, str):
            self._fail(where, "expected text in quotes")
        text = unicodedata.normalize("NFC", given)
        if len(text) > LONGEST_TEXT:
            self._fail(where, f"{text[:20]!r}... is over {LONGEST_TEXT} characters long")
        if not is_plain_text(text):
            self._fail(where, f"{text!r} holds a tab, a line break or a control character")
        return text

    def _number(self, given: object, where: str, most: int = 1, unit: int = CERTAIN) -> int:
        if isinstance(given, bool) or not isinstance(given, int | float) or not 0 <= given <= most:
            self._fail(where, f"expected a number from 0 to {most}")
        return max(round(given * unit), int(given > 0))

    def _fail(self, where: str, problem: str) -> NoReturn:
        raise DataError(f"{where}: {problem}.", self._path)
