"""The errors and the warning that fastnoise raises on purpose."""

import sys
import warnings
from collections.abc import Collection, Iterable, Sequence


class FastnoiseError(Exception):
    """A failure with a one-sentence message for the user. The command exits with 1."""


class UsageError(FastnoiseError, ValueError):
    """A wrong setting or argument. The command exits with 2."""


class FailedSystemError(FastnoiseError):
    """A translation system, a normaliser or a metric crashed. The command exits with 3."""


class DataError(FastnoiseError, ValueError):
    """Bad input, with the file and the line (from 1) where they are known.

    `advice` has sentences about options. A command leaves out those about options that it lacks.
    """

    def __init__(
        self,
        problem: str,
        path: str | None = None,
        line: int | None = None,
        advice: Sequence[str] = (),
    ) -> None:
        super().__init__(problem, path, line, advice)
        self.problem = problem
        self.path = path
        self.line = line
        self.advice = advice

    def __str__(self) -> str:
        place = ", ".join(filter(None, [self.path, f"line {self.line}" if self.line else None]))
        return " ".join([f"{place}: {self.problem}" if place else self.problem, *self.advice])


class FastnoiseWarning(UserWarning):
    """Something that the user should know and that does not stop the work."""


def warn(message: str) -> None:
    """Warn at the line of the user's own program."""
    frame, level = sys._getframe(), 1
    while frame.f_back and frame.f_globals.get("__name__", "").startswith("fastnoise."):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, FastnoiseWarning, stacklevel=level)


_CONTROLS = [*range(0x09), *range(0x0B, 0x20), *range(0x7F, 0xA0)]
_ESCAPES = {code: f"\\x{code:02x}" for code in _CONTROLS}


def printable(text: str) -> str:
    """Spell out the control codes but tab and LF, so that a terminal shows them and obeys none."""
    return text.translate(_ESCAPES)


def check_range(what: str, value: object, least: int, most: int) -> None:
    if not (isinstance(value, int) and least <= value <= most):
        raise UsageError(f"{what} must be a whole number from {least} to {most:,}, not {value!r}.")


def check_format(found: int, known: int, path: object) -> None:
    """Refuse a stored file whose format version is past the newest that is `known`."""
    if found > known:
        raise DataError(
            f"format {found} is newer than this fastnoise reads; upgrade it.", str(path)
        )


def check_keywords(function: str, given: Iterable[str], known: Collection[str]) -> None:
    """Refuse a misspelt keyword in the name of the function that the user called."""
    for name in given:
        if name not in known:
            from difflib import get_close_matches

            hint = "".join(f"; did you mean {it!r}?" for it in get_close_matches(name, known, 1))
            raise TypeError(f"{function}() got an unexpected keyword argument {name!r}{hint}")


def listing(names: Sequence[str], most: int = 30) -> str:
    return ", ".join([*names[:most], "..."] if names[most:] else names) or "none"
