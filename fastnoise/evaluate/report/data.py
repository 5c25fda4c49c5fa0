"""Results for programs and spreadsheets: CSV and JSON."""

import csv
import io
import json
import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict

from fastnoise.evaluate.gate.baseline import FORMAT, resampled
from fastnoise.evaluate.report.parts import Section
from fastnoise.evaluate.report.verdict import verdict
from fastnoise.evaluate.results import Results
from fastnoise.evaluate.scoring.metric import TER_10NT, UNCHANGED

SCORE_COLUMNS = ("system", "noise", "metric", "value", "low", "high")
COMPARISON_COLUMNS = ("system", "baseline", "noise", "metric", "difference", "low", "high", "p")

Row = tuple[str | float, ...]


def scores_csv(results: Results) -> str:
    return _csv(SCORE_COLUMNS, _scores(results))


def comparisons_csv(results: Results) -> str:
    return _csv(COMPARISON_COLUMNS, _comparisons(results))


def as_json(results: Results, sections: Sequence[Section]) -> str:
    document = {
        "format": FORMAT,
        "systems": results.systems,
        "types": results.types,
        "real": results.real,
        "rates": results.rates,
        "sentences": results.sentences,
        "variants": results.variants,
        "signatures": results.signatures,
        "verdict": [f"{finding.claim} {finding.evidence}" for finding in verdict(results)],
        "scores": _records(SCORE_COLUMNS, _scores(results)),
        "comparisons": _records(COMPARISON_COLUMNS, _comparisons(results)),
        "examples": [example._asdict() for example in results.examples],
        "empty_translations": [empty._asdict() for empty in results.empty],
        "sampled_from": results.sampled_from,
        "floors": {name: floor._asdict() for name, floor in results.floors.items()},
        "remarks": results.remarks,
        "mute": results.mute,
        "tables": [asdict(table) for section in sections for table in section.tables],
        "resampled": resampled(results),
    }
    return json.dumps(document, ensure_ascii=False, indent=1, allow_nan=False) + "\n"


def _scores(results: Results) -> Iterator[Row]:
    return ((*key, *results.score(*key)) for key in results)


def _comparisons(results: Results) -> Iterator[Row]:
    baseline = results.systems[0]
    for system, noise, metric in results:
        if system != baseline and metric != UNCHANGED.name:
            yield system, baseline, noise, metric, *results.compare(system, baseline, noise, metric)
            if metric == TER_10NT.name and (gain := results.gain(system, baseline, noise)):
                yield system, baseline, noise, "gain", *gain


def _records(columns: Sequence[str], rows: Iterable[Row]) -> list[dict[str, str | float | None]]:
    def plain(cell: str | float) -> str | float | None:
        if isinstance(cell, str):
            return cell
        return None if math.isnan(cell) else round(cell, 6)

    return [dict(zip(columns, map(plain, row), strict=True)) for row in rows]


def _csv(columns: Sequence[str], rows: Iterable[Row]) -> str:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(columns)
    writer.writerows(map(_cell, row) for row in rows)
    return text.getvalue()


def _cell(cell: str | float) -> str:
    if isinstance(cell, str):
        # A spreadsheet would run these as formulas; the apostrophe is its mark for text.
        return f"'{cell}" if cell.lstrip().startswith(("=", "+", "-", "@")) else cell
    return "" if math.isnan(cell) else f"{cell:z.6f}"
