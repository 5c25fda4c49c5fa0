"""The last step: score the saved translations and write the reports."""

import dataclasses
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np

from fastnoise.corpus.io.lines import read_lines, write_lines
from fastnoise.evaluate import Results, Saved, evaluate
from fastnoise.evaluate.report.figures import with_interval
from fastnoise.evaluate.report.files import FILES
from fastnoise.evaluate.sets import CLEAN
from fastnoise.experiment.curves import training_section
from fastnoise.experiment.plan import Plan
from fastnoise.experiment.redundancy import redundancy_sections
from fastnoise.experiment.systems import BASELINE
from fastnoise.report import Section, Table, print_summary, write_reports

BySeed = Mapping[int, Results]


def report(plan: Plan, folder: Path) -> None:
    """Write a report for each test set, of the mean over seeds, and one for each seed."""
    title = f"{plan.config.title}: {plan.pair.name}"
    main, *real = plan.sets
    sections = []
    for name in real:
        role = "development" if name in plan.pair.real_dev else "test"
        heading = f"Real {role} text: {name}"
        by_seed = _score(plan, name)
        _write(plan, name, by_seed, folder, f"{title}, {name}", [])
        sections.append(Section(heading, tables=[_overview(heading, by_seed)]))
    by_seed = _score(plan, main)
    if len(by_seed) > 1:
        sections.insert(0, Section("Seeds", tables=[_overview("Each seed and the mean", by_seed)]))
    models = {
        s.label: plan.model(s)
        for group in plan.systems.values()
        for s in group
        if not s.table.model
    }
    sections += [training_section(models)] if models else []
    mean = _mean(list(by_seed.values()))
    if plan.config.study == "types":
        sections += redundancy_sections(mean)
    title += ", development set" * (plan.config.evaluation.on == "dev")
    _write(plan, main, by_seed, folder, title, sections)
    print_summary(mean, sections)


def report_files(plan: Plan, folder: Path) -> Iterator[Path]:
    for name in plan.sets:
        for seed in (None, *plan.systems):
            yield from (_place(plan, name, seed, folder) / file for file in FILES)


def _place(plan: Plan, sets: str, seed: int | None, folder: Path) -> Path:
    place = folder if plan.sets[sets].noise else folder / "real" / sets
    return place / f"seed-{seed}" if seed else place


def _score(plan: Plan, name: str) -> BySeed:
    sets, reference = plan.sets[name].build(), plan.sets[name].reference
    return {
        seed: evaluate(
            sets,
            {s.name: Saved((plan.inputs(name), plan.translations(s, name))) for s in systems},
            references=[reference] if reference else [],
            target_lang=plan.pair.target,
            resamples=plan.config.evaluation.resamples,
            seed=plan.config.seed,
            diagnosis=False,  # for many systems and seeds, sentences.csv would take gigabytes
        )
        for seed, systems in plan.systems.items()
    }


def _mean(runs: Sequence[Results]) -> Results:
    """All runs drew the same resamples, so the mean has an interval too."""
    draws = {key: np.mean([run._draws[key] for run in runs], axis=0) for key in runs[0]}
    counts = runs[0]._counts
    assert counts
    every = [run._counts.counts for run in runs if run._counts]
    mean = {
        system: {name: np.mean([it[system][name] for it in every], axis=0) for name in own}
        for system, own in counts.counts.items()
    }
    counts = dataclasses.replace(counts, counts=mean)
    return dataclasses.replace(runs[0], _draws=draws, _counts=counts)


def _write(
    plan: Plan, sets: str, by_seed: BySeed, folder: Path, title: str, sections: Sequence[Section]
) -> None:
    if len(by_seed) > 1:
        for seed, results in by_seed.items():
            write_reports(results, _place(plan, sets, seed, folder), f"{title}, seed {seed}")
        title += f", mean of {len(by_seed)} seeds"
    mean = _mean(list(by_seed.values()))
    write_reports(mean, _place(plan, sets, None, folder), title, sections)


def _overview(title: str, by_seed: BySeed) -> Table:
    """Each system's quality beside its 10NT-TER: a steadier system may just be a worse one."""
    mean = _mean(list(by_seed.values()))
    runs = {f", seed {seed}": run for seed, run in by_seed.items()} | {", mean": mean}
    noise = mean.headline
    bleus = {"BLEU, clean": CLEAN, "BLEU, noisy": noise} if mean.has_references else {}
    rows = []
    for system in mean.systems:
        for suffix, run in runs.items() if len(by_seed) > 1 else [("", mean)]:
            scores = [run.score(system, each, "bleu") for each in bleus.values()]
            gain = None if system == BASELINE else run.gain(system, BASELINE, noise)
            cells = map(with_interval, [*scores, run.score(system, noise)])
            rows.append([system + suffix, *cells, with_interval(gain) if gain else ""])
    note = (
        "The gain is the percentage of the baseline's 10NT-TER that a system removes. "
        "Intervals cover the choice of sentences, not of seeds."
    )
    return Table(title, ["system", *bleus, "10NT-TER", "Gain, %"], rows, note)


def join_reports(folders: Mapping[str, Path], output: Path) -> None:
    """One results.csv and one results.md for several pairs. A system is then PAIR/NAME."""
    rows: list[str] = []
    pages: list[str] = []
    for pair, folder in folders.items():
        # The config allows no name that CSV would quote.
        header, *scores = (folder / "results.csv").read_text("utf-8").splitlines()
        rows += [f"{pair}/{row}" for row in scores]
        pages += [*read_lines(folder / "results.md"), ""]
    write_lines(output / "results.csv", [header, *rows])
    write_lines(output / "results.md", pages[:-1])
