"""A stream is checked against augment, which writes the same lines in order."""

import gzip
import json
import os
import pickle
import subprocess
from collections import Counter
from itertools import islice, pairwise
from zlib import crc32

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fastnoise import DataError, Noiser, UsageError
from fastnoise.augment import augment_files
from fastnoise.augment.stream import Stream
from shard_cases import error_of, start, write_corpus

pytestmark = pytest.mark.core

TYPES = "permute-letters,confuse-letters"  # which change every line
LV = ("--lang", "lv", "--types", TYPES)
NOISER = Noiser("lv", TYPES)
PAIRS = 30_000  # six windows of the smallest buffer


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    return write_corpus(tmp_path_factory.mktemp("corpus"), PAIRS)


def lines_of(inputs, noiser=NOISER, **options):
    stream = Stream(noiser, inputs, **{"buffer_mb": 1} | options)
    return b"".join(stream.blocks()).split(b"\n")[:-1]


def augmented(inputs, folder, noiser=NOISER, **options):
    augment_files(noiser, inputs, folder / "augmented.tsv", **options)
    return (folder / "augmented.tsv").read_bytes().split(b"\n")[:-1]


def number(line):
    return int(line.split()[-1])


def test_each_epoch_holds_the_lines_of_augment_in_a_new_order(corpus, tmp_path):
    lines = lines_of(corpus, NOISER.replace(epoch=4), epochs=2)
    epochs = lines[: 2 * PAIRS], lines[2 * PAIRS :]
    for epoch, found in enumerate(epochs, 4):
        assert sorted(found) == sorted(augmented(corpus, tmp_path, NOISER.replace(epoch=epoch)))
    assert sum(number(a) == number(b) for a, b in zip(*epochs, strict=True)) < 20
    assert lines_of(corpus, NOISER.replace(epoch=5)) == epochs[1]


def test_without_the_shuffle_it_is_augment(corpus, tmp_path):
    assert lines_of(corpus, shuffle=False) == augmented(corpus, tmp_path)


def test_the_order_of_a_seed_never_changes(tmp_path):
    (tmp_path / "numbers").write_text("".join(f"{n}\n" for n in range(100_000)))
    stream = Stream(NOISER, tmp_path / "numbers", noisy_share=0.3, buffer_mb=1, epochs=2)
    assert crc32(b"".join(stream.blocks())) == 2263887363
    assert lines_of(tmp_path / "numbers", NOISER.replace(seed=2)) != lines_of(tmp_path / "numbers")


