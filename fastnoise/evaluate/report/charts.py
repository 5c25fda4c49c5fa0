"""The geometry of the page's charts. The templates draw it."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from fastnoise.evaluate.report.parts import LineChart

WIDTH, HEIGHT = 400, 270
LEFT, RIGHT, TOP, BOTTOM = 52, 384, 12, 224
_MOST_STEPS = 6
_MOST_NAMES = 4


class Axis(NamedTuple):
    """Round ticks that cover some values, and where on the page the first and last one lie."""

    ticks: list[float]
    start: float
    end: float
    names: Sequence[str] = ()

    @classmethod
    def covering(cls, values: Sequence[float], start: float, end: float) -> "Axis":
        finite = [value for value in values if math.isfinite(value)] or [0.0]
        low, high = min(finite), max(finite)
        if high - low < 1e-9:
            high = low + 1
        unit = 10.0 ** math.floor(math.log10((high - low) / _MOST_STEPS))
        step = next(unit * n for n in (1, 2, 5, 10) if (high - low) / (unit * n) <= _MOST_STEPS)
        first, last = math.floor(low / step + 1e-9), math.ceil(high / step - 1e-9)
        return cls([round(n * step, 12) for n in range(first, last + 1)], start, end)

    def place(self, value: float) -> float:
        share = (value - self.ticks[0]) / (self.ticks[-1] - self.ticks[0])
        return round(self.start + share * (self.end - self.start), 2)

    def labels(self) -> list[tuple[float, str]]:
        if self.names:
            step = math.ceil(len(self.names) / _MOST_NAMES)
            shown = list(enumerate(self.names))[::step]
            return [(self.place(at), _short(name, 44 // len(shown))) for at, name in shown]
        large = self.ticks[-1] >= 10_000
        return [
            (self.place(tick), f"{tick / 1000:g}k" if large and tick else f"{tick:g}")
            for tick in self.ticks
        ]


def _short(name: str, most: int) -> str:
    return name if len(name) <= most else f"…{name[1 - most :]}"


class Line(NamedTuple):
    name: str
    points: list[tuple[float, float, str]]
    path: str
    band: str


class Plot(NamedTuple):
    chart: LineChart
    x: Axis
    y: Axis
    lines: list[Line]


def plot(chart: LineChart) -> Plot:
    x = Axis.covering([value for series in chart.series for value in series.x], LEFT, RIGHT)
    if chart.x_names:
        x = Axis([-0.5, len(chart.x_names) - 0.5], LEFT, RIGHT, chart.x_names)
    heights = [value for s in chart.series for value in (*s.y, *s.low, *s.high)]
    y = Axis.covering(heights, BOTTOM, TOP)

    def pairs(xs: Sequence[float], ys: Sequence[float]) -> list[tuple[float, float]]:
        return [pair for pair in zip(xs, ys, strict=False) if all(map(math.isfinite, pair))]

    def x_name(value: float) -> str:
        return chart.x_names[int(value)] if chart.x_names else f"{value:g}"

    def path(points: list[tuple[float, float]]) -> str:
        return " ".join(f"{x.place(a)},{y.place(b)}" for a, b in points)

    lines = []
    for series in chart.series:
        points = pairs(series.x, series.y)
        band = pairs(series.x, series.high) + pairs(series.x, series.low)[::-1]
        dots = [(x.place(a), y.place(b), f"{b:.4g} at {x_name(a)}") for a, b in points]
        lines.append(Line(series.name, dots, path(points), path(band)))
    return Plot(chart, x, y, lines)
