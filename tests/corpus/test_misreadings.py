"""Inputs that could be misread with exit 0 are read right, or refused with their cause."""

import errno
import json
import re
import threading
from pathlib import Path

import pytest

from fastnoise import FastnoiseError, Noiser, UsageError
from fastnoise.augment import augment_files, noise_file
from fastnoise.corpus.io import output
from record_cases import read_field, write_records
from shard_cases import error_of

pytestmark = pytest.mark.usefixtures("in_tmp_path")
SUBTITLES = "1\n00:00:01,000 --> 00:00:03,500\nHello, my friend.\n"
FILES = {
    "p.tsv": "hyp\tref\nthe cat sat\ta dog ran\n",
    "k.en": "the cat sat\n",
    "de.tsv": "Guten Tag\tGood day\tde\n",
    "fr.tsv": "Bonjour\tHello\tfr\n",
    "later.jsonl": '{"t": "a"}\n{"t": "b", "noise": 1}\n',
    "lacking.jsonl": '{"t": "the cat sat"}\n{"u": "b"}\n{"t": "a dog ran"}\n',
    "cut.jsonl": '{"t":"Guten Morgen \\ud83d"}\n',
    "a.srt": SUBTITLES,
    "a.VTT": "WEBVTT\n\n" + SUBTITLES.replace(",", "."),
    "subtitles.txt": SUBTITLES,
    "aligner.txt": "Hello there , friend ||| Sveiks , draugs\n",
    "links.jsonl": '{"t": "a b c", "u": "x y z", "links": "0-0 1-1 2-2"}\n',
    "glossary.txt": "cat\n",
    "dotted.toml": "".join(f"{n}{'.a' * 9000} = 1\n" for n in range(12)),
    "nested.toml": "a = " + "[\n" * 50_000 + "]\n" * 50_000,
    "english.toml": 'format = 1\nlanguage = "en"\n[words]\nyou = { u = 0.5 }\n',
    "six.tsv": "".join(f"see you\t{code}\n" for code in ("en", "de", "fr", "lv")),
}


@pytest.fixture(autouse=True)
def _files(in_tmp_path):
    for name, text in FILES.items():
        Path(name).write_text(text, "utf-8")


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("ter p.tsv p.tsv --field hyp --reference-field ref", "--format csv"),
        ("evaluate k.en --lang en --reference-field fr --export x", "as text"),
        ("evaluate k.en --lang en --reference k.en --reference-field fr --export x", "as text"),
        ("noise later.jsonl --lang en --field t --tag-field noise", "Line 2 .* 'noise' already"),
        ("noise cut.jsonl --lang de --field t", "unpaired surrogate escape"),
        ("ter lacking.jsonl lacking.jsonl --field t", r"line 2: .*missing(?!.*--bad-lines)"),
        ("noise a.srt --lang en", "[Ss]ubtitles"),
        ("noise a.VTT --lang en", "[Ss]ubtitles"),
        ("noise subtitles.txt --lang en", "[Ss]ubtitles"),
        ("augment aligner.txt --lang en -o x", r"\|\|\|"),
        ("noise links.jsonl --field t --lang en --types join-words", "word alignments"),
        ("augment de.tsv fr.tsv --lang de -o x.tsv", "both tables.*--concat"),
        ("augment de.tsv fr.tsv --lang de -o x.src -o x.tgt", "both tables.*--concat"),
        ("stream de.tsv fr.tsv --lang-field 3", "a source and a target.*--concat"),
        ("noise six.tsv --lang-field 2 --types english.toml", "applies to de, fr, lv"),
        ("noise k.en --lang en --protect glossary.txt", "glossary.txt.* file"),
        ("noise k.en --lang en --types dotted.toml", "dotted.toml.* dotted parts"),
        ("noise k.en --lang en --types nested.toml", "nested.toml.* deep"),
    ],
)
def test_it_is_refused_with_its_cause(run, command, cause):
    done = run(*command.split(), check=False)
    assert done.returncode
    assert re.search(f"Error: .*{cause}", done.stderr.decode())
    assert (done.stdout, {path.name for path in Path().iterdir()}) == (b"", set(FILES))


def test_a_tsv_with_a_header_is_scored_by_its_names(run):
    done = run("ter", "p.tsv", "p.tsv", "--format=csv", "--field=hyp", "--reference-field=ref")
    assert done.stdout.startswith(b"TER = 100.00")


def test_a_blank_row_of_a_csv_with_one_column_is_a_row(run):
    Path("a.csv").write_text("text\nthe cat sat\n\na dog ran\n")
    Path("b.csv").write_text("text\nthe cat sat\na dog ran\n\n")
    result = json.loads(run("ter", "a.csv", "b.csv", "--field=text", "--json").stdout)
    assert (result["segments"], result["edits"]) == (3, 6)


