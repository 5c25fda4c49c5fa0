"""Fitting to a raw log: how real the noise is, what the command says, and what it reads."""

import csv
import json
import os
import random
import re
import subprocess
import sys
import warnings
from collections import Counter
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fastnoise import DataError, FastnoiseWarning, Noiser, Rules, UsageError, fit
from fastnoise.corpus.io.lines import read_lines, write_lines
from fastnoise.fitting import log as log_module
from fastnoise.fitting.measures import RealNoise, count_errors
from fastnoise.fitting.sampling import Limit, draw_lines
from shard_cases import error_of
from support import EXAMPLES, need

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("in_tmp_path")]
small = pytest.mark.filterwarnings("ignore:The (log is too|corpus is) small")
TYPED, CORRECTED = (read_lines(EXAMPLES / f"messages.{it}.en") for it in ("typed", "corrected"))
# The clean corpus, the least hit and the most js.
FIGURES = {
    "rocs.en": ("en-fr/train.en.gz", 38, 0.33),
    "mlnsl.sl": ("clean-text/text.sl.gz", 43, 0.20),
    "mlntr.tr": ("clean-text/text.tr.gz", 47, 0.22),
    "ruspell.ru": ("clean-text/text.ru.gz", 21, 0.27),
}


def sides(data, name, half):
    stem, lang = name.split(".")
    return [read_lines(data / f"real-noise/{stem}.{half}.{it}.{lang}") for it in ("noisy", "clean")]


def judged(data, name, **options):
    need("wordfreq", load=False)
    lang, (real, clean) = name[-2:], sides(data, name, "test")
    log, corpus = sides(data, name, "train")[0], data / FIGURES[name][0]
    noiser = Noiser(lang, fit(log, clean=corpus, lang=lang, lexicon="wordfreq", **options).rules)
    return RealNoise(clean, real).compare([noiser.batch(clean, variant=n) for n in range(10)])


@pytest.fixture(scope="module")
def latvian(data):
    """A thousand lines to make a log of, and a corpus without them."""
    lines = list(dict.fromkeys(read_lines(data / "ud/text.lv")))
    random.Random(1).shuffle(lines)
    return lines[:1000], lines[1000:]


@pytest.mark.parametrize("name", FIGURES)
def test_noise_from_a_raw_log_is_like_real_text_that_it_has_not_seen(data, name):
    found, (_, hit, js) = judged(data, name), FIGURES[name]
    assert (found.hit >= hit, found.js <= js) == (True, True), found


def test_some_true_corrections_give_better_noise(data):
    some = random.Random(1).sample(list(zip(*sides(data, "mlnsl.sl", "train"), strict=True)), 300)
    assert judged(data, "mlnsl.sl", corrections=some).hit > judged(data, "mlnsl.sl").hit + 3


@pytest.mark.parametrize("name", ["rocs.en", "mlntr.tr", "ruspell.ru"])
def test_a_clean_log_is_called_clean_and_its_rules_change_little(data, name):
    need("wordfreq", load=False)
    lines, lang = list(dict.fromkeys(read_lines(data / FIGURES[name][0]))), name[-2:]
    random.Random(2).shuffle(lines)
    log, other, corpus = lines[:1000], lines[1000:5000], lines[5000:]
    with pytest.warns(FastnoiseWarning, match="as clean as the corpus"):
        noiser = Noiser(lang, fit(log, clean=corpus, lang=lang, lexicon="wordfreq").rules)
    errors = sum(map(count_errors, other, noiser.batch(other)))
    assert errors <= 0.012 * len(" ".join(other).split())


def test_known_errors_are_found_again_and_named(latvian):
    clean, corpus = latvian
    made = {"styles": [{"habits": {"latinize": 0.4}}], "letters": {",": {"": 0.5}}}
    log = Noiser("lv", Rules({"format": 1, **made})).batch(clean)
    with warnings.catch_warnings(action="error"):
        found = fit(log, clean=corpus, lang="lv")
    assert found.habits["latinize"] == pytest.approx(0.4, abs=0.07)
    kinds = [error.kind for error in found.guesses.errors]
    assert kinds[:2] == ["lost or wrong diacritics", "lost commas"]
    again = "".join(Noiser("lv", found.rules).batch(corpus))
    assert again.count(",") / "".join(corpus).count(",") == pytest.approx(0.5, abs=0.12)


