"""Hardening a tiny model: it learns, it resumes, and it spares what is not its own."""

import json
import os
import re
import shutil
import signal
import sqlite3
import subprocess
import sys
from pathlib import Path

import pytest
import sacrebleu
import yaml

from experiment_cases import scores
from fastnoise import DataError, FastnoiseError, Noiser, UsageError, harden
from fastnoise.corpus.io.lines import write_lines
from fastnoise.evaluate import HuggingFace
from fastnoise.hardening.sentences import draw_sentences
from marian_cases import TOY, TRAIN, lines, wait_for
from model_cases import random_model
from shard_cases import error_of
from support import need

pytestmark = [
    pytest.mark.slow,
    pytest.mark.usefixtures("in_tmp_path"),
    pytest.mark.filterwarnings("ignore::DeprecationWarning", "ignore:Recommended. pip"),
]
OPTIONS = ["--lang=lv", "--target-lang=en", "--types=latinize", "--learning-rate=0.03"]
SOURCE, TARGET = lines(TOY / "test.lv"), lines(TOY / "test.en")
LATINIZE = Noiser("lv", "latinize")


@pytest.fixture(autouse=True)
def _one_thread(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "1")


def files_of(folder):
    return {it.name: it.read_bytes() for it in Path(folder).iterdir()}


def quick(model, output="out", text=TRAIN[0], **options):
    options = {"sentences": 64, "epochs": 1, "target_lang": "en"} | options
    return harden(model, text, output, LATINIZE, **options)


def test_the_model_learns_and_loads_anywhere(cli, tiny_model):
    transformers, before = need("transformers"), files_of(tiny_model)
    output = "my ```model"
    done = cli("harden", tiny_model, TRAIN[0], *OPTIONS, "-o", output)
    assert done.stdout.startswith(b"The model is now more robust")
    assert b"other languages" not in done.stdout
    assert files_of(tiny_model) == before
    assert not any(
        SOURCE[0].split()[1].encode() in it
        for it in map(files_of(output).get, ("README.md", "hardening.json"))
    )

    def bleu(folder, text):
        tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
        model = transformers.AutoModelForSeq2SeqLM.from_pretrained(folder)
        made = model.generate(**tokenizer(text, padding=True, return_tensors="pt"), max_length=40)
        return sacrebleu.corpus_bleu(
            tokenizer.batch_decode(made, skip_special_tokens=True), [TARGET]
        ).score

    noisy = LATINIZE.batch(SOURCE)
    assert bleu(output, noisy) > bleu(tiny_model, noisy) + 20
    assert bleu(output, SOURCE) > bleu(tiny_model, SOURCE) - 3

    old, new = (
        transformers.AutoModel.from_pretrained(it).state_dict() for it in (tiny_model, output)
    )
    assert {name.split(".")[1] for name in old if not old[name].equal(new[name])} == {"layers"}
    assert {name.split(".")[0] for name in old if not old[name].equal(new[name])} == {"encoder"}

    _, header, card = Path(output, "README.md").read_text("utf-8").split("---\n", 2)
    assert yaml.safe_load(header)["pipeline_tag"] == "translation"
    assert LATINIZE.replace(prob=0.8).signature in card
    assert re.search(r"\n````text\nfastnoise harden .* -o 'my ```model'\n````\n", card)

    systems = [f"--hf=old={tiny_model}", f"--hf=new={output}"]
    cli("evaluate", TOY / "test.lv", *OPTIONS[:3], "--variants=1", *systems, "-oreport")
    found = scores(Path("report"))
    assert found["new", "latinize", "10nt-ter"] < found["old", "latinize", "10nt-ter"] / 2


