"""Configs on the toy corpus, and reading what an experiment printed and wrote."""

import csv
import gzip
import re
import shutil

from marian_cases import TOY, need_marian
from support import EXAMPLES

PAIR = """
[[pairs]]
source = "lv"
target = "en"
train = ["train.lv", "train.en"]
dev = ["dev.lv", "dev.en"]
"""
QUICK = f"""version = 1
{PAIR}
[training]
preset = "toy"
marian = {{ after = "10u" }}

[evaluation]
types = "latinize,confuse-letters"
variants = 1
resamples = 100
"""


def write_config(folder, text=QUICK):
    """Put a config beside a copy of the toy corpus."""
    need_marian()
    if not (folder / "train.lv").exists():
        shutil.copytree(TOY, folder, dirs_exist_ok=True)
    (folder / "experiment.toml").write_text(text, encoding="utf-8")
    return folder / "experiment.toml"


def scores(output):
    with (output / "results.csv").open(encoding="utf-8", newline="") as file:
        rows = csv.DictReader(file)
        return {(r["system"], r["noise"], r["metric"]): float(r["value"] or "nan") for r in rows}


def assert_mix_is_robust(output):
    found = scores(output)
    assert found["baseline", "clean", "bleu"] > 90
    assert found["mix", "clean", "bleu"] > 90
    assert found["mix", "latinize", "bleu"] > found["baseline", "latinize", "bleu"] + 20
    assert found["mix", "latinize", "10nt-ter"] < found["baseline", "latinize", "10nt-ter"] / 2


def copy_example(name, folder, examples=EXAMPLES):
    """Copy an example's config, with toy text for each of its files of data."""
    config = shutil.copy(examples / f"{name}.toml", folder / "config.toml")
    text = (TOY / "dev.lv").read_bytes()
    for path in re.findall(r'"(data/[^"]+)"', config.read_text()):
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(gzip.compress(text) if path.endswith(".gz") else text)
    return config
