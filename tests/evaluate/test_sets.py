import pytest

from evaluate_cases import SOURCE, copy, small_sets
from fastnoise import DataError, FastnoiseWarning, Noiser
from fastnoise.evaluate import NoisySets, Saved, evaluate

ROWS = ["zaļa\tgreen", "jūra", "ēka\udcff\thouse", "", "tēja\ttea"]


def column(sets, name):
    (found,) = (each for each in sets.columns if each.name == name)
    return sets.grid[:, found.start].tolist()


@pytest.mark.parametrize("dose", [{}, {"prob": 0.1}, {"rate": 0.3}, {"edits_per_line": 2}])
def test_each_set_is_the_noise_of_its_type_alone_under_any_dose(dose):
    sets = NoisySets(SOURCE, Noiser("lv", "latinize,delete-letters", 5, **dose), rates=[0, 0.5])
    whole_line = dose | {"rate": None}
    swept = dose | {"rate": 0.5, "edits_per_line": None}
    assert {each.name: column(sets, each.name) for each in sets.columns} == {
        "clean": SOURCE,
        "delete-letters": Noiser("lv", "delete-letters", 5, **dose).batch(SOURCE),
        "latinize": Noiser("lv", "latinize", 5, **whole_line).batch(SOURCE),
        "rate=0.5": Noiser("lv", "delete-letters", 5, **swept).batch(SOURCE),
    }


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("lines", [["zaļa\tjūra", "a", "b"], ["zaļa\tjūra\t", "a\t", "b\t"]])
def test_stray_and_trailing_tabs_do_not_make_a_tsv(lines):
    sets = small_sets(lines, "latinize")
    assert column(sets, "latinize")[0].startswith("zala\tjura")
    assert evaluate(sets, {"s": copy}, references=[lines]).score("s", "clean", "chrf").value == 100


def test_a_tsv_gives_its_first_column_aloud_or_the_one_asked_for():
    rows = [ROWS[0], ROWS[-1]]
    with pytest.warns(FastnoiseWarning, match="the first is used"):
        assert column(small_sets(rows, "latinize"), "latinize") == ["zala", "teja"]
    assert column(small_sets(rows, "latinize", column=0), "clean") == rows
    sets = small_sets(rows, "latinize", column=2, real={"table": rows[::-1], "text": ["a", "b"]})
    picked = [column(sets, name) for name in ("clean", "table", "text")]
    assert picked == [["green", "tea"], ["tea", "green"], ["a", "b"]]
    with pytest.warns(FastnoiseWarning, match="whole lines are the reference"):
        evaluate(sets, {"s": copy}, references=[rows])


@pytest.mark.filterwarnings("ignore:.*blank lines")
@pytest.mark.parametrize(
    ("policy", "clean"),
    [("keep", ["zaļa", "jūra", "ēka\ufffd", "tēja"]), ("drop", ["zaļa", "tēja"])],
)
def test_bad_rows_are_kept_or_dropped_on_request(policy, clean):
    with pytest.warns(FastnoiseWarning, match="2, the first being line 2"):
        assert column(small_sets(ROWS, "latinize", column=1, bad_lines=policy), "clean") == clean


@pytest.mark.filterwarnings("ignore:.*bad lines")
def test_dropping_a_row_changes_neither_the_noise_nor_the_numbers_of_the_others():
    damaged = ["\udcff", *SOURCE[1:]]
    whole = small_sets(real={"raw": SOURCE[::-1]})
    sets = small_sets(real={"raw": ["\udcff", *SOURCE[-2::-1]]}, bad_lines="drop")
    assert sets.grid.tolist() == whole.grid[1:].tolist()
    systems = {"s": Saved((whole.inputs, whole.inputs))}
    results = evaluate(sets, systems, references=[damaged])
    assert results.score("s", "clean", "bleu").value == pytest.approx(100)
    assert {each.source == SOURCE[each.line - 1] for each in results.examples} == {True}


def test_bytes_that_are_not_utf_8_are_refused_in_every_text(tmp_path):
    bad = tmp_path / "bad"
    bad.write_bytes("a\njūra\n".encode("cp1257"))
    good = ["a", "b"]
    sets = small_sets(good, "latinize")
    for use in (
        lambda: small_sets(bad),
        lambda: small_sets(good, real={"raw": bad}),
        lambda: evaluate(sets, {"s": copy}, references=[bad]),
        lambda: evaluate(sets, {"s": Saved((good, bad))}),
    ):
        with pytest.raises(DataError, match="bad, line 2: the input must be UTF-8"):
            use()


def test_text_in_another_language_or_with_old_line_ends_is_warned_about(tmp_path):
    (tmp_path / "old").write_bytes("\r".join(SOURCE).encode())
    with pytest.warns(FastnoiseWarning, match="only LF ends a line"):
        small_sets(tmp_path / "old")
    with pytest.warns(FastnoiseWarning, match="check the language"):
        small_sets(["Белое море"], "latinize,add-diacritic")


@pytest.mark.filterwarnings("ignore:.*lack of a lexicon")
@pytest.mark.parametrize("others", ["", ",permute-letters", ",latinize,uppercase"])
def test_robust_is_one_row_and_its_habits_reach_no_other(others):
    sets = small_sets(types=f"robust{others}")
    assert sets.names("type") == ["robust", *others.split(",")[1:]]
    for name in sets.names("type"):
        assert column(sets, name) == Noiser("lv", name).batch(SOURCE)


def test_a_habit_that_the_user_names_reaches_every_row():
    noiser = Noiser("lv", "permute-letters,add-comma", always="lowercase")
    assert not any(line[0].isupper() for line in NoisySets(SOURCE, noiser).grid[:, 1:].flat)