@pytest.mark.skipif(os.name != "posix", reason="needs signals")
def test_a_killed_run_resumes_to_the_same_model_and_repeats_nothing(cli, tiny_model, monkeypatch):
    arguments = ["harden", tiny_model, TRAIN[0], *OPTIONS, "--sentences=800", "--batch-size=4"]
    cli(*arguments, "-o", "whole")
    script = (
        "import fastnoise.hardening.checkpoints as it; it._SECONDS_BETWEEN_CHECKPOINTS = 0.2;"
        "it._TRAINING_PER_SAVING = 1; from fastnoise.cli.main import main; main()"
    )

    def steps():
        states = Path("cut/work/checkpoints").glob("*/trainer_state.json")
        return max((int(it.parent.name.partition("-")[2]) for it in states), default=0)

    for number, status in ((signal.SIGKILL, -9), (signal.SIGTERM, 143), (signal.SIGINT, 130)):
        done = steps()
        with subprocess.Popen([sys.executable, "-c", script, *arguments, "-o", "cut"]) as process:
            wait_for(lambda done=done: steps() > done)
            process.send_signal(number)
        assert process.returncode == status
        assert not Path("cut/config.json").exists()
    Path("cut/work/checkpoints/checkpoint-9999").mkdir()  # as a kill while saving leaves it
    with sqlite3.connect("cut/work/translations.sqlite") as kept:
        counts = kept.execute(
            "SELECT COUNT(*), COUNT(DISTINCT source) FROM translations"
        ).fetchone()
    assert counts == (800, 800)

    done, seen = steps(), []
    options = {"sentences": 800, "batch_size": 4, "learning_rate": 0.03, "epochs": 2}
    result = quick(tiny_model, "cut", **options, progress=lambda *step: seen.append(step))
    assert [count for name, count, _ in seen if name == "training"] == [*range(done + 1, 401)]
    assert max(total for name, _, total in seen if "translating" in name) == 200
    assert files_of("cut")["model.safetensors"] == files_of("whole")["model.safetensors"]
    assert files_of("cut").keys() == files_of("whole").keys()

    monkeypatch.setattr(HuggingFace, "load", None)
    assert quick(tiny_model, "cut", **options) == result


def test_each_epoch_has_fresh_noise_and_some_clean_lines(tiny_model):
    from fastnoise.hardening.training import Batches, Schedule

    system, noiser = HuggingFace(tiny_model), Noiser("lv", "permute-letters", prob=0.8)
    batches = Batches(system, [*zip(SOURCE, TARGET, strict=True)], noiser, Schedule(2, 10, 1, 1))
    first, second = (
        {
            line
            for n in range(start, start + 10)
            for line in system.tokenizer.batch_decode(
                batches[n]["noisy"]["input_ids"], skip_special_tokens=True
            )
        }
        for start in (0, 10)
    )
    clean = set(SOURCE)
    assert len(first & second) < 20
    assert 10 < len(first & clean) < 30


def test_a_model_that_got_worse_is_called_so(tiny_model):
    result = quick(tiny_model, learning_rate=1)
    assert result.verdict == "worse"
    assert "got worse" in next(result.describe())
    assert "got worse" in Path("out/README.md").read_text("utf-8")
    wrong = lines(TRAIN[1])[::-1]
    assert quick(tiny_model, "still", learning_rate=1e-9, references=wrong).verdict == "unchanged"


def test_every_form_of_a_parallel_corpus_gives_the_same_model(run, tiny_model):
    pairs = list(zip(*map(lines, TRAIN), strict=True))[:150]
    Path("a.lv").write_text("\ufeff" + "\r\n".join(it for it, _ in pairs), "utf-8", newline="")
    write_lines("a.en.gz", [it for _, it in pairs])
    write_lines("a.tsv", [f"{new}\t{old}" for old, new in pairs])
    write_lines("a.jsonl", [json.dumps({"t": {"lv": old, "en": new}}) for old, new in pairs])
    forms = [
        "a.lv a.en.gz",
        "a.tsv --column 2 --target-column 1",
        "a.jsonl --field t.lv --target-field t.en",
    ]
    for number, form in enumerate(forms):
        done = run("harden", tiny_model, *form.split(), *OPTIONS, "-o", number)
        assert b"from their references" in done.stdout
        assert files_of(str(number))["model.safetensors"] == files_of("0")["model.safetensors"]
    refused = run("harden", tiny_model, "a.lv", TRAIN[1], *OPTIONS, "-onew", check=False)
    assert "must be aligned" in error_of(refused, 1)
    assert not Path("new").exists()


def test_no_folder_but_its_own_is_written(tiny_model):
    model = shutil.copytree(tiny_model, "models/mine")
    os.symlink("models/mine", "link")
    Path("notes").mkdir()
    Path("notes/.hidden").write_text("mine")
    before = sorted(Path().rglob("*"))
    for output in (model, "link", "link/new", "models", ".", "notes", "notes/.hidden", "-"):
        with pytest.raises(UsageError, match=r"overlaps|did not write|must be a folder"):
            quick(model, output)
    assert sorted(Path().rglob("*")) == before

    quick(model)
    made = files_of("out")
    with pytest.raises(UsageError, match=r"other settings \(epochs\)"):
        quick(model, epochs=2)
    with pytest.raises(UsageError, match=r"other settings \(text\)"):
        quick(model, text=lines(TRAIN[0])[:900])
    assert files_of("out") == made


