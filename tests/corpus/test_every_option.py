"""Every option of every command that reads a corpus acts or is refused, in every format."""

import csv
import json
import re
import shutil
import sys
from importlib import import_module
from pathlib import Path

import click
import pytest

from fastnoise.cli.main import COMMANDS
from support import EXAMPLES, need

FORMATS = ("txt", "tsv", "jsonl", "csv", "parquet")
# What each option is tried with, after any that it needs. It must differ from the default.
_TRIED = """
--lang=tr, --types=uppercase, --always=uppercase, --seed=2, --epoch=2, --lexicon=../words,
--keyboard=lv-ergonomic, --prob=0.5, --rate=0.5, --edits-per-line=3, --tokenized, --protect=a.,
--terms=../words,
--no-protection, --field=r, --format=jsonl, --file-list, --concat, --lang-field=2, --column=2,
--unknown-lang=keep, --tag-field=tag, --alignments=3, --bad-lines=drop, --edits=log, --quiet,
--stats=stats, --compression-level=5, --copies=2, --min-count=3, --shard-suffix=.x, --shard=1/2,
--shards=1, --executor=slurm, --jobs=1, --partition=p, --time=1, --memory=1, --gpus=1, --cpus=2,
--slurm-option=a=b, --epochs=2, --noisy-share=0.2, --start=3, --buffer=1, --no-shuffle, --json,
--sentence, --breakdown, --case-sensitive, --normalized, --no-punct, --asian-support, --sample=5,
--reference-field=r, --corrected-field=r, --real-field=r, --reference=../a.txt, --real=../r.txt,
--target-lang=zh, --system=b=rev, --marian=b=none, --hf=b=./none, --chat=b=none, --saved=b,
--metric=m=false, --lower-is-better=m, --depends=a=none, --prompt=x, --beams=2, --cpu, --fresh,
--chat-option=a=1, --key-variable=K, --concurrency=2, --timeout=0, --batch-lines=0, --dry-run,
--export=lines, --real-only, --variants=2, --rates=0.5, --resamples=200, --max-ter=0,
--max-bleu-drop=0, --max-drop=chrf=0, --no-worse-than=none, --gate-on=bleu, --output=other,
--before=a=rev, --by=length, --resume, --reuse=b, --min-bleu=1, --min-kept=1, --max-new-tokens=1,
--clean=../r.txt, --guesses=g.tsv, --corrections=../a.tsv, --clean-field=r, --clean-column=2
"""
TRIED = {it.split()[-1].partition("=")[0]: it.split() for it in _TRIED.split(",")}
# By their contract, these change no result: tests of their own show that.
NO_EFFECT = {"--workers", "--debug"}
BASE = {
    "noise": "--lang=lv --lexicon=../lexicon -o-",
    "augment": "--lang=lv --min-count=1 -oout",
    "stream": "--lang=lv --min-count=1",
    "lexicon": "--lang=lv --min-count=1 -oout",
    "ter": "",
    "fit": "--lang=lv -oout.toml",
    "evaluate": "--lang=lv --types=sample-substitute --lexicon=../lexicon"
    " --variants=1 --resamples=100 -oout --system=a=cat",
}


def options_of(name):
    command = import_module(f"fastnoise.cli.{name}").command
    return [max(it.opts, key=len) for it in command.params if isinstance(it, click.Option)]


