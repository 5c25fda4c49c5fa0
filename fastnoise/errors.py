"""The errors and the warning that fastnoise raises on purpose."""


class FastnoiseError(Exception):
    """A failure with a one-sentence message for the user. The command exits with 1."""


class UsageError(FastnoiseError, ValueError):
    """A wrong setting or argument. The command exits with 2."""


class DataError(FastnoiseError, ValueError):
    """Bad input, with the file and the line (from 1) where they are known."""

    def __init__(self, problem: str, path: str | None = None, line: int | None = None) -> None:
        super().__init__(problem, path, line)
        self.problem = problem
        self.path = path
        self.line = line

    def __str__(self) -> str:
        place = ", ".join(filter(None, [self.path, f"line {self.line}" if self.line else None]))
        return f"{place}: {self.problem}" if place else self.problem


class FastnoiseWarning(UserWarning):
    """Something that the user should know and that does not stop the work."""


_CONTROLS = [*range(0x09), *range(0x0B, 0x20), *range(0x7F, 0xA0)]
_ESCAPES = {code: f"\\x{code:02x}" for code in _CONTROLS}


def printable(text: str) -> str:
    """Spell out the control codes but tab and LF, so that a terminal shows them and obeys none."""
    return text.translate(_ESCAPES)


def check_range(what: str, value: object, least: int, most: int) -> None:
    if not (isinstance(value, int) and least <= value <= most):
        raise UsageError(f"{what} must be a whole number from {least} to {most:,}, not {value!r}.")
