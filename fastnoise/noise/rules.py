"""A noise type that is described by a file: its rules, checked once, and their hash."""

import hashlib
import os
from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Any

from fastnoise.corpus.io.output import check_outputs, write_text
from fastnoise.corpus.io.source import Path
from fastnoise.errors import UsageError
from fastnoise.noise.rules_check import Checker
from fastnoise.noise.rules_file import read_document, write_document


class Rules:
    """A noise type of the user's own, from `fastnoise.fit` or from a rules file.

    It is immutable, and pickles with its data, so a copy needs no file. `document` is what the file
    holds, as `tomllib` reads it, and `name` stands for the type in summaries and edit logs.
    """

    _files: tuple[str, ...] = ()
    """The files that it was fitted to, which `save` must not overwrite."""
    _path: str | None = None

    def __init__(self, document: Mapping[str, Any], name: str = "rules.toml") -> None:
        self._document, self._tables = Checker(name).check(document)
        self._name = os.path.basename(name)

    @classmethod
    def load(cls, path: Path) -> "Rules":
        """Read a rules file. The type takes the file's name, without its folder."""
        rules = cls(read_document(os.fspath(path)), os.fspath(path))
        rules._path = os.path.abspath(path)
        return rules

    def save(self, path: Path) -> None:
        """Write the file atomically."""
        check_rules_path(path, self._files)
        write_text(path, write_document(self._document))

    @property
    def name(self) -> str:
        return self._name

    @property
    def language(self) -> str | None:
        """The code of the language that the rules were made for, if they say."""
        return self._document.get("language")

    @cached_property
    def digest(self) -> str:
        """A hash of all that affects noise. Names, comments and the order of keys are excluded."""
        tables = self._tables[:] if self._tables.endings else self._tables[:-1]  # as in format 1
        return hashlib.sha256(ascii(tables).encode()).hexdigest()[:12]

    @property
    def _edits_words(self) -> bool:
        """Whether it has word-level rules, and so can be used with a rate or edits per line."""
        tables = self._tables
        return bool(tables.words or tables.letters or any(map(any, tables.capitals)))

    def _with_styles(self, styles: list[dict[str, Any]]) -> "Rules":
        other = object.__new__(Rules)
        vars(other).update(vars(self))
        vars(other).pop("digest", None)
        other._document = self._document | {"styles": styles}
        other._tables = self._tables._replace(styles=Checker(self.name).styles(styles))
        return other

    def __reduce__(self) -> tuple[Any, ...]:
        return Rules, (self._document, self._name)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Rules) and (self.name, self.digest) == (other.name, other.digest)

    def __hash__(self) -> int:
        return hash(self.digest)

    def __repr__(self) -> str:
        return f"<Rules {self.name}@{self.digest}>"


def check_rules_path(path: Path, inputs: Iterable[Path]) -> None:
    if path != "-" and not os.fspath(path).lower().endswith(".toml"):
        raise UsageError(f"{path} must end in .toml, or --types will not recognise the rules file.")
    check_outputs([path], inputs)
