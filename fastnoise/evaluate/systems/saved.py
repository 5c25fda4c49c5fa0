"""Translations made elsewhere, as a system."""

import numpy as np

from fastnoise.errors import DataError, UsageError
from fastnoise.evaluate.sets import Grid, NoisySets
from fastnoise.evaluate.texts import Text, TextOrPath, files_among, read


class Saved:
    """Pairs of an input and its translation, each a file or a list of lines.

    A line is found by its text, never by its place, so translations of other noise are refused
    instead of scored.
    """

    def __init__(self, *pairs: tuple[TextOrPath, TextOrPath]) -> None:
        if not pairs or not all(isinstance(p, tuple | list) and len(p) == 2 for p in pairs):
            raise UsageError("Saved translations are pairs: Saved((input, translation), ...).")
        self._pairs = pairs
        self.files = files_among(text for pair in pairs for text in pair)

    def arrange(self, name: str, sets: NoisySets) -> Grid:
        """The translation of every cell of the sets' grid."""
        rows, size = sets.sentences.rows, len(sets.sentences.source.lines)
        texts: list[tuple[Text, Text]] = []
        known: dict[str, str] = {}
        for given, translated in self._pairs:
            source = read(given, f"the saved input of {name!r}", verbatim=True)
            target = read(translated, f"the saved translation of {name!r}", source, verbatim=True)
            texts.append((source, target))
            for line, translation in zip(source.lines, target.checked(), strict=True):
                known.setdefault(line, translation)
        if missing := [line for line in sets.inputs if line not in known]:
            raise DataError(
                f"system {name!r} has no translation of {len(missing):,} of the "
                f"{len(sets.inputs):,} lines, such as {missing[0][:60]!r}; give the source and the "
                "noise options of the export, or --real-only if only real text was translated.",
                texts[0][0].name,
            )
        grid = sets.fill(known)
        wholes = [
            ([source.lines[row] for row in rows], target.checked(rows))
            for source, target in texts
            if len(source.lines) == size
        ]
        # A system that reads context translates a repeated line in several ways. Where a whole
        # text was translated as it stands, each line keeps its own translation.
        for column in sets.columns:
            if column.kind in ("clean", "real"):
                lines = sets.grid[:, column.start].tolist()
                if own := next((target for source, target in wholes if source == lines), None):
                    pairs = zip(lines, own, strict=True)
                    grid[:, column.start] = [new if line.strip() else "" for line, new in pairs]
            else:
                untouched = sets.grid[:, column.slots] == sets.grid[:, :1]
                grid[:, column.slots] = np.where(untouched, grid[:, :1], grid[:, column.slots])
        return grid
