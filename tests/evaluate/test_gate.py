"""The gate fails every damaged system, passes an equal one, and outlives test set changes."""

import json
import random
import re
from pathlib import Path
from xml.etree import ElementTree

import pytest

from evaluate_cases import MESSAGES, SOURCE, TARGET, backwards, copy, small_sets
from evaluate_cases import without_diacritics as plain
from fastnoise import ByLanguage, Noiser
from fastnoise.corpus.io.lines import write_lines
from fastnoise.evaluate import Gate, Limit, NoisySets, evaluate
from fastnoise.report import write_reports
from support import EXAMPLES

pytestmark = [pytest.mark.usefixtures("in_tmp_path"), pytest.mark.filterwarnings("ignore:.*blank")]
TYPES = "delete-letters,permute-letters,confuse-letters,add-comma,uppercase"
LINES = [f"{line} Thanks, {{name}}." if n % 4 == 0 else line for n, line in enumerate(MESSAGES)]


def translated(line):
    return backwards(line).replace("{eman}", "{name}")


def evaluated(
    seed=1, damage=None, lines=LINES, types=TYPES, has_references=True, gate=None, **noise
):
    """Evaluate a good system, whose few errors depend on its seed, after `damage` to its output."""
    typed = [f"um {line.lower()}" for line in lines]
    sets = NoisySets(lines, Noiser("en", types, **noise), variants=2, real={"real": typed})
    places = {
        line: (sets.grid[row, 0], column.name)
        for column in reversed(sets.columns)
        for row, cells in enumerate(sets.grid[:, column.slots])
        for line in cells
    }

    def with_errors(text, key):
        chance = random.Random(f"{seed} {key}")
        return " ".join("xx" if chance.random() < 0.1 else word for word in text.split())

    def translate(line):
        clean, noise = places[line]
        text = with_errors(translated(clean), clean)
        text = text if noise == "clean" else with_errors(text, line)
        return damage(text, line, noise, random.Random(line)) if damage else text

    references = [list(map(translated, lines))] if has_references else []
    systems = {"m": lambda lines: map(translate, lines)}
    return evaluate(sets, systems, references=references, resamples=100, gate=gate, diagnosis=False)


def spoilt(text, chance, share=0.15):
    return " ".join("yy" if chance.random() < share else word for word in text.split())


def only_on(where):
    return lambda text, line, noise, chance: spoilt(text, chance) if noise == where else text


DAMAGES = {
    "truncated": lambda text, *_: " ".join(text.split()[:3]),
    "last word lost": lambda text, *_: text.rpartition(" ")[0],
    "copied": lambda text, line, *_: line,
    "copied in lower case": lambda text, line, *_: line.lower(),
    "copied for noisy input": lambda text, line, noise, _: text if noise == "clean" else line,
    "a fifth copied": lambda text, line, _, chance: line if chance.random() < 0.2 else text,
    "empty": lambda *_: "",
    "a tenth empty": lambda text, line, _, chance: "" if chance.random() < 0.1 else text,
    "constant": lambda *_: "Sorry, I cannot help with that.",
    "lines shuffled": lambda text, line, _, chance: translated(chance.choice(LINES)),
    "case lost": lambda text, *_: text.lower(),
    "said twice": lambda text, *_: f"{text} {text}",
    "one type": only_on("permute-letters"),
    "clean text": only_on("clean"),
    "real text": only_on("real"),
    "placeholders lost": lambda text, *_: text.replace("{name}", "name"),
    "words sorted": lambda text, *_: " ".join(sorted(text.split())),
    "one word always wrong": lambda text, *_: re.sub(r"\b(eht|ym)\b", "zz", text),
}
NEED_REFERENCES = ("words sorted", "one word always wrong")


@pytest.fixture(scope="module")
def baselines(tmp_path_factory):
    folder = tmp_path_factory.mktemp("baselines")
    for has_references in (False, True):
        write_reports(evaluated(has_references=has_references), folder / str(has_references))
    return folder


@pytest.fixture
def gate(baselines):
    return Gate(earlier=baselines / "True")


@pytest.mark.slow
@pytest.mark.parametrize("name", DAMAGES)
def test_the_default_gate_fails_each_damage_to_a_retrained_system(gate, name):
    assert not evaluated(2, DAMAGES[name], gate=gate).gate.passed


@pytest.mark.slow
@pytest.mark.parametrize("name", [name for name in DAMAGES if name not in NEED_REFERENCES])
def test_it_fails_most_without_references_too(baselines, name):
    gate = Gate(earlier=baselines / "False")
    assert not evaluated(2, DAMAGES[name], has_references=False, gate=gate).gate.passed


