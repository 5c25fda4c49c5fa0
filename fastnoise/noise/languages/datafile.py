"""A language's or a keyboard's TOML file, shipped or the user's own, with checked access."""

import os
import unicodedata
from collections.abc import Collection
from functools import partial
from typing import TypeVar

from fastnoise.corpus.io.toml import parse_toml
from fastnoise.errors import DataError, UsageError, check_format

FORMAT = 3
MAX_BYTES = 1 << 20
SUFFIX = ".toml"
_KINDS: dict[type, str] = {str: "a string", list: "a list", dict: "a table"}

T = TypeVar("T")


def is_path(name: str | os.PathLike[str]) -> bool:
    """Whether this is a path to the user's file, rather than the name of a shipped one."""
    return (
        not isinstance(name, str) or name.lower().endswith(SUFFIX) or os.path.basename(name) != name
    )


def shipped(folder: str) -> dict[str, str]:
    """Map the names in one of this package's data folders to their paths."""
    folder = os.path.join(os.path.dirname(__file__), folder)
    names = sorted(n.removesuffix(SUFFIX) for n in os.listdir(folder) if n.endswith(SUFFIX))
    return {name: os.path.join(folder, name + SUFFIX) for name in names}


def is_letter(text: str) -> bool:
    """Whether the text is one letter that is lower-case or has no case."""
    return len(text) == 1 and text.isalpha() and text == text.lower()


def is_key(text: str) -> bool:
    """Whether the text passes `is_letter`, or is an Indic combining sign, which has its own key."""
    is_indic = "\u0900" <= text <= "\u109f" or "\u1780" <= text <= "\u17ff"
    return is_letter(text) or (is_indic and unicodedata.category(text)[0] == "M")


class DataFile:
    """The top-level keys of one file. Every string is in NFC."""

    def __init__(self, path: str | os.PathLike[str], keys: Collection[str]) -> None:
        self.path = os.fspath(path)
        self.stem = os.path.splitext(os.path.basename(self.path))[0]
        self._values = self._parse()
        version = self._values.pop("format", None)
        if type(version) is not int or version < 1:
            raise self.error(f"the file must start with the line `format = {FORMAT}`")
        check_format(version, FORMAT, self.path)
        for key in self._values:
            if key not in keys:
                raise self.error(f"unknown key {key!r}; choose from {', '.join(keys)}")

    def _parse(self) -> dict[str, object]:
        try:
            with open(self.path, "rb") as file:
                content = file.read(MAX_BYTES + 1)
        except OSError as error:
            raise UsageError(f"cannot read {self.path}: {error.strerror}") from error
        if len(content) > MAX_BYTES:
            raise self.error("a language or keyboard file may have 1 MiB at most")
        return parse_toml(content, self.path, partial(unicodedata.normalize, "NFC"))

    def error(self, problem: str) -> DataError:
        return DataError(problem, self.path)

    def get(self, key: str, default: T) -> T:
        """Return a value, which must have the type of its default."""
        value = self._values.get(key, default)
        if not isinstance(value, type(default)):
            raise self.error(f"`{key}` must be {_KINDS[type(default)]}")
        return value

    def weight(self, key: str) -> float:
        value = self._values.get(key, 1)
        if isinstance(value, bool) or not isinstance(value, int | float) or not 0 < value <= 100:
            raise self.error(f"`{key}` must be a number over 0, up to 100")
        return value

    def strings(self, key: str) -> list[str]:
        values: list[object] = self.get(key, [])
        if not all(isinstance(value, str) for value in values):
            raise self.error(f"`{key}` must be a list of strings")
        return [str(value) for value in values]

    def spellings(self, key: str, longest: int) -> dict[str, str]:
        """Return a table from single lower-case letters to other short spellings."""
        table: dict[str, object] = self.get(key, {})
        for letter, spelling in table.items():
            if not is_letter(letter):
                raise self.error(f"{letter!r} in [{key}] must be one lower-case letter")
            if not (
                isinstance(spelling, str)
                and 1 <= len(spelling) <= longest
                and spelling.isprintable()
                and " " not in spelling
                and spelling != letter
            ):
                size = f"1 to {longest} characters" if longest > 1 else "one character"
                raise self.error(
                    f"{letter!r} in [{key}] must map to another string of {size}, without spaces"
                )
        return {letter: str(table[letter]) for letter in sorted(table)}
