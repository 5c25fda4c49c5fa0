"""The blocks of docs/recipes.md, run as they stand against the real tools."""

import re
from pathlib import Path

import pytest

from fastnoise import Lexicon, Noiser
from fastnoise.corpus.io.lines import read_lines
from manual import RECIPE, run_blocks
from support import EXAMPLES

PAGE = (Path(__file__).parent.parent / "docs" / "recipes.md").read_text("utf-8")
SOURCES, TARGETS = read_lines(EXAMPLES / "corpus.lv"), read_lines(EXAMPLES / "corpus.en")
NOISE = ("--lang=lv", "--types=latinize,permute-letters,confuse-letters")
pytestmark = [pytest.mark.slow, pytest.mark.slow]


@pytest.fixture
def recipe(tmp_path):
    def run(heading):
        block = RECIPE.search(PAGE.partition(f"## {heading}\n")[2]).groups()
        return run_blocks([block], tmp_path)[0].splitlines()

    return run


def test_marian_trains_from_an_endless_stream(recipe, tmp_path):
    recipe("A pipe into Marian")
    assert "\nbatches: 20\n" in "\n" + (tmp_path / "model.npz.progress.yml").read_text()


def test_opustrainer_feeds_the_filter(recipe, tmp_path):
    recipe("A filter after OpusTrainer")
    rows = [line.split("\t") for line in read_lines(tmp_path / "trained-on.tsv")]
    assert {target for _, target in rows} == set(TARGETS)
    assert 0.35 < sum(source not in SOURCES for source, _ in rows) / len(rows) < 0.6


def test_a_data_loader_gets_fresh_noise_each_epoch(recipe):
    printed = recipe("A PyTorch DataLoader")
    noiser = Noiser("lv", lexicon=Lexicon.count([EXAMPLES / "corpus.lv"], "lv", min_count=1))
    size = 2 * len(SOURCES)
    epochs = [sorted(printed[:size]), sorted(printed[size:])]
    assert epochs == [sorted(SOURCES + noiser.batch(SOURCES, variant=n)) for n in (0, 1)]
    assert epochs[0] != epochs[1]


@pytest.mark.parametrize(
    ("heading", "times"),
    [
        ("`datasets.map`", 1),
        ("Arrow: `datasets` and pandas", 2),
        ("Polars", 1),
        ("Spark", 1),
    ],
)
def test_a_column_gets_the_commands_noise(recipe, cli, heading, times):
    written = cli("noise", EXAMPLES / "corpus.lv", *NOISE).stdout.decode().splitlines()
    assert recipe(heading) == times * written


def test_two_workers_give_the_commands_stream(recipe, cli):
    done = cli("stream", EXAMPLES / "corpus.lv", EXAMPLES / "corpus.en", *NOISE, "--epochs=2")
    assert recipe("A stream in a DataLoader") == done.stdout.decode().splitlines()


def test_the_target_words_that_opustrainer_puts_in_the_source_get_no_noise(tmp_path):
    language, code = RECIPE.search(PAGE.partition("## A filter after OpusTrainer\n")[2]).groups()
    code = code.replace("seed: 1\n", "seed: 1\nmodifiers: [{Prefix: 1.0}]\n")
    run_blocks([(language, code)], tmp_path)
    rows = [line.split("\t") for line in read_lines(tmp_path / "trained-on.tsv")]
    hints = [
        (*re.fullmatch("__start__ (.*) __end__ (.*)", it).groups(), target)
        for it, target in rows
        if "__" in it
    ]
    assert all(hint in target for hint, _, target in hints)
    assert sum(source not in SOURCES for _, source, _ in hints) > 50
