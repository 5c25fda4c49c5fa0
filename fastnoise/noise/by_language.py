"""Noise for a corpus of many languages: one Noiser per language, created on first use."""

import hashlib
import os
import threading
import warnings
from array import array
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cache, lru_cache
from typing import Any

from fastnoise.errors import DataError, UsageError, check_keywords, listing, warn
from fastnoise.noise.languages import Language, language_codes, load_language
from fastnoise.noise.languages.datafile import is_path
from fastnoise.noise.languages.respellings import Respelling
from fastnoise.noise.lexicon import Lexicon
from fastnoise.noise.noiser import Noiser, as_indices, is_arrow, lasting, many, without_version
from fastnoise.noise.settings import ARGUMENTS, NOISE_VERSION, preview_settings
from fastnoise.noise.types import (
    SUBSTITUTE,
    parse_types,
    split_robust,
    supported_types,
    weights_for,
    with_files_read,
)

_LONGEST_CODE = 64


@cache
def _with_every_type() -> Language:
    """A language that has all the types, so that it can check any settings."""
    rows = (Respelling("a", "b", 1),)
    return replace(load_language("lv"), opening="¿", sound_alikes=rows, transliteration=rows)


@lru_cache(1024)
def language_of(code: str | bytes | None) -> Language | None:
    """Return the shipped language with this code, or None. A code is never treated as a path."""
    text = (code.decode(errors="replace") if isinstance(code, bytes) else str(code or "")).strip()
    if len(text) > _LONGEST_CODE or is_path(text):
        return None
    try:
        return load_language(text)
    except UsageError:
        return None


def group_by_language(codes: Iterable[Any], skipped: bytes = b"") -> dict[Any, "array[int]"]:
    """Map each Language, and each unknown code as it is, to the numbers of its records."""
    typed: dict[Any, list[int]] = defaultdict(list)
    for number, code in enumerate(codes):
        if not (skipped and skipped[number]):
            typed[code].append(number)
    groups: dict[Any, array[int]] = defaultdict(lambda: array("Q"))
    for code, numbers in typed.items():
        groups[language_of(code) or code].extend(numbers)
    return groups


