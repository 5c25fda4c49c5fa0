import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fastnoise import DataError, Edit, UsageError
from noise_cases import apply_edits, noiser, noisers, run_blocks

pytestmark = pytest.mark.core


def repaired(name, row, draws=60, **options):
    data = f"{row}\n".encode() * draws
    output = run_blocks(noiser(name, tokenized=True), data, **{"alignments": 3} | options)[0]
    return set(output.decode().removesuffix("\n").split("\n"))


@pytest.mark.parametrize(
    ("name", "row", "expected"),
    [
        ("remove-punctuation", "ja .\tyes .\t0-0 1-1", "ja\tyes .\t0-0"),
        ("remove-punctuation", ", ja\tyes\t1-0\r", "ja\tyes\t0-0\r"),
        ("remove-punctuation", "a,b c\tx y\t0-0 1-1\tid", "a b c\tx y\t0-0 1-0 2-1\tid"),
        ("add-comma", "einu į mišką\ta b c\t0-0 1-1 2-2", "einu , į mišką\ta b c\t0-0 2-1 3-2"),
        ("join-words", "a b\tx y\t0-0 1-0 1-1", "ab\tx y\t0-0 0-1"),
        ("split-words", "abc de\tx y\t1-0 0-1", "a bc de\tx y\t0-1 1-1 2-0"),
        ("latinize", "ā ē\tx y\t1-1  0-0", "a e\tx y\t1-1  0-0"),
        ("remove-punctuation", ", a,b\tx\t0-0 1-0", "a b\tx\t0-0 1-0"),
        ("add-comma", "a b\tx y\t", "a , b\tx y\t"),
    ],
)
def test_links_follow_their_tokens(name, row, expected):
    assert expected in repaired(name, row)


def test_the_links_may_come_first_and_the_second_sentence_may_get_the_noise():
    found = repaired("add-comma", "0-1 1-0\tx y\ta b", alignments=1, column=3)
    assert found == {"0-2 1-0\tx y\ta , b"}


@pytest.mark.parametrize(
    "links", ["0-0 1-0 2-0", "0-1", "0:0", "0-", "-0", "0-0-0", "a", "9" * 30 + "-0"]
)
def test_links_that_are_not_over_words_are_an_error(links):
    with pytest.raises(DataError, match=r"line 1: the alignment links .* words"):
        repaired("latinize", f"labdien\thello\t{links}")


@pytest.mark.parametrize(
    "options", [{"alignments": 4}, {"alignments": 1}, {"column": 3}, {"column": 0}]
)
def test_the_columns_must_exist_and_differ(options):
    with pytest.raises(UsageError):
        repaired("latinize", "a\tb\t0-0", **options)


WORDS = "zeme Balta jūra mamma ir , . - a,b (zaļa) &quot; 12 <b> ā\u00a0! …"
tokens = st.sampled_from(WORDS.split(" "))


@pytest.mark.slow
@settings(max_examples=1500)
@given(noisers(), st.lists(tokens, min_size=1, max_size=12), st.data())
def test_no_link_leaves_its_sentence_and_an_untouched_word_keeps_its_links(each, words, data):
    links = data.draw(st.sets(st.tuples(st.integers(0, len(words) - 1), st.integers(0, 2))))
    source = " ".join(words)
    row = f"{source}\tx y z\t{' '.join(f'{i}-{j}' for i, j in sorted(links))}"
    output, log, _ = run_blocks(each, f"{row}\n".encode(), alignments=3)
    records = [json.loads(line) for line in log.splitlines()]
    edits = [Edit(*map(record.get, Edit._fields)) for record in records]
    assert apply_edits(row, edits) + "\n" == output.decode()

    noisy, _, field = output.decode().rstrip("\n").split("\t")
    new_words = list(filter(None, noisy.split(" ")))
    new_links = {tuple(map(int, link.split("-"))) for link in field.split()}
    assert all(i < len(new_words) and j < 3 for i, j in new_links)
    start = 0
    for old, word in enumerate(words):
        stop = start + len(word)
        if not any(e.offset <= stop and start <= e.offset + len(e.before) for e in edits):
            head = apply_edits(source[:start], [e for e in edits if e.offset < start])
            new = len(list(filter(None, head.split(" "))))
            assert new_words[new] == word
            assert {j for i, j in new_links if i == new} == {j for i, j in links if i == old}
        start = stop + 1
