"""`fastnoise ter` beside sacreBLEU."""

import json
import sys
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from bench.page import section, table
from bench.setting import FASTNOISE, Setting, run
from bench.ter_corpus import Pair, paragraphs, sentences, write
from bench.timing import measure, run_once


class Text(NamedTuple):
    name: str
    pairs: Callable[[Path], Iterator[Pair]]
    size: int
    step: int
    """sacreBLEU scores every so many pairs."""


TEXTS = [Text("sentences", sentences, 1_000_000, 251), Text("paragraphs", paragraphs, 10_000, 251)]


def sacrebleu(files: list[str], output: Path) -> float:
    """Its CPU time for the files; the score is left in `output`."""
    hypothesis, reference = files
    command = [sys.executable, "-m", "sacrebleu", reference, "-i", hypothesis, "-m", "ter"]
    return run_once(["sh", "-c", '"$@" -b -w 6 > "$0"', str(output), *command]).cpu


def compare(text: Text, setting: Setting, runs: int) -> list[str]:
    work, size = setting.work, setting.size(text.size)
    pairs = list(islice(text.pairs(setting.data), size))
    if len(set(pairs)) != size:
        raise SystemExit(f"the {text.name} are not all distinct")
    whole = ["ter", *write(pairs, size, work / "all"), "--workers=1"]
    sample, sampled = write(pairs, size, work / "sample", text.step), len(pairs[:: text.step])
    start_up = sacrebleu(write([("a", "a")], 1, work / "one"), work / "score")
    peer = sampled / (sacrebleu(sample, work / "score") - start_up)
    ours = json.loads(run(FASTNOISE, "ter", *sample, "--json"))["score"]
    if abs(ours - float((work / "score").read_text())) > 1e-6:
        raise SystemExit(f"the scores of the {text.name} differ")
    commands = [FASTNOISE, *whole], [FASTNOISE, *whole, "--normalized"]
    now, normalized = measure(dict(enumerate(commands)), runs).values()
    return [
        *(text.name, f"{size / now.cpu:,.0f}", f"{peer:,.1f}", f"**{size / now.cpu / peer:,.0f}**"),
        *(f"{normalized.cpu / now.cpu:.2f}×", f"{now.memory:.0f}"),
        f"{size:,} / {sampled:,}",
    ]


def report(setting: Setting) -> str:
    runs = setting.runs(5)
    heads = ["Text", "Pairs per CPU second", "sacreBLEU", "Times sacreBLEU"]
    heads += ["Time with `--normalized`", "Memory, MB", "Pairs / sample"]
    return section(
        "TER speed",
        "The pairs are distinct, and come from WMT22 German-English (two systems, two references, "
        "one misspelt word per hypothesis). Paragraphs have 50 to 200 words. fastnoise scores all "
        f"pairs with one worker (medians of {runs} runs). sacreBLEU scores an evenly spaced sample "
        "once, without its start-up time. Both give the sample the same score.",
        table(heads, [compare(text, setting, runs) for text in TEXTS]),
    )
