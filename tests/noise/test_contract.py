"""The checked build refuses a type that breaks src/noise/types/contract.pxd."""

import pytest

from fastnoise import Noiser
from fastnoise._core.noise import KINDS

pytestmark = [
    pytest.mark.core,
    pytest.mark.skipif("playback" not in KINDS, reason="runs in `make test-checked`"),
]
TEXT = "ā 19 b\x01c\tz"


def play(result, edits, text=TEXT):
    class Player(Noiser):
        def _member(self, name, weight, is_counted):
            return "made-up", "playback", weight, (result, edits)

    return Player("lv", "latinize")(text, 0, column=1)


def test_the_core_orders_the_edits_of_a_type_that_does_not():
    assert play(True, [(6, 7, b"B"), (0, 2, b"a")]) == "a 19 B\x01c\tz"


@pytest.mark.parametrize(
    ("rule", "result", "edits"),
    [
        (1, True, []),
        (1, False, [(0, 2, b"a")]),
        (1, 2, []),
        (2, True, [(10, 11, b"y")]),
        (2, True, [(0, 3, b"a"), (2, 3, b"")]),
        (3, True, [(1, 2, b"a")]),
        (3, True, [(6, 7, b"\xc4")]),
        (3, True, [(6, 7, b"b")]),
        (4, True, [(6, 7, b"\t")]),
        (4, True, [(7, 8, b"")]),
        (5, True, [(2, 4, b"")]),
        (5, True, [(4, 4, b",")]),
    ],
)
def test_a_broken_rule_is_named(rule, result, edits):
    with pytest.raises(AssertionError, match=f"made-up broke rule {rule}"):
        play(result, edits)


def test_a_type_may_not_empty_a_line():
    with pytest.raises(AssertionError, match="rule 6"):
        play(True, [(0, 1, b""), (2, 3, b" ")], "a b")