@pytest.mark.slow
def test_the_same_system_passes_and_equally_good_ones_nearly_always(gate):
    same = evaluated(gate=gate).gate
    assert (same.passed, same.notes, {check.p for check in same.checks}) == (True, [], {None, 1})
    assert sum(not evaluated(seed, gate=gate).gate.passed for seed in range(2, 22)) <= 1


@pytest.mark.parametrize("noise", ["permute-letters", "real"])
def test_the_failed_checks_name_where_the_loss_is(gate, noise):
    failed = evaluated(1, only_on(noise), gate=gate).gate.failed
    assert {check.name.split()[2] for check in failed} - {"mean"} == {noise}


def test_a_gain_elsewhere_does_not_hide_a_loss_in_one_type():
    sets = small_sets(types="lowercase,remove-punctuation")
    write_reports(evaluate(sets, {"m": 'tr -d ".,?!"'}), "old")
    failures = Gate(earlier="old").failures(evaluate(sets, {"m": "tr A-Z a-z"}))
    assert "on remove-punctuation, worse" in " ".join(failures)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("change", "note"),
    [
        ({"lines": ["A new one comes first.", *LINES]}, "1 were added and 0 removed"),
        ({"lines": LINES[40:][::-1]}, "0 were added and 40 removed"),
        ({"types": f"{TYPES},lowercase"}, "the baseline lacks them: lowercase"),
        ({"types": "permute-letters"}, "this run lacks them: delete-letters"),
        ({"has_references": False}, "this run lacks them: bleu, chrf"),
    ],
)
def test_what_is_shared_is_compared_and_the_rest_is_named(gate, change, note):
    result = evaluated(gate=gate, **change).gate
    assert (result.passed, note in " ".join(result.notes)) == (True, True), result
    assert not evaluated(2, DAMAGES["one type"], gate=gate, **change).gate.passed


def test_a_baseline_of_another_noise_version_still_gates(baselines):
    text = (baselines / "True/results.json").read_text("utf-8")
    Path("results.json").write_text(re.sub(r"noise:3(.*?)@\w+", r"noise:2\1@0", text), "utf-8")
    gate = Gate(earlier="results.json")
    result = evaluated(gate=gate, epoch=1).gate
    assert (result.passed, "noise version 2" in result.notes[0]) == (True, True)
    assert not evaluated(2, DAMAGES["one type"], gate=gate, epoch=1).gate.passed


@pytest.mark.parametrize(
    "change",
    [
        {"lines": LINES[:100]},
        {"lines": [*LINES[:100], *(f"Also: {line}" for line in LINES[100:])]},
        {"types": "lowercase,join-words,split-words"},
        {"prob": 0.1},
        {"protect": r"\w+"},
    ],
)
def test_too_little_shared_fails_with_that_reason(gate, change):
    (check,) = evaluated(gate=gate, **change).gate.failed
    assert check.message.startswith("too little is shared")


def test_a_corrected_reference_is_not_a_loss():
    sets, systems = small_sets(), {"m": lambda lines: map(backwards, lines)}
    references = list(map(backwards, SOURCE))
    write_reports(evaluate(sets, systems, references=[references]), "old")
    changed = [*TARGET[:15], *references[15:]]
    result = evaluate(sets, systems, references=[changed], gate=Gate(earlier="old")).gate
    assert (result.passed, "references text changed: 15" in result.notes[0]) == (True, True)


@pytest.mark.parametrize("metric", ["10nt-ter", "bleu-drop", "chrf-drop"])
@pytest.mark.parametrize("padding", [[""] * 200, [f"Plain line {'x' * n}" for n in range(200)]])
def test_lines_that_got_no_noise_do_not_help_to_pass_a_limit(metric, padding):
    def judge(lines, limit):
        references = [list(map(backwards, lines))]
        systems, gate = {"m": lambda x: map(backwards, x)}, Gate([Limit(metric, None, limit)])
        return evaluate(small_sets(lines, "latinize"), systems, references=references, gate=gate)

    figure = judge(SOURCE, 0).score("m", "mean", metric).value
    (check,) = judge([*SOURCE, *padding], 0.9 * figure).gate.failed
    assert check.value == pytest.approx(figure)


def test_a_limit_on_a_type_that_changed_nothing_fails():
    sets, gate = small_sets(plain(SOURCE)), Gate([Limit("10nt-ter", "latinize", 99)])
    assert "noise changed no line" in gate.failures(evaluate(sets, {"m": copy}))[0]


@pytest.mark.parametrize("system", [copy, plain, lambda lines: map(str.upper, lines)])
@pytest.mark.parametrize(
    ("known", "fails"),
    [
        ({"target_lang": "de"}, True),
        ({"references": [TARGET]}, True),
        ({"target_lang": "lav"}, False),
        ({"references": [SOURCE]}, False),
        ({}, False),
    ],
)
def test_a_copy_is_named_and_fails_when_the_languages_differ(system, known, fails):
    gate = Gate([Limit("10nt-ter", None, 1000)])
    results = evaluate(small_sets(), {"m": system}, gate=gate, **known)
    assert results.gate.passed != fails
    assert ("m" in results.copies) == (fails or not known)