@pytest.fixture(scope="module")
def corpora(tmp_path_factory):
    """The same rows in each format, many times in big.*, and in bad.* with a bad one after them."""
    folder = tmp_path_factory.mktemp("options")
    clean = (EXAMPLES / "corpus.lv").read_text("utf-8").splitlines() * 2
    clean += [
        f"Zeme, {word} &quot; jūra|Vārds I 19.99 https://a.example/ceļš 漢字"
        for word in ("un", "ar")
    ]
    for stem, times, last in (("a", 1, []), ("big", 500, []), ("bad", 1, [b"\xff"])):
        pairs = [(line.replace("ā", "a").replace(",", "")[:-1], line) for line in clean] * times
        records = [{"t": [text], "r": other} for text, other in pairs] + [
            {"t": [], "r": ""} for _ in last
        ]
        need("pyarrow.parquet").write_table(
            need("pyarrow").Table.from_pylist(records), folder / f"{stem}.parquet"
        )
        with open(folder / f"{stem}.csv", "w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([("t.0", "r"), *pairs, *(["one cell"] for _ in last)])
        for suffix, lines in {
            "txt": [text.encode() for text, _ in pairs] + last,
            "tsv": ["\t".join(pair).encode() for pair in pairs] + last,
            "jsonl": [json.dumps(record).encode() for record in records],
        }.items():
            (folder / f"{stem}.{suffix}").write_bytes(b"\n".join([*lines, b""]))
    (folder / "r.txt").write_text("".join(f"{line}\n" for line in clean), "utf-8")
    (folder / "words").write_text("zeme\nzemi\n")
    (folder / "lexicon").write_text("\n".join(re.findall(r"\w+", " ".join(clean))), "utf-8")
    return folder


def test_no_command_is_left_out():
    assert set(COMMANDS) - set(BASE) == {
        "show",
        "merge",
        "languages",
        "report",
        "harden",
        "experiment",
    }


@pytest.mark.slow
@pytest.mark.parametrize("suffix", FORMATS)
@pytest.mark.parametrize("name", BASE)
def test_each_option_acts_or_is_refused(run, corpora, monkeypatch, name, suffix):
    flags = options_of(name)
    monkeypatch.setitem(sys.modules, "transformers", None)

    def outcome(*extra, stem="a", keep=False):
        folder, source = corpora / f"{name}-{suffix}", f"../{stem}.{suffix}"
        monkeypatch.chdir(corpora)
        if not keep:
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
        monkeypatch.chdir(folder)
        given = [
            source,
            *(["../r.txt"] if name == "ter" or (name == "fit" and suffix != "tsv") else []),
        ]
        given += [] if suffix in ("txt", "tsv") else ["--field=t.0"]
        flag = extra[-1].partition("=")[0] if extra else ""
        given = [it for it in given + BASE[name].split() if it.partition("=")[0] != flag]
        done = run(name, *given, *extra, check=False)
        said = re.sub(r"in [\d.]+ s \(.*", "", done.stderr.decode())
        assert "unexpected" not in said or "unexpected extra" in said, (extra, said)
        assert done.returncode != 1 or set(re.findall(r"--[a-z-]+", said)) <= set(flags), said
        files = {
            it: it.read_bytes()
            for it in Path().rglob("*")
            if it.is_file() and it.suffix != ".sqlite"
        }
        return done.returncode, done.stdout, said, files

    plain = outcome()
    assert (plain[0], plain) == (0, outcome())
    ignored = []
    for flag in set(flags) - NO_EFFECT:
        if flag == "--bad-lines":
            acts = outcome(stem="bad") != outcome(*TRIED[flag], stem="bad")
        elif flag == "--buffer":
            acts = outcome(stem="big") != outcome(*TRIED[flag], stem="big")
        elif flag == "--concat":
            acts = (
                outcome(f"../a.{suffix}", flag)[0] == 0 and outcome(f"../a.{suffix}", flag) != plain
            )
        elif flag == "--format" and suffix == "jsonl":
            acts = outcome("--format=csv") != plain
        elif flag in ("--fresh", "--resume"):  # the tests of the cache show what each does alone
            acts = outcome("--fresh", "--resume") != plain
        else:
            acts = outcome(*TRIED[flag]) != plain
        ignored += [] if acts else [flag]
    assert not ignored


@pytest.mark.parametrize("flag", sorted(set(options_of("show")) - NO_EFFECT))
def test_each_option_of_show_acts(run, corpora, monkeypatch, flag):
    monkeypatch.chdir(corpora)
    text = "Balta jūra , zaļa zeme &quot; https://a.example/ceļš"
    given = [it.replace("../", "") for it in TRIED[flag]]
    assert run("show", text, "--lang=lv", *given).stdout != run("show", text, "--lang=lv").stdout
