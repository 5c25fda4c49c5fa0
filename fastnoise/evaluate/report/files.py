"""All report files of one evaluation, written together."""

import os
from collections.abc import Sequence
from pathlib import Path

from fastnoise.corpus.io.output import open_outputs
from fastnoise.evaluate.report.data import as_json, comparisons_csv, scores_csv
from fastnoise.evaluate.report.documents import as_latex, as_markdown
from fastnoise.evaluate.report.page import as_html
from fastnoise.evaluate.report.parts import Section
from fastnoise.evaluate.results import Results

FILES = (
    "results.csv",
    "comparisons.csv",
    "results.json",
    "results.md",
    "results.tex",
    "report.html",
)


def write_reports(
    results: Results,
    folder: str | os.PathLike[str],
    title: str = "Robustness to noise",
    sections: Sequence[Section] = (),
) -> None:
    """Write `FILES` into the folder: all of them, or none."""
    texts = (
        scores_csv(results),
        comparisons_csv(results),
        as_json(results, sections),
        as_markdown(results, title, sections),
        as_latex(results, sections),
        as_html(results, title, sections),
    )
    Path(folder).mkdir(parents=True, exist_ok=True)
    with open_outputs([os.path.join(folder, name) for name in FILES], results._files) as outputs:
        for output, text in zip(outputs, texts, strict=True):
            output.write(output.encode(text.encode()))
