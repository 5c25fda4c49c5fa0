"""The last step: score the saved translations and write the reports."""

from collections.abc import Mapping
from pathlib import Path

from fastnoise.corpus.lines import read_lines, write_lines
from fastnoise.evaluate import Saved, evaluate
from fastnoise.experiment.curves import training_section
from fastnoise.experiment.plan import Plan
from fastnoise.experiment.redundancy import redundancy_sections
from fastnoise.report import print_summary, write_reports


def report(plan: Plan, folder: Path) -> None:
    results = evaluate(
        plan.sets.build(),
        {name: Saved((plan.inputs, plan.translations(name))) for name in plan.systems},
        references=[plan.reference],
        target_lang=plan.pair.target,
        resamples=plan.config.evaluation.resamples,
    )
    sections = [training_section({name: plan.model(name) for name in plan.systems})]
    if plan.config.study == "types":
        sections += redundancy_sections(results)
    write_reports(results, folder, f"{plan.config.title}: {plan.pair.name}", sections)
    print_summary(results, sections)


def join_reports(folders: Mapping[str, Path], output: Path) -> None:
    """One results.csv and one results.md for several pairs. A system is then PAIR/NAME."""
    rows: list[str] = []
    pages: list[str] = []
    for pair, folder in folders.items():
        # The config allows no name that CSV would quote.
        header, *scores = read_lines(folder / "results.csv")
        rows += [f"{pair}/{row}" for row in scores]
        pages += [*read_lines(folder / "results.md"), ""]
    write_lines(output / "results.csv", [header, *rows])
    write_lines(output / "results.md", pages[:-1])