@pytest.mark.slow
@pytest.mark.parametrize("share", [0, 0.01, 0.3, 0.75, 1])
def test_the_noisy_share_is_exact_and_its_choice_is_fresh(corpus, tmp_path, share):
    clean = set(augmented(corpus, tmp_path)[::2])
    lines = lines_of(corpus, noisy_share=share, epochs=2)
    choices = []
    for epoch in (lines[: len(lines) // 2], lines[len(lines) // 2 :]):
        kinds = [[number(line) for line in epoch if (line in clean) == kind] for kind in (1, 0)]
        assert len(kinds[1]) == pytest.approx(share * len(epoch), abs=0.002 * len(epoch))
        rare, common = sorted(kinds, key=len)
        assert len(epoch) == round(PAIRS / max(share, 1 - share))
        assert set(common) == set(range(PAIRS))
        choices.append(set(rare))
    assert share in (0, 1) or len(choices[0] & choices[1]) < 0.5 * len(choices[0])


@pytest.mark.slow
def test_a_corpus_sorted_by_domain_is_mixed_throughout(tmp_path):
    """Ten domains, in a corpus twenty times the buffer."""
    size = 220_000
    (tmp_path / "c").write_text("".join(f"vārds {'ā' * 10}\t{n}\n" for n in range(size)), "utf-8")
    numbers = list(map(number, lines_of(tmp_path / "c")))
    for at in range(0, len(numbers), 2000):
        domains = Counter(10 * n // size for n in numbers[at : at + 2000])
        assert len(domains) == 10
        assert max(domains.values()) < 500
    assert sum(abs(a - b) <= 1 for a, b in pairwise(numbers)) < len(numbers) / 1000


@pytest.fixture(scope="module")
def three_epochs(corpus):
    return lines_of(corpus, epochs=3, noisy_share=0.4)


@pytest.mark.slow
@settings(max_examples=12)
@given(st.integers(0, 3), st.sampled_from([-1, 0, 1]) | st.integers(0, 50_000))
def test_a_restart_gives_the_same_bytes(corpus, three_epochs, epoch, offset):
    position = max(0, epoch * 50_000 + offset)
    assert lines_of(corpus, epochs=3, noisy_share=0.4, start=position) == three_epochs[position:]


def test_a_restart_does_not_make_the_epochs_before_it(corpus):
    far = Stream(NOISER, corpus, epochs=None, start=10**9 * 2 * PAIRS + 5)
    near = Stream(NOISER.replace(epoch=10**9), corpus)
    assert list(islice(far, 3)) == list(islice(near, 5, 8))


@pytest.mark.slow
def test_the_lines_depend_on_neither_workers_nor_how_the_text_is_saved(cli, corpus, tmp_path):
    expected = b"".join(Stream(NOISER, corpus, buffer_mb=1, workers=1).blocks())
    (tmp_path / "c.lv.gz").write_bytes(gzip.compress(corpus[0].read_bytes(), 1))
    options = [*LV, "--buffer", 1, "--workers", 3]
    piped = cli("stream", tmp_path / "c.lv.gz", "-", *options, stdin=corpus[1].read_bytes())
    assert piped.stdout == expected
    windows = write_corpus(tmp_path, PAIRS, end="\r\n", start="\ufeff", last="")
    assert cli("stream", *windows, *options).stdout.replace(b"\r\n", b"\n") == expected
    (tmp_path / "c.tsv").write_bytes(b"\n".join(augmented(corpus, tmp_path)[::2]))
    assert cli("stream", tmp_path / "c.tsv", *options).stdout == expected


def test_iterating_gives_fields_and_can_be_repeated(tmp_path):
    (tmp_path / "c.tsv").write_bytes("zaļa\u2028zeme\tgreen\rland\tid7\r\n".encode())
    stream = Stream(Noiser("lv", "latinize"), tmp_path / "c.tsv", shuffle=False)
    rows = [(source, "green\rland", "id7") for source in ("zaļa\u2028zeme", "zala\u2028zeme")]
    assert list(stream) == list(stream) == list(pickle.loads(pickle.dumps(stream))) == rows


def test_the_column_and_its_alignments_are_those_of_augment(cli, tmp_path):
    (tmp_path / "c.tsv").write_text("yes .\tjā , labi .\t0-0 1-3\n" * 50, "utf-8")
    options = ["--lang", "lv", "--types", "remove-punctuation", "--column", 2, "--alignments", 3]
    streamed = cli("stream", tmp_path / "c.tsv", *options).stdout.splitlines()
    whole = cli("augment", tmp_path / "c.tsv", *options, "-o", "-").stdout.splitlines()
    assert sorted(streamed) == sorted(whole)
    assert len(set(whole)) == 2


@pytest.fixture
def spoilt(corpus, tmp_path):
    rows = corpus[0].read_bytes().split(b"\n")
    for at in (*range(20_000, 20_300), PAIRS - 1):  # whole chunks, and the very last line
        rows[at] += b"\xff"
    (tmp_path / "bad.lv").write_bytes(b"\n".join(rows))
    return [tmp_path / "bad.lv", corpus[1]]


def test_a_bad_line_stops_the_stream_before_its_first_line(cli, spoilt):
    done = cli("stream", *spoilt, *LV, "--buffer", 1, check=False)
    assert "bad.lv, line 20001: " in error_of(done)
    assert not done.stdout


@pytest.mark.slow
@pytest.mark.parametrize("policy", ["keep", "drop"])
def test_bad_lines_are_passed_or_dropped_as_in_augment(spoilt, tmp_path, policy):
    assert sorted(lines_of(spoilt, bad_lines=policy)) == sorted(
        augmented(spoilt, tmp_path, bad_lines=policy)
    )
    options = {"bad_lines": policy, "noisy_share": 0.2, "epochs": 2}
    assert lines_of(spoilt, start=50_000, **options) == lines_of(spoilt, **options)[50_000:]


def test_an_empty_corpus_is_an_error_and_no_endless_silence(cli, tmp_path):
    (tmp_path / "empty").touch()
    done = cli("stream", tmp_path / "empty", *LV, "--epochs", "endless", check=False)
    assert "no lines to stream" in error_of(done)


def test_an_input_that_changes_stops_the_stream(tmp_path):
    inputs = write_corpus(tmp_path, 10)
    blocks = Stream(NOISER, inputs, epochs=None).blocks()
    next(blocks)
    os.truncate(inputs[1], 20)
    with pytest.raises(DataError, match=r"c\.en: the file changed"):
        next(blocks)


def test_a_closed_pipe_ends_an_endless_stream_quietly_with_its_stats(corpus, tmp_path):
    options = [*LV, "--epochs", "endless", "--stats", tmp_path / "stats.json"]
    with start("stream", *corpus, *options, stdout=subprocess.PIPE) as process:
        assert len(list(islice(process.stdout, 5 * PAIRS))) == 5 * PAIRS
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)
    stats = json.loads((tmp_path / "stats.json").read_text())
    assert stats["lines_out"] >= 5 * PAIRS
    assert (stats["signature"], stats["settings"]["epochs"]) == (NOISER.signature, None)


def test_the_lexicon_is_counted_as_for_augment(cli, corpus):
    options = [*corpus, "--lang", "lv", "--seed", 7, "--epoch", 2]
    streamed = cli("stream", *options, "--no-shuffle")
    assert streamed.stdout == cli("augment", *options, "-o", "-").stdout
    assert b"sample-substitute" in streamed.stderr


@pytest.mark.parametrize(
    "wrong",
    [
        {"epochs": 0},
        {"noisy_share": 1.5},
        {"noisy_share": float("nan")},
        {"start": -1},
        {"buffer_mb": 0},
        {"column": 2},
        {"bad_lines": "skip"},
    ],
)
def test_wrong_settings_are_refused_at_once(wrong):
    with pytest.raises(UsageError):
        Stream(NOISER, ["no.lv", "no.en"], **wrong)


def test_a_start_past_the_end_is_pointed_out(cli, corpus):
    done = cli("stream", *corpus, *LV, "--start", 2 * PAIRS, "--quiet")
    assert (done.stdout, b"past the last epoch" in done.stderr) == (b"", True)
