"""A rules file as a noise type. All rules here are model-written."""

import pickle
import re
from collections import Counter
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fastnoise import DataError, FastnoiseWarning, Noiser, Rules, UsageError
from fastnoise.corpus.io.lines import read_lines
from fastnoise.evaluate import NoisySets
from noise_cases import apply_edits, doses, on_lesser_paths, run_blocks, sentences
from rule_cases import BUSY, documents
from support import EXAMPLES

pytestmark = pytest.mark.core
OCR = 'format = 1\n[letters]\nrn = { m = 0.5 }\n"ā" = { a = 0.2, "ä" = 0.1 }\n'


@pytest.fixture(autouse=True)
def _rules_file(in_tmp_path):
    Path("ocr.toml").write_text(OCR, "utf-8")


def noiser(lang="lv", settings=(), **tables):
    return Noiser(lang, Rules({"format": 1, **tables}), **dict(settings))


def shares(each, text, draws=20_000):
    return {noisy: n / draws for noisy, n in Counter(each.batch([text] * draws)).items()}


@pytest.mark.parametrize(
    ("tables", "text", "expected"),
    [
        ({"letters": {"rn": {"m": 1}}}, "Rn barn BARN", "M bam BAM"),
        ({"letters": {"I": {"l": 1}}}, "It is I", "lt is l"),
        ({"letters": {"g": [{"right": "non-letter", "to": {"": 1}}]}}, "going, gg", "goin, g"),
        ({"letters": {"e": [{"left": "t", "right": "a", "to": {"3": 1}}]}}, "tea sea", "t3a sea"),
        ({"letters": {",": {"": 1}}}, "a, b, 1,5 www.a.lv, c", "a b 1,5 www.a.lv c"),
        ({"letters": {" ": {"": 1}}}, "a b @name c", "ab @name c"),
        ({"letters": {".": [{"right": "edge", "to": {"!": 1}}]}}, "A. B.", "A. B!"),
        ({"letters": {"a": {"": 1}, "!": {"": 1}}}, "a", "a"),
        ({"letters": {"a": {"": 1}, "!": {"": 1}}}, "! !", "! !"),
        ({"letters": {"ā": {"aa": 1}}}, "ma\u0304ja", "maaja"),
        ({"words": {"you": {"u": 1}}}, "You YOU you young", "U U u young"),
        ({"words": {"don't": {"dont": 1}}}, "Don’t don't", "Dont dont"),
        ({"words": {"going to": {"gonna": 1}}}, "going to go, going, to", "gonna go, going, to"),
        ({"words": {"the": {"": 1}}}, "the end of the", "end of the"),
        ({"words": {"an": {"an": 1}}, "letters": {"a": {"o": 1}}}, "an ant", "an ont"),
        ({"capitals": {"opening": {"lower": 1}}}, "See Rīga. It is I", "see Rīga. it is I"),
        (
            {"styles": [{"habits": {"lowercase": 1, "latinize": 1}}]},
            "Šī ZAĻĀ #Jūra",
            "si zala #Jūra",
        ),
        ({"styles": [{"habits": {"uppercase": 1, "phonetic-latinize": 1}}]}, "Šī ir", "SHII IR"),
        ({"styles": [{"habits": {"remove-final-stop": 1}}]}, "Jā. Nē .", "Jā. Nē"),
        ({"words": {"you know": {"": 1}}}, "you know it, you know", "it, you know"),
        ({"words": {"you": {"  ": 1}}}, "you", "you"),
        ({"letters": {"rn": {"m": 1}, "r": {"x": 1}}}, "barn bar", "bam bax"),
        ({"letters": {"abc": {"x": 1}, "abd": {"y": 1}}}, "abd abc", "y x"),
        ({"letters": {"'s": {"z": 1}}}, "it's 'so", "itz 'so"),
        ({"letters": {"\u2764\ufe0f": {"<3": 1}}}, "a \u2764\ufe0f b", "a <3 b"),
        (
            {"letters": {"overflow": [{"right": "edge", "to": {"x": 1}}]}},
            "overflow overflow",
            "overflow x",
        ),
        ({"capitals": {"lower": {"upper": 1}}}, "see <b>this</b> one", "SEE <b>this</b> ONE"),
        (
            {"words": {"a": {"Ā": 1}}, "styles": [{"habits": {"lowercase": 1, "latinize": 1}}]},
            "a Ž",
            "a z",
        ),
    ],
)
def test_each_table_does_what_the_manual_says(tables, text, expected):
    assert set(noiser(**tables).batch([text] * 20)) == {expected}


def test_chances_are_met_and_the_pace_multiplies_them():
    letters = {"a": [{"to": {"o": 0.1, "e": 0.05}}, {"right": "b", "to": {"o": 0.05}}]}
    expected = {"ab": 0.8, "ob": 0.15, "eb": 0.05}
    assert shares(noiser(letters=letters), "ab") == pytest.approx(expected, abs=0.01)
    styles = [{"share": 3, "pace": 0}, {"share": 1, "pace": 4}]
    assert shares(noiser(letters=letters, styles=styles), "ab") == pytest.approx(expected, abs=0.01)
    assert shares(noiser(letters=letters, styles=[{"redraw": True}]), "ab")["ab"] < 0.1
    many = "".join(noiser(letters={"a": {"o": 0.3}}).batch(["aaaaaaaaaa aaa"] * 3000))
    assert many.count("o") / 39_000 == pytest.approx(0.3, abs=0.01)


