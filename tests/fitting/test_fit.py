"""Fitting: real noise is matched, known rules are found again, and samples are read as saved."""

import importlib.util
import sys
import tomllib
import warnings
from pathlib import Path

import pytest

from fastnoise import DataError, FastnoiseWarning, Noiser, Rules, fit
from fastnoise.corpus.io.lines import read_lines, write_lines
from fastnoise.fitting.measures import RealNoise
from fastnoise.fitting.pairs import corrections_among
from fastnoise.fitting.reading import read_sample
from fastnoise.fitting.spelling import Spelling
from fastnoise.noise.languages import load_language
from shard_cases import error_of
from support import EXAMPLES, require

pytestmark = pytest.mark.filterwarnings("ignore:The sample is small")
NOISY, CLEAN = (read_lines(EXAMPLES / f"messages.{side}.en") for side in ("typed", "corrected"))
# The least hit, and the most js, line and auc.
FIGURES = {
    "rocs.en": (48, 0.12, 0.06, 0.66),
    "mlnsl.sl": (64, 0.06, 0.08, 0.58),
    "mlntr.tr": (48, 0.16, 0.08, 0.71),
    "ruspell.ru": (23, 0.14, 0.05, 0.60),
    "uagec.uk": (36, 0.17, 0.07, 0.58),
}


@pytest.fixture(autouse=True)
def _in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def sides(data, name, half):
    stem, lang = name.split(".")
    return [read_lines(data / f"real-noise/{stem}.{half}.{it}.{lang}") for it in ("noisy", "clean")]


@pytest.fixture(scope="module", params=FIGURES)
def judged(request, data):
    name, lang = request.param, request.param[-2:]
    noiser = Noiser(lang, fit(*sides(data, name, "train"), lang=lang).rules)
    real, clean = sides(data, name, "test")
    draws = [noiser.batch(clean, variant=n) for n in range(10)]
    return name, clean, real, draws, RealNoise(clean, real).compare(draws)


@pytest.mark.slow
def test_fitted_noise_is_like_real_text_that_it_has_not_seen(judged):
    name, *_, found = judged
    hit, _, line, auc = FIGURES[name]
    assert 0.85 <= found.dose <= 1.15
    assert (found.hit >= hit, found.line <= line, found.auc <= auc) == (True, True, True), found


@pytest.mark.slow
def test_its_edits_are_of_the_real_kinds(judged, request):
    name, *_, found = judged
    if name == "uagec.uk":
        reason = "0.18, where the set's own two halves are 0.14 apart"
        request.applymarker(pytest.mark.xfail(reason=reason, strict=True))
    assert found.js <= FIGURES[name][1]


@pytest.mark.slow
def test_the_measures_are_those_of_an_independent_judge(judged, data):
    path = data.parent / "tools/realism.py"
    require(path.exists(), "needs tools/realism.py beside the real corpora")
    judge = importlib.util.module_from_spec(importlib.util.spec_from_file_location("judge", path))
    judge.__spec__.loader.exec_module(judge)
    _, clean, real, draws, found = judged
    theirs = judge.Judge(clean, real)([line for draw in draws for line in draw])
    assert found[:4] == pytest.approx([theirs[name] for name in found._fields[:4]], abs=1e-9)
    assert found.auc == pytest.approx(theirs["auc"], abs=0.02)


@pytest.mark.slow
def test_a_large_sample_is_learnt_once_without_the_pairs_that_judge_it(monkeypatch):
    small = fit(NOISY, CLEAN, lang="en")
    monkeypatch.setattr(sys.modules[fit.__module__], "_LARGE_SAMPLE", len(CLEAN))
    found = fit(NOISY, CLEAN, lang="en")
    assert (found.lines, found.held_out, found.left_out) == (48, 12, 0)
    assert found.realism == small.realism


@pytest.mark.slow
@pytest.mark.parametrize("seed", [1, 3])
def test_known_rules_are_found_again(data, seed):
    clean = read_lines(data / "ntrex/ntrex.lv")
    habits = {"lowercase": 0.2, "latinize": 0.3}
    made = Rules(
        {"format": 1, "styles": [{"habits": habits}], "words": {"un": {"&": 0.5}}}
        | {"letters": {"k": {"q": 0.05}}}
    )
    found = fit(Noiser("lv", made, seed).batch(clean), clean, lang="lv")
    assert {name: found.habits[name] for name in habits} == pytest.approx(habits, abs=0.03)
    other = [line for line in read_lines(data / "wmt-dev/newsdev2017.lv-en.lv") if "q" not in line]
    again = "".join(Noiser("lv", found.rules).batch(other))
    assert again.count("q") / "".join(other).count("k") == pytest.approx(0.05, abs=0.01)
    assert found.realism["rules"].auc < 0.6 < found.realism["paper"].auc


