"""Marian as a subprocess: vocabulary, training, resuming and decoding, with its silent failures
turned into errors."""

from marian_runner.alignments import check_links
from marian_runner.checkpoints import last_update, updates
from marian_runner.corpus import Feed, check_files
from marian_runner.devices import Devices, count_gpus
from marian_runner.errors import MarianError, MarianWarning, SettingsChangedError
from marian_runner.log import Event, Update, Validation, read_log
from marian_runner.model import Model, decode_command
from marian_runner.options import (
    RESERVED_IN_DECODING,
    RESERVED_IN_TRAINING,
    Options,
    named_files,
    options_by_line,
    refuse_other_than_translation,
    refuse_reserved,
    to_yaml,
    with_absolute_files,
)
from marian_runner.presets import PRESETS, Preset
from marian_runner.process import GRACE, check_options, find_marian, supervised
from marian_runner.record import LOG, MODEL, RECORD, VOCABULARY, Record, digest
from marian_runner.training import Training, check_start
from marian_runner.vocabulary import characters, learn_vocabulary, learning_options, unspelt

__all__ = [
    "GRACE", "LOG", "MODEL", "PRESETS", "RECORD", "RESERVED_IN_DECODING", "RESERVED_IN_TRAINING",
    "VOCABULARY", "Devices", "Event", "Feed", "MarianError", "MarianWarning", "Model",
    "Options", "Preset", "Record", "SettingsChangedError", "Training", "Update", "Validation",
    "characters", "check_files", "check_links", "check_options", "check_start", "count_gpus",
    "decode_command", "digest", "find_marian", "last_update", "learn_vocabulary",
    "learning_options", "named_files", "options_by_line", "read_log",
    "refuse_other_than_translation", "refuse_reserved", "supervised", "to_yaml", "unspelt",
    "updates", "with_absolute_files",
]  # fmt: skip
