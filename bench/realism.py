"""How real the fitted noise is, and how fast it is fitted and made."""

import warnings
from functools import partial
from pathlib import Path

from bench.noise import SAMPLE
from bench.page import section, table, thousands
from bench.peers import fast_aug
from bench.setting import FASTNOISE, Setting, run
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
FITTED_PAIRS = 100_000


def files(setting: Setting, name: str, half: str) -> list[Path]:
    folder = setting.data / "real-noise"
    return [folder / f"{name}.{half}.{side}.{SETS[name][0]}" for side in ("noisy", "clean")]


def report(setting: Setting) -> str:
    rows = []
    for name, (lang, what) in SETS.items():
        train = files(setting, name, "train")
        real, clean = map(read_lines, files(setting, name, "test"))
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


def speed_report(setting: Setting) -> str:
    rules, english, runs = setting.work / "rocs.toml", setting.plain[1], setting.runs(3)
    run(FASTNOISE, "fit", *files(setting, "rocs", "train"), "--lang=en", "-o", rules)
    clean = [line.decode() for line in run("head", "-n", SAMPLE, english).splitlines()]
    noise = [FASTNOISE, "noise", english, "--lang=en", "--types", rules, "--workers=1"]
    times = measure({"peer": partial(fast_aug().augment_batch, clean), "ours": noise}, runs)
    rate, peer = setting.pairs / times["ours"].cpu, len(clean) / times["peer"].cpu
    rows = [
        [
            *(f"`noise` on {setting.pairs:,} English lines", thousands(rate)),
            *(f"{rate / peer:.1f}", f"{times['ours'].cpu:.1f}", f"{times['ours'].memory:.0f}"),
        ]
    ]
    for pairs in (setting.size(FITTED_PAIRS) // 4, setting.size(FITTED_PAIRS)):
        sample = [setting.work / name for name in ("noisy", "clean")]
        write_lines(sample[0], Noiser("en", rules).batch(clean[:pairs]))
        write_lines(sample[1], clean[:pairs])
        command = [FASTNOISE, "fit", *sample, "--lang=en", "-o", setting.work / "large.toml"]
        (time,) = measure({"fit": command}, 1).values()
        figures = thousands(pairs / time.cpu), "", f"{time.cpu:.1f}", f"{time.memory:.0f}"
        rows.append([f"`fit` on {pairs:,} pairs", *figures])
    return section(
        "Rules files",
        f"Noise from the rules fitted to `rocs`, with one worker, as the median of {runs} runs. "
        "`fit` ran once, on the corpus's English side and that noise of it.",
        table(["Run", "Lines a CPU second", "Times fast-aug", "CPU, s", "Memory, MB"], rows),
    )
