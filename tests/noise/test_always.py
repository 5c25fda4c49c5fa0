"""Types that every noisy line gets before the drawn one."""

import json
import pickle
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fastnoise import Noiser, Rules, UsageError
from fastnoise.augment.loop import noise_batch
from fastnoise.corpus import Options, open_corpus
from fastnoise.corpus.io.blocks import Block
from noise_cases import SENTENCE, apply_edits, noiser, on_lesser_paths, run_blocks, sentences
from rule_cases import BUSY

pytestmark = pytest.mark.core
RULES = Rules(BUSY)
CERTAIN = ["latinize", "phonetic-latinize", "lowercase", "uppercase", "titlecase"]
CERTAIN += ["remove-punctuation", "remove-final-punctuation", "remove-apostrophes"]
chains = st.lists(st.sampled_from(CERTAIN), min_size=1, max_size=4, unique=True).map(tuple)
doses = st.sampled_from([{}, {"edits_per_line": 5}, {"rate": 0.5}])


def test_no_diacritics_lower_case_and_a_typo():
    each = noiser("permute-letters", always="latinize,lowercase")
    assert set(each.batch(["Tā LĪST"] * 50)) == {"ta ilst", "ta lsit", "ta lits"}
    names = [edit.type for edit in each.edits("Tā LĪST", 0)]
    assert names == ["lowercase", "latinize", "latinize+lowercase+permute-letters"]


@pytest.mark.slow
@settings(max_examples=1500)
@given(chains, doses, sentences, st.integers(0, 99))
def test_the_result_is_that_of_one_run_after_another(chain, dose, text, index):
    each, expected = noiser(always=chain, protection=False, **dose), text
    for name in chain:
        expected = noiser(name, protection=False)(expected, 0)
    expected = noiser(protection=False, **dose)(expected, index)
    assert each(text, index) == expected
    assert apply_edits(text, each.edits(text, index)) == expected


@pytest.mark.slow
@settings(max_examples=500)
@given(chains, doses, sentences, sentences, st.integers(0, 99))
def test_protected_spans_stay_through_every_stage(chain, dose, before, after, index):
    kept = "Ķīļi, Žogs!"
    each = noiser(always=("mixed-latinize", *chain), protect=kept, **dose)
    assert kept in each(f"{before} {kept} {after}", index)


@pytest.mark.slow
@settings(max_examples=200)
@given(
    st.lists(sentences, min_size=1, max_size=80),
    st.sampled_from(["robust", "rules", "both"]),
    doses,
)
def test_a_log_never_changes_the_noise_or_its_counts(lines, kind, dose):
    types = {"robust": ("robust",), "rules": (RULES,), "both": ("robust", RULES)}[kind]
    each, text = noiser(types, **dose), "".join(f"{line}\n" for line in lines).encode()
    corpus = open_corpus("-", Options(column=0, tag_field="noise"))
    batch = corpus.from_block(Block(0, len(lines), (memoryview(text),)))
    plain, logged = (noise_batch(each, batch, False, range(1), log) for log in (False, True))
    assert (bytes(plain.parts[0]), plain.counts) == (bytes(logged.parts[0]), logged.counts)
    assert plain.counts.changed == len(
        {json.loads(it)["line"] for it in bytes(logged.log).splitlines()}
    )
    assert on_lesser_paths(lambda: each.batch(lines)) == [each.batch(lines)] * 2


def test_a_line_that_one_type_has_changed_back_counts_as_unchanged():
    each = noiser("add-diacritic", always="latinize")
    output, log, counts = run_blocks(each, "ffā\n".encode() * 5)
    assert (output.decode(), log, counts.changed) == ("ffā\n" * 5, b"", 0)


def test_a_line_that_prob_spares_gets_none_of_them():
    found = noiser("delete-letters", always="uppercase", prob=0.5).batch([SENTENCE] * 100)
    assert sum(line == SENTENCE for line in found) == sum(map(str.isupper, found)) == 50


def test_each_comes_by_its_own_chance_and_leaves_the_typo_as_it_was():
    lines = ["Tā LĪST"] * 4000
    found = noiser("permute-letters", always="latinize=0.5,lowercase=0.2").batch(lines)
    kinds = Counter((line.isascii(), line.islower()) for line in found)
    expected = {(True, True): 400, (True, False): 1600, (False, True): 400, (False, False): 1600}
    assert kinds == pytest.approx(expected, abs=100)
    plain = noiser("permute-letters", always="latinize,lowercase")
    assert noiser(always="latinize,lowercase", rate=0).batch(found) == plain.batch(lines)


