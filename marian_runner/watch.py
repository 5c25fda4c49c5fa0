"""Faults that Marian only logs, or does not notice, while it trains."""

import math
import re
import shutil
from pathlib import Path

from marian_runner.errors import MarianError
from marian_runner.log import Event, Update, parse
from marian_runner.options import Options

DIVERGED = "Training diverged (its cost is not a number); lower learn-rate or lengthen lr-warmup."
NO_SAMPLES = "Marian found no pair to train on; raise max-length, which counts subwords."

_SEEN = re.compile(r"\] Seen ([\d,]+) samples$")
_DROP_BAD_GRADIENTS = ("fp16", "cost-scaling", "check-gradient-nan", "dynamic-gradient-scaling")
_NANS_IN_A_ROW = 5
_EMPTY_EPOCHS = 3
_LEAST_OF_EARLIER_EPOCH = 0.9
"""Sampled subwords make a few more or fewer pairs too long in each epoch."""
_LEAST_OF_SHORT_PAIRS = 0.98
"""Normalisation can make a line longer than its bytes."""
_SPARE_SPACE = 1.5


def shuffles_on_disk(config: Options) -> bool:
    in_memory = config.get("shuffle-in-ram") or config.get("no-shuffle")
    return config.get("shuffle", "data") == "data" and not in_memory


def check_temporary_space(config: Options, folder: Path, corpus_bytes: int) -> None:
    """Marian does not check its writes, and would train on a truncated corpus."""
    if not shuffles_on_disk(config):
        return
    if not (place := folder / config["tempdir"]).is_dir():
        raise MarianError(f"Marian's tempdir, {place}, is not a folder.")
    if (free := shutil.disk_usage(place).free) < (needed := _SPARE_SPACE * corpus_bytes):
        raise MarianError(
            f"Marian needs {needed / 1e6:,.1f} MB in {place} to shuffle the corpus, and "
            f"{free / 1e6:,.1f} MB are free; set the Marian option tempdir or shuffle-in-ram."
        )


class LogWatch:
    """Checks the log line by line, for divergence and for epochs with too few pairs."""

    def __init__(self, config: Options, least_pairs: int) -> None:
        self._least_pairs, self._tempdir = (
            int(_LEAST_OF_SHORT_PAIRS * least_pairs),
            config["tempdir"],
        )
        self._can_lose_pairs = shuffles_on_disk(config)
        self._most_nans = _NANS_IN_A_ROW if any(map(config.get, _DROP_BAD_GRADIENTS)) else 1
        self._nans = self._empty_epochs = 0

    def read(self, line: str) -> Event | None:
        if (pairs := epoch_size(line)) is not None:
            self.check_epoch(pairs)
        if event := parse(line):
            self._empty_epochs = 0
        if isinstance(event, Update):
            self._nans = 0 if math.isfinite(event.cost) else self._nans + 1
            if self._nans >= self._most_nans:
                raise MarianError(DIVERGED)
        return event

    def check_epoch(self, pairs: int) -> None:
        if self._can_lose_pairs and pairs < self._least_pairs:
            raise MarianError(
                f"An epoch had only {pairs:,} pairs; expected at least {self._least_pairs:,}. "
                f"Marian's tempdir, {self._tempdir}, may have been full: make room there, delete "
                "the model's folder, and train again."
            )
        self._least_pairs = max(self._least_pairs, int(_LEAST_OF_EARLIER_EPOCH * pairs))
        self._empty_epochs += not pairs
        if self._empty_epochs >= _EMPTY_EPOCHS:
            raise MarianError(NO_SAMPLES)


def epoch_size(line: str) -> int | None:
    """Return the number of pairs trained on, if the line ends an epoch."""
    return int(found[1].replace(",", "")) if (found := _SEEN.search(line)) else None
