"""The Noiser, which adds noise to strings."""

from array import array
from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol, TypeVar, overload

from fastnoise._core.noise import Engine, check_numbers
from fastnoise.corpus.io.source import Path
from fastnoise.errors import UsageError, check_keywords
from fastnoise.noise.languages import Language
from fastnoise.noise.languages.spelling import CASES, find_mark
from fastnoise.noise.letters import letter_tables
from fastnoise.noise.lexicon import Lexicon
from fastnoise.noise.settings import ARGUMENTS, NOISE_VERSION, make_settings, warn_of_older_noise
from fastnoise.noise.types import SUBSTITUTE, Always, Types, split_robust

if TYPE_CHECKING:
    from fastnoise.noise.terms import Glossary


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

    `noiser(text, index, variant=0)` gives what the commands write for the row numbered
    `index` + 1. Without an index, a hash of the text is used. With a `column`, from 1, only that
    tab-separated field changes.
    A Noiser is immutable, so threads can share it, and it pickles with its lexicon.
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
        always: Always = (),
        terms: "Glossary" = None,
    ) -> None:
        given = {name: lasting(it) for name, it in locals().items() if name in ARGUMENTS}
        self._given = {it: given[it] for it in ("lang", "keyboard", "lexicon", "types", "always")}
        self.settings = settings = make_settings(given)
        find_spans = None
        if settings.protect:
            from fastnoise.noise.spans import SpanFinder

            find_spans = SpanFinder(settings.protect)
        language = settings.language
        is_counted = settings.rate is not None or settings.edits_per_line is not None
        self._configure(
            types=[self._member(*each, is_counted) for each in settings.tickets.items()],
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
            terms=settings.terms.table if settings.terms else None,
            seed=settings.seed,
            epoch=settings.epoch,
            tokenized=settings.tokenized,
            protection=settings.protection,
            prob=settings.prob,
            rate=settings.rate,
            edits_per_line=settings.edits_per_line,
        )

    def _member(
        self, name: str, weight: float, is_counted: bool = False
    ) -> tuple[str, str, float, object]:
        """Return a type as the core takes it: its name, its kind, its weight and its data."""
        settings, lexicon = self.settings, self.settings.lexicon
        if rules := settings.rules.get(name):
            from fastnoise.noise.rules_adapted import adapted

            kind = "rules-by-word" if is_counted and rules._edits_words else "rules"
            return name, kind, weight, adapted(rules._tables, settings.tokenized)
        if name == SUBSTITUTE and lexicon is not None:
            return name, name, weight, lexicon._index
        language = settings.language
        data = {
            "remove-opening-punctuation": language.opening,
            "sound-alike": (language.sound_alikes, language.scripts),
            "transliterate": (language.transliteration, ()),
        }
        return name, name, weight, data.get(name)

    @property
    def files(self) -> tuple[str, ...]:
        return self.settings.files

    @property
    def description(self) -> dict[str, Any]:
        return self.settings.description

    @property
    def mix(self) -> dict[str, float]:
        """The types in use, with their weights."""
        return dict(self.settings.mix)

    @property
    def seed(self) -> int:
        return self.settings.seed

    @property
    def tokenized(self) -> bool:
        return self.settings.tokenized

    @property
    def signature(self) -> str:
        """Equal signatures give equal noise."""
        return self.settings.signature

    @overload
    def batch(
        self,
        lines: _Array,
        start: int = 0,
        *,
        indices: Any = None,
        variant: int = 0,
        column: int = 0,
    ) -> _Array: ...
    @overload
    def batch(
        self,
        lines: Iterable[str],
        start: int = 0,
        *,
        indices: Any = None,
        variant: int = 0,
        column: int = 0,
    ) -> list[str]: ...
    def batch(
        self, lines: Any, start: int = 0, *, indices: Any = None, variant: int = 0, column: int = 0
    ) -> Any:
        """Return the noisy lines. They are numbered by `indices`, or else upwards from `start`.

        A pyarrow array of strings gives one of the same type.
        """
        if indices is not None:
            lines = lines if is_arrow(lines) else list(many(lines))
            indices = as_indices(indices, len(lines), start)
        if is_arrow(lines):
            from fastnoise.noise.arrow import noise_array

            check_numbers(start, variant, column)
            return noise_array(self, lines, start, indices, variant, column)
        return self._batch(many(lines), start, indices, variant, column)

    def stream(
        self, lines: Iterable[str], start: int = 0, *, variant: int = 0, column: int = 0
    ) -> Iterator[str]:
        """Like `batch`, but one line at a time, for an open file or an endless source."""
        numbered = enumerate(many(lines), start)
        return (self(line, index, variant, column=column) for index, line in numbered)

    def edits(
        self, text: str, index: int | None = None, variant: int = 0, *, column: int = 0
    ) -> list[Edit]:
        """Return the edits, in order, that turn the text into its noisy form."""
        found = self._edits(text, index, variant, column)
        return [Edit(self.name_types(types), at, old, new) for types, at, old, new in found]

    def replace(self, **changes: Any) -> "Noiser":
        """Return a new Noiser with some arguments changed, such as `epoch=2`.

        Files that the changes do not concern are not read again.
        """
        check_keywords("replace", changes, ARGUMENTS)
        given = {"always": self.settings.always} | self._given  # older pickles lack "always"
        given |= {name: lasting(changes[name]) for name in changes.keys() & given}
        given |= {name: self._with_own_rules(given[name]) for name in ("types", "always")}
        if isinstance(changes.get("lang"), Language):
            given["keyboard"] = changes.get("keyboard")
        if not changes.keys().isdisjoint(["lang", "keyboard"]):
            anew = set(given)
        elif anew := changes.keys() & given:
            anew |= {"types", "always"}  # a set affects both, and the lexicon affects "types"
        return _restore(
            self.settings.arguments | changes | {name: given[name] for name in anew}, given
        )

    def _with_own_rules(self, types: Any) -> Any:
        """Replace the names of rules files by the loaded rules, so that no file is read again."""
        rules = self.settings.rules
        if isinstance(types, dict):
            return {rules.get(name, name): weight for name, weight in types.items()}
        if isinstance(types, tuple):
            return tuple(rules.get(name, name) for name in types)
        return rules.get(types, types)

    def split_robust(self) -> tuple[dict[Any, Any], set[str]]:
        return split_robust(self._given["types"])

    def name_types(self, types: int) -> str:
        """Name the types in a bit mask, whose bits number the mix first and then `always`."""
        mix, always = self.settings.mix, self.settings.always
        numbered = [*enumerate(always, len(mix)), *enumerate(mix)]
        return "+".join(name for number, name in numbered if (types >> number) & 1)

    def __reduce__(self) -> tuple[Any, ...]:
        return _restore, (self.settings.arguments | {"noise_version": NOISE_VERSION}, self._given)

    def __repr__(self) -> str:
        return f"<Noiser {self.signature}>"


