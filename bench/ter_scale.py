"""`fastnoise ter` on one and ten million pairs. Needs 2.2 GB of disk."""

import gzip
import shutil
import tempfile
from pathlib import Path

from bench.ter import FASTNOISE
from bench.ter_corpus import sentences, write
from bench.timing import measure

SMALL, LARGE = 1_000_000, 10_000_000


def compress(name: str) -> str:
    with open(name, "rb") as plain, gzip.open(f"{name}.gz", "wb", compresslevel=1) as packed:
        shutil.copyfileobj(plain, packed)
    return f"{name}.gz"


def commands(files: list[str], variants: bool) -> dict[str, list[str]]:
    chosen = {
        "one worker": [*FASTNOISE, *files, "--workers", "1"],
        "two workers": [*FASTNOISE, *files, "--workers", "2"],
        "`cat` of both files": ["cat", *files],
    }
    if variants:
        chosen["two workers, `--sentence`"] = [*chosen["two workers"], "--sentence"]
        chosen["two workers, gzip"] = [*FASTNOISE, *map(compress, files), "--workers", "2"]
    return chosen


def report(data: Path, work: Path, runs: int = 3) -> str:
    lines = [
        "## TER at scale",
        "",
        f"Sentence pairs made in the same way. Whole process, medians of {runs} runs.",
        "",
        "| Pairs | Run | Wall, s | CPU, s | Peak memory, MB | Speed beside one worker |",
        "|--:|---|--:|--:|--:|--:|",
    ]
    for size in (SMALL, LARGE):
        with tempfile.TemporaryDirectory(dir=work) as folder:
            files = write(sentences(data), size, Path(folder) / "pairs")
            times = measure(commands(files, variants=size == SMALL), runs)
        lines += [
            f"| {size:,} | {name} | {time.wall:.2f} | {time.cpu:.2f} | {time.memory:.0f} "
            f"| {times['one worker'].wall / time.wall:.2f}× |"
            for name, time in times.items()
        ]
    return "\n".join(lines) + "\n"
