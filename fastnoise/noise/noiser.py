"""Noise for strings."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple, NoReturn

from fastnoise._core.noise import Engine
from fastnoise.corpus.source import Path
from fastnoise.errors import DataError, UsageError
from fastnoise.languages import Language, load_language
from fastnoise.noise.letters import letter_tables
from fastnoise.noise.lexicon import Lexicon
from fastnoise.noise.settings import NOISE_VERSIONS, Settings
from fastnoise.noise.types import SUBSTITUTE, Types, resolve_mix


class Edit(NamedTuple):
    """`before` stands at `offset`, counted in characters of the clean text, and becomes `after`."""

    type: str
    offset: int
    before: str
    after: str


class Noiser(Engine):
    """Makes noise that depends only on the settings, the text, its index and the variant.

    `noiser(text, index=0, variant=0, *, column=1)` gives what the commands write for the line
    numbered `index` + 1. As they do, it changes one tab-separated column, or with 0 the whole text.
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
        noise_version: int = NOISE_VERSIONS[-1],
    ) -> None:
        if isinstance(lang, Language) and keyboard is not None:
            raise UsageError("Name the language along with the keyboard.")
        language = lang if isinstance(lang, Language) else load_language(lang, keyboard)
        mix = resolve_mix(types, language, lexicon is not None)
        if lexicon is not None and not isinstance(lexicon, Lexicon):
            lexicon = Lexicon.load(lexicon, language)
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
        )
        find_spans = None
        if settings.protect:
            from fastnoise.noise.spans import SpanFinder

            find_spans = SpanFinder(settings.protect)
        language = language.in_version(noise_version)
        self._configure(
            weights=settings.tickets,
            letters=language.alphabet,
            capitals=language.upper,
            tables=letter_tables(language),
            lexicon=lexicon._index if lexicon is not None and SUBSTITUTE in mix else None,
            find_spans=find_spans,
            seed=settings.seed,
            epoch=settings.epoch,
            tokenized=settings.tokenized,
            protection=settings.protection,
            prob=settings.prob,
            rate=settings.rate,
            edits_per_line=settings.edits_per_line,
        )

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

    def batch(
        self, lines: Iterable[str], start: int = 0, *, variant: int = 0, column: int = 1
    ) -> list[str]:
        """Return the noisy lines; the first has the index `start`."""
        return self._batch(_many(lines), start, variant, column)

    def stream(
        self, lines: Iterable[str], start: int = 0, *, variant: int = 0, column: int = 1
    ) -> Iterator[str]:
        """Like `batch`, but one line at a time, for an open file or an endless source."""
        numbered = enumerate(_many(lines), start)
        return (self(line, index, variant, column=column) for index, line in numbered)

    def edits(self, text: str, index: int = 0, variant: int = 0, *, column: int = 1) -> list[Edit]:
        """Return the edits, in order, that turn the text into its noisy form."""
        names = list(self._settings.mix)
        flat = self._edits(text, index, variant, column)
        return [Edit(names[flat[i]], *flat[i + 1 : i + 4]) for i in range(0, len(flat), 4)]

    def replace(self, **changes: Any) -> "Noiser":
        """Return a Noiser with some arguments changed, as in `noiser.replace(epoch=2)`."""
        return Noiser(**self._arguments() | changes)

    def _arguments(self) -> dict[str, Any]:
        arguments = dict(vars(self._settings))
        return {"lang": arguments.pop("language"), "types": arguments.pop("mix"), **arguments}

    def _refuse(self, problem: str) -> NoReturn:
        raise DataError(problem)

    def __reduce__(self) -> tuple[Any, ...]:
        return _restore, (self._arguments(),)

    def __repr__(self) -> str:
        return f"<Noiser {self.signature}>"


def _restore(arguments: dict[str, Any]) -> Noiser:
    return Noiser(**arguments)


def _plain(number: Any) -> Any:
    """Turn numpy's integers into Python's."""
    return int(number) if hasattr(number, "__index__") else number


def _many(lines: Iterable[str]) -> Iterable[str]:
    if isinstance(lines, str):
        raise TypeError("expected several lines; for one string, call the Noiser itself")
    return lines
