"""Markdown for the parts of docs/performance.md."""

import textwrap
from collections.abc import Iterable, Sequence


def section(title: str, method: str, *tables: str) -> str:
    text = textwrap.fill(method, 120, break_on_hyphens=False) + "\n"
    return "\n".join([f"## {title}\n", text, *tables])


def table(heads: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """The first column names the row, and the others hold figures."""
    lines = ["| " + " | ".join(row) + " |\n" for row in (heads, *rows)]
    return "".join([lines[0], "|---|" + "--:|" * (len(heads) - 1) + "\n", *lines[1:]])


def thousands(rate: float) -> str:
    return f"{round(rate, -3):,.0f}"
