"""How real the fitted noise is, and how fast it is fitted."""

import random
import warnings
from collections import defaultdict
from functools import partial
from itertools import islice
from pathlib import Path
from statistics import mean

from bench.noise import sample_of
from bench.page import section, table
from bench.setting import FASTNOISE, RELEASE, Setting, run
from bench.timing import measure, run_once
from fastnoise import Lexicon, Noiser, fit
from fastnoise.corpus.io.lines import read_lines, write_lines
from fastnoise.fitting.measures import DRAWS, RealNoise, count_errors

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
        "Rules are fitted to one half of each set, with the defaults, and judged on the other half "
        f"by {DRAWS} draws. Each cell has the **fitted rules** and then the paper mix. "
        "[rules.md](rules.md#how-real-is-it) defines the measures.",
        table(["Real text", "Pairs fitted", "dose", "hit, %", "js", "line", "auc"], rows),
    )


def log_report(setting: Setting) -> str:
    rows, seeds = [], range(1, setting.runs(LOG_SEEDS) + 1)
    for name, path in CLEAN_TEXT.items():
        (lang, what), corpus = SETS[name], setting.data / path
        typed, corrected = map(read_lines, setting.real(name, lang, "train"))
        real, clean = map(read_lines, setting.real(name, lang, "test"))
        judge, found = RealNoise(clean, real), defaultdict(list)
        guessed = partial(fit, typed, clean=corpus, lang=lang, lexicon="wordfreq")
        with warnings.catch_warnings(action="ignore"):
            lexicon = Lexicon.count(setting.real(name, lang, "train")[1], lang, min_count=1)
            for seed in seeds:
                some = random.Random(seed).sample(
                    list(zip(typed, corrected, strict=True)), CORRECTED
                )
                for label, types in {
                    "`robust`": "robust",
                    "**the raw log**": guessed(seed=seed).rules,
                    f"the log and {CORRECTED} corrections": guessed(
                        seed=seed, corrections=some
                    ).rules,
                    "all corrections": fit(typed, corrected, lang=lang, seed=seed).rules,
                }.items():
                    noiser = Noiser(
                        lang, types, seed, lexicon=lexicon if types == "robust" else None
                    )
                    draws = [noiser.batch(clean, variant=n) for n in range(DRAWS)]
                    found[label].append(judge.compare(draws))
        for label, results in found.items():
            dose, hit, js, _, auc = map(mean, zip(*results, strict=True))
            first = f"{what} (`{name}`)" if label == "`robust`" else ""
            rows.append([first, label, f"{dose:.2f}", f"{hit:.1f}", f"{js:.2f}", f"{auc:.2f}"])
    changed = ", ".join(
        f"{share:.1%} in {SETS[name][0]}"
        for name, path in CLEAN_TEXT.items()
        if (share := changed_in_clean_text(setting.data / path, SETS[name][0])) is not None
    )
    return section(
        "Realism from a raw log",
        "The log is the typed side of each set's training half, with `--lexicon wordfreq` and the "
        "corpus that `CLEAN_TEXT` in `bench/realism.py` names. All are judged on the other half, "
        f"as above. Means of {len(seeds)} seeds. The settings were chosen on these sets, so other "
        f"text may do worse. Rules fitted to {CLEAN_LINES:,} lines that were held out of the "
        f"corpus change these shares of clean words: {changed}.",
        table(["Real text", "Noise from", "dose", "hit, %", "js", "auc"], rows),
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
    rows, sizes = [], list(map(setting.size, LOG_AND_CORPUS))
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
        rows.append([noiser.settings.language.name, f"{taken.cpu:.0f}", f"{taken.memory:.0f}"])
    return section(
        "Fitting to a raw log",
        f"A log of {sizes[0]:,} lines with fitted noise, a corpus of {sizes[1]:,} lines, and "
        "`--lexicon wordfreq`. The lines are as long as in news, so both reach the "
        "[limits in characters](rules.md#limits) and are sampled. One run each; there is no peer.",
        table(["Language", "CPU, s", "Memory, MB"], rows),
    )


def robust_report(setting: Setting) -> str:
    rows, lexicon, seeds = [], setting.work / "real.tsv", range(1, setting.runs(SEEDS) + 1)
    for name, (lang, what) in (SETS | OTHER_SCRIPTS).items():
        Lexicon.count(setting.real(name, lang, "train")[1], lang, min_count=1).save(lexicon)
        real, clean = map(read_lines, setting.real(name, lang, "test"))
        judge, text = RealNoise(clean, real), "".join(f"{line}\n" for line in clean * DRAWS)
        noise = ["noise", f"--lang={lang}", "--types=robust", "--lexicon", lexicon]
        cells = []
        for program in (FASTNOISE, setting.release):
            hits = []
            for seed in seeds:
                output = run(program, *noise, f"--seed={seed}", stdin=text.encode())
                lines, size = output.decode().split("\n"), len(clean)
                draws = [lines[at : at + size] for at in range(0, DRAWS * size, size)]
                hits.append(judge.compare(draws).hit)
            cells.append(f"{mean(hits):.1f}")
        rows.append([f"{what} (`{name}`)", *cells])
    return section(
        "Realism without fitting",
        f"The real errors that `--types robust` makes exactly in one of {DRAWS} draws, on the test "
        f"half of each set, with a lexicon from the other half. Means of {len(seeds)} seeds, which "
        "differ by a point or two.",
        table(["Real text", "hit, %", f"{RELEASE}, %"], rows),
    )


def speed_report(setting: Setting) -> str:
    noiser, lines, rows = Noiser("en", setting.rules("rocs", "en")), sample_of(setting, 1), []
    sample, runs = [setting.work / name for name in ("noisy", "clean")], setting.runs(3)
    fit = ["fit", *sample, "--lang=en", "-o", setting.work / "large.toml"]
    for pairs, is_compared in zip(map(setting.size, FITTED_PAIRS), (True, False), strict=True):
        write_lines(sample[0], noiser.batch(lines[:pairs]))
        write_lines(sample[1], lines[:pairs])
        programs = [FASTNOISE, setting.release] if is_compared else [FASTNOISE]
        now, *then = measure(
            {it: [it, *fit] for it in programs}, runs if is_compared else 1
        ).values()
        ratio = f"{then[0].cpu / now.cpu:.2f}" if then else ""
        rows.append([f"{pairs:,}", f"{now.cpu:.1f}", f"{now.memory:.0f}", ratio])
    return section(
        "Fitting",
        "`fit` on the corpus's English side, and its noise from the rules fitted to `rocs`. The "
        f"first row has medians of {runs} runs, and the second one run.",
        table(["Pairs", "CPU, s", "Memory, MB", f"Times as fast as {RELEASE}"], rows),
    )