@pytest.mark.parametrize(
    ("system", "limit", "code", "tag"),
    [
        ("rev", "--min-bleu=50", 0, None),
        ("rev | sed s/a//", "--min-bleu=99", 1, "failure"),
        ("printf '\\033[2J<&' >&2; false", "--min-bleu=50", 3, "error"),
        ("rev", "--fresh", 0, "skipped"),
    ],
)
def test_the_exit_status_and_junit_tell_a_failed_gate_from_a_crash(cli, system, limit, code, tag):
    write_lines("reference", [line[::-1] for line in SOURCE])
    options = ("--lang=lv", "--types=latinize", "--reference=reference", "-oout", limit)
    system = f"--system=a<b=export LC_ALL=C.UTF-8; {system}"
    done = cli("evaluate", EXAMPLES / "corpus.lv", *options, system, check=False)
    suite = ElementTree.parse("out/junit.xml").find("testsuite")
    tags = [child.tag for case in suite.iter("testcase") for child in case]
    assert (done.returncode, set(tags) - {"system-out"}) == (code, {tag} - {None})
    assert [suite.get(name) for name in ("tests", "failures")] == [str(len(tags)), str(code % 3)]
    if code == 1:
        stored = json.loads(Path("out/results.json").read_bytes())
        check = stored["gate"]["checks"][0]
        assert (list(stored)[1], check["passed"], check["bound"]) == ("gate", False, 99)
        assert check["message"] == suite.find("testcase/failure").get("message")
        assert check["message"] in done.stderr.decode()
        _, headline, failure, *_ = Path("out/results.md").read_text("utf-8").split("\n\n")
        assert (headline[:17], failure.replace("\\", "")) == (
            "**The gate failed",
            f"- {check['message']}",
        )


@pytest.mark.parametrize(
    "system",
    [
        lambda line, _: f"Here is the translation: {line}",
        lambda line, _: line.rpartition(" ")[0],
        lambda line, _: " ".join(line.split()[:3]),
        lambda _, number: f"Das ist immer der gleiche lange Satz, Nummer {number}.",
    ],
)
def test_output_that_is_nearly_a_copy_or_nearly_constant_fails(system):
    systems = {"m": lambda lines: map(system, lines, range(len(lines)))}
    gate = Gate([Limit("10nt-ter", None, 1000)])
    (check,) = evaluate(small_sets(), systems, target_lang="de", gate=gate).gate.failed
    assert check.name == "translates its input"


@pytest.mark.filterwarnings("ignore:.*the first is used")
@pytest.mark.parametrize("latvian", [str, lambda _: "Sorry.", lambda _: ""])
def test_a_system_that_ignores_one_of_many_languages_fails(latvian):
    rows = [*(f"{line}\ten" for line in MESSAGES), *(f"{line}\tlv" for line in SOURCE)]
    sets = NoisySets(rows, ByLanguage(types="add-comma"), variants=1, lang_field="2")
    own = set(sets.grid[len(MESSAGES) :].flat)
    systems = {"m": lambda lines: (latvian(it) if it in own else backwards(it) for it in lines)}
    gate = Gate([Limit("10nt-ter", None, 1000)])
    (check,) = evaluate(sets, systems, target_lang="de", gate=gate).gate.failed
    assert check.message.endswith("sentences in lv")


@pytest.mark.parametrize(("first", "seed"), [([], 2), (["A new one comes first."], 1)])
def test_a_sample_keeps_the_sentences_of_its_baseline(run, first, seed):
    options = (
        "evaluate",
        "test",
        "--lang=en",
        "--types=add-comma",
        "--sample=50",
        "--system=m=rev",
    )
    write_lines("test", MESSAGES)
    run(*options, "-oold")
    write_lines("test", [*first, *MESSAGES])
    assert (
        b"were added" not in run(*options, f"--seed={seed}", "-onew", "--no-worse-than=old").stderr
    )


def test_systems_items_and_rates_that_a_run_lacks_are_named_and_fail_nothing():
    systems, before = {"m": "rev"}, small_sets(types="permute-letters", rates=[0.1, 0.2])
    write_reports(evaluate(before, systems | {"other": "rev | cat"}, terms=["jūra"]), "old")
    now = small_sets(types="permute-letters", rates=[0.3, 0.4])
    result = evaluate(now, systems, gate=Gate(earlier="old")).gate
    assert result.passed
    assert all(name in " ".join(result.notes) for name in ("other", "kept-terms", "rate=0.1"))
