"""The noise in a Trainer of the user's own."""

import shutil

import pytest

from fastnoise import Noiser, NoisyTransform
from manual import RECIPE, run_blocks
from marian_cases import TRAIN, lines
from support import EXAMPLES, need


@pytest.mark.slow
@pytest.mark.parametrize("workers", [0, 2])
def test_each_epoch_gets_new_noise_which_the_seed_remakes(tiny_model, tmp_path, workers):
    transformers, datasets = need("transformers"), need("datasets")
    tokenizer = transformers.AutoTokenizer.from_pretrained(tiny_model)
    source, target = (lines(path)[:64] for path in TRAIN)
    transform = NoisyTransform(Noiser("lv", "permute-letters"), tokenizer, "lv", "en", "ar ")
    rows = datasets.Dataset.from_dict({"lv": source, "en": target}).with_transform(transform)

    def inputs():
        model, seen = transformers.AutoModelForSeq2SeqLM.from_pretrained(tiny_model), []
        model.register_forward_pre_hook(
            lambda _, __, batch: seen.extend(
                tokenizer.batch_decode(batch["input_ids"], skip_special_tokens=True)
            ),
            with_kwargs=True,
        )
        arguments = transformers.TrainingArguments(
            tmp_path,
            num_train_epochs=2,
            remove_unused_columns=False,
            dataloader_num_workers=workers,
            dataloader_pin_memory=False,
        )
        collator = transformers.DataCollatorForSeq2Seq(tokenizer)
        transformers.Trainer(model, arguments, collator, rows).train()
        return seen

    seen = inputs()
    assert seen == inputs()
    assert all(line.startswith("ar ") for line in seen)
    assert len(set(seen[:64]) & set(seen[64:])) < 16
    assert 12 < sum(line[3:] in source for line in seen) < 40


@pytest.mark.slow
def test_the_manual_s_trainer_runs(tiny_model, tmp_path):
    shutil.copytree(tiny_model, tmp_path / "my-model")
    page = (EXAMPLES.parent / "docs/hardening.md").read_text("utf-8")
    assert "train_loss" in run_blocks(RECIPE.findall(page), tmp_path)[0]
