"""Model-written rules, and a strategy for any others."""

from hypothesis import strategies as st

from fastnoise.noise.rules_check import HABITS, LETTER_CASES, NEIGHBOURS, WORD_KINDS

BUSY = {
    "format": 1,
    "language": "lv",
    "styles": [
        {"share": 3, "habits": {"remove-final-stop": 0.3}},
        {"pace": 3, "redraw": True, "habits": {"lowercase": 0.5, "phonetic-latinize": 0.3}},
    ],
    "capitals": {"opening": {"lower": 0.2}, "lower": {"upper": 0.01}},
    "words": {"un": {"": 0.1, "&": 0.1}, "kaut kas": {"kkas": 0.9}, "zeme": {"ze me": 0.3}},
    "letters": {
        "a": [{"to": {"": 0.01, "aa": 0.01}}, {"left": "t", "right": "s", "to": {"ā": 0.3}}],
        " ": {"": 0.05, " , ": 0.02},
        ",": {"": 0.3},
        "&": {" ": 0.3},
    },
}

_share = st.sampled_from([0.001, 0.2, 0.33])
_forms = st.dictionaries(
    st.text("aĀš ,.'\"\\&漢😀\u0301", max_size=5), _share, min_size=1, max_size=3
)
_side = st.sampled_from([*NEIGHBOURS, *"a ,"])
_rows = st.lists(st.fixed_dictionaries({"left": _side, "right": _side, "to": _forms}), max_size=3)
_keys = st.sampled_from([*"aezāZΣ漢 ,.&'-!$%[]<|*", "al", "ze", ", ", "  ", "\u00a0", "\u0301"])
_words = st.sampled_from(["zeme", "Balta", "zaļa zeme", "labi labi labi", "οδος", "mājās"])
_style = st.fixed_dictionaries(
    {
        "pace": st.sampled_from([0, 1, 3, 100]),
        "redraw": st.booleans(),
        "habits": st.dictionaries(st.sampled_from(HABITS), _share),
    }
)
_cases = st.dictionaries(st.sampled_from(LETTER_CASES), _share)


def documents():
    return st.fixed_dictionaries(
        {
            "format": st.just(2),
            "endings": st.dictionaries(
                st.sampled_from(["!!!", " 😂", "ā", "."]), _share, max_size=3
            ),
            "letters": st.dictionaries(_keys, _forms | _rows, min_size=1),
            "words": st.dictionaries(_words, _forms),
            "styles": st.lists(_style, min_size=1, max_size=2),
            "capitals": st.dictionaries(st.sampled_from(WORD_KINDS), _cases),
        }
    )
