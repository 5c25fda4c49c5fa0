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


def sentences_csv(results: Results, lines: Lines) -> Iterator[str]:
    """Yield the file in pieces: a row for each system, sentence, noise and variant."""
    sets, fields = lines.sets, lines.sets.sentences.source.fields
    metrics = [it for it in results.metrics if it.is_for_a_line and it is not BROKEN]
    header = ["system", "line", "noise", "variant", "source", "noisy_source"]
    header += ["normalised_source"] if lines.normalised else []
    header += ["translation", "noisy_translation", "changed", "broken"]
    header += [name for metric in metrics for name in _score_columns(metric)]
    header += ["errors", "edited_words", *(["to_keep", "lost"] if results.has(KEPT) else [])]
    header += [f"reference{n if n > 1 else ''}" for n in range(1, len(lines.references) + 1)]
    header += [f"record.{name}" if name in header else name for name in fields]
    yield BYTE_ORDER_MARK + csv_rows([header])

    columns = [sets.columns[0], *sets.noises]
    slots = [slot for it in columns for slot in range(it.start, it.stop)]
    noises = [f"{csv_text(it.name)},{n + 1}" for it in columns for n in range(it.stop - it.start)]
    number = cache(lambda score: f"{score:z.4f}".rstrip("0").rstrip("."))
    for system, scored in lines.scored.items():
        for row, line in enumerate(sets.sentences.rows):
            text, errors, items = cache(csv_text), cache(_errors), cache(_items)
            sources, translations = sets.grid[row, slots], scored.translations[row, slots]
            cells = [noises, [text(sources[0])] * len(slots), list(map(text, sources))]
            if lines.normalised:
                grid = lines.normalised.get(system)
                cells.append([""] * len(slots) if grid is None else [*map(text, grid[row, slots])])
            cells += [[text(translations[0])] * len(slots), list(map(text, translations))]
            for flags in (sets.changed, scored.scores[BROKEN.name]):
                cells.append(np.where(flags[row, slots], "1", "0").tolist())
            for metric in metrics:
                scores = list(map(number, scored.scores[metric.name][row, slots].round(4).tolist()))
                cells += [scores[:1] * len(slots), scores] if metric.is_quality else [scores]
            cells.append(list(map(errors, lines.errors[row, slots])))
            if results.has(KEPT):
                cells += (list(map(items, it[row, slots])) for it in (lines.items, scored.lost))
            others = [*(it[row] for it in lines.references), *(it[line] for it in fields.values())]
            start = f"{csv_text(system)},{line + 1},"
            end = "".join(f",{csv_text(each)}" for each in others) + "\n"
            yield start + (end + start).join(map(",".join, zip(*cells, strict=True))) + end


def _score_columns(metric: Metric) -> list[str]:
    return [f"clean_{metric.name}", metric.name] if metric.is_quality else [metric.name]


def _errors(errors: Errors) -> str:
    words = (word for word, _ in errors.words)
    return f"{csv_text(SEPARATOR.join(errors.kinds))},{csv_text(SEPARATOR.join(words))}"


def _items(items: tuple[Item, ...]) -> str:
    return csv_text(SEPARATOR.join(item.text for item in items))
