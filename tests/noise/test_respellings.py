"""sound-alike, transliterate and remove-opening-punctuation, which a language's file describes."""

import pickle
import unicodedata
from collections import Counter

import pytest
import regex

from fastnoise import ByLanguage, DataError, Noiser, UsageError
from fastnoise.corpus.io.lines import read_lines
from fastnoise.noise.languages import language_codes, load_language
from script_cases import SENTENCES, outcomes

pytestmark = pytest.mark.core
ROBUST = "robust,sample-substitute=0"


@pytest.mark.parametrize(
    ("lang", "text", "possible"),
    [
        ("es", "Hola", {"Ola"}),
        ("es", "HABLO", {"ABLO", "HAVLO"}),
        ("es", "h, ah", {"h, ah"}),
        ("en", "They’re fun", {"Their fun", "There fun"}),
        ("en", "yours", {"yours"}),
        ("ar", "مدرسة على", {"مدرسه على", "مدرسة علي", "مدرسة علا"}),
        ("hi", "नदी", {"नदि"}),
        ("be", "е\u0308н", {"ен"}),
    ],
)
def test_sound_alike_gives_the_languages_confusions_and_no_more(lang, text, possible):
    assert outcomes(lang, "sound-alike", text) == possible


def test_the_likelier_confusion_comes_oftener_across_words():
    found = Counter(Noiser("hi", "sound-alike").batch(["दूध वन " * 5] * 2000))
    assert sum(count for text, count in found.items() if "दुध" in text) > 1800


def test_robust_makes_the_usual_errors_of_spanish():
    found = outcomes("es", ROBUST, "¿Por qué no vienes hoy?")
    assert {"Por qué no bienes hoy?", "¿Por qué no vienes oy?"} <= found


def test_the_usual_errors_of_arabic_are_among_its_commonest(data):
    noiser, lines = Noiser("ar", ROBUST), read_lines(data / "ntrex/ntrex.ar")
    edits = (edit for at, line in enumerate(lines) for edit in noiser.edits(line, at))
    found = Counter((it.before, it.after) for it in edits if it.before.isalpha() and it.after)
    assert {("ة", "ه"), ("ى", "ي")} <= {pair for pair, _ in found.most_common(6)}


@pytest.mark.parametrize(
    ("text", "encoding"),
    [("我们一个人在这里学习中文和历史", "gb2312"), ("我們一個人在這裡學習中文和歷史", "big5")],
)
def test_chinese_keeps_to_the_script_of_its_line(text, encoding):
    found = outcomes("zh", "sound-alike", text)
    assert len(found) > 15
    assert all(noisy != text and noisy.encode(encoding) for noisy in found)
    assert any("再" in noisy for noisy in found)


@pytest.mark.parametrize(
    ("lang", "text", "expected"),
    [
        ("ru", "Щука и ЖУК съели ёлку, Я.", "Schuka i ZHUK seli yolku, Ya."),
        ("ru", "Буква ь, за\u0301мок и {имя}", "Bukva ', zamok i {имя}"),
        ("uk", "Їжак їсть гриби", "Yizhak yist hryby"),
        ("sr", "Љубав и ђак", "Ljubav i djak"),
        ("el", "Καλημέρα, πού είναι η ΜΠΑΛΑ;", "Kalimera, pou einai i BALA;"),
    ],
)
@pytest.mark.parametrize("form", ["NFC", "NFD"])
def test_transliterate_types_a_line_in_latin_letters(lang, text, expected, form):
    noisy = Noiser(lang, "transliterate")(unicodedata.normalize(form, text), 0)
    assert unicodedata.normalize("NFC", noisy) == expected


def test_every_cyrillic_language_and_greek_have_all_their_letters():
    codes = [it for it in language_codes() if regex.search(r"\p{Cyrl}|\p{Grek}", SENTENCES[it])]
    assert len(codes) == 13
    for code in codes:
        letters = load_language(code).alphabet
        assert Noiser(code, "transliterate")(
            f"{SENTENCES[code]} {letters} {letters.upper()}"
        ).isascii()
        assert "transliterate" not in Noiser(code, ROBUST).signature


def test_only_the_opening_marks_go():
    noiser = Noiser("es", "remove-opening-punctuation")
    assert noiser.batch(["¡¿Qué?! Bien,¿y tú?", "¿", "a ¿ b"]) == ["Qué?! Bien,y tú?", "¿", "a b"]


@pytest.mark.parametrize("name", ["sound-alike", "transliterate", "remove-opening-punctuation"])
def test_a_language_without_the_data_lacks_the_type(name):
    with pytest.raises(UsageError, match=f"Latvian has no {name}"):
        Noiser("lv", name)


@pytest.mark.parametrize("types", [ROBUST, "sound-alike,delete-letters"])
def test_among_many_languages_each_gets_what_it_gets_alone(types):
    mixed = pickle.loads(pickle.dumps(ByLanguage(types=types).replace(seed=3)))
    for code in ("zh", "es", "hi", "ru"):
        lines = [SENTENCES[code]] * 50
        assert mixed.batch(lines, langs=[code] * 50) == Noiser(code, types, 3).batch(lines)


def own(folder, text):
    (folder / "own.toml").write_text(f"format = 3\n{text}", "utf-8")
    return load_language(folder / "own.toml")


def test_a_users_own_tables_act_and_count_in_the_hash(tmp_path):
    tables = ['sound-alike."_kn" = { n = 1 }', 'transliterate."þ" = "th"', 'opening = "«"', ""]
    assert len({own(tmp_path, each).digest for each in tables}) == 4
    always = "transliterate,remove-opening-punctuation"
    noiser = Noiser(own(tmp_path, "\n".join(tables)), "sound-alike", always=always)
    assert noiser("«Knit þe acknit»", 0) == "Nit the acknit»"


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ('sound-alike.b = "v"', "must be a table"),
        ("sound-alike.b = { v = 2 }", "up to 1"),
        ("sound-alike.B = { v = 1 }", "lower-case letters"),
        ("sound-alike._ = { v = 1 }", "lower-case letters"),
        ('sound-alike.b = { "v\\t" = 1 }', "must map to"),
        ("transliterate.b = 1", "must map to"),
        ("sound_alike_weight = true", "a number"),
        ('opening = "a"', "punctuation marks"),
    ],
)
def test_a_faulty_table_is_explained(tmp_path, text, problem):
    with pytest.raises(DataError, match=problem):
        own(tmp_path, text)
