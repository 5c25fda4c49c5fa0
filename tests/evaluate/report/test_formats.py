import csv
import json
import shutil
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from evaluate_cases import AWKWARD, SOURCE, TARGET, copy, small_sets, without_diacritics
from fastnoise.evaluate import Gate, Limit, evaluate
from fastnoise.evaluate.report.charts import Axis
from fastnoise.evaluate.report.highlight import differences
from fastnoise.evaluate.report.verdict import verdict
from fastnoise.report import Section, Table, print_summary, write_reports
from support import require

NAMES = [*AWKWARD, "[red]x[/]", "- 1. :smile:", "www.a.example"]


def lengths(lines):
    """Steady, and no translation."""
    return [" ".join(str(len(word)) for word in line.split()) for line in lines]


def constant(lines):
    return ["q"] * len(lines)


@pytest.fixture(scope="module")
def results():
    systems = dict.fromkeys(NAMES, copy) | {NAMES[1]: constant}
    sets, gate = small_sets(real={"* @raw": SOURCE[::-1]}), Gate([Limit("10nt-ter", None, 1)])
    results = evaluate(sets, systems, references=[SOURCE], gate=gate)
    results.signatures.update({"system a_b": "x", "[long]": "a,b" * 30 + "c" * 200})
    return results


@pytest.fixture(scope="module")
def folder(results, tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    table = Table(AWKWARD[2], ["name", "again"], [[name, name] for name in NAMES], AWKWARD[3])
    write_reports(results, folder, AWKWARD[0], [Section(AWKWARD[3], "1. " + AWKWARD[0], [table])])
    return folder


@pytest.mark.slow
def test_csv_holds_every_figure_and_no_formula(results, folder):
    with open(folder / "results.csv", encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    for row, key in zip(rows, results, strict=True):
        figures = [float(row[column] or "nan") for column in ("value", "low", "high")]
        assert figures == pytest.approx(results.score(*key), abs=1e-6, nan_ok=True)
    assert {row["system"].removeprefix("'") for row in rows} == set(NAMES)
    with open(folder / "comparisons.csv", encoding="utf-8", newline="") as file:
        rows += csv.DictReader(file)
    assert not any(row["system"].startswith(tuple("=+-@")) for row in rows)


def test_json_is_strict_and_holds_names_as_they_are(results, folder):
    document = json.loads((folder / "results.json").read_bytes(), parse_constant=pytest.fail)
    assert document["systems"] == NAMES
    assert document["signatures"].keys() >= {"noise", "ter", "bleu", "chrf", "bootstrap"}
    first = document["comparisons"][0]
    expected = results.compare(NAMES[1], NAMES[0], "clean", "bleu")
    assert [first[name] for name in expected._fields] == pytest.approx(expected, abs=1e-6)


def test_names_stay_text_for_a_markdown_parser(results, folder):
    parser = MarkdownIt().enable(["table", "strikethrough"])
    tokens = parser.parse((folder / "results.md").read_text("utf-8"))
    inline = [token.children for token in tokens if token.type == "inline"]
    kinds = {child.type for children in inline for child in children}
    assert kinds == {"text", "strong_open", "strong_close", "code_inline"}
    assert not {"html_block", "ordered_list_open", "fence"} & {token.type for token in tokens}
    texts = ["".join(child.content for child in children) for children in inline]
    assert "system a_b: x" in texts
    at = texts.index("metric")
    assert texts[at + 1 : at + 1 + len(NAMES)] == NAMES
    assert f"bleu: {results.signatures['bleu']}" in texts


def test_latex_escapes_names(folder):
    text = (folder / "results.tex").read_text("utf-8")
    assert r"& \textless{}script\textgreater{}alert(1)" in text
    assert r"& =1+1 & a\_b \& 5\% &" in text
    assert r"\textbackslash{}d \{e\} \$f\$ \#\textasciitilde{}\textasciicircum{}" in text
    assert "\n{}* @raw & " in text


def test_latex_compiles_and_fits_two_columns(folder):
    require(shutil.which("pdflatex"), "needs pdflatex (Debian: texlive-latex-recommended)")
    document = (
        r"\documentclass[twocolumn]{article}\usepackage{booktabs,graphicx}"
        r"\begin{document}\input{results.tex}\end{document}"
    )
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "-draftmode", document]
    done = subprocess.run(command, cwd=folder, capture_output=True, check=False)
    assert done.returncode == 0, done.stdout.decode(errors="replace")[-2000:]
    assert rb"Overfull \hbox" not in done.stdout


def test_the_terminal_shows_names_and_figures_whole(results, capsys):
    print_summary(results)
    shown = capsys.readouterr().out
    tables = shown[: shown.index(verdict(results)[0].claim)]
    assert all(name in tables for name in NAMES)
    assert tables.count(" [") >= 9 * len(NAMES)
    assert max(map(len, tables.splitlines())) <= 120


@pytest.mark.parametrize(
    ("first", "second", "references", "claim"),
    [
        (copy, without_diacritics, [TARGET], "b is more robust than a."),
        (without_diacritics, copy, [TARGET], "b is less robust than a."),
        (copy, copy, [], "b and a show no clear difference in robustness."),
        (copy, lengths, [SOURCE], "b is more robust than a, but translates clean text worse."),
    ],
)
def test_the_verdict_says_which_is_better(first, second, references, claim):
    findings = verdict(evaluate(small_sets(), {"a": first, "b": second}, references=references))
    assert claim in [finding.claim for finding in findings]
    assert ("consistency, not quality" in findings[-1].claim) == (not references)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("third", "claim"),
    [
        (copy, "b is the most robust of the 3 systems, ahead of a."),
        (without_diacritics, "No system is clearly the most robust; b and c come first."),
        (lengths, "c is the most robust of the 3 systems, ahead of b, but translates clean"),
    ],
)
def test_the_verdict_on_several_systems_names_the_most_robust(third, claim):
    systems = {"a": copy, "b": without_diacritics, "c": third}
    results = evaluate(small_sets(), systems, references=[without_diacritics(SOURCE)])
    findings = verdict(results)
    compared = [finding for finding in findings if "10NT-TER of" in finding.evidence]
    assert compared[0].claim.startswith(claim)
    assert len({finding.evidence for finding in compared}) == len(compared)