class ByLanguage:
    """Replaces a Noiser where each record names its language. It can be pickled.

    `settings` are a Noiser's, without `lang`. Types that a language lacks are skipped.
    `lexicon` is "wordfreq", a folder with files such as lv.tsv, or a dict from codes to lexicons.
    With `keep_unknown`, a text passes unchanged if its language is unknown or lacks all the types.
    """

    def __init__(self, *, keep_unknown: bool = False, lexicon: Any = None, **settings: Any) -> None:
        check_keywords("ByLanguage", settings, [*ARGUMENTS, "keep_unknown"])
        if any([settings.pop("keyboard", None), settings.pop("lang", None)]):
            raise UsageError("With --lang-field, leave out --lang and --keyboard.")
        self.keep_unknown = keep_unknown
        self.lexicons = _lexicons(lexicon)
        settings = {name: lasting(it) for name, it in settings.items()}
        self.settings = preview_settings(lang=_with_every_type(), **settings)
        self._given = {"types": "paper", "always": ()} | settings
        self._given = {name: with_files_read(self._given[name]) for name in ("types", "always")}
        self._choice = parse_types(self._given["types"])
        self._noisers: dict[str, Noiser | None] = {}
        self._lock = threading.Lock()
        if SUBSTITUTE in self.settings.mix and lexicon is None:
            warn(f"{SUBSTITUTE} is skipped because there are no lexicons; give --lexicon FOLDER.")

    @property
    def seed(self) -> int:
        return self.settings.seed

    @property
    def signature(self) -> str:
        """The signature for the whole corpus. The statistics also list one per language."""
        lexicon = self._digest if self.lexicons and SUBSTITUTE in self.settings.mix else None
        weights = "by-language" if "sound-alike" in self._choice.of_robust else None
        return self.settings.signed(lang="by-field", lexicon=lexicon, weights=weights)

    @property
    def _digest(self) -> str:
        if isinstance(self.lexicons, str):
            return self.lexicons
        each = sorted((code, lexicon.digest) for code, lexicon in self.lexicons.items())
        return hashlib.sha256(ascii(each).encode()).hexdigest()[:12]

    @property
    def description(self) -> dict[str, Any]:
        own = dict.fromkeys(["language", "language_hash", "keyboard"])
        hashes = {"lexicon_hash": self._digest if self.lexicons else None}
        return self.settings.description | own | hashes | {"keep_unknown": self.keep_unknown}

    @property
    def files(self) -> tuple[str, ...]:
        lexicons = () if isinstance(self.lexicons, str) else self.lexicons.values()
        return (*self.settings.files, *(path for each in lexicons for path in each.files))

    def __call__(self, text: str, index: int | None = None, variant: int = 0, *, lang: str) -> str:
        """As a Noiser's call, for a text in the language `lang`."""
        ((noiser, _),) = self.assign([lang])
        return noiser(text, index, variant) if noiser else text

    def batch(
        self, lines: Any, start: int = 0, *, langs: Any, indices: Any = None, variant: int = 0
    ) -> Any:
        """As a Noiser's `batch`, with the language of each text in `langs`."""
        texts = lines.to_pylist() if is_arrow(lines) else list(many(lines))
        codes = langs.to_pylist() if is_arrow(langs) else list(many(langs))
        if len(codes) != len(texts):
            raise UsageError(f"There are {len(texts):,} texts but {len(codes):,} languages.")
        places = range(start, start + len(texts))
        own = places if indices is None else as_indices(indices, len(texts), start)
        for noiser, all_numbers in self.assign(codes):
            if noiser:
                numbers = [n for n in all_numbers if texts[n] is not None]
                given, at = [texts[n] for n in numbers], [own[n] for n in numbers]
                for n, text in zip(
                    numbers, noiser.batch(given, indices=at, variant=variant), strict=True
                ):
                    texts[n] = text
        if not is_arrow(lines):
            return texts
        import pyarrow

        return pyarrow.array(texts, getattr(lines.type, "value_type", lines.type))

    def assign(
        self, codes: Iterable[Any], skipped: bytes = b"", first: int = 0, name: str | None = None
    ) -> list[tuple[Noiser | None, "array[int]"]]:
        """Return each Noiser with the numbers of its records, and None with the unchanged ones."""
        groups = group_by_language(codes, skipped)
        noisers = {it: self.noiser(it.code) for it in groups if isinstance(it, Language)}
        advice = ["To pass such records through unchanged, give --unknown-lang keep."]
        for code in () if self.keep_unknown else (it for it in groups if it not in noisers):
            shown = code.decode(errors="replace") if isinstance(code, bytes) else str(code)
            problem = (
                f"record {first + groups[code][0] + 1:,} is in the language {shown[:40]!r}, "
                "which `fastnoise languages` does not list."
            )
            raise DataError(problem, name, None, advice)
        if not self.keep_unknown and None in noisers.values():
            left = listing(sorted(it.code for it in noisers if noisers[it] is None))
            problem = f"none of the types applies to {left}, whose copies would be duplicates."
            raise DataError(f"{problem} Add a type such as permute-letters.", name, None, advice)
        return [(noisers.get(code), numbers) for code, numbers in groups.items()]

    def replace(self, **changes: Any) -> "ByLanguage":
        check_keywords("replace", changes, [*ARGUMENTS, "keep_unknown"])
        with warnings.catch_warnings(action="ignore"):
            return ByLanguage(**self._arguments() | changes)

    def split_robust(self) -> tuple[dict[Any, Any], set[str]]:
        return split_robust(self._given["types"])

    def noiser(self, code: str) -> Noiser | None:
        """Return None for a language that has none of the types."""
        with self._lock:
            if code not in self._noisers:
                self._noisers[code] = self._make(load_language(code))
            return self._noisers[code]

    def _make(self, language: Language) -> Noiser | None:
        settings, lexicon = self.settings, None
        if not isinstance(self.lexicons, str):
            lexicon = self.lexicons.get(language.code)
        elif SUBSTITUTE in settings.mix:
            try:
                lexicon = Lexicon.load(self.lexicons, language)
            except UsageError as error:
                warn(f"{error} {SUBSTITUTE} is skipped for {language.name}.")
        usable = set(supported_types(language)) - (set() if lexicon else {SUBSTITUTE})
        usable |= {n for n, it in settings.rules.items() if it.language in (None, language.code)}
        weights = weights_for(self._choice, language)
        if not (mix := {name: weights[name] for name in settings.mix if name in usable}):
            return None
        always = {name: chance for name, chance in settings.always.items() if name in usable}
        changes: dict[str, Any] = {
            "lang": language,
            "lexicon": lexicon,
            "types": settings.with_rules(mix),
            "always": settings.with_rules(always),
            "rate": None if mix.keys().isdisjoint(settings.word_types) else settings.rate,
        }
        return Noiser(**settings.arguments | changes)

    def _arguments(self) -> dict[str, Any]:
        own = {"lang": None, "lexicon": self.lexicons, "keep_unknown": self.keep_unknown}
        return self.settings.arguments | self._given | own

    def __reduce__(self) -> tuple[Any, ...]:
        return _restore, (self._arguments() | {"noise_version": NOISE_VERSION},)


Noisers = Noiser | ByLanguage


def _restore(arguments: dict[str, Any]) -> ByLanguage:
    """Pickles refer to this function by name."""
    return ByLanguage(**without_version(arguments))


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