def test_the_lines_that_a_stray_quote_takes_are_named(run):
    Path("a.csv").write_text(
        'id,text\n1,"Hello there\n2,good morning\n3,nice\n4,"quoted, fine"\n5,a\n'
    )
    for policy in ("drop", "fail"):
        done = run(
            "noise", "a.csv", "--field=text", "--lang=en", f"--bad-lines={policy}", check=False
        )
        assert b"lines 2 to 5" in done.stderr


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("ā\tē\nī\tū\n\n", ()),
        ("ā ē\nā\tē\nī ū\n", ()),
        ("ā\tē\nī\tū\n", ("--column=0",)),
        ("\ufeffā\tē\r\nī\tū", ("--column=2",)),
        ("ā\tē\nī\tū\nš\n", ("--bad-lines=drop",)),
    ],
)
def test_a_tag_changes_nothing_in_how_text_is_read(run, text, options):
    Path("a.tsv").write_bytes(text.encode())
    command = ("augment", "a.tsv", "--lang=lv", "--types=latinize", "-o-", *options)
    tagged, count = re.subn(rb"\t(0:clean|1:latinize)", b"", run(*command, "--tag-field=t").stdout)
    assert (tagged, count) == (run(*command).stdout, tagged.count(b"\n"))


@pytest.mark.parametrize("cell", ["- =1+1", "-\t@a", ", +1", "' -a"])
def test_no_formula_is_made_and_a_cell_left_clean_counts_as_unchanged(cell):
    write_records("a.csv", [{"t": cell}])
    stats = noise_file(Noiser("en", "remove-punctuation"), "a.csv", "b.csv", field="t")
    (written,) = read_field("b.csv", "t")
    assert written == cell or written.strip()[0] not in "=+-@"
    assert stats["changed"] == stats["types"]["remove-punctuation"]["changed"] == (written != cell)


def test_evaluate_drops_a_record_that_lacks_the_field(run):
    options = ("--field=t", "--lang=en", "--types=uppercase", "--export=lines")
    run("evaluate", "lacking.jsonl", *options, "--bad-lines=drop")
    assert Path("lines").read_text().lower().splitlines() == ["the cat sat", "a dog ran"] * 2


@pytest.mark.parametrize("kind", ["join-words", "split-words", "remove-punctuation"])
def test_alignments_are_found_and_kept_right(run, kind):
    Path("a.tsv").write_text("apple , cherry tree\tx y z\t0-0 2-1 3-2\n" * 9)
    command = ("noise", "a.tsv", "--lang=en", f"--types={kind}")
    assert run(*command).stdout == run(*command, "--alignments=3").stdout
    assert run(*command).stdout != run(*command, "--alignments=0").stdout


def test_protected_spans_give_no_words(run):
    Path("a.txt").write_text(
        "Raksti anna.berzina@example.com vai https://ceļš.example/mājas <b>te</b>\n"
    )
    words = (
        run("lexicon", "a.txt", "--lang=lv", "--min-count=1", "-o-").stdout.decode().split()[::2]
    )
    assert sorted(words) == ["raksti", "te", "vai"]


@pytest.mark.slow
def test_a_pattern_that_would_never_end_names_its_line(run):
    Path("a.txt").write_text("fine\n" + "a" * 60 + "b\n")
    assert "line 2" in error_of(
        run("noise", "a.txt", "--lang=en", "--protect=(a|aa)+$", check=False)
    )


@pytest.mark.slow
def test_of_runs_at_once_one_writes_the_whole_pair_and_the_others_are_refused():
    for name in "12":
        Path(name).write_text(f"{name}\n")
    for _ in range(40):
        done, start = [], threading.Barrier(2)

        def write(name, done=done, start=start):
            start.wait()
            try:
                augment_files(Noiser("lv", "latinize"), [name, name], ["a", "b"])
                done.append(name)
            except FastnoiseError as error:
                done.append("refused" if "nother" in str(error) else error)

        threads = [threading.Thread(target=write, args=[name]) for name in "12"]
        for step in ("start", "join"):
            for thread in threads:
                getattr(thread, step)()
        assert Path("a").read_text() == Path("b").read_text()
        assert Path("a").read_text()[0] in done
        assert set(done) <= {"1", "2", "refused"}


@pytest.mark.parametrize(("platform", "is_closed"), [("win32", True), ("linux", False)])
def test_einval_is_a_closed_pipe_on_windows_alone(monkeypatch, platform, is_closed):
    monkeypatch.setattr(output.sys, "platform", platform)
    assert output.is_closed_pipe(OSError(errno.EINVAL, "Invalid argument")) == is_closed


@pytest.mark.parametrize("function", [noise_file, augment_files])
def test_a_misspelt_option_names_the_function_and_the_nearest(function):
    with pytest.raises((TypeError, UsageError), match=rf"{function.__name__}.*'colum'.*'column'"):
        function(Noiser("en", "uppercase"), "k.en", "out", colum=1)
