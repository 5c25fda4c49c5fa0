import multiprocessing
import pickle
import random
import warnings
from concurrent.futures import ThreadPoolExecutor
from itertools import islice, repeat

import numpy as np
import pytest
from hypothesis import assume, example, given, settings
from hypothesis import strategies as st

from fastnoise import DataError, FastnoiseWarning, Lexicon, Noiser, UsageError
from fastnoise._core.noise import TYPES
from fastnoise.corpus.io.lines import read_lines
from noise_cases import (
    LEXICON,
    SENTENCE,
    apply_edits,
    noiser,
    noisers,
    on_lesser_paths,
    sentences,
)
from support import EXAMPLES

pytestmark = pytest.mark.core


@pytest.mark.slow
@settings(max_examples=3000)
@given(noisers(), sentences, st.integers(0, 2**64 - 1))
def test_noise_is_its_edits_and_keeps_the_line_whole(each, text, index):
    noisy, edits = each(text, index), each.edits(text, index)
    assert apply_edits(text, edits) == noisy
    assert bool(noisy.strip()) == bool(text.strip())
    assert not any(set(edit.before + edit.after) & set("\t\n\r") for edit in edits)
    assert on_lesser_paths(lambda: each(text, index)) == [noisy] * 2


@pytest.mark.slow
@settings(max_examples=2000)
@given(noisers(), sentences, st.integers(0, 100))
@example(noiser("titlecase,add-comma=0.001", rate=0.001), "it’s l’eau", 0)
def test_noise_does_not_depend_on_what_follows_the_column(each, text, index):
    """Near the end of the text, the core cannot take its short cuts over 32 bytes."""
    assume(not text.endswith("\r"))
    rest = "\t" + "aa " * 30
    assert each(text + rest, index, column=1) == each(text, index) + rest


@given(noisers(), st.text(st.characters(), max_size=200))
def test_any_string_passes_even_with_lone_surrogates(each, text):
    assert apply_edits(text, each.edits(text, column=0)) == each(text, column=0)


@pytest.mark.parametrize("method", multiprocessing.get_all_start_methods())
def test_noise_differs_by_index_and_epoch_and_not_by_worker(method):
    epochs = [noiser("paper", epoch=epoch) for epoch in (0, 1)]
    expected = [each.batch([SENTENCE] * 100) for each in epochs]
    assert expected[0] != expected[1]
    assert len(set(expected[0])) > 20
    with multiprocessing.get_context(method).Pool(2) as pool:
        found = [pool.starmap(each, [(SENTENCE, index) for index in range(100)]) for each in epochs]
    assert found == expected


@pytest.mark.parametrize("protect", [(), ("zem.",)])
def test_threads_can_share_a_noiser(protect):
    each, lines = noiser(protect=protect), read_lines(EXAMPLES / "corpus.lv") * 100
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(each.batch, [lines] * 8)) == [each.batch(lines)] * 8


def test_a_noiser_pickles_whole_and_leaves_the_global_random_state_alone():
    before = random.getstate(), np.random.get_state()[1].tolist()
    each = Noiser("lv", "all,latinize=2.5", 7, epoch=3, lexicon=LEXICON, protect="a$", rate=0.3)
    twin = pickle.loads(pickle.dumps(each))
    assert twin.signature == each.signature
    assert twin.batch([SENTENCE] * 200) == each.batch([SENTENCE] * 200)
    assert (random.getstate(), np.random.get_state()[1].tolist()) == before


def test_one_string_a_batch_and_an_endless_iterable_agree():
    each = noiser()
    expected = [each(SENTENCE, index) for index in np.arange(5, 55)]
    assert each.batch(repeat(SENTENCE, 50), start=5) == expected
    assert list(islice(each.stream(repeat(SENTENCE), start=5), 50)) == expected
    assert each.batch([SENTENCE + "\r\n"] * 50, 5) == [line + "\r\n" for line in expected]


@pytest.mark.parametrize("lang", ["LV", "lav", "lv-LV", "lv_LV"])
def test_a_language_has_many_names(lang):
    assert Noiser(lang, "latinize").signature == Noiser("lv", "latinize").signature


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"lang": "xx"}, "a code that `fastnoise languages` lists"),
        ({"types": "latinise"}, "did you mean latinize.*permute-letters"),
        ({"types": "latinize=x"}, "weight of latinize"),
        ({"types": "latinize=-1"}, "weight of latinize"),
        ({"types": "latinize=nan"}, "weight of latinize"),
        ({"types": "latinize,latinize"}, "twice"),
        ({"types": "latinize=0"}, "No noise type"),
        ({"types": ""}, "No noise type"),
        ({"types": "sample-substitute"}, "fastnoise lexicon"),
        ({"types": "sample-substitute", "lexicon": Lexicon()}, "no words"),
        ({"lang": "en"}, "English has no latinize"),
        ({"seed": -1}, "seed"),
        ({"seed": 1.5}, "seed"),
        ({"epoch": 2**64}, "epoch"),
        ({"prob": 50}, "from 0 to 1"),
        ({"rate": float("nan")}, "up to 1"),
        ({"rate": 0.1}, "type that edits words"),
        ({"types": "delete-letters", "rate": 0.1, "edits_per_line": 2}, "not both"),
        ({"edits_per_line": 0}, "edits per line"),
    ],
)
def test_a_wrong_setting_is_refused_with_its_cure(arguments, message):
    with pytest.raises(UsageError, match=message):
        Noiser(**{"lang": "lv", "types": "latinize"} | arguments)


