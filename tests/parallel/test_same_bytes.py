"""Shards in order are the unsharded output, however they are cut and wherever they run."""

import gzip
import json
import lzma
import os
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fastnoise.corpus import Options
from fastnoise.corpus.formats.text import Lines
from fastnoise.corpus.io.blocks import read_blocks
from fastnoise.corpus.io.source import Source
from fastnoise.parallel.shards.manifest import Input, stamp_of
from fastnoise.parallel.shards.plan import plan
from shard_cases import error_of, joined, manifest, numbered, shard_files, start, write_corpus
from slurm_cluster import queued, slurm, wait_until  # noqa: F401

LV = ("--lang", "lv")


@pytest.fixture
def corpus(tmp_path):
    return write_corpus(tmp_path, 1000)


def text_of(sources):
    blocks = list(read_blocks(sources))
    return [b"".join(block.parts[side] for block in blocks) for side in range(len(sources))]


@given(
    st.lists(
        st.lists(st.tuples(*[st.text("aā \r\ufeff", max_size=60)] * 2), max_size=12),
        min_size=1,
        max_size=3,
    ),
    st.integers(1, 9),
    st.sampled_from(["", ".gz"]),
    st.booleans(),
)
@pytest.mark.filterwarnings("ignore:.*only LF ends a line")
def test_pieces_cover_every_line_once_and_stay_parallel(
    tmp_path, files, count, suffix, last_newline
):
    groups = [[str(tmp_path / f"{n}.{side}{suffix}") for side in "st"] for n in range(len(files))]
    for paths, rows in zip(groups, files, strict=True):
        for side, path in enumerate(paths):
            data = "".join(f"{row[side]}.\n" for row in rows).encode()
            data = data if last_newline else data[:-1]
            with (gzip.open if suffix else open)(path, "wb") as file:
                file.write(data)
    inputs = [[Input(path, stamp_of(path)) for path in paths] for paths in groups]
    corpus = Lines([list(map(Source, paths)) for paths in groups], Options())
    shards = plan(corpus, inputs, count, lambda _: None)
    line, found = 0, [b"", b""]
    for piece in (piece for shard in shards for piece in shard.pieces):
        parts = text_of(
            [
                Source(path, *limits)
                for path, limits in zip(groups[piece.group], piece.ranges, strict=True)
            ]
        )
        assert (piece.first_line, piece.lines) == (line, parts[0].count(b"\n"))
        line += piece.lines
        found = [before + part for before, part in zip(found, parts, strict=True)]
    whole = [text_of(list(map(Source, paths))) for paths in groups]
    assert len(shards) == count
    assert found == [b"".join(sides) for sides in zip(*whole, strict=True)]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("saved", "lines"),
    [({}, 1000), ({"end": "\r\n", "start": "\ufeff", "last": ""}, 1000), ({}, 1)],
)
def test_augment_shards_are_the_unsharded_output(cli, tmp_path, saved, lines):
    base = ["augment", *write_corpus(tmp_path, lines, **saved), *LV, "--copies", 2]
    whole, parts = tmp_path / "whole", tmp_path / "parts"
    for output, more in ((whole, []), (parts, ["--shards", 3])):
        cli(*base, "-o", output, *more, "--stats", f"{output}.json", "--edits", f"{output}.jsonl")
    assert joined(parts, "shard-*.tsv") == whole.read_bytes()
    merged = tmp_path / "merged"
    cli("merge", parts, "-o", merged, "--stats", f"{merged}.json", "--edits", f"{merged}.jsonl")
    assert merged.read_bytes() == whole.read_bytes()

    def counts(output):
        stats = json.loads(output.with_suffix(".json").read_text())
        edits = output.with_suffix(".jsonl").read_bytes()
        return {key: value for key, value in stats.items() if "second" not in key}, edits

    assert counts(whole) == counts(parts) == counts(merged)


@pytest.mark.slow
def test_shards_are_of_about_equal_size(cli, corpus, tmp_path):
    cli("augment", *corpus, *LV, "--shards", 4, "-o", tmp_path / "out")
    sizes = [path.stat().st_size for path in shard_files(tmp_path / "out")]
    assert max(sizes) < 1.15 * min(sizes)


@pytest.mark.slow
def test_two_sides_are_merged_with_any_compression(cli, corpus, tmp_path):
    cli("augment", *corpus, *LV, "-o", tmp_path / "a.lv", "-o", tmp_path / "a.en")
    suffixes = ["--shard-suffix", "lv.gz", "--shard-suffix", ".en.zst"]
    cli("augment", *corpus, *LV, "--shards", 2, "-o", tmp_path / "out", *suffixes)
    cli("merge", tmp_path / "out", "-o", tmp_path / "b.lv.gz", "-o", tmp_path / "b.en.xz")
    assert gzip.decompress((tmp_path / "b.lv.gz").read_bytes()) == (tmp_path / "a.lv").read_bytes()
    assert lzma.decompress((tmp_path / "b.en.xz").read_bytes()) == (tmp_path / "a.en").read_bytes()
    assert "-o twice" in error_of(cli("merge", tmp_path / "out", "-o", "-", check=False), 2)