def test_the_verdict_leads_with_real_text():
    sets = small_sets(real={"real": [line[::-1] for line in SOURCE]})
    first, *others = verdict(evaluate(sets, {"s": lengths}))
    assert first.claim.startswith("On real text, ")
    assert "s suffers most from real text." in [finding.claim for finding in others]


def test_the_verdict_names_a_type_that_changes_few_lines():
    source = [*SOURCE[:20], *without_diacritics(SOURCE[20:])]
    findings = verdict(evaluate(small_sets(source), {"s": copy}, references=[source]))
    assert findings[-1].evidence.endswith("share is 50% for latinize.")


def test_the_verdict_warns_of_few_sentences_and_empty_translations():
    results = evaluate(small_sets(SOURCE[:2], "latinize"), {"s": lambda x: [*x[:-1], ""]})
    claims = [finding.claim for finding in verdict(results)]
    assert {"s gave 1 empty translation.", "The test set has only 2 sentences."} < set(claims)


@given(st.text("ab ,ž"), st.text("ab ,ž"), st.booleans())
def test_highlighting_keeps_both_lines_and_leaves_only_shared_text_plain(old, new, by_letter):
    left, right = differences(old, new, by_letter)
    assert ["".join(piece.text for piece in side) for side in (left, right)] == [old, new]
    plain = ["".join(text for text, changed in side if not changed) for side in (left, right)]
    assert plain[0] == plain[1]


@given(st.lists(st.floats(-1e6, 1e6) | st.just(float("nan"))))
def test_an_axis_covers_its_values_with_few_ticks(values):
    axis = Axis.covering(values, 0, 100)
    assert 2 <= len(axis.ticks) <= 9
    assert all(0 <= axis.place(value) <= 100 for value in values if value == value)
