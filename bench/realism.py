"""How real the fitted noise is, and how fast it is fitted."""

import random
import warnings
from collections.abc import Sequence
from functools import partial
from itertools import islice
from pathlib import Path
from statistics import mean

from bench.noise import sample_of
from bench.page import section, table
from bench.setting import FASTNOISE, Setting, run
from bench.timing import measure, run_once
from fastnoise import Lexicon, Noiser, fit
from fastnoise.corpus.io.lines import read_lines, write_lines
from fastnoise.fitting.measures import DRAWS, Realism, RealNoise, count_errors

SETS = {
    "rocs": ("en", "English posts"),
    "mlnsl": ("sl", "Slovene tweets"),
    "mlntr": ("tr", "Turkish tweets"),
    "ruspell": ("ru", "Russian blogs"),
    "uagec": ("uk", "Ukrainian essays"),
}
OTHER_SCRIPTS = {"indicgec": ("hi", "Hindi essays"), "sighan": ("zh", "Chinese essays")}
CLEAN_TEXT = {
    "rocs": "en-fr/train.en.gz",
    "mlnsl": "clean-text/text.sl.gz",
    "mlntr": "clean-text/text.tr.gz",
    "ruspell": "clean-text/text.ru.gz",
    "uagec": "clean-text/text.uk.gz",
}
SEEDS, LOG_SEEDS = 20, 5
CORRECTED, CLEAN_LINES = 200, 1000
LOG_AND_CORPUS = (100_000, 1_000_000)
FITTED_PAIRS = (25_000, 100_000)


def report(setting: Setting) -> str:
    rows = []
    for name, (lang, what) in SETS.items():
        train = setting.real(name, lang, "train")
        real, clean = map(read_lines, setting.real(name, lang, "test"))
        judge = RealNoise(clean, real)
        with warnings.catch_warnings(action="ignore"):
            found = fit(*train, lang=lang)
            lexicon = Lexicon.count(train[1], lang, min_count=1)
            noisers = [Noiser(lang, found.rules), Noiser(lang, lexicon=lexicon)]
        fitted, paper = (
            judge.compare([each.batch(clean, variant=n) for n in range(DRAWS)]) for each in noisers
        )
        cells = (
            f"**{own:.{0 if kind == 'hit' else 2}f}** / {other:.{0 if kind == 'hit' else 2}f}"
            for kind, own, other in zip(fitted._fields, fitted, paper, strict=True)
        )
        rows.append([f"{what} (`{name}`)", f"{found.lines:,}", *cells])
    return section(
        "Realism",
        f"Rules are fitted to half of each set, and {DRAWS} draws of their noise are compared with "
        "the other half. Each cell shows **fitted rules** / paper mix. "
        "[rules.md](rules.md#how-real-is-it) defines the measures.",
        table(["Real text", "Pairs fitted", "dose", "hit, %", "js", "line", "auc"], rows),
    )


def mean_of(results: Sequence[Realism], kind: str) -> str:
    """One measure's mean over the seeds, as a table shows it."""
    value = mean(getattr(each, kind) for each in results)
    return f"{value:.1f}" if kind == "hit" else f"{value:.2f}"


def log_report(setting: Setting) -> str:
    rows, seeds = [], range(1, setting.runs(LOG_SEEDS) + 1)
    for name, path in CLEAN_TEXT.items():
        (lang, what), corpus = SETS[name], setting.data / path
        typed, corrected = map(read_lines, setting.real(name, lang, "train"))
        real, clean = map(read_lines, setting.real(name, lang, "test"))
        judge, alone, helped = RealNoise(clean, real), [], []
        guessed = partial(fit, typed, clean=corpus, lang=lang, lexicon="wordfreq")
        with warnings.catch_warnings(action="ignore"):
            for seed in seeds:
                some = random.Random(seed).sample(
                    list(zip(typed, corrected, strict=True)), CORRECTED
                )
                for results, found in (
                    (alone, guessed(seed=seed)),
                    (helped, guessed(seed=seed, corrections=some)),
                ):
                    noiser = Noiser(lang, found.rules, seed)
                    draws = [noiser.batch(clean, variant=n) for n in range(DRAWS)]
                    results.append(judge.compare(draws))
        cells = (
            f"**{mean_of(alone, kind)}** / {mean_of(helped, kind)}"
            for kind in ("dose", "hit", "js", "auc")
        )
        rows.append([what, *cells])
    changed = ", ".join(
        f"{share:.1%} in {SETS[name][0]}"
        for name, path in CLEAN_TEXT.items()
        if (share := changed_in_clean_text(setting.data / path, SETS[name][0])) is not None
    )
    return section(
        "Realism from a raw log",
        "Rules are fitted to the uncorrected training half, with `--lexicon wordfreq` and the "
        "clean corpus named in `bench/realism.py`. Each cell shows **the log alone** / the log "
        f"with {CORRECTED} corrections. Means of {len(seeds)} seeds. The settings were tuned on "
        f"these sets, so other text may do worse. Rules fitted to {CLEAN_LINES:,} held-out clean "
        f"lines change few words: {changed}.",
        table(["Real text", "dose", "hit, %", "js", "auc"], rows),
    )


