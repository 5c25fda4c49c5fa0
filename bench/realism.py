"""How real the fitted noise is, and how fast it is fitted."""

import warnings
from statistics import mean

from bench.noise import sample_of
from bench.page import section, table
from bench.setting import FASTNOISE, RELEASE, Setting, run
from bench.timing import measure
from fastnoise import Lexicon, Noiser, fit
from fastnoise.corpus.io.lines import read_lines, write_lines
from fastnoise.fitting.measures import DRAWS, RealNoise

SETS = {
    "rocs": ("en", "English posts"),
    "mlnsl": ("sl", "Slovene tweets"),
    "mlntr": ("tr", "Turkish tweets"),
    "ruspell": ("ru", "Russian blogs"),
    "uagec": ("uk", "Ukrainian essays"),
}
OTHER_SCRIPTS = {"indicgec": ("hi", "Hindi essays"), "sighan": ("zh", "Chinese essays")}
SEEDS = 20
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
