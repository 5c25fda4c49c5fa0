"""Hardening from start to end: sample sentences, translate them, train, check, and publish."""

import hashlib
import json
import os
from dataclasses import dataclass
from functools import partial
from itertools import chain
from typing import Any

from fastnoise.corpus.io.output import write_text
from fastnoise.corpus.io.source import Path
from fastnoise.errors import DataError, UsageError, check_range, warn
from fastnoise.evaluate.cache.answers import Answers, Cache
from fastnoise.evaluate.scoring.target import Target
from fastnoise.evaluate.systems.huggingface import HuggingFace
from fastnoise.evaluate.systems.prompts import language_name
from fastnoise.evaluate.systems.transformers_support import check_installed, quiet_transformers
from fastnoise.fitting.progress import Progress, no_progress
from fastnoise.fitting.reading import Text
from fastnoise.hardening.card import model_card
from fastnoise.hardening.check import Hardened, measure
from fastnoise.hardening.folder import Folder
from fastnoise.hardening.sentences import Pairs, Sentences, draw_sentences
from fastnoise.hardening.transform import for_training
from fastnoise.noise.noiser import Noiser

SENTENCES, EPOCHS, BATCH_SIZE, LEARNING_RATE = 10_000, 2, 16, 0.002
MOST_SENTENCES = 2_000_000


def harden(
    model: Path,
    text: Text,
    output: Path,
    noiser: Noiser,
    *,
    target_lang: str,
    source_lang: str | None = None,
    references: Text | None = None,
    prompt: str | None = None,
    sentences: int = SENTENCES,
    epochs: int = EPOCHS,
    batch_size: int = BATCH_SIZE,
    learning_rate: float = LEARNING_RATE,
    cpu: bool = False,
    command: str | None = None,
    progress: Progress = no_progress,
) -> Hardened:
    """Train a copy of a transformers model to translate noisy lines as it translates clean ones.

    `text` and its `references`, if it has any, are files or lists of lines. The `output` folder
    gets the model; called again, this resumes. The seed and `source_lang` are the noiser's.
    `command` is quoted in the model card.
    """
    check_range("The number of sentences", sentences, 1, MOST_SENTENCES)
    check_range("The number of epochs", epochs, 1, 100)
    check_range("The size of a batch", batch_size, 1, 4096)
    if not 0 < learning_rate <= 1:
        raise UsageError("The learning rate must be over 0, and 1 at most.")
    check_installed("accelerate", "torch", "transformers")
    folder, noiser = Folder(output, model), for_training(noiser)
    source_lang = source_lang or noiser.settings.language.code
    asking: dict[str, Any] = {"source_lang": source_lang, "target_lang": target_lang}
    asking |= {"prompt": prompt, "beams": 1, "cpu": cpu}
    old = HuggingFace(model, **asking, encoder_decoder_only=True)
    target = Target(target_lang, noiser.tokenized, None)
    reading = partial(progress, "reading the text, MB")
    drawn = draw_sentences(text, references, sentences, noiser.seed, reading)
    schedule = {"epochs": epochs, "batch size": batch_size, "learning rate": learning_rate}
    settings = {
        "model": old.signature,
        "model files": _digest(old.fingerprint(None)),
        "target language": target_lang,
        "sentences": len(drawn.training),
        "text": _digest(drawn),
        "noise": noiser.signature,
        **schedule,
    }
    with folder.claimed(settings):
        if folder.result is None:
            run = _Run(old, drawn, noiser, folder, progress)
            pairs = run.with_targets(drawn.training)
            if not (folder.model / "config.json").exists():
                run.train(pairs, epochs, batch_size, learning_rate)
            wanted = run.with_targets(drawn.held_out)
            new = HuggingFace(folder.model, **asking)
            noisy, clean = (measure(*it, target, noiser.seed) for it in run.compare(new, wanted))
            pair = f"{language_name(source_lang)} to {language_name(target_lang)}"
            result = Hardened(
                noisy,
                clean,
                len(pairs),
                len(wanted),
                references is not None,
                pair,
                old.is_multilingual,
            )
            hub_name = None if os.path.isdir(model) else os.fspath(model)
            write_text(folder.path / "README.md", model_card(result, settings, hub_name, command))
            folder.keep_result(result.as_json())
        folder.publish()
        return Hardened.from_json(folder.result or {})


@dataclass
class _Run:
    """The slow steps of hardening. Each saves its work in the output folder, for resuming."""

    old: HuggingFace
    drawn: Sentences
    noiser: Noiser
    folder: Folder
    progress: Progress

    def __post_init__(self) -> None:
        self._old_answers = self._answers("the old model", self.old)

    def with_targets(self, pairs: Pairs) -> Pairs:
        """Return the pairs that fit the model. Without references, its translations are used."""
        old, answers = self.old, self._old_answers
        found = {line: target for line, target in pairs.items() if old.fits(old.encode(line))}
        if not any(found.values()):
            translations, faulty = answers.get(found), answers.remarked()
            found = {line: translations[line] for line in found if line not in faulty}
        found = {line: it for line, it in found.items() if old.fits(old.encode_translation(it))}
        problem = (
            f"{len(pairs) - len(found):,} of {len(pairs):,} lines are too long for the model, or "
            "its translation is empty or does not end"
        )
        if 2 * len(found) < len(pairs):
            raise DataError(f"{problem}; check the model, the languages and the text.")
        if 20 * len(found) < 19 * len(pairs):
            warn(f"{problem}. They are left out.")
        return found

    def train(self, pairs: Pairs, epochs: int, batch_size: int, rate: float) -> None:
        from fastnoise.hardening.training import Schedule, train

        has_references = any(self.drawn.training.values())
        schedule = Schedule(epochs, batch_size, rate, self.noiser.seed, has_references)
        progress, folder = partial(self.progress, "training"), self.folder
        model = train(
            self.old, [*pairs.items()], self.noiser, schedule, folder.checkpoints, progress
        )
        draft = folder.work / "draft"
        with quiet_transformers():
            model.save_pretrained(draft)
            self.old.tokenizer.save_pretrained(draft)
        draft.rename(folder.model)

    def compare(
        self, new: HuggingFace, wanted: Pairs
    ) -> list[tuple[list[str], list[str], list[str]]]:
        """Return the old, new and wanted translations of the noisy lines, then of the clean."""
        clean = list(wanted)
        noisy = self.noiser.replace(prob=1).batch(clean, MOST_SENTENCES)
        before, after = (
            answers.get(filter(str.strip, chain(noisy, clean)), "checking")
            for answers in (self._old_answers, self._answers("the new model", new))
        )
        return [
            (
                [before.get(it, "") for it in lines],
                [after.get(it, "") for it in lines],
                [*wanted.values()],
            )
            for lines in (noisy, clean)
        ]

    def _answers(self, name: str, system: HuggingFace) -> Answers:
        answers = Answers(name, system, Cache(self.folder.translations), self.progress)
        answers.open()
        return answers


def _digest(content: object) -> str:
    return hashlib.sha256(json.dumps(content).encode()).hexdigest()[:12]
