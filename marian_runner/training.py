"""Training a model in a folder, and resuming it there."""

import json
import math
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from marian_runner import checkpoints
from marian_runner.corpus import Feed, check_files, feeding
from marian_runner.devices import Devices
from marian_runner.errors import MarianError, SettingsChangedError
from marian_runner.log import Event, Update, new_lines, parse
from marian_runner.model import Model
from marian_runner.options import (
    RESERVED_IN_TRAINING,
    Options,
    refuse_reserved,
    warn_of_pre_norm,
    write_config,
)
from marian_runner.process import check_exit, find_marian, follow, supervised
from marian_runner.record import LOG, MODEL, TRUECASER, VOCABULARY, Record, digest
from marian_runner.spare import Spare

# A run may resume with other values of these. Only other limits make a finished run go on.
_LIMITS = {"after", "after-batches", "after-epochs", "early-stopping"}
_HARMLESS = {"disp-freq", "disp-first", "save-freq", "overwrite", "tempdir", "log", "valid-log"}
_DEFAULTS: Options = {"seed": 1, "overwrite": True, "keep-best": True, "quiet-translation": True}
_LOCK_WAIT = 10.0

_DIVERGED = "Training diverged (its cost is not a number); lower learn-rate or lengthen lr-warmup."
_NO_SAMPLES = "Marian found no pair to train on; raise max-length, which counts subwords."


