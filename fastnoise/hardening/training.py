"""Training the encoder with transformers' Trainer. The decoder and the embeddings stay fixed.

With references, the loss is the usual cross-entropy. Without, the decoder reads the model's own
translation twice: with the old encoder on the clean line, and with the new encoder on the noisy
line. The loss is the distance between the two sets of decoder states, in all layers. That changes
clean translations less than cross-entropy on the model's own translation does.
"""

import copy
import random
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import torch
from transformers import (
    DataCollatorForSeq2Seq,
    PrinterCallback,
    Trainer,
    TrainingArguments,
    get_scheduler,
)

from fastnoise.errors import FastnoiseError
from fastnoise.evaluate.systems.huggingface import HuggingFace
from fastnoise.evaluate.systems.transformers_support import quiet_transformers
from fastnoise.hardening.checkpoints import Checkpoints, newest_checkpoint
from fastnoise.noise.noiser import Noiser

_WARM_UP = 0.06
_KEPT_CHANGE = 0.6
"""The share of each weight's change that is kept. More gains little, and harms other domains."""
_NO_LABEL = -100

Batch = dict[str, dict[str, torch.Tensor]]
"""The model's arguments for the "noisy" lines, with labels, and for the "clean" ones."""


class Schedule(NamedTuple):
    epochs: int
    batch_size: int
    learning_rate: float
    seed: int
    has_references: bool = False


class Batches(torch.utils.data.Dataset[Batch]):
    """An item is a batch of lines of similar length, with the noise of its epoch.

    A batch depends only on its index, so a resumed run gives the same model as an unbroken one.
    """

    def __init__(
        self, system: HuggingFace, pairs: Sequence[tuple[str, str]], noiser: Noiser, plan: Schedule
    ) -> None:
        self._system, self._pairs, self._noiser = system, pairs, noiser
        self._pad = DataCollatorForSeq2Seq(system.tokenizer)
        self._batches: list[tuple[int, list[int]]] = []
        chance, size = random.Random(plan.seed), plan.batch_size
        for epoch in range(plan.epochs):
            rows = sorted(
                range(len(pairs)), key=lambda n: len(pairs[n][1]) * chance.uniform(0.95, 1.05)
            )
            batches = [(epoch, rows[at : at + size]) for at in range(0, len(rows), size)]
            self._batches += sorted(batches, key=lambda _: chance.random())

    def __len__(self) -> int:
        return len(self._batches)

    def __getitem__(self, number: int) -> Batch:
        (epoch, rows), system = self._batches[number], self._system
        noisy, clean = [], []
        for row in rows:
            source, target = self._pairs[row]
            clean.append({"input_ids": system.encode(source)})
            tokens = system.encode(self._noiser(source, row, epoch))
            inputs = {"input_ids": tokens} if system.fits(tokens) else clean[-1]
            noisy.append(inputs | {"labels": system.encode_translation(target)})
        return {
            "noisy": dict(self._pad(noisy)),
            "clean": dict(system.tokenizer.pad(clean, return_tensors="pt")),
        }


class _Trainer(Trainer):
    old_encoder: Any = None

    def _get_train_sampler(self, *_: Any, **__: Any) -> Any:
        batches: Any = self.train_dataset
        return torch.utils.data.SequentialSampler(batches)

    def compute_loss(self, model: Any, inputs: Any, *_: Any, **__: Any) -> Any:
        model.eval()  # no dropout
        with self.accelerator.autocast():
            if self.old_encoder is None:
                loss = model(**inputs["noisy"]).loss
            else:
                loss = _distance(model, self.old_encoder, inputs)
        if not loss.isfinite():
            raise FastnoiseError("Training diverged; give a lower --learning-rate.")
        return loss


def _distance(model: Any, old_encoder: Any, batch: Batch) -> torch.Tensor:
    labels = batch["noisy"]["labels"]
    written = labels.clamp(min=0).roll(1, 1)
    written[:, 0] = model.generation_config.decoder_start_token_id

    def states(encoder: Any, lines: dict[str, torch.Tensor]) -> torch.Tensor:
        mask = lines["attention_mask"]
        layers = model.get_decoder()(
            input_ids=written,
            encoder_hidden_states=encoder(input_ids=lines["input_ids"], attention_mask=mask)[0],
            encoder_attention_mask=mask,
            output_hidden_states=True,
            use_cache=False,
        ).hidden_states
        return torch.stack([it[labels != _NO_LABEL].float() for it in layers[1:]])

    with torch.no_grad():
        wanted = states(old_encoder, batch["clean"])
    errors = (states(model.get_encoder(), batch["noisy"]) - wanted).square().sum(-1)
    return (errors / wanted.square().sum(-1)).mean(1).sum()


def train(
    system: HuggingFace,
    pairs: Sequence[tuple[str, str]],
    noiser: Noiser,
    schedule: Schedule,
    folder: Path,
    progress: Callable[[int, int], object],
) -> Any:
    """Return the trained model. Resume from the newest complete checkpoint in the folder."""
    model = system.load(for_training=True)
    batches, checkpoints = Batches(system, pairs, noiser, schedule), Checkpoints(progress)
    # Weights differ thirtyfold in size, within T5 and between models, so each has its own rate.
    groups = [
        {"params": [it], "lr": schedule.learning_rate * it.square().mean().sqrt().item()}
        for it in _freeze_all_but_encoder(model)
    ]
    shared = {id(it): it for it in model.parameters() if not it.requires_grad}
    old_encoder = copy.deepcopy(model.get_encoder(), shared)
    optimizer = torch.optim.AdamW(groups, betas=(0.9, 0.98), weight_decay=0, fused=True)
    rates = get_scheduler("linear", optimizer, round(_WARM_UP * len(batches)), len(batches))
    with quiet_transformers():
        arguments = TrainingArguments(
            str(folder),
            per_device_train_batch_size=1,
            num_train_epochs=1,
            save_strategy="no",
            save_total_limit=2,
            logging_strategy="no",
            report_to="none",
            disable_tqdm=True,
            remove_unused_columns=False,
            dataloader_pin_memory=False,
            use_cpu=model.device.type == "cpu",
            bf16=model.device.type == "cuda" and torch.cuda.is_bf16_supported(False),
            seed=schedule.seed % 2**32,
        )
        arguments._n_gpu = min(arguments.n_gpu, 1)  # an item is one whole batch
        trainer = _Trainer(
            model,
            arguments,
            lambda items: items[0],
            batches,
            callbacks=[checkpoints],
            optimizers=(optimizer, rates),
        )
        trainer.remove_callback(PrinterCallback)
        trainer.old_encoder = None if schedule.has_references else old_encoder
        try:
            with checkpoints.deferring_signals():
                trainer.train(newest_checkpoint(folder))
        except torch.OutOfMemoryError:
            raise FastnoiseError("The GPU ran out of memory; give a lower --batch-size.") from None
    with torch.no_grad():
        for new, old in zip(
            model.get_encoder().parameters(), old_encoder.parameters(), strict=True
        ):
            new.lerp_(old, 1 - _KEPT_CHANGE)
    return model


def _freeze_all_but_encoder(model: Any) -> list[torch.nn.Parameter]:
    """Return the trainable parameters."""
    model.requires_grad_(False)
    fixed = {*model.get_decoder().parameters()}
    fixed |= {it.weight for it in model.modules() if isinstance(it, torch.nn.Embedding)}
    return [it.requires_grad_() for it in model.get_encoder().parameters() if it not in fixed]