def test_a_chance_of_one_is_the_bare_name_and_of_zero_is_nothing():
    assert noiser(always="latinize=1,lowercase=0").signature == noiser(always="latinize").signature
    assert "always:lowercase=0.25" in noiser(always="lowercase=0.25").signature


def test_with_a_rate_of_zero_they_act_alone():
    assert noiser(always="latinize,uppercase", rate=0)(SENTENCE) == "BALTA JURA, ZALA ZEME."


def test_a_corpus_gets_what_strings_get_and_its_log_and_links_hold():
    each = noiser("split-words", always="remove-punctuation,uppercase")
    rows = ["ā - zeme\tx y z\t0-0 1-1 2-2"] * 300
    output, log, _ = run_blocks(each, "\n".join([*rows, ""]).encode(), alignments=3)
    expected = [f"{text}\tx y z\t0-0 1-2 2-2" for text in each.batch(["ā - zeme"] * 300)]
    assert output.decode().splitlines() == expected
    logged = {json.loads(line)["type"] for line in log.splitlines()}
    assert logged == {"uppercase", "remove-punctuation", "uppercase+split-words", "alignments"}


@pytest.mark.parametrize(
    ("always", "message"),
    [
        ("delete-letters", "whole line"),
        ("paper", "whole line"),
        ("lowercase=2", "from 0 to 1"),
        ("lowercase,LOWERCASE", "twice"),
        ("latinize", "English has no latinize"),
    ],
)
def test_other_types_are_refused(always, message):
    with pytest.raises(UsageError, match=message):
        Noiser("en", "delete-letters", always=always)


def rules(name="chat.toml", **tables):
    return Rules({"format": 2, **tables}, name)


def test_a_rules_file_comes_whole_before_the_typo(tmp_path):
    chat = rules(
        words={"paldies": {"pāldies": 1}}, styles=[{"habits": {"uppercase": 1, "latinize": 1}}]
    )
    chat.save(tmp_path / "chat.toml")
    each = noiser("split-words", always=str(tmp_path / "chat.toml"))
    assert {it.replace(" ", "") for it in each.batch(["jā paldies"] * 20)} == {"JAPALDIES"}
    assert f"|always:chat.toml@{chat.digest}" in each.signature
    assert str(tmp_path / "chat.toml") in each.files
    (tmp_path / "chat.toml").unlink()
    assert pickle.loads(pickle.dumps(each.replace(epoch=0))).signature == each.signature


@settings(max_examples=200)
@given(sentences, st.integers(0, 99))
def test_rules_as_a_habit_and_as_the_type_give_true_edits(text, index):
    each = noiser(RULES, always=(RULES, "lowercase"))
    assert apply_edits(text, each.edits(text, index)) == each(text, index)


def test_a_rules_file_comes_by_its_chance():
    each = Noiser("lv", "delete-letters", always={rules(endings={"!": 1}): 0.25})
    assert sum(it.endswith("!") for it in each.batch(["zeme"] * 4000)) == pytest.approx(
        1000, abs=90
    )


def test_what_a_habit_writes_does_not_depend_on_the_other_lines():
    each = noiser("delete-letters", always=rules(endings={" 谢谢你们的帮助": 1}))
    assert each.batch(["a"] * 30 + ["汉字"])[:30] == each.batch(["a"] * 30)


def test_two_rules_files_of_one_name_are_refused():
    with pytest.raises(UsageError, match="Two rules files"):
        Noiser("lv", rules(endings={"!": 1}), always=rules(endings={"?": 1}))


@pytest.mark.parametrize(
    ("ending", "text", "expected"),
    [
        ("!!!", "Thanks.", "Thanks!!!"),
        ("!!!", "Really? \r\n", "Really?!!! \r\n"),
        (" 😂", "Thanks.", "Thanks. 😂"),
        ("😂", "See https://a.example", "See https://a.example 😂"),
        ("!!!", " ", " "),
    ],
)
def test_a_rule_adds_an_ending(ending, text, expected):
    assert Noiser("en", rules(endings={ending: 1}))(text, 0) == expected


def test_an_ending_is_a_token_of_tokenised_text_and_its_links_hold():
    each = Noiser("en", rules(endings={"!!!": 1}), tokenized=True)
    output, *_ = run_blocks(each, b"a b\tx y\t0-0 1-1\na .\tx .\t0-0 1-1\n", alignments=3)
    assert [row.split("\t")[0] for row in output.decode().splitlines()] == ["a b !!!", "a !!!"]
    assert output.startswith(b"a b !!!\tx y\t0-0 1-1")
    assert each("yes|F0", 0) == "yes|F0"
