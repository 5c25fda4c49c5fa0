"""A rules file gets shared, so it holds nothing that only one line of the sample holds."""

import re
import tomllib
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fastnoise import Noiser, fit
from fastnoise.corpus.io.lines import read_lines
from support import EXAMPLES

pytestmark = [
    pytest.mark.slow,
    pytest.mark.usefixtures("in_tmp_path"),
    pytest.mark.filterwarnings("ignore::fastnoise.FastnoiseWarning"),
]
TYPED, CORRECTED = (read_lines(EXAMPLES / f"messages.{it}.en") for it in ("typed", "corrected"))
APOSTROPHES = str.maketrans("’`", "''")


def stored(found):
    """Return the texts of [words] and those of [letters], each rule with its exact neighbours."""
    found.rules.save("users.toml")
    document = tomllib.loads(Path("users.toml").read_text("utf-8"))
    words = {it for key, forms in document.get("words", {}).items() for it in (key, *forms)}
    letters = set()
    for key, rows in document.get("letters", {}).items():
        for row in rows if isinstance(rows, list) else [{"to": rows}]:
            left, right = (
                it * (len(it) == 1) for it in (row.get(x, "") for x in ("left", "right"))
            )
            letters |= {left + key + right, *row["to"]}
    return words - {""}, letters - {""}


def lines_with(texts, lines):
    lines = [line.lower().translate(APOSTROPHES) for line in set(lines)]
    return {text: sum(text.translate(APOSTROPHES) in line for line in lines) for text in texts}


@pytest.mark.parametrize("name", ["rocs.en", "ruspell.ru", "sighan.zh"])
def test_real_pairs_leave_nothing_of_a_single_line(data, name):
    stem, lang = name.split(".")
    sides = [read_lines(data / f"real-noise/{stem}.train.{it}.{lang}") for it in ("noisy", "clean")]
    words, letters = stored(fit(*sides, lang=lang))
    longer = {it for text in letters for it in re.findall(r"\w{5,}|[\u4e00-\u9fff]+", text)}
    counts = lines_with(words | longer, map("\n".join, zip(*sides, strict=True)))
    assert len(counts) > 100
    assert [text for text, lines in counts.items() if lines < 2] == []


def test_a_real_log_leaves_no_word_of_a_single_line(data):
    found = fit(data / "real-noise/tweets.lv", clean=data / "ud/text.lv", lang="lv")
    counts = lines_with(stored(found)[0], map("\n".join, found.guesses.pairs))
    assert len(counts) > 100
    assert [text for text, lines in counts.items() if lines < 2] == []


@settings(max_examples=12)
@given(
    st.text("bcdfgkpqvxz", min_size=4, max_size=9),
    st.sampled_from(["{0}", "{0} {0} and {0}", "{0}2x", "mr {0}'s", "{0}-{0}"]),
    st.sampled_from([str, str.title, lambda word: word[:-1], lambda word: f"{word}e"]),
    st.sampled_from([1, 30]),
    st.booleans(),
)
def test_a_secret_stays_out_however_often_its_one_line_repeats_it(
    secret, form, correct, times, is_guessed
):
    typed = TYPED + [f"pls tell {form.format(secret)} thx"] * times
    corrected = CORRECTED + [f"Please tell {form.format(correct(secret))}, thanks."] * times
    options = {"clean": CORRECTED} if is_guessed else {"corrected": corrected}
    words, letters = stored(fit(typed, lang="en", **options))
    assert "pls" in words
    assert not [text for text in words | letters if secret in text.lower()]


def test_no_protected_span_of_a_log_is_stored(data):
    spans = "@secretname https://a.example/secretpath secret42 #secrettag Zsecretcode Secretco"
    log = [f"{line} {spans}" for line in read_lines(data / "real-noise/tweets.lv")]
    found = fit(log, clean=data / "ud/text.lv", lang="lv", protect=r"Zs\w+", terms=["secretco"])
    assert not [text for texts in stored(found) for text in texts if "secr" in text.lower()]
    assert all(guess.rstrip(".").endswith(spans) for _, guess in found.guesses.pairs)


@pytest.mark.parametrize(
    ("lang", "right", "wrong"), [("zh", "的在", "得再"), ("ja", "はを", "わお")]
)
def test_text_without_spaces_gives_rules_over_characters(data, lang, right, wrong):
    """Chinese news with two kana stands in for Japanese."""
    news = (
        it.translate(str.maketrans("的在", right)) for it in read_lines(data / "ntrex/ntrex.zh")
    )
    lines = [line for line in news if not set(wrong) & set(line)]
    clean, other, mistyped = lines[:400], lines[400:], str.maketrans(right, wrong)
    typed = [line.translate(mistyped) if n % 2 else line for n, line in enumerate(clean)]
    found = fit(typed, clean, lang=lang)
    words, letters = stored(found)
    assert not [word for word in words if not word.isascii()]
    counts = lines_with(
        {it for text in letters for it in re.findall(r"[\u3040-\u9fff]+", text)},
        map("\n".join, zip(typed, clean, strict=True)),
    )
    assert min(counts.values()) >= 2
    made = "".join(Noiser(lang, found.rules).batch(other))
    for old, new in zip(right, wrong, strict=True):
        assert made.count(new) / "".join(other).count(old) == pytest.approx(0.5, abs=0.15)
