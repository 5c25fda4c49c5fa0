"""Every command on records, beside the same command on the same text as lines."""

import csv
import json
import pickle
from pathlib import Path

import pytest

from fastnoise import ByLanguage, Lexicon, Noiser
from fastnoise.corpus.io.lines import write_lines
from record_cases import read_field
from shard_cases import error_of, numbered
from support import need

pa, parquet = need("pyarrow"), need("pyarrow.parquet")
SOURCE, TARGET = numbered("lv", 400), numbered("en", 400)
CODES = ["lv", "eng_Latn", "LAV", "ja"] * 100
RECORDS = [
    {"text": (target if code[0] == "e" else source), "other": f"{target}\n", "lang": code}
    for source, target, code in zip(SOURCE, TARGET, CODES, strict=True)
]
TEXTS = [record["text"] for record in RECORDS]
INPUTS = {"a.jsonl": ".jsonl", "a.csv": ".csv", "folder": ".parquet"}
NOISE = ("--lang=lv", "--min-count=2")


@pytest.fixture(autouse=True)
def _corpora(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_lines("a.txt", TEXTS)
    write_lines("a.jsonl", map(json.dumps, RECORDS))
    with open("a.csv", "w", encoding="utf-8-sig", newline="") as file:
        writer = csv.DictWriter(file, RECORDS[0], delimiter=";")
        writer.writeheader()
        writer.writerows(RECORDS)
    Path("folder/more").mkdir(parents=True)
    parquet.write_table(pa.Table.from_pylist(RECORDS[:150]), "folder/0.parquet", row_group_size=40)
    parquet.write_table(pa.Table.from_pylist(RECORDS[150:]), "folder/more/1.parquet")


def test_a_stream_drops_a_bad_record(cli):
    for name, bad in (("a.csv", b'"\xff\n";a;b\r\n'), ("a.jsonl", b"{\n")):
        Path(name).write_bytes(Path(name).read_bytes() + bad)
        done = cli("stream", name, *NOISE, "--field=text", "--bad-lines=drop")
        Path(f"out.{name}").write_bytes(done.stdout)
        assert len(read_field(f"out.{name}", "text")) == 800


@pytest.mark.slow
def test_a_pipe_needs_its_format(cli):
    options, text = ("--lang=lv", "--types=latinize", "--field=text"), Path("a.csv").read_bytes()
    assert (
        cli("noise", *options, "--format=CSV", stdin=text).stdout
        == cli("noise", "a.csv", *options).stdout
    )
    assert "--format" in error_of(cli("noise", *options, stdin=text, check=False), 2)
    assert "--field" in error_of(cli("noise", "a.csv", *options[:2], check=False))
    assert "also an input" in error_of(
        cli("noise", "folder", *options, "-ofolder/0.parquet", check=False), 2
    )


def by_language(min_count):
    own = {"lv": [], "en": [], "ja": []}
    for text, code in zip(TEXTS, ["lv", "en", "lv", "ja"] * 100, strict=True):
        own[code].append(text)
    noisers = {}
    for code, lines in own.items():
        write_lines(f"{code}.txt", lines)
        noisers[code] = Noiser(
            code, lexicon=Lexicon.count(f"{code}.txt", code, min_count=min_count)
        )
    return noisers, [noisers[("lv", "en", "lv", "ja")[n % 4]](it, n) for n, it in enumerate(TEXTS)]


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:.*the mix goes without")
@pytest.mark.parametrize("name", INPUTS)
def test_each_record_gets_the_noise_and_the_lexicon_of_its_language(cli, name):
    (noisers, expected), suffix = by_language(2), INPUTS[name]
    options = ("--field=text", "--lang-field=lang")
    cli("augment", name, *options, "--min-count=2", "-o", f"b{suffix}", "--stats=stats")
    for shards in ("--shard=1/2", "--shards=2"):
        cli("augment", name, *options, "--min-count=2", "-o", "shards", shards)
    cli("merge", "shards", "-o", f"c{suffix}", "--stats=merged")
    cli("lexicon", name, *options, "--min-count=2", "-o", "lexicons")
    cli("noise", name, *options, "--lexicon=lexicons", "-o", f"d{suffix}")
    assert read_field(f"b{suffix}", "text")[1::2] == read_field(f"d{suffix}", "text") == expected
    assert read_field(f"c{suffix}", "text")[1::2] == expected
    languages, merged = (
        json.loads(Path(it).read_text())["languages"] for it in ("stats", "merged")
    )
    assert languages == merged
    assert {code: (it["lines_in"], it["signature"]) for code, it in languages.items()} == {
        code: (200 if code == "lv" else 100, each.signature) for code, each in noisers.items()
    }


def test_an_unknown_language_is_an_error_or_passes_and_is_counted(cli):
    write_lines("a.tsv", ["ā\tlv", "ā\tqqq", "ā\t", "ā\town.toml", "ā\ten"])
    command = ("noise", "a.tsv", "--lang-field=2", "--types=latinize")
    assert "record 2 is in the language 'qqq'" in error_of(cli(*command, check=False))
    done = cli(*command, "--unknown-lang=keep")
    assert done.stdout.decode() == Path("a.tsv").read_text("utf-8").replace("ā", "a", 1)
    assert b"were kept as they were: 4" in done.stderr


def test_noise_by_language_pickles():
    each = ByLanguage(lexicon={"lav": Lexicon(["zeme", "zemi"])}, seed=3, keep_unknown=True)
    again = pickle.loads(pickle.dumps(each))
    assert (again.signature, again.keep_unknown) == (each.signature, True)
    assert (
        again.noiser("lv").signature == Noiser("lv", seed=3, lexicon=each.lexicons["lv"]).signature
    )
