"""transformers models: a real small one, and tiny random ones of the other families."""

import json
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

import pytest

from evaluate_cases import real_sets
from fastnoise import FastnoiseError, FastnoiseWarning, UsageError
from fastnoise.evaluate import HuggingFace, evaluate
from fastnoise.evaluate.systems.families import nearest_code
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


@pytest.mark.parametrize(
    ("wanted", "code"),
    [
        *[("ko", "kor_Hang"), ("zh-TW", "zho_Hant"), ("zh", "zho_Hans"), ("ps", "pbt_Arab")],
        *[("prs", "prs_Arab"), ("fa", "pes_Arab"), ("fa-AF", "prs_Arab"), ("twi", "twi_Latn")],
        *[("ak", "aka_Latn"), ("no-nyn", "nno_Latn"), ("pt-BR", "por_Latn"), ("ar", "arb_Arab")],
    ],
)
def test_nllb_gets_its_own_nearest_code(make, wanted, code):
    assert f",{code}|" in HuggingFace(make("nllb"), source_lang="en", target_lang=wanted).signature


def test_every_code_of_nllb_stands_for_itself_and_another_script_is_named(transformers):
    codes = import_module("transformers.models.nllb.tokenization_nllb").FAIRSEQ_LANGUAGE_CODES
    assert [nearest_code(code, codes, "") for code in codes] == codes
    with pytest.warns(FastnoiseWarning, match="only in another script"):
        assert nearest_code("sr-Latn", codes, "") == "srp_Cyrl"


@pytest.mark.parametrize("tag", ["pt_BR", "pt_br", "pob"])
def test_opus_mt_gets_its_regional_tag(tag):
    tags = ["pt", "pt_PT", tag, "es"]
    assert [nearest_code(it, tags, "") for it in ("pt-BR", "por", "pt-AO")] == [tag, "pt", "pt"]


def test_t5_refuses_a_pair_that_it_never_learnt(transformers):
    with pytest.raises(UsageError, match="en to de, en to fr, en to ro, not en to es"):
        HuggingFace("google-t5/t5-small", source_lang="en", target_lang="es")
    system = HuggingFace("google-t5/t5-small", source_lang="en-US", target_lang="fr-CA")
    assert "translate English to French: " in system.signature


def test_a_batch_obeys_its_limit_and_is_halved_when_memory_runs_out(make, monkeypatch):
    torch, folder = import_module("torch"), make("marian")
    lines = [f"a b {'a ' * n}" for n in range(12)]
    expected = answers(HuggingFace(folder, target_lang="de"), lines)
    sizes, freed, generate = [], [], HuggingFace._generate

    def scarce(self, model, batch, beams):
        sizes.append(len(batch))
        if len(batch) > 2:
            raise torch.OutOfMemoryError("CUDA out of memory.")
        return generate(self, model, batch, beams)

    monkeypatch.setattr(HuggingFace, "_generate", scarce)
    monkeypatch.setattr(torch.cuda, "empty_cache", lambda: freed.append(len(sizes)))
    assert (
        answers(HuggingFace(folder, target_lang="de", batch_lines=5, cpu=True), lines) == expected
    )
    assert (max(sizes), freed[-1]) == (5, len(sizes))


def test_the_prompt_has_a_fixed_date_and_the_cache_key_has_the_device(make, monkeypatch):
    system = HuggingFace(make("chat"), prompt="{text}", cpu=True)
    monkeypatch.setattr(
        type(system.tokenizer), "__call__", lambda _, text, **__: {"input_ids": text}
    )
    system.tokenizer.chat_template = "{{ strftime_now('%Y-%m-%d') }}"
    assert "".join(system.encode("a")) == "2025-01-01"
    on_cpu = system.fingerprint(None)
    monkeypatch.setattr(system, "_device", lambda: import_module("torch").device("cuda"))
    assert system.fingerprint(None) != on_cpu


def test_reasoning_between_special_tokens_is_removed_and_can_get_more_room(make, monkeypatch):
    system = HuggingFace(make("chat"), prompt="{text}", max_new_tokens=99)
    marks = ["<|channel|>", "<|message|>", "<|end|>"]
    system.tokenizer.add_special_tokens({"additional_special_tokens": marks})
    system.tokenizer.add_tokens(["analysis", "final", "Hm", "Oui"])
    written = "<|channel|>analysis<|message|>Hm<|end|><|channel|>final<|message|>Oui</s>"
    torch, model, rooms = import_module("torch"), system.load(), []

    def generate(input_ids, max_new_tokens, **_):
        rooms.append(max_new_tokens)
        return torch.cat([input_ids, torch.tensor([system.tokenizer.encode(written)])], 1)

    monkeypatch.setattr(model, "generate", generate)
    monkeypatch.setattr(system, "load", lambda: model)
    assert answers(system, ["a"])["a"][1:] == ("Oui", ("with reasoning removed",))
    assert rooms == [99]
