"""Files as each release wrote them (see make.sh) open whole, and no finished work is redone."""

import hashlib
import json
import pickle
import shutil
import tarfile
from collections import Counter
from pathlib import Path

import pytest

from evaluate_cases import read_csv
from fastnoise import FastnoiseWarning, Lexicon, Noiser, Rules
from fastnoise.corpus.io.lines import read_lines
from fastnoise.experiment.noising import Noise
from marian_cases import need_marian
from record_cases import read_records
from support import need

VERSIONS = {"fa937b4": 1, "4b4fc8d": 2}
AUGMENT = ("augment", "corpus.lv", "corpus.en", "--lang", "lv", "--min-count", 1, "--copies", 4)
EVALUATE = (
    *("evaluate", "corpus.lv", "--lang", "lv", "--types", "latinize,remove-punctuation"),
    *("--variants", 2, "--reference", "corpus.en", "--resamples", 100),
)
only_4b4fc8d = pytest.mark.parametrize("release", ["4b4fc8d"], indirect=True)


@pytest.fixture(params=VERSIONS)
def release(request, tmp_path, monkeypatch):
    """Work in a copy of a release's files, and give its noise version."""
    monkeypatch.chdir(shutil.copytree(Path(__file__).parent / request.param, tmp_path / "copy"))
    return VERSIONS[request.param]


def stored(name):
    return Path(name).read_bytes()


def as_of_today(signature):
    return "noise:3|" + signature.partition("|")[2]


def untouched(folder, pattern):
    return {path: (path.stat().st_mtime_ns, stored(path)) for path in Path(folder).glob(pattern)}


def test_a_lexicon_loads_as_it_was(release):
    assert f"lexicon:{Lexicon.load('lexicon.tsv').digest}" in stored("stats.json").decode()


def test_a_language_file_and_its_keyboard_open(release):
    noiser = Noiser("own.toml", "latinize,confuse-letters")
    assert noiser.batch(read_lines("corpus.lv")) == read_lines("own.lv")


@only_4b4fc8d
def test_a_rules_file_opens(release):
    old = json.loads(stored("rules.json"))
    assert old["signature"].endswith(f"|types:rules.toml@{Rules.load('rules.toml').digest}")


def test_a_pickled_noiser_keeps_its_settings_with_one_warning(release):
    with pytest.warns(FastnoiseWarning, match=f"version {release}.*bytes differ") as caught:
        noiser = pickle.loads(stored("noiser.pickle"))
    assert len(caught) == 1
    for each in (noiser, noiser.replace(seed=1), pickle.loads(pickle.dumps(noiser))):
        assert each.signature == as_of_today(json.loads(stored("stats.json"))["signature"])


@only_4b4fc8d
def test_other_pickles_open(release):
    with pytest.warns(FastnoiseWarning, match="bytes differ"):
        mixed, greek, fitted = pickle.loads(stored("others.pickle"))
    assert mixed("jūra", lang="lv") == "jura"
    # They hold their languages as those were.
    for old, new in ((greek, Noiser("el", "uppercase")), (fitted, Noiser("en", "rules.toml"))):
        language = new.settings.language
        assert old.signature == new.signature.replace(language.digest, language.second_digest)


def test_finished_shards_are_reported_finished_and_merge_to_the_same_bytes(release, cli):
    before = untouched("finished", "shard-*")
    done = cli(*AUGMENT, "-o", "finished", "--shards", 2, "--edits", "log.jsonl")
    assert b"0 made, 2 already intact" in done.stderr
    assert b"Warning" not in done.stderr
    assert f"signature: noise:{release}|".encode() in done.stderr
    assert untouched("finished", "shard-*") == before
    assert cli("merge", "finished", "-o", "-").stdout == stored("augmented.tsv")
    assert stored("log.jsonl") == stored("edits.jsonl")


