"""45.2M pairs to 90.4M, plain and with zstd, and the same at a tenth.

Needs the zstd program and about 42 GB of disk, which it checks first and frees after.
"""

import random
import shutil
import sys
import tempfile
from collections.abc import Iterator
from itertools import cycle, islice, product
from pathlib import Path
from string import ascii_lowercase

from bench.timing import Timing, run_once
from fastnoise.corpus.blocks import Source, read_blocks
from fastnoise.corpus.lines import read_lines
from fastnoise.corpus.output import open_outputs

PAIRS = 45_200_000
WORDS = 10_000_000
SIDES = ("lv", "en")
FASTNOISE = [sys.executable, "-m", "fastnoise"]
PEERS = {
    "": 'cat "$0" "$0" > "$1" && sync "$1"',
    ".zst": 'zstd -dcq "$1" | zstd -qT0 -o "$1.again" && sync "$1.again"',
}
"""For an input and its output: write as many bytes, and wait for the disk as augment does."""


def news(data: Path) -> list[list[bytes]]:
    """Both sides of about 4,000 real news pairs."""
    names = ("wmt-dev/newsdev2017.lv-en", "ntrex/ntrex")
    files = [[data / f"{name}.{side}" for name in names] for side in SIDES]
    return [
        [f"{line}\n".encode() for path in paths for line in read_lines(path)] for paths in files
    ]


def write_corpus(lines: list[bytes], pairs: int, path: Path) -> None:
    """Repeat the lines in a hundred orders, each a frame of its own if it is compressed."""
    draw = random.Random(1)
    deals = [draw.sample(lines, len(lines)) for _ in range(100)]
    whole, rest = divmod(pairs, len(lines))
    with open_outputs([path]) as (output,):
        frames = [output.encode(b"".join(deal)) for deal in deals]
        for frame in islice(cycle(frames), whole):
            output.write(frame)
        output.write(output.encode(b"".join(lines[:rest])))


def measure(
    data: Path, pairs: int, suffix: str, folder: Path, everything: bool
) -> Iterator[tuple[str, Timing]]:
    out = folder / "out"
    inputs = [folder / f"in.{side}{suffix}" for side in SIDES]
    outputs = [out / f"out.{side}{suffix}" for side in SIDES]
    for lines, path in zip(news(data), inputs, strict=True):
        write_corpus(lines, pairs, path)
    options = [*inputs, "--lang=lv", f"--lexicon={data / 'word-counts' / 'lv_full.txt'}"]

    yield "augment", run_once([*FASTNOISE, "augment", *options, *(f"-o{path}" for path in outputs)])
    written = sum(block.lines for block in read_blocks([Source(outputs[0])]))
    if written != 2 * pairs:
        raise SystemExit(f"augment wrote {written:,} pairs, not {2 * pairs:,}")
    if not suffix:
        for path in outputs:
            path.unlink()
    copies = [
        run_once(["sh", "-c", PEERS[suffix], *paths]) for paths in zip(inputs, outputs, strict=True)
    ]
    wall, cpu, memory = zip(*copies, strict=True)
    yield "copy", Timing(sum(wall), sum(cpu), max(memory))
    shutil.rmtree(out)

    if not suffix:
        yield "lexicon", run_once([*FASTNOISE, "lexicon", inputs[0], "--lang=lv", "-o-"])
    if everything and not suffix:
        yield "stream", run_once([*FASTNOISE, "stream", *options])
        shards = ["--shards=8", *(f"--shard-suffix={side}" for side in SIDES), f"-o{out}"]
        yield "augment --shards 8", run_once([*FASTNOISE, "augment", *options, *shards])


def corpus_table(data: Path, work: Path, pairs: int) -> Iterator[str]:
    sides = news(data)
    size = pairs * sum(len(line) for side in sides for line in side) / len(sides[0])
    if shutil.disk_usage(work).free < 3.2 * size:
        raise SystemExit(f"{work} needs {3.2 * size / 1e9:.0f} GB free")
    yield f"{pairs:,} pairs ({size / 1e9:.1f} GB), dealt from {len(sides[0]):,} news pairs.\n"
    yield "| Pairs in | Format | Run | Wall, s | CPU, s | Memory, MB | Wall over the copy's |"
    yield "|--:|---|---|--:|--:|--:|--:|"
    for count, suffix in product((pairs, pairs // 10), PEERS):
        with tempfile.TemporaryDirectory(dir=work) as folder:
            times = dict(measure(data, count, suffix, Path(folder), everything=count < pairs))
        for run, time in times.items():
            yield (
                f"| {count:,} | {'zstd' if suffix else 'plain'} | {run} | {time.wall:.1f} "
                f"| {time.cpu:.1f} | {time.memory:.0f} | {time.wall / times['copy'].wall:.2f} |"
            )


def lexicon_table(work: Path, words: int) -> Iterator[str]:
    yield "| Distinct words | Wall, s | CPU, s | Memory, MB |"
    yield "|--:|--:|--:|--:|"
    for count in (words // 10, words, 2 * words):
        with tempfile.TemporaryDirectory(dir=work) as folder:
            corpus, lexicon = Path(folder, "corpus"), Path(folder, "lexicon")
            spellings = islice(map("".join, product(ascii_lowercase, repeat=8)), count)
            with corpus.open("w", encoding="ascii") as file:
                while line := " ".join(islice(spellings, 20)):
                    file.write(line + "\n")
            options = ["--lang=lv", "--min-count=2", "-o", lexicon]
            time = run_once([*FASTNOISE, "lexicon", corpus, corpus, *options])
            kept = sum(block.lines for block in read_blocks([Source(lexicon)]))
        if kept != count:
            raise SystemExit(f"the lexicon has {kept:,} words, not {count:,}")
        yield f"| {count:,} | {time.wall:.1f} | {time.cpu:.1f} | {time.memory:.0f} |"


def report(data: Path, work: Path) -> str:
    method = (
        "`augment` on two files with a ready lexicon and all cores, one run each. The copy writes "
        "as many bytes, with `cat` or by recompressing the output with `zstd -T0`. Both wait for "
        "the disk. `lexicon` counts the source side."
    )
    return "\n".join(["## A production corpus\n", method, *corpus_table(data, work, PAIRS), ""])


def lexicon_report(data: Path, work: Path) -> str:
    method = "`lexicon` on made-up words of eight letters, each seen twice and all kept.\n"
    return "\n".join(["## Counting many words\n", method, *lexicon_table(work, WORDS), ""])
