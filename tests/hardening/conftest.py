import json
import random

import pytest

from fastnoise import Noiser
from marian_cases import TRAIN, lines
from support import need


@pytest.fixture(scope="session")
def tiny_model(tmp_path_factory):
    """An OPUS-MT model in small, which has learnt the toy grammar from clean text."""
    transformers, torch, spm = map(need, ("transformers", "torch", "sentencepiece"))
    folder, (source, target) = tmp_path_factory.mktemp("tiny"), map(lines, TRAIN)
    plain = Noiser("lv", "latinize").batch(source[:20])  # so that its letters have pieces
    spm.SentencePieceTrainer.train(
        sentence_iterator=iter(source + target + plain),
        model_prefix=folder / "pieces",
        vocab_size=180,
        hard_vocab_limit=False,
        character_coverage=1,
        minloglevel=2,
    )
    pieces = spm.SentencePieceProcessor(str(folder / "pieces.model"))
    names = ["<pad>", *map(pieces.id_to_piece, range(len(pieces)))]
    (folder / "vocab.json").write_text(json.dumps({name: n for n, name in enumerate(names)}))
    files = [str(folder / name) for name in ("pieces.model", "pieces.model", "vocab.json")]
    tokenizer = transformers.MarianTokenizer(*files)
    shape = {"layers": 1, "attention_heads": 4, "ffn_dim": 128}
    config = transformers.MarianConfig(
        vocab_size=len(names),
        d_model=64,
        max_position_embeddings=128,
        scale_embedding=True,
        pad_token_id=0,
        decoder_start_token_id=0,
        eos_token_id=tokenizer.eos_token_id,
        forced_eos_token_id=None,
        **{f"{side}_{name}": it for side in ("encoder", "decoder") for name, it in shape.items()},
    )
    transformers.set_seed(1)
    torch.set_num_threads(1)
    model = transformers.MarianMTModel(config).eval()
    optimizer, pairs = (
        torch.optim.Adam(model.parameters(), 0.003),
        [*zip(source, target, strict=True)],
    )
    for _ in range(400):
        inputs, outputs = map(list, zip(*random.sample(pairs, 32), strict=True))
        batch = tokenizer(inputs, text_target=outputs, padding=True, return_tensors="pt")
        batch["labels"][batch["labels"] == 0] = -100
        model(**batch).loss.backward()
        optimizer.step()
        optimizer.zero_grad()
    model.save_pretrained(folder / "model")
    tokenizer.save_pretrained(folder / "model")
    return folder / "model"
