"""A user's own metric gets all that the built-in ones have, and a gate remembers."""

import json
from pathlib import Path
from statistics import mean

import pytest

from evaluate_cases import SOURCE, copy, small_sets, without_diacritics
from fastnoise import FastnoiseError, UsageError
from fastnoise.evaluate import Gate, Judge, evaluate
from fastnoise.report import write_reports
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
    command += ("--system=s=cat", "--metric", SAME)
    assert b"same, clean" in cli(*command, "--max-drop=same=1").stdout
    assert "same drop" in Path("out/report.html").read_text("utf-8")
    scored = len(Path("calls.log").read_bytes().splitlines())
    Path("calls.log").unlink()
    assert b"same-drop" in cli(*command, "--max-drop=same=0.1", check=False).stderr
    assert len(Path("calls.log").read_bytes().splitlines()) == 48 < scored


@pytest.mark.parametrize("scorer", ["sed s/.*/nan/", "cat", "true", lambda *_: [1]])
def test_a_broken_metric_fails_and_is_named(scorer):
    with pytest.raises(FastnoiseError, match="metric 'm'"):
        evaluate(small_sets(), {"s": copy}, metrics={"m": scorer})


def test_a_gate_fails_only_on_a_significant_loss_against_an_earlier_result():
    def slightly_worse(lines):
        return [
            f"{a}!" if a == b == without_diacritics(SOURCE)[0] else a
            for a, b in zip(without_diacritics(lines), lines, strict=True)
        ]

    sets = small_sets()
    write_reports(evaluate(sets, {"s": without_diacritics}), "earlier")
    gate = Gate(earlier="earlier")
    failures = [
        gate.failures(evaluate(sets, {"s": it}))
        for it in (without_diacritics, slightly_worse, copy)
    ]
    assert list(map(len, failures)) == [0, 0, 1]
    with pytest.raises(UsageError, match="differs in its noise"):
        gate.check(small_sets(variants=2), ["s"], evaluate(sets, {"s": copy}).metrics)
    assert json.loads(Path("earlier/results.json").read_text("utf-8"))["format"] == 1


def test_a_sample_is_seeded_and_keeps_the_noise_of_the_whole():
    whole, some, more = (small_sets(sample=size).grid.tolist() for size in (None, 5, 9))
    assert (len(some), len(more)) == (5, 9)
    assert all(row in more for row in some)
    assert all(row in whole for row in more)
    assert some != small_sets(sample=5, seed=2).grid.tolist()