def test_text_alone_shows_its_habits_and_says_what_it_cannot(cli, data):
    clean = read_lines(data / "ntrex/ntrex.lv")
    habits = {"lowercase": 0.2, "latinize": 0.3, "phonetic-latinize": 0.1}
    noisy = Noiser("lv", Rules({"format": 1, "styles": [{"habits": habits}]})).batch(clean)
    found = fit(noisy, lang="lv").habits
    assert {name: found[name] for name in habits} == pytest.approx(habits, abs=0.03)
    done = cli("fit", data / "real-noise/tweets.lv", "--lang=lv", "-o", "users.toml")
    assert b"could not learn typos" in done.stdout
    assert tomllib.loads(Path("users.toml").read_text("utf-8")).keys() == {
        "format",
        "language",
        "styles",
    }


def as_m2(noisy, clean):
    edit = "A {} {}|||{}|||{}|||REQUIRED|||-NONE-|||{}\n"
    other = edit.format(0, 1, "R", "wrong", 1)
    return f"S {noisy}\n{edit.format(0, len(noisy.split()), 'R', clean, 0)}{other}\n"


@pytest.mark.slow
def test_every_form_of_a_sample_gives_the_same_file(cli):
    pairs = list(zip(NOISY, CLEAN, strict=True))
    write_lines("noisy.gz", NOISY)
    Path("clean").write_text("\ufeff" + "\r\n".join(CLEAN) + "\r\n\r\n", "utf-8", newline="")
    Path("both.txt").write_text("\n".join(map("\t".join, pairs)), "utf-8")
    Path("sample.M2").write_text("".join(as_m2(*pair) for pair in pairs), "utf-8")
    write_lines("both.csv", ["a;b", *(f'"{a}";"{b}"' for a, b in pairs)])
    fit(NOISY, CLEAN, lang="en").rules.save("expected.toml")
    for given in (
        "noisy.gz clean",
        "both.txt",
        "sample.M2",
        "both.csv --field a --corrected-field b",
    ):
        done = cli("fit", *given.split(), "--lang=en", "-o", "users.toml")
        assert Path("users.toml").read_bytes() == Path("expected.toml").read_bytes(), given
    assert all(
        text in done.stdout for text in (b"paper mix", b"held out", b"  real  ", b"  made  ")
    )
    assert b"sample is small" in done.stderr


@pytest.mark.slow
def test_pairs_that_do_not_belong_together_are_left_out_or_refused(cli, data):
    noisy, clean = sides(data, "rocs.en", "train")
    found = fit([*NOISY, noisy[0], "a" * 3000], [*CLEAN, clean[7], "a" * 3000], lang="en")
    assert (found.lines, found.left_out) == (len(NOISY), 2)
    with pytest.raises(DataError, match="misaligned from line 1"):
        fit(noisy[:100] + noisy[101:], clean[:-1], lang="en")
    with pytest.warns(FastnoiseWarning, match="misaligned from line 9"):
        fit(noisy[:900] + noisy[901:], clean[:-1], lang="en")
    with pytest.raises(DataError, match="no line differs"):
        fit(CLEAN, CLEAN, lang="en")
    with pytest.raises(DataError, match=f"has {len(CLEAN) - 1}"):
        fit(NOISY, CLEAN[1:], lang="en")
    assert ".toml" in error_of(cli("fit", "a", "b", "--lang=en", "-o", "users", check=False), 2)


@pytest.mark.parametrize("name", FIGURES)
def test_swapped_files_get_a_warning_and_right_ones_none(data, name):
    noisy, clean = (lines[:400] for lines in sides(data, name, "train"))
    spelling = Spelling(load_language(name[-2:]), False, ())
    with warnings.catch_warnings(action="error"):
        corrections_among(read_sample(noisy, clean), spelling)
    with pytest.warns(FastnoiseWarning, match="swapped"):
        corrections_among(read_sample(clean, noisy), spelling)


@pytest.mark.slow
def test_nothing_protected_or_with_digits_enters_the_file():
    spans = "@secretname https://a.example/secretpath secret42 #secrettag Zsecretcode"
    noisy = [f"{line} {spans.replace('secret', 'secrt')} 2day" for line in NOISY]
    found = fit(noisy, [f"{line} {spans} today" for line in CLEAN], lang="en", protect=r"Z\w+")
    found.rules.save("users.toml")
    document = tomllib.loads(Path("users.toml").read_text("utf-8"))
    words = " ".join(
        [*document["words"], *(it for forms in document["words"].values() for it in forms)]
    )
    assert "secr" not in Path("users.toml").read_text("utf-8")
    assert not any(map(str.isdigit, words))


@pytest.mark.slow
def test_the_least_count_keeps_rare_words_and_forms_out():
    noisy, clean = [*NOISY * 3, "hi zbignev kovalsky"], [*CLEAN * 3, "Hi, Zbigniew Kowalski."]
    for min_count, revealed in ((1, True), (2, False)):
        fit(noisy, clean, lang="en", min_count=min_count).rules.save("users.toml")
        text = Path("users.toml").read_text("utf-8")
        assert ("zbign" in text, "valsk" in text, "pls" in text) == (revealed, revealed, True)
