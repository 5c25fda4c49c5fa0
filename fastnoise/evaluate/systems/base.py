"""What `evaluate` needs from a system that it runs, and Python functions as systems."""

import hashlib
import inspect
import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from enum import Enum, auto
from pathlib import Path
from typing import Any, NamedTuple

from fastnoise.corpus.io.source import Path as FilePath
from fastnoise.errors import FastnoiseError, UsageError
from fastnoise.evaluate.cache.fingerprint import Fingerprint, stamp_paths
from fastnoise.evaluate.texts import fault

BATCH_LINES = 20_000

Translate = Callable[[list[str]], Iterable[str]]


class SystemFailure(FastnoiseError):
    """A system went wrong. The message continues a sentence that begins with the system's name."""


class Answer(NamedTuple):
    """What a system made of a line. `remarks` name what was wrong with it, for the report."""

    line: str
    text: str
    remarks: tuple[str, ...] = ()


Keep = Callable[[list[Answer]], None]
Advance = Callable[[int], None]


class Trust(Enum):
    """How far the answers kept under a fingerprint are believed."""

    WHOLE = auto()
    """The fingerprint covers all that decides them."""
    CHECKED = auto()
    """Some are made again, and all are dropped if one differs."""
    VOUCHED = auto()
    """The user has named what they depend on. Some are made again, but only to warn."""
    PAID = auto()
    """They are never dropped. If many now differ, a warning says so and no gate passes."""


class LiveSystem(ABC):
    """A system that answers whatever lines it is given."""

    trust = Trust.WHOLE
    may_vary = False
    """Whether some lines are translated twice, to measure the floor under 10NT-TER."""
    signature: str | None = None
    """The model and its settings, for the report."""

    def __init__(self, depends: Sequence[FilePath]) -> None:
        paths = [depends] if isinstance(depends, str | os.PathLike) else depends
        self.depends = [os.path.abspath(path) for path in paths]
        for path in self.depends:
            if not os.path.exists(path):
                raise UsageError(f"A system is said to depend on {path}, which does not exist.")

    @abstractmethod
    def answer(self, lines: list[str], keep: Keep, advance: Advance) -> None:
        """Hand `keep` an answer to each line, as soon as some are ready and in any order.

        `advance` may be told how many more lines are done than `keep` has had.
        """

    @abstractmethod
    def fingerprint(self, output: Path | None) -> Fingerprint | None:
        """What decides the answers as of now, or None if they must not be kept.

        `output` is the folder that the evaluation itself writes to.
        """

    def agree(self, kept: str, new: str) -> bool:
        """Whether two answers to one line are the same."""
        return kept == new


class Translator(LiveSystem):
    """A system that turns a batch of lines into as many translations."""

    def __init__(self, depends: Sequence[FilePath], batch_lines: int) -> None:
        super().__init__(depends)
        self.batch_lines = batch_lines
        if batch_lines < 1:
            raise UsageError("A batch must have at least one line.")

    @abstractmethod
    def translate(self, lines: list[str], advance: Advance) -> list[str]:
        """Translate one batch. `advance` may be told how many of its lines are done so far."""

    def answer(self, lines: list[str], keep: Keep, advance: Advance) -> None:
        for start in range(0, len(lines), self.batch_lines):
            batch = lines[start : start + self.batch_lines]
            translations = self.translate(batch, advance)
            if len(translations) != len(batch):
                raise SystemFailure(
                    f"returned {len(translations):,} lines for {len(batch):,}, "
                    "but must return exactly one for each."
                )
            for line, translation in zip(batch, translations, strict=True):
                if problem := fault(translation):
                    raise SystemFailure(f"mistranslated {line[:80]!r}: {problem}")
            keep(list(map(Answer, batch, translations)))


class Function(Translator):
    """A function from a list of lines to their translations.

    The state behind a function cannot be seen from outside, so its translations are kept only when
    the caller names that state with a `fingerprint`, with the files that it `depends` on, or with
    both. The function's own code is always checked as well.
    """

    def __init__(
        self,
        function: Translate,
        *,
        fingerprint: str | None = None,
        depends: Sequence[FilePath] = (),
        batch_lines: int = BATCH_LINES,
    ) -> None:
        super().__init__(depends, batch_lines)
        self.trust = Trust.VOUCHED if self.depends else Trust.CHECKED
        self._function = function
        self._version = fingerprint

    def translate(self, lines: list[str], advance: Advance) -> list[str]:
        return call_for_list(self._function, list(lines))

    def fingerprint(self, output: Path | None) -> Fingerprint | None:
        if self._version is None and not self.depends:
            return None
        return {
            "its fingerprint": repr(self._version),
            "its code": hashlib.sha256(_describe(self._function, set()).encode()).hexdigest(),
            **stamp_paths(self.depends, output),
        }


def call_for_list(function: Callable[..., Iterable[Any]], *arguments: object) -> list[Any]:
    """Call a user's function, which must return one item for each line, in their order."""
    try:
        output = function(*arguments)
        if output is not None and not isinstance(output, str | bytes | Mapping | Set):
            return list(output)
    except Exception as error:
        raise SystemFailure(f"raised {type(error).__name__}: {error}") from error
    kind = "one string" if isinstance(output, str) else f"a {type(output).__name__}"
    raise SystemFailure(f"returned {kind}; it must return a list, with one item for each line.")


def _describe(value: object, seen: set[int]) -> str:
    """The code of a callable, and the plain values and functions of its module that it reaches."""
    if value is None or isinstance(value, str | bytes | int | float | os.PathLike):
        return repr(value)
    if isinstance(value, frozenset):
        return repr(sorted(_describe(item, seen) for item in value))
    if isinstance(value, tuple):
        return repr([_describe(item, seen) for item in value])
    if inspect.iscode(value):
        return _describe((value.co_code, value.co_consts, value.co_names), seen)
    if not callable(value) or id(value) in seen:
        return type(value).__qualname__
    seen.add(id(value))
    if inspect.isfunction(value):
        reached = inspect.getclosurevars(value).nonlocals | {
            name: found
            for name in _names(value.__code__)
            if (found := value.__globals__.get(name)) is not None
            and getattr(found, "__module__", value.__module__) == value.__module__
        }
        defaults = (value.__defaults__, tuple((value.__kwdefaults__ or {}).items()))
        return _describe((value.__code__, defaults, tuple(reached.items())), seen)
    # Bound methods, partial functions, decorated functions and objects with __call__.
    inner = [getattr(value, name, None) for name in ("__func__", "func", "args", "__wrapped__")]
    keywords = tuple((getattr(value, "keywords", None) or {}).items())
    name = getattr(value, "__qualname__", None)
    return _describe((name, *inner, keywords, type(value).__call__), seen)


def _names(code: object) -> list[str]:
    if not inspect.iscode(code):
        return []
    return [*code.co_names, *(name for inner in code.co_consts for name in _names(inner))]