def resumed(cli, arguments, folder):
    """Finish a folder of which the first shard is done, and return the messages."""
    before = untouched(folder, "shard-*")
    done = cli(*arguments, "-o", folder, "--shards", 2)
    assert b"1 made, 1 already intact" in done.stderr
    assert untouched(folder, "shard-0001*") == before
    return done.stderr.decode()


@pytest.mark.slow
@pytest.mark.parametrize("has_lexicon", [True, False])
def test_unfinished_shards_are_finished_and_say_which_version_made_which(release, cli, has_lexicon):
    if not has_lexicon:
        Path("unfinished/.lexicon-1.txt").unlink()
    other = cli(*AUGMENT, "--seed=2", "-o", "unfinished", "--shards", 2, check=False)
    assert b"seed: 1, now 2" in other.stderr
    said = resumed(cli, AUGMENT, "unfinished")
    assert said.count("Warning") == said.count(f"({release} made 1; 3 made 2)") == 1
    manifest = json.loads(stored("unfinished/manifest.json"))
    assert manifest["settings"]["noise_version"] == release
    assert [each["result"]["noise_version"] for each in manifest["shards"]] == [None, 3]
    merged = cli("merge", "unfinished", "-o", "-")
    assert f"signature: noise:{release}+3|".encode() in merged.stderr
    assert merged.stdout.split(b"\n")[::5] == stored("augmented.tsv").split(b"\n")[::5]


def counted(line):
    word, count = line.decode().split("\t")
    return word, int(count)


@pytest.mark.slow
def test_shards_of_counts_and_of_scores_resume(release, cli):
    resumed(cli, ("lexicon", "corpus.lv", "--lang", "lv", "--min-count", 1), "counts")
    # The second shard is counted today, and so without the protected span ss.lv :D #jūra.
    counts = Counter(dict(map(counted, stored("lexicon.tsv").splitlines())))
    counts -= Counter(["ss", "lv", "d", "jūra"])
    assert dict(map(counted, cli("merge", "counts", "-o", "-").stdout.splitlines())) == counts
    resumed(cli, ("ter", "own.lv", "corpus.lv", "--sentence"), "scores")
    assert cli("merge", "scores", "-o", "-").stdout == stored("scores.tsv")


@pytest.mark.slow
@only_4b4fc8d
def test_shards_with_habits_or_tags_resume(release, cli):
    resumed(cli, (*AUGMENT, "--types", "robust"), "robust")
    tagged = ("augment", "corpus.lv", "--lang=lv", "--types=latinize", "--tag-field=noise")
    resumed(cli, tagged, "tagged")
    assert cli("merge", "tagged", "-o-").stdout == cli(*tagged, "-o-").stdout


@pytest.mark.slow
@only_4b4fc8d
@pytest.mark.parametrize("suffix", ["jsonl", "csv", "parquet"])
def test_shards_of_records_resume(release, cli, suffix):
    need("pyarrow")
    fields = ("--field=text", "--lang-field=lang", "--min-count=1")
    resumed(cli, ("augment", f"records.{suffix}", *fields), f"shards-{suffix}")
    cli("merge", f"shards-{suffix}", "-o", f"merged.{suffix}")
    assert read_records(f"merged.{suffix}")[::2] == read_records(f"records.{suffix}")


@pytest.mark.slow
def test_cached_translations_are_reused_on_request_and_by_their_own_system_alone(release, run):
    assert (
        b", 0 from the cache"
        in run(*EVALUATE, "--system=copy=rev", "--reuse=copy", "-oevaluation").stderr
    )
    shutil.copytree("evaluation", "other")
    assert b", 0 from the cache" in run(*EVALUATE, "--system=copy=cat", "-oother").stderr
    done = run(*EVALUATE, "--system=copy=cat", "--reuse=copy", "-oevaluation")
    assert b" 0 from the cache" not in done.stderr
    assert release == 1 or b"copy: 0 lines translated" in done.stderr


