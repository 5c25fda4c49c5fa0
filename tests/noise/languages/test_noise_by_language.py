import unicodedata
from importlib.util import find_spec

import pytest
import regex

from fastnoise import Lexicon, Noiser
from fastnoise.corpus.io.lines import read_lines
from fastnoise.errors import FastnoiseWarning, UsageError
from fastnoise.noise.languages import language_codes, load_language
from fastnoise.noise.types import supported_types
from script_cases import outcomes
from support import require

NTREX = "ar cs de el en es et fi fr hi hu lt lv pl ro ru tr uk vi".split()  # noqa: SIM905


@pytest.mark.slow
@pytest.mark.parametrize("code", NTREX)
def test_confuse_letters_changes_real_text_with_letters_of_the_layout(data, code):
    language, noiser = load_language(code), Noiser(code, "confuse-letters")
    lower = {capital: letter for letter, capital in language.upper.items()}

    def small(text):
        first = unicodedata.normalize("NFC", text)[0]
        return lower.get(first, first.lower())

    lines = read_lines(data / "ntrex" / f"ntrex.{code}")
    edits = [edit for index, line in enumerate(lines) for edit in noiser.edits(line, index)]
    assert len(edits) >= 0.95 * len(lines)
    for edit in edits:
        before = small(edit.before)
        near = (
            language.neighbours.get(before)
            or language.neighbours[unicodedata.normalize("NFD", before)[0]]
        )
        assert small(edit.after) in near.replace("ς", "ςσ"), edit


@pytest.mark.parametrize(
    ("code", "name", "text", "noisy"),
    [
        ("de", "phonetic-latinize", "Größe Übel ÄRGER", "Groesse Uebel AERGER"),
        ("de", "latinize", "Straße für", "Strasse fur"),
        ("et", "phonetic-latinize", "õun jää öö süü šokk", "6un j22 88 syy shokk"),
        ("lt", "phonetic-latinize", "Šešėlį žąsų čia", "Shesheli zhasu chia"),
        ("tr", "latinize", "İzmir ILIK ılık iğne", "Izmir ILIK ilik igne"),
        ("tr", "uppercase", "ilik ılık", "İLİK ILIK"),
        ("tr", "lowercase", "İLİK ILIK", "ilik ılık"),
        ("ro", "latinize", "ș ț ş ţ Ș Ţ", "s t s t S T"),
        ("pl", "latinize", "Łódź mały", "Lodz maly"),
        ("fr", "latinize", "cœur Œuvre curriculum vitæ", "coeur Oeuvre curriculum vitae"),
        ("fr", "remove-punctuation", "L'eau, aujourd’hui.", "L'eau aujourd’hui"),
        ("tr", "remove-punctuation", "Ankara'da, evet.", "Ankara'da evet"),
        ("vi", "latinize", "Đường Việt", "Duong Viet"),
        ("el", "latinize", "Άλφα προϊόν", "Αλφα προιον"),
        ("ru", "latinize", "ёлка мой", "елка мой"),
    ],
)
@pytest.mark.parametrize("form", ["NFC", "NFD"])
def test_whole_line_types_know_each_languages_traps(code, name, text, noisy, form):
    found = Noiser(code, name)(unicodedata.normalize(form, text))
    assert unicodedata.normalize("NFC", found) == noisy


@pytest.mark.parametrize(
    ("code", "text", "marked"),
    [
        ("lt", "kel", {"kęl", "kėl"}),
        ("lt", "kur", {"kųr", "kūr"}),
        ("et", "kol", {"kõl", "köl"}),
        ("ro", "str", {"ștr", "sțr"}),
        ("tr", "bir", {"bır"}),
        ("tr", "BİR", {"BIR"}),
    ],
)
def test_every_marked_form_occurs_and_no_other(code, text, marked):
    assert outcomes(code, "add-diacritic", text) == marked


@pytest.mark.parametrize("name", ["latinize", "add-diacritic"])
def test_hindi_vowel_signs_are_no_diacritics(name):
    with pytest.raises(UsageError, match=name):
        Noiser("hi", name)
    with pytest.warns(FastnoiseWarning) as caught:
        assert name not in Noiser("hi").mix
    assert any(name in str(warning.message) for warning in caught)


def test_chinese_passes_every_type_undamaged(data):
    lines = read_lines(data / "ntrex" / "ntrex.zh")[:300]
    for name in set(supported_types(load_language("zh"))) - {"sample-substitute"}:
        noiser = Noiser("zh", name)
        for index, line in enumerate(lines):
            rebuilt = line
            for edit in reversed(noiser.edits(line, index)):
                stop = edit.offset + len(edit.before)
                assert rebuilt[edit.offset : stop] == edit.before
                rebuilt = rebuilt[: edit.offset] + edit.after + rebuilt[stop:]
            assert noiser(line, index) == rebuilt
            assert rebuilt.strip()
            assert not set(rebuilt) & set("\t\n\r\ufffd")


@pytest.mark.slow
def test_the_command_lists_and_describes(cli):
    rows = {row.split()[0]: row for row in cli("languages").stdout.decode().splitlines() if row}
    assert len(language_codes()) >= 30
    assert rows.keys() >= set(language_codes())
    assert rows["lv"].split() == ["lv", "Latvian", "lv", "all"]
    assert "latinize" in rows["en"]
    assert "z:asx" in cli("languages", "cs", "--keyboard", "cz-qwerty").stdout.decode()
    assert cli("languages", "xx", check=False).returncode == 2


@pytest.mark.slow
def test_wordfreq_gives_sample_substitute_real_words_without_a_corpus(cli, data):
    require(find_spec("wordfreq"), "wordfreq is not installed")
    from wordfreq import word_frequency

    options = ["--lang", "lv", "--types", "sample-substitute", "--lexicon", "wordfreq"]
    written = cli("noise", data / "ntrex" / "ntrex.lv", *options).stdout.decode()
    lines = read_lines(data / "ntrex" / "ntrex.lv")
    noiser = Noiser("lv", "sample-substitute", lexicon="wordfreq")
    noisy = noiser.batch(lines)
    assert written.split("\r\n")[:-1] == noisy
    words = regex.compile(r"[\p{L}\p{M}]+").findall
    new = [set(words(after)) - set(words(line)) for line, after in zip(lines, noisy, strict=True)]
    assert sum(map(bool, new)) > 0.9 * len(lines)
    assert all(word_frequency(word, "lv") for word in set().union(*new))


@pytest.mark.parametrize(("code", "word"), [("el", "της"), ("hr", "što"), ("tr", "için")])
def test_wordfreqs_words_are_spelt_as_the_language_spells_them(code, word, tmp_path):
    require(find_spec("wordfreq"), "wordfreq is not installed")
    Lexicon.load("wordfreq", code).save(tmp_path / "words")
    assert word in [line.split("\t")[0] for line in read_lines(tmp_path / "words")[:100]]


def test_a_language_that_wordfreq_lacks_gets_no_other_languages_words():
    require(find_spec("wordfreq"), "wordfreq is not installed")
    with pytest.raises(UsageError, match=r"no Estonian.*fastnoise lexicon"):
        Noiser("et", lexicon="wordfreq")
