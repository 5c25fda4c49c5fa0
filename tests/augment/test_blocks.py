"""Properties of the compiled path from bytes to bytes."""

import json
from collections import defaultdict
from functools import partial

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fastnoise import DataError, Edit
from fastnoise._core.noise import TYPES
from noise_cases import apply_edits, noiser, noisers, on_lesser_paths, run_blocks, sentences

pytestmark = pytest.mark.core

START = b"zeme\n" * 60  # so that no random start passes for UTF-16, or for a byte-order mark
block_sizes = st.sampled_from([1, 7, 64, 512])
_odd_bytes = st.sampled_from(
    [b"\n", b"\t", b"\xc4", b"\xed\xa0\x80", b"\xf4\x90\x80\x80", b"\xe2\x80"]
)
any_bytes = st.lists(st.binary(max_size=8) | _odd_bytes | sentences.map(str.encode)).map(b"".join)


def rows_of(data):
    return data.removesuffix(b"\n").split(b"\n")


def is_utf8(row):
    return row.decode(errors="ignore").encode() == row


@pytest.mark.slow
@settings(max_examples=400)
@given(noisers(), any_bytes, block_sizes, st.sampled_from([1, 2, 5]))
def test_any_bytes_keep_their_lines_and_fields_however_the_work_is_cut(each, data, size, workers):
    data = START + data
    result = run_blocks(each, data, block_size=1 << 20, bad_lines="keep", column=0)
    rows, noisy = rows_of(data), rows_of(result[0])
    assert result[-1].bad == sum(not is_utf8(row) for row in rows)
    for index, (row, output) in enumerate(zip(rows, noisy, strict=True)):
        assert output == (each(row.decode(), index, column=0).encode() if is_utf8(row) else row)
        assert output.count(b"\t") == row.count(b"\t")
    cut = partial(run_blocks, each, data, block_size=size, workers=workers)
    assert on_lesser_paths(partial(cut, bad_lines="keep", column=0)) == [result] * 2


@pytest.mark.slow
@settings(max_examples=300)
@given(noisers(), st.lists(st.tuples(sentences, sentences)), st.sampled_from([1, 2]), block_sizes)
def test_the_input_and_the_edit_log_rebuild_the_output(each, pairs, column, size):
    rows = ["zeme\tland"] * 30 + ["\t".join(pair) for pair in pairs]
    data = "".join(f"{row}\n" for row in rows).encode()
    output, log, _ = run_blocks(each, data, block_size=size, clean=True, copies=2, column=column)
    edits = defaultdict(list)
    for record in map(json.loads, rows_of(log) if log else []):
        assert record.pop("format") == 1
        edits[record.pop("line"), record.pop("copy")].append(Edit(**record))
    rebuilt = [
        apply_edits(row, edits[n, copy]) for n, row in enumerate(rows, 1) for copy in range(3)
    ]
    assert output.decode() == "".join(f"{row}\n" for row in rebuilt)
    for index, row in enumerate(rows):
        assert edits[index + 1, 2] == each.edits(row, index, 1, column=column)


@pytest.mark.slow
@given(st.lists(st.tuples(any_bytes, any_bytes), max_size=6), block_sizes, st.sampled_from([1, 2]))
def test_bad_pairs_are_dropped_on_both_sides(pairs, size, outputs):
    pairs = [(b"zeme", b"land")] * 60 + [
        [side.replace(b"\n", b"") for side in pair] for pair in pairs
    ]
    sides = [b"".join(pair[side] + b"\n" for pair in pairs) for side in (0, 1)]
    good = [p for p in pairs if all(map(is_utf8, p)) and (outputs == 2 or b"\t" not in p[0] + p[1])]
    *files, _, counts = run_blocks(
        noiser(), *sides, block_size=size, outputs=outputs, clean=True, bad_lines="drop"
    )
    if outputs == 1:
        found = [row.split(b"\t") for row in rows_of(files[0])]
        good = [(source.removesuffix(b"\r"), target) for source, target in good]
    else:
        found = list(zip(*map(rows_of, files), strict=True))
    assert list(map(tuple, found[::2])) == list(map(tuple, good))
    assert [target for _, target in found[1::2]] == [target for _, target in good]
    assert counts.bad == len(pairs) - len(good)


def test_both_scanners_know_utf8_as_python_does():
    edges = [0x41, 0x7F, 0x80, 0x8F, 0x90, 0x9F, 0xA0, 0xBF, 0xC0, 0xC2, 0xE0, 0xF0]
    tails = [b"", b"\x80", b"\x80\x80", b"\x80\x80\x80", b"A\x80"]
    rows = [
        bytes([lead, next_]) + tail
        for lead in range(0x80, 256)
        for next_ in edges
        for tail in tails
    ]
    rows = [b"x" * (index % 67) + row for index, row in enumerate(rows)]
    expected = START + b"".join(row + b"\n" for row in rows if is_utf8(row))
    data = START + b"\n".join(rows)
    assert run_blocks(noiser(prob=0), data, block_size=1 << 20, bad_lines="drop")[0] == expected
    cut = partial(run_blocks, noiser(prob=0), data, block_size=4096, bad_lines="drop")
    assert [output[0] for output in on_lesser_paths(cut)] == [expected] * 2


@pytest.mark.parametrize("size", [1, 512, 1 << 20])
@pytest.mark.parametrize("workers", [1, 3])
def test_the_first_bad_row_is_the_one_named(size, workers):
    data = b"a\tb\tc\n" + b"zeme\tland\n" * 500 + b"\xff\tx\n" + b"zeme\n"
    with pytest.raises(DataError, match=r"line 1: expected 2 .* found 3"):
        run_blocks(noiser(), data, block_size=size, workers=workers)
    with pytest.raises(DataError, match=r"line 501: .*UTF-8"):
        run_blocks(noiser(), data[6:], block_size=size, workers=workers)


@pytest.mark.slow
@pytest.mark.parametrize(
    "unit",
    [
        "ā",
        "zeme ",
        "a.",
        "{",
        "<a ",
        "a@",
        "1-",
        "%(a",
        ", ",
        "\u0304",
        "&a",
        "www.",
        " ,",
        '" ',
        ":)",
        "`a",
        "](",
        "__source__",
        "a_",
        "a|",
        "/a",
        "会议",
        "#a",
        "\xad",
    ],
)
def test_a_line_of_one_repeated_piece_does_not_stall_any_type(unit):
    """In quadratic time, these megabytes would take hours."""
    line = "a" + unit * (500_000 // len(unit))
    for each in [
        *map(noiser, TYPES),
        noiser(rate=1),
        noiser(edits_per_line=1000),
        noiser(rate=1, tokenized=True),
    ]:
        assert each(line).strip()
