"""Markup, placeholders and amounts, and the promise that every protected span holds."""

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from fastnoise import DataError, Noiser, Rules
from fastnoise._core.noise import TYPES
from noise_cases import EVERY_TYPE, LEXICON, noiser
from rule_cases import documents

pytestmark = pytest.mark.core

# Model-written.
SPANS = [
    *r"""-$40 -US$40 $.50 -.5 −5 +5 £5-£10 40% 5€ %50 shop.co.jp bbc.co.uk/a,b a.or.th SHOP.CO.JP
    a.example.com:8080 a.tar.gz .NET .Net .com [NAME] [VĀRDS] [[ORDER_ID]] [first_name] [name] [b]
    [/b] [/zeme] [color=zaļa] *|FNAME|* *|IF:CITY=Rīga|* %NAME% ${zeme} #{zeme} %1 :D #jūra @zeme
    a@b.lv &amp; --force config.yaml eng_Latn <2lv> https://a.example/Ceļš?q=1 {zeme}""".split(),  # noqa: SIM905
    *("[FIRST NAME]", "[Your Name]", "[[zaļa, zeme]]", "<%= zaļa.zeme %>", "`cd zeme, jūra`"),
    *("<code>ls -l, jā</code>", "<PRE>zaļa, zeme</PRE>", "[code]zaļa, zeme[/code]"),
    *('<ph id="1">zaļa, zeme</ph>', '<xliff:g id="a">zaļa, zeme</xliff:g>'),
    '<span translate="no">Acme, <span>zaļa</span> zeme</span>',
    "<b class='big notranslate'>zaļa, zeme</b>",
    '<mrk mtype="protected">zaļa, zeme</mrk>',
    "Zaļā Zeme, SIA",
]


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("remove-punctuation", "On shop.co.jp now.", "On shop.co.jp now"),
        (
            "remove-punctuation",
            "Hi [NAME], see [[ORDER_ID]], *|FNAME|* and [b]this[/b] in .NET",
            "Hi [NAME] see [[ORDER_ID]] *|FNAME|* and [b]this[/b] in .NET",
        ),
        ("remove-punctuation", "The end [sic] [he said] [1] [A].", "The end sic he said 1 A"),
        ("uppercase", "Run <code>ls -l</code> now", "RUN <code>ls -l</code> NOW"),
        ("uppercase", "[spoiler]a[/spoiler] [url=http://a.lv]b c[/url]", None),
        ("uppercase", "the <code> is <ph/> <b>here</b>", "THE <code> IS <ph/> <b>HERE</b>"),
        ("uppercase", '<p translate="yes">a</p>', '<p translate="yes">A</p>'),
        ("lowercase", "See [FAQ](Help.md)", "see [faq](Help.md)"),
    ],
)
def test_markup_stays_and_prose_changes(name, text, expected):
    expected = expected or "[spoiler]A[/spoiler] [url=http://a.lv]B C[/url]"
    assert Noiser("en", name)(text, 0) == expected


def test_an_element_ends_with_its_field_and_its_line():
    shout = noiser("uppercase")
    assert shout.batch(["<code>a", "b</code>"]) == ["<code>A", "B</code>"]
    assert shout.batch(["<code>" * 20, "<code>a</code>"])[1] == "<code>a</code>"


@pytest.mark.parametrize("piece", ["<code>", "[a]", "[", "*|", "<a translate=no>", "a.co.", "-$1"])
def test_a_long_line_of_unclosed_markup_is_searched_in_linear_time(piece):
    """A quadratic search would meet the time limit of the tests."""
    assert noiser("uppercase")(f"{piece * 1_000_000} a", 0).endswith(" A")


def dropping(keys):
    return Rules({"format": 1, "letters": {key: {"": 1} for key in keys}})


@pytest.mark.parametrize("span", SPANS)
def test_rules_that_drop_every_sign_and_letter_leave_a_span(span):
    rules = dropping({*span.lower()} - {" "})
    assert span in Noiser("lv", rules, terms=SPANS[-1:])(f"Ir {span} jā", 0)


_prose = st.lists(
    st.sampled_from([*LEXICON, "Zeme,", "it's", "-", "(jā)", "漢字", "밥을"]), max_size=4
)
_doses = st.sampled_from([{}, {"edits_per_line": 9}])


@st.composite
def any_noiser(draw):
    try:
        rules = [Rules(draw(documents()), name) for name in ("a.toml", "b.toml")]
    except DataError:
        assume(False)
    types = draw(st.sampled_from([*TYPES, "robust", *rules[:1] * 20]))
    always = draw(st.sampled_from([(), rules[1]]))
    given = {"always": always, "lexicon": LEXICON, "terms": SPANS[-1:], **draw(_doses)}
    return Noiser(EVERY_TYPE, types, **given)


@pytest.mark.slow
@settings(max_examples=600)
@given(any_noiser(), _prose, _prose, st.sampled_from(["{}", "({})", "{},", "«{}»"]))
def test_every_span_holds_for_every_type_and_every_rules_file(each, before, after, frame):
    lines = [" ".join([*before, frame.format(span), *after]) for span in SPANS]
    for span, noisy in zip(SPANS, each.batch(lines), strict=True):
        assert span in noisy
