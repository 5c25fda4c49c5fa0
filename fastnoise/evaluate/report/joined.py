"""Several evaluations in one report: languages side by side, or one system over time."""

import math
import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import PurePath
from typing import NamedTuple

from fastnoise.corpus.io.source import Path
from fastnoise.errors import UsageError, listing
from fastnoise.evaluate.report.documents import latex_document, markdown_document
from fastnoise.evaluate.report.figures import count, with_interval
from fastnoise.evaluate.report.files import write_files
from fastnoise.evaluate.report.page import render
from fastnoise.evaluate.report.parts import BarChart, LineChart, Section, Series, Table
from fastnoise.evaluate.scoring.kept import KINDS
from fastnoise.evaluate.scoring.metric import BROKEN, KEPT, TER_10NT, Metric, metrics_for
from fastnoise.evaluate.sets import CLEAN, MEAN
from fastnoise.evaluate.spreadsheet import Cell, csv_rows
from fastnoise.evaluate.stored import NAME, Stored, signature_fields
from fastnoise.evaluate.texts import check_name
from fastnoise.metrics.bootstrap import Score

MAX_EVALUATIONS = 1000
_UNDEFINED = Score(math.nan, math.nan, math.nan)


class _Row(NamedTuple):
    """One system in one evaluation."""

    evaluation: str
    system: str
    label: str
    figures: Mapping[tuple[str, str, str], Score]

    def score(self, noise: str, metric: Metric) -> Score:
        return self.figures.get((self.system, noise, metric.name), _UNDEFINED)

    def cell(self, noise: str, metric: Metric) -> str:
        return with_interval(self.score(noise, metric), decimals=metric.decimals)


def join_reports(
    evaluations: Sequence[Path] | Mapping[str, Path],
    folder: Path,
    title: str = "Robustness to noise",
) -> list[Section]:
    """Write report.html, results.md, results.tex and results.csv, and return their content.

    Each evaluation is a folder of `evaluate` or its results.json, by default named as the folder.
    """
    if not 1 <= len(evaluations) <= MAX_EVALUATIONS:
        raise UsageError(f"Give from 1 to {MAX_EVALUATIONS:,} evaluations.")
    if os.path.exists(os.path.join(folder, NAME)):
        raise UsageError(f"{folder} holds an evaluation, whose report would be lost; use another.")
    named = evaluations if isinstance(evaluations, Mapping) else folder_names(evaluations)
    runs = {}
    for name, path in named.items():
        check_name(name, "an evaluation")
        runs[name] = Stored.load(path)
        runs[name].by_sentence = None  # only a gate needs it, and it is large
    rows: list[_Row] = []
    for name, run in runs.items():
        figures, is_one = run.figures(), len(run.systems) == 1
        rows += (_Row(name, it, name if is_one else f"{name}: {it}", figures) for it in run.systems)
    sections = list(_sections(runs, rows))
    scope = f"{count(len(runs), 'evaluation')}. Brackets hold 95% intervals."
    signatures = {
        f"{name}, {what}": text
        for name, run in runs.items()
        for what, text in run.signatures.items()
    }
    scores: list[Sequence[Cell]] = [
        (name, it.system, it.noise, it.metric, *(_number(n) for n in (it.value, it.low, it.high)))
        for name, run in runs.items()
        for it in run.scores
    ]
    header = ("evaluation", "system", "noise", "metric", "value", "low", "high")
    page = {"title": title, "scope": scope, "sections": sections, "signatures": signatures}
    texts = {
        "report.html": render("joined.html", **page),
        "results.md": markdown_document(title, [], scope, [], sections, signatures),
        "results.tex": latex_document(sections, signatures),
        "results.csv": csv_rows([header, *scores]),
    }
    write_files(folder, texts, [run.path for run in runs.values()])
    return sections


def folder_names(paths: Sequence[Path]) -> dict[str, Path]:
    """Name each by as little of its path as tells them all apart."""
    whole = [PurePath(os.path.abspath(path)) for path in paths]
    parts = [(it.parent if it.name == NAME else it).parts for it in whole]
    if len(set(parts)) < len(parts):
        raise UsageError("An evaluation is given twice.")
    while len({each[-1] for each in parts}) == 1 < len(parts):  # as in lv/out and et/out
        parts = [each[:-1] for each in parts]
    depth = 1
    while len({each[-depth:] for each in parts}) < len(parts):
        depth += 1
    return {"/".join(each[-depth:]): path for each, path in zip(parts, paths, strict=True)}


def _number(value: float | None) -> float:
    return math.nan if value is None else value


