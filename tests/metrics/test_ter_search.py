"""Edit counts against sacreBLEU's, on real text and around each limit of the search."""

import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sacrebleu.metrics import lib_ter

import ter_cases as cases
from fastnoise import DataError, ter

pytestmark = pytest.mark.core


def text(numbers):
    return " ".join(f"w{number}" for number in numbers)


def assert_same(hypothesis, reference):
    rows = [(text(hypothesis), text(reference))]
    assert cases.actual(rows) == cases.expected(rows)


def damaged(generator, words, changes, vocabulary):
    words = list(words)
    for _ in range(changes):
        start = generator.randrange(len(words) + 1)
        span = slice(start, start + generator.choice([1, 1, 2, 3, 12]))
        phrase = words[span]
        words[span] = generator.choice([[], [generator.randrange(vocabulary)]])
        if generator.random() < 0.6:
            target = generator.randrange(len(words) + 1)
            words[target:target] = phrase
    return words


@pytest.mark.slow
@pytest.mark.parametrize("corpus", cases.CORPORA, ids=str)
def test_real_sentences(data, corpus):
    rows = cases.segments(data, corpus)[::50]
    assert cases.actual(rows) == cases.expected(rows)


@pytest.mark.parametrize("options", cases.SETTINGS, ids=str)
def test_real_sentences_under_every_setting(data, options):
    start = cases.SETTINGS.index(options)
    for corpus in (cases.CORPORA[2], cases.CORPORA[6], cases.CORPORA[-1]):
        rows = cases.segments(data, corpus)[start::400]
        assert cases.actual(rows, **options) == cases.expected(rows, **options)


@pytest.mark.slow
@pytest.mark.parametrize("fault", cases.FAULTS)
def test_real_paragraphs(data, fault):
    rows = list(cases.paragraphs(cases.segments(data, cases.CORPORA[0]), fault, 2, seed=fault))
    assert cases.actual(rows) == cases.expected(rows)


@settings(max_examples=300)
@given(st.lists(st.integers(0, 3), max_size=12), st.lists(st.integers(0, 3), max_size=12))
def test_tiny_vocabularies(hypothesis, reference):
    assert_same(hypothesis, reference)


@pytest.mark.slow
@pytest.mark.parametrize("length", [25, 50, 64, 128])
@settings(max_examples=8)
@given(offset=st.integers(-2, 2), vocabulary=st.sampled_from([8, 40, 1000]), seed=st.integers())
def test_lengths_around_the_band_and_the_machine_word(length, offset, vocabulary, seed):
    generator = random.Random(seed)
    reference = generator.choices(range(vocabulary), k=length + offset)
    assert_same(damaged(generator, reference, 3, vocabulary), reference)


@settings(max_examples=120)
@given(st.integers(1, 8), st.integers(20, 420), st.booleans(), st.integers())
def test_very_unequal_lengths(short, long, reference_is_long, seed):
    generator = random.Random(seed)
    pair = [generator.choices(range(long // 2), k=size) for size in (short, long)]
    assert_same(*(pair if reference_is_long else pair[::-1]))


@pytest.mark.slow
@pytest.mark.parametrize("extra", [23, 24, 25, 26])
@pytest.mark.parametrize("kept", [5, 30])
def test_a_best_path_along_the_edge_of_the_band(kept, extra):
    common, head, tail = range(kept), range(100, 100 + extra), range(200, 200 + extra)
    assert_same([*head, *common], [*common, *tail])
    assert_same([*common, *tail], [*head, *common])
    assert_same(common, [*head, *common])
    assert_same([*common, *tail], common)


@pytest.mark.slow
@pytest.mark.parametrize("jump", [49, 50, 51, 52])
@pytest.mark.parametrize("phrase", [1, 10, 11])
def test_the_longest_phrase_and_the_farthest_jump(phrase, jump):
    words = list(range(phrase + jump))
    assert_same(words[phrase:] + words[:phrase], words)
    assert_same(words, words[phrase:] + words[:phrase])


@pytest.mark.slow
@pytest.mark.parametrize(("seed", "other_cap"), [(487, 1001), (643, 999)])
def test_the_candidate_cap_to_the_very_candidate(monkeypatch, seed, other_cap):
    generator = random.Random(seed)
    rows = [tuple(text(generator.choices(range(2), k=30)) for _ in "hr")]
    capped = cases.expected(rows)
    assert cases.actual(rows) == capped
    monkeypatch.setattr(lib_ter, "_MAX_SHIFT_CANDIDATES", other_cap)
    assert cases.expected(rows) != capped


@settings(max_examples=150)
@given(st.lists(st.integers(0, 5), max_size=12), st.lists(st.integers(0, 5), max_size=12))
def test_the_breakdown_follows_sacrebleus_last_alignment(hypothesis, reference):
    distance = lib_ter.BeamEditDistance(reference)
    words, shifts = hypothesis, 0
    while (step := lib_ter._shift(words, reference, distance, 0))[0] > 0:
        words, shifts = step[1], shifts + 1
    trace = distance(words)[1]  # from hypothesis to reference, so "d" is an extra word
    result = ter([text(hypothesis)], [[text(reference)]])
    kinds = result.insertions, result.deletions, result.substitutions, result.shifts
    assert [kind[0] for kind in kinds] == [*map(trace.count, "dis"), shifts]


def test_one_segment_leaves_nothing_behind_for_the_next():
    generator = random.Random(2)
    sizes = [0, 1, 3, 20, 64, 65, 130, 400]
    rows = [
        tuple(text(generator.choices(range(30), k=generator.choice(sizes))) for _ in "hr")
        for _ in range(200)
    ]
    assert cases.actual(rows) == [cases.actual([row])[0] for row in rows]


@pytest.mark.parametrize(
    ("hypothesis", "reference", "edits", "score"),
    [
        ("a b", "a b c d", 2, 50),
        ("b c a c", "c c b", 2, 200 / 3),
        ("", "", 0, 0),
        ("a b c", "", 3, 100),
        ("", "a b", 2, 100),
        (text(range(20)), text(range(100)), 92, 92),
        ("the same " * 500, text(range(28)) + " the same", 998, 99800 / 30),
    ],
    ids=["short", "shift", "empty", "no reference", "no hypothesis", "band", "repetition"],
)
def test_inputs_that_break_other_tools(hypothesis, reference, edits, score):
    result = ter([hypothesis], [[reference]])
    assert result.edits[0] == edits == cases.expected([(hypothesis, reference)])[0][0]
    assert result.score == result.scores[0] == pytest.approx(score)


def test_a_segment_at_the_limit_is_scored_and_a_longer_one_refused():
    words = list(range(50_000))
    moved = [*words[:49_990], *words[49_993:], *words[49_990:49_993]]
    assert ter([text(moved)], [[text(words)]]).edits[0] == 1
    with pytest.raises(DataError, match=r"references\[0\], line 2: .* 50,000 words"):
        ter(["a", "b"], [["a", text([*words, 0])]])
