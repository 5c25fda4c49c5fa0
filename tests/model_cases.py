"""Tiny transformers models with random weights, one of each family."""

import json
import tempfile
from pathlib import Path

from evaluate_cases import SOURCE, TARGET
from support import need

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


def random_model(family, folder):
    t = need("transformers")
    with tempfile.TemporaryDirectory() as scratch:
        model, numbers, vocabulary = _pieces(Path(scratch))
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
        kind.from_config(config).save_pretrained(folder)
        tokenizer.save_pretrained(folder)
    return folder


def _pieces(folder):
    """A SentencePiece model, and the numbers of its pieces."""
    spm = need("sentencepiece")
    spm.SentencePieceTrainer.train(
        sentence_iterator=iter(SOURCE + TARGET),
        model_prefix=folder / "a",
        vocab_size=120,
        minloglevel=2,
    )
    model = spm.SentencePieceProcessor(str(folder / "a.model"))
    pieces = map(model.id_to_piece, range(3, 120))
    names = ["<s>", "<pad>", "</s>", "<unk>", *pieces, ">>fra<<", ">>deu<<"]
    vocabulary = {name: number for number, name in enumerate(names)}
    (folder / "vocab.json").write_text(json.dumps(vocabulary))
    return str(folder / "a.model"), str(folder / "vocab.json"), vocabulary
