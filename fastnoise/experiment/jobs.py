"""The steps that run Marian, each as a job in a process of its own."""

import dataclasses
import itertools
import json
import sys
import time
from collections.abc import Sequence
from pathlib import Path

from fastnoise.corpus.io.lines import read_lines, write_lines
from fastnoise.evaluate.systems.marian import translate_raw
from fastnoise.experiment.placement import Placement
from fastnoise.experiment.schedules import Phases, train_in_phases
from fastnoise.experiment.steps import content
from marian_runner import Event, Feed, Model, Options, SettingsChangedError, Training, Update

_QUIET = 10.0  # seconds between two progress lines of one job


def say(text: str) -> None:
    sys.stderr.write(f"{text}\n")
    sys.stderr.flush()


class _Ticker:
    """Progress as plain lines, since several jobs share the terminal or write to a log."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._due = time.monotonic() + _QUIET

    def trained(self, event: Event) -> None:
        if isinstance(event, Update):
            self._now_and_then(f"update {event.updates:,}, cost {event.cost:.3f}")
        else:
            say(f"{self._name}: update {event.updates:,}, {event.metric} {event.value:.2f}")

    def decoded(self, done: int, total: int) -> None:
        self._now_and_then(f"translated {done:,} of {total:,} lines")

    def _now_and_then(self, text: str) -> None:
        if time.monotonic() >= self._due:
            self._due = time.monotonic() + _QUIET
            say(f"{self._name}: {text}")


def train(
    name: str,
    training: Training,
    phases: Phases,
    fed_from: Sequence[Path],
    start: Path | None,
    placement: Placement,
) -> None:
    """Train or resume. A model trained with other settings is renamed, never deleted.

    `start` is the model folder to fine-tune from. It may not exist yet when the job is planned.
    """
    if start:
        training = dataclasses.replace(training, vocabulary=Model.open(start))
    if isinstance(feed := training.data, Feed):
        identity = json.dumps([feed.identity, *map(content, fed_from)])
        training = dataclasses.replace(training, data=dataclasses.replace(feed, identity=identity))
    with placement.claim() as devices:
        training = dataclasses.replace(training, devices=devices)
        try:
            train_in_phases(training, phases, _Ticker(name).trained)
        except SettingsChangedError:
            names = (training.folder.with_name(f"model.old-{n}") for n in itertools.count(1))
            aside = training.folder.rename(next(path for path in names if not path.exists()))
            say(f"{name}: its data or settings changed, so the old model is now {aside}")
            train_in_phases(training, phases, _Ticker(name).trained)


def decode(
    name: str,
    model: Path,
    source: Path,
    output: Path,
    options: Options,
    executable: str | None,
    placement: Placement,
) -> None:
    with placement.claim() as devices:
        translations = translate_raw(
            Model.open(model),
            read_lines(source),
            devices=devices,
            options=options,
            executable=executable,
            progress=_Ticker(name).decoded,
        )
    write_lines(output, translations)
