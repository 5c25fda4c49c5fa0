"""Marian as a subprocess: vocabulary, training, resuming and decoding, with its silent failures
turned into errors."""

from marian_runner.corpus import Feed
from marian_runner.devices import Devices
from marian_runner.errors import MarianError, MarianWarning, SettingsChangedError
from marian_runner.log import Update, Validation, read_log
from marian_runner.model import Model
from marian_runner.presets import PRESETS, Preset
from marian_runner.training import Training
from marian_runner.vocabulary import learn_vocabulary

__all__ = [
    "PRESETS",
    "Devices",
    "Feed",
    "MarianError",
    "MarianWarning",
    "Model",
    "Preset",
    "SettingsChangedError",
    "Training",
    "Update",
    "Validation",
    "learn_vocabulary",
    "read_log",
]
