"""Noise in JSON Lines, CSV, Parquet and Arrow arrays, each beside what it is to be held against."""

import csv
import json
from functools import partial
from itertools import islice
from pathlib import Path

import pyarrow as pa
from pyarrow import parquet

from bench.noise import sample_of
from bench.page import section, table, thousands
from bench.peers import fast_aug
from bench.setting import FASTNOISE, Setting
from bench.timing import Command, measure
from fastnoise import Noiser

RECORDS = 1_000_000
FORMATS = {"tsv": "TSV", "jsonl": "JSON Lines", "csv": "CSV", "parquet": "Parquet"}
FIELDS = ("lv", "en")


def write(setting: Setting, count: int) -> dict[str, Path]:
    """The first pairs of the corpus, in each format."""
    sides = []
    for path in setting.plain:
        with path.open(encoding="utf-8") as file:
            sides.append([line.rstrip("\n") for line in islice(file, count)])
    rows = list(zip(*sides, strict=True))
    paths = {name: setting.work / f"records-{count}.{name}" for name in FORMATS}
    paths["tsv"].write_text("".join(f"{lv}\t{en}\n" for lv, en in rows), "utf-8")
    encode = json.JSONEncoder(ensure_ascii=False).encode
    with paths["jsonl"].open("w", encoding="utf-8") as file:
        file.writelines(f'{{"lv": {encode(lv)}, "en": {encode(en)}}}\n' for lv, en in rows)
    with paths["csv"].open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([FIELDS, *rows])
    parquet.write_table(pa.table(sides, FIELDS), paths["parquet"], row_group_size=50_000)
    return paths


def csv_loop(source: Path, output: Path) -> None:
    augment = fast_aug().augment
    with (
        source.open(encoding="utf-8", newline="") as clean,
        output.open("w", encoding="utf-8", newline="") as noisy,
    ):
        csv.writer(noisy).writerows([augment(lv), en] for lv, en in csv.reader(clean))


def copy_parquet(source: Path, output: Path) -> None:
    parquet.write_table(parquet.read_table(source, use_threads=False), output)


def noisy(path: Path) -> Path:
    return path.with_stem(f"{path.stem}-noisy")


def report(setting: Setting) -> str:
    count, runs, out = setting.size(RECORDS), setting.runs(3), setting.work / "peer"
    large, small, lines = write(setting, count), write(setting, count // 10), sample_of(setting)

    def noise(name: str, path: Path) -> Command:
        options = ["--lang=lv", "--lexicon", setting.lexicon, "--workers=1", "-o", noisy(path)]
        return [FASTNOISE, "noise", path, *options, *["--field=lv"] * (name != "tsv")]

    first = Noiser("lv", lexicon=setting.lexicon)
    noisers = [first.replace(epoch=epoch) for epoch in range(runs)]
    column = parquet.read_table(large["parquet"])["lv"]
    work: dict[str, tuple[Command, int]] = {
        **{name: (noise(name, path), count) for name, path in large.items()},
        **{f"small {name}": (noise(name, path), count // 10) for name, path in small.items()},
        "loop": (partial(csv_loop, small["csv"], out), count // 10),
        "copy": (partial(copy_parquet, noisy(large["parquet"]), out), count),
        "arrow": (lambda: noisers.pop().batch(column), count),
        "peer": (partial(fast_aug().augment_batch, lines), len(lines)),
    }
    times = measure({name: command for name, (command, _) in work.items()}, runs)
    rates = {name: size / times[name].cpu for name, (_, size) in work.items()}
    peers = {
        "tsv": ("peer", "fast-aug"),
        "jsonl": ("tsv", "TSV"),
        "csv": ("loop", "a loop of `csv` and fast-aug"),
        "parquet": ("copy", "pyarrow copying the output"),
        "arrow": ("peer", "fast-aug"),
    }
    rows = [
        [
            *(FORMATS.get(name, "Arrow array"), thousands(rates[name])),
            *(f"{rates[name] / rates[peer]:.2f}", words),
            ", ".join(f"{times[it].memory:.0f}" for it in (f"small {name}", name) if name in large),
        ]
        for name, (peer, words) in peers.items()
    ]
    return section(
        "Records",
        f"`fastnoise noise` applies the paper mix to {count:,} pairs, file to file, with one "
        "worker and a precomputed lexicon. The Arrow array goes through `Noiser.batch`. Memory is "
        f"given for a tenth of the pairs and for all. Medians of {runs} runs.",
        table(
            ["Input", "Records per CPU second", "Relative speed", "Compared with", "Memory, MB"],
            rows,
        ),
    )
