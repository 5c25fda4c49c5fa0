"""Every example in the manual of 4b4fc8d still runs."""

import tarfile
from pathlib import Path

import pytest

from experiment_cases import copy_example
from fastnoise.experiment.config import load_config
from manual import BLOCK, RECIPE, run_blocks
from support import EXAMPLES

with tarfile.open(Path(__file__).parent / "4b4fc8d/manual.tar.xz") as archive:
    FILES = {it.name: archive.extractfile(it).read().decode() for it in archive if it.isfile()}
RUNS = {name: BLOCK.findall(text) for name, text in FILES.items() if BLOCK.search(text)}
RUNS |= {f"recipe {n}": [it] for n, it in enumerate(RECIPE.findall(FILES["docs/recipes.md"]), 1)}


@pytest.mark.slow
@pytest.mark.parametrize("name", RUNS)
def test_its_examples_run(name, tmp_path):
    assert len(run_blocks(RUNS[name], tmp_path)) == len(RUNS[name])


@pytest.mark.slow
@pytest.mark.parametrize("name", [name for name in FILES if name.endswith(".toml")])
def test_its_configs_are_todays_or_load(name, tmp_path):
    if FILES[name] != (EXAMPLES.parent / name).read_text("utf-8"):
        (tmp_path / "old.toml").write_text(FILES[name], "utf-8")
        assert load_config(copy_example("old", tmp_path, tmp_path)).noise_version == 1
