"""Files as the first release wrote them (see make.sh) open, resume and give the same bytes."""

import json
import pickle
import shutil
import tarfile
from pathlib import Path

import pytest

from fastnoise import Lexicon, Noiser
from fastnoise.corpus.io.lines import read_lines
from marian_cases import need_marian

HERE = Path(__file__).parent / "fa937b4"
AUGMENT = ("augment", "corpus.lv", "corpus.en", "--lang", "lv", "--min-count", 1, "--copies", 4)
EVALUATE = (
    *("evaluate", "corpus.lv", "--lang", "lv", "--types", "latinize,remove-punctuation"),
    *("--variants", 2, "--reference", "corpus.en", "--resamples", 100, "--noise-version", 1),
)


@pytest.fixture(autouse=True)
def _in_a_copy(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(HERE, tmp_path / "copy"))


def stored(name):
    return (HERE / name).read_bytes()


def test_noise_version_1_remakes_the_corpus_its_log_and_its_statistics(cli):
    options = ("-o", "-", "--edits", "log.jsonl", "--stats", "new.json")
    assert cli(*AUGMENT, *options).stdout != stored("augmented.tsv")
    assert cli(*AUGMENT, *options, "--noise-version", 1).stdout == stored("augmented.tsv")
    assert Path("log.jsonl").read_bytes() == stored("edits.jsonl")
    old, new = (json.loads(Path(name).read_bytes()) for name in ("stats.json", "new.json"))
    assert {key for key in old if old[key] != new[key]} <= {"seconds", "lines_per_second"}


def test_a_lexicon_is_counted_and_loaded_as_it_was(cli):
    counted = cli("lexicon", "corpus.lv", "--lang", "lv", "--min-count", 1, "-o", "-")
    assert counted.stdout == stored("lexicon.tsv")
    assert f"lexicon:{Lexicon.load('lexicon.tsv').digest}" in stored("stats.json").decode()


def test_a_language_file_and_its_keyboard_give_the_same_noise():
    noiser = Noiser("own.toml", "latinize,confuse-letters", noise_version=1)
    assert noiser.batch(read_lines("corpus.lv")) == read_lines("own.lv")


def test_a_pickled_noiser_keeps_its_version():
    noiser = pickle.loads(stored("noiser.pickle"))
    assert noiser.signature == json.loads(stored("stats.json"))["signature"]
    expected = [row.split("\t")[0] for row in read_lines("augmented.tsv")[1::5]]
    for each in (noiser, noiser.replace(seed=1), pickle.loads(pickle.dumps(noiser))):
        assert each.batch(read_lines("corpus.lv")) == expected


def test_finished_shards_merge(cli):
    done = cli("merge", "finished", "-o", "-", "--edits", "log.jsonl")
    assert done.stdout == stored("augmented.tsv")
    assert Path("log.jsonl").read_bytes() == stored("edits.jsonl")


@pytest.mark.parametrize(
    ("command", "folder", "whole"),
    [
        (AUGMENT, "unfinished", "augmented.tsv"),
        (("lexicon", "corpus.lv", "--lang", "lv", "--min-count", 1), "counts", "lexicon.tsv"),
        (("ter", "own.lv", "corpus.lv", "--sentence"), "scores", "scores.tsv"),
    ],
)
def test_unfinished_shards_resume_in_their_own_version(cli, command, folder, whole):
    assert b"1 made, 1 already intact" in cli(*command, "-o", folder, "--shards", 2).stderr
    assert cli("merge", folder, "-o", "-").stdout == stored(whole)


def test_kept_translations_are_used_and_give_the_same_results(cli):
    done = cli(*EVALUATE, "--system", "copy=cat", "-o", "evaluation")
    assert b"copy: 0 lines translated" in done.stderr
    assert Path("evaluation/results.csv").read_bytes() == stored("evaluation/results.csv")


def test_another_system_does_not_get_those_translations(cli):
    assert b", 0 kept" in cli(*EVALUATE, "--system", "copy=rev", "-o", "evaluation").stderr


def test_a_gate_compares_with_stored_results(cli):
    gate = ("-o", "new", "--no-worse-than", "evaluation")
    cli(*EVALUATE, "--system", "copy=cat", *gate)
    worse = 'copy=while read -r line; do echo "$line" | cksum; done'
    assert b"worse than" in cli(*EVALUATE, "--system", worse, *gate, check=False).stderr


def test_an_experiment_is_up_to_date_and_keeps_noise_version_1(cli):
    need_marian()
    with tarfile.open("experiment.tar.xz") as archive:
        archive.extractall(filter="data")
    before = Path("experiment/out/results.json").read_bytes()
    done = cli("experiment", "experiment/experiment.toml", "-o", "experiment/out")
    steps = [line for line in done.stderr.decode().splitlines() if line.startswith("lv-en: ")]
    assert [line for line in steps if not line.endswith("up to date")] == ["lv-en: evaluate"]
    after = Path("experiment/out/results.json").read_bytes()
    assert json.loads(after)["signatures"]["noise"] == json.loads(before)["signatures"]["noise"]
