"""noise, augment and show, as users run them."""

import bz2
import contextlib
import gzip
import json
import lzma
import os
import re
import select
import shutil
import signal
import subprocess
import sys
import unicodedata
from importlib import import_module

import pytest
from scipy.stats import chisquare

from fastnoise import Lexicon, Noiser
from fastnoise.corpus.io.codecs import find_codec
from fastnoise.corpus.io.lines import read_lines
from fastnoise.noise.languages import load_language
from fastnoise.noise.types import supported_types
from noise_cases import SENTENCE
from support import EXAMPLES, require

LATINIZE = ("--lang", "lv", "--types", "latinize")
COMMAND = [sys.executable, "-m", "fastnoise"]
posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals and limits")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


def write(**files):
    for name, content in files.items():
        with open(name, "wb") as file:
            file.write(content.encode() if isinstance(content, str) else content)


def refused(cli, *args, code=1, **options):
    """Run a command that must fail and leave no file, and return its message."""
    before = sorted(os.listdir())
    done = cli(*args, check=False, **options)
    assert (done.returncode, sorted(os.listdir())) == (code, before), done.stderr.decode()
    return done.stderr.decode()


def test_augment_doubles_a_real_corpus(cli, data, folder):
    source, target = (data / "lv-en-software" / f"train.{lang}" for lang in ("lv", "en"))
    done = cli(
        "augment", source, target, "--lang", "lv", "-o", "lv", "-o", "en", "--stats", "stats"
    )
    lv, en = ((folder / name).read_bytes().splitlines(keepends=True) for name in ("lv", "en"))
    assert b"".join(lv[::2]) == source.read_bytes()
    assert b"".join(en[::2]) == b"".join(en[1::2]) == target.read_bytes()
    noiser = Noiser("lv", lexicon=Lexicon.count(source, "lv"))
    assert read_lines("lv")[1::2] == noiser.batch(read_lines(source))

    stats = json.loads((folder / "stats").read_text())
    assert (stats["format"], stats["signature"]) == (1, noiser.signature)
    assert (stats["lines_in"], stats["lines_out"], len(stats["types"])) == (45_729, 91_458, 7)
    assert chisquare([each["drawn"] for each in stats["types"].values()]).pvalue > 1e-3
    changed = sum(clean != noisy for clean, noisy in zip(lv[::2], lv[1::2], strict=True))
    assert changed == stats["changed"] == sum(each["changed"] for each in stats["types"].values())
    assert not done.stdout
    assert b"45,729 lines in, 91,458 out" in done.stderr


@pytest.mark.slow
def test_one_file_gives_the_same_bytes_by_every_route(cli, data, folder):
    path, words = data / "ud" / "text.lv", data / "word-counts" / "lv_full.txt"
    noiser = Noiser("lv", lexicon=words, seed=5, epoch=2)
    expected = "".join(f"{line}\n" for line in noiser.batch(read_lines(path))).encode()
    options = ("noise", "--lang", "lv", "--lexicon", words, "--seed", 5, "--epoch", 2)
    write(**{"text.gz": gzip.compress(path.read_bytes(), 1)})
    assert cli(*options, path, "--workers", 1).stdout == expected
    assert cli(*options, "text.gz", "--workers", 8).stdout == expected
    assert cli(*options, stdin=path.read_bytes()).stdout == expected


@pytest.mark.slow
@pytest.mark.parametrize("suffix", ["gz", "xz", "bz2", "zst"])
def test_compressed_files_are_what_other_programs_read(cli, folder, suffix):
    text = "".join(f"zaļa zeme {number}\n" for number in range(150_000)).encode()
    cli("noise", *LATINIZE, "-o", f"out.{suffix}", "--workers", 2, stdin=text)
    expected = text.replace("ļ".encode(), b"l")
    assert cli("noise", *LATINIZE, f"out.{suffix}").stdout == expected
    if module := {"gz": gzip, "xz": lzma, "bz2": bz2}.get(suffix):
        assert module.decompress((folder / f"out.{suffix}").read_bytes()) == expected
    else:
        require(shutil.which("zstd"), "needs the zstd program")
        assert subprocess.check_output(["zstd", "-dc", "out.zst"]) == expected


