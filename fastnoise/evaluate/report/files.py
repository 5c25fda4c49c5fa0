"""All report files of one evaluation, written together."""

import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from fastnoise.corpus.io.output import open_outputs
from fastnoise.corpus.io.source import Path as FilePath
from fastnoise.evaluate.report import data
from fastnoise.evaluate.report.documents import as_latex, as_markdown
from fastnoise.evaluate.report.junit import as_junit, crash_as_junit
from fastnoise.evaluate.report.page import as_html
from fastnoise.evaluate.report.parts import Section
from fastnoise.evaluate.report.sentences import sentences_csv
from fastnoise.evaluate.results import Results

FILES = (
    *("report.html", "results.md", "results.tex", "results.json", "results.csv"),
    *("comparisons.csv", "slices.csv", "words.csv", "sentences.csv", "junit.xml"),
)

Content = str | Iterable[bytes]
"""A large file comes in pieces."""


def write_reports(
    results: Results,
    folder: FilePath,
    title: str = "Robustness to noise",
    sections: Sequence[Section] = (),
) -> None:
    """Write `FILES` into the folder: all of them, or none."""
    texts: dict[str, Content] = {
        "report.html": as_html(results, title, sections),
        "results.md": as_markdown(results, title, sections),
        "results.tex": as_latex(results, sections),
        "results.json": data.as_json(results, sections),
        "results.csv": data.scores_csv(results),
        "comparisons.csv": data.comparisons_csv(results),
    }
    if results._lines or results.gate or results.slices:
        texts |= {"junit.xml": as_junit(results.gate), "slices.csv": data.slices_csv(results)}
    if results._lines:
        texts["words.csv"] = data.words_csv(results)
        texts["sentences.csv"] = sentences_csv(results, results._lines)
    write_files(folder, texts, results._files)


def write_crash(folder: FilePath, message: str) -> None:
    """Replace junit.xml, so that CI does not show an earlier run's result for this one."""
    write_files(folder, {"junit.xml": crash_as_junit(message)}, ())


def write_files(folder: FilePath, texts: Mapping[str, Content], inputs: Iterable[FilePath]) -> None:
    Path(folder).mkdir(parents=True, exist_ok=True)
    with open_outputs([os.path.join(folder, name) for name in texts], inputs) as outputs:
        for output, content in zip(outputs, texts.values(), strict=True):
            for piece in [content.encode()] if isinstance(content, str) else content:
                output.write(output.encode(piece))
