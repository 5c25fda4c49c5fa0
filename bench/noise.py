"""`fastnoise noise` and `Noiser` beside their peers."""

import sys
from functools import partial
from itertools import islice

from bench.page import section, table, thousands
from bench.peers import fast_aug
from bench.setting import FASTNOISE, Setting, run
from bench.timing import Command, measure, take_turns, times_as_fast
from fastnoise import Noiser
from fastnoise.noise.languages import load_language
from fastnoise.noise.types import supported_types

SAMPLE = 100_000
SLOW_STEP = 4
TERMS, MANY_TERMS = 20_000, 1_000_000
PEER = "fast-aug, batch call"
ENGLISH_PEER = "the same in English"
ROBUST, FITTED, PAPER = "**`--types robust`**", "**`--types rocs.toml`**", "**paper mix**"
OPTIONS = {
    "`--types sample-substitute`": ["--types=sample-substitute"],
    "`--rate 0.1`": ["--rate=0.1"],
    r"`--protect 'Rīg\w+'`": [r"--protect=Rīg\w+"],
    "the same, searched line by line": [r"--protect=(?V1)Rīg\w+"],  # a flag that forces this
}
LANGUAGES = {"ru": ("Russian", "ruspell"), "tr": ("Turkish", "mlntr")}


def sample_of(setting: Setting, side: int = 0) -> list[str]:
    with setting.plain[side].open(encoding="utf-8") as file:
        return [line.rstrip("\n") for line in islice(file, setting.size(SAMPLE))]


def noise_jobs(setting: Setting) -> dict[str, list[object]]:
    return {
        ROBUST: setting.noise("--types=robust"),
        FITTED: setting.fitted_noise(),
        PAPER: setting.noise(),
    } | {name: setting.noise(*options) for name, options in OPTIONS.items()}


def language_jobs(setting: Setting) -> dict[tuple[str, str], list[object]]:
    """The arguments for each language and kind of noise."""
    jobs = {}
    for lang, (language, name) in LANGUAGES.items():
        text, lexicon = setting.others[lang], setting.work / f"lexicon.{lang}.tsv"
        run(FASTNOISE, "lexicon", text, f"--lang={lang}", "-o", lexicon)
        noise: list[object] = ["noise", text, f"--lang={lang}"]
        jobs[language, "`robust`"] = [*noise, "--lexicon", lexicon, "--types=robust"]
        jobs[language, "Fitted rules"] = [*noise, "--types", setting.rules(name, lang)]
        jobs[language, "Paper mix"] = [*noise, "--lexicon", lexicon]
    return jobs


def report(setting: Setting) -> str:
    sample, few, runs = sample_of(setting), setting.work / "sample", setting.runs(7)
    few.write_text("".join(f"{line}\n" for line in sample), "utf-8")
    fewer = setting.work / "smaller sample"
    fewer.write_text("".join(f"{line}\n" for line in sample[::SLOW_STEP]), "utf-8")
    peers: dict[str, tuple[Command, int]] = {
        PEER: (partial(fast_aug().augment_batch, sample), len(sample)),
        ENGLISH_PEER: (partial(fast_aug().augment_batch, sample_of(setting, 1)), len(sample)),
        "fast-aug, whole program": (
            [sys.executable, "-m", "bench.peers", "fast-aug", few],
            len(sample),
        ),
        "OpusTrainer": (
            [sys.executable, "-m", "bench.peers", "opustrainer", fewer],
            len(sample[::SLOW_STEP]),
        ),
    }
    ours: dict[str, tuple[Command, int]] = {
        name: ([FASTNOISE, *job, "--workers=1"], setting.pairs)
        for name, job in noise_jobs(setting).items()
    }
    work = ours | peers
    times = measure({name: command for name, (command, _) in work.items()}, runs)
    rates = {name: size / times[name].cpu for name, (_, size) in work.items()}
    rows = []
    for name, rate in rates.items():
        peer = rates[ENGLISH_PEER if name in (FITTED, ENGLISH_PEER) else PEER]
        rows.append([name, thousands(rate), f"{rate / peer:.1f}"])
    return section(
        "Noise speed",
        "`fastnoise noise` writes to `/dev/null` with one worker and a precomputed lexicon of "
        f"{len(setting.lexicon.read_bytes().splitlines()):,} words. `rocs.toml` holds rules fitted "
        "to [real English posts](#realism), and runs on the English side. The other tools swap two "
        f"letters per line in {len(sample):,} lines (OpusTrainer in a quarter of them). Ratios are "
        "to fast-aug's batch call on the same side, without start-up or I/O. "
        f"Medians of {runs} runs.",
        table(["Run", "Lines per CPU second", "Times fast-aug"], rows),
    )


