"""Training a model in a folder, and resuming it there."""

import dataclasses
import json
import os
import shutil
import subprocess
from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from marian_runner import checkpoints, position
from marian_runner.alignments import check_links, check_links_in_files
from marian_runner.batch_size import delay_for_same_batch
from marian_runner.corpus import Feed, Rows, check_files, feeding, measure_corpus, read_rows
from marian_runner.devices import Devices
from marian_runner.errors import MarianError, SettingsChangedError
from marian_runner.lock import training_lock
from marian_runner.log import Event, new_lines
from marian_runner.model import Model
from marian_runner.options import (
    RESERVED_IN_TRAINING,
    Options,
    map_files,
    options_by_line,
    refuse_reserved,
    warn_of_pre_norm,
    with_absolute_files,
    write_config,
)
from marian_runner.process import check_exit, find_marian, follow, supervised
from marian_runner.record import LOG, MODEL, TRUECASER, VOCABULARY, Record, digest
from marian_runner.spare import Spare
from marian_runner.subwords import SUBWORD_MODELS, Subwords, load_subwords
from marian_runner.watch import (
    DIVERGED,
    NO_SAMPLES,
    LogWatch,
    check_temporary_space,
    epoch_size,
    shuffles_on_disk,
)

# These options may change on resuming. Only a changed limit continues a finished run.
_LIMITS = {"after", "after-batches", "after-epochs", "early-stopping"}
_HARMLESS = {"disp-freq", "disp-first", "save-freq", "overwrite", "tempdir", "log", "valid-log"}
_DEFAULTS: Options = {"seed": 1, "overwrite": True, "keep-best": True, "quiet-translation": True}
_LOCK_WAIT = 10.0
_CONFIG, _VALID, _SPLIT_TEXT = "train.yml", "valid.tsv", "subwords.tsv"


