"""`fastnoise noise` and `Noiser` beside their peers."""

import sys
from collections.abc import Callable
from functools import partial
from itertools import islice
from pathlib import Path

from bench.page import section, table, thousands
from bench.peers import fast_aug
from bench.setting import FASTNOISE, RELEASE, Setting, run
from bench.timing import Command, measure, medians, take_turns, times_as_fast
from fastnoise import Noiser
from fastnoise.noise.languages import load_language
from fastnoise.noise.types import supported_types

SAMPLE = 100_000
SLOW_STEP = 4
TERMS, MANY_TERMS = 20_000, 1_000_000
PEER = "fast-aug, the batch call alone"
ENGLISH_PEER = "the same on the English side"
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


def report(setting: Setting) -> str:
    sample, few, runs = sample_of(setting), setting.work / "sample", setting.runs(7)
    few.write_text("".join(f"{line}\n" for line in sample), "utf-8")
    fewer = setting.work / "smaller sample"
    fewer.write_text("".join(f"{line}\n" for line in sample[::SLOW_STEP]), "utf-8")
    peers: dict[str, tuple[Command, int]] = {
        PEER: (partial(fast_aug().augment_batch, sample), len(sample)),
        ENGLISH_PEER: (partial(fast_aug().augment_batch, sample_of(setting, 1)), len(sample)),
        "fast-aug": ([sys.executable, "-m", "bench.peers", "fast-aug", few], len(sample)),
        "OpusTrainer": (
            [sys.executable, "-m", "bench.peers", "opustrainer", fewer],
            len(sample[::SLOW_STEP]),
        ),
    }
    jobs = {
        ROBUST: setting.noise("--types=robust"),
        FITTED: setting.fitted_noise(),
        PAPER: setting.noise(),
    } | {name: setting.noise(*options) for name, options in OPTIONS.items()}
    commands = {(name, FASTNOISE): it for name, (it, _) in peers.items()}
    times = take_turns(commands | beside_release(setting, jobs), runs)
    rates = {name: size / medians(times[name, FASTNOISE]).cpu for name, (_, size) in peers.items()}
    rows = []
    for name in jobs:
        now, then = times[name, FASTNOISE], times[name, setting.release]
        rate = setting.pairs / medians(now).cpu
        peer = rates[ENGLISH_PEER if name == FITTED else PEER]
        rows.append(
            [name, thousands(rate), f"{rate / peer:.1f}", f"{times_as_fast(now, then):.2f}"]
        )
    rows += [[name, thousands(it), f"{it / rates[PEER]:.1f}", ""] for name, it in rates.items()]
    return section(
        "Noise beside its peers",
        f"`fastnoise noise` on the {setting.pairs:,} source lines, to `/dev/null`, with one worker "
        f"and a ready lexicon of {len(setting.lexicon.read_bytes().splitlines()):,} words. "
        "`rocs.toml` is fitted to the training half of `rocs`, and runs on the English side. "
        "Start-up, protection and the UTF-8 check are included. The peers swap two letters in each "
        f"of the first {len(sample):,} lines, OpusTrainer in a quarter of them. Ratios are to "
        "fast-aug's best figure on the same side, which leaves "
        f"out its start-up, reading and writing. Medians of {runs} runs.",
        table(["Run", "Lines a CPU second", "Times fast-aug", f"Times {RELEASE}"], rows),
    )


def beside_release(
    setting: Setting, jobs: dict[str, list[object]]
) -> dict[tuple[str, Path], Command]:
    """Each job with one worker, by this program and then by the last release."""
    programs = (FASTNOISE, setting.release)
    return {(name, it): [it, *jobs[name], "--workers=1"] for name in jobs for it in programs}


