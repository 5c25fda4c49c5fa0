"""Translations made elsewhere, as a system."""

import copy
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from fastnoise.errors import DataError, UsageError
from fastnoise.evaluate.sets import Grid, NoisySets
from fastnoise.evaluate.systems.base import Advance, Answer, Keep, Option, System
from fastnoise.evaluate.texts import Text, TextOrPath, files_among, read


class Saved(System):
    """Pairs of an input and its translation, each a file or a list of lines.

    A line is found by its text, never by its place, so translations of other noise are refused
    instead of scored.
    """

    option = Option(
        "--saved",
        "NAME INPUT TRANSLATION",
        "A file and its translation, made elsewhere. Repeat the name for more files.",
        can_repeat=True,
    )
    is_run = False

    def __init__(self, *pairs: tuple[TextOrPath, TextOrPath]) -> None:
        super().__init__()
        if not pairs or not all(isinstance(p, tuple | list) and len(p) == 2 for p in pairs):
            raise UsageError("Saved translations are pairs: Saved((input, translation), ...).")
        self._pairs, self._name = pairs, ""
        self._texts: list[tuple[Text, Text]] = []
        self.files += files_among(text for pair in pairs for text in pair)

    @classmethod
    def from_options(cls, name: str, values: Sequence[Any], options: Mapping[str, Any]) -> "Saved":
        return cls(*values)

    def prepared(self, name: str, sets: NoisySets, systems: Sequence[System]) -> "Saved":
        own = copy.copy(self)
        own._name, own._texts = name, []
        return own

    def answer(self, lines: list[str], keep: Keep, advance: Advance) -> None:
        name = self._name
        for given, translated in self._pairs[len(self._texts) :]:
            source = read(given, f"the saved input of {name!r}", verbatim=True)
            target = read(translated, f"the saved translation of {name!r}", source, verbatim=True)
            self._texts.append((source, target._replace(lines=target.checked())))
        known: dict[str, str] = {}
        for source, target in reversed(self._texts):  # a line's first translation counts
            known.update(zip(reversed(source.lines), reversed(target.lines), strict=True))
        if missing := [line for line in lines if line not in known]:
            raise DataError(
                f"system {name!r} has no translation of {len(missing):,} of the "
                f"{len(lines):,} lines, such as {missing[0][:60]!r}; give --export the same "
                "source, noise options and --before, or give --real-only if only real text was "
                "translated.",
                self._texts[0][0].name,
            )
        keep(list(map(Answer, lines, map(known.__getitem__, lines))))

    def arrange(self, sets: NoisySets, output: Grid) -> None:
        rows, size = sets.sentences.rows, len(sets.sentences.source.lines)
        wholes = [
            ([source.lines[row] for row in rows], target.checked(rows))
            for source, target in self._texts
            if len(source.lines) == size
        ]
        # A system that reads context translates a repeated line in several ways. Where a whole
        # text was translated as it stands, each line keeps its own translation.
        for column in sets.columns:
            if column.kind in ("clean", "real"):
                lines = sets.grid[:, column.start].tolist()
                if own := next((target for source, target in wholes if source == lines), None):
                    pairs = zip(lines, own, strict=True)
                    output[:, column.start] = [new if line.strip() else "" for line, new in pairs]
            else:
                untouched = sets.grid[:, column.slots] == sets.grid[:, :1]
                cells = output[:, column.slots]
                output[:, column.slots] = np.where(untouched, output[:, :1], cells)
