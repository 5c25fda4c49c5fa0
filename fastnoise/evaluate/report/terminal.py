"""The main tables and the verdict on standard output."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.table import Table as RichTable
from rich.text import Text

from fastnoise.errors import printable
from fastnoise.evaluate.report import diagnosis, tables
from fastnoise.evaluate.report.parts import Section, Table
from fastnoise.evaluate.report.verdict import verdict
from fastnoise.evaluate.results import Results
from fastnoise.evaluate.sets import MEAN

_STYLES = {"better": "bold green", "worse": "bold red", "neutral": "bold", "caution": "bold yellow"}
_GAP = 3
_PIPE_WIDTH = 120
_MOST_COMPARISONS = 2


def print_summary(results: Results, sections: Sequence[Section] = ()) -> None:
    """Print the main tables, those of further sections, and the verdict."""
    with _console() as console:
        _print_all(console, results, sections)


def print_sections(sections: Sequence[Section]) -> None:
    with _console() as console:
        _print_sections(console, sections)


@contextmanager
def _console() -> Iterator[Console]:
    console = Console(highlight=False, markup=False, emoji=False, force_jupyter=False)
    if not console.is_terminal:
        console.width = _PIPE_WIDTH
    # Left to write for itself, rich exits with 1 on a closed pipe and fails on a foreign letter.
    with console.capture() as capture:
        yield console
    sys.stdout.write(capture.get().encode(console.encoding, "replace").decode(console.encoding))
    sys.stdout.flush()


def _print_all(console: Console, results: Results, sections: Sequence[Section]) -> None:
    console.print(tables.scope(results), end="\n\n")
    shown = tables.main_tables(results)
    if len(comparisons := tables.comparison_tables(results)) <= _MOST_COMPARISONS:
        shown += comparisons
    for table in shown:
        _print_table(console, table)
    for section in (
        diagnosis.normaliser_section(results, False),
        diagnosis.slices_section(results),
    ):
        for table in section.tables:
            _print_table(console, table)
    _print_sections(console, sections)
    for tone, claim, evidence, command in verdict(results):
        line = Text.assemble((printable(claim), _STYLES[tone]), " ", printable(evidence))
        console.print(line, soft_wrap=not console.is_terminal)
        if command:
            console.print(f"    {printable(command)}", soft_wrap=True)


def _print_sections(console: Console, sections: Sequence[Section]) -> None:
    for section in sections:
        for table in section.tables:
            _print_table(console, table)
        if section.text and not section.charts:
            console.print(Text.assemble((f"{section.title}. ", "bold"), section.text), end="\n\n")


def _print_table(console: Console, table: Table) -> None:
    console.print(Text(printable(table.title), "bold"))
    if table.note:
        console.print(Text(table.note, "dim"))
    for columns in _fitting_columns(table, console.width):
        grid = RichTable(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
        for column in columns:
            grid.add_column(
                Text(printable(table.header[column])),
                justify="right" if column else "left",
                overflow="fold",
            )
        for row in table.rows:
            style = "bold" if row[0] == MEAN else None
            grid.add_row(*(Text(printable(row[column])) for column in columns), style=style)
        console.print(grid, "")


def _fitting_columns(table: Table, width: int) -> Iterator[list[int]]:
    """Split a table that is too wide into several, each with the row labels."""
    widths = [max(map(cell_len, cells)) for cells in zip(table.header, *table.rows, strict=True)]
    columns = [0]
    for column in range(1, len(widths)):
        if columns[1:] and sum(widths[c] + _GAP for c in columns) + widths[column] > width:
            yield columns
            columns = [0]
        columns.append(column)
    yield columns