def languages_report(setting: Setting) -> str:
    runs, jobs = setting.runs(3), {}
    for lang, (language, name) in LANGUAGES.items():
        text, lexicon = setting.others[lang], setting.work / f"lexicon.{lang}.tsv"
        run(FASTNOISE, "lexicon", text, f"--lang={lang}", "-o", lexicon)
        noise: list[object] = ["noise", text, f"--lang={lang}"]
        jobs[f"{language}, `robust`"] = [*noise, "--lexicon", lexicon, "--types=robust"]
        jobs[f"{language}, rules fitted to `{name}`"] = [
            *noise,
            "--types",
            setting.rules(name, lang),
        ]
        jobs[f"{language}, paper mix"] = [*noise, "--lexicon", lexicon]
    times, rows = take_turns(beside_release(setting, jobs), runs), []
    for name in jobs:
        now, then = times[name, FASTNOISE], times[name, setting.release]
        rate = setting.pairs / medians(now).cpu
        rows.append([name, thousands(rate), f"{times_as_fast(now, then):.2f}"])
    return section(
        "Other languages",
        f"The same commands on {setting.pairs:,} lines that are made in the same way, in Cyrillic "
        f"and in another alphabet with diacritics. Medians of {runs} runs.",
        table(["Run", "Lines a CPU second", f"Times {RELEASE}"], rows),
    )


def terms_report(setting: Setting) -> str:
    runs, rows = setting.runs(5), []
    terms = setting.glossary(setting.lexicon, setting.size(TERMS))
    for name, types in ((ROBUST, "robust"), (PAPER, "paper")):
        job = [FASTNOISE, *setting.noise(f"--types={types}", "--workers=1")]
        now, without = take_turns({True: [*job, "--terms", terms], False: job}, runs).values()
        rate = setting.pairs / medians(now).cpu
        rows.append([name.strip("*"), thousands(rate), f"{times_as_fast(now, without):.2f}"])
    many = setting.glossary(setting.lexicon, setting.size(MANY_TERMS))
    empty = [FASTNOISE, "noise", "--lang=lv", "--types=latinize", "--terms", many]
    loading = measure({"": empty}, 1)[""]
    return section(
        "A glossary",
        f"The commands of the first table with `--terms`. The {TERMS:,} terms have one to three "
        "words of the corpus's own lexicon, so most lines hold some. Loading them is included; "
        f"{MANY_TERMS:,} such terms load in {loading.cpu:.0f} s and {loading.memory:.0f} MB. "
        f"Medians of {runs} runs.",
        table(["Run", "Lines a CPU second", "Share of the speed without terms"], rows),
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
        f"The same command with `--types`, medians of {runs} runs.",
        table(
            ["Type", "Lines a CPU second", "Times fast-aug"],
            ([f"`{name}`", thousands(rate), f"{rate / peer:.1f}"] for name, rate in rates.items()),
        ),
    )


def python_report(setting: Setting) -> str:
    lines, runs, theirs = sample_of(setting), setting.runs(5), fast_aug()
    # Each run has a new Noiser, since one that has met the lines knows their words' neighbours.
    first = Noiser("lv", lexicon=setting.lexicon)
    noisers = [first.replace(epoch=epoch) for epoch in range(2 * runs)]
    calls: dict[tuple[str, bool], Callable[[], object]] = {
        ("One call a line", True): lambda: list(map(noisers.pop(), lines, range(len(lines)))),
        ("One call a line", False): lambda: list(map(theirs.augment, lines)),
        ("One batch", True): lambda: noisers.pop().batch(lines),
        ("One batch", False): partial(theirs.augment_batch, lines),
    }
    rates = {key: len(lines) / time.cpu for key, time in measure(calls, runs).items()}
    rows = []
    for name in dict.fromkeys(name for name, _ in calls):
        rate, peer = rates[name, True], rates[name, False]
        rows.append([name, thousands(rate), thousands(peer), f"{rate / peer:.1f}"])
    return section(
        "Noise from Python",
        f"The paper mix on {len(lines):,} of those lines as strings, medians of {runs} runs.",
        table(["Use", "`Noiser`, lines a CPU second", "fast-aug", "Times fast-aug"], rows),
    )
