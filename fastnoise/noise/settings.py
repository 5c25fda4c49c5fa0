"""All that decides the noise, checked once, and the signature that names it."""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

from fastnoise._core.noise import TYPE_LIMIT, WORD_TYPES
from fastnoise.errors import UsageError, check_range
from fastnoise.noise.languages import Language
from fastnoise.noise.lexicon import Lexicon
from fastnoise.noise.types import SUBSTITUTE, describe_mix
from fastnoise.noise.versions import check_version

if TYPE_CHECKING:
    from fastnoise.noise.rules import Rules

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
    always: dict[str, float]
    rules: dict[str, "Rules"]
    """Those of the mix that are rules files."""

    def __post_init__(self) -> None:
        check_version(self.noise_version)
        if len(self.mix) + len(self.always) > TYPE_LIMIT:
            raise UsageError(f"The limit is {TYPE_LIMIT} types, with those that always apply.")
        check_range("The seed", self.seed, 0, 2**64 - 1)
        check_range("The epoch", self.epoch, 0, 2**64 - 1)
        if self.edits_per_line is not None:
            check_range("The number of edits a line", self.edits_per_line, 1, MOST_EDITS)
        if self.prob is not None and not 0 <= self.prob <= 1:
            raise UsageError(f"prob is a share of the lines, from 0 to 1, not {self.prob}.")
        if self.rate is None:
            return
        if not 0 <= self.rate <= 1:
            raise UsageError(f"rate is a share of the words, from 0 up to 1, not {self.rate}.")
        if self.edits_per_line is not None:
            raise UsageError("Give a rate or a number of edits a line, not both.")
        if self.rate and not self.word_types:
            raise UsageError(f"A rate needs a type that edits words: {', '.join(WORD_TYPES)}.")

    @property
    def word_types(self) -> list[str]:
        """Those of the mix that a rate can use."""
        own = [name for name, rules in self.rules.items() if rules._edits_words]
        return [name for name in self.mix if name in (*WORD_TYPES, *own)]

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
            **({"always": describe_mix(self.always).split(",")} if self.always else {}),
            **({"rules": {n: it.digest for n, it in self.rules.items()}} if self.rules else {}),
        }

    def _signed(self, name: str) -> str:
        if name not in self.rules:
            return name
        return f"{quote(name, errors='surrogatepass')}@{self.rules[name].digest}"

    @property
    def signature(self) -> str:
        fields = {
            "noise": self.noise_version,
            "seed": self.seed,
            "epoch": self.epoch or None,
            "lang": f"{self.language.code}@{self.description['language_hash']}",
            "types": describe_mix({self._signed(name): it for name, it in self.mix.items()}),
            "always": describe_mix(self.always) or None,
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