def write_lists(folder, source_lines, target_lines):
    for side, lines in (("lv", source_lines), ("en", target_lines)):
        paths = [folder / f"{n}.{side}{suffix}" for n, suffix in enumerate([".gz", "", ""])]
        for path, part in zip(paths, (lines[:600], [], lines[600:]), strict=True):
            data = "".join(f"{line}\n" for line in part).encode()
            path.write_bytes(gzip.compress(data) if path.suffix == ".gz" else data)
        (folder / f"list.{side}").write_text("".join(f"{path}\r\n\r\n" for path in paths))
    return [folder / "list.lv", folder / "list.en", "--file-list"]


@pytest.mark.slow
def test_a_list_of_files_is_read_as_one_corpus(cli, corpus, tmp_path):
    lists = write_lists(tmp_path, numbered("lv", 1000), numbered("en", 1000))
    cli("augment", *lists, *LV, "--shards", 3, "-o", tmp_path / "out")
    assert joined(tmp_path / "out") == cli("augment", *corpus, *LV, "-o", "-").stdout


@pytest.mark.slow
def test_a_bad_line_is_reported_by_its_own_file_and_line(cli, tmp_path):
    target = numbered("en", 1000)
    target[949] += "\t"
    lists = write_lists(tmp_path, numbered("lv", 1000), target)
    done = cli("augment", *lists, *LV, "--shards", 4, "-o", tmp_path / "out", check=False)
    assert "2.en, line 350: " in error_of(done)


@pytest.mark.slow
def test_single_shards_started_together_fill_one_folder(cli, corpus, tmp_path):
    base = ["augment", *corpus, *LV, "-o", tmp_path / "out", "--shard"]
    processes = [start(*base, shard) for shard in ("3/3", "1/3", "1/3")]
    assert [(process.communicate(), process.returncode)[1] for process in processes] == [0, 0, 0]
    assert "missing (2)" in error_of(cli("merge", tmp_path / "out", "-o", "-", check=False))
    cli(*base, "2/3")
    whole = cli("augment", *corpus, *LV, "-o", "-").stdout
    assert cli("merge", tmp_path / "out", "-o", "-").stdout == whole


@pytest.mark.slow
def test_lexicon_shards_add_up_before_the_threshold(cli, corpus, tmp_path):
    base = ["lexicon", corpus[0], corpus[1], *LV, "--min-count", 20]
    cli(*base, "--shards", 3, "-o", tmp_path / "out")
    whole = cli(*base, "-o", "-").stdout
    assert whole.count(b"\n") > 20
    assert cli("merge", tmp_path / "out", "-o", "-").stdout == whole
    fewer = cli("merge", tmp_path / "out", "-o", "-", "--min-count", 60).stdout
    assert fewer == cli(*base, "--min-count", 60, "-o", "-").stdout != whole


def test_lexicon_shards_keep_a_languages_own_capitals(cli, tmp_path):
    (tmp_path / "c").write_text("ILIK ılık İlik\n" * 50, "utf-8")
    cli("lexicon", tmp_path / "c", "--lang", "tr", "--shard", "1/1", "-o", tmp_path / "out")
    assert cli("merge", tmp_path / "out", "-o", "-").stdout.decode() == "ılık\t100\nilik\t50\n"


def test_a_counted_lexicon_is_kept_for_later_shards_and_mended(cli, corpus, tmp_path):
    base = ["augment", *corpus, *LV, "-o", tmp_path / "out", "--shard"]
    cli(*base, "1/3")
    (kept,) = (tmp_path / "out").glob(".lexicon*")
    inode = kept.stat().st_ino
    cli(*base, "2/3")
    assert kept.stat().st_ino == inode
    kept.write_text("zeme\t1\n")
    cli(*base, "3/3")
    assert joined(tmp_path / "out") == cli("augment", *corpus, *LV, "-o", "-").stdout


def test_all_shards_expect_the_fields_of_the_first_rows(cli, tmp_path):
    path = tmp_path / os.fsdecode(b"not UTF-8 \xe2.tsv" if sys.platform == "linux" else b"c.tsv")
    path.write_text("zaļa zeme\tgreen land\n" * 4000 + "zaļa\tzeme\tgreen land\n" * 4000, "utf-8")
    base = ["augment", path, *LV, "--bad-lines", "drop"]
    cli(*base, "--shard", "2/2", "-o", tmp_path / "out")
    cli(*base, "--shard", "1/2", "-o", tmp_path / "out")
    assert joined(tmp_path / "out") == cli(*base, "-o", "-").stdout
    assert joined(tmp_path / "out").count(b"\n") == 8000


