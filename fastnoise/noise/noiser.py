"""Noise for strings."""

import operator
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple, NoReturn, Protocol, TypeVar, overload

from fastnoise._core.noise import Engine
from fastnoise.corpus.io.source import Path
from fastnoise.errors import DataError, UsageError, check_range
from fastnoise.noise.languages import Language, load_language
from fastnoise.noise.languages.spelling import CASES, find_mark
from fastnoise.noise.letters import letter_tables
from fastnoise.noise.lexicon import Lexicon
from fastnoise.noise.settings import Settings
from fastnoise.noise.types import (
    SUBSTITUTE,
    Always,
    Types,
    parse_types,
    resolve_always,
    resolve_mix,
)
from fastnoise.noise.versions import NEWEST_VERSION, check_version

# By ValueFault of src/noise/string_entry.pxd, from 1.
_FAULTS = (
    "the text is not UTF-8.",
    "the text is over the limit of 16 MiB; split it into lines.",
    "the text has too few tab-separated fields for that column.",
    "the noisy text is over 2 GiB; use offsets of 64 bits.",
)


class _Arrow(Protocol):
    @property
    def null_count(self) -> int: ...


_Array = TypeVar("_Array", bound=_Arrow)


class Edit(NamedTuple):
    """`before` stands at `offset`, counted in characters of the clean text, and becomes `after`.

    Where types have acted on each other's text, `type` joins their names with +.
    """

    type: str
    offset: int
    before: str
    after: str


