"""Several files, or a folder, give what one file with all their rows gives."""

from pathlib import Path

import pytest

from record_cases import read_records, write_records
from shard_cases import error_of, numbered

pytestmark = pytest.mark.usefixtures("in_tmp_path")
RECORDS = [{"t": a, "r": b} for a, b in zip(numbered("lv", 90), numbered("en", 90), strict=True)]
NOISE = ("--lang=lv", "--min-count=1")


def content(path):
    return read_records(path) if path.endswith("parquet") else Path(path).read_bytes()


@pytest.mark.slow
@pytest.mark.parametrize("suffix", ["tsv", "jsonl", "csv", "parquet"])
@pytest.mark.parametrize("form", ["two", "three", "folder", "list"])
def test_they_are_one_corpus_with_or_without_shards(run, suffix, form):
    cuts = [0, 40, 90] if form == "two" else [0, 1, 40, 90]
    names = [f"parts/{n}.{suffix}" for n in range(len(cuts) - 1)]
    for name, start, stop in zip(names, cuts, cuts[1:], strict=False):
        write_records(name, RECORDS[start:stop])
    write_records(f"whole.{suffix}", RECORDS)
    Path("list").write_text("\n".join(names))
    field = [] if suffix == "tsv" else ["--field=t"]
    inputs = {"folder": ["parts"], "list": ["list", "--file-list"]}.get(form, names)
    if suffix == "tsv" and form in ("two", "folder"):
        assert run("augment", *inputs, *NOISE, "-ob.tsv", check=False).returncode
        inputs = [*names, "--concat"]

    def both(command, *options, output=f"b.{suffix}"):
        own = [it for it in inputs if it != "--concat" or command in ("augment", "stream")]
        found = []
        for given in ([f"whole.{suffix}"], own):
            done = run(command, *given, *field, *options, *(["-o", output] if output else []))
            found.append(content(output) if output else done.stdout)
        assert found[0] == found[1]
        if command in ("augment", "lexicon"):
            for number in (3, 1, 2):
                run(command, *own, *field, *options, f"--shard={number}/3", "-o", command)
            run("merge", command, "-o", output)
            assert content(output) == found[0]

    both("augment", *NOISE)
    both("lexicon", *NOISE, output="words")
    both("noise", "--lang=lv", "--lexicon=words")
    both("stream", *NOISE, output=None)


@pytest.mark.parametrize("suffix", ["csv", "parquet", "tsv"])
def test_files_of_two_shapes_are_refused(run, suffix):
    write_records(f"a.{suffix}", RECORDS)
    write_records(f"b.{suffix}", [it | {"more": "x"} for it in RECORDS])
    how = "--concat" if suffix == "tsv" else "--field=t"
    done = run("augment", f"a.{suffix}", f"b.{suffix}", how, *NOISE, f"-oc.{suffix}", check=False)
    assert f"b.{suffix}" in error_of(done)
    assert not Path(f"c.{suffix}").exists()


def test_a_field_that_only_folder_names_hold_is_not_lost(run):
    write_records("parts/label=a/0.jsonl", RECORDS)
    done = run("augment", "parts", "--field=t", *NOISE, "-ob.jsonl", check=False)
    assert "'label'" in error_of(done, 2)


@pytest.mark.parametrize(
    ("command", "first", "second"),
    [
        ("augment", ["--tag-field=t"], []),
        ("augment", [], ["--tag-field=t"]),
        ("augment", ["--tag-field=t"], ["--tag-field=u"]),
        ("augment", ["--column=0"], []),
        ("lexicon", ["--format=csv", "--field=t"], ["--column=1"]),
        ("lexicon", ["--column=1"], ["--format=csv", "--field=t"]),
        ("lexicon", ["--format=csv", "--field=t"], ["--format=csv", "--field=r"]),
    ],
)
def test_shards_of_two_shapes_are_refused(run, command, first, second):
    write_records("a.tsv", [{"t": "t", "r": "r"}, *RECORDS])
    run(command, "a.tsv", *NOISE, *first, "--shard=1/2", "-oshards")
    done = run(command, "a.tsv", *NOISE, *second, "--shard=2/2", "-oshards", check=False)
    assert "other settings" in error_of(done)
