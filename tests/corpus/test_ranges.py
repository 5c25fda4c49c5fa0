"""Plain files that several threads read and write, each in its own byte ranges."""

import os
import threading
import time
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fastnoise import DataError
from fastnoise.corpus.io.blocks import LINE_LIMIT, read_blocks
from fastnoise.corpus.io.source import Source
from fastnoise.corpus.io.threads import in_background

pytestmark = [
    pytest.mark.usefixtures("in_tmp_path"),
    pytest.mark.skipif(not hasattr(os, "preadv"), reason="this system reads files in turn"),
]
_sizes = st.lists(st.tuples(*[st.sampled_from([0, 1, 7, 300, 5000, 40_000])] * 2), min_size=1)


@pytest.mark.slow
@pytest.mark.core
@given(_sizes, st.sampled_from([512, 20_000, 70_000]), st.booleans(), st.booleans())
def test_ranges_give_the_lines_of_both_files_in_step(sizes, block_size, has_mark, has_end):
    texts = [
        b"".join(b"%d%s\n" % (n, b"x" * row[side]) for n, row in enumerate(sizes))
        for side in (0, 1)
    ]
    for name, text in zip("ab", texts, strict=True):
        Path(name).write_bytes(b"\xef\xbb\xbf" * has_mark + text[: None if has_end else -1])
    heard = []
    sources = [Source("a"), Source("b")]
    blocks = list(read_blocks(sources, block_size=block_size, progress=heard.append, workers=3))
    assert [b"".join(block.parts[side] for block in blocks) for side in (0, 1)] == texts
    for block in blocks:
        for part in map(bytes, block.parts):
            assert part.startswith(b"%d" % block.first_line)
            assert part.count(b"\n") == block.lines
    assert blocks[0].marks == (b"\xef\xbb\xbf" * has_mark,) * 2
    assert sum(heard) == os.path.getsize("a") + os.path.getsize("b")


@pytest.mark.parametrize("size", [100, 200_000])
def test_a_file_that_shrinks_or_grows_meanwhile_is_refused(size):
    Path("a").write_bytes(b"line\n" * 20_000)
    blocks = read_blocks([Source("a")], block_size=512, workers=2)
    next(blocks)
    os.truncate("a", size)
    with pytest.raises(DataError, match="changed while it was read"):
        list(blocks)


def test_a_line_over_the_limit_is_named():
    Path("a").write_bytes(b"a\n" * 5 + b"x" * LINE_LIMIT + b"\r\n" + b"x" * LINE_LIMIT + b"x\nb\n")
    with pytest.raises(DataError, match="line 7: the line is over the limit"):
        list(read_blocks([Source("a")], workers=2))


@pytest.mark.slow
@pytest.mark.parametrize("room", [5_000_000, 35_999_999])
def test_a_disk_that_fills_under_several_writers_leaves_the_earlier_output(cli, room):
    import resource

    Path("in").write_bytes(b"zeme zeme\n" * 1_800_000)
    Path("out").write_text("old\n")
    arguments = ["augment", "in", "--lang=lv", "--types=latinize", "-oout", "--workers=4"]
    done = cli(
        *arguments,
        check=False,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)),
    )
    assert (done.returncode, b"out: cannot be written" in done.stderr) == (1, True)
    assert (Path("out").read_text(), sorted(os.listdir())) == ("old\n", ["in", "out"])


def test_no_write_outlives_a_failed_run():
    finished = threading.Event()

    def run():
        with in_background(2) as start:
            start([lambda: time.sleep(0.05), finished.set])
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run()
    assert finished.is_set()