@dataclass(frozen=True)
class Training:
    """One training run. `run` starts it, resumes it, or returns at once if it has finished."""

    folder: Path
    data: Sequence[Path] | Feed
    """A source and a target file, one TSV file, or a command that prints TSV."""
    vocabulary: Path
    options: Options
    valid: Sequence[Path] = ()
    """A source and a target file."""
    devices: Devices = field(default_factory=Devices.detect)
    decoding: Options = field(default_factory=dict)
    """Decoder options to store with the model."""
    moses: tuple[str, str, Path] | None = None
    """If the data is Moses-style text: both languages, and the source side's truecaser."""
    executable: str | None = None

    @property
    def command(self) -> list[str]:
        """The command line, to run in `folder`. Without -c, a resumed run reloads old options."""
        return [*find_marian(self.executable), "train", "-c", "train.yml"]

    @property
    def config(self) -> Options:
        """What train.yml holds."""
        refuse_reserved(self.options, RESERVED_IN_TRAINING)
        config = {**_DEFAULTS, **self.options, **self.devices.options}
        config |= {"model": MODEL, "vocabs": [VOCABULARY, VOCABULARY]}
        if isinstance(self.data, Feed):
            config |= {"train-sets": ["stdin"], "shuffle": "batches", "shuffle-in-ram": False}
        else:
            config["train-sets"] = [str(path.absolute()) for path in self.data]
        if self._tsv:
            config |= {"tsv": True, "tsv-fields": self._fields}
        if self.valid:
            paths = [str(path.absolute()) for path in self.valid]
            config["valid-sets"] = ["valid.tsv"] if self._tsv else paths
        return config

    @property
    def _tsv(self) -> bool:
        return isinstance(self.data, Feed) or len(self.data) == 1

    @property
    def _fields(self) -> int:
        """Alignments and weights in a TSV are named by their column's number."""
        extras = (self.options.get(name, "") for name in ("guided-alignment", "data-weighting"))
        return 2 + sum(str(column).isdigit() for column in extras)

    def run(self, progress: Callable[[Event], None] | None = None) -> Model:
        """Train to the end and return the best checkpoint. `progress` gets the log's events."""
        command, config = self.command, self.config
        warn_of_pre_norm(config)
        settings = self._settings()
        limits = {name: value for name, value in self.options.items() if name in _LIMITS}
        self.folder.mkdir(parents=True, exist_ok=True)
        with _lock(self.folder) as held:
            spare = Spare(self.folder)
            spare.restore()
            record = self._record(settings, limits)
            record.decoding = dict(self.decoding)
            if not record.checkpoint or record.limits != limits:
                record.checkpoint, record.limits = None, limits
                spare.renew()
                self._furnish(config)
                record.save(self.folder)
                start = _children_cpu()
                try:
                    self._train(command, held, spare, progress)
                    record.checkpoint = self._best().name
                    spare.discard()
                finally:
                    record.cpu_seconds = round(record.cpu_seconds + _children_cpu() - start, 2)
                    record.save(self.folder)
            else:
                record.save(self.folder)
        return Model.open(self.folder)

    def _settings(self) -> dict[str, Any]:
        data = self.data
        settings = {
            **{k: v for k, v in self.options.items() if k not in _LIMITS | _HARMLESS},
            "data": data.identity if isinstance(data, Feed) else check_files(data, self._fields),
            "validation data": check_files(self.valid),
            "vocabulary": digest(self.vocabulary),
            "moses": self.moses and [*self.moses[:2], digest(self.moses[2])],
        }
        return dict(json.loads(json.dumps(settings)))

    def _record(self, settings: dict[str, Any], limits: Options) -> Record:
        old = Record.load(self.folder)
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

    def _furnish(self, config: Options) -> None:
        """Make the folder complete, so that it can be moved and still translate."""
        copies = {VOCABULARY: self.vocabulary} | ({TRUECASER: self.moses[2]} if self.moses else {})
        for name, source in copies.items():
            if source.resolve() != (self.folder / name).resolve():
                shutil.copyfile(source, self.folder / name)
        if self._tsv and self.valid:
            sides = (path.read_bytes().replace(b"\t", b" ").split(b"\n") for path in self.valid)
            rows = [b"\t".join(pair) + b"\n" for pair in zip(*sides, strict=True)]
            (self.folder / "valid.tsv").write_bytes(b"".join(rows[:-1]))
        write_config(self.folder / "train.yml", config)

    def _train(
        self,
        command: list[str],
        held: tuple[int, ...],
        spare: Spare,
        progress: Callable[[Event], None] | None,
    ) -> None:
        path = self.folder / LOG
        feed = self.data if isinstance(self.data, Feed) else None
        with ExitStack() as stack:
            sink = stack.enter_context(path.open("ab"))
            log = stack.enter_context(path.open("rb"))
            offset = log.seek(0, os.SEEK_END)
            stdin = subprocess.PIPE if feed else subprocess.DEVNULL
            marian = stack.enter_context(
                supervised(
                    command, cwd=self.folder, stdin=stdin, stdout=sink, stderr=sink, pass_fds=held
                )
            )
            pump = feed and stack.enter_context(
                feeding(feed, self._fields, marian, self.folder / "feeder.log")
            )
            empty_epochs = 0

            def watch() -> None:
                nonlocal empty_epochs
                if pump and pump.error:
                    raise pump.error
                for line in new_lines(log):
                    empty_epochs += line.endswith("] Seen 0 samples")
                    if empty_epochs > 2:
                        raise MarianError(_NO_SAMPLES)
                    if event := parse(line):
                        empty_epochs = 0
                        if isinstance(event, Update) and not math.isfinite(event.cost):
                            raise MarianError(_DIVERGED)
                        if progress:
                            progress(event)
                spare.renew()

            follow(marian, watch)
        check_exit(marian, path, offset)

    def _best(self) -> Path:
        if not checkpoints.updates(self.folder):
            raise MarianError(_NO_SAMPLES)
        if not checkpoints.is_finite(self.folder / MODEL):
            raise MarianError(_DIVERGED)
        return checkpoints.best(self.folder)


def _children_cpu() -> float:
    times = os.times()
    return times.children_user + times.children_system


@contextmanager
def _lock(folder: Path) -> Iterator[tuple[int, ...]]:
    """Hold the folder. Marian inherits the lock, so it lasts while an orphan saves its work."""
    if sys.platform == "win32":
        yield ()
        return
    import fcntl

    deadline = time.monotonic() + _LOCK_WAIT
    with (folder / ".training.lock").open("wb") as file:
        while True:
            try:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                break
            except BlockingIOError:
                if time.monotonic() > deadline:
                    raise MarianError(
                        f"Another run is training in {folder}; wait for it."
                    ) from None
                time.sleep(0.1)
        yield (file.fileno(),)
