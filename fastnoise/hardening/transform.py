"""On-the-fly noise for a user's own Trainer."""

import random
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from fastnoise.noise.noiser import Noiser

NOISY_SHARE = 0.8


def for_training(noiser: Noiser) -> Noiser:
    """Some lines stay clean, unless the noiser has its own `prob`."""
    return noiser.replace(prob=NOISY_SHARE) if noiser.settings.prob is None else noiser


@dataclass
class NoisyTransform:
    """For `Dataset.with_transform`: adds noise to the `source` column, and tokenises both sides.

    Each call draws new noise from Python's `random`, which the Trainer seeds in every worker.
    """

    noiser: Noiser
    tokenizer: Any
    source: str = "source"
    target: str = "target"
    prefix: str = ""
    """Goes before each noisy line, and gets no noise."""

    def __post_init__(self) -> None:
        self.noiser = for_training(self.noiser)

    def __call__(self, rows: Mapping[str, Sequence[str]]) -> dict[str, Any]:
        noisy = self.noiser.batch(rows[self.source], variant=random.getrandbits(64))
        inputs = [self.prefix + line for line in noisy]
        return dict(self.tokenizer(inputs, text_target=list(rows[self.target]), truncation=True))
