"""The HTML report: one file with its style, script and charts inside."""

import base64
import hashlib
import math
from collections.abc import Sequence
from importlib.resources import files
from typing import NamedTuple

import jinja2

from fastnoise._version import __version__
from fastnoise.evaluate.report import charts, figures, tables
from fastnoise.evaluate.report.highlight import differences
from fastnoise.evaluate.report.parts import Section
from fastnoise.evaluate.report.verdict import verdict
from fastnoise.evaluate.results import Results
from fastnoise.evaluate.scoring.metric import Metric
from fastnoise.metrics.bootstrap import Score

_EMPTY_SHOWN = 100


class Cell(NamedTuple):
    """`heat` runs from 0 for the best figure of the map to 1 for the worst."""

    text: str
    detail: str
    heat: float


class HeatMap(NamedTuple):
    metric: Metric
    noises: list[str]
    rows: dict[str, list[Cell]]


def as_html(results: Results, title: str, sections: Sequence[Section]) -> str:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("fastnoise.evaluate.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(charts=charts, figures=figures, differences=differences)
    assets = files("fastnoise.evaluate.report") / "templates"
    script = (assets / "report.js").read_text("utf-8")
    noises = [noise for noise in results.noises if noise not in results.rates]
    highs = [max(results.score(name, noise)) for name in results.systems for noise in noises]
    overview, *main_tables = tables.main_tables(results)
    comparisons = tables.comparison_tables(results)
    return environment.get_template("report.html").render(
        title=title,
        version=__version__,
        style=(assets / "report.css").read_text("utf-8"),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        results=results,
        scope=tables.scope(results),
        verdict=verdict(results),
        noises=noises,
        heat_maps=[_heat_map(results, metric) for metric in tables.metrics(results)],
        bar_axis=charts.Axis.covering([0, *highs], 0, 100),
        rate_charts=tables.rate_charts(results),
        sections=sections,
        examples=sorted(
            results.examples, key=lambda each: (each.noise in results.rates, -each.ter)
        ),
        empty=results.empty[:_EMPTY_SHOWN],
        open_tables=[overview, *comparisons[:1]],
        closed_tables=[*comparisons[1:], *main_tables, *tables.other_tables(results)],
    )


def _heat_map(results: Results, metric: Metric) -> HeatMap:
    noises = [noise for noise in tables.noises(results, metric) if noise not in results.rates]
    scores = {
        name: [results.score(name, noise, metric.name) for noise in noises]
        for name in results.systems
    }
    values = [s.value for row in scores.values() for s in row if not math.isnan(s.value)] or [0.0]
    if metric.higher_is_better:
        best, worst = max(values), min(values)
    else:
        best, worst = 0.0, max(0.0, *values)

    def heat(value: float) -> float:
        if math.isnan(value) or abs(worst - best) < 1e-9:
            return 0.0
        return round(max(0.0, (value - best) / (worst - best)), 3)

    def cell(score: Score) -> Cell:
        detail = figures.with_interval(score, decimals=metric.decimals)
        return Cell(detail.partition(" ")[0], detail, heat(score.value))

    return HeatMap(metric, noises, {name: list(map(cell, row)) for name, row in scores.items()})