@pytest.mark.slow
@pytest.mark.parametrize("change", ["", "seed", "type", "sentence", "blank line"])
def test_a_stored_baseline_still_gates(release, run, change):
    more = {"seed": ["--seed=2"], "type": ["--types=add-comma"]}.get(change, [])
    for name in ("corpus.lv", "corpus.en") if change in ("sentence", "blank line") else ():
        Path(name).write_bytes(
            (b"Nauda, nauda.\n" if change == "sentence" else b"\n") + stored(name)
        )
    gate = (*more, "-o", "new", "--no-worse-than", "evaluation")
    done = run(*EVALUATE, "--system", "copy=cat", *gate)
    assert done.stderr.count(b"bytes differ") == 1
    worse = 'copy=while read -r line; do echo "$line" | cksum; done'
    failed = run(*EVALUATE, "--system", worse, *gate, check=False)
    assert failed.returncode == 1
    assert b"on remove-punctuation, worse than" in failed.stderr
    assert b"on clean, worse than" in failed.stderr


@pytest.mark.slow
def test_a_stored_baseline_of_other_sentences_fails_with_that_reason(release, run):
    Path("corpus.lv").write_bytes(stored("corpus.lv").replace(b"a", b"e"))
    done = run(*EVALUATE, "--system=copy=cat", "-onew", "--no-worse-than=evaluation", check=False)
    assert (done.returncode, b"too little is shared" in done.stderr) == (1, True)


def test_report_opens_stored_results(release, run):
    run(*EVALUATE, "--system=copy=cat", "-onew")
    run("report", "evaluation", "new", "-ojoined")
    old = [row for row in read_csv("joined/results.csv") if row.pop("evaluation") == "evaluation"]
    assert old == read_csv("evaluation/results.csv")


@pytest.mark.slow
@only_4b4fc8d
def test_work_with_robust_is_kept_although_that_set_has_gained_types(release, cli):
    spanish = ("corpus.en", "--lang=es", "--types=robust")
    resumed(cli, ("augment", *spanish, "--min-count=1"), "spanish")
    named = ("augment", *spanish, "--types=sound-alike", "--min-count=1", "-ospanish", "--shards=2")
    assert b"other settings" in cli(*named, check=False).stderr
    gate = ("--system=copy=cat", "-onew", "--no-worse-than=spanish-evaluation")
    cli("evaluate", *spanish, "--variants=2", "--resamples=100", *gate)
    assert b"delete-letters with habits" in stored("new/junit.xml")
    assert {row["noise"] for row in read_csv("new/results.csv")} <= {"clean", "robust", "mean"}
    gate = ("--system=copy=cat", "-onewer", "--no-worse-than=new")
    assert b"Not compared" not in cli("evaluate", *spanish, "--variants=2", *gate).stderr


@pytest.mark.slow
@only_4b4fc8d
def test_every_language_keeps_the_stamps_of_its_experiments(release):
    for code, digest in json.loads(stored("stamps.json")).items():
        stamps = [Noise(code, types).stamp(2) for types in ("paper", "robust=2,latinize=0")]
        assert hashlib.sha256(" ".join(stamps).encode()).hexdigest()[:8] == digest, code


@pytest.mark.slow
def test_an_experiment_keeps_its_corpora_and_its_models(release, cli):
    need_marian()
    with tarfile.open("experiment.tar.xz") as archive:
        archive.extractall(filter="data")
    kept = ("*/systems/*/train.*", "*/systems/*/model/*.npz", "*/data/train.*", "*/vocab*/*.spm")
    before = [untouched("experiment/out", pattern) for pattern in kept]
    assert all(before)
    for redone in (("test sets", "decode", "evaluate"), ("evaluate",)):
        said = cli(
            "experiment", "experiment/experiment.toml", "-o", "experiment/out"
        ).stderr.decode()
        steps = [line[7:] for line in said.splitlines() if line.startswith("lv-en: ")]
        assert all(step.endswith("up to date") or step.startswith(redone) for step in steps)
        assert said.count("bytes differ") == 1
        assert [untouched("experiment/out", pattern) for pattern in kept] == before