@pytest.mark.slow
@pytest.mark.parametrize("suffix", ["gz", "xz", "bz2", "zst"])
@pytest.mark.parametrize("harm", ["truncated", "damaged", "empty", "plain"])
def test_a_broken_compressed_file_is_an_error(cli, suffix, harm):
    text = (EXAMPLES / "corpus.lv").read_bytes()
    whole = find_codec(f"in.{suffix}").compress(text)
    flipped = whole[:400] + bytes([whole[400] ^ 4]) + whole[401:]
    broken = {"truncated": whole[:-3], "damaged": flipped, "empty": b"", "plain": text}[harm]
    write(**{f"in.{suffix}": broken})
    assert f"in.{suffix}" in refused(cli, "noise", f"in.{suffix}", *LATINIZE, "-o", "out")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("text", "noisy"),
    [
        ("viens\rdivi\u2028trīs\u0085\r\n", "viens\rdivi\u2028tris\u0085\r\n"),
        ("\ufeffā\nē", "\ufeffa\ne\n"),
        ("\n\nā\n\n", "\n\na\n\n"),
        ("zaļa zeme\tgreen lānd\tid7\n", "zala zeme\tgreen lānd\tid7\n"),
        (f"ķēniņš {unicodedata.normalize('NFD', 'ķēniņš')}\n", "kenins kenins\n"),
        ("", ""),
    ],
)
def test_noise_keeps_the_records(cli, text, noisy):
    done = cli("noise", *LATINIZE, stdin=text.encode(), env=os.environ | {"LC_ALL": "C"})
    assert done.stdout.decode() == noisy


def test_augment_neither_repeats_a_byte_order_mark_nor_glues_the_last_line(cli, folder):
    write(lv="\ufeffā\r\nē", en="\ufeffx\r\ny")
    cli("augment", "lv", "en", *LATINIZE, "-o", "a", "-o", "b")
    assert (folder / "a").read_bytes().decode() == "\ufeffā\r\na\r\nē\ne\n"
    assert (folder / "b").read_bytes().decode() == "\ufeffx\r\nx\r\ny\ny\n"
    joined = cli("augment", "lv", "en", *LATINIZE, "-o", "-", "--copies", 2).stdout.decode()
    assert joined == "\ufeffā\tx\r\na\tx\r\na\tx\r\nē\ty\ne\ty\ne\ty\n"


def test_lines_that_cannot_change_are_counted(cli):
    done = cli(
        "noise",
        "--lang",
        "lv",
        "--types",
        "delete-letters",
        "-o",
        "out",
        "--stats",
        "-",
        stdin=b"\n   \n12 : 7\nzeme\n",
    )
    stats = json.loads(done.stdout)
    assert (stats["unchanged"], stats["types"]) == (
        3,
        {"delete-letters": {"drawn": 4, "changed": 1}},
    )


@pytest.mark.parametrize("types", ["paper", "latinize"])
def test_text_in_another_language_gets_a_warning(cli, types):
    done = cli(
        "noise",
        "--lang",
        "lv",
        "--types",
        types,
        "-q",
        stdin="Белое море, зелёная земля.\n".encode() * 30,
    )
    assert b"almost nothing could be changed" in done.stderr


def test_noise_says_what_it_leaves_out_for_lack_of_a_lexicon(cli):
    assert b"sample-substitute is left out" in cli("noise", "--lang", "lv", stdin=b"zeme\n").stderr
    assert "--lexicon" in refused(
        cli, "noise", "--lang", "lv", "--types", "sample-substitute", code=2
    )


def test_unequal_files_are_an_error_with_both_counts(cli):
    write(lv="a\nb\nc\n", en="a\nb\nc\nd\n")
    assert "lv has 3, en has 4" in refused(
        cli, "augment", "lv", "en", *LATINIZE, "-o", "a", "-o", "b"
    )


def test_blank_lines_at_the_end_are_named_as_the_cause(cli):
    write(lv="a\nb\n \r\n\n", en="a\nb\n")
    assert "lv has 4 with blank lines at its end, en has 2" in refused(cli, "ter", "lv", "en")