def changed_in_clean_text(corpus: Path, lang: str) -> float | None:
    """Return None for a corpus that is too small to hold lines out."""
    lines = list(dict.fromkeys(read_lines(corpus)))
    random.Random(1).shuffle(lines)
    log, other, rest = lines[:CLEAN_LINES], lines[CLEAN_LINES:10_000], lines[10_000:]
    if not rest:
        return None
    with warnings.catch_warnings(action="ignore"):
        noiser = Noiser(lang, fit(log, clean=rest, lang=lang, lexicon="wordfreq").rules)
    return sum(map(count_errors, other, noiser.batch(other))) / len(" ".join(other).split())


def log_speed_report(setting: Setting) -> str:
    costs, sizes = [], list(map(setting.size, LOG_AND_CORPUS))
    log, corpus = (setting.work / name for name in ("log", "corpus.txt"))
    for name, text in {"rocs": setting.plain[1], "ruspell": setting.others["ru"]}.items():
        lang = SETS[name][0]
        with text.open(encoding="utf-8") as file:
            lines = (line.rstrip("\n") for line in file)
            noiser = Noiser(lang, setting.rules(name, lang))
            write_lines(log, noiser.batch(islice(lines, sizes[0])))
            write_lines(corpus, islice(lines, sizes[1]))
        options = ["--lexicon=wordfreq", f"--lang={lang}", "-o", setting.work / "log.toml"]
        taken = run_once([FASTNOISE, "fit", log, "--clean", corpus, *options])
        language = noiser.settings.language.name
        costs.append(f"{taken.cpu:.0f} CPU seconds and {taken.memory:.0f} MB in {language}")
    return section(
        "Fitting to a raw log",
        f"With a log of {sizes[0]:,} lines of fitted noise, a corpus of {sizes[1]:,} lines and "
        f"`--lexicon wordfreq`, `fit` takes {', and '.join(costs)} (one run each). Both inputs "
        "reach the [size limits](rules.md#limits) and are sampled.",
    )


def judge_robust(setting: Setting, program: Path, name: str, lang: str) -> list[Realism]:
    """Compare a program's `--types robust` with a real set, once for each seed."""
    lexicon, results = setting.work / "real.tsv", []
    Lexicon.count(setting.real(name, lang, "train")[1], lang, min_count=1).save(lexicon)
    real, clean = map(read_lines, setting.real(name, lang, "test"))
    judge, text = RealNoise(clean, real), "".join(f"{line}\n" for line in clean * DRAWS)
    noise = ["noise", f"--lang={lang}", "--types=robust", "--lexicon", lexicon]
    for seed in range(1, setting.runs(SEEDS) + 1):
        output = run(program, *noise, f"--seed={seed}", stdin=text.encode())
        lines, size = output.decode().split("\n"), len(clean)
        draws = [lines[at : at + size] for at in range(0, DRAWS * size, size)]
        results.append(judge.compare(draws))
    return results


def robust_report(setting: Setting) -> str:
    rows = [
        [f"{what} (`{name}`)", mean_of(judge_robust(setting, FASTNOISE, name, lang), "hit")]
        for name, (lang, what) in (SETS | OTHER_SCRIPTS).items()
    ]
    return section(
        "Realism without fitting",
        f"This is the share of real errors that `--types robust` reproduces in {DRAWS} draws, with "
        f"a lexicon from the set's other half. Means of {setting.runs(SEEDS)} seeds, which differ "
        "by a point or two.",
        table(["Real text", "hit, %"], rows),
    )


def fit_job(setting: Setting, pairs: int) -> list[object]:
    """The arguments that fit rules to this many English lines and their noisy copies."""
    lines = sample_of(setting, 1)[:pairs]
    noisy, clean = (setting.work / f"{name}.{pairs}" for name in ("noisy", "clean"))
    write_lines(noisy, Noiser("en", setting.rules("rocs", "en")).batch(lines))
    write_lines(clean, lines)
    return ["fit", noisy, clean, "--lang=en", "-o", setting.work / "large.toml"]


def speed_report(setting: Setting) -> str:
    (few, many), runs = map(setting.size, FITTED_PAIRS), setting.runs(3)
    small = measure({few: [FASTNOISE, *fit_job(setting, few)]}, runs)[few]
    large = run_once([FASTNOISE, *fit_job(setting, many)])
    return section(
        "Fitting",
        f"On English lines with noise from `rocs.toml`, `fit` takes {small.cpu:.1f} CPU seconds "
        f"and {small.memory:.0f} MB for {few:,} pairs (medians of {runs} runs), and "
        f"{large.cpu:.1f} s and {large.memory:.0f} MB for {many:,} (one run).",
    )
