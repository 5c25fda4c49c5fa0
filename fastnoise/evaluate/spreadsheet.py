"""CSV in which users' text stays text when a spreadsheet opens it."""

import math
import re
from collections.abc import Iterable

Cell = str | int | float

BYTE_ORDER_MARK = "\ufeff"
"""Without it, Excel does not read a file as UTF-8."""

# A formula, an apostrophe that would be swallowed, or what would become another number or a date.
_NOT_TEXT = re.compile(
    r"\s*[-=+@']|(?!(?:0|[1-9]\d{0,14})(?:\.\d*[1-9])?\Z)[\s$€£(.]*\d[-\d\s.,:/%$€£()eE+]*\Z"
)


def csv_text(text: str) -> str:
    """An apostrophe before a cell is a spreadsheet's mark for text."""
    if not text[:1].isalpha() and _NOT_TEXT.match(text):
        text = f"'{text}"
    if '"' in text:
        return '"' + text.replace('"', '""') + '"'
    needs_quotes = "," in text or ";" in text or not text.isprintable()
    return f'"{text}"' if needs_quotes else text


def csv_rows(rows: Iterable[Iterable[Cell]]) -> str:
    return "".join(",".join(map(_cell, row)) + "\n" for row in rows)


def _cell(cell: Cell) -> str:
    if isinstance(cell, str):
        return csv_text(cell)
    if isinstance(cell, int):
        return str(cell)
    return "" if math.isnan(cell) else f"{cell:z.6f}"
