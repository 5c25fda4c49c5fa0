"""All that decides the noise, checked once, and the signature that names it."""

import math
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote

from fastnoise._core.noise import WORD_TYPES
from fastnoise.errors import UsageError
from fastnoise.languages import Language
from fastnoise.noise.lexicon import Lexicon
from fastnoise.noise.types import SUBSTITUTE, describe_mix

NOISE_VERSIONS = (1,)
"""A change to the bytes that some settings give adds a version, and keeps the older ones."""

MOST_EDITS = 1000


@dataclass(frozen=True)
class Settings:
    language: Language
    mix: dict[str, float]
    seed: int
    epoch: int
    lexicon: Lexicon | None
    tokenized: bool
    protect: tuple[str, ...]
    protection: bool
    prob: float | None
    rate: float | None
    edits_per_line: int | None
    noise_version: int

    def __post_init__(self) -> None:
        if self.noise_version not in NOISE_VERSIONS:
            raise UsageError(
                f"This release has no noise version {self.noise_version!r}; "
                f"its newest is {NOISE_VERSIONS[-1]}."
            )
        check_range("The seed", self.seed, 0, 2**64 - 1)
        check_range("The epoch", self.epoch, 0, 2**64 - 1)
        if self.edits_per_line is not None:
            check_range("The number of edits a line", self.edits_per_line, 1, MOST_EDITS)
        if self.prob is not None and not 0 <= self.prob <= 1:
            raise UsageError(f"prob is a share of the lines, from 0 to 1, not {self.prob}.")
        if self.rate is None:
            return
        if not 0 < self.rate <= 1:
            raise UsageError(f"rate is a share of the words, over 0 and up to 1, not {self.rate}.")
        if self.edits_per_line is not None:
            raise UsageError("Give a rate or a number of edits a line, not both.")
        if self.mix.keys().isdisjoint(WORD_TYPES):
            raise UsageError(f"A rate needs a type that edits words: {', '.join(WORD_TYPES)}.")

    @property
    def tickets(self) -> dict[str, int]:
        """The weights as whole numbers, the same for all multiples of a mix."""
        total = math.fsum(self.mix.values())
        return {name: max(1, round(weight / total * 2**30)) for name, weight in self.mix.items()}

    @property
    def description(self) -> dict[str, Any]:
        """The settings as JSON values, with hashes for the language and the lexicon."""
        return {
            "noise_version": self.noise_version,
            "seed": self.seed,
            "epoch": self.epoch,
            "language": self.language.code,
            "language_hash": self.language.in_version(self.noise_version).digest,
            "keyboard": self.language.keyboard,
            "mix": self.mix,
            "lexicon_hash": self.lexicon.digest
            if self.lexicon and SUBSTITUTE in self.mix
            else None,
            "tokenized": self.tokenized,
            "protection": self.protection,
            "protect": list(self.protect),
            "prob": self.prob,
            "rate": self.rate,
            "edits_per_line": self.edits_per_line,
        }

    @property
    def signature(self) -> str:
        fields = {
            "noise": self.noise_version,
            "seed": self.seed,
            "epoch": self.epoch or None,
            "lang": f"{self.language.code}@{self.description['language_hash']}",
            "types": describe_mix(self.mix),
            "lexicon": self.description["lexicon_hash"],
            "tokenized": "yes" if self.tokenized else None,
            "protection": None if self.protection else "no",
            "protect": ",".join(quote(each, errors="surrogatepass") for each in self.protect)
            or None,
            "prob": self.prob,
            "rate": self.rate,
            "edits": self.edits_per_line,
        }
        return "|".join(f"{name}:{value}" for name, value in fields.items() if value is not None)


def check_range(what: str, value: object, least: int, most: int) -> None:
    if not (isinstance(value, int) and least <= value <= most):
        raise UsageError(f"{what} must be a whole number from {least} to {most:,}, not {value!r}.")
