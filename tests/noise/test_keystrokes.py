"""In Korean and the Indic scripts, the letter types work on what one key types."""

import re
import string
import unicodedata

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from rapidfuzz.distance import OSA

from fastnoise import Lexicon, Noiser
from fastnoise.corpus.io.lines import read_lines
from fastnoise.noise.languages.keyboard import load_keyboard
from noise_cases import apply_edits
from script_cases import SENTENCES, dotted_circles, outcomes, type_korean

pytestmark = pytest.mark.core
SLIPS = "introduce-extra-letters,delete-letters,permute-letters,confuse-letters,repeat-letters"
INDIC = "as bn bo dz gu hi km kn lo ml mr my ne or pa sa si ta te th".split()  # noqa: SIM905


@pytest.mark.parametrize(
    ("lang", "name", "text", "possible"),
    [
        ("ko", "delete-letters", "밥을", "ㅏㅂ을 ㅂㅂ을 바을 바블 밥ㅇㄹ 밥으"),
        ("ko", "undouble-letters", "안녕", "아녕"),
        ("ko", "permute-letters", "과", "ㅗ가 가ㅗ"),
        ("ko", "delete-letters", "나", "나"),
        ("hi", "delete-letters", "पानी", "पनी पान"),
        ("hi", "delete-letters", "ज़ंग", "जंग ज़ग ज़ं"),
        ("hi", "delete-letters", "क्या", "कया क्य"),
        ("hi", "permute-letters", "किताब", "कितबा"),
        ("bn", "delete-letters", "র‍্যাব", "র‍্যব র‍্যা র‍যাব"),
    ],
)
def test_one_key_slips(lang, name, text, possible):
    assert outcomes(lang, name, text) == set(possible.split())


@pytest.mark.parametrize(
    ("lang", "errors"), [("ko", ["오눌", "바블"]), ("hi", ["पानि", "मूझे", "मझे"])]
)
def test_robust_makes_them_in_short_words(lang, errors):
    words = set(
        " ".join(outcomes(lang, "robust,sample-substitute=0", SENTENCES[lang], 9999)).split()
    )
    assert words >= set(errors)


def test_the_korean_keyboard_is_that_of_libhangul():
    korean, us = load_keyboard("kr"), load_keyboard("us")
    places = {place: key for place, key in us.keys.items() if key in string.ascii_lowercase}
    assert len(places) == 26
    for place, key in places.items():
        assert (korean.keys[place], korean.shifted[place]) == (
            type_korean(key),
            type_korean(key.upper()),
        )


_syllable = st.tuples(
    st.sampled_from("rRseEfaqQtTdwWczxvg"),
    st.sampled_from([*"koiOjpuPhynbml", "hk", "ho", "hl", "nj", "np", "nl", "ml"]),
    st.sampled_from([*"rRsefaqtTdwczxvg", "", "", "rt", "sw", "sg", "fr", "fa", "fq", "fg", "qt"]),
).map("".join)


@settings(max_examples=300)
@given(st.lists(_syllable, min_size=2, max_size=3).map("".join), st.sampled_from(["NFC", "NFD"]))
def test_korean_is_typed_again_as_libhangul_does(keys, form):
    places = range(len(keys))
    slips = {
        "delete-letters": [keys[:at] + keys[at + 1 :] for at in places],
        "permute-letters": [
            keys[:at] + keys[at + 1] + keys[at] + keys[at + 2 :] for at in places[:-1]
        ],
    }
    for name, slipped in slips.items():
        # Unlike the input method of Windows, it takes a key twice for the same key with Shift.
        assume(not any(re.search(r"([reqtw])\1", each) for each in slipped))
        found = outcomes("ko", name, unicodedata.normalize(form, type_korean(keys)), 300)
        assert {unicodedata.normalize("NFC", each) for each in found} == {
            type_korean(each) for each in slipped if each != keys
        }


@pytest.mark.parametrize(
    ("lang", "word", "near", "far"),
    [
        ("ko", "밥을", "밤을", "물을"),
        ("hi", "दिन", "दीन", "मन"),
        ("hi", "जरा", "ज\u093cरा", "ज\u093cर"),
        ("bn", "যা\u0987", "যাও", "যায\u09bc"),
    ],
)
def test_a_substitute_is_one_key_away(lang, word, near, far):
    lexicon = Lexicon([word, near, far, word * 2, word * 30])
    assert outcomes(lang, "sample-substitute", f"{word}.", lexicon=lexicon) == {f"{near}."}


def test_a_lexicon_of_syllables_with_five_keys_fits_its_index():
    syllables = [chr(0xAC00 + (first * 21 + 9) * 28 + 3) for first in range(19)]
    words = [a + b + c for a in syllables for b in syllables for c in syllables]
    noiser = Noiser("ko", "sample-substitute", lexicon=Lexicon(words))
    assert noiser(words[0], 0) in words[1:]


def test_the_judge_sees_a_stray_sign():
    assert [dotted_circles(each) for each in ("पानी", "ानी", "अा", "ক্ি")] == [0, 1, 1, 1]


@pytest.mark.parametrize("lang", INDIC)
def test_no_slip_leaves_a_sign_without_its_letter(lang):
    for noisy in outcomes(lang, SLIPS, SENTENCES[lang] + {"my": " အင်္ဂါနေ့"}.get(lang, ""), 3000):
        assert not dotted_circles(noisy), noisy
        assert unicodedata.is_normalized("NFC", noisy), noisy


@pytest.mark.slow
def test_real_hindi_gets_one_slip_and_stays_well_formed(data):
    lines = read_lines(data / "real-noise/indicgec.train.clean.hi") * 10
    lexicon = Lexicon.count(data / "real-noise/indicgec.train.clean.hi", "hi", min_count=1)
    noiser = Noiser("hi", f"{SLIPS},sample-substitute", lexicon=lexicon)
    for clean, noisy in zip(lines, noiser.batch(lines), strict=True):
        assert OSA.distance(clean, noisy) <= 1
        assert dotted_circles(noisy) <= dotted_circles(clean), (clean, noisy)


_pieces = st.sampled_from(
    [*"".join(SENTENCES[each] for each in ("ko", "hi", "th", "km")), *"ㅋ각a‍ "]
)


@settings(max_examples=500)
@given(
    st.lists(_pieces, max_size=30).map("".join),
    st.sampled_from(["ko", "hi", "th"]),
    st.integers(0, 99),
)
def test_any_mix_of_keys_gives_true_edits_around_a_term(text, lang, index):
    noiser = Noiser(lang, f"{SLIPS},sound-alike", edits_per_line=5, protect="밥을|पानी|กลับ")
    line = f"{text}밥을{text}पानी{text}กลับ{text}"
    noisy = noiser(line, index)
    assert apply_edits(line, noiser.edits(line, index)) == noisy
    assert re.search("밥을.*पानी.*กลับ", noisy)
