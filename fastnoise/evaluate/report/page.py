"""The HTML report: one file with its style, script and charts inside."""

import base64
import hashlib
import math
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple

import jinja2

from fastnoise._version import __version__
from fastnoise.evaluate.examples import Example, Worse
from fastnoise.evaluate.report import charts, diagnosis, figures, tables
from fastnoise.evaluate.report.highlight import differences
from fastnoise.evaluate.report.parts import Section
from fastnoise.evaluate.report.verdict import verdict
from fastnoise.evaluate.results import Results
from fastnoise.evaluate.scoring.metric import Metric
from fastnoise.evaluate.sets import CLEAN
from fastnoise.metrics.bootstrap import Score

_EMPTY_SHOWN, _LOSSES_SHOWN = 100, 500
_EXAMPLE_BYTES = 2_500_000
_LONGEST_EXAMPLE, _LONGEST_CELL = 2000, 300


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
    noises = [noise for noise in results.noises if noise not in results.rates]
    highs = [max(results.score(name, noise)) for name in results.systems for noise in noises]
    overview, *main_tables = tables.main_tables(results)
    comparisons = tables.comparison_tables(results)
    losses = sorted(results.losses, key=lambda it: (it.kind == "numbers", it.noise != CLEAN))
    return render(
        "report.html",
        title=title,
        results=results,
        scope=tables.scope(results),
        signatures=results.signatures,
        verdict=verdict(results),
        causes=diagnosis.causes_section(results),
        kept=diagnosis.kept_section(results),
        losses=losses[:_LOSSES_SHOWN],
        normalisers=diagnosis.normaliser_section(results),
        slices=diagnosis.slices_section(results),
        noises=noises,
        heat_maps=[_heat_map(results, metric) for metric in tables.metrics(results)],
        bar_axis=charts.Axis.covering([0, *highs], 0, 100),
        rate_charts=tables.rate_charts(results),
        sections=sections,
        examples=list(_examples(results)),
        others=list(dict.fromkeys(each.other for each in results.worse)),
        empty=results.empty[:_EMPTY_SHOWN],
        open_tables=[overview, *comparisons[:1]],
        closed_tables=[*comparisons[1:], *main_tables, *tables.other_tables(results)],
    )


def render(template: str, **values: Any) -> str:
    assets = files("fastnoise.evaluate.report") / "templates"
    script = (assets / "report.js").read_text("utf-8")
    return (
        _environment()
        .get_template(template)
        .render(
            version=__version__,
            style=(assets / "report.css").read_text("utf-8"),
            script=script,
            script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
            **values,
        )
    )


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("fastnoise.evaluate.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(charts=charts, figures=figures, differences=differences)
    environment.filters.update(example=_cut(_LONGEST_EXAMPLE), cell=_cut(_LONGEST_CELL))
    return environment


def _cut(most: int) -> Any:
    return lambda text: text if len(text) <= most else f"{text[:most]}…"


def _examples(results: Results) -> Iterator[str]:
    """Yield HTML: real text first, and the worst of each noise before any second worst.

    Where the page would grow too large, the mildest examples are left out.
    """
    seen: Counter[tuple[str, str, str]] = Counter()
    ranked: list[tuple[int, Worse]] = []
    for each in (*(Worse(it, "", "") for it in results.examples), *results.worse):
        group = each.example.system, each.example.noise, each.other
        seen[group] += 1
        ranked.append((seen[group], each))

    def place(example: Example) -> tuple[bool, bool]:
        return example.noise not in results.real, example.noise in results.rates

    card, size, kept = _environment().get_template("example.html"), 0, []
    for rank, (example, other, translation) in sorted(ranked, key=lambda pair: pair[0]):
        index = results.systems.index(example.system)
        html = card.render(example=example, index=index, other=other, other_translation=translation)
        size += len(html.encode())
        if size > _EXAMPLE_BYTES:
            break
        kept.append((place(example), rank, html))
    return (html for *_, html in sorted(kept, key=lambda each: each[:2]))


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
