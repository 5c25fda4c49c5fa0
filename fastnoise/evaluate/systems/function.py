"""A Python function as a system."""

import hashlib
import inspect
import os
from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from pathlib import Path
from typing import Any

from fastnoise.corpus.io.source import Path as FilePath
from fastnoise.evaluate.cache.fingerprint import Fingerprint, stamp_paths
from fastnoise.evaluate.systems.base import MOST_BATCH_LINES, Advance, SystemFailure, Translator

Translate = Callable[[list[str]], Iterable[str]]


class Function(Translator):
    """A function from a list of lines to their translations.

    The state behind a function cannot be seen from outside, so its translations are cached only if
    the caller names that state with a `fingerprint`, with the files that it `depends` on, or with
    both. A change to the function's own code is noticed too.
    """

    def __init__(
        self,
        function: Translate,
        *,
        fingerprint: str | None = None,
        depends: Sequence[FilePath] = (),
        batch_lines: int = MOST_BATCH_LINES,
    ) -> None:
        super().__init__(depends, batch_lines)
        self.is_identified |= fingerprint is not None
        self._function = function
        self._version = fingerprint

    def translate(self, lines: list[str], advance: Advance) -> list[str]:
        return call_for_list(self._function, list(lines))

    def fingerprint(self, output: Path | None) -> Fingerprint | None:
        if not self.is_identified:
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
