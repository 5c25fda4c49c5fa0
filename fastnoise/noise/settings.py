"""The settings that determine the noise, validated once, and their signature."""

import math
import os
import warnings
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

from fastnoise._core.noise import TYPE_LIMIT, WORD_TYPES
from fastnoise.errors import UsageError, check_range, warn
from fastnoise.noise.languages import Language, load_language
from fastnoise.noise.lexicon import Lexicon
from fastnoise.noise.older import Older, older_choice
from fastnoise.noise.types import (
    SUBSTITUTE,
    describe_mix,
    parse_types,
    resolve_always,
    resolve_mix,
)

if TYPE_CHECKING:
    from fastnoise.noise.rules import Rules
    from fastnoise.noise.terms import Terms

NOISE_VERSION = 3
"""Raised in any release that changes the output for some settings."""
MOST_EDITS = 1000
ARGUMENTS = (
    *("lang", "types", "seed", "epoch", "lexicon", "keyboard", "tokenized", "protect"),
    *("protection", "prob", "rate", "edits_per_line", "always", "terms"),
)
"""The names of a Noiser's arguments."""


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
    always: dict[str, float]
    rules: dict[str, "Rules"]
    """The types of the mix and of `always` that are rules files."""
    terms: "Terms | None"
    older: Older = field(compare=False)

    def __post_init__(self) -> None:
        if len(self.mix) + len(self.always) > TYPE_LIMIT:
            raise UsageError(f"The limit is {TYPE_LIMIT} types, including those of --always.")
        check_range("The seed", self.seed, 0, 2**64 - 1)
        check_range("The epoch", self.epoch, 0, 2**64 - 1)
        if self.edits_per_line is not None:
            check_range("The number of edits per line", self.edits_per_line, 1, MOST_EDITS)
        if self.prob is not None and not 0 <= self.prob <= 1:
            raise UsageError(f"prob is a share of the lines, from 0 to 1, not {self.prob}.")
        for pattern in self.protect:
            if os.path.splitext(pattern)[1] and os.path.isfile(pattern):
                raise UsageError(
                    f"--protect takes a regular expression, but {pattern} is a file. "
                    "Give a list of terms with --terms."
                )
        if self.rate is None:
            return
        if not 0 <= self.rate <= 1:
            raise UsageError(f"rate is a share of the words, from 0 up to 1, not {self.rate}.")
        if self.edits_per_line is not None:
            raise UsageError("Give a rate or a number of edits per line, not both.")
        if self.rate and not self.word_types:
            raise UsageError(f"A rate needs a type that edits words: {', '.join(WORD_TYPES)}.")

    @property
    def files(self) -> tuple[str, ...]:
        """The absolute paths of the files that were read, which no output may replace."""
        rules = filter(None, (each._path for each in self.rules.values()))
        lists = (path for each in (self.lexicon, self.terms) if each for path in each.files)
        return (*self.language.files, *lists, *rules)

    @property
    def arguments(self) -> dict[str, Any]:
        """The arguments that rebuild a Noiser with these settings, without reading any file."""
        arguments = dict(vars(self))
        del arguments["rules"], arguments["older"]
        types, always = (self.with_rules(arguments.pop(name)) for name in ("mix", "always"))
        return {"lang": arguments.pop("language"), "types": types, "always": always, **arguments}

    def with_rules(self, weights: Mapping[str, float]) -> dict[Any, float]:
        """Put the rules in the place of each rules file's name."""
        return {self.rules.get(name, name): weight for name, weight in weights.items()}

    def of_older_release(self) -> "Settings":
        """Return what the same options gave in noise versions 1 and 2."""
        language = replace(self.language, keyboard=self.older.keyboard)
        return replace(self, language=language, mix=self.older.mix, always=self.older.always)

    @property
    def word_types(self) -> list[str]:
        """The types in the mix that edit words, and so can be used with a rate."""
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
            "noise_version": NOISE_VERSION,
            "seed": self.seed,
            "epoch": self.epoch,
            "language": self.language.code,
            "language_hash": self.language.digest,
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
            **({"terms": self.terms.digest} if self.terms else {}),
            **({"always": describe_mix(self.always).split(",")} if self.always else {}),
            **({"rules": {n: it.digest for n, it in self.rules.items()}} if self.rules else {}),
        }

    def _with_digest(self, name: str) -> str:
        if name not in self.rules:
            return name
        return f"{quote(name, errors='surrogatepass')}@{self.rules[name].digest}"

    @property
    def signature(self) -> str:
        return self.signed()

    def signed(self, **changes: object) -> str:
        """Return the signature with other values in some of its fields."""
        fields = {
            "noise": NOISE_VERSION,
            "seed": self.seed,
            "epoch": self.epoch or None,
            "lang": f"{self.language.code}@{self.language.digest}",
            "types": describe_mix({self._with_digest(name): it for name, it in self.mix.items()}),
            "always": describe_mix({self._with_digest(n): it for n, it in self.always.items()})
            or None,
            "lexicon": self.description["lexicon_hash"],
            "tokenized": "yes" if self.tokenized else None,
            "protection": None if self.protection else "no",
            "protect": ",".join(quote(each, errors="surrogatepass") for each in self.protect)
            or None,
            "terms": self.terms and self.terms.digest,
            "prob": self.prob,
            "rate": self.rate,
            "edits": self.edits_per_line,
        } | changes
        return "|".join(f"{name}:{value}" for name, value in fields.items() if value is not None)


