"""The steps of an experiment for one language pair, and where their files lie."""

import shlex
import sys
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from fastnoise.experiment import jobs, noising, prepare
from fastnoise.experiment.config import systems_of, training_options
from fastnoise.experiment.noising import Noise, TestSets
from fastnoise.experiment.placement import Placement
from fastnoise.experiment.schema import Config, PairTable, SystemTable
from fastnoise.experiment.steps import Step
from marian_runner import PRESETS, Feed, Model, Training, learn_vocabulary
from marian_runner.model import decode_command
from marian_runner.options import Options, to_yaml
from marian_runner.record import MODEL, RECORD, VOCABULARY


class Plan:
    """`setup` runs in order in this process; then `training` and `decoding` run as jobs."""

    def __init__(self, config: Config, pair: PairTable, output: Path, placement: Placement) -> None:
        self.config, self.pair, self._placement = config, pair, placement
        self.folder = output / pair.name
        self.systems = systems_of(config, pair)
        self.setup: list[Step] = []
        self.training: list[Step] = []
        self.decoding: list[Step] = []

        data = self.folder / "data"
        self._preset = PRESETS[config.training.preset]
        self._train = [data / "train.src", data / "train.tgt"]
        self._dev = [data / "dev.src", data / "dev.tgt"]
        self._lexicon = Path(pair.lexicon or data / "lexicon.tsv")
        self._truecaser = data / "truecaser.txt" if config.preparation.pipeline == "moses" else None
        self.inputs = data / "test.inputs"
        source, self.reference = map(Path, pair.test or pair.dev)
        noise = Noise(pair.source, config.evaluation.types, config.seed)
        self.sets = TestSets(source, noise, self._lexicon, config.evaluation.variants, pair.real)

        self._add_data()
        for name, system in self.systems.items():
            self._add_training(name, system)
            self._add_decoding(name)

    def model(self, system: str) -> Path:
        return self.folder / "systems" / system / "model"

    def translations(self, system: str) -> Path:
        return self.folder / "systems" / system / "test.outputs"

    def _step(
        self,
        name: str,
        inputs: Sequence[Path],
        outputs: Sequence[Path],
        settings: object,
        work: partial[None],
        details: Sequence[str] = (),
    ) -> Step:
        stamp = self.folder / "stamps" / f"{name.replace(' ', '.')}.json"
        return Step(f"{self.pair.name}: {name}", stamp, inputs, outputs, settings, work, details)

    def _add_data(self) -> None:
        pair, table = self.pair, self.config.preparation
        train, dev = list(map(Path, pair.train)), list(map(Path, pair.dev))
        outputs = [*self._train, *self._dev]
        common = (train, dev, outputs, table.max_words)
        work = partial(prepare.prepare_raw, *common)
        if self._truecaser:
            langs = [pair.source, pair.target]
            work = partial(prepare.prepare_moses, *common, langs, self._truecaser)
            outputs = [*outputs, self._truecaser]
        settings: list[object] = [table.pipeline, table.max_words]
        self.setup.append(self._step("prepare", train + dev, outputs, settings, work))

        if not pair.lexicon:
            work = partial(noising.count_lexicon, train[0], pair.source, self._lexicon)
            self.setup.append(self._step("lexicon", train[:1], [self._lexicon], [], work))

        sets = self.sets
        inputs = [sets.source, self._lexicon, *map(Path, sets.real.values())]
        settings = [sets.noise.preview().signature, sets.variants]
        work = partial(sets.export, self.inputs)
        self.setup.append(self._step("test sets", inputs, [self.inputs], settings, work))

    def _add_augment(self, name: str, noise: Noise, copies: int) -> list[Path]:
        outputs = [self.model(name).with_name(path.name) for path in self._train]
        work = partial(noising.augment, noise, self._lexicon, self._train, outputs, copies)
        inputs, settings = [*self._train, self._lexicon], [noise.preview().signature, copies]
        self.setup.append(self._step(f"augment {name}", inputs, outputs, settings, work))
        return outputs

    def _add_vocabulary(self, label: str, text: list[Path], size: int, options: Options) -> Path:
        """Systems with the same text and size share one."""
        path = self.folder / "vocabularies" / f"{label}-{size}.spm"
        if not any(path in step.outputs for step in self.setup):
            chosen = {k: v for k, v in options.items() if k.startswith("sentencepiece-")}
            chosen.pop("sentencepiece-alphas", None)  # it applies in training
            seed, executable = self.config.seed, self.config.resources.executable
            work = partial(
                learn_vocabulary, text, path, size, seed=seed, options=chosen, executable=executable
            )
            step = self._step(f"vocabulary {path.stem}", text, [path], [chosen, seed], work)
            self.setup.append(step)
        return path

    def _add_training(self, name: str, system: SystemTable) -> None:
        config, pair = self.config, self.pair
        stream = config.training.stream if system.stream is None else system.stream
        noisy_vocabulary = (system.vocabulary_text or config.training.vocabulary_text) == "noisy"
        tokenized = self._truecaser is not None
        noise = Noise(
            pair.source, system.types or "paper", config.seed, tokenized, system.prob, system.rate
        )
        corpus = self._train
        if system.types and (noisy_vocabulary or not stream):
            corpus = self._add_augment(name, noise, system.copies)

        options = training_options(config, system)
        own = any(option.startswith("sentencepiece-") for option in system.marian)
        text = corpus if noisy_vocabulary else self._train
        label = f"system-{name}" if own or text != self._train else "clean"
        size = system.vocabulary_size or config.training.vocabulary_size
        vocabulary = self._add_vocabulary(
            label, text, size or self._preset.vocabulary_size, options
        )

        feed = self._feed(noise, system.copies if system.types else 0) if stream else None
        data = [*self._train, self._lexicon] if feed else corpus
        training = Training(
            self.model(name),
            feed or corpus,
            vocabulary,
            options,
            valid=self._dev,
            devices=self._placement.slots[0],
            decoding=self._preset.decoding,
            moses=(pair.source, pair.target, self._truecaser) if self._truecaser else None,
            executable=config.resources.executable,
        )
        pipe = f"{shlex.join(feed.command)} | " if feed else ""
        details = [f"cd {shlex.quote(str(training.folder))}", pipe + shlex.join(training.command)]
        self.training.append(
            self._step(
                f"train {name}",
                [*data, *self._dev, vocabulary],
                [training.folder / RECORD, training.folder / MODEL],
                [options, self._preset.decoding, feed and feed.identity],
                partial(jobs.train, f"{pair.name} {name}", training, data, self._placement),
                [*details, *_listing("train.yml", training.config)],
            )
        )

    def _feed(self, noise: Noise, copies: int) -> Feed:
        share = copies / (copies + 1)
        command = [sys.executable, "-P", "-m", "fastnoise", "stream", *map(str, self._train)]
        command += [*noise.arguments, f"--lexicon={self._lexicon}", f"--noisy-share={share}"]
        command += ["--epochs=endless", "--workers=1"]
        return Feed(command, f"{noise.preview().signature}|share:{share}")

    def _add_decoding(self, name: str) -> None:
        folder, output = self.model(name), self.translations(name)
        options, executable = self.config.decoding.marian, self.config.resources.executable
        label = f"{self.pair.name} {name}"
        arguments = (label, folder, self.inputs, output, options, executable, self._placement)
        model = Model((folder / "BEST.npz",), (folder / VOCABULARY,) * 2, self._preset.decoding)
        listing = _listing("decode.yml", model.config(self._placement.slots[0], options))
        self.decoding.append(
            self._step(
                f"decode {name}",
                [folder / RECORD, folder / MODEL, self.inputs],
                [output],
                options,
                partial(jobs.decode, *arguments),
                [shlex.join(decode_command(executable)), *listing],
            )
        )


def _listing(name: str, options: Options) -> list[str]:
    return [f"# {name}:", *(f"#   {line}" for line in to_yaml(options).splitlines())]
