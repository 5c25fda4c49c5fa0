"""`fastnoise.ter`, and `TER` beside the class that it replaces."""

import pickle

import numpy as np
import pytest
import sacrebleu

import fastnoise
from fastnoise import TER, DataError, FastnoiseWarning, UsageError, ter

HYPOTHESES = ["The cat sat on a mat.", "It rains today", "", "b c a c", "Anna's book, 3.5-fold."]
REFERENCES = [
    ["A cat sat on the mat.", "Today it rains", "Nothing", "c c b", "The book is Anna's."],
    ["The cat is on a mat", "It is raining", "", "c b", "Anna's book is 3.5 times as long"],
    ["On the mat sat a cat.", None, "No", None, "Her book"],
]


def fields(score):
    return score.name, score.score, score.num_edits, score.ref_length, str(score)


def without_version(signature):
    return signature.rpartition("|")[0]


@pytest.mark.parametrize("count", [1, 2, 3])
@pytest.mark.parametrize("options", [(), (True, False, True, True), (False, True)])
def test_the_class_gives_sacrebleus_fields_and_signature(count, options):
    ours, theirs = TER(*options), sacrebleu.TER(*options)
    for method, arguments in [
        ("corpus_score", (HYPOTHESES, REFERENCES[:count])),
        ("sentence_score", (HYPOTHESES[1], [each[1] for each in REFERENCES[:count]])),
    ]:
        assert fields(getattr(ours, method)(*arguments)) == fields(
            getattr(theirs, method)(*arguments)
        )
        for short in (False, True):
            signatures = (metric.get_signature().format(short) for metric in (ours, theirs))
            assert len(set(map(without_version, signatures))) == 1
    assert str(ours.get_signature()).endswith(f"|version:fastnoise-{fastnoise.__version__}")


@pytest.mark.parametrize("n_bootstrap", [1, 200])
@pytest.mark.parametrize(
    "style",
    [
        {},
        {"width": 1, "score_only": True},
        {"signature": "a:b"},
        {"signature": "a:b", "is_json": 1},
    ],
)
def test_scores_are_formatted_as_sacrebleus(style, n_bootstrap):
    metrics = TER(references=REFERENCES), sacrebleu.TER(references=REFERENCES)
    ours, theirs = (metric.corpus_score(HYPOTHESES, None, n_bootstrap) for metric in metrics)
    assert ours.format(**style) == theirs.format(**style)
    assert len({without_version(str(metric.get_signature())) for metric in metrics}) == 1


def test_the_class_pickles():
    metric = pickle.loads(pickle.dumps(TER(references=[["a b"]])))
    assert metric.corpus_score(["a"]).score == 50


def test_the_pooled_score_and_the_sentence_mean_are_apart():
    nine = "a b c d e f g h i"
    result = ter(["x", nine], [["y", nine]])
    assert (result.score, result.sentence_mean) == (10, 50)
    assert result.edits.tolist() == [1, 0]
    assert result.ref_lengths.tolist() == [1, 9]
    assert result.scores.tolist() == [100, 0]


def test_any_iterable_and_any_number_of_workers_give_the_same_counts():
    hypotheses = ["a b " * (k % 7) + "c" * (k % 900) for k in range(5000)]
    references = ["b a " * (k % 5) for k in range(5000)]
    one = ter(hypotheses, [references], workers=1)
    many = ter(iter(hypotheses), np.array([references]), workers=3)
    assert one.edits.tolist() == many.edits.tolist()
    assert one.edits[-1] == sacrebleu.sentence_ter(hypotheses[-1], references[-1:]).num_edits


def test_no_segments_give_empty_arrays():
    result = ter([], [[]])
    assert (result.score, result.sentence_mean, result.edits.shape) == (0, 0, (0,))


def test_asian_support_alone_warns():
    with pytest.warns(FastnoiseWarning, match="normalized"):
        assert ter(["你好世界"], [["你好朋友"]], asian_support=True).score == 100
    assert ter(["你好世界"], [["你好朋友"]], asian_support=True, normalized=True).score == 50


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: ter(["a", "b"], [["a"]]), DataError, r"has 2 segments but references\[0\] has 1"),
        (lambda: ter(["a"], [["a"], ["a", "b"]]), DataError, r"references\[1\] has 2"),
        (lambda: ter(["a"], ["a"]), TypeError, "list of lists"),
        (lambda: ter("a", [["a"]]), TypeError, "list of strings"),
        (lambda: ter(["a", None], [["a", "b"]]), TypeError, r"hypotheses\[1\] is None"),
        (lambda: ter(["a"], [[b"a"]]), TypeError, r"references\[0\]\[0\]"),
        (lambda: ter(["a"], []), UsageError, "at least one"),
        (lambda: ter(["a"], [["a"]], workers=0), UsageError, "workers"),
        (lambda: ter(["a", "b"], [["a", None]]), DataError, "line 2: every reference is None"),
        (lambda: ter(["a"] * 3000 + ["\udcff"], [["a"] * 3001]), DataError, "line 3001: .*UTF-8"),
        (lambda: TER().sentence_score("a", "a"), TypeError, "list of strings"),
        (lambda: TER().sentence_score("a", [None]), UsageError, "at least one"),
        (lambda: TER().corpus_score(["a"], None), UsageError, "no references"),
        (lambda: TER().get_signature(), ValueError, "number of references"),
    ],
)
def test_wrong_arguments_are_named(call, error, message):
    with pytest.raises(error, match=message):
        call()


@pytest.mark.parametrize("kind", ["bs", "ar"])
def test_sacrebleus_paired_test_takes_the_class(kind):
    from sacrebleu.metrics import TER as Theirs
    from sacrebleu.significance import PairedTest

    references = [[f"the cat sat on {n}" for n in range(30)]]
    systems = [(str(k), [f"the cat on {n % k}" for n in range(30)]) for k in (25, 28)]
    ours, theirs = (
        PairedTest(systems, {"TER": each(references=references)}, None, kind, 100)()[1]["TER"]
        for each in (TER, Theirs)
    )
    assert [(it.score, it.p_value) for it in ours] == [(it.score, it.p_value) for it in theirs]
