"""The codes of FLORES-200, and the alphabets that were derived for them."""

import tomllib
import unicodedata
from pathlib import Path

import pytest

from fastnoise import FastnoiseWarning, Noiser, UsageError
from fastnoise.noise.languages import load_language
from fastnoise.noise.types import supported_types
from support import need

CHOICES = Path(__file__).parents[3] / "scripts/languages.toml"
CODES = tomllib.loads(CHOICES.read_text("utf-8"))["flores"].split()
SCRIPTS = {"Arab": "ARABIC", "Cyrl": "CYRILLIC", "Deva": "DEVANAGARI", "Latn": "LATIN"}


def test_each_code_gives_noise_and_letters_of_its_own_script():
    assert len(CODES) == 204
    for code in CODES:
        language = load_language(code)
        assert len(Noiser(language, "delete-letters")("abcd", 0)) == 3
        script = SCRIPTS.get(code[4:], "")
        own = [letter for letter in language.alphabet if script in unicodedata.name(letter)]
        assert len(own) >= len(language.alphabet) - 1, code


@pytest.mark.parametrize(
    ("code", "file"),
    [("srp_Cyrl", "sr"), ("srp_Latn", "sr-latn"), ("ace_Arab", "ace-arab"), ("zho_Hant", "zh")],
)
def test_scripts_are_told_apart(code, file):
    assert load_language(code).code == file


def test_a_script_without_a_file_does_not_get_the_letters_of_another():
    with pytest.raises(UsageError, match="Hindi in the script Latn"):
        load_language("hin_Latn")


def test_a_language_lacks_the_types_for_which_nothing_is_known():
    types = supported_types(load_language("fij_Latn"))
    assert "uppercase" in types
    assert {"confuse-letters", "latinize", "phonetic-latinize"}.isdisjoint(types)
    with pytest.warns(FastnoiseWarning, match="Fijian has no confuse-letters"):
        Noiser("fij_Latn", "paper,sample-substitute=0")


@pytest.mark.parametrize("code", ["bn", "fa", "fil", "ms", "ta", "ur"])
def test_an_alphabet_covers_the_frequent_words_of_its_language(code):
    wordfreq = need("wordfreq")
    text = unicodedata.normalize("NFC", "".join(wordfreq.top_n_list(code, 2000)))
    letters, alphabet = list(filter(str.isalpha, text)), load_language(code).alphabet
    assert sum(letter in alphabet for letter in letters) > 0.96 * len(letters)
