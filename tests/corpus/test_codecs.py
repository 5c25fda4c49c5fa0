"""Every codec reads all streams and fails on damage, as the format's own program does."""

import random
import shutil
import subprocess

import pytest

from fastnoise import DataError
from fastnoise.corpus.io.blocks import read_blocks
from fastnoise.corpus.io.codecs import find_codec
from fastnoise.corpus.io.source import Source
from shard_cases import numbered
from support import require

PROGRAMS = {".gz": "gzip", ".zst": "zstd", ".xz": "xz", ".bz2": "bzip2"}
LINES = [f"{line}\n".encode() for line in numbered("lv", 300)]
PARTS = [b"".join(LINES[start : start + 100]) for start in (0, 100, 200)]


def run(suffix, data, *options):
    require(shutil.which(PROGRAMS[suffix]), f"needs the program {PROGRAMS[suffix]}")
    return subprocess.run([PROGRAMS[suffix], "-c", *options], input=data, capture_output=True)


def ours(path, data, workers=1):
    """The text, or None for a refusal."""
    path.write_bytes(data)
    try:
        return b"".join(it.parts[0] for it in read_blocks([Source(path)], workers=workers))
    except DataError:
        return None


@pytest.mark.slow
@pytest.mark.parametrize("writer", ["ours", "theirs"])
@pytest.mark.parametrize("suffix", PROGRAMS)
def test_a_flipped_or_cut_file_never_passes_for_another_text(tmp_path, suffix, writer):
    path, chance = tmp_path / f"text{suffix}", random.Random(suffix)
    streams = [
        find_codec(path).compress(part) if writer == "ours" else run(suffix, part).stdout
        for part in PARTS
    ]
    whole, borders = b"".join(streams), [len(streams[0]), len(streams[0] + streams[1])]
    assert ours(path, whole) == ours(path, whole, 2) == run(suffix, whole, "-d").stdout
    near = [border + step for border in (0, *borders, len(whole) - 12) for step in range(12)]
    for at in near + chance.sample(range(len(whole)), 40):
        flipped = bytearray(whole)
        flipped[at] ^= 1 << chance.randrange(8)
        found = ours(path, flipped, 1 + at % 2)
        assert found in (None, b"".join(PARTS)), at
        if found is None and at not in near:
            assert run(suffix, flipped, "-d").returncode, at
        if at not in borders:
            assert ours(path, whole[:at], 1 + at % 2) is None, at


@pytest.mark.parametrize("zeros", [3, 4, 8, 1 << 18])
def test_padding_between_xz_streams_is_read_as_xz_reads_it(tmp_path, zeros):
    data = bytes(zeros).join(run(".xz", part).stdout for part in PARTS) + bytes(zeros)
    theirs = run(".xz", data, "-d")
    assert ours(tmp_path / "a.xz", data) == (None if theirs.returncode else theirs.stdout)


@pytest.mark.parametrize("suffix", PROGRAMS)
def test_text_after_the_last_stream_is_not_dropped_in_silence(tmp_path, suffix):
    assert ours(tmp_path / f"a{suffix}", run(suffix, PARTS[0]).stdout + PARTS[1]) is None


def test_zstd_with_its_longest_window_is_read(tmp_path):
    assert ours(tmp_path / "a.zst", run(".zst", PARTS[0], "--long=31").stdout) == PARTS[0]
