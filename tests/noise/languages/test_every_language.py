"""`robust` in each language that is listed, and how real it is where there is real text."""

import unicodedata
import warnings

import pytest
import regex

from fastnoise import Lexicon, Noiser
from fastnoise.corpus.io.lines import read_lines
from fastnoise.fitting.measures import DRAWS, RealNoise
from fastnoise.noise.languages import language_codes
from script_cases import SENTENCES, dotted_circles, scripts_of

TYPOS = ",".join(
    f"{name}=0" for name in ("remove-punctuation", "remove-final-punctuation", "lowercase")
)


@pytest.mark.parametrize("code", language_codes())
def test_robust_changes_a_short_sentence_into_well_formed_text_without_a_warning(code):
    sentence = SENTENCES[code]
    lexicon = Lexicon(regex.findall(r"[\p{L}\p{M}]+", sentence), code)
    with warnings.catch_warnings(action="error"):
        noiser = Noiser(code, "robust", lexicon=lexicon)
    typos = noiser.replace(types="robust,sample-substitute=0", always=TYPOS).batch([sentence] * 300)
    assert sum(noisy != sentence for noisy in typos) > 150
    for noisy in {*typos, *noiser.batch([sentence] * 300)}:
        assert unicodedata.is_normalized("NFC", noisy), noisy
        assert not regex.search(r"(?<![\p{L}\p{M}])\p{M}", noisy), noisy
        assert not dotted_circles(noisy), noisy
        assert scripts_of(noisy) <= scripts_of(sentence), noisy


@pytest.mark.slow
@pytest.mark.parametrize(("name", "lang", "least"), [("indicgec", "hi", 8.5), ("sighan", "zh", 6)])
def test_robust_reproduces_real_errors(data, name, lang, least):
    real, clean = (
        read_lines(data / f"real-noise/{name}.test.{it}.{lang}") for it in ("noisy", "clean")
    )
    lexicon = Lexicon.count(data / f"real-noise/{name}.train.clean.{lang}", lang, min_count=1)
    noiser = Noiser(lang, "robust", lexicon=lexicon)
    draws = [noiser.batch(clean, variant=number) for number in range(DRAWS)]
    assert RealNoise(clean, real).compare(draws).hit >= least


@pytest.mark.parametrize(("lang", "word", "marked"), [("ru", "делать", "ё"), ("de", "morgen", "ö")])
def test_robust_seldom_adds_a_diacritic(lang, word, marked):
    noisy = Noiser(lang, "robust,sample-substitute=0").batch([word] * 2000)
    assert 0 < sum(marked in each for each in noisy) < 80


@pytest.mark.parametrize(
    ("lang", "text", "expected"),
    [
        ("bo", "ང་ཚོ་འགྲོ་གི་ཡིན།", "ང་ཚོ་འགྲོ་གི་ཡིན"),
        ("dz", "ང་ཁྱིམ་ནང༌། འགྱོ་དོ།", "ང་ཁྱིམ་ནང༌ འགྱོ་དོ"),
        ("my", "သူ၏ အိမ်။", "သူ၏ အိမ်"),
        ("my", "၎င်း အိမ်၌၊ စား၍ သွား။", "၎င်း အိမ်၌ စား၍ သွား"),
        ("hy", "Ինչպե՞ս ես։", "Ինչպես ես"),
        ("hy", "Արի՛, ինչքա՜ն լավ է,այո՞։", "Արի ինչքան լավ է այո"),
        ("hy", "կ՚ուզեմ, մեկ֊երկու", "կ՚ուզեմ մեկ֊երկու"),
        ("yi", 'ד"ר כהן', 'ד"ר כהן'),
        ("yi", "ד״ר כהן, בית־מדרש.", "ד״ר כהן בית־מדרש"),
    ],
)
def test_the_marks_of_a_spelling_are_no_sentence_punctuation(lang, text, expected):
    assert Noiser(lang, "remove-punctuation")(text, 0) == expected


def test_an_armenian_mark_ends_no_word():
    assert Noiser("hy", "titlecase")("ինչպե՞ս ես", 0) == "Ինչպե՞ս Ես"
