"""Each type's rule, on sentences small enough to list all that may come out."""

import unicodedata
from collections import Counter

import pytest

from fastnoise import Lexicon, Noiser
from fastnoise._core.noise import TYPES
from noise_cases import LETTER_TYPES, SENTENCE, letters, noiser, outcomes

pytestmark = pytest.mark.core

PAPER_EXAMPLES = {
    "introduce-extra-letters": "Balzta jūra, zaļa zeme.",
    "delete-letters": "alta jūra, zaļa zeme.",
    "permute-letters": "Batla jūra, zaļa zeme.",
    "confuse-letters": "Balta jūra, xaļa zeme.",
    "add-diacritic": "Balta jūra, zaļa zēme.",
    "sample-substitute": "Balta jūra, zaļa zemi.",
    "remove-punctuation": "Balta jūra zaļa zeme",
    "add-comma": "Balta, jūra, zaļa zeme.",
    "latinize": "Balta jura, zala zeme.",
    "phonetic-latinize": "Balta juura, zalja zeme.",
}


@pytest.mark.slow
@pytest.mark.parametrize(("name", "example"), PAPER_EXAMPLES.items())
def test_the_papers_example_comes_out_for_some_seed(name, example):
    seeded = (noiser(name).replace(seed=seed) for seed in range(100_000))
    assert any(each(SENTENCE) == example for each in seeded)


@pytest.mark.parametrize(
    ("name", "text", "possible"),
    [
        ("delete-letters", "es jūra", ["es ūra", "es jra", "es jūa", "es jūr"]),
        ("permute-letters", "Balta", ["Blata", "Batla", "Balat"]),
        ("permute-letters", "BALT", ["ABLT", "BLAT", "BATL"]),
        ("permute-letters", "alla", ["lala", "alal"]),
        ("confuse-letters", "qQq", ["wQq", "aQq", "qWq", "qAq", "qQw", "qQa"]),
        ("add-diacritic", "Cāļi", ["Čāļi", "Cāļī"]),
        ("sample-substitute", "zeme", ["zemi", "zemes"]),
        ("sample-substitute", "Zeme!", ["Zemi!", "Zemes!"]),
        ("sample-substitute", "ZEME", ["ZEMI", "ZEMES"]),
        ("sample-substitute", "Eme", ["Zeme"]),
        ("sample-substitute", "ezme", ["zeme"]),
        ("add-comma", "a b, c  d - e", ["a, b, c  d - e", "a b, c,  d - e"]),
        ("remove-punctuation", "„Jā” – teica (viņš)...", ["Jā teica viņš"]),
        ("remove-punctuation", "a,b it's e-pasts -5 50% a/b!", ["a b it's e-pasts -5 50% a/b"]),
        ("remove-punctuation", "- ‰ & # @ \\ * § _ ?", ["‰ & # @ \\ * § _"]),
        ("latinize", "āčēģīķļņšūž ĀČĒĢĪĶĻŅŠŪŽ é", ["acegiklnsuz ACEGIKLNSUZ é"]),
        ("phonetic-latinize", "āčēģīķļņšūž", ["aacheegjiikjljnjshuuzh"]),
        ("phonetic-latinize", "Šodien ŠODIEN ROŽ Ā", ["Shodien SHODIEN ROZH Aa"]),
        ("uppercase", "Zaļa <b>zeme</b>", ["ZAĻA <b>ZEME</b>"]),
        ("lowercase", "ZAĻA {Name} ΟΔΟΣ", ["zaļa {Name} οδος"]),
        ("titlecase", "it's ZAĻA zeme", ["It's Zaļa Zeme"]),
        ("join-words", "a b, c d", ["ab, c d", "a b, cd"]),
        ("split-words", "es jūra", ["es j ūra", "es jū ra", "es jūr a"]),
        ("repeat-letters", "jūr", ["jjūr", "jūūr", "jūrr"]),
        ("undouble-letters", "labi mamma", ["labi mama"]),
        ("look-alike-letters", "zaļ", ["z\u0430ļ"]),
        ("remove-apostrophes", "I'm 'it' o’clock dogs' l'ā", ["Im 'it' oclock dogs' lā"]),
        ("remove-apostrophes", "@bob's 80's a.org/it's", ["@bob's 80's a.org/it's"]),
        ("remove-final-punctuation", "Jā, (labi?!)", ["Jā, (labi)"]),
        ("partial-latinize", "ā ē", ["a ē", "ā e"]),
        ("mixed-latinize", "ā š", ["a s", "a sh", "a š", "aa s", "aa sh", "aa š", "ā s", "ā sh"]),
    ],
)
def test_a_type_gives_all_that_its_rule_allows_and_no_more(name, text, possible):
    assert outcomes(name, text) == set(possible)