def make_settings(given: Mapping[str, Any], lexicon_to_come: bool = False) -> Settings:
    """Check a Noiser's arguments, and read the files that they name."""
    lang, keyboard, lexicon, protect = map(given.get, ("lang", "keyboard", "lexicon", "protect"))
    if isinstance(lang, Language) and keyboard is not None:
        raise UsageError("With `keyboard`, give `lang` as a code or a path, not as a Language.")
    language = lang if isinstance(lang, Language) else load_language(given["lang"], keyboard)
    choice = parse_types(given.get("types", "paper"))
    mix = resolve_mix(choice, language, lexicon_to_come or lexicon is not None)
    if lexicon is not None and not isinstance(lexicon, Lexicon):
        lexicon = Lexicon.load(lexicon, language)
    prob, rate = (None if it is None else float(it) for it in map(given.get, ("prob", "rate")))
    always, rules = resolve_always(given.get("always", ()), choice, language)
    for name, own in rules.items():
        if own.language not in (None, language.code):
            warn(f"{name} was made for the language {own.language}, not {language.code}.")
    if (terms := given.get("terms")) is not None:
        from fastnoise.noise.terms import as_terms

        terms = as_terms(terms)
    return Settings(
        language=language,
        mix=mix,
        seed=_plain(given.get("seed", 1)),
        epoch=_plain(given.get("epoch", 0)),
        lexicon=lexicon,
        tokenized=bool(given.get("tokenized")),
        protect=(protect,) if isinstance(protect, str) else tuple(protect or ()),
        protection=bool(given.get("protection", True)),
        prob=prob,
        rate=rate,
        edits_per_line=_plain(given.get("edits_per_line")),
        always=always,
        rules=rules,
        terms=terms,
        older=older_choice(choice, language, mix, always),
    )


def preview_settings(**arguments: Any) -> Settings:
    """Check the arguments of a Noiser whose lexicon is yet to come, without its warnings."""
    with warnings.catch_warnings(action="ignore"):
        return make_settings(arguments | {"lexicon": None}, lexicon_to_come=True)


def warn_of_older_noise(what: str, version: int, result: str) -> None:
    if version != NOISE_VERSION:
        warn(
            f"{what} has noise version {version}, and this release makes version {NOISE_VERSION}, "
            f"whose bytes differ. {result}"
        )


def _plain(number: Any) -> Any:
    """Turn numpy's integers into Python's."""
    return int(number) if hasattr(number, "__index__") else number