def test_a_log_that_is_small_or_in_another_language_is_told_so(data, latvian):
    corpus, tweets = latvian[1], read_lines(data / "real-noise/tweets.lv")
    with pytest.warns(FastnoiseWarning, match="log is too small.* 100 lines"):
        fit(tweets[:100], clean=corpus, lang="lv")
    for other in ("rocs.en", "ruspell.ru", "mlntr.tr"):
        with pytest.raises(DataError, match="another language than the corpus"):
            fit(sides(data, other, "train")[0], clean=corpus, lang="lv")
    with pytest.warns(FastnoiseWarning, match="log may be in another language"):
        fit(sides(data, "uagec.uk", "train")[0], clean=data / FIGURES["ruspell.ru"][0], lang="ru")


def test_large_inputs_are_sampled_from_the_seed_and_it_says_so(data, latvian, monkeypatch):
    monkeypatch.setattr(log_module, "LOG_LIMIT", Limit(300, 10**6, 2000))
    monkeypatch.setattr(log_module, "CORPUS_LIMIT", Limit(3000, 10**6, 2000))

    def drawn(seed):
        with pytest.warns(FastnoiseWarning, match="a sample of") as said:
            found = fit(data / "real-noise/tweets.lv", clean=latvian[1], lang="lv", seed=seed)
        assert [str(it.message) for it in said] == [
            f"The log has 1,177 lines; a sample of 300 was drawn from seed {seed}.",
            f"The corpus has {len(latvian[1]):,} lines; a sample of 3,000 was drawn from seed "
            f"{seed}.",
        ]
        return found.guesses.pairs

    assert drawn(1) == drawn(1) != drawn(2)


