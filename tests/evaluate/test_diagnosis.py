"""What breaks a system, and whether the report's counts are those of sentences.csv."""

import csv
import json
import re
import shutil
import subprocess
import unicodedata
from collections import Counter, defaultdict
from pathlib import Path
from statistics import mean

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evaluate_cases import MESSAGES, SOURCE, backwards, copy, read_csv, real_sets
from fastnoise import FastnoiseWarning, Noiser
from fastnoise.corpus import Options, open_texts
from fastnoise.corpus.io.lines import read_lines, write_lines
from fastnoise.evaluate import NoisySets, evaluate
from fastnoise.evaluate.diagnosis.errors import real_errors
from fastnoise.evaluate.report.verdict import verdict
from fastnoise.report import write_reports
from support import EXAMPLES, need, require

pytestmark = pytest.mark.usefixtures("in_tmp_path")
SUPPORT = (
    *("evaluate", EXAMPLES / "support/test.csv", "--field=corrected", "--real-field=typed"),
    *("--reference-field=french", "--lang=en", "-oout"),
)
CLIPPED = r"sed -E 's/[{%]//g; s/\B[a-z]{4}\b//g'"


def letters(text):
    """The definition of a break, written apart from the product's."""
    kept = (
        char
        for at, char in enumerate(text)
        if unicodedata.category(char)[0] in "LMN"
        or (not char.isspace() and re.fullmatch(r"\d.\d", text[at - 1 : at + 2]))
    )
    return "".join(kept).casefold()


def check_counts_against_sentences():
    rows, page = read_csv("out/sentences.csv"), Path("out/report.html").read_text("utf-8")
    stored = json.loads(Path("out/results.json").read_bytes())
    groups, causes = defaultdict(list), defaultdict(list)
    for row in rows:
        differs = letters(row["translation"]) != letters(row["noisy_translation"])
        changed = row["source"] != row["noisy_source"]
        assert (row["changed"], row["broken"]) == (
            str(+changed),
            str(+(changed and (differs or not row["translation"]))),
        )
        for topic in ("", row["topic"]):
            groups[topic, row["system"], row["noise"]].append(row)
        text = "real" if row["noise"] == "real" else "synthetic"
        for what, column in (("kind", "errors"), ("word", "edited_words")):
            for name in filter(None, row[column].split(" | ")):
                causes[row["system"], text, what, name].append(int(row["broken"]))
    figures = [*read_csv("out/results.csv"), *read_csv("out/slices.csv")]
    checked = Counter()
    for figure in (it for it in figures if it["value"] and it["noise"] != "mean"):
        own = groups[figure.get("slice", ""), figure["system"], figure["noise"]]
        wanted, lost = (
            sum(len(row[name].split(" | ")) for row in own if row[name])
            for name in ("to_keep", "lost")
        )
        expected = {
            "broken": 100 * mean(int(row["broken"]) for row in own),
            "10nt-ter": mean(float(row["10nt-ter"]) for row in own),
            "kept": 100 - 100 * lost / (wanted or 1),
        }
        if figure["metric"] in expected:
            assert float(figure["value"]) == pytest.approx(expected[figure["metric"]], abs=0.005)
            checked[figure["metric"]] += 1
    assert min(checked[name] for name in ("broken", "10nt-ter", "kept")) > 10
    words = read_csv("out/words.csv")
    assert {
        (it["system"], it["noise"], it["what"], it["name"]): (
            int(it["messages"]),
            int(it["broken"]),
        )
        for it in words
    } == {key: (len(broken), sum(broken)) for key, broken in causes.items()}
    assert all(float(it["low"]) <= float(it["percent"]) <= float(it["high"]) for it in words)
    first = stored["systems"][0]
    broken = sum(int(row["broken"]) for row in groups["", first, "real"])
    assert f"On real text, {broken}% of messages break in {first}" in page
    lost = Counter(row["system"] for row in rows for item in row["lost"].split(" | ") if item)
    assert lost == Counter(
        loss["system"] for loss in stored["losses"] for _ in range(loss["times"])
    )


@pytest.mark.filterwarnings("ignore:.*lack of a lexicon")
def test_the_counts_in_the_report_agree_with_sentences_csv(run):
    systems = "--system", f"clipped={CLIPPED}", "--system", "loud=tr a-z A-Z"
    run(*SUPPORT, *systems, "--types=robust,join-words,uppercase", "--variants=3", "--by=topic")
    assert len(read_csv("out/sentences.csv")) == 2 * 100 * (2 + 3 * 3)
    check_counts_against_sentences()


