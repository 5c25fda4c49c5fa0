"""A corpus of the paper's size, and a vocabulary far beyond it."""

import shutil
import tempfile
from itertools import islice, product
from pathlib import Path
from string import ascii_lowercase

from bench import corpus
from bench.page import section, table
from bench.setting import FASTNOISE, Setting, run
from bench.timing import run_once

PAIRS = 45_200_000
DISK_A_PAIR = 1000
"""Bytes for the input, and an output of twice its size."""
WORDS = (1_000_000, 10_000_000)
COPY = 'cat "$0" "$0" > "$2" && cat "$1" "$1" > "$3" && sync "$2" "$3"'


def count_lines(path: Path) -> int:
    return int(run("wc", "-l", path).split()[0])


def report(setting: Setting) -> str:
    pairs = setting.size(PAIRS)
    if shutil.disk_usage(setting.work).free < DISK_A_PAIR * pairs:
        raise SystemExit(
            f"{setting.work} needs {DISK_A_PAIR * pairs / 1e9:.0f} GB free; set TMPDIR"
        )
    with tempfile.TemporaryDirectory(dir=setting.work) as folder:
        inputs = corpus.write(setting.data, pairs, Path(folder, "in"))
        outputs = [Path(folder, f"out.{side}") for side in corpus.SIDES]
        size = sum(path.stat().st_size for path in inputs)
        run("sync", *inputs)
        ours = run_once([FASTNOISE, "augment", *inputs, "--lang=lv", *(f"-o{o}" for o in outputs)])
        for path in outputs:
            if (written := count_lines(path)) != 2 * pairs:
                raise SystemExit(f"augment wrote {written:,} lines, not {2 * pairs:,}")
            path.unlink()
        copy = run_once(["sh", "-c", COPY, *inputs, *outputs])
    return section(
        "A production corpus",
        f"With default options, `fastnoise augment` turns {pairs:,} pairs ({size / 1e9:.1f} GB) "
        f"into {2 * pairs:,} in {ours.wall:.1f} s, counting included, using {ours.cpu:.1f} CPU "
        f"seconds and {ours.memory:.0f} MB. Writing each file twice with `cat` takes "
        f"{copy.wall:.1f} s. Each ran once and waited for the disk.",
    )


def tenfold_report(setting: Setting) -> str:
    figures: dict[str, list[str]] = {}
    for pairs in (setting.pairs, 10 * setting.pairs):
        with tempfile.TemporaryDirectory(dir=setting.work) as folder:
            source, target = corpus.write(setting.data, pairs, Path(folder, "in"))
            robust = ["--lang=lv", "--lexicon", setting.lexicon, "--types=robust"]
            jobs = {
                "`noise --types robust`": ["noise", source, *robust],
                "`noise --types rocs.toml`": ["noise", target, *setting.fitted_noise()[2:]],
                "`augment`, counting included": [
                    *("augment", source, target, "--lang=lv"),
                    *(f"-o{folder}/out.{side}" for side in corpus.SIDES),
                ],
            }
            for name, job in jobs.items():
                time = run_once([FASTNOISE, *job])
                figures.setdefault(name, []).extend([f"{time.cpu:.1f}", f"{time.memory:.0f}"])
    return section(
        "Ten times the size",
        f"One run each on {setting.pairs:,} pairs and on {10 * setting.pairs:,}, with all cores. "
        "Only the lexicon that `augment` counts grows with the corpus.",
        table(
            ["Command", "CPU, s", "Memory, MB", "Ten times: CPU, s", "Memory, MB"],
            ([name, *cells] for name, cells in figures.items()),
        ),
    )


def vocabulary_report(setting: Setting) -> str:
    text, lexicon, rows = setting.work / "words", setting.work / "words.tsv", []
    for count in map(setting.size, WORDS):
        spellings = islice(map("".join, product(ascii_lowercase, repeat=8)), count)
        with text.open("w", encoding="ascii") as file:
            while line := " ".join(islice(spellings, 20)):
                file.write(line + "\n")
        options = ["--lang=lv", "--min-count=2", "-o", lexicon]
        time = run_once([FASTNOISE, "lexicon", text, text, *options])
        if (kept := count_lines(lexicon)) != count:
            raise SystemExit(f"the lexicon has {kept:,} words, not {count:,}")
        rows.append([f"{count:,}", f"{time.wall:.1f}", f"{time.cpu:.1f}", f"{time.memory:.0f}"])
    return section(
        "Counting many words",
        "`lexicon` on made-up words of eight letters, each seen twice and all kept. The larger "
        "count does not fit the memory for counting, and goes through temporary files.",
        table(["Distinct words", "Wall, s", "CPU, s", "Memory, MB"], rows),
    )
