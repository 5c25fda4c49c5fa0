"""`fastnoise noise` beside its peers: python -m bench.noise CORPUS --lang lv --lexicon PATH

CORPUS is plain text of a few million lines, so that start-up does not decide the result.
"""

import argparse
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from itertools import islice
from pathlib import Path

from bench import noise_corpus
from bench.peers import fast_aug
from bench.timing import Command, Timing, measure
from fastnoise import Noiser
from fastnoise.corpus.blocks import Source, read_blocks
from fastnoise.corpus.output import open_outputs
from fastnoise.languages import load_language
from fastnoise.noise.types import supported_types

LINES = 5_000_000
SAMPLE = 100_000
PEER = "fast-aug, the batch call alone"
FASTNOISE = [sys.executable, "-m", "fastnoise"]


def sample_of(corpus: Path) -> list[str]:
    with corpus.open(encoding="utf-8") as file:
        return [line.rstrip("\n") for line in islice(file, SAMPLE)]


def beside_peers(corpus: Path, lang: str, lexicon: Path, work: Path, runs: int) -> str:
    lines = sum(block.lines for block in read_blocks([Source(corpus)]))
    sample = sample_of(corpus)
    few = noise_corpus.write(sample, len(sample), work / "sample")
    noise = [*FASTNOISE, "noise", corpus, "--lang", lang, "--lexicon", lexicon, "--workers", "1"]
    theirs: dict[str, Command] = {
        PEER: partial(fast_aug().augment_batch, sample),
        "fast-aug": [sys.executable, "-m", "bench.peers", "fast-aug", few],
        "OpusTrainer": [sys.executable, "-m", "bench.peers", "opustrainer", few],
    }
    ours: dict[str, Command] = {
        "`cat`": ["cat", corpus],
        "**paper mix**": noise,
        "`--rate 0.1`": [*noise, "--rate", "0.1"],
        **{f"`{name}`": [*noise, "--types", name] for name in supported_types(load_language(lang))},
    }
    rates = {
        name: (len(sample) if name in theirs else lines) / time.cpu
        for name, time in measure(theirs | ours, runs).items()
    }
    return "| Run | Lines a CPU second | Times fast-aug |\n|---|--:|--:|\n" + "".join(
        f"| {name} | {round(rate, -3):,.0f} | {rate / rates[PEER]:.1f} |\n"
        for name, rate in rates.items()
    )


def report(data: Path, work: Path, runs: int = 5) -> str:
    corpus, lexicon = noise_corpus.prepare(data, LINES, work)
    return (
        "## Noise beside its peers\n\n"
        f"`fastnoise noise` on {LINES:,} lines of Latvian news (4,000 sentences of "
        f"{corpus.stat().st_size / LINES:.0f} bytes on average, repeated; nothing is cached), to "
        f"`/dev/null`. Whole process, one worker, a lexicon of {noise_corpus.LEXICON_WORDS:,} "
        f"words, protection and the UTF-8 check on, medians of {runs} runs. The peers swap two "
        f"letters in each of the first {SAMPLE:,} lines. Ratios are to fast-aug's best figure, "
        "which leaves out its start-up, reading and writing.\n\n"
        + beside_peers(corpus, "lv", lexicon, work, runs)
    )


def compress(corpus: Path, suffix: str) -> Path:
    path = corpus.with_suffix(suffix)
    with open_outputs([path]) as (output,):
        for block in read_blocks([Source(corpus)]):
            output.write(output.encode(block.parts[0]))
    return path


def process_report(data: Path, work: Path, runs: int = 5) -> str:
    corpus, lexicon = noise_corpus.prepare(data, LINES, work)
    noise = [*FASTNOISE, "noise", "--lang", "lv", "--lexicon", lexicon]
    commands: dict[tuple[int, str, int], Command] = {}
    for workers in (1, 2):
        commands[LINES, "plain", workers] = [*noise, corpus, f"--workers={workers}"]
    for suffix in (".gz", ".zst"):
        files = [compress(corpus, suffix), "-o", work / f"noisy{suffix}"]
        for workers in (1, 2):
            commands[LINES, f"`{suffix}` in and out", workers] = [
                *noise,
                *files,
                f"--workers={workers}",
            ]
    one = noise_corpus.write(noise_corpus.news(data), 1, work / "one")
    commands[1, "plain", 1] = [*noise, one, "--workers=1"]
    times: dict[tuple[int, str, int], Timing] = measure(commands, runs)
    large = noise_corpus.write(noise_corpus.news(data), 10 * LINES, work / "large")
    times |= measure(
        {(10 * LINES, "plain", n): [*noise, large, f"--workers={n}"] for n in (1, 2)}, 3
    )
    return (
        "## Workers, compression and size\n\n"
        "The paper mix on the same text.\n\n"
        "| Lines | Files | Workers | Wall, s | CPU, s | Peak memory, MB | Speed beside one worker |"
        "\n|--:|---|--:|--:|--:|--:|--:|\n"
    ) + "".join(
        f"| {lines:,} | {files} | {workers} | {time.wall:.2f} | {time.cpu:.2f} | {time.memory:.0f} "
        f"| {times[lines, files, 1].wall / time.wall:.2f} |\n"
        for (lines, files, workers), time in sorted(times.items(), key=lambda row: row[0][0])
    )


def python_report(data: Path, work: Path, runs: int = 9) -> str:
    corpus, lexicon = noise_corpus.prepare(data, SAMPLE, work)
    lines, ours, theirs = sample_of(corpus), Noiser("lv", lexicon=lexicon), fast_aug()
    calls: dict[tuple[str, bool], Callable[[], object]] = {
        ("One call a line", True): lambda: [ours(line, i) for i, line in enumerate(lines)],
        ("One call a line", False): lambda: [theirs.augment(line) for line in lines],
        ("One batch", True): partial(ours.batch, lines),
        ("One batch", False): partial(theirs.augment_batch, lines),
    }
    rates = {key: SAMPLE / time.cpu for key, time in measure(calls, runs).items()}
    return (
        "## Noise from Python\n\n"
        f"The paper mix on {SAMPLE:,} of those lines as strings, medians of {runs} runs.\n\n"
        "| | `Noiser`, lines a CPU second | fast-aug | Ratio |\n|---|--:|--:|--:|\n"
    ) + "".join(
        f"| {name} | {round(rates[name, True], -3):,.0f} | {round(rates[name, False], -3):,.0f} "
        f"| {rates[name, True] / rates[name, False]:.1f} |\n"
        for name in dict.fromkeys(name for name, _ in calls)
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--lang", required=True)
    parser.add_argument("--lexicon", type=Path, required=True)
    parser.add_argument("--runs", type=int, default=3)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as work:
        print(beside_peers(given.corpus, given.lang, given.lexicon, Path(work), given.runs))


if __name__ == "__main__":
    main()
