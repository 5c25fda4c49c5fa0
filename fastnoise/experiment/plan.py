"""The steps of an experiment for one language pair, and the paths of their files."""

import shlex
import sys
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from fastnoise.errors import UsageError
from fastnoise.experiment import jobs, moses, noising, prepare, spelling
from fastnoise.experiment.noising import TestSets
from fastnoise.experiment.placement import Placement
from fastnoise.experiment.schema import Config, PairTable
from fastnoise.experiment.steps import Step
from fastnoise.experiment.systems import System, systems_of, tested_noise
from fastnoise.noise.languages import resolve_code
from fastnoise.noise.settings import NOISE_VERSION
from marian_runner import (
    MODEL,
    PRESETS,
    RECORD,
    VOCABULARY,
    Feed,
    MarianError,
    Model,
    Options,
    Training,
    check_files,
    decode_command,
    learning_options,
    named_files,
    options_by_line,
    to_yaml,
)

_TEST = "test"


class Plan:
    """`setup` and then `checks` run in this process; then `training` and `decoding` run as jobs.

    `training` has waves: a system comes one wave after the one that it starts from.
    """

    def __init__(self, config: Config, pair: PairTable, output: Path, placement: Placement) -> None:
        self.config, self.pair, self._placement = config, pair, placement
        self.folder = output / pair.name
        self.systems = {
            seed: [System(config, pair, name, seed) for name in systems_of(config, pair)]
            for seed in config.seeds or [config.seed]
        }
        self.setup: list[Step] = []
        self.checks: list[Callable[[], None]] = []
        self.training: dict[int, list[Step]] = defaultdict(list)
        self.decoding: list[Step] = []

        data = self.folder / "data"
        self._preset = PRESETS[config.training.preset]
        self._train = [data / "train.src", data / "train.tgt"]
        self._dev = [data / "dev.src", data / "dev.tgt"]
        self._lexicon = Path(pair.lexicon or data / "lexicon.tsv")
        self._truecaser = data / "truecaser.txt" if config.preparation.pipeline == "moses" else None
        self._noises = [tested_noise(config, pair)]
        self._noises += [each.noise for each in self.systems[config.seed] if each.table.types]
        self.sets = self._test_sets()
        """The corpus's own set first, then the real ones."""

        self._add_data()
        for system in {s.label: s for group in self.systems.values() for s in group}.values():
            if not system.table.model:
                self._add_training(system)
            for name in self.sets:
                self._add_decoding(system, name)

    def model(self, system: System) -> Path:
        return Path(system.table.model or self._home(system) / "model")

    @property
    def outside_models(self) -> set[Path]:
        return set(filter(None, (each.outside_model for each in self.systems[self.config.seed])))

    def inputs(self, sets: str) -> Path:
        return self.folder / "data" / f"{sets}.inputs"

    def translations(self, system: System, sets: str) -> Path:
        return self._home(system) / f"{sets}.outputs"

    def _home(self, system: System) -> Path:
        return self.folder / "systems" / system.label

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

    def _test_sets(self) -> dict[str, TestSets]:
        pair, table = self.pair, self.config.evaluation
        name, files, real = _TEST, pair.test or pair.dev, pair.real
        if table.on == "dev" and pair.test:
            name, files, real = "dev", pair.dev, {}
        made = (self._noises[0], self._lexicon, table.variants)
        sets = {name: TestSets(Path(files[0]), Path(files[1]), real, *made)}
        for name, each in (pair.real_dev | (pair.real_test if table.on == _TEST else {})).items():
            reference = Path(each.reference) if each.reference else None
            sets[name] = TestSets(Path(each.clean), reference, {name: each.noisy})
        return sets

    @property
    def _moses_languages(self) -> list[str]:
        """Moses knows only short codes. Folders of noise version 1 gave it the codes as typed."""
        typed = [self.pair.source, self.pair.target]
        if self.config.noise_version == 1:
            return typed
        return [code.language if (code := resolve_code(each)) else each for each in typed]

    def _add_data(self) -> None:
        pair, table = self.pair, self.config.preparation
        train, dev = list(map(Path, pair.train)), list(map(Path, pair.dev))
        outputs = [*self._train, *self._dev]
        common = (train, dev, outputs, table.max_words)
        work = partial(prepare.prepare_raw, *common)
        if self._truecaser:
            work = partial(moses.prepare_moses, *common, self._moses_languages, self._truecaser)
            outputs = [*outputs, self._truecaser]
        settings: list[object] = [table.pipeline, table.max_words]
        self.setup.append(self._step("prepare", train + dev, outputs, settings, work))

        if not pair.lexicon:
            counted = (train[0], pair.source, self._lexicon, self._noises)
            work = partial(noising.count_lexicon, *counted)
            self.setup.append(self._step("lexicon", train[:1], [self._lexicon], [], work))

        for name, sets in self.sets.items():
            inputs = [sets.source, *filter(None, [sets.lexicon]), *map(Path, sets.real.values())]
            settings = [sets.noise and sets.noise.stamp(NOISE_VERSION), sets.variants]
            work = partial(sets.export, self.inputs(name))
            step = self._step(f"test sets{_on(name)}", inputs, [self.inputs(name)], settings, work)
            self.setup.append(step)

    def _add_once(self, step: Step) -> None:
        if all(step.name != other.name for other in self.setup):
            self.setup.append(step)

    def _corpus(self, system: System) -> list[Path]:
        """The system's training text with one fixed draw of its noise."""
        table, noise = system.table, system.noise
        if not table.types:
            return self._train
        outputs = [self._home(system) / path.name for path in self._train]
        common = (noise, self._lexicon, self._train, outputs)
        settings = [noise.stamp(self.config.noise_version), table.copies]
        work = partial(noising.augment, *common, table.copies)
        if table.noisy_share is not None:
            settings.append(table.noisy_share)
            work = partial(noising.augment_share, *common, table.noisy_share)
        inputs = [*self._train, self._lexicon]
        self._add_once(self._step(f"augment {system.label}", inputs, outputs, settings, work))
        return outputs

    def _vocabulary(self, system: System) -> Path:
        """Systems with the same text, size and options share one, and so do all seeds."""
        config, folder = self.config, self.folder / "vocabularies"
        system = System(config, self.pair, system.name, config.seed)
        text = self._corpus(system) if system.setting("vocabulary_text") == "noisy" else self._train
        size = system.setting("vocabulary_size") or self._preset.vocabulary_size
        own = folder / f"system-{system.name}-{size}.spm"
        # In older folders, a system that only samples subwords has its own vocabulary. Keep it.
        is_old = "sentencepiece-alphas" in system.table.marian and own.exists()
        is_own = is_old or text != self._train or learning_options(system.table.marian)
        path = own if is_own else folder / f"clean-{size}.spm"
        options, lexicon = learning_options(system.options), self.pair.lexicon
        work = partial(
            spelling.learn_spelling_vocabulary,
            *(text, path, size, self._noises, Path(lexicon) if lexicon else None),
            *(config.seed, options, config.resources.executable),
        )
        # The stamp omits the noise, or adding a system could make all the others train again.
        settings = [options, config.seed]
        self._add_once(self._step(f"vocabulary {path.stem}", text, [path], settings, work))
        return path

    def _add_training(self, system: System) -> None:
        table, options, folder = system.table, system.options, self.model(system)
        feed = self._feed(system, system.noisy_share) if system.streams else None
        lead_in = [(p.until, self._feed(system, p.noisy_share)) for p in table.schedule if p.until]
        data = [*self._train, self._lexicon] if feed else self._corpus(system)
        decoding = self._decoding(system)
        settings: list[object] = [options, decoding, feed and feed.identity]
        settings += [[until, each.identity] for until, each in lead_in]

        outside = system.outside_model and Model.open(system.outside_model)
        vocabulary: Path | Model = outside or self._vocabulary(system.lineage[-1])
        if isinstance(vocabulary, Path):
            origin, splitter = [vocabulary], vocabulary
        else:
            origin, splitter = vocabulary.files, (vocabulary.subwords or vocabulary.vocabularies)[0]
        start = None
        if (parent := system.parent) and not parent.table.model:
            start = self.model(parent)
            origin = [start / RECORD, start / MODEL]
        languages = self._moses_languages
        has_own_delay = "optimizer-delay" in self.config.training.marian | table.marian
        training = Training(
            folder,
            feed or data,
            vocabulary,
            options,
            valid=self._dev,
            devices=self._placement.slots[0],
            decoding=decoding,
            moses=(languages[0], languages[1], self._truecaser) if self._truecaser else None,
            executable=self.config.resources.executable,
            batch_devices=None if has_own_delay else 1,
        )
        details = [f"cd {shlex.quote(str(folder))}"]
        if table.start_from:
            details.append(f"# starts from {table.start_from}")
        details += [
            f"# until update {until}: {shlex.join(each.command)}" for until, each in lead_in
        ]
        pipe = f"{shlex.join(feed.command)} | " if feed else ""
        details += [pipe + shlex.join(training.command), *_listing("train.yml", training.config)]
        name = f"{self.pair.name} {system.label}"
        wave = sum(not each.table.model for each in system.lineage)
        self.training[wave].append(
            self._step(
                f"train {system.label}",
                [*data, *self._dev, *origin, *named_files(options)],
                [folder / RECORD, folder / MODEL],
                settings,
                partial(jobs.train, name, training, lead_in, data, start, self._placement),
                details,
            )
        )
        self.checks.append(partial(_check_parallel, system, data, options))
        if system.seed == self.config.seed and splitter.suffix == ".spm":
            noise = system.noise if table.types else None
            self.checks.append(
                partial(spelling.warn_of_unspelt, name, splitter, self._train[0], noise)
            )

    def _feed(self, system: System, share: float) -> Feed:
        noise = system.noise
        command = [sys.executable, "-P", "-m", "fastnoise", "stream", *map(str, self._train)]
        command += [*noise.arguments, f"--lexicon={self._lexicon}", f"--noisy-share={share}"]
        command += ["--epochs=endless", "--workers=1"]
        return Feed(command, f"{noise.stamp(self.config.noise_version)}|share:{share}", "--start")

    def _decoding(self, system: System) -> Options:
        """A user's model and those fine-tuned from it share decoding options, to be comparable."""
        own = Model.open(system.outside_model).options if system.outside_model else {}
        return {k: v for k, v in own.items() if k != "shortlist"} | dict(self._preset.decoding)

    def _add_decoding(self, system: System, sets: str) -> None:
        folder, source, output = (
            self.model(system),
            self.inputs(sets),
            self.translations(system, sets),
        )
        options, executable = self.config.decoding.marian, self.config.resources.executable
        model = Model((folder / "BEST.npz",), (folder / VOCABULARY,) * 2, self._decoding(system))
        files = [folder / RECORD, folder / MODEL]
        if system.table.model:
            options = {**model.options, **options}
            model = Model.open(folder)
            files = model.files
        label = f"{self.pair.name} {system.label}"
        arguments = (label, folder, source, output, options, executable, self._placement)
        listing = _listing("decode.yml", model.config(self._placement.slots[0], options))
        self.decoding.append(
            self._step(
                f"decode {system.label}{_on(sets)}",
                [*files, source, *named_files(options)],
                [output],
                options,
                partial(jobs.decode, *arguments),
                [shlex.join(decode_command(executable)), *listing],
            )
        )


def _check_parallel(system: System, corpus: Sequence[Path], options: Options) -> None:
    for option, name in options_by_line(options).items():
        try:
            check_files([corpus[0], Path(name)])
        except MarianError as error:
            raise UsageError(
                f"marian.{option}: system {system.name} trains on filtered or augmented text, "
                f"and {error}"
            ) from None


def _on(sets: str) -> str:
    return "" if sets == _TEST else f" ({sets})"


def _listing(name: str, options: Options) -> list[str]:
    return [f"# {name}:", *(f"#   {line}" for line in to_yaml(options).splitlines())]