@dataclass(frozen=True)
class Training:
    """One training run. `run` starts it, resumes it, or returns at once if it has finished."""

    folder: Path
    data: Sequence[Path] | Feed
    """A source and a target file, one TSV file, or a command that prints TSV."""
    vocabulary: Path | Model
    """A SentencePiece model. Or a model to fine-tune, with its architecture and vocabularies."""
    options: Options
    valid: Sequence[Path] = ()
    """A source and a target file."""
    devices: Devices = field(default_factory=Devices.detect)
    decoding: Options = field(default_factory=dict)
    """Decoder options to store with the model."""
    moses: tuple[str, str, Path] | None = None
    """If the caller has prepared the data with Moses: both languages, and the source side's
    truecaser. They are only stored with the model."""
    executable: str | None = None
    notes: Options = field(default_factory=dict)
    """Extra settings that must stay the same for training to resume."""
    batch_devices: int | None = None
    """With mini-batch-fit, use the batch size of this many devices, whatever the real number."""

    @property
    def command(self) -> list[str]:
        """The command line, to run in `folder`. Without -c, a resumed run reloads old options."""
        return [*find_marian(self.executable), "train", "-c", _CONFIG]

    @property
    def config(self) -> Options:
        """What train.yml holds."""
        refuse_reserved(self.options, RESERVED_IN_TRAINING)
        # Marian ignores TMPDIR, and /tmp is seldom large enough to shuffle a corpus in.
        tempdir = os.path.abspath(os.environ.get("TMPDIR") or self.folder)
        config = {**_DEFAULTS, "tempdir": tempdir, **self._options, **self.devices.options}
        earlier = self.folder / _CONFIG if checkpoints.updates(self.folder) else None
        config |= delay_for_same_batch(config, earlier, self.batch_devices)
        config |= {"model": MODEL, "vocabs": self._vocabulary_names}
        if self._start:
            # The model's stored architecture overrides the options, but older models lack this one.
            config.pop("output-omit-bias", None)
        if isinstance(self.data, Feed):
            config |= {"train-sets": ["stdin"], "shuffle": "batches", "shuffle-in-ram": False}
            config |= {"no-restore-corpus": True} if self.data.start_flag else {}
        elif self._subwords:
            config["train-sets"] = [_SPLIT_TEXT]
        else:
            config["train-sets"] = [str(path.absolute()) for path in self.data]
        if self._tsv:
            config |= {"tsv": True, "tsv-fields": self._fields}
        if self.valid:
            paths = [str(path.absolute()) for path in self.valid]
            config["valid-sets"] = [_VALID] if self._tsv else paths
        return config

    @property
    def _options(self) -> Options:
        return with_absolute_files(self.options, Path(), self.folder)

    @property
    def _start(self) -> Model | None:
        return self.vocabulary if isinstance(self.vocabulary, Model) else None

    @property
    def _subwords(self) -> Sequence[Path]:
        return (self._start and self._start.subwords) or ()

    @property
    def _vocabularies(self) -> Sequence[Path]:
        given = self.vocabulary
        return given.vocabularies if isinstance(given, Model) else [given] * 2

    @property
    def _vocabulary_names(self) -> list[str]:
        source, target = self._vocabularies
        if not self._start:
            return [VOCABULARY] * 2
        # Marian tells the kind of a vocabulary by its suffix.
        return [f"vocab{source.suffix}", f"vocab{'' if source == target else '.2'}{target.suffix}"]

    @property
    def _tsv(self) -> bool:
        return isinstance(self.data, Feed) or len(self.data) == 1 or bool(self._subwords)

    @property
    def _fields(self) -> int:
        """Alignments and weights in a TSV are named by their column's number."""
        return 2 + sum(map(str.isdigit, options_by_line(self.options).values()))

    def run(self, progress: Callable[[Event], None] | None = None) -> Model:
        """Train to the end and return the best checkpoint. `progress` gets the log's events."""
        self._run(None, progress)
        return Model.open(self.folder)

    def run_until(self, update: int, progress: Callable[[Event], None] | None = None) -> None:
        """Train up to an update without validating, and leave the model unfinished."""
        self._run(update, progress)

    def _run(self, until: int | None, progress: Callable[[Event], None] | None) -> None:
        warn_of_pre_norm(self.config)
        if self._start:
            check_start(self._start, self.options)
        settings = self._settings()
        if not isinstance(self.data, Feed):
            check_links_in_files(self.data, self._options)
        limits = {name: value for name, value in self.options.items() if name in _LIMITS}
        self.folder.mkdir(parents=True, exist_ok=True)
        with training_lock(self.folder, _LOCK_WAIT) as held:
            spare = Spare(self.folder)
            spare.restore()
            record = self._record(settings, limits)
            record.decoding = dict(self.decoding)
            if until and until <= checkpoints.updates(self.folder):
                return
            if record.checkpoint and record.limits == limits:
                record.save(self.folder)
                return
            record.checkpoint, record.limits = None, limits
            spare.renew()
            record.save(self.folder)
            self._furnish()
            start = _children_cpu()
            try:
                self._train(until, held, spare, progress)
                if not until:
                    record.checkpoint = self._best().name
                    spare.discard()
                    (self.folder / _SPLIT_TEXT).unlink(missing_ok=True)
            finally:
                record.cpu_seconds = round(record.cpu_seconds + _children_cpu() - start, 2)
                record.save(self.folder)

    def _settings(self) -> dict[str, Any]:
        data = self.data
        options = map_files(self._options, lambda _, name: digest(Path(name)))
        settings = {
            **{k: v for k, v in options.items() if k not in _LIMITS | _HARMLESS},
            "data": data.identity if isinstance(data, Feed) else check_files(data, self._fields),
            "validation data": check_files(self.valid),
            "vocabulary": digest(self._vocabularies[0]),
            "moses": self.moses and [*self.moses[:2], digest(self.moses[2])],
            **self.notes,
        }
        if start := self._start:
            settings["first model"] = list(map(digest, [*start.checkpoints, *start.vocabularies]))
            settings["vocabulary names"] = self._vocabulary_names
            settings["subwords"] = list(map(digest, self._subwords))
        return dict(json.loads(json.dumps(settings)))

    def _record(self, settings: dict[str, Any], limits: Options) -> Record:
        if old := Record.load(self.folder):
            # Where an option names a file, older records hold that name instead of its digest.
            typed = [
                name for name, value in self.options.items() if old.settings.get(name) == value
            ]
            old.settings |= {name: settings[name] for name in typed if name in settings}
        if (
            old
            and old.settings == settings
            and (old.limits == limits or not checkpoints.is_past(self.folder, limits))
        ):
            return old
        if not any(self.folder.glob(f"{MODEL}*")):
            return Record(settings, moses=list(self.moses[:2]) if self.moses else None)
        what = "unknown settings"
        if old:
            names = settings.keys() | old.settings.keys()
            changed = sorted(n for n in names if settings.get(n) != old.settings.get(n))
            what = f"other settings ({', '.join(changed or ['after'])})"
        raise SettingsChangedError(
            f"{self.folder} holds a model trained with {what}; use another folder or delete it."
        )

    def _furnish(self) -> None:
        """Make the folder complete, so that it can be moved and still translate."""
        copies = dict(zip(self._vocabulary_names, self._vocabularies, strict=True))
        copies |= zip(SUBWORD_MODELS, self._subwords, strict=False)
        if self.moses:
            copies[TRUECASER] = self.moses[2]
        if self._start and not (self.folder / MODEL).exists():
            # Marian resumes from weights without a progress file, at update 0.
            copies[MODEL] = self._start.checkpoints[0]
        for name, source in copies.items():
            _copy(source, self.folder / name)
        texts = {_VALID: self.valid} if self._tsv and self.valid else {}
        if self._subwords and not isinstance(self.data, Feed):
            texts[_SPLIT_TEXT] = self.data
        for name, files in texts.items():
            with (self.folder / name).open("wb") as file:
                file.writelines(_split(self._load_subwords(), read_rows(files)))

    def _load_subwords(self) -> Sequence[Subwords]:
        return load_subwords(self._subwords, self._vocabularies[0]) if self._subwords else ()

    def _train(
        self,
        until: int | None,
        held: tuple[int, ...],
        spare: Spare,
        progress: Callable[[Event], None] | None,
    ) -> None:
        config = {**self.config, **({"after": f"{until}u", "valid-freq": 0} if until else {})}
        size = least_pairs = 0
        if shuffles_on_disk(config):
            files = [self.folder / name for name in config["train-sets"]]
            size, least_pairs = measure_corpus(files, config)
            check_temporary_space(config, self.folder, size)
        watch, done = LogWatch(config, least_pairs), checkpoints.updates(self.folder)
        try:
            self._run_marian(config, watch, held, spare, progress)
        except MarianError as error:
            # Marian has this option from 1.11 on. Before that it read with one thread anyway.
            if "data-threads" not in str(error) or not config.pop("data-threads", None):
                raise
            self._run_marian(config, watch, held, spare, progress)
        # With no new update, recheck the last epoch, or a rerun would accept a failed training.
        if done == checkpoints.updates(self.folder):
            with (self.folder / LOG).open("rb") as log:
                for pairs in [*filter(None, map(epoch_size, new_lines(log)))][-1:]:
                    watch.check_epoch(pairs)

    def _run_marian(
        self,
        config: Options,
        watch: LogWatch,
        held: tuple[int, ...],
        spare: Spare,
        progress: Callable[[Event], None] | None,
    ) -> None:
        write_config(self.folder / _CONFIG, config)
        feed = self.data if isinstance(self.data, Feed) else None
        path, subwords = self.folder / LOG, self._load_subwords()
        if feed and feed.start_flag:
            start = f"{feed.start_flag}={position.note_start(self.folder)}"
            feed = dataclasses.replace(feed, command=[*feed.command, start])

        def prepare(rows: Rows, earlier: int) -> Rows:
            if not earlier:
                check_links(rows, config)
            return list(_split(subwords, rows))

        with ExitStack() as stack:
            sink = stack.enter_context(path.open("ab"))
            log = stack.enter_context(path.open("rb"))
            offset = log.seek(0, os.SEEK_END)
            stdin = subprocess.PIPE if feed else subprocess.DEVNULL
            marian = stack.enter_context(
                supervised(
                    self.command,
                    cwd=self.folder,
                    stdin=stdin,
                    stdout=sink,
                    stderr=sink,
                    pass_fds=held,
                )
            )
            pump = feed and stack.enter_context(
                feeding(feed, self._fields, prepare, marian, self.folder / "feeder.log")
            )

            def look() -> None:
                if pump and pump.error:
                    raise pump.error
                for event in filter(None, map(watch.read, new_lines(log))):
                    if progress:
                        progress(event)
                spare.renew()

            follow(marian, look)
        check_exit(marian, path, offset)

    def _best(self) -> Path:
        if not checkpoints.updates(self.folder):
            raise MarianError(NO_SAMPLES)
        if not checkpoints.is_finite(self.folder / MODEL):
            raise MarianError(DIVERGED)
        return checkpoints.best(self.folder)


