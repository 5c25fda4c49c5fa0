"""No output replaces what a run reads, and pipes neither hang nor leave half a result."""

import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from fastnoise import DataError, Lexicon, Noiser, UsageError
from fastnoise.augment import augment_files, noise_file
from shard_cases import error_of, write_corpus

RELEASED = Path(__file__).parent.parent / "released/fa937b4"
FASTNOISE = f"{shlex.quote(sys.executable)} -m fastnoise"
AUGMENT = f"{FASTNOISE} augment --lang lv --types latinize -q"
posix = pytest.mark.skipif(os.name != "posix", reason="needs FIFOs and bash")


@pytest.fixture(autouse=True)
def _in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("own.toml", "keys.toml", "lexicon.tsv", "corpus.lv", "corpus.en"):
        shutil.copy(RELEASED / name, name)
    Path("rules.toml").write_text("format = 1\n[letters]\na = { e = 0.5 }\n")


def shell(script):
    return subprocess.run(["bash", "-o", "pipefail", "-c", script], capture_output=True, timeout=90)


@pytest.mark.slow
@pytest.mark.parametrize(
    "command",
    [
        "lexicon corpus.lv --lang own.toml -o own.toml",
        "lexicon corpus.lv --lang own.toml -o keys.toml",
        "noise corpus.lv --lang lv --lexicon lexicon.tsv --edits lexicon.tsv",
        "noise corpus.lv --lang lv --types rules.toml -o rules.toml",
        "augment corpus.lv corpus.en --lang own.toml -o out --stats keys.toml",
        "augment corpus.lv corpus.en --lang own.toml -o out --shards 2 --stats keys.toml",
        "stream corpus.lv corpus.en --lang own.toml --stats keys.toml",
        "ter corpus.lv corpus.en -o ./corpus.en",
        "fit corpus.lv --lang own.toml -o keys.toml",
        "fit corpus.lv --clean corpus.en --lang lv -o new.toml --guesses corpus.en",
        "fit corpus.lv --clean corpus.lv --lang lv -o new.toml --lexicon lexicon.tsv"
        " --guesses lexicon.tsv",
        "evaluate corpus.lv --lang own.toml --export keys.toml",
        "evaluate corpus.lv --lang lv --system s=cat -oo --reference corpus.en --stats corpus.en",
    ],
)
def test_no_command_writes_over_a_file_that_it_reads(cli, command):
    before = {path: path.read_bytes() for path in Path().iterdir()}
    assert "is also an input" in error_of(cli(*command.split(), check=False), 2)
    assert before == {path: path.read_bytes() for path in before}


@pytest.mark.slow
def test_merge_spares_all_that_its_shards_were_made_from(cli):
    Path("list").write_text("corpus.lv\n")
    options = ("--lang=own.toml", "--lexicon=lexicon.tsv", "--shards=1", "--file-list")
    cli("augment", "list", *options, "-o", "shards")
    for name in ("list", "corpus.lv", "lexicon.tsv", "keys.toml", "shards/shard-0001.tsv"):
        assert "is also an input" in error_of(cli("merge", "shards", "-o", name, check=False), 2)


def test_no_library_call_writes_over_a_file_that_it_reads():
    noiser = Noiser("lv", lexicon="lexicon.tsv").replace(epoch=1)
    os.link("lexicon.tsv", "twin")
    for call in (
        lambda: noise_file(noiser, "corpus.lv", "lexicon.tsv"),
        lambda: augment_files(noiser, "corpus.lv", "out", edits="twin"),
        lambda: Lexicon.count("corpus.lv", "lv", min_count=1).save("corpus.lv"),
    ):
        with pytest.raises(UsageError, match="also an input"):
            call()


@pytest.mark.parametrize("name", ["new/", "new/.", "."])
def test_an_output_that_names_a_folder_is_refused(name):
    with pytest.raises(UsageError, match="folder"):
        noise_file(Noiser("lv", "latinize"), "corpus.lv", name)


