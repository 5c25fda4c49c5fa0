"""Samples as they are published or saved: tokenised, a token a line, M2, quoted, and too large."""

import csv
import gzip
import re
import tracemalloc
from pathlib import Path

import pytest

from fastnoise import DataError, Noiser, Rules, fit
from fastnoise.corpus import Options, open_texts
from fastnoise.corpus.io.lines import read_lines, write_lines
from fastnoise.fitting import reading
from fastnoise.fitting.reading import read_sample
from support import EXAMPLES, need

pytestmark = [
    pytest.mark.usefixtures("in_tmp_path"),
    pytest.mark.filterwarnings("ignore:The sample is small"),
]
TYPED, CORRECTED = (read_lines(EXAMPLES / f"messages.{it}.en") for it in ("typed", "corrected"))


def pairs_in(text, name="sample"):
    Path(name).write_text(text, "utf-8")
    return [pair[:2] for pair in read_sample(name, None).pairs]


@pytest.mark.slow
def test_rules_from_tokenised_pairs_serve_raw_and_tokenised_text(data):
    moses, raw = need("sacremoses").MosesTokenizer("en"), read_lines(data / "ntrex/ntrex.en")
    clean = [moses.tokenize(line, return_str=True) for line in raw]
    typed = [
        line.replace(" ,", "") if n % 2 else line.replace(" that ", " , that ")
        for n, line in enumerate(clean[:1000])
    ]
    rules = fit(typed, clean[:1000], lang="en").rules
    for lines, tokenized in ((raw[1000:], False), (clean[1000:], True)):
        old, new = (
            "\n".join(lines),
            "\n".join(Noiser("en", rules, tokenized=tokenized).batch(lines)),
        )
        assert 0.4 < new.count(", ") / old.count(", ") < 0.75
        assert len(set(re.findall(r"\w+ ?, ", new)) - set(re.findall(r"\w+ ?, ", old))) > 30
        misplaced = r"\w, " if tokenized else " ,"
        assert len(re.findall(misplaced, new)) <= len(re.findall(misplaced, old))


def test_a_token_a_line_is_read_as_sentences():
    text = "kwil\tik wil\nnaar\tnaar\nhuis\thuis\n\ngwn\tgewoon\ndoen\tdoen\n"
    sentences = [("kwil naar huis", "ik wil naar huis"), ("gwn doen", "gewoon doen")]
    assert pairs_in(text) == pairs_in(text.replace("\n", "\r\n") + "\r\n") == sentences
    assert pairs_in("teh\tthe\nadn\tand\n\nwich\twhich\n")[1] == ("adn", "and")


@pytest.mark.slow
@pytest.mark.parametrize("span", ["40 41", "2 1", "-3 1"])
def test_a_pair_that_cannot_be_used_is_left_out_and_counted(span):
    edit = "S {}\nA {}|||R|||{}|||REQUIRED|||-NONE-|||0\n\n"
    pairs = list(zip(TYPED, CORRECTED, strict=True))
    good = "".join(edit.format(old, f"0 {len(old.split())}", new) for old, new in pairs)
    Path("a.m2").write_text(edit.format("so it is", span, "x") + good, "utf-8")
    write_lines("a.tsv", [*map("\t".join, pairs), "so it is\t"])
    write_lines("typed", [*TYPED, "so it is"])
    write_lines("corrected", [*CORRECTED, ""])
    for files in (["a.m2"], ["a.tsv"], ["typed", "corrected"]):
        found = fit(*files, lang="en")
        assert (found.lines, found.left_out) == (len(TYPED), 1), files


@pytest.mark.parametrize("quoting", [csv.QUOTE_ALL, csv.QUOTE_MINIMAL, None])
def test_a_table_means_the_same_however_it_is_quoted(quoting):
    pairs = [('"hi" he said', '"Hi," he said.'), ('a 5" disk', 'A 5" disk'), ("its ok", "It's OK")]
    with open("a.tsv", "w", encoding="utf-8", newline="") as file:
        if quoting is None:
            file.writelines(f"{typed}\t{corrected}\n" for typed, corrected in pairs)
        else:
            csv.writer(file, delimiter="\t", quoting=quoting).writerows(pairs)
    assert [pair[:2] for pair in read_sample("a.tsv", None).pairs] == pairs


def test_a_spreadsheet_s_empty_cells_and_the_guesses_header_are_passed_over():
    text = "Typed\tGuessed correction\t\nits ok\tIt's OK\t\t\n\t\t\n"
    assert pairs_in(text, "a.tsv") == [("its ok", "It's OK")]


def test_short_lines_show_their_habits_too(data):
    found = fit(data / "real-noise/tweets.lv", lang="lv")
    assert found.lines > 1150
    short = [" ".join(line.split()[:3]) for line in read_lines(data / "ntrex/ntrex.lv")]
    lowered = Noiser("lv", Rules({"format": 1, "styles": [{"habits": {"lowercase": 0.3}}]}))
    assert fit(lowered.batch(short), lang="lv").habits["lowercase"] == pytest.approx(0.3, abs=0.05)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "line", "field", "limit"),
    [
        ("a.tsv.gz", b"teh\tthe\n", None, "1,000,000 lines"),
        ("a.jsonl.gz", b'{"t": "teh", "other": "%s"}\n' % (b"x" * 2000), "t", "16 MiB"),
    ],
    ids=["lines", "bytes"],
)
def test_too_large_a_sample_is_refused_before_its_end_is_read(
    monkeypatch, name, line, field, limit
):
    monkeypatch.setattr(reading, "MOST_BYTES", 16 << 20)
    block = gzip.compress(line * ((8 << 20) // len(line)))
    Path(name).write_bytes(block * 30 + b"a damaged end")
    tracemalloc.start()
    try:
        with pytest.raises(DataError, match=f"{limit} at most"):
            fit(open_texts([(name, None)], Options(field=field))[0], lang="en")
        assert tracemalloc.get_traced_memory()[1] < 200 << 20
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    ("lang", "word", "form", "line"),
    [("ja", "今日", "きょう", "私は今日行きます。"), ("th", "ครับ", "คับ", "ขอบคุณครับผม")],
)
def test_a_word_of_a_script_without_spaces_is_found_inside_a_line(lang, word, form, line):
    noiser = Noiser(lang, Rules({"format": 1, "words": {word: {form: 1}}}))
    assert noiser(line, index=0) == line.replace(word, form)