@pytest.mark.slow
def test_one_evaluation_of_t5_names_its_lost_placeholders_and_the_words_that_break_it(cli):
    need("transformers", load=False)
    model = "--hf=t5=google-t5/t5-small", "--beams=1", "--target-lang=fr"
    said = cli(
        *SUPPORT, *model, "--types=permute-letters", "--variants=1", "--by=topic"
    ).stdout.decode()
    assert re.search(r"t5 loses placeholders.* even on clean text.*Lost: .*\{name\}.*%s", said)
    assert re.search(r"words that break it most:.*“please” as “pls”", said)
    check_counts_against_sentences()


@pytest.mark.parametrize(
    ("noisy", "broken"),
    [
        ("do NOT cancel order 1.5", False),
        ("Do not, cancel order 1.5!!", False),
        ("Donot cancel  order 1.5.", False),
        ("Do not save order 1.5.", True),
        ("Do cancel order 1.5.", True),
        ("Do not cancel order 15.", True),
        ("Do not cancél order 1.5.", True),
    ],
)
def test_a_changed_word_breaks_a_message_and_case_or_punctuation_does_not(noisy, broken):
    results = evaluate(real_sets(["Do not cancel order 1.5."], [noisy]), {"s": copy})
    assert results.score("s", "real", "broken").value == 100 * broken


@pytest.mark.parametrize(
    ("typed", "kind", "word"),
    [
        ("please don't cancel the café", "letter case", None),
        ("Please, don't cancel the café", "punctuation error", None),
        ("Please dont cancel the café", "apostrophe", "don't"),
        ("Please don't cancel thecafé", "spacing", "the café"),
        ("Please don't cancel the cafe", "diacritics", "café"),
        ("Pleeease don't cancel the café", "repeated letters", "please"),
        ("Pls don't cancel the café", "abbreviation", "please"),
        ("Please don't canecl the café", "swapped letters", "cancel"),
        ("Please don't cancl the café", "missing letter", "cancel"),
        ("Please don't cancvel the café", "extra letter", "cancel"),
        ("Please don't cansel the café", "wrong letter", "cancel"),
        ("Please don't kansel the café", "misspelling", "cancel"),
        ("Please don't cancel café", "missing word", "the"),
        ("Please don't cancel the café lol", "extra word", None),
    ],
)
def test_real_text_is_broken_down_by_kind_of_error(typed, kind, word):
    errors = real_errors("Please don't cancel the café", typed)
    assert (errors.kinds, [right for right, _ in errors.words]) == ((kind,), [word] if word else [])


@given(st.text("aAbā' ,1中", min_size=1), st.text("aAbā' ,1中"))
def test_any_real_difference_has_a_kind(clean, typed):
    assert real_errors(clean, typed).kinds


@pytest.mark.filterwarnings("ignore:.*lack of a lexicon")
def test_the_word_that_breaks_a_system_comes_first_and_a_harmless_habit_is_not_blamed():
    def system(lines):
        """It reads any word, but for the word please with a typo."""
        for line in lines:
            has_typo = "please" in clean[line].lower() and "please" not in line.lower()
            yield "Quoi?" if has_typo else backwards(clean[line])

    sets = NoisySets(
        MESSAGES, Noiser("en", "delete-letters", always="lowercase,remove-punctuation")
    )
    clean = {line: cells[0] for cells in sets.grid for line in cells}
    results = evaluate(sets, {"s": system})
    kinds, words = ([it for it in results.causes if it.what == what] for what in ("kind", "word"))
    assert (words[0].name, words[0].percent, words[1].broken) == ("please", 100, 0)
    assert sum(kind.caused for kind in kinds) == pytest.approx(words[0].broken)
    assert "“please” as “" in verdict(results)[1].evidence


def test_a_frequent_harmless_error_is_not_the_likeliest_cause():
    typed = [line.lower().replace("my ", "m ") for line in MESSAGES]
    results = evaluate(real_sets(MESSAGES, typed), {"s": lambda lines: map(backwards, lines)})
    by_name = {cause.name: cause for cause in results.causes if cause.what == "kind"}
    assert by_name["letter case"].messages > 3 * by_name["abbreviation"].messages
    assert by_name["letter case"].caused < 1 < by_name["letter case"].broken
    assert verdict(results)[1].claim == "The likeliest cause in s: abbreviation."


def test_a_spreadsheet_shows_users_text_as_it_is():
    require(shutil.which("ssconvert"), "needs Gnumeric's ssconvert")
    texts = ["=1+1", "+a", "-b", "@c", "'d", "007", "1/2", "1e3", 'e,"f";ž', "5%", "12"]
    records = ({"text": it, "typed": f"{it} x", "source": it, "a": {"b": [1]}} for it in texts)
    write_lines("test.jsonl", map(json.dumps, records))
    (source,) = open_texts([("test.jsonl", "text")], Options())
    results = evaluate(
        NoisySets(source, None, real={"real": texts}), {"=s": copy}, references=[texts]
    )
    write_reports(results, "out")
    subprocess.run(["ssconvert", "out/sentences.csv", "shown.csv"], check=True, capture_output=True)
    with open("shown.csv", encoding="utf-8", newline="") as file:
        rows = [row for row in csv.DictReader(file) if row["noise"] == "clean"]
    for column in ("source", "noisy_translation", "reference", "record.source"):
        assert [row[column] for row in rows] == texts
    assert {(row["system"], row["a.b"]) for row in rows} == {("=s", "[1]")}


