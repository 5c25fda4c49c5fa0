import string
from itertools import product

import pytest

from fastnoise import Noiser, UsageError
from fastnoise._core.noise import TYPES
from noise_cases import noiser, outcomes

pytestmark = pytest.mark.core

SPANS = [
    "https://a.example/Ceļš?q=1",
    "http://a.example/wiki/Jūra_(zaļa)",
    "www.zeme.example/balta",
    "zeme.lv",
    "balta.jūra@zeme.example",
    "@balta_jūra",
    "<2lv>",
    ">>lav<<",
    "__lav__",
    '<a href="zaļa zeme.html">',
    "</balta>",
    "&nbsp;",
    "&#257;",
    "%1$s",
    "%.2f",
    "%(zeme)s",
    "{zeme}",
    "{{zaļa.zeme}}",
    "19.99",
    "1,000.50",
    "12:30",
    "zemeš3",
    "COVID-19",
]


@pytest.mark.parametrize("name", TYPES)
def test_a_span_survives_every_type(name):
    for span in SPANS:
        for text in (span, f"Šī {span}, zeme", f"({span})", f"zeme {span}."):
            assert all(span in noisy for noisy in outcomes(name, text, 40)), text


@pytest.mark.parametrize("span", SPANS)
def test_punctuation_after_a_span_is_not_part_of_it(span):
    assert noiser("remove-punctuation")(f"({span}), jā {span}.") == f"{span} jā {span}"


def test_a_line_of_many_spans_loses_only_its_sentence_punctuation():
    text = "<2lv> Sveiks {name}, %1$s maksā 19.99, skat. https://a.example/Ceļš?q=1."
    bare = "<2lv> Sveiks {name} %1$s maksā 19.99 skat https://a.example/Ceļš?q=1"
    assert noiser("remove-punctuation")(text) == bare
    for noisy in outcomes("extended", text, 2000, rate=0.9):
        for span in ("<2lv>", "{name}", "%1$s", "19.99", "https://a.example/Ceļš?q=1"):
            assert span in noisy


@pytest.mark.parametrize("text", ["ā < ē un ī > ū", "ā <5 un ē> 3", "t.sk. ā", "50% ā", "{ā"])
def test_what_only_looks_like_a_span_gets_noise(text):
    assert noiser("latinize")(text).isascii()


def test_protection_can_be_turned_off():
    assert noiser("latinize", protection=False)("<ā> {ē} š3") == "<a> {e} s3"


def test_a_users_patterns_protect_more():
    each = Noiser("lv", "latinize", protect=[r"\bRīg\p{L}+", r"^ā", r"\[\[.*?\]\]"])
    assert each("ā ā Rīgā [[zaļā jūrā]] <ē> mājās") == "ā a Rīgā [[zaļā jūrā]] <ē> majas"
    assert each("ā\tā ā", column=2) == "ā\tā a"


def test_a_bad_pattern_is_named():
    with pytest.raises(UsageError, match=r"'\(a' is not a regular expression"):
        Noiser("lv", "latinize", protect="(a")


def test_no_span_is_looked_for_past_the_end_of_the_text():
    """The checked build aborts on such a read."""
    signs = [*string.punctuation, *"aoxX03 ｟"]
    endings = ["".join(each) for size in (1, 2, 3) for each in product(signs, repeat=size)]
    for each in (noiser("lowercase"), noiser("lowercase", tokenized=True)):
        for ending in endings:
            assert each(ending, 0).lower() == ending.lower()
