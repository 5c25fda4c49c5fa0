"""The core's entry for strings that lie end to end, with their offsets."""

import json
from array import array
from itertools import accumulate, pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fastnoise import DataError
from noise_cases import SENTENCE, noiser, noisers, run_blocks, sentences

pytestmark = pytest.mark.core


def noise_values(each, texts, indices=None, width="i", log=False):
    encoded = [text if isinstance(text, bytes) else text.encode() for text in texts]
    offsets = array(width, accumulate(map(len, encoded), initial=3))  # as in a sliced array
    data, offsets, types, edits, _ = each._values(
        b"\xff\xff\xff" + b"".join(encoded), offsets, 0, indices, 0, 0, log
    )
    assert offsets.format == width
    return [str(data[a:b], "utf-8") for a, b in pairwise(offsets)], list(types), bytes(edits)


@pytest.mark.slow
@settings(max_examples=300)
@given(noisers(), st.lists(sentences, min_size=1, max_size=8), st.sampled_from("iq"))
def test_values_get_the_noise_and_the_log_of_a_files_lines(each, texts, width):
    texts = [f"{text}." for text in ["", *texts]] * 40  # no carriage return ends a line
    output, log, _ = run_blocks(each, "\n".join([*texts, ""]).encode())
    noisy, types, edits = noise_values(each, texts, None, width, log=True)
    assert noisy == output.decode().split("\n")[:-1]
    assert edits == log
    assert [bool(found) for found in types] == [a != b for a, b in zip(texts, noisy, strict=True)]


def test_each_value_can_have_its_own_index():
    indices = [7, 2**64 - 1, 7, 0, 12345]
    noisy, _, log = noise_values(noiser(), [SENTENCE] * 5, array("Q", indices), log=True)
    assert noisy == [noiser()(SENTENCE, index) for index in indices]
    assert json.loads(log.splitlines()[0])["line"] == 8


def test_a_tab_or_line_feed_in_a_value_is_white_space_and_stays():
    noisy, *_ = noise_values(noiser("latinize"), ["ā\tē\nī\r\n", "", "\n", "ū"])
    assert noisy == ["a\te\ni\r\n", "", "\n", "u"]
    assert noise_values(noiser(), []) == ([], [], b"")


@pytest.mark.parametrize("values", [[b"a", b"\xff"], [b"\xc4", b"\x81"], [b"\xed\xa0\x80"]])
def test_values_must_each_be_utf8(values):
    with pytest.raises(DataError, match="not UTF-8"):
        noise_values(noiser(), values)


@pytest.mark.parametrize("offsets", [[0, 5], [2, 1], [-1, 2], [9], []])
def test_offsets_outside_the_data_are_refused(offsets):
    with pytest.raises(ValueError, match="offsets"):
        noiser()._values(b"zeme", array("i", offsets), 0, None, 0, 0, False)
