"""How a corpus is to be read, checked once."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from fastnoise._core.enums import Policy
from fastnoise.errors import UsageError, check_range

POLICIES = tuple(each.name.lower() for each in Policy)
MOST_COLUMNS = 10_000
OR_PASS = "To go on, give --bad-lines keep or drop."


class Options(NamedTuple):
    """The command line's options of the same names."""

    format: str | None = None
    field: str | None = None
    lang_field: str | None = None
    tag_field: str | None = None
    column: int | None = None
    alignments: int | None = None
    bad_lines: str = "fail"
    concat: bool = False
    file_list: bool = False

    @classmethod
    def among(cls, arguments: Mapping[str, Any]) -> "Options":
        return cls(**{name: arguments[name] for name in cls._fields if name in arguments})

    @property
    def verbatim(self) -> bool:
        """Whether --column or --format turns off the check that the input is plain text."""
        return self.column is not None or self.format is not None

    def check(self) -> None:
        if self.bad_lines not in POLICIES:
            choices = ", ".join(POLICIES)
            raise UsageError(f"bad_lines must be one of {choices}, not {self.bad_lines!r}.")
        check_range("The column", self.column or 0, 0, MOST_COLUMNS)
        check_range("The column of the alignments", self.alignments or 0, 0, MOST_COLUMNS)
        if "" in (self.lang_field, self.tag_field):
            raise UsageError("The name of a field cannot be empty.")