def languages_report(setting: Setting) -> str:
    runs, jobs = setting.runs(3), language_jobs(setting)
    times = measure({key: [FASTNOISE, *job, "--workers=1"] for key, job in jobs.items()}, runs)
    kinds = list(dict.fromkeys(kind for _, kind in jobs))
    rows = [
        [language, *(thousands(setting.pairs / times[language, kind].cpu) for kind in kinds)]
        for language, _ in LANGUAGES.values()
    ]
    sets = " and ".join(f"`{name}`" for _, name in LANGUAGES.values())
    return section(
        "Other languages",
        f"These are lines per CPU second on {setting.pairs:,} similar lines, with rules fitted to "
        f"the sets {sets}. Medians of {runs} runs.",
        table(["Language", *kinds], rows),
    )


def terms_report(setting: Setting) -> str:
    runs, speed = setting.runs(5), {}
    terms = setting.glossary(setting.lexicon, setting.size(TERMS))
    for types in ("robust", "paper"):
        job = [FASTNOISE, *setting.noise(f"--types={types}", "--workers=1")]
        now, without = take_turns({True: [*job, "--terms", terms], False: job}, runs).values()
        speed[types] = times_as_fast(now, without)
    many = setting.glossary(setting.lexicon, setting.size(MANY_TERMS))
    empty = [FASTNOISE, "noise", "--lang=lv", "--types=latinize", "--terms", many]
    loading = measure({"": empty}, 1)[""]
    return section(
        "A glossary",
        f"With `--terms` and {TERMS:,} terms of one to three corpus words, `robust` runs at "
        f"{speed['robust']:.2f} of its usual speed and the paper mix at {speed['paper']:.2f} "
        f"(medians of {runs} runs). Loading {MANY_TERMS:,} terms takes {loading.cpu:.0f} s and "
        f"{loading.memory:.0f} MB.",
    )


def types_report(setting: Setting) -> str:
    sample, runs = sample_of(setting), setting.runs(3)
    commands: dict[str, Command] = {
        name: [FASTNOISE, *setting.noise(f"--types={name}", "--workers=1")]
        for name in supported_types(load_language("lv"))
    }
    times = measure({PEER: partial(fast_aug().augment_batch, sample), **commands}, runs)
    peer = len(sample) / times[PEER].cpu
    rates = {name: setting.pairs / times[name].cpu for name in commands}
    return section(
        "Each type alone",
        f"`fastnoise noise` with one type and one worker, medians of {runs} runs.",
        table(
            ["Type", "Lines per CPU second", "Times fast-aug"],
            ([f"`{name}`", thousands(rate), f"{rate / peer:.1f}"] for name, rate in rates.items()),
        ),
    )


def python_report(setting: Setting) -> str:
    lines, runs, theirs = sample_of(setting), setting.runs(5), fast_aug()
    # Each run has a new Noiser, since one that has met the lines knows their words' neighbours.
    first = Noiser("lv", lexicon=setting.lexicon)
    noisers = [first.replace(epoch=epoch) for epoch in range(2 * runs)]
    calls: list[Command] = [
        lambda: list(map(noisers.pop(), lines, range(len(lines)))),
        lambda: list(map(theirs.augment, lines)),
        lambda: noisers.pop().batch(lines),
        partial(theirs.augment_batch, lines),
    ]
    single, peer_single, batch, peer_batch = (
        thousands(len(lines) / time.cpu) for time in measure(dict(enumerate(calls)), runs).values()
    )
    return section(
        "Noise from Python",
        f"With the paper mix on {len(lines):,} strings, `Noiser` handles {single} lines per CPU "
        f"second in single calls and {batch} in one batch. fast-aug handles {peer_single} and "
        f"{peer_batch}. Medians of {runs} runs.",
    )