def _sections(runs: Mapping[str, Stored], rows: list[_Row]) -> Iterator[Section]:
    own = {name: it for run in runs.values() for name, it in run.own_metrics.items()}
    present = {(noise, metric) for row in rows for _, noise, metric in row.figures}
    own |= {it[:-5]: True for _, it in present if it.endswith("-drop") and it[:-5] not in own}
    metrics = metrics_for(
        True, {n: it for n, it in own.items() if n not in ("bleu", "chrf")}, KINDS
    )
    main = [BROKEN, TER_10NT, *(it for it in metrics if it.is_leading and it.is_quality), KEPT]
    real = list(dict.fromkeys(name for run in runs.values() for name in run.real))
    types = list(dict.fromkeys(name for run in runs.values() for name in run.types))
    shown = [(it, noise) for it in main for noise in (CLEAN, *real, MEAN)]
    shown = [(metric, noise) for metric, noise in shown if (noise, metric.name) in present]

    def table(title: str, columns: list[tuple[Metric, str]], labels: list[str]) -> Table:
        cells = [[row.label, *(row.cell(noise, it) for it, noise in columns)] for row in rows]
        return Table(title, ["evaluation", *labels], cells)

    labels = [f"{metric.label} ({noise})" for metric, noise in shown]
    yield Section("Summary", " ".join(_cautions(runs)), [table("Summary", shown, labels)])
    targets = {run.target_lang for run in runs.values()} - {None}
    if len({_language(run) for run in runs.values()}) == 1 < len(runs) and len(targets) < 2:
        lines = [_line_chart(runs, rows, *each) for each in shown]
        yield Section("Over time", "In the order given. Bands are 95% intervals.", charts=lines)
    else:
        bars = [
            BarChart(label, {row.label: row.score(noise, metric) for row in rows})
            for label, (metric, noise) in zip(labels, shown, strict=True)
        ]
        yield Section("Side by side", "Whiskers are 95% intervals.", bars=bars)
    tables = []
    for metric in main:
        noises = [it for it in (CLEAN, *real, *types, MEAN) if (it, metric.name) in present]
        cells = [[noise, *(row.cell(noise, metric) for row in rows)] for noise in noises]
        header = ["noise", *(row.label for row in rows)]
        tables += [Table(metric.label, header, cells, metric.meaning)] if noises else []
    yield Section("By noise", tables=tables)
    facts = [
        [name, _pair(run), f"{run.sentences:,}", f"{len(run.types)}", _gate(run)]
        for name, run in runs.items()
    ]
    header = ["evaluation", "language", "sentences", "types", "gate"]
    yield Section("Evaluations", tables=[Table("Evaluations", header, facts)])


def _line_chart(
    runs: Mapping[str, Stored], rows: list[_Row], metric: Metric, noise: str
) -> LineChart:
    """If each evaluation has one system, they form one line, whatever their names."""
    places = {name: place for place, name in enumerate(runs)}
    lines: dict[str, list[_Row]] = {}
    for row in rows:
        lines.setdefault(rows[-1].system if len(rows) == len(runs) else row.system, []).append(row)
    series = []
    for name, own in lines.items():
        scores = (row.score(noise, metric) for row in own)
        series.append(
            Series(name, [places[it.evaluation] for it in own], *zip(*scores, strict=True))
        )
    return LineChart(f"{metric.label} ({noise})", "evaluation", metric.label, series, list(runs))


def _cautions(runs: Mapping[str, Stored]) -> Iterator[str]:
    """Name the evaluations whose figures do not measure the same as the first one's."""
    first_name, first = next(iter(runs.items()))

    def facts(run: Stored) -> dict[str, object]:
        noise = signature_fields(run.signatures.get("noise", ""))
        is_same_language = _language(run) == _language(first)
        return {
            "The test set": (run if is_same_language else first).signatures.get("texts"),
            "The set of types behind the mean": sorted(run.types),
            "The amount of noise": [noise.get(it) for it in ("prob", "rate", "edits", "always")],
            "The noise version": noise.get("noise"),
        }

    for what, value in facts(first).items():
        if others := [name for name, run in runs.items() if facts(run)[what] != value]:
            yield f"{what} of {listing(others)} differs from that of {first_name}."


def _language(run: Stored) -> str:
    noise = signature_fields(run.signatures.get("noise", ""))
    return noise.get("lang", run.source_lang or "").partition("@")[0]


def _pair(run: Stored) -> str:
    return "-".join(filter(None, [_language(run), run.target_lang]))


def _gate(run: Stored) -> str:
    if not run.gate:
        return "none"
    return "passed" if run.gate.passed else "failed"
