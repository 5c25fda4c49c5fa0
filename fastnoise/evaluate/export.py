"""The lines to translate elsewhere, and a table that says what each of them is."""

import os
from collections.abc import Mapping

from fastnoise.corpus.io.file_types import check_output_name
from fastnoise.corpus.io.lines import read_lines
from fastnoise.corpus.io.output import open_outputs
from fastnoise.corpus.io.source import Path
from fastnoise.errors import UsageError
from fastnoise.evaluate.sets import Grid, NoisySets, distinct_lines
from fastnoise.evaluate.spreadsheet import BYTE_ORDER_MARK, csv_rows

LABELS = ("export_line", "line", "noise", "variant", "language", "normaliser", "text")


def labels_path(path: Path) -> str | None:
    """Return where the labels of an export go. A pipe or a device gets none."""
    is_file = path != "-" and (os.path.isfile(path) or not os.path.exists(path))
    return (
        f"{os.fspath(path)}.labels.csv" if is_file and not str(path).startswith("/dev/") else None
    )


def export(sets: NoisySets, path: Path, normalised: Mapping[str, Grid] | None = None) -> int:
    """Write each distinct line once, and label it by its first use. Return their number.

    `normalised` has the sets' grid as each normaliser leaves it.
    """
    check_output_name(path)
    languages = {row: code for code, rows in sets.languages.items() for row in rows}
    labels: dict[str, tuple[int, str, int, str, str]] = {}
    for normaliser, grid in {"": sets.grid, **(normalised or {})}.items():
        for column in sets.columns:
            for variant, lines in enumerate(grid[:, column.slots].T, 1):
                for row, line in enumerate(lines):
                    if line not in labels and line.strip():
                        number = sets.sentences.rows[row] + 1
                        labels[line] = number, column.name, variant, languages[row], normaliser
    rows = ((number, *label, line) for number, (line, label) in enumerate(labels.items(), 1))
    texts = {path: "".join(f"{line}\n" for line in labels)}
    if beside := labels_path(path):
        texts[beside] = BYTE_ORDER_MARK + csv_rows([LABELS, *rows])
    with open_outputs(list(texts), sets.files) as outputs:
        for output, text in zip(outputs, texts.values(), strict=True):
            output.write(output.encode(text.encode()))
    return len(labels)


def check_not_taken(sets: NoisySets, path: Path, normalised: Mapping[str, Grid]) -> None:
    """Refuse to replace other lines, whose translations would be paired with the new ones."""
    if os.path.isfile(path) and os.path.getsize(path):
        grids = (sets.grid, *normalised.values())
        lines = dict.fromkeys(line for grid in grids for line in distinct_lines(grid))
        if read_lines(path, verbatim=True) != list(lines):
            raise UsageError(
                f"{path} holds other lines; delete it with its translations, or use another name."
            )
