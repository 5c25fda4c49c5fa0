"""The tokeniser against sacreBLEU's, str.lower and str.split."""

import itertools
import sys

import pytest
import sacrebleu
from hypothesis import given, settings
from hypothesis import strategies as st

import ter_cases as cases
from fastnoise._core import ter as core
from fastnoise.metrics.ter_base import Options

pytestmark = pytest.mark.core

CHARACTERS = [chr(code) for code in range(sys.maxunicode + 1) if not 0xD800 <= code <= 0xDFFF]
PIECES = [
    *"aAsS19.,-'\"()&;!?@`{ \t\n\r\0\x1c\x7f\x85\xa0\u2028\u3000\u200bΣσİẞȺǅ\u0301\u00ad𐐀",
    *"中。，ひカ㈠・（！\u2e80\u4dc0",
    *["'s", "&amp;", "&quot;", "&AMP;", "lt;", "gt;", "amp;", "\n-", "a long run of letters"],
]


def words(text, is_reference=False, **options):
    return [word.decode() for word in core.words(text.encode(), Options(**options), is_reference)]


def assert_same(text, options):
    tokenize = sacrebleu.TER(**options)._preprocess_segment
    assert words(text, **options) == tokenize(text).split()
    assert words(text, True, **options) == tokenize(tokenize(text)).split()


def chunks(items, size):
    return (items[start : start + size] for start in range(0, len(items), size))


@pytest.mark.slow
def test_every_character_is_lowered_and_split_as_python_does():
    for chunk in chunks(CHARACTERS, 40_000):
        text = "x".join(chunk)
        assert words(text) == text.lower().split() == text.lower().lower().split()
        assert words(text, case_sensitive=True) == text.split()


def test_every_character_beside_a_sigma():
    assigned = [
        each for each in CHARACTERS if each < "\U00020000" or "\U000e0000" < each < "\U000e1000"
    ]
    for chunk in chunks(assigned, 4_000):
        text = " ".join(f"{each}Σ a{each}Σ aΣ{each} aΣ{each}a" for each in chunk)
        assert words(text) == text.lower().split()


@pytest.mark.slow
@pytest.mark.parametrize("options", cases.SETTINGS, ids=str)
def test_every_basic_character_under_every_setting(options):
    for chunk in chunks(CHARACTERS[:0xF800], 16_000):
        assert_same("x".join(chunk), options)


@pytest.mark.slow
@pytest.mark.parametrize("no_punct", [False, True])
def test_every_short_run_of_digits_stops_and_possessives(no_punct):
    for pieces in itertools.product(["1", ".", ",", "-", "'s", "\t", "("], repeat=5):
        assert_same("".join(pieces), {"normalized": True, "no_punct": no_punct})


@pytest.mark.slow
@pytest.mark.parametrize("options", cases.SETTINGS, ids=str)
@settings(max_examples=60)
@given(st.lists(st.sampled_from(PIECES), max_size=40).map("".join))
def test_awkward_text(options, text):
    assert_same(text, options)


@pytest.mark.slow
@given(st.lists(st.lists(st.sampled_from(PIECES), max_size=8).map("".join), min_size=3, max_size=3))
def test_awkward_text_through_the_whole_metric(row):
    for options in cases.SETTINGS:
        assert cases.actual([row], **options) == cases.expected([row], **options)


@pytest.mark.parametrize(
    "text", ["Ⱥ" * 300, "İ" * 300, "!" * 300, "a!" * 300, ".\t" * 300], ids=len
)
def test_text_that_grows_the_most(text):
    assert_same(text, {"normalized": True})


@pytest.mark.parametrize("size", [1, 7, 8, 9, 15, 16, 17, 24, 25, 70])
def test_words_that_differ_in_one_byte_are_different(size):
    word = "a" * size
    others = [word + "\0", *(word[:at] + "b" + word[at + 1 :] for at in range(size))]
    assert cases.actual([(other, word) for other in others]) == [(1, 1)] * len(others)
    assert cases.actual([(f"{word} x", f"{word}\ty")]) == [(1, 2)]


def test_exactly_what_python_refuses_is_not_utf8():
    edges = b"\x41\x80\x8f\x90\x9f\xa0\xbf\xc0\xc1\xc2\xdf\xe0\xed\xef\xf0\xf4\xf5\xff"
    for sequence in itertools.product(edges, edges, b"\x41\x80\xbf\xc2", b"\x41\x80\xbf\xc2"):
        for data in (bytes(sequence[:size]) for size in (2, 3, 4)):
            try:
                expected = [word.encode() for word in data.decode().lower().split()]
            except UnicodeDecodeError:
                with pytest.raises(core.SegmentError):
                    core.words(data, Options(), False)
            else:
                assert core.words(data, Options(), False) == expected