@pytest.mark.slow
@pytest.mark.parametrize("options", [["--json", "--breakdown"], ["--sentence"]])
def test_ter_shards_give_the_unsharded_scores(cli, corpus, tmp_path, options):
    (tmp_path / "hyp").write_bytes(cli("noise", corpus[0], *LV).stdout)
    base = ["ter", tmp_path / "hyp", *corpus, *options]
    whole, sharded = cli(*base), cli(*base, "--shards", 3, "-o", tmp_path / "out")
    assert cli("merge", tmp_path / "out", "-o", "-").stdout == whole.stdout
    assert whole.stderr in sharded.stderr
    assert sharded.stdout == (b"" if "--sentence" in options else whole.stdout)


@pytest.mark.slow
@pytest.mark.parametrize(
    "change",
    [
        ["--seed", 2],
        ["--epoch", 1],
        ["--copies", 2],
        ["--types", "latinize"],
        ["--protect", "a+"],
        ["--bad-lines", "drop"],
        ["--shard", "1/3"],
        ["--shard-suffix", ".tsv.gz"],
    ],
)
def test_other_settings_are_refused(cli, corpus, tmp_path, change):
    base = ["augment", *corpus, *LV, "--shard", "1/2", "-o", tmp_path / "out"]
    cli(*base)
    before = manifest(tmp_path / "out"), joined(tmp_path / "out")
    assert "other settings" in error_of(cli(*base, *change, check=False))
    assert (manifest(tmp_path / "out"), joined(tmp_path / "out")) == before


@pytest.mark.parametrize(
    ("text", "problem"), [('{"format": 2}', "newer"), ('{"form', "damaged"), (None, "no manifest")]
)
def test_an_unreadable_manifest_is_explained(cli, tmp_path, text, problem):
    if text:
        (tmp_path / "manifest.json").write_text(text)
    assert problem in error_of(cli("merge", tmp_path, "-o", "-", check=False))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("arguments", "problem"),
    [
        (["--shard", "0/2", "-o", "out"], "I from 1 to N"),
        (["--shard", "1/2", "--shards", 2, "-o", "out"], "leave out --shards"),
        (["--shards", 2], "-o DIR"),
        (["--shards", 2, "-o", "c.lv"], "is a file"),
        (["--shards", 2, "-o", "out", "--gpus", 1], "needs --executor slurm"),
        (["--executor", "slurm"], "needs --shards"),
        (["-", "--shards", 2, "-o", "out"], "regular files as inputs"),
    ],
)
def test_wrong_options_are_usage_errors(cli, corpus, tmp_path, arguments, problem):
    done = cli("ter", *corpus, *arguments, cwd=tmp_path, check=False)
    assert problem in error_of(done, 2)
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("suffixes", [["../x"], ["lv", ".LV"], ["a", "b", "c"]])
def test_shard_files_stay_in_the_folder_and_apart(cli, corpus, tmp_path, suffixes):
    options = [f"--shard-suffix={suffix}" for suffix in suffixes]
    done = cli("augment", *corpus, *LV, "--shards", 2, "-o", tmp_path, *options, check=False)
    assert "give" in error_of(done, 2).lower()
    assert sorted(tmp_path.iterdir()) == sorted(corpus)


def test_merge_replaces_neither_a_shard_nor_an_input(cli, corpus, tmp_path):
    cli("augment", *corpus, *LV, "--shard", "1/1", "-o", tmp_path / "out")
    for path in (*shard_files(tmp_path / "out"), corpus[0]):
        assert "also an input" in error_of(
            cli("merge", tmp_path / "out", "-o", path, check=False), 2
        )


@pytest.mark.slow
@pytest.mark.usefixtures("slurm")
def test_a_slurm_array_survives_a_cancel_and_gives_the_local_bytes(cli, corpus, tmp_path):
    base = ["augment", *corpus, *LV, "--shards", 3]
    on_slurm = [*base, "-o", tmp_path / "slurm", "--executor", "slurm", "--partition", "main"]
    held = start(*on_slurm, "--slurm-option", "hold")
    subprocess.run(["scancel", wait_until(queued)[1]], check=True)
    errors = held.communicate(timeout=30)[1].decode()
    assert (held.returncode, "'shard 2/3'" in errors, "cancelled" in errors) == (1, True, True)
    wait_until(lambda: not queued())

    cli(*on_slurm, "--time", 5, "--memory", 1)
    cli(*base, "-o", tmp_path / "local")
    assert len(list((tmp_path / "slurm" / "slurm").glob("*_*.out"))) == 3
    assert joined(tmp_path / "slurm") == joined(tmp_path / "local")
