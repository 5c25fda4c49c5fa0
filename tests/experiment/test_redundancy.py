from hypothesis import given
from hypothesis import strategies as st

from fastnoise.experiment.redundancy import cautions, redundant
from fastnoise.metrics.bootstrap import Comparison

WORSE = Comparison(-3, -4, -2, 0.001)


def rivals(names, **special):
    """`ab=...` is how b's system compares with a's own on noise a."""
    return {a: {b: special.get(a + b, WORSE) for b in names if b != a} for a in names}


def close(difference):
    return Comparison(difference, -1, 1, 0.4)


def test_a_type_that_needs_its_own_system_stays():
    assert redundant(rivals("abc")) == {}


def test_a_type_goes_when_another_system_is_as_good_or_better():
    assert redundant(rivals("abc", ac=close(-0.2), bc=Comparison(2, 1, 3, 0.001))) == {
        "a": "c",
        "b": "c",
    }


def test_of_two_types_that_cover_each_other_the_stronger_stays():
    assert redundant(rivals("ab", ab=close(-0.3), ba=close(0.1))) == {"b": "a"}


@given(st.dictionaries(st.text("abcde", min_size=2, max_size=2), st.floats(-1, 1).map(close)))
def test_every_dropped_type_is_covered_by_a_kept_one(special):
    dropped = redundant(rivals("abcde", **special))
    assert len(dropped) < 5
    assert all(name + cover in special and cover not in dropped for name, cover in dropped.items())


def test_a_type_dropped_without_beating_the_baseline_gets_a_caution():
    learnt = {"learnt": Comparison(2, 1, 3, 0.001)}
    assert cautions(learnt) == []
    (section,) = cautions({"worse": WORSE, **learnt, "unclear": close(0.5)})
    assert section.text.startswith("Training with worse, unclear did not")
