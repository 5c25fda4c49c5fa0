"""A block gives the matches that its fields give one by one, whichever way it is searched."""

import pytest
import regex
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from fastnoise.noise import spans
from fastnoise.noise.patterns import clues, tokens_of
from fastnoise.noise.spans import SpanFinder

SYNTAX = r"""
\A \Z \b \B \s \S \w \W \d \D \n \t \r \. \- \1 \x0a \u0101 \p{L} \P{L} \X \R \G \K (*SKIP) (?i)
[ab] [^a] [^]a] []a] [a\]] [\s-] [[:space:]] [^[:alpha:]] [[a] [\0-a]

( (?: (?= (?! (?<= (?<! (?> (?i: (?s: (?m: (?-i: (?P<hi> (?x: (?|

? * + *? +? ++ *+ {2} {0,1} {,2} {1,} {0} {e<=1}
"""
ATOMS, GROUPS, REPEATS = map(str.split, SYNTAX.split("\n\n"))
ATOMS += "aaaabbbāāA- .^$]}{\n\t"
PATTERNS = st.builds(
    str.__add__,
    st.sampled_from(["", "", "", "(?i)", "(?s)", "(?m)", "(?a)", "(?r)", "(?V1)"]),
    st.recursive(
        st.sampled_from(ATOMS),
        lambda inner: (
            st.lists(inner, min_size=2, max_size=4).map("".join)
            | st.builds("{}|{}".format, inner, inner)
            | st.builds("{}{})".format, st.sampled_from(GROUPS), inner)
            | st.builds(str.__add__, inner, st.sampled_from(REPEATS))
        ),
        max_leaves=6,
    ),
)
PIECES = [*(one.encode() for one in "aaabbāĀA- .]{1\t\r\n\n\u2028"), b"\r\n", b"\xff", b"\xc4"]
BLOCKS = st.lists(st.sampled_from(PIECES), max_size=40).map(lambda each: b"".join(each) + b"\n")


def field_by_field(pattern, block, column):
    def size(text):
        return len(text.encode(errors="surrogateescape"))

    found, at = [], 0
    for row in block.decode(errors="surrogateescape").split("\n"):
        line, start = row.removesuffix("\r"), at
        for number, field in enumerate(line.split("\t") if column else [line], bool(column)):
            for match in regex.finditer(pattern, field):
                if number == column and match.start() < match.end():
                    found.append([start + size(field[:end]) for end in match.span()])
            start += size(field) + 1
        at += size(row) + 1
    return [offset for span in sorted(found) for offset in span]


def assert_same_matches(pattern, block, column):
    for bytes_a_clue in (1, 10**9):  # by the clues wherever there are any, and nearly never
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(spans, "_BYTES_A_CLUE", bytes_a_clue)
            found = SpanFinder([pattern])(block, column, True, 0)
        assert list(found) == field_by_field(pattern, block, column)


def compiles(pattern):
    try:
        return regex.compile(pattern)
    except (regex.error, ValueError):
        return None


@pytest.mark.slow
@settings(max_examples=600)
@given(PATTERNS, BLOCKS, st.integers(0, 3))
def test_any_pattern_matches_in_a_block_as_in_each_field(pattern, block, column):
    assume(compiles(pattern))
    assert_same_matches(pattern, block, column)


@pytest.mark.parametrize("column", [0, 1, 2])
@pytest.mark.parametrize(
    "pattern",
    [
        r"^ā",
        r"a$",
        r"\Aa|b\Z",
        r"(?<!\s)a",
        r"b(?!\s)",
        r"(?<=\W)\w",
        r"<[^>]*>",
        r"(?s)a.+",
        r"\s+",
    ],
)
def test_anchors_and_look_arounds_stop_at_the_ends_of_a_field(pattern, column):
    assert_same_matches(pattern, "ā b\tā a\r\na <b\n> b\ta\n\na\t<a\t>b\r\r\n".encode(), column)


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        (r"\bRīg\w+", ["Rīg"]),
        (r"\w+ovs?", ["ov"]),
        (r"(Rīga|Cēsis)\b", ["Rīga", "Cēsis"]),
        (r"(?i)abc-\d+", ["-"]),
        (r"\[\[.*?\]\]", ["[["]),
        (r"(?!no)\d+|x", []),
    ],
)
def test_the_fixed_part_of_a_pattern_is_found(pattern, expected):
    assert clues(tokens_of(pattern)) == expected