@pytest.mark.slow
@pytest.mark.parametrize(
    "command",
    [("noise", *LATINIZE), ("ter", "lv"), ("lexicon", "--lang=lv", "--min-count=1", "-o-")],
)
@pytest.mark.parametrize(
    ("text", "warned"), [("ā\rb\r", True), ("ā\rb\r\n", False), ("ā\r", False)]
)
def test_a_file_with_only_cr_line_ends_gets_a_warning(cli, command, text, warned):
    write(lv=text)
    assert (b"only LF ends a line" in cli(*command, "lv").stderr) == warned


@pytest.mark.slow
@pytest.mark.parametrize("row", ["ā", "ā\tb\tc", ""])
@pytest.mark.parametrize("command", ["noise", "augment"])
def test_a_row_with_the_wrong_fields_fails_or_is_kept_or_dropped(cli, command, row):
    write(tsv=f"ē\tx\n{row}\nē\ty\n")
    problem = "expected 2 tab-separated columns" if row else "the row is blank"
    assert f"tsv, line 2: {problem}" in refused(cli, command, "tsv", *LATINIZE, "-o", "out")
    times = 1 + (command == "augment")
    for policy, count in [("keep", times), ("drop", 0)]:
        done = cli(command, "tsv", *LATINIZE, "-o", "-", "--bad-lines", policy)
        rows = done.stdout.decode().splitlines()
        assert (rows.count(row), len(rows)) == (count, 2 * times + count)
        assert b"bad lines were" in done.stderr


@pytest.mark.parametrize("policy", ["fail", "keep"])
@pytest.mark.parametrize("side", ["lv", "en"])
def test_a_tab_in_a_sentence_never_shifts_a_column(cli, side, policy):
    write(**{"lv": "a\nb\n", "en": "a\nb\n", side: "a\nb\tc\n"})
    message = refused(cli, "augment", "lv", "en", *LATINIZE, "-o", "out", "--bad-lines", policy)
    assert f"{side}, line 2: a tab" in message


@pytest.mark.slow
@pytest.mark.parametrize(
    ("encoding", "line"), [("cp1257", 2), ("utf-16", 1), ("utf-16-le", 1), ("utf-16-be", 1)]
)
@pytest.mark.parametrize("command", ["noise", "augment", "lexicon"])
def test_other_encodings_are_refused(cli, command, encoding, line):
    write(text=f"zeme\n{SENTENCE}\n".encode(encoding))
    message = refused(cli, command, "text", "--lang", "lv", "-o", "out")
    assert f"text, line {line}:" in message
    assert "must be UTF-8" in message


@pytest.mark.slow
@pytest.mark.parametrize(
    "options",
    [
        ("-o", "in"),
        ("-o", "./link"),
        ("-o", "words"),
        ("-o", "a", "--stats", "a"),
        ("-o", "a", "--edits", "in"),
    ],
)
@pytest.mark.parametrize("command", ["noise", "augment"])
def test_no_output_overwrites_an_input(cli, folder, command, options):
    write(**{"in": "ā\n", "words": "zeme\n"})
    os.link("in", "link")
    assert "is also" in refused(
        cli, command, "in", *LATINIZE, "--lexicon", "words", *options, code=2
    )
    assert (read_lines("in"), read_lines("words")) == (["ā"], ["zeme"])


@posix
def test_a_full_disk_leaves_the_earlier_output(cli):
    import resource

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))

    write(lv="ā\n" * 10, en=("x" * 1000 + "\n") * 10, a="old\n", b="old\n")
    message = refused(cli, "augment", "lv", "en", *LATINIZE, "-o", "a", "-o", "b", preexec_fn=limit)
    assert "b: cannot be written" in message
    assert read_lines("a") == read_lines("b") == ["old"]


def test_a_line_of_16_mib_works_and_a_longer_one_is_refused(cli):
    line = "zaļa zem".encode().ljust(16) * (1 << 20)
    assert (
        cli("noise", *LATINIZE, stdin=line + b"\r\n").stdout
        == line.replace("ļ".encode(), b"l") + b"\r\n"
    )
    assert "line 2: the line is over the limit of 16 MiB" in refused(
        cli, "noise", *LATINIZE, "-o", "out", stdin=b"a\n" + line + b"a\n"
    )


