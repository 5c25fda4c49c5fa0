"""What a report is made of. Every string is plain text; each format does its own escaping."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from fastnoise.metrics.bootstrap import Score


class Finding(NamedTuple):
    """A part of the verdict. `command` is one that the user may run."""

    tone: Literal["better", "worse", "neutral", "caution"]
    claim: str
    evidence: str
    command: str = ""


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
    x_names: Sequence[str] = ()
    """Names for the x values 0, 1, 2 and so on, to show in place of the numbers."""


@dataclass(frozen=True)
class BarChart:
    title: str
    bars: Mapping[str, Score]


@dataclass(frozen=True)
class Section:
    """A further part of a report. Only the HTML page shows charts."""

    title: str
    text: str = ""
    tables: Sequence[Table] = ()
    charts: Sequence[LineChart] = ()
    bars: Sequence[BarChart] = ()
