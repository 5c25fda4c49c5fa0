"""transformers models: a real small one, and tiny random ones of the other families."""

import json
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

import pytest

from evaluate_cases import SOURCE, TARGET, real_sets
from fastnoise import FastnoiseError, UsageError
from fastnoise.evaluate import HuggingFace, evaluate
from support import require

pytestmark = [pytest.mark.filterwarnings("ignore::DeprecationWarning"), pytest.mark.slow]
SHAPE = {
    "d_model": 8,
    "encoder_layers": 1,
    "decoder_layers": 1,
    "max_position_embeddings": 64,
    "encoder_attention_heads": 1,
    "decoder_attention_heads": 1,
    "encoder_ffn_dim": 8,
    "decoder_ffn_dim": 8,
}
LINES = ["a b", "a b a b a", "b"]


@pytest.fixture(scope="module")
def transformers():
    require(find_spec("transformers") and find_spec("torch"), "needs the hf extra")
    return import_module("transformers")


@pytest.fixture(scope="module")
def pieces(transformers, tmp_path_factory):
    """A SentencePiece model, and the numbers of its pieces."""
    spm, folder = import_module("sentencepiece"), tmp_path_factory.mktemp("pieces")
    spm.SentencePieceTrainer.train(
        sentence_iterator=iter(SOURCE + TARGET),
        model_prefix=folder / "a",
        vocab_size=120,
        minloglevel=2,
    )
    model = spm.SentencePieceProcessor(str(folder / "a.model"))
    names = [
        "<s>",
        "<pad>",
        "</s>",
        "<unk>",
        *map(model.id_to_piece, range(3, 120)),
        ">>fra<<",
        ">>deu<<",
    ]
    vocabulary = {name: number for number, name in enumerate(names)}
    (folder / "vocab.json").write_text(json.dumps(vocabulary))
    return str(folder / "a.model"), str(folder / "vocab.json"), vocabulary


@pytest.fixture
def make(transformers, pieces, tmp_path):
    def made(family):
        t, (model, numbers, vocabulary) = transformers, pieces
        ids = {"pad_token_id": 1, "eos_token_id": 2, "decoder_start_token_id": 2}
        config = t.M2M100Config(vocab_size=400, **SHAPE, **ids)
        if family == "marian":
            tokenizer = t.MarianTokenizer(model, model, numbers)
            config = t.MarianConfig(vocab_size=len(vocabulary), **SHAPE, **ids)
        elif family == "m2m100":
            tokenizer = t.M2M100Tokenizer(numbers, model)
        else:
            tokenizer = t.NllbTokenizer(vocab=vocabulary, merges=[])
        if family == "chat":
            tokenizer = t.GPT2Tokenizer(vocab=vocabulary, merges=[], eos_token="</s>")
            tokenizer.chat_template = "a{{ messages[0].content }}b"
            config = t.GPT2Config(vocab_size=400, n_embd=8, n_layer=1, n_head=1, n_positions=160)
        t.set_seed(1)
        kind = t.AutoModelForCausalLM if family == "chat" else t.AutoModelForSeq2SeqLM
        kind.from_config(config).save_pretrained(tmp_path)
        tokenizer.save_pretrained(tmp_path)
        return tmp_path

    return made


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
