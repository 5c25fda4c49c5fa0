"""fastnoise report: several evaluations in one."""

import shutil
import subprocess
from pathlib import Path

import pytest

from evaluate_cases import AWKWARD, MESSAGES, SOURCE, backwards, read_csv, small_sets
from evaluate_cases import without_diacritics as plain
from fastnoise import Noiser
from fastnoise.evaluate import NoisySets, evaluate
from fastnoise.report import write_reports
from support import require

pytestmark = pytest.mark.usefixtures("in_tmp_path")
RELEASED = Path(__file__).parents[2] / "released"


def store(folder, sets, system):
    references = [list(map(backwards, sets.grid[:, 0]))]
    results = evaluate(sets, {"m": lambda x: map(backwards, system(x))}, references=references)
    write_reports(results, folder)
    return results


@pytest.mark.slow
def test_one_system_over_time_is_a_line_through_both_releases(run, open_page):
    new = [store(name, small_sets(), system) for name, system in (("may", list), ("june", plain))]
    old = [f"{name}={RELEASED / name / 'evaluation'}" for name in ("fa937b4", "4b4fc8d")]
    run("report", *old, "may", "june/results.json", "-o", "all", "--title", AWKWARD[0])
    page = open_page(Path("all/report.html"))
    assert page.inner_text("h1") == AWKWARD[0]
    chart = page.locator("figure", has_text="10NT-TER (mean)")
    points = chart.locator("circle title").all_text_contents()
    assert [text.rpartition(" at ")[2] for text in points] == ["fa937b4", "4b4fc8d", "may", "june"]
    values = [float(text.split()[1]) for text in points[2:]]
    assert values == pytest.approx([each.score("m", "mean").value for each in new], rel=1e-3)
    assert "types behind the mean of may, june differs" in page.inner_text("main")
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") == 360


@pytest.mark.slow
def test_languages_stand_side_by_side_with_their_names_as_text(run, open_page):
    english = NoisySets(MESSAGES[:40], Noiser("en", "permute-letters"))
    both = [store("lv/out", small_sets(), list), store("en/out", english, list)]
    run("report", "lv/out", f"{AWKWARD[0]}=en/out", "-o", "all")
    page = open_page(Path("all/report.html"))
    chart = page.locator("figure", has_text="10NT-TER (mean)")
    assert chart.locator(".label").all_inner_texts()[:2] == ["out", AWKWARD[0]]
    first, second = (bar.bounding_box()["width"] for bar in chart.locator(".bar").all())
    scores = [each.score("m", "mean").value for each in both]
    assert second / first == pytest.approx(scores[1] / scores[0], abs=0.02)
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_folders_are_named_by_what_tells_them_apart_and_the_tables_compile(run):
    require(shutil.which("pdflatex"), "needs pdflatex (Debian: texlive-latex-recommended)")
    for name in ("a_1/out", "b&2/out"):
        store(name, small_sets(SOURCE[:5]), list)
    run("report", "a_1/out", "b&2/out", "-o", "all")
    assert {row["evaluation"] for row in read_csv("all/results.csv")} == {"a_1", "b&2"}
    document = (
        r"\documentclass[twocolumn]{article}\usepackage{booktabs,graphicx}"
        r"\begin{document}\input{results.tex}\end{document}"
    )
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "-draftmode", document]
    assert rb"Overfull \hbox" not in subprocess.check_output(command, cwd="all")


@pytest.mark.parametrize(
    ("arguments", "code", "message"),
    [
        (("a", "-o", "a"), 2, "holds an evaluation"),
        (("a", "./a", "-o", "all"), 2, "given twice"),
        (("x=a", "x=a", "-o", "all"), 2, "same name"),
        (("a/results.csv", "-o", "all"), 1, "not a results.json"),
        (("missing", "-o", "all"), 1, "missing"),
    ],
)
def test_mistakes_are_refused_and_nothing_is_written(run, arguments, code, message):
    store("a", small_sets(SOURCE[:5]), list)
    before = {path: path.read_bytes() for path in Path().rglob("*.*")}
    done = run("report", *arguments, check=False)
    assert (done.returncode, message in done.stderr.decode()) == (code, True)
    assert {path: path.read_bytes() for path in Path().rglob("*.*")} == before
