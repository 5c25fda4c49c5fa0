import pytest

from evaluate_cases import AWKWARD, SOURCE, copy, small_sets, without_diacritics
from fastnoise.evaluate import Gate, Limit, evaluate
from fastnoise.report import LineChart, Section, Series, Table, write_reports

pytestmark = pytest.mark.slow
PLAIN = '"><img src=x> ' + AWKWARD[2]


@pytest.fixture(scope="module")
def results():
    source = ["ēšana žūšana", *SOURCE[:28], "ļ" * 300]
    real = {AWKWARD[1]: [f"{AWKWARD[0] * 3} {line}" for line in source]}
    sets = small_sets(source, rates=[0.1, 0.3], real=real)
    systems, gate = (
        {AWKWARD[0]: copy, PLAIN: without_diacritics},
        Gate([Limit("10nt-ter", None, 1)]),
    )
    return evaluate(sets, systems, references=[source], gate=gate, by="length")


@pytest.fixture
def page(open_page, results, tmp_path):
    curve = Series(AWKWARD[0], [0, 20_000, 40_000], [1, float("nan"), 12])
    charts = [LineChart(AWKWARD[0], "updates", "BLEU", [curve, Series("not started", [], [])])]
    extra = Section(AWKWARD[0], AWKWARD[0], [Table(PLAIN, AWKWARD, [AWKWARD])], charts)
    write_reports(results, tmp_path, AWKWARD[0], [extra])
    return open_page(tmp_path / "report.html")


def shown(page):
    return page.locator(".example:visible").evaluate_all(
        "all => all.map(example => [example.dataset.system, example.dataset.noise])"
    )


def test_examples_filter_by_system_and_noise(page):
    assert len(shown(page)) == 8
    page.select_option("#noise", "permute-letters")
    while page.is_visible("#more"):
        page.click("#more")
    expected = [[AWKWARD[0], "permute-letters"], [PLAIN, "permute-letters"]] * 29
    assert sorted(shown(page)) == sorted(expected)
    assert page.is_hidden("#more")
    page.select_option("#system", PLAIN)
    assert shown(page) == [[PLAIN, "permute-letters"]] * 8
    page.select_option("#noise", "latinize")
    assert shown(page) == []
    assert page.inner_text("#shown") == "No example matches."


def test_examples_are_searched_in_sources_and_translations(page):
    page.fill("#search", " JŪRA")
    texts = page.locator(".example:visible").all_inner_texts()
    assert texts
    assert all("jūra" in text.lower() for text in texts)
    page.fill("#search", "no such words")
    assert shown(page) == []


def test_it_shows_where_one_system_is_worse_than_another(page):
    page.select_option("#other", PLAIN)
    page.select_option("#noise", "latinize")
    assert shown(page) == [[AWKWARD[0], "latinize"]] * 8
    assert f"It does not break {PLAIN}" in page.locator(".example:visible").first.inner_text()


def test_the_gate_comes_first_with_each_failed_check(page, results):
    assert page.locator("main > section").first.get_attribute("id") == "gate"
    expected = [check.message for check in results.gate.failed]
    assert page.locator("#gate .failed").all_inner_texts() == expected != []


def test_a_sentence_shows_once_for_each_system(page, results):
    while page.is_visible("#more"):
        page.click("#more")
    assert len(shown(page)) == len({(each.system, each.line) for each in results.examples})


def test_the_source_edit_is_marked_by_letter_and_the_translation_by_word(page):
    page.select_option("#noise", "latinize")
    page.fill("#search", "ēšana žūšana")
    example = page.locator(".example:visible")
    assert example.locator("p:not(.target) del").all_inner_texts() == ["ēš", "žūš"]
    assert example.locator("p:not(.target) ins").all_inner_texts() == ["es", "zus"]
    assert example.locator(".target ins").all_inner_texts() == ["esana zusana"]


def test_the_heat_map_switches_metric(page, results):
    for metric in ("10nt-ter", "bleu-drop"):
        page.select_option("#metric", metric)
        cells = page.locator(".heat:visible tbody td").all_inner_texts()
        noises = [*results.types, "mean", *results.real]
        expected = [
            results.score(s, noise, metric).value for s in results.systems for noise in noises
        ]
        assert list(map(float, cells)) == pytest.approx(expected, abs=0.051)


def test_bars_are_as_long_as_their_scores(page, results):
    first, second = (bar.bounding_box()["width"] for bar in page.locator(".mean .bar").all())
    scores = [results.score(system, "mean").value for system in results.systems]
    assert second / first == pytest.approx(scores[1] / scores[0], abs=0.02)


def test_a_sweep_plots_falling_quality_for_each_system(page):
    lines = page.locator("#rates figure").first.locator("polyline").all()
    assert len(lines) == 2
    for line in lines:
        depths = [float(point.split(",")[1]) for point in line.get_attribute("points").split()]
        assert len(depths) == 3
        assert depths == sorted(set(depths))


def test_names_and_sentences_stay_text(page):
    assert page.locator("script").count() == 1
    assert page.locator("img").count() == 0
    assert page.title() == page.inner_text("h1") == AWKWARD[0]
    assert f"{PLAIN} is more robust than {AWKWARD[0]}" in page.inner_text("#verdict")
    assert AWKWARD[0] in page.locator(".example:visible .target").nth(1).inner_text()


def test_nothing_overflows_a_phone(page):
    page.set_viewport_size({"width": 360, "height": 700})
    page.select_option("#noise", "latinize")
    page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
    assert page.evaluate("document.documentElement.scrollWidth") == 360
