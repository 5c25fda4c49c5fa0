"""The blocks of docs/recipes.md, run as they stand against the real tools."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

from fastnoise import Lexicon, Noiser
from fastnoise.corpus.io.lines import read_lines
from shard_cases import EXAMPLES
from support import require

PAGE = (Path(__file__).parent.parent / "docs" / "recipes.md").read_text("utf-8")
SOURCES, TARGETS = read_lines(EXAMPLES / "corpus.lv"), read_lines(EXAMPLES / "corpus.en")


@pytest.fixture
def recipe(tmp_path):
    def run(heading, package):
        require(find_spec(package), f"{package} is not installed")
        section = PAGE.partition(f"## {heading}\n")[2]
        language, code = re.search(r"```(bash|py)\n(.*?)```", section, re.DOTALL).groups()
        for name in ("corpus.lv", "corpus.en"):
            shutil.copy(EXAMPLES / name, tmp_path)
        marian = f'marian() {{ {shlex.quote(sys.executable)} -m pymarian "$@"; }}\n'
        (tmp_path / "recipe").write_text(marian * (language == "bash") + code, "utf-8")
        program = ["bash", "-e"] if language == "bash" else [sys.executable]
        env = os.environ | {
            "PATH": os.pathsep.join([os.path.dirname(sys.executable), os.environ["PATH"]]),
            "PYTHONUTF8": "1",
            "HF_HOME": str(tmp_path / "cache"),
            "HF_HUB_OFFLINE": "1",
        }
        done = subprocess.run(
            [*program, "recipe"], cwd=tmp_path, env=env, capture_output=True, timeout=300
        )
        assert done.returncode == 0, done.stderr.decode(errors="replace")[-3000:]
        return done.stdout.decode().splitlines()

    return run


def test_marian_trains_from_an_endless_stream(recipe, tmp_path):
    recipe("A pipe into Marian", "pymarian")
    assert "\nbatches: 20\n" in "\n" + (tmp_path / "model.npz.progress.yml").read_text()


def test_opustrainer_feeds_the_filter(recipe, tmp_path):
    recipe("A filter after OpusTrainer", "opustrainer")
    rows = [line.split("\t") for line in read_lines(tmp_path / "trained-on.tsv")]
    assert {target for _, target in rows} == set(TARGETS)
    assert 0.35 < sum(source not in SOURCES for source, _ in rows) / len(rows) < 0.6


def test_a_data_loader_gets_fresh_noise_each_epoch(recipe):
    printed = recipe("A PyTorch DataLoader", "torch")
    noiser = Noiser("lv", lexicon=Lexicon.count([EXAMPLES / "corpus.lv"], "lv", min_count=1))
    size = 2 * len(SOURCES)
    epochs = [sorted(printed[:size]), sorted(printed[size:])]
    assert epochs == [sorted(SOURCES + noiser.batch(SOURCES, variant=n)) for n in (0, 1)]
    assert epochs[0] != epochs[1]


def test_datasets_map_equals_one_batch(recipe):
    noiser = Noiser("lv", types="latinize,permute-letters,confuse-letters")
    assert recipe("`datasets.map`", "datasets") == noiser.batch(SOURCES)


def test_arrow_columns_equal_one_batch(recipe):
    noiser = Noiser("lv", types="latinize,permute-letters,confuse-letters")
    assert recipe("`datasets`, pandas and Polars", "polars") == 3 * noiser.batch(SOURCES)