def test_an_endless_line_is_refused_without_being_read():
    with subprocess.Popen(
        [*COMMAND, "noise", *LATINIZE], stdin=subprocess.PIPE, stderr=subprocess.PIPE, bufsize=0
    ) as process:
        sent = 0
        with contextlib.suppress(OSError):
            while sent < 1 << 30:
                sent += process.stdin.write(b"a" * (1 << 20))
        assert b"limit of 16 MiB" in process.stderr.read()
    assert (process.returncode, sent < 64 << 20) == (1, True)


@posix
@pytest.mark.parametrize("workers", ["1", "2"])
def test_a_closed_pipe_ends_the_command_quietly(workers):
    write(text=f"{SENTENCE}\n" * 500_000)
    command = [*COMMAND, "noise", "text", *LATINIZE, "--workers", workers]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.readline()
        process.stdout.close()
        assert process.stderr.read() == b""
    assert process.returncode == 0


@pytest.mark.slow
@posix
@pytest.mark.parametrize("workers", ["1", "2"])
@pytest.mark.parametrize(("name", "code"), [("SIGINT", 130), ("SIGTERM", 143)])
def test_an_interrupt_leaves_no_file(workers, name, code):
    command = [*COMMAND, "noise", *LATINIZE, "-o", "out", "--workers", workers]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stderr=subprocess.PIPE, bufsize=0
    ) as process:
        process.stdin.write(b"zeme\n" * 1_000_000)
        process.send_signal(getattr(signal, name))
        assert process.wait(60) == code
    assert os.listdir() == []


@posix
def test_a_terminal_gets_a_progress_bar():
    import pty

    terminal, other_end = pty.openpty()
    command = [*COMMAND, "noise", *LATINIZE, "-o", os.devnull]
    environment = os.environ | {"TERM": "xterm"}
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stderr=other_end, env=environment
    ) as process:
        shown = b""
        while b"Adding noise" not in shown:
            process.stdin.write(b"zeme\n" * 100_000)
            if select.select([terminal], [], [], 0.05)[0]:
                shown += os.read(terminal, 1 << 16)
    assert process.returncode == 0


def test_noise_starts_without_the_heavy_libraries(cli):
    done = cli(
        "noise", *LATINIZE, stdin=b"zeme\n", env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}
    )
    loaded = {line.split("|")[-1].strip() for line in done.stderr.decode().splitlines()}
    assert "click" in loaded
    assert loaded.isdisjoint({"numpy", "sacrebleu", "rich", "regex", "jinja2"})


def test_show_has_a_row_for_each_type(cli):
    rows = dict(
        row.split(maxsplit=1)
        for row in cli("show", SENTENCE, "--lang", "lv").stdout.decode().splitlines()
    )
    assert list(rows) == supported_types(load_language("lv"))
    assert b"\ntransliterate " in cli("show", "Привет", "--lang", "ru").stdout
    assert rows["latinize"] == "Balta jura, zala zeme.  [ū→u] [ļ→l]"
    assert rows["sample-substitute"] == "(needs --lexicon)"


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
@pytest.mark.parametrize("command", [("languages",), ("show", SENTENCE, *LATINIZE)])
def test_a_failed_write_to_stdout_is_one_error_with_exit_1(command):
    with open("/dev/full", "wb") as full:
        done = subprocess.run([*COMMAND, *command], stdout=full, stderr=subprocess.PIPE)
    assert (done.returncode, done.stderr) == (1, b"Error: No space left on device.\n")


@pytest.mark.parametrize("name", ["noise", "augment", "stream", "evaluate"])
def test_help_has_the_common_options_first_and_every_option_once(cli, name):
    text = cli(name, "--help").stdout
    text = text.decode() if isinstance(text, bytes) else text
    listed = re.findall(r"^  (?:-\w, )?(--[\w-]+)", text.partition("Common options:")[2], re.M)
    options = import_module(f"fastnoise.cli.{name}").command.params
    names = {max(each.opts, key=len) for each in options if each.param_type_name == "option"}
    assert sorted(listed) == sorted(names | {"--debug", "--help"})
    assert text.index("  --lang ") < text.index("More noise options:") < text.index("  --epoch ")
