"""transformers models: a real small one, and tiny random ones of the other families."""

import json
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

import pytest

from evaluate_cases import real_sets
from fastnoise import FastnoiseError, UsageError
from fastnoise.evaluate import HuggingFace, evaluate
from model_cases import random_model
from support import require

pytestmark = [pytest.mark.filterwarnings("ignore::DeprecationWarning"), pytest.mark.slow]
LINES = ["a b", "a b a b a", "b"]


@pytest.fixture(scope="module")
def transformers():
    require(find_spec("transformers") and find_spec("torch"), "needs the hf extra")
    return import_module("transformers")


@pytest.fixture
def make(tmp_path):
    return lambda family: random_model(family, tmp_path)


def answers(system, lines):
    found = {}
    system.answer(lines, lambda some: found.update((it.line, it) for it in some), lambda _: None)
    return found


@pytest.mark.parametrize(
    ("family", "told"),
    [
        ("marian", ">>fra<< {text}"),
        ("m2m100", "codes:lv,fr"),
        ("nllb", "codes:lvs_Latn,fra_Latn"),
        ("chat", "Translate this Latvian text into French"),
    ],
)
def test_each_family_is_told_its_languages_and_batches_change_nothing(make, family, told):
    folder, languages = make(family), {"source_lang": "lav", "target_lang": "French"}
    system = HuggingFace(folder, **languages)
    assert told in system.signature
    together = answers(system, [*LINES, "a b " * 200])
    assert together.pop("a b " * 200)[1:] == ("", ("left out as too long",))
    assert together == answers(HuggingFace(folder, **languages, batch_tokens=1), LINES)
    if family != "chat":
        with pytest.raises(UsageError, match="--target-lang"):
            HuggingFace(folder, source_lang="lv")


def test_a_model_s_own_code_is_never_run(transformers, tmp_path):
    config = {"model_type": "own", "auto_map": {"AutoConfig": "own.Config"}}
    (tmp_path / "config.json").write_text(json.dumps(config))
    (tmp_path / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    with pytest.raises(FastnoiseError, match="never run"):
        HuggingFace(tmp_path)
    assert not (tmp_path / "ran").exists()


def test_t5_translates_from_the_command_line(transformers, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("test.en").write_text("The house is wonderful.\nI like green apples.\n")
    Path("test.de").write_text("Das Haus ist wunderbar.\nIch mag grüne Äpfel.\n", "utf-8")
    options = ("--lang=en", "--target-lang=de", "--types=permute-letters", "--variants=2")
    cli(
        "evaluate",
        "test.en",
        *options,
        "--reference=test.de",
        "--hf=t5=google-t5/t5-small",
        "-oout",
    )
    results = json.loads(Path("out/results.json").read_text("utf-8"))
    scores = {(it["noise"], it["metric"]): it["value"] for it in results["scores"]}
    assert scores["clean", "chrf"] > 70 > scores["mean", "identical"]
    assert results["floors"]["t5"]["value"] == 0


def test_its_answers_are_kept_until_its_folder_changes(make, tmp_path_factory):
    cache, sets = tmp_path_factory.mktemp("cache") / "kept.sqlite", real_sets(LINES, LINES[::-1])
    folder = make("marian")

    def reused():
        return evaluate(sets, {"s": HuggingFace(folder, target_lang="de")}, cache=cache).reused["s"]

    assert [reused(), reused()] == [0, 3]
    make("marian")
    assert reused() == 0