@pytest.mark.parametrize("size", [0, 1_500_001, 10**8])
def test_an_input_that_changes_while_it_is_read_is_an_error(tmp_path, size):
    source, _ = write_corpus(tmp_path, 60_000)
    changes = iter([size])

    def change(_):
        for each in changes:
            os.truncate(source, each)

    with pytest.raises(DataError, match=r"changed while it was read|over the limit"):
        noise_file(Noiser("lv", "latinize"), source, "out", progress=change, workers=1)
    assert not Path("out").exists()


@posix
@pytest.mark.parametrize("outputs", ["-o out --edits - | head -1", "-o >(head -1) -o out"])
def test_a_closed_pipe_beside_a_file_is_a_failure(tmp_path, outputs):
    write_corpus(tmp_path, 60_000)
    Path("out").write_text("old")
    assert "out could not be finished" in error_of(shell(f"{AUGMENT} c.lv c.en {outputs}"))
    assert Path("out").read_text() == "old"


@pytest.mark.slow
@posix
@pytest.mark.parametrize("workers", [1, 2])
def test_one_program_can_feed_and_another_read_both_sides_through_fifos(tmp_path, workers):
    write_corpus(tmp_path, 100_000)
    split = """awk -F'\t' '{ print $2 > "b"; print $1 > "a" }'"""
    done = shell(
        f"mkfifo a b x y; paste c.lv c.en | {split} & paste y x >out & "
        f"{AUGMENT} a b -o x -o y --workers {workers} && wait && "
        f"{AUGMENT} c.lv c.en -o lv -o en && paste en lv | cmp - out"
    )
    assert done.returncode == 0, done.stderr


@pytest.mark.slow
@posix
@pytest.mark.parametrize("command", ["--help", "show jūra --lang lv", "languages ru", "fit -h"])
def test_any_encoding_of_the_terminal_and_a_closed_stdout_are_harmless(command):
    done = shell(f"PYTHONIOENCODING=cp1252 {FASTNOISE} {command} && {FASTNOISE} {command} >&-")
    assert (done.returncode, done.stderr) == (0, b"")


def test_a_repeated_option_is_joined_or_refused_but_never_lost(cli):
    both = cli("noise", "corpus.lv", "--lang=lv", "--types=latinize", "--types=add-comma")
    assert b"types:add-comma,latinize" in both.stderr
    assert "give it once" in error_of(cli("noise", "--lang=lv", "-oa", "-ob", check=False), 2)


def test_escape_codes_in_shown_text_stay_text(cli):
    shown = cli("show", "jūra \x1b[2J \x9b2J zeme", "--lang=lv").stdout.decode()
    assert "\\x1b[2J" in shown
    assert {"\x1b", "\x9b"}.isdisjoint(shown)


@pytest.mark.slow
@posix
def test_the_copies_of_a_long_line_need_no_more_memory_than_one():
    Path("long").write_text("ā b " * 1_000_000, "utf-8")
    code = (
        "import resource, subprocess, sys; subprocess.run(sys.argv[1], shell=True, check=True); "
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    command = f"{AUGMENT} long -o /dev/null --edits /dev/null --workers 1 --copies"
    one, many = (
        int(subprocess.check_output([sys.executable, "-c", code, f"{command} {n}"]))
        for n in (2, 12)
    )
    assert many < 1.5 * one


@pytest.mark.parametrize("refused", [False, True])
def test_a_file_that_leaves_the_cache_as_it_grows_is_whole(monkeypatch, refused):
    def refuse(*_):
        raise OSError("not on this file system")

    if refused:
        monkeypatch.setattr(os, "posix_fadvise", refuse, raising=False)
    Path("long.lv").write_bytes("zaļa zeme\n".encode() * 4_000_000)
    noise_file(Noiser("lv", types="latinize"), "long.lv", "noisy.lv")
    assert Path("noisy.lv").read_bytes().count(b"zala zeme\n") == 4_000_000
    assert Path("noisy.lv").stat().st_size == 40_000_000