def test_a_sample_is_even_and_the_same_however_the_lines_arrive():
    lines = [f"line {n}" for n in range(200_000)]
    write_lines("lines.gz", lines)
    for limit in (Limit(5000, 10**9, 99), Limit(10**9, 50_000, 99)):
        drawn = draw_lines(lines, limit, 7, print).lines
        assert drawn == draw_lines("lines.gz", limit, 7, print).lines
        assert len(drawn) == limit.lines or 0 <= limit.characters - len("".join(drawn)) < 12
        tenths = Counter(int(line[5:]) // 20_000 for line in drawn)
        assert list(tenths.values()) == pytest.approx([len(drawn) / 10] * 10, rel=0.2)


def test_every_form_of_a_log_and_a_corpus_gives_the_same_file(cli):
    for name, lines in {"log": TYPED, "clean": CORRECTED}.items():
        write_lines(f"{name}.txt.gz", lines)
        Path(f"{name}.txt").write_text("\ufeff" + "\r\n\r\n".join(lines), "utf-8", newline="")
        write_lines(f"{name}.tsv", [f"other\t{line}" for line in lines])
        write_lines(f"{name}.jsonl", [json.dumps({"id": 1, "t": line}) for line in lines])
        with open(f"{name}.csv", "w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([("id", "t"), *enumerate(lines)])
        table = need("pyarrow").table({"t": lines})
        need("pyarrow.parquet").write_table(table, f"{name}.parquet")
    with warnings.catch_warnings(action="ignore"):
        fit(TYPED, clean=CORRECTED, lang="en").rules.save("expected.toml")
    forms = [
        "log.txt.gz --clean clean.txt",
        "log.txt --clean clean.tsv --clean-column 2",
        "log.tsv --column 2 --clean clean.jsonl --clean-field t",
        "log.jsonl --field t --clean clean.parquet --clean-field t",
        "log.parquet --field t --clean clean.csv --clean-field t",
        "log.csv --field t --clean -",
    ]
    for number, form in enumerate(forms):
        stdin, env = "\n".join(CORRECTED).encode(), os.environ | {"PYTHONHASHSEED": str(number)}
        cli("fit", *form.split(), "--lang=en", "-o", "users.toml", stdin=stdin, env=env)
        assert Path("users.toml").read_bytes() == Path("expected.toml").read_bytes(), form


def test_the_guesses_are_shown_as_guesses_and_can_be_corrected(cli):
    write_lines("log", [*TYPED, '=cmd("x") now', '"pls" he said', "a\ttab and \x1b[2J"])
    write_lines("clean", CORRECTED)
    command = ["fit", "log", "--clean=clean", "--lang=en", "--column=0", "-o", "users.toml"]
    said = cli(*command, "--guesses=guesses.tsv").stdout.decode()
    assert re.search(r"about [\d.]+ in 100 words.*lost apostrophes.*dont -> don't", said, re.DOTALL)
    assert "These are guesses" in said
    with open("guesses.tsv", encoding="utf-8", newline="") as file:
        header, *rows = csv.reader(file, delimiter="\t")
    assert (header, len(rows)) == (["typed", "guessed correction"], len(TYPED) + 3)
    assert not any(cell[0] in "=+-@" for row in rows for cell in row)
    assert "--corrections" in error_of(
        cli("fit", "guesses.tsv", *command[2:4], "-oa.toml", check=False), 1
    )

    true = dict(zip(TYPED, CORRECTED, strict=True))
    with open("fixed.tsv", "w", encoding="utf-8-sig", newline="") as file:
        fixed = [(typed, true.get(typed, guess)) for typed, guess in rows]
        csv.writer(file, delimiter="\t").writerows([header, *fixed])
    before = Path("users.toml").read_text("utf-8")
    assert b"Left out" not in cli(*command, "--corrections=fixed.tsv").stdout
    assert ('"going to"' in before, '"going to"' in Path("users.toml").read_text("utf-8")) == (
        False,
        True,
    )


@pytest.mark.skipif(os.name != "posix", reason="needs a pseudo-terminal")
def test_a_terminal_gets_a_progress_bar(data):
    import pty

    terminal, other_end = pty.openpty()
    files = [data / "real-noise/tweets.lv", "--clean", data / "ud/text.lv"]
    command = [sys.executable, "-m", "fastnoise", "fit", *files, "--lang=lv", "-oa.toml"]
    with subprocess.Popen(command, stderr=other_end, env=os.environ | {"TERM": "xterm"}) as process:
        os.close(other_end)
        shown = b""
        while b"Wrote" not in shown:
            shown += os.read(terminal, 1 << 16)
    assert (process.returncode, "━".encode() in shown, b"guessing" in shown) == (0, True, True)


def test_options_for_guessing_need_a_corpus_and_no_second_file():
    with pytest.raises(UsageError, match="add --clean"):
        fit(TYPED, lang="en", lexicon="wordfreq")
    with pytest.raises(UsageError, match="--corrections"):
        fit(TYPED, CORRECTED, clean=CORRECTED, lang="en")


_PIECES = [
    *"aI ,.!'-\t\rİßǅ漢é\u0301\u200d😂1\x00",
    "the",
    "teh",
    " dont ",
    "@me",
    "http://a.b/c",
    "<b>",
]
_LINES = st.lists(st.lists(st.sampled_from(_PIECES), max_size=12).map("".join), max_size=6)


@settings(max_examples=100)
@given(_LINES, _LINES, st.booleans(), st.sampled_from(["en", "tr", "zh"]))
def test_any_text_gives_rules_or_a_message(log, corpus, with_words, lang):
    if with_words:
        log, corpus = log + TYPED[:9], corpus + CORRECTED[:9]
    with warnings.catch_warnings(action="ignore", category=FastnoiseWarning):
        try:
            found = fit(log, clean=corpus, lang=lang)
        except DataError as error:
            assert re.search("no text|no words|another language|no habit", str(error))  # noqa: PT017
            return
    found.rules.save("users.toml")
    found.guesses.save("guesses.tsv")
    assert Noiser(lang, "users.toml").batch(TYPED) == Noiser(lang, found.rules).batch(TYPED)
    assert {line.count("\t") for line in read_lines("guesses.tsv")} == {1}
