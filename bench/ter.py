"""`fastnoise ter` beside sacreBLEU."""

import json
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from bench.ter_corpus import Pair, paragraphs, sentences, write
from bench.timing import measure, run_once

FASTNOISE = [sys.executable, "-m", "fastnoise", "ter"]
PAIRS = 200_000


class Text(NamedTuple):
    name: str
    pairs: Callable[[Path], Iterator[Pair]]
    step: int
    """sacreBLEU scores every so many pairs."""
    runs: int


TEXTS = [Text("sentences", sentences, 25, 7), Text("paragraphs", paragraphs, 2000, 3)]


def sacrebleu(files: list[str], output: Path) -> float:
    """Its time for the files; the score is left in `output`."""
    hypothesis, reference = files
    command = [sys.executable, "-m", "sacrebleu", reference, "-i", hypothesis, "-m", "ter"]
    return run_once(["sh", "-c", '"$@" -b -w 6 > "$0"', str(output), *command]).wall


def compare(text: Text, data: Path, work: Path) -> tuple[str, float]:
    """A row of the table, and what --normalized costs."""
    step = text.step
    if len(set(islice(text.pairs(data), PAIRS))) != PAIRS:
        raise SystemExit(f"the {text.name} are not all distinct")
    whole = [*FASTNOISE, *write(text.pairs(data), PAIRS, work / "all"), "--workers", "1"]
    sample = write(text.pairs(data), PAIRS, work / "sample", step)
    start_up = sacrebleu(write([("a", "a")], 1, work / "one"), work / "score")
    peer = len(range(0, PAIRS, step)) / (sacrebleu(sample, work / "score") - start_up)
    ours = json.loads(subprocess.check_output([*FASTNOISE, *sample, "--json"]))["score"]
    if abs(ours - float((work / "score").read_text())) > 1e-6:
        raise SystemExit(f"the scores of the {text.name} differ")
    times = measure({"plain": whole, "normalized": [*whole, "--normalized"]}, text.runs)
    rate = PAIRS / times["plain"].wall
    row = (
        f"| {text.name} | {rate:,.0f} | {peer:,.1f} | {len(range(0, PAIRS, step)):,} "
        f"| **{rate / peer:,.0f}** |"
    )
    return row, times["normalized"].wall / times["plain"].wall


def report(data: Path, work: Path) -> str:
    lines = [
        "## TER beside sacreBLEU",
        "",
        f"{PAIRS:,} distinct pairs from WMT22 German-English (two systems, two references, one",
        "word of each hypothesis misspelt), as sentences and as paragraphs of 50 to 200 words.",
        "fastnoise scores all of them with one worker, start-up included, median wall time.",
        "sacreBLEU scores an evenly spread sample once, with its start-up taken off. The two",
        "give the same score for the sample.",
        "",
        "| Text | fastnoise, pairs/s | sacreBLEU, pairs/s | Its sample | Times as fast "
        "| Time with `--normalized` |",
        "|---|--:|--:|--:|--:|--:|",
    ]
    for text in TEXTS:
        with tempfile.TemporaryDirectory(dir=work) as folder:
            row, cost = compare(text, data, Path(folder))
        lines.append(f"{row} {cost:.2f}× |")
    return "\n".join(lines) + "\n"