class Noiser(Engine):
    """Makes noise that depends only on the settings, the text, its index and the variant.

    `noiser(text, index, variant=0, *, column=1)` gives what the commands write for the line
    numbered `index` + 1. As they do, it changes one tab-separated column, or with 0 the whole text.
    Without an index, a hash of the text is taken, or in noise version 1 the index 0.
    A Noiser never changes, so threads can share it, and it pickles with its lexicon.
    """

    def __init__(
        self,
        lang: Path | Language,
        types: Types = "paper",
        seed: int = 1,
        *,
        epoch: int = 0,
        lexicon: Lexicon | Path | None = None,
        keyboard: Path | None = None,
        tokenized: bool = False,
        protect: str | Iterable[str] = (),
        protection: bool = True,
        prob: float | None = None,
        rate: float | None = None,
        edits_per_line: int | None = None,
        noise_version: int = NEWEST_VERSION,
        always: Always = (),
    ) -> None:
        check_version(noise_version)
        types, always = _lasting(types), _lasting(always)
        self._given = {"lang": lang, "keyboard": keyboard, "lexicon": lexicon}
        self._given |= {"types": types, "always": always}
        if isinstance(lang, Language) and keyboard is not None:
            raise UsageError("Name the language along with the keyboard.")
        language = lang if isinstance(lang, Language) else load_language(lang, keyboard)
        choice = parse_types(types)
        mix = resolve_mix(choice, language, lexicon is not None)
        if lexicon is not None and not isinstance(lexicon, Lexicon):
            lexicon = Lexicon.load(lexicon, language, noise_version=noise_version)
        self._settings = settings = Settings(
            language=language,
            mix=mix,
            seed=_plain(seed),
            epoch=_plain(epoch),
            lexicon=lexicon,
            tokenized=bool(tokenized),
            protect=(protect,) if isinstance(protect, str) else tuple(protect),
            protection=bool(protection),
            prob=None if prob is None else float(prob),
            rate=None if rate is None else float(rate),
            edits_per_line=_plain(edits_per_line),
            noise_version=noise_version,
            always=resolve_always(always, choice, language),
            rules=choice.rules,
        )
        find_spans = None
        if settings.protect:
            from fastnoise.noise.spans import SpanFinder

            find_spans = SpanFinder(settings.protect)
        language = language.in_version(noise_version)
        self._configure(
            types=[self._member(name, weight) for name, weight in settings.tickets.items()],
            always=[self._member(name, chance) for name, chance in settings.always.items()],
            letters=language.alphabet,
            capitals=language.upper,
            tables=letter_tables(language),
            comma=language.comma,
            marks=[(pattern, find_mark(pattern)) for pattern in language.marks],
            case_rules=[
                [(rule.pattern, rule.spelling) for rule in language.case_rules if rule.case == case]
                for case in CASES
            ],
            find_spans=find_spans,
            version=settings.noise_version,
            seed=settings.seed,
            epoch=settings.epoch,
            tokenized=settings.tokenized,
            protection=settings.protection,
            prob=settings.prob,
            rate=settings.rate,
            edits_per_line=settings.edits_per_line,
        )

    def _member(self, name: str, weight: float) -> tuple[str, str, float, object]:
        """Return a type as the core takes it: its name, its kind, its weight and its data."""
        settings, lexicon = self._settings, self._settings.lexicon
        if rules := settings.rules.get(name):
            is_counted = settings.rate is not None or settings.edits_per_line is not None
            kind = "rules-by-word" if is_counted and rules._edits_words else "rules"
            return name, kind, weight, rules._tables
        data = lexicon._index if name == SUBSTITUTE and lexicon is not None else None
        return name, name, weight, data

    @property
    def _files(self) -> tuple[str, ...]:
        """The absolute paths of the files that were read, which no output may replace."""
        lexicon = self._settings.lexicon
        rules = filter(None, (each._path for each in self._settings.rules.values()))
        return (*self._settings.language.files, *(lexicon._files if lexicon else ()), *rules)

    @property
    def _description(self) -> dict[str, Any]:
        return self._settings.description

    @property
    def mix(self) -> dict[str, float]:
        """The types in use, with their weights."""
        return dict(self._settings.mix)

    @property
    def seed(self) -> int:
        return self._settings.seed

    @property
    def tokenized(self) -> bool:
        return self._settings.tokenized

    @property
    def signature(self) -> str:
        """Equal signatures give equal noise."""
        return self._settings.signature

    @overload
    def batch(self, lines: _Array, start: int = 0, *, variant: int = 0) -> _Array: ...
    @overload
    def batch(
        self, lines: Iterable[str], start: int = 0, *, variant: int = 0, column: int = 1
    ) -> list[str]: ...
    def batch(self, lines: Any, start: int = 0, *, variant: int = 0, column: int = 1) -> Any:
        """Return the noisy lines; the first has the index `start`.

        A pyarrow array of strings gives one of the same type. Its values get noise as a whole.
        """
        if type(lines).__module__ == "pyarrow.lib":
            from fastnoise.noise.arrow import noise_array

            return noise_array(self, lines, start, variant)
        return self._batch(_many(lines), start, variant, column)

    def stream(
        self, lines: Iterable[str], start: int = 0, *, variant: int = 0, column: int = 1
    ) -> Iterator[str]:
        """Like `batch`, but one line at a time, for an open file or an endless source."""
        numbered = enumerate(_many(lines), start)
        return (self(line, index, variant, column=column) for index, line in numbered)

    def edits(
        self, text: str, index: int | None = None, variant: int = 0, *, column: int = 1
    ) -> list[Edit]:
        """Return the edits, in order, that turn the text into its noisy form."""
        found = self._edits(text, index, variant, column)
        return [Edit(self._name_types(types), at, old, new) for types, at, old, new in found]

    def replace(self, **changes: Any) -> "Noiser":
        """Return what the constructor gives with some arguments changed, such as `epoch=2`.

        Files that the changes do not concern are not read again.
        """
        given = {"always": self._settings.always} | self._given  # older pickles lack that one
        given |= {name: _lasting(changes[name]) for name in changes.keys() & given}
        given["types"] = self._with_own_rules(given["types"])
        if isinstance(changes.get("lang"), Language):
            given["keyboard"] = changes.get("keyboard")
        if not changes.keys().isdisjoint(["lang", "keyboard", "noise_version"]):
            anew = set(given)
        elif anew := changes.keys() & given:
            anew |= {"types", "always"}  # a set has a part in both, and the lexicon in the first
        return _restore(self._arguments() | changes | {name: given[name] for name in anew}, given)

    def _arguments(self) -> dict[str, Any]:
        arguments = dict(vars(self._settings))
        del arguments["rules"]
        types = self._with_own_rules(arguments.pop("mix"))
        return {"lang": arguments.pop("language"), "types": types, **arguments}

    def _with_own_rules(self, types: Any) -> Any:
        """A name in `mix` stands for the rules that were read, wherever their file was."""
        rules = self._settings.rules
        if isinstance(types, dict):
            return {rules.get(name, name): weight for name, weight in types.items()}
        if isinstance(types, tuple):
            return tuple(rules.get(name, name) for name in types)
        return rules.get(types, types)

    def _name_types(self, types: int) -> str:
        """Name a set of types, which has a bit for each of the mix and then of `always`."""
        mix, always = self._settings.mix, self._settings.always
        numbered = [*enumerate(always, len(mix)), *enumerate(mix)]
        return "+".join(name for number, name in numbered if (types >> number) & 1)

    def _refuse(self, fault: int, number: int) -> NoReturn:
        """The core calls this with a fault, and the number of the value among those of a call."""
        raise DataError(_FAULTS[fault - 1])

    def _refuse_numbers(self, index: int | None, variant: int, column: int) -> None:
        check_range("The index", operator.index(index or 0), 0, 2**64 - 1)
        check_range("The variant", operator.index(variant), 0, 2**64 - 1)
        check_range("The column", operator.index(column), 0, 2**32 - 1)

    def __reduce__(self) -> tuple[Any, ...]:
        return _restore, (self._arguments(), self._given)

    def __repr__(self) -> str:
        return f"<Noiser {self.signature}>"


def _restore(arguments: dict[str, Any], given: dict[str, Any] | None = None) -> Noiser:
    """Pickles name this function. `given` is what the user gave, before files were read."""
    noiser = Noiser(**arguments)
    noiser._given = given or noiser._given
    return noiser


def _lasting(argument: Any) -> Any:
    """Copy a collection, which could be used up or changed."""
    if isinstance(argument, Mapping):
        return dict(argument)
    is_many = isinstance(argument, Iterable) and not isinstance(argument, str | bytes | Lexicon)
    return tuple(argument) if is_many else argument


def _plain(number: Any) -> Any:
    """Turn numpy's integers into Python's."""
    return int(number) if hasattr(number, "__index__") else number


def _many(lines: Iterable[str]) -> Iterable[str]:
    if isinstance(lines, str):
        raise TypeError("expected several lines; for one string, call the Noiser itself")
    return lines
