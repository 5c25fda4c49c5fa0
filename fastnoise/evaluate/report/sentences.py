"""sentences.csv: every line with its translations and scores, for a spreadsheet."""

from collections.abc import Iterator
from functools import cache

import numpy as np

from fastnoise.evaluate.diagnosis.errors import Errors
from fastnoise.evaluate.results import Lines, Results
from fastnoise.evaluate.scoring.kept import Item
from fastnoise.evaluate.scoring.metric import BROKEN, KEPT, Metric
from fastnoise.evaluate.spreadsheet import BYTE_ORDER_MARK, csv_rows, csv_text

SEPARATOR = " | "


def sentences_csv(results: Results, lines: Lines) -> Iterator[bytes]:
    """Yield the file in pieces: a row for each system, sentence, noise and variant."""
    sets, fields = lines.sets, lines.sets.sentences.source.fields
    metrics = [it for it in results.metrics if it.is_for_a_line and it is not BROKEN]
    has_items = results.has(KEPT)
    header = ["system", "line", "noise", "variant", "source", "noisy_source"]
    header += ["normalised_source"] if lines.normalised else []
    header += ["translation", "noisy_translation", "changed", "broken"]
    header += [name for metric in metrics for name in _score_columns(metric)]
    header += ["errors", "edited_words", *(["to_keep", "lost"] if has_items else [])]
    header += [f"reference{n if n > 1 else ''}" for n in range(1, len(lines.references) + 1)]
    header += [f"record.{name}" if name in header else name for name in fields]
    yield (BYTE_ORDER_MARK + csv_rows([header])).encode()

    columns = [sets.columns[0], *sets.noises]
    slots = np.array([slot for it in columns for slot in range(it.start, it.stop)])
    noises = [
        b"%b,%d" % (_text(it.name), n + 1) for it in columns for n in range(it.stop - it.start)
    ]
    number = cache(lambda score: f"{score:z.4f}".rstrip("0").rstrip(".").encode())
    items, nothing = cache(_items), [b""] * len(slots)
    for row, line in enumerate(sets.sentences.rows):
        text = cache(_text)
        sources = list(map(text, sets.grid[row, slots]))
        before = [
            b"%d,%b,%b,%b" % (line + 1, noise, sources[0], it)
            for noise, it in zip(noises, sources, strict=True)
        ]
        changed = np.where(sets.changed[row, slots], b"1", b"0").tolist()
        errors = list(map(cache(_errors), lines.errors[row, slots]))
        others = [*(it[row] for it in lines.references), *(it[line] for it in fields.values())]
        end = b"".join(b"," + _text(each) for each in others) + b"\n"
        for system, scored in lines.scored.items():
            cells = [before]
            if lines.normalised:
                grid = lines.normalised.get(system)
                cells.append(nothing if grid is None else list(map(text, grid[row, slots])))
            translations = list(map(text, scored.translations[row, slots]))
            cells += [translations[:1] * len(slots), translations, changed]
            cells.append(np.where(scored.scores[BROKEN.name][row, slots], b"1", b"0").tolist())
            for metric in metrics:
                own = scored.scores[metric.name][row, slots].round(metric.decimals + 1)
                scores = list(map(number, own.tolist()))
                cells += [scores[:1] * len(slots), scores] if metric.is_quality else [scores]
            cells.append(errors)
            if has_items:
                cells += (list(map(items, it[row, slots])) for it in (lines.items, scored.lost))
            start = _text(system) + b","
            yield b"".join(
                [start, (end + start).join(map(b",".join, zip(*cells, strict=True))), end]
            )


def _score_columns(metric: Metric) -> list[str]:
    return [f"clean_{metric.name}", metric.name] if metric.is_quality else [metric.name]


def _text(text: str) -> bytes:
    return csv_text(text).encode()


def _errors(errors: Errors) -> bytes:
    words = SEPARATOR.join([word for word, _ in errors.words])
    return f"{csv_text(SEPARATOR.join(errors.kinds))},{csv_text(words)}".encode()


def _items(items: tuple[Item, ...]) -> bytes:
    return _text(SEPARATOR.join(item.text for item in items))
