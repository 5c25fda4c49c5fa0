"""Schedules: training in phases, each with its own share of noisy lines."""

import dataclasses
from collections.abc import Callable, Sequence

from marian_runner import Event, Feed, Training

Phases = Sequence[tuple[int, Feed]]
"""The feed of each phase but the last, with the update at which the phase ends."""


def train_in_phases(training: Training, phases: Phases, progress: Callable[[Event], None]) -> None:
    """Only the last phase is validated, so only it can give the best checkpoint."""
    if phases:
        assert isinstance(training.data, Feed)
        identity = training.data.identity
        notes = {"lead-in": [(until, feed.identity) for until, feed in phases]}
        training = dataclasses.replace(training, notes=notes)
    for until, feed in phases:
        feed = dataclasses.replace(feed, identity=identity)
        dataclasses.replace(training, data=feed).run_until(until, progress)
    training.run(progress)