def test_wrong_text_is_refused():
    with pytest.raises(TypeError, match="not bytes"):
        noiser()(b"zeme")
    with pytest.raises(TypeError, match="several lines"):
        noiser().batch("zeme")
    with pytest.raises(DataError, match="too few"):
        noiser()("zeme", column=2)
    with pytest.raises(DataError, match="16 MiB"):
        noiser()("a" * (17 << 20))


def test_a_set_leaves_out_what_cannot_run_and_says_so():
    with pytest.warns(FastnoiseWarning, match="sample-substitute is left out"):
        each = Noiser("lv")
    assert len(each.mix) == 6
    with warnings.catch_warnings(action="error"):
        assert each.replace(epoch=1).mix == each.mix


def test_all_is_the_papers_ten_and_weights_are_relative():
    assert list(noiser("all").mix) == TYPES[:10]
    assert noiser("paper,latinize=0,UPPERCASE=2").mix["uppercase"] == 2
    assert "latinize" not in noiser("latinize=0,paper").mix
    spellings = [
        "uppercase=3,latinize",
        ["latinize=0.25", "uppercase=.75"],
        {"latinize": 2, "uppercase": 6},
    ]
    first, *others = (Noiser("lv", types).batch(["ā"] * 8000) for types in spellings)
    assert others == [first, first]
    assert first.count("Ā") == pytest.approx(6000, abs=150)


def test_each_setting_shows_in_the_signature():
    base = noiser("paper")
    changes = {
        "lang": "lt",
        "types": "paper,latinize=1.5",
        "seed": 2,
        "epoch": 1,
        "lexicon": Lexicon(["zeme"]),
        "tokenized": True,
        "protect": "a|b",
        "protection": False,
        "prob": 1,
        "rate": 0.1,
        "edits_per_line": 1,
    }
    others = [base.replace(**{name: value}) for name, value in changes.items()]
    others.append(base.replace(lang="lv", keyboard="lv-ergonomic"))
    assert len({each.signature for each in [base, *others]}) == len(others) + 1


@pytest.mark.parametrize(
    "changes",
    [
        {"lexicon": LEXICON},
        {"lang": "de"},
        {"keyboard": "lv-ergonomic"},
        {"lang": "lt", "lexicon": LEXICON, "seed": 4},
        {"types": "all"},
        {"always": "lowercase"},
    ],
)
@pytest.mark.parametrize("start", [{}, {"keyboard": "us"}, {"lang": "en", "lexicon": LEXICON}])
@pytest.mark.filterwarnings("ignore::fastnoise.FastnoiseWarning")
def test_replace_gives_what_the_constructor_gives(start, changes):
    arguments = {"lang": "lv"} | start
    each = pickle.loads(pickle.dumps(Noiser(**arguments).replace(epoch=1)))
    assert each.replace(**changes).signature == Noiser(**arguments | changes, epoch=1).signature


def test_replace_does_not_read_the_lexicon_again(tmp_path):
    LEXICON.save(tmp_path / "words")
    each = Noiser("lv", iter(["paper"]), lexicon=tmp_path / "words")
    (tmp_path / "words").unlink()
    assert each.replace(epoch=1).replace(epoch=0, types="all").signature == noiser("all").signature


def test_without_an_index_each_text_has_its_own_draws():
    lines = [f"Balta jūra {number}" for number in range(1000)]
    each = noiser("latinize", prob=0.5)
    assert 430 < sum(each(line) != line for line in lines) < 570
    assert [bool(each.edits(line)) for line in lines] == [each(line) != line for line in lines]
    for rest in ("\r\n", "\tthe target"):
        assert [each(line + rest, column=1) for line in lines] == [
            each(line) + rest for line in lines
        ]


@pytest.mark.parametrize(
    "numbers", [{"index": -1}, {"index": 2**64}, {"variant": -1}, {"column": -1}]
)
def test_a_number_out_of_range_is_our_own_error(numbers):
    for call in (noiser(), noiser().edits):
        with pytest.raises(UsageError, match=next(iter(numbers))):
            call(SENTENCE, **numbers)
    with pytest.raises(UsageError, match="index"):
        noiser().batch([SENTENCE], np.int64(-1))


@pytest.mark.parametrize("types", [[str.lower], str.lower, {str.lower: 1}, None, [b"paper"]])
def test_a_type_that_is_no_name_is_our_own_error(types):
    with pytest.raises(UsageError, match="by its name"):
        Noiser("lv", types)


@pytest.mark.parametrize("types", ["extended", "latinize"])
def test_a_rate_of_zero_changes_nothing(types):
    assert noiser(types, rate=0).batch([SENTENCE] * 100) == [SENTENCE] * 100


def test_a_long_batch_crosses_the_cores_chunks():
    lines = [SENTENCE] * 5000 + [SENTENCE * 3000] * 10
    each = noiser(protect="zem.")
    assert each.batch(iter(lines), 9) == [each(line, 9 + i) for i, line in enumerate(lines)]