def _children_cpu() -> float:
    times = os.times()
    return times.children_user + times.children_system


def check_start(model: Model, options: Options) -> None:
    """Refuse a model that training cannot start from with these options."""
    if len(model.checkpoints) > 1 or model.checkpoints[0].suffix != ".npz":
        names = " and ".join(map(str, model.checkpoints))
        raise MarianError(f"Training can start from one .npz file only, not from {names}.")
    if len(model.vocabularies) != 2:
        raise MarianError("Training can start only from a model with one source and one target.")
    if options.get("pretrained-model") or options.get("no-reload"):
        raise MarianError(
            "pretrained-model and no-reload cannot be set when training starts from a model."
        )
    if model.vocabularies[0].suffix != ".spm" and any(options.get("sentencepiece-alphas", ())):
        raise MarianError(f"Marian samples subwords only from a .spm, not {model.vocabularies[0]}.")


def _split(subwords: Sequence[Subwords], rows: Iterable[bytes]) -> Iterable[bytes]:
    if not subwords:
        yield from rows
        return
    for row in rows:
        sides = zip(subwords, row.decode(errors="replace").split("\t"), strict=True)
        yield (
            "\t".join(side.split(text.strip()) or "<unk>" for side, text in sides).encode() + b"\n"
        )


def _copy(source: Path, target: Path) -> None:
    """Copy atomically."""
    if source.resolve() != target.resolve():
        shutil.copyfile(source, draft := target.with_name(f".{target.name}.partial"))
        draft.replace(target)