def test_a_stored_record_opens_and_a_newer_one_is_refused(tiny_model):
    from fastnoise.hardening.check import Hardened
    from fastnoise.hardening.folder import Folder

    Path("out").mkdir()
    stored = json.loads(Path(__file__).with_name("hardening.json").read_bytes())
    Path("out/hardening.json").write_text(json.dumps(stored))
    assert Hardened.from_json(Folder("out", tiny_model).result).verdict == "better"
    Path("out/hardening.json").write_text(json.dumps(stored | {"format": 2}))
    with pytest.raises(FastnoiseError, match="newer"):
        quick(tiny_model)


def test_what_cannot_be_hardened_is_refused_with_the_reason(tiny_model):
    shutil.copytree(tiny_model, "gpt")
    need("transformers").GPT2Config().save_pretrained("gpt")
    with pytest.raises(UsageError, match="gpt2 model, which has no encoder and decoder"):
        quick("gpt")
    with pytest.raises(DataError, match="has 3 different lines"):
        quick(tiny_model, text=SOURCE[:3] * 100)
    assert not Path("out").exists()
    with pytest.raises(DataError, match="too long for the model"):
        quick(tiny_model, text=[line * 30 for line in SOURCE])
    assert quick(tiny_model).trained_on == 64


def test_a_model_as_older_versions_of_transformers_saved_it_keeps_its_decoding(tiny_model):
    model = Path(shutil.copytree(tiny_model, "old"))
    (model / "generation_config.json").unlink()
    decoding = {"num_beams": 4, "max_length": 99, "bad_words_ids": [[0]], "early_stopping": True}
    config = json.loads((model / "config.json").read_bytes()) | decoding
    (model / "config.json").write_text(json.dumps(config))
    quick(model)
    loaded = need("transformers").AutoModelForSeq2SeqLM.from_pretrained("out").generation_config
    assert {name: getattr(loaded, name) for name in decoding} == decoding


@pytest.mark.parametrize("place", ["os.rename", "pathlib.Path.replace", "shutil.rmtree"])
def test_a_stop_between_training_and_the_end_costs_no_training(tiny_model, monkeypatch, place):
    def stop(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(place, stop)
        with pytest.raises(KeyboardInterrupt):
            quick(tiny_model)
    seen = []
    assert quick(tiny_model, progress=lambda step, *_: seen.append(step)) == quick(
        tiny_model, "new"
    )
    assert "training" not in seen
    assert files_of("out") == files_of("new")


@pytest.mark.parametrize("family", ["marian", "m2m100", "nllb"])
def test_each_family_trains_with_the_tags_that_it_translates_with(family, tmp_path):
    folder = random_model(family, tmp_path / "model")
    from fastnoise.hardening.training import Schedule, train

    system = HuggingFace(folder, source_lang="lv", target_lang="fr")
    source, labels = system.encode("a b"), system.encode_translation("a b")
    tags = {"marian": ">>fra<<", "m2m100": "__lv__", "nllb": "lvs_Latn"}
    assert source[0] == system.tokenizer.convert_tokens_to_ids(tags[family])
    assert system._setup.first_token in (None, labels[0])
    result = quick(folder, target_lang="fr", text=SOURCE, references=TARGET)
    assert "Only Latvian to French was checked" in "".join(result.describe())
    assert HuggingFace("out", source_lang="lv", target_lang="fr").encode("a b") == source

    # Random weights end no translation, so the loss without references is tried on these pairs.
    pairs, old = [("a b", "b a"), ("b a b", "a")], system.load().state_dict()
    for prob in (0, 1):
        noiser, steps = Noiser("lv", "uppercase", prob=prob), tmp_path / str(prob)
        new = train(system, pairs, noiser, Schedule(3, 2, 0.01, 1), steps, print).state_dict()
        assert any(not new[name].equal(old[name]) for name in old) == bool(prob)


def test_a_larger_sample_holds_a_smaller_one_and_no_line_is_held_out_twice():
    text = [f"line {n % 5000}" for n in range(20_000)]
    small, large, other = (
        draw_sentences(text, None, count, seed, print)
        for count, seed in ((300, 1), (900, 1), (300, 2))
    )
    assert (len(small.training), len(large.training), len(small.held_out)) == (300, 900, 200)
    assert small.held_out == large.held_out != other.held_out
    assert small.training.keys() < large.training.keys()
    assert large.training.keys().isdisjoint(large.held_out)