def test_places_draw_apart_and_longer_phrases_first():
    quarters = dict.fromkeys(["aa", "ao", "oa", "oo"], 0.25)
    assert shares(noiser(letters={"a": {"o": 0.5}}), "aa") == pytest.approx(quarters, abs=0.015)
    words = {"a": {"x": 0.5}, "a b": {"y": 0.4}, "a b c": {"z": 0.5}}
    expected = {"z": 0.5, "y c": 0.2, "x b c": 0.15, "a b c": 0.15}
    assert shares(noiser(words=words), "a b c") == pytest.approx(expected, abs=0.015)


def test_a_tiny_chance_is_not_rounded_up():
    made = noiser(letters={"a": {"o": 4e-6}}).batch(["a" * 1000] * 5000)
    assert 8 <= "".join(made).count("o") <= 35


# More letters than the core has numbers for, of one to four bytes.
MANY = "abcdefghijklmnopqrstuvwxyzāčēģīķļņšūžабвгдежзиклмнопрстуфхцчшщэюяაბგდ𐐨𐐩"
_letter = st.sampled_from("aeāжყ𐐨" * 5 + MANY)
_side = _letter | st.sampled_from(["any", "letter", "non-letter", "space", "edge", "other"])
SIDES = {"any": ".", "letter": r"\w", "non-letter": r"\W", "space": " ", "edge": "\n", "other": ","}


@pytest.mark.slow
@settings(max_examples=300)
@given(st.text(_letter, min_size=1, max_size=8), _side, _side, st.data())
def test_a_certain_row_acts_where_a_regular_expression_matches(key, left, right, data):
    text = "".join(data.draw(st.lists(_letter | st.sampled_from([key, " ", ","]), max_size=150)))
    never = {f"{it}{it}qqq": {"x": 1e-6} for it in MANY}
    each = noiser(letters=never | {key: [{"left": left, "right": right, "to": {"#": 1}}]})
    pattern = f"(?<={SIDES.get(left, left)}){key}(?={SIDES.get(right, right)})"
    expected = re.sub(pattern, "#", f"\n{text}\n", flags=re.DOTALL)[1:-1]
    assert [each(text, 0), *on_lesser_paths(lambda: each(text, 0))] == [expected] * 3


@pytest.mark.slow
@pytest.mark.parametrize("piece", ["a", "A", "漢", " ", "a\u0304", "a "])
def test_a_line_of_one_endless_piece_takes_linear_time(piece):
    each = noiser(letters={it: {"o": 0.5} for it in "aā漢 "}, words={"a a": {"b": 0.1}})
    assert "o" in each(piece * 2_000_000, 0).lower()


def test_words_with_rare_letters_are_told_apart():
    words = {f"q{letter}": {f"{number}": 1} for number, letter in enumerate(MANY)}
    expected = " ".join(map(str, range(len(MANY))))
    assert noiser(words=words)(" ".join(words) + " qყ", 0) == expected + " qყ"


@pytest.mark.slow
@settings(max_examples=400)
@given(documents(), sentences, doses, st.booleans(), st.integers(0, 9))
def test_any_rules_keep_the_line_and_its_spans_whole(document, text, dose, tokenized, index):
    each = Noiser("lv", [Rules(document), "add-comma"], tokenized=tokenized, **dose)
    noisy = each(text, index, column=0)
    assert noisy == apply_edits(text, each.edits(text, index, column=0))
    assert bool(noisy.strip()) == bool(text.strip())
    assert each.batch(["x", text], index - 1 if index else 2**64 - 1, column=0)[1] == noisy
    for span in ("https://a.example/Ceļš?q=1", "@name", "{name}", "19.99"):
        assert span in each(f"{text} {span} {text}", index, column=0)


def test_real_text_gets_the_same_bytes_on_every_path_and_valid_links(data):
    lines = [" ".join(line.split()) for line in read_lines(data / "real-noise/tweets.lv")]
    links = (" ".join(f"{n}-{n}" for n in range(len(line.split()))) for line in lines)
    table = "".join(f"{a}\t{a}\t{b}\n" for a, b in zip(lines, links, strict=True)).encode()
    each = Noiser("lv", Rules(BUSY))
    noisy, *_ = run_blocks(each, table, alignments=3)
    assert (
        on_lesser_paths(lambda: run_blocks(each, table, alignments=3, workers=2)[0]) == [noisy] * 2
    )
    assert run_blocks(each.replace(seed=2), noisy, alignments=3)[2].changed > len(lines) / 2


