"""A user's own metric gets all that the built-in ones have."""

from pathlib import Path
from statistics import mean

import pytest

from evaluate_cases import PYTHON, SOURCE, copy, small_sets
from fastnoise import FastnoiseError
from fastnoise.evaluate import Judge, evaluate
from support import EXAMPLES

SAME = "same=tee -a calls.log | awk -F'\\t' '{ print $2 == $3 }'"

pytestmark = pytest.mark.usefixtures("in_tmp_path")


def growth(sources, translations, references):
    assert set(sources) <= set(SOURCE)
    return [len(a) - len(b) for a, b in zip(translations, references, strict=True)]


def test_a_function_gets_its_mean_its_drop_intervals_and_paired_tests():
    sets = small_sets(types="phonetic-latinize", variants=1)
    systems = {"a": copy, "b": lambda lines: [line[:-1] for line in lines]}
    metrics = {"growth": Judge(growth, higher_is_better=False)}
    results = evaluate(sets, systems, references=[SOURCE], metrics=metrics)
    expected = mean(len(noisy) - len(clean) for clean, noisy in sets.grid)
    value, low, high = results.score("a", "mean", "growth-drop")
    assert low < value < high
    assert value == pytest.approx(expected)
    change = results.compare("b", "a", "mean", "growth")
    assert (change.difference, change.significant) == (pytest.approx(-1), True)


@pytest.mark.slow
def test_a_command_gets_the_tables_the_gate_and_the_cache(cli):
    corpus = EXAMPLES / "corpus.lv"
    command = ("evaluate", corpus, "--lang=lv", "--types=latinize", "--reference", corpus, "-oout")
    command += ("--system=s=cat", "--metric", SAME, "--reuse=same")
    assert b"same, clean" in cli(*command, "--max-drop=same=1").stdout
    assert "same drop" in Path("out/report.html").read_text("utf-8")
    Path("calls.log").unlink()
    assert b"same-drop" in cli(*command, "--max-drop=same=0.1", check=False).stderr
    assert not Path("calls.log").exists()


@pytest.mark.parametrize("scorer", ["sed s/.*/nan/", "cat", "true", lambda *_: [1]])
def test_a_broken_metric_fails_and_is_named(scorer):
    with pytest.raises(FastnoiseError, match="metric 'm'"):
        evaluate(small_sets(), {"s": copy}, metrics={"m": scorer})


def test_the_manual_s_comet_recipe_refuses_to_run_without_references():
    manual = (EXAMPLES.parent / "docs/evaluation.md").read_text("utf-8")
    (recipe,) = (block for block in manual.split("```") if "from comet import" in block)
    Path("recipe.py").write_text(recipe.partition("\n")[2])
    Path("comet.py").write_text("download_model = load_from_checkpoint = None")
    with pytest.raises(FastnoiseError, match="COMET needs --reference"):
        evaluate(small_sets(), {"s": copy}, metrics={"m": f"PYTHONPATH=. {PYTHON} recipe.py"})


def test_a_sample_is_seeded_and_keeps_the_noise_of_the_whole():
    whole, some, more = (small_sets(sample=size).grid.tolist() for size in (None, 5, 9))
    assert (len(some), len(more)) == (5, 9)
    assert all(row in more for row in some)
    assert all(row in whole for row in more)
    assert some != small_sets(sample=5, seed=2).grid.tolist()
