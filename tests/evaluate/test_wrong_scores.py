"""Inputs that could give a believable wrong score."""

import math
import os
import signal
import subprocess
import sys
from pathlib import Path

import psutil
import pytest
from sacrebleu.metrics import BLEU

from evaluate_cases import PYTHON, SOURCE, TARGET, copy, real_sets, small_sets
from fastnoise import TER, DataError, FastnoiseError, FastnoiseWarning, Noiser, UsageError
from fastnoise.corpus.io.lines import read_lines
from fastnoise.evaluate import Command, Function, Gate, Limit, NoisySets, Saved, evaluate
from fastnoise.evaluate.report.verdict import verdict
from marian_cases import have_ended, wait_for
from support import EXAMPLES

pytestmark = pytest.mark.usefixtures("in_tmp_path")


@pytest.mark.parametrize(
    "answer", [lambda n: "", lambda n: " ", lambda n: "Sorry.", lambda n: "ab"[n % 2]]
)
def test_a_system_that_says_nothing_or_always_the_same_never_looks_robust(answer):
    systems = {"mute": lambda lines: [answer(len(line)) for line in lines], "copy": copy}
    results = evaluate(small_sets(), systems, references=[TARGET])
    assert results.score("mute", "mean").value >= 100
    assert results.score("mute", "mean", "identical").value == 0
    assert results.score("mute", "mean", "consis").value < 1
    assert math.isnan(results.score("mute", "mean", "bleu-drop").value)
    assert verdict(results)[0].claim.startswith("mute writes n")
    assert not any("more robust" in finding.claim for finding in verdict(results))
    assert "'mute' writes" in Gate([Limit("10nt-ter", None, 1000)]).failures(results)[0]


@pytest.mark.parametrize("code", ["zh", "zho_Hans", "zho", "Chinese", "ZH-tw", "cmn"])
def test_every_name_of_the_target_language_splits_it_alike(code):
    sets = real_sets(["今天天气很好"], ["今天天气很差"])
    score = evaluate(sets, {"s": copy}, target_lang=code).score("s", "real")
    assert score.value == pytest.approx(100 / 6)


def test_an_unknown_target_language_is_warned_of():
    with pytest.warns(FastnoiseWarning, match="not known"):
        evaluate(small_sets(), {"s": copy}, target_lang="qqq")


@pytest.mark.parametrize("has_references", [False, True])
@pytest.mark.parametrize(
    ("line", "code", "tokeniser"),
    [
        ("今天天气很好我们去公园散步吧", None, "zh"),
        ("きょうはてんきがいいので公園へ行きましょう", None, "char"),
        ("วันนี้อากาศดีมากเราไปเดินเล่นกันเถอะ", None, "char"),
        ("วันนี้อากาศดีมากเราไปเดินเล่นกันเถอะ", "th", "char"),
        ("ថ្ងៃនេះអាកាសធាតុល្អណាស់", "km", "char"),
        ("ဒီနေ့ရာသီဥတုကောင်းတယ်", "my", "char"),
    ],
)
def test_text_without_spaces_is_scored_by_characters(line, code, tokeniser, has_references):
    sets, references = real_sets([line], [line[:-1]]), [[line]] if has_references else []
    results = evaluate(sets, {"s": copy}, target_lang=code, references=references)
    assert results.score("s", "real").value == pytest.approx(100 / len(line))
    assert f"tok:{tokeniser}" in results.signatures["consis"]
    assert not references or results.score("s", "clean", "bleu").value == pytest.approx(100)


@pytest.mark.slow
def test_chinese_references_score_as_in_sacrebleu_without_a_target_language(data):
    source, reference = (read_lines(data / f"ntrex/ntrex.{side}")[:200] for side in ("en", "zh"))
    output = [line[:10] + line[14:] for line in reference]
    results = evaluate(
        real_sets(source, source), {"s": Saved((source, output))}, references=[reference]
    )
    expected = BLEU(trg_lang="zh").corpus_score(output, [reference]).score
    assert results.score("s", "clean", "bleu").value == pytest.approx(expected)


@pytest.mark.parametrize("kind", [dict.fromkeys, set, frozenset, "".join, lambda _: None])
def test_a_function_must_return_its_lines_in_order(kind):
    with pytest.raises(FastnoiseError, match="must return a list"):
        evaluate(small_sets(), {"s": kind})


def test_two_objects_of_one_class_both_run():
    class Prefixer:
        def __init__(self, word):
            self.word = word

        def __call__(self, lines):
            return [f"{self.word} {line}" for line in lines]

    systems = {word: Function(Prefixer(word), fingerprint="1") for word in "ab"}
    for _ in range(2):
        examples = evaluate(small_sets(), systems, cache="kept.sqlite").examples
        assert {(it.system, it.translation[0]) for it in examples} == {("a", "a"), ("b", "b")}


def test_a_process_left_in_the_background_is_not_waited_for():
    results = evaluate(small_sets(), {"s": Command("sleep 600 & cat", timeout=500)})
    assert results.score("s", "mean") == evaluate(small_sets(), {"s": copy}).score("s", "mean")


@pytest.mark.slow
@pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals")
@pytest.mark.parametrize("name", ["SIGHUP", "SIGKILL", "SIGTERM"])
def test_a_system_ends_with_the_evaluation_whatever_ends_that(name):
    system = "s=sleep 600 & echo $! >draft; mv draft pid; wait"
    arguments = [
        EXAMPLES / "corpus.lv",
        "--lang=lv",
        "--types=latinize",
        "-oout",
        "--system",
        system,
    ]
    with subprocess.Popen([sys.executable, "-m", "fastnoise", "evaluate", *arguments]) as parent:
        wait_for(Path("pid").exists)
        children = psutil.Process(parent.pid).children(recursive=True)
        for _ in range(2):
            parent.send_signal(getattr(signal, name))
    wait_for(lambda: have_ended(children), 30)
    assert int(Path("pid").read_text()) in [child.pid for child in children]


def test_escape_codes_of_a_failing_system_stay_text():
    with pytest.raises(FastnoiseError, match=r"\\x1b\[2J") as caught:
        evaluate(small_sets(), {"s": rf"""{PYTHON} -c 'exit("\x1b[2Jgone")'"""})
    assert "\x1b" not in str(caught.value)


def test_a_line_that_noise_makes_too_long_is_named():
    with pytest.raises(DataError, match="line 2: phonetic-latinize makes this line longer"):
        NoisySets([SOURCE[0], "ā" * 40_000], Noiser("lv", "phonetic-latinize"))


def test_ter_names_the_role_of_each_file(cli):
    done = cli("ter", *(EXAMPLES / f"corpus.{side}" for side in ("lv", "en", "en")))
    assert [line.split(":")[0] for line in done.stderr.decode().splitlines()] == [
        *("hypothesis", "reference", "reference")
    ]


@pytest.mark.parametrize(
    ("text", "warning"),
    [
        ('<refset setid="a">\n<seg id="1">Good morning</seg>\n</refset>\n', "SGML"),
        ("今天天气很好我们去公园散步吧\n" * 3, "--asian-support"),
    ],
)
def test_ter_warns_of_text_whose_words_it_would_miscount(cli, text, warning):
    Path("text").write_text(text, "utf-8")
    assert warning in cli("ter", "text", "text").stderr.decode()


def test_a_bootstrap_past_its_limit_is_refused():
    with pytest.raises(UsageError, match="n_bootstrap"):
        TER().corpus_score(["a"], [["a"]], n_bootstrap=10**12)
