"""`fastnoise noise` and `Noiser` beside their peers."""

import sys
from collections.abc import Callable
from functools import partial
from itertools import islice

from bench.page import section, table, thousands
from bench.peers import fast_aug
from bench.setting import FASTNOISE, Setting
from bench.timing import Command, measure
from fastnoise import Noiser
from fastnoise.noise.languages import load_language
from fastnoise.noise.types import supported_types

SAMPLE = 100_000
SLOW_STEP = 4
PEER = "fast-aug, the batch call alone"
HEADLINE = "**paper mix**"
OPTIONS = {
    HEADLINE: [],
    "`--types robust`": ["--types=robust"],
    "`--types sample-substitute`": ["--types=sample-substitute"],
    "`--rate 0.1`": ["--rate=0.1"],
    r"`--protect 'Rīg\w+'`": [r"--protect=Rīg\w+"],
}


def sample_of(setting: Setting) -> list[str]:
    with setting.plain[0].open(encoding="utf-8") as file:
        return [line.rstrip("\n") for line in islice(file, setting.size(SAMPLE))]


def report(setting: Setting) -> str:
    sample, few, runs = sample_of(setting), setting.work / "sample", setting.runs(5)
    few.write_text("".join(f"{line}\n" for line in sample), "utf-8")
    fewer = setting.work / "smaller sample"
    fewer.write_text("".join(f"{line}\n" for line in sample[::SLOW_STEP]), "utf-8")
    sizes = {PEER: len(sample), "fast-aug": len(sample), "OpusTrainer": len(sample[::SLOW_STEP])}
    peers: dict[str, Command] = {
        PEER: partial(fast_aug().augment_batch, sample),
        "fast-aug": [sys.executable, "-m", "bench.peers", "fast-aug", few],
        "OpusTrainer": [sys.executable, "-m", "bench.peers", "opustrainer", fewer],
    }
    commands = dict(peers)
    for name, options in OPTIONS.items():
        commands[name] = [FASTNOISE, *setting.noise(*options, "--workers=1")]
    rates = {
        name: sizes.get(name, setting.pairs) / time.cpu
        for name, time in measure(commands, runs).items()
    }
    rows = [
        [name, thousands(rates[name]), f"{rates[name] / rates[PEER]:.1f}"]
        for name in (*OPTIONS, *peers)
    ]
    return section(
        "Noise beside its peers",
        f"`fastnoise noise` on the {setting.pairs:,} source lines, to `/dev/null`, with one worker "
        f"and a ready lexicon of {len(setting.lexicon.read_bytes().splitlines()):,} words. "
        "Start-up, protection and the UTF-8 check are included. The peers swap two letters in each "
        f"of the first {len(sample):,} lines, OpusTrainer in a quarter of them. Ratios are to "
        "fast-aug's best figure, which leaves "
        f"out its start-up, reading and writing. Medians of {runs} runs.",
        table(["Run", "Lines a CPU second", "Times fast-aug"], rows),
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