def test_the_words_of_a_phrase_pass_their_links_to_its_form():
    each = noiser(words={"going to": {"gonna": 1}, "really": {"": 1}})
    row = b"really going to go\tx y z w\t0-0 1-1 2-2 3-3\n"
    assert run_blocks(each, row, alignments=3)[0] == b"gonna go\tx y z w\t0-1 0-2 1-3\n"


def test_doses_count_edits():
    text = "barn māja " * 50
    assert len(Noiser("lv", "ocr.toml", rate=0.2).edits(text, 0)) == 20
    assert len(Noiser("lv", "ocr.toml", edits_per_line=3).edits(text, 0)) == 3
    assert shares(Noiser("lv", "ocr.toml", prob=0.25), text, 400)[text] == pytest.approx(
        0.75, abs=0.01
    )


def test_it_mixes_by_weight_and_its_hash_is_in_the_signature():
    each = Noiser("lv", "ocr.toml=3,uppercase")
    types = Counter(each.edits("barn " * 30, index)[0].type for index in range(2000))
    assert types["ocr.toml"] / 2000 == pytest.approx(0.75, abs=0.03)
    assert f"types:uppercase,ocr.toml@{Rules.load('ocr.toml').digest}=3" in each.signature
    Path("ocr.toml").write_bytes(
        b"\xef\xbb\xbf# ours\r\n" + OCR.replace("\n", "\r\n").encode().strip()
    )
    assert Noiser("lv", "ocr.toml=3,uppercase").signature == each.signature
    Path("ocr.toml").write_text(OCR.replace("0.5", "0.4"), "utf-8")
    assert Noiser("lv", "ocr.toml=3,uppercase").signature != each.signature


def test_a_noiser_needs_its_file_no_more():
    each = Noiser("lv", {Path("ocr.toml"): 1, "add-comma": 1})
    Path("ocr.toml").unlink()
    lines = ["barn māja"] * 50
    assert pickle.loads(pickle.dumps(each)).batch(lines) == each.batch(lines)
    assert NoisySets(lines[:1], each, rates=[0.5]).names("type") == ["add-comma", "ocr.toml"]


@pytest.mark.slow
def test_every_command_takes_it_as_a_type(cli):
    options = (EXAMPLES / "corpus.lv", EXAMPLES / "corpus.en", "--lang=lv", "--types=ocr.toml")
    whole = cli("augment", *options, "-o-", "--edits=log").stdout
    assert '"type":"ocr.toml"' in Path("log").read_text("utf-8")
    assert sorted(cli("stream", *options).stdout.splitlines()) == sorted(whole.splitlines())
    cli("augment", *options, "-o", "shards", "--shard", "1/2")
    cli("augment", *options, "-o", "shards", "--shards", 2)
    assert cli("merge", "shards", "-o-").stdout == whole
    assert b"[barn\xe2\x86\x92bam]" in cli("show", "barn " * 20, *options[2:]).stdout
    Path("ocr.toml").write_text(OCR.replace("0.5", "0.4"), "utf-8")
    assert (
        b"other settings" in cli("augment", *options, "-oshards", "--shards=2", check=False).stderr
    )


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("[letters]\na = { b = 1 }", "format = 2"),
        ("format = 3", "newer"),
        ('format = 2\n[endings]\n" " = 1', "may not be empty"),
        ("format = 1", "no rules"),
        ("format = 1\n[letter]", "unknown key 'letter'"),
        ("format = 1\n[letters]\na = { b = 1 \n", "line 3"),
        ("format = 1\n[letters]\na = { b = 1.5 }", "[letters] 'a', 'b'"),
        ("format = 1\n[letters]\na = { b = nan }", "[letters] 'a', 'b'"),
        ("format = 1\n[letters]\na = { b = 0.7, c = 0.7 }", "add up to 1.4"),
        ("format = 1\n[letters]\na = 'b'", "expected forms"),
        ('format = 1\n[letters]\na = { "\\n" = 1 }', "line break"),
        ("format = 1\n[letters]\na = [{ left = 'vowel', to = { b = 1 } }]", "row 1"),
        ("format = 1\n[words]\n'a, b' = { c = 1 }", "[words] 'a, b'"),
        ("format = 1\nstyles = [{ habits = { shout = 1 } }]", "'shout'"),
        ("format = 1\nx = " + "[" * 5000, "nested"),
    ],
)
def test_a_bad_file_is_refused_with_its_key_or_line(text, named):
    Path("bad.toml").write_text(text)
    with pytest.raises(DataError, match=rf"bad\.toml.*{re.escape(named)}"):
        Noiser("lv", "bad.toml")


def test_a_missing_file_twins_and_another_language_are_named():
    with pytest.raises(UsageError, match=r"gone\.toml cannot be read"):
        Noiser("lv", "gone.toml")
    with pytest.raises(UsageError, match="Two rules files"):
        Noiser("lv", "ocr.toml,./ocr.toml")
    with pytest.warns(FastnoiseWarning, match="made for the language lv"):
        Noiser("en", Rules(BUSY))


@pytest.mark.slow
@given(documents())
def test_saved_rules_load_as_they_were(document):
    Rules(document).save("saved.toml")
    assert Rules.load("saved.toml").digest == Rules(document).digest
