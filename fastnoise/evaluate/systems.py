"""What `evaluate` needs from a system that it runs, and Python functions as systems."""

import hashlib
import inspect
import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from fastnoise.corpus.source import Path as FilePath
from fastnoise.errors import FastnoiseError, UsageError
from fastnoise.evaluate.fingerprint import Fingerprint, stamp_paths

BATCH_LINES = 20_000

Translate = Callable[[list[str]], Iterable[str]]


class SystemFailure(FastnoiseError):
    """A system went wrong. The message continues a sentence that begins with the system's name."""


class Translator(ABC):
    """A system that translates whatever lines it is given."""

    def __init__(self, depends: Sequence[FilePath], batch_lines: int) -> None:
        paths = [depends] if isinstance(depends, str | os.PathLike) else depends
        self.depends = [os.path.abspath(path) for path in paths]
        self.batch_lines = batch_lines
        if batch_lines < 1:
            raise UsageError("A batch must have at least one line.")
        for path in self.depends:
            if not os.path.exists(path):
                raise UsageError(f"A system is said to depend on {path}, which does not exist.")

    @abstractmethod
    def translate(self, lines: list[str], advance: Callable[[int], None]) -> list[str]:
        """Translate one batch. `advance` may be told how many of its lines are done so far."""

    @abstractmethod
    def fingerprint(self, output: Path | None) -> Fingerprint | None:
        """All that decides the translations as of now, or None if they must not be kept.

        `output` is the folder that the evaluation itself writes to.
        """


class Function(Translator):
    """A function from a list of lines to their translations.

    The state behind a function cannot be seen from outside, so its translations are kept only when
    the caller vouches for that state with a `fingerprint`, with the files that it `depends` on, or
    with both. The function's own code is always checked as well.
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
        self._function = function
        self._version = fingerprint

    def translate(self, lines: list[str], advance: Callable[[int], None]) -> list[str]:
        try:
            output = self._function(list(lines))
            translations = None if isinstance(output, str) else list(output)
        except Exception as error:
            raise SystemFailure(f"raised {type(error).__name__}: {error}") from error
        if translations is None:
            raise SystemFailure("returned one string; it must turn a list of lines into a list.")
        return translations

    def fingerprint(self, output: Path | None) -> Fingerprint | None:
        if self._version is None and not self.depends:
            return None
        return {
            "its fingerprint": repr(self._version),
            "its code": hashlib.sha256(_describe(self._function, set()).encode()).hexdigest(),
            **stamp_paths(self.depends, output),
        }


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