def test_the_page_stays_small_whatever_the_lines():
    lines = [
        " ".join(f"<{word}{n}ā" for word in line.split() * 40) for n, line in enumerate(SOURCE)
    ]
    sets = NoisySets(lines, Noiser("lv", "latinize,uppercase,titlecase"), variants=1)
    write_reports(evaluate(sets, {name: lambda x: [it[::-1] for it in x] for name in "abc"}), "out")
    assert 2e6 < Path("out/report.html").stat().st_size < 5e6


NORMALISER = {"pls": "plus", "dont": "done", "teh": "the", "order": "older"}


def normalise(lines):
    return [" ".join(NORMALISER.get(word, word) for word in line.split()) for line in lines]


def test_a_normaliser_s_fixes_and_mistakes_are_counted_with_what_they_did():
    pairs = {
        "please don't cancel": "pls dont cancel",
        "see the box": "see teh box",
        "my order is late": "my order is late",
        "the cat is nice": "the cat is nise",
    }
    sets, systems = real_sets([*pairs], [*pairs.values()]), {"s": lambda x: map(backwards, x)}
    results = evaluate(sets, systems, before={"s": normalise})
    assert results.systems == ["s", "s+before"]
    real, clean = results.normalised["s+before"].effects
    assert real[1:9] == (4, 1, 2, 10, 1, (4, 3, 3), (1, 1, 0), (2, 1, 2))
    assert ("please", "pls", "plus", 1) in real.damage
    assert (clean.broken_words, clean.all_messages) == (1, (4, 0, 1))


@pytest.mark.parametrize(("table", "tone"), [({"teh": "the"}, "better"), (NORMALISER, "caution")])
def test_a_normaliser_that_damages_text_never_gets_a_green_verdict(table, tone):
    typed = [line.replace(" the ", " teh ").replace("Please", "pls") for line in MESSAGES]
    before = {
        "s": lambda lines: [re.sub(r"\w+", lambda m: table.get(m[0], m[0]), it) for it in lines]
    }
    results = evaluate(
        real_sets(MESSAGES, typed), {"s": lambda x: map(backwards, x)}, before=before
    )
    assert [
        it.tone for it in verdict(results) if it.tone == "better" or "normaliser" in it.claim
    ] == [tone]


def test_saved_translations_stand_behind_a_normaliser_as_a_command_does(run):
    options = (*SUPPORT[:-1], "--types=permute-letters", "--before", "s=sed 's/ u / you /'")
    run(*options, "--export=lines")
    write_lines("translated", [line.upper() for line in read_lines("lines")])
    assert "s+before" in {row["normaliser"] for row in read_csv("lines.labels.csv")}
    run(*options, "--saved", "s", "lines", "translated", "-osaved")
    run(*options, "--system=s=tr a-z A-Z", "-orun")
    assert read_csv("saved/sentences.csv") == read_csv("run/sentences.csv")
    rows = [row for row in read_csv("run/sentences.csv") if row["system"] == "s+before"]
    assert all(row["noisy_translation"] == row["normalised_source"].upper() for row in rows)


@pytest.mark.parametrize("order", [["good", "short"], ["short", "good"]])
def test_the_advice_is_never_for_a_system_that_is_steady_because_it_writes_little(order):
    both = {
        "good": lambda x: map(backwards, x),
        "short": lambda x: (backwards(it)[:12] for it in x),
    }
    sets, references = NoisySets(MESSAGES, Noiser("en", "delete-letters")), map(backwards, MESSAGES)
    results = evaluate(sets, {name: both[name] for name in order}, references=[[*references]])
    assert "Next: train good on noisy text." in [finding.claim for finding in verdict(results)]


def test_real_text_without_errors_is_not_good_news():
    findings = verdict(evaluate(real_sets(MESSAGES, MESSAGES), {"s": "rev"}))
    assert {finding.tone for finding in findings} == {"caution"}


def test_a_sentence_without_real_text_is_left_out():
    with pytest.warns(FastnoiseWarning, match="blank lines"):
        sets = real_sets(["a b", "c d"], ["a b", " "])
    assert evaluate(sets, {"s": copy}).score("s", "real", "broken").value == 0
