"""What a report is made of. Every string is plain text; each format does its own escaping."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Table:
    """The first cell of a row is its label."""

    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    note: str = ""


@dataclass(frozen=True)
class Series:
    """A line, with a band round it if `low` and `high` are given."""

    name: str
    x: Sequence[float]
    y: Sequence[float]
    low: Sequence[float] = ()
    high: Sequence[float] = ()


@dataclass(frozen=True)
class LineChart:
    title: str
    x_label: str
    y_label: str
    series: Sequence[Series]


@dataclass(frozen=True)
class Section:
    """A further part of a report. Only the HTML page shows charts."""

    title: str
    text: str = ""
    tables: Sequence[Table] = ()
    charts: Sequence[LineChart] = ()