def _restore(arguments: dict[str, Any], given: dict[str, Any] | None = None) -> Noiser:
    """Pickles refer to this function by name. `given` has the arguments before files were read."""
    noiser = Noiser(**without_version(arguments))
    noiser._given = given or noiser._given
    return noiser


def without_version(arguments: dict[str, Any]) -> dict[str, Any]:
    version = arguments.pop("noise_version", NOISE_VERSION)
    warn_of_older_noise("The pickled noise", version, "Its settings are kept.")
    return arguments


def lasting(argument: Any) -> Any:
    """Copy a collection argument, since it could be exhausted or mutated later."""
    if isinstance(argument, Mapping):
        return dict(argument)
    is_many = isinstance(argument, Iterable) and not isinstance(argument, str | bytes | Lexicon)
    return tuple(argument) if is_many else argument


def is_arrow(values: object) -> bool:
    return type(values).__module__ == "pyarrow.lib"


def as_indices(indices: Any, count: int, start: int) -> "array[int]":
    """Take the integers of a list, or of an array of Arrow, numpy, pandas, Polars or torch."""
    if start:
        raise UsageError("Give `start` or `indices`, not both.")
    for name in ("to_pylist", "to_list", "tolist"):
        indices = getattr(indices, name)() if hasattr(indices, name) else indices
    try:
        numbers = array("Q", iter(indices))
    except (OverflowError, TypeError):
        raise UsageError("The indices must be whole numbers from 0 to 2**64 - 1.") from None
    if len(numbers) != count:
        raise UsageError(f"There are {count:,} texts but {len(numbers):,} indices.")
    return numbers


def many(lines: Iterable[str]) -> Iterable[str]:
    if isinstance(lines, str):
        raise TypeError("expected several lines; for one string, call the Noiser itself")
    return lines
