"""What a file is: all that is not lines of text is named, with the cure."""

import bz2
import gzip
import io
import lzma
import tarfile
import zipfile
from pathlib import Path

import pytest

from fastnoise import DataError, FastnoiseWarning, Lexicon, Noiser, UsageError
from fastnoise.augment import augment_files, noise_file
from fastnoise.corpus.io.lines import read_lines
from fastnoise.evaluate import NoisySets

TEXT = "Labrīt, jūra\tGood morning, sea\n".encode()
NOISER = Noiser("lv", "latinize")

pytestmark = pytest.mark.usefixtures("in_tmp_path")


def archive(kind):
    file = io.BytesIO()
    if kind == "zip":
        with zipfile.ZipFile(file, "w") as made:
            made.writestr("a.lv", TEXT)
    else:
        with tarfile.open(fileobj=file, mode="w:gz") as made:
            made.addfile(tarfile.TarInfo("a.lv"))
    return file.getvalue()


FILES = {
    "a.csv": (b"source,target\nGood morning,Guten Morgen\n", "CSV"),
    "b.CSV": (b"\xef\xbb\xbfsource;target\r\nGood morning;Guten Morgen\r\n", "CSV"),
    "header.txt": (b"source,target\nGood morning,Guten Morgen\n", "CSV"),
    "a.csv.gz": (gzip.compress(b"Good morning,Guten Morgen\n"), "CSV"),
    "a.jsonl": (b'{"lv": "a", "en": "b"}\n', "JSON Lines"),
    "records.txt": (b'{"lv": "a"}\n{"lv": "b"}\n', "JSON Lines"),
    "a.json": (b'[\n {"lv": "a"}\n]\n', "JSON"),
    "a.tmx": (b'<?xml version="1.0"?>\n<tmx version="1.4">\n</tmx>\n', "TMX"),
    "a.parquet": (b"PAR1\x15\x04\x15", "Parquet"),
    "a.zip": (archive("zip"), "archive"),
    "a.tar.gz": (archive("tar"), "archive"),
    "gzipped": (gzip.compress(TEXT), "compressed"),
    "packed.lv": (lzma.compress(TEXT), "compressed"),
    "wrong.gz": (bz2.compress(TEXT), "not gzip"),
    "a.srt": (b"1\r\n00:00:01,000 --> 00:00:03,500\r\nHello, my friend.\r\n", "subtitles"),
    "a.vtt": (b"WEBVTT\n\n00:01.000 --> 00:03.500\nHello, my friend.\n", "subtitles"),
    "cues": (b"00:00:01,000 --> 00:00:03,500\nHello, my friend.\n", "subtitles"),
}
READERS = {
    "noise": lambda path: noise_file(NOISER, path, "out"),
    "augment": lambda path: augment_files(NOISER, [path, path], "out"),
    "lexicon": lambda path: Lexicon.count(path, "lv"),
    "evaluate": lambda path: NoisySets(path, NOISER),
    "lines": read_lines,
}


@pytest.mark.parametrize("reader", READERS)
def test_a_file_that_is_not_text_is_named(reader):
    for name, (content, kind) in FILES.items():
        Path(name).write_bytes(content)
        with pytest.raises((DataError, UsageError), match=kind):
            READERS[reader](name)
        assert not Path("out").exists()


@pytest.mark.parametrize(
    ("name", "content", "column"),
    [
        ("tabs.csv", "ā, ē\tx\n", None),
        ("lines.csv", "ā, ē\n", 0),
        ("text.lv", '{name} ā\n[1] ē\n"ī", ū\n<b>ā</b>\n', None),
    ],
)
def test_text_that_only_resembles_records_gets_noise(name, content, column):
    Path(name).write_text(content, "utf-8")
    noise_file(NOISER, name, "out", column=column)
    assert Path("out").read_text("utf-8") == content.translate(str.maketrans("āēīū", "aeiu"))


@pytest.mark.parametrize("name", ["train.parquet", "train.jsonl", "train.JSONL.gz", "a.zip"])
def test_text_is_never_written_under_the_name_of_another_format(name):
    Path("in.tsv").write_bytes(TEXT)
    with pytest.raises(UsageError, match="implies"):
        augment_files(NOISER, "in.tsv", name)


@pytest.mark.slow
@pytest.mark.parametrize("end", ["\n", "\r\n\r\n", " \n\n"])
def test_blank_lines_after_a_table_change_nothing(cli, end):
    Path("clean.tsv").write_bytes(TEXT * 3)
    Path("saved.tsv").write_bytes(TEXT * 3 + end.encode())
    for command in (
        ("augment", "-o", "-"),
        ("stream",),
        ("lexicon", "-o-", "--column=2", "--min-count=1"),
    ):
        clean, saved = (
            cli(*command, name, "--lang=lv").stdout for name in ("clean.tsv", "saved.tsv")
        )
        assert clean == saved


@pytest.mark.parametrize(
    ("row", "warning"),
    [
        ("▁Bal ta ▁jū ra", "subwords"),
        ("Bal@@ ta jū@@ ra", "subwords"),
        ("Белое море вчера было тихим", "check --lang"),
    ],
)
def test_a_corpus_that_would_take_noise_in_the_wrong_place_gets_a_warning(row, warning):
    Path("in").write_text(f"{row}\n" * 20, "utf-8")
    with pytest.warns(FastnoiseWarning, match=warning):
        augment_files(NOISER, "in", "out")


@pytest.mark.slow
@pytest.mark.filterwarnings("error")
def test_real_pairs_get_no_warning(data):
    sides = sorted((data / "ntrex").glob("ntrex.*"))
    for side in sides:
        Path(side.name).write_bytes(b"\n".join(side.read_bytes().split(b"\n")[:64]))
    for source in sides:
        noiser = Noiser(source.suffix[1:], "delete-letters")
        for target in sides:
            assert augment_files(noiser, [source.name, target.name], "/dev/null")["changed"]


def test_a_tab_in_plain_text_is_white_space_for_every_command(cli):
    Path("in").write_text("ā ē\tī ū\nā\nē\n", "utf-8")
    Path("other").write_text("x\ny\nz\n", "utf-8")
    options = ("--lang", "lv", "--types", "latinize")
    assert cli("noise", "in", *options).stdout.startswith(b"a e\ti u\n")
    assert b"\na e\ti u\n" in cli("augment", "in", "other", *options, "-o-", "-oout").stdout
    assert "a e\ti u" in NoisySets("in", NOISER).inputs


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("lv.dic", "2\nzeme\nzemi/AB\n"),
        ("a.csv", "word,count\r\nzeme,5\r\nzemi,2\r\n"),
        ("a.csv", "zeme,5\nzemi,2\n"),
        ("a.CSV", '\ufeff"Rank";"Word"\n1;"zeme"\n2;"zemi"'),
        ("a.tsv", "\nWord\tCount\tShare\nzeme\t5\t0.7\nzemi\t2\t0.3\n"),
    ],
)
def test_word_lists_in_other_layouts_load(name, content):
    Path(name).write_text(content, "utf-8", newline="")
    assert list(Lexicon.load(name)) == ["zeme", "zemi"]


def test_a_word_list_that_is_mostly_passed_over_says_how_much():
    Path("words").write_text("zeme\na1\nb2\nc3\n", "utf-8")
    with pytest.warns(FastnoiseWarning, match="3 entries were skipped"):
        Lexicon.load("words")
