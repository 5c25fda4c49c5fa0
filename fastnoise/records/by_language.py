"""Noise for a corpus of many languages: one Noiser for each, made when it is first met."""

import hashlib
import os
import re
import threading
import warnings
from array import array
from collections import defaultdict
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from fastnoise.errors import FastnoiseWarning, UsageError
from fastnoise.noise.languages import Language, language_codes, load_language
from fastnoise.noise.languages.datafile import is_path
from fastnoise.noise.lexicon import Lexicon
from fastnoise.noise.noiser import Noiser
from fastnoise.noise.types import SUBSTITUTE, parse_types, supported_types
from fastnoise.records.batch import Strings, as_list

_LONGEST_CODE = 64
_EVERY_TYPE = "lv"
"""A language that has all the types, so that it can check any settings."""


@lru_cache(1024)
def language_of(code: bytes) -> Language | None:
    """A corpus names shipped languages only, never a file."""
    text = code.decode(errors="replace").strip()
    if len(text) > _LONGEST_CODE or is_path(text):
        return None
    try:
        return load_language(text)
    except UsageError:
        return None


def group_by_language(codes: Strings, skipped: bytes) -> dict[str | bytes, "array[int]"]:
    """Map each language's code, and the bytes of each unknown one, to its records' numbers."""
    typed: dict[bytes, list[int]] = defaultdict(list)
    for number, code in enumerate(as_list(codes)):
        if not skipped[number]:
            typed[code].append(number)
    groups: dict[str | bytes, array[int]] = defaultdict(lambda: array("Q"))
    for code, numbers in typed.items():
        groups[language.code if (language := language_of(code)) else code].extend(numbers)
    return groups


class ByLanguage:
    """Stands in for a Noiser where each record names its language. It pickles.

    `settings` are a Noiser's, without `lang`. A language goes without the types that it lacks.
    `lexicon` is "wordfreq", a folder with files such as lv.tsv, or a dict from codes to lexicons.
    With `keep_unknown`, a record in an unknown language passes unchanged, and is no error.
    """

    def __init__(self, *, keep_unknown: bool = False, lexicon: Any = None, **settings: Any) -> None:
        if any([settings.pop("keyboard", None), settings.pop("lang", None)]):
            raise UsageError("With --lang-field, leave out --lang and --keyboard.")
        self.keep_unknown = keep_unknown
        self.lexicons = _lexicons(lexicon)
        with warnings.catch_warnings(action="ignore"):
            self._model = Noiser(_EVERY_TYPE, lexicon=Lexicon(["word"]), **settings)
        self._choice = parse_types(self._model._arguments()["types"])
        self._noisers: dict[str, Noiser | None] = {}
        self._lock = threading.Lock()
        if SUBSTITUTE in self._choice.weights and lexicon is None:
            _warn(f"{SUBSTITUTE} is left out for lack of lexicons; give --lexicon FOLDER.")

    @property
    def seed(self) -> int:
        return self._model.seed

    @property
    def signature(self) -> str:
        """The statistics have each language's own as well."""
        text = re.sub(r"\|lang:[^|]*", "|lang:by-field", self._model.signature)
        return re.sub(r"\|lexicon:[^|]*", f"|lexicon:{self._digest}" if self.lexicons else "", text)

    @property
    def _digest(self) -> str:
        if isinstance(self.lexicons, str):
            return self.lexicons
        each = sorted((code, lexicon.digest) for code, lexicon in self.lexicons.items())
        return hashlib.sha256(ascii(each).encode()).hexdigest()[:12]

    @property
    def _description(self) -> dict[str, Any]:
        own = dict.fromkeys(["language", "language_hash", "keyboard"])
        hashes = {"lexicon_hash": self._digest if self.lexicons else None}
        return self._model._description | own | hashes | {"keep_unknown": self.keep_unknown}

    @property
    def _files(self) -> tuple[str, ...]:
        lexicons = () if isinstance(self.lexicons, str) else self.lexicons.values()
        return (*self._model._files, *(path for each in lexicons for path in each._files))

    def replace(self, **changes: Any) -> "ByLanguage":
        with warnings.catch_warnings(action="ignore"):
            return _restore(self._arguments() | changes)

    def noiser(self, code: str) -> Noiser | None:
        """Return None for a language that has none of the types."""
        with self._lock:
            if code not in self._noisers:
                self._noisers[code] = self._make(load_language(code))
            return self._noisers[code]

    def _make(self, language: Language) -> Noiser | None:
        lexicon, version = None, self._model._settings.noise_version
        if not isinstance(self.lexicons, str):
            lexicon = self.lexicons.get(language.code)
        elif SUBSTITUTE in self._choice.weights:
            try:
                lexicon = Lexicon.load(self.lexicons, language, noise_version=version)
            except UsageError as error:
                _warn(f"{error} {language.name} goes without {SUBSTITUTE}.")
        usable = {*supported_types(language), *self._choice.rules} - {"" if lexicon else SUBSTITUTE}
        usable -= {
            n for n, it in self._choice.rules.items() if it.language not in (None, language.code)
        }
        if not (types := {n: w for n, w in self._choice.weights.items() if n in usable}):
            return None
        always = {n: chance for n, chance in self._model._settings.always.items() if n in usable}
        rate = self._model._settings.rate
        if types.keys().isdisjoint(self._model._settings.word_types):
            rate = None
        return self._model.replace(
            lang=language, types=types, lexicon=lexicon, always=always, rate=rate
        )

    def _arguments(self) -> dict[str, Any]:
        own = {"lang": None, "lexicon": self.lexicons, "keep_unknown": self.keep_unknown}
        return self._model._arguments() | own

    def __reduce__(self) -> tuple[Any, ...]:
        return _restore, (self._arguments(),)


def _restore(arguments: dict[str, Any]) -> ByLanguage:
    return ByLanguage(**{name: value for name, value in arguments.items() if name != "lang"})


def _lexicons(given: Any) -> str | dict[str, Lexicon]:
    if given is None or given == "wordfreq":
        return given or {}
    if isinstance(given, Mapping):
        return {load_language(code).code: each for code, each in given.items()}
    if isinstance(given, Lexicon) or not os.path.isdir(given):
        raise UsageError(
            "With --lang-field each language has its own lexicon; give the folder that "
            "`fastnoise lexicon --lang-field` writes, or wordfreq."
        )
    paths = {code: os.path.join(given, f"{code}.tsv") for code in language_codes()}
    return {code: Lexicon.load(path, code) for code, path in paths.items() if os.path.exists(path)}


def _warn(message: str) -> None:
    warnings.warn(message, FastnoiseWarning, stacklevel=3)
