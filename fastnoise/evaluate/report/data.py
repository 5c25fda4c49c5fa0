"""Results for programs and spreadsheets: CSV and JSON."""

import json
import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict
from typing import Any

from fastnoise.evaluate.diagnosis.causes import Cause
from fastnoise.evaluate.diagnosis.normaliser import Messages
from fastnoise.evaluate.gate.checks import GateResult
from fastnoise.evaluate.report.parts import Section
from fastnoise.evaluate.report.verdict import verdict
from fastnoise.evaluate.results import Results
from fastnoise.evaluate.scoring.metric import TER_10NT, UNCHANGED
from fastnoise.evaluate.spreadsheet import BYTE_ORDER_MARK, csv_rows
from fastnoise.evaluate.stored import FORMAT, by_sentence

SCORE_COLUMNS = ("system", "noise", "metric", "value", "low", "high")
COMPARISON_COLUMNS = ("system", "baseline", "noise", "metric", "difference", "low", "high", "p")
SLICE_COLUMNS = ("field", "slice", "sentences", *SCORE_COLUMNS)

Row = tuple[str | float, ...]


def scores_csv(results: Results) -> str:
    return csv_rows([SCORE_COLUMNS, *_scores(results)])


def comparisons_csv(results: Results) -> str:
    return csv_rows([COMPARISON_COLUMNS, *_comparisons(results)])


def slices_csv(results: Results) -> str:
    rows = (
        (field, value, part.sentences, *row)
        for field, parts in results.slices.items()
        for value, part in parts.items()
        for row in _scores(part)
    )
    return BYTE_ORDER_MARK + csv_rows([SLICE_COLUMNS, *rows])


def words_csv(results: Results) -> str:
    return BYTE_ORDER_MARK + csv_rows([Cause._fields, *results.causes])


def as_json(results: Results, sections: Sequence[Section]) -> str:
    document = {
        "format": FORMAT,
        "gate": _gate(results.gate) if results.gate else None,
        "verdict": [" ".join(filter(None, finding[1:])) for finding in verdict(results)],
        "systems": results.systems,
        "source_lang": results.source_lang,
        "target_lang": results.target_lang,
        "types": results.types,
        "real": results.real,
        "rates": results.rates,
        "sentences": results.sentences,
        "variants": results.variants,
        "signatures": results.signatures,
        "own_metrics": results._own_metrics,
        "scores": _records(SCORE_COLUMNS, _scores(results)),
        "comparisons": _records(COMPARISON_COLUMNS, _comparisons(results)),
        "examples": [example._asdict() for example in results.examples],
        "empty_translations": [empty._asdict() for empty in results.empty],
        "sampled_from": results.sampled_from,
        "floors": {name: floor._asdict() for name, floor in results.floors.items()},
        "remarks": results.remarks,
        "mute": results.mute,
        "copies": results.copies,
        "losses": [loss._asdict() for loss in results.losses],
        "normalisers": {
            name: [_with_messages(effect._asdict()) for effect in normalised.effects]
            for name, normalised in results.normalised.items()
        },
        "tables": [asdict(table) for section in sections for table in section.tables],
        "by_sentence": by_sentence(results._counts) if results._counts else None,
    }
    return json.dumps(document, ensure_ascii=False, indent=1, allow_nan=False) + "\n"


def _gate(gate: GateResult) -> dict[str, Any]:
    """The failed checks come first."""
    checks = [
        {name: _plain(it) for name, it in check._asdict().items()}
        for check in sorted(gate.checks, key=lambda check: check.passed)
    ]
    return {"passed": gate.passed, "notes": gate.notes, "checks": checks}


def _with_messages(fields: dict[str, Any]) -> dict[str, Any]:
    return {name: it._asdict() if isinstance(it, Messages) else it for name, it in fields.items()}


def _scores(results: Results) -> Iterator[Row]:
    return ((*key, *results.score(*key)) for key in results)


def _comparisons(results: Results) -> Iterator[Row]:
    baseline = results.systems[0]
    for system, noise, metric in results:
        if system != baseline and metric != UNCHANGED.name:
            yield system, baseline, noise, metric, *results.compare(system, baseline, noise, metric)
            if metric == TER_10NT.name and (gain := results.gain(system, baseline, noise)):
                yield system, baseline, noise, "gain", *gain


def _records(columns: Sequence[str], rows: Iterable[Row]) -> list[dict[str, object]]:
    return [dict(zip(columns, map(_plain, row), strict=True)) for row in rows]


def _plain(cell: object) -> object:
    if not isinstance(cell, float):
        return cell
    return None if math.isnan(cell) else round(cell, 6)
