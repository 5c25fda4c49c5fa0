"""The guessed corrections of a log, for a person to read and to correct."""

import random
from dataclasses import dataclass, field

from fastnoise.corpus.io.lines import write_lines
from fastnoise.corpus.io.source import Path
from fastnoise.fitting.guessing.kinds import GuessedError
from fastnoise.fitting.pair_files import GUESSES_HEADER


@dataclass(frozen=True)
class Guesses:
    """Many guesses are wrong. They are good enough to fit noise, but not as corrections."""

    pairs: list[tuple[str, str]] = field(repr=False)
    """Each line as it was typed, and as it is guessed."""
    errors: list[GuessedError]
    """The commonest first."""
    errors_a_word: float
    noisy_lines: float
    """The share of the lines that differ from their guesses."""
    _seed: int = field(repr=False)
    _files: tuple[str, ...] = field(repr=False)

    def save(self, path: Path) -> None:
        """Write a TSV. Its rows are shuffled, so that the first ones are a fair sample."""
        chance = random.Random(self._seed)
        rows = (
            "\t".join(map(_cell, it)) for it in sorted(self.pairs, key=lambda _: chance.random())
        )
        write_lines(path, [GUESSES_HEADER, *rows], self._files)


def _cell(text: str) -> str:
    """A leading space, which `fit` strips, stops a spreadsheet from seeing a formula or quoting."""
    text = text.replace("\t", " ").replace("\r", " ")
    return f" {text}" if text[0] in '=+-@"' else text