@pytest.mark.parametrize(
    ("name", "text", "possible"),
    [
        ("add-comma", "zaļa zeme .", ["zaļa , zeme ."]),
        ("remove-punctuation", "&quot; jā &quot; , &#91; nē &#93; &amp; .", ["jā nē &amp;"]),
        ("remove-punctuation", "it &apos;s e @-@ pasts .", ["it &apos;s e @-@ pasts"]),
        ("remove-final-punctuation", "jā . &quot;", ["jā &quot;"]),
        ("delete-letters", "&quot; jā &apos;", ["&quot; jā &apos;"]),
    ],
)
def test_tokenized_text_stays_tokenized(name, text, possible):
    assert outcomes(name, text, tokenized=True) == set(possible)


def test_an_extra_letter_is_a_double_a_neighbour_or_any_letter():
    each, draws = noiser("introduce-extra-letters"), 40_000
    added = Counter(each.edits("qqq", index)[0].after for index in range(draws))
    chance = 0.1 / 33
    assert added.keys() == set("aābcčdeēfgģhiījkķlļmnņoprsštuūvzž" + "qw")
    assert added["q"] / draws == pytest.approx(0.45, abs=0.01)
    assert (added["w"] + added["a"]) / draws == pytest.approx(0.45 + chance, abs=0.01)


def test_a_substitute_is_chosen_evenly_among_all_neighbours():
    near = ["kas", "kaas", "kaksa", "kaka", "laks", "akks", "kask", "aks", "ķaks"]
    each = Noiser("lv", "sample-substitute", lexicon=Lexicon([*near, "kaks", "saka", "ka"]))
    found = Counter(each.batch(["kaks"] * 18_000))
    assert found.keys() == set(near)
    assert max(found.values()) - min(found.values()) < 300


@pytest.mark.parametrize("name", LETTER_TYPES)
def test_all_spacing_survives_a_letter_type(name):
    text = "Labi , ejam  mājās\u00a0!"
    for noisy in outcomes(name, text):
        assert noisy != text
        assert [c for c in noisy if not c.isalpha()] == [c for c in text if not c.isalpha()]


@pytest.mark.parametrize("name", LETTER_TYPES)
@pytest.mark.parametrize("text", ["", "   ", "12 : 7", "es ar tu"])
def test_a_line_without_a_word_to_edit_is_unchanged(name, text):
    assert outcomes(name, text) == {text}


@pytest.mark.parametrize("name", ["remove-punctuation", "remove-final-punctuation"])
def test_no_edit_empties_a_line(name):
    assert outcomes(name, ". . .") == {". . ."}


@pytest.mark.parametrize("name", TYPES)
def test_only_the_chosen_column_changes(name):
    fields = ["Zaļa, balta zeme d'Arka mamma.", "Balta, zaļa jūra d'Arka labi mamma.", "id7"]
    for column in (1, 2):
        for noisy in noiser(name).batch(["\t".join(fields)] * 50, column=column):
            changed = [a != b for a, b in zip(noisy.split("\t"), fields, strict=True)]
            assert changed == [column == 1, column == 2, False]


@pytest.mark.slow
@pytest.mark.parametrize("name", TYPES)
def test_any_code_point_passes(name):
    text = "kaina ٣٤ ir ५ € 👩‍👩‍👧"
    assert all("٣٤" in each and each.endswith("५ € 👩‍👩‍👧") for each in outcomes(name, text))
    every = [chr(code) for code in range(0x110000) if code not in (9, 10)]
    lines = ["".join(every[at : at + 37]) for at in range(0, len(every), 37)]
    assert all(noiser(name).batch(lines))


@pytest.mark.parametrize("name", TYPES)
def test_composed_and_decomposed_letters_are_the_same(name):
    text = "Ķēniņš mājās, zaļā jūrā āāa."
    composed = noiser(name).batch([text] * 300)
    decomposed = noiser(name).batch([unicodedata.normalize("NFD", text)] * 300)
    assert [unicodedata.normalize("NFC", line) for line in decomposed] == composed


@pytest.mark.parametrize("name", ["delete-letters", "permute-letters", "split-words"])
def test_no_type_parts_a_mark_from_its_letter(name):
    text = "x\u0301\u0327y\u0304z\u030c"
    for noisy in outcomes(name, text):
        assert set(letters(noisy)) <= {*letters(text), " "}
