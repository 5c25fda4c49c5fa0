"""The clean text and its noisy variants: what every system is asked to translate."""

import os
import warnings
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastnoise.corpus.lines import write_lines
from fastnoise.errors import DataError, FastnoiseWarning, UsageError
from fastnoise.evaluate.texts import FilePath, TextOrPath, check_name, load
from fastnoise.noise.noiser import Noiser

Grid = NDArray[Any]  # of str: a row for each sentence, a slot for each of its forms
Kind = Literal["clean", "type", "real", "rate"]

CLEAN = "clean"
MEAN = "mean"
MAX_VARIANTS = 100
MAX_LINES = 20_000_000
_FEWEST_CHANGED = 0.25


class Column(NamedTuple):
    """One noise. Its variants stand side by side in the grid, from `start` to before `stop`."""

    name: str
    kind: Kind
    start: int
    stop: int

    @property
    def slots(self) -> slice:
        return slice(self.start, self.stop)


class NoisySets:
    """A test set with `variants` noisy forms of each sentence for each of the noiser's types.

    `real` names noisy texts that are parallel to the source; with these alone, `noiser` may be
    None. Each of `rates` adds a set in which the word-level types edit that share of the words.
    """

    def __init__(
        self,
        source: TextOrPath,
        noiser: Noiser | None,
        *,
        variants: int = 10,
        real: Mapping[str, TextOrPath] | None = None,
        rates: Sequence[float] = (),
    ) -> None:
        if not 1 <= variants <= MAX_VARIANTS:
            raise UsageError(f"variants must be from 1 to {MAX_VARIANTS}")
        if noiser is None and (rates or not real):
            raise UsageError("without made noise there must be real noisy text, and no rates")
        self.source = load(source, "the source")
        self.variants = variants
        self.seed = noiser.seed if noiser else 1
        self.tokenized = noiser.tokenized if noiser else False
        self.rates = {f"rate={rate:g}": rate for rate in sorted(rates)}
        self.signatures = {"noise": f"{noiser.signature}|variants:{variants}"} if noiser else {}
        lines = self.source.lines
        if not any(map(str.strip, lines)):
            raise DataError("there is no text to evaluate on", self.source.name)

        typed = {name: noiser.replace(types=name) for name in noiser.mix} if noiser else {}
        dosed = {name: _at_rate(noiser, rate) for name, rate in self.rates.items() if noiser}
        texts = {name: load(text, name, self.source) for name, text in (real or {}).items()}
        for name in texts:
            check_name(name, "real noisy text")
            if name in (CLEAN, MEAN, *typed, *dosed):
                raise UsageError(f"the name {name!r} is taken; give the real text another one")
        if dosed:
            self.signatures["sweep"] = next(iter(dosed.values())).signature
        slots = 1 + len(texts) + variants * (len(typed) + len(dosed))
        if len(lines) * slots > MAX_LINES:
            raise UsageError(
                f"the sets would hold {len(lines) * slots:,} lines, over the limit of "
                f"{MAX_LINES:,}; use fewer sentences, types or variants"
            )

        self.grid: Grid = np.empty((len(lines), slots), object)
        self.columns: list[Column] = []
        self._add(CLEAN, "clean", [lines])
        for name, each in typed.items():
            self._add(name, "type", _variants(each, lines, variants))
        for name, text in texts.items():
            self._add(name, "real", [text.lines])
        for name, each in dosed.items():
            self._add(name, "rate", _variants(each, lines, variants))
        self._warn_of_odd_input()

    @cached_property
    def inputs(self) -> list[str]:
        """Every distinct line that has text, the clean ones first."""
        return [line for line in dict.fromkeys(self.grid.T.flat) if line.strip()]

    def export(self, path: FilePath) -> None:
        """Write `inputs` to a file, to be translated elsewhere and scored as `Saved`."""
        write_lines(os.fspath(path), self.inputs)

    def names(self, kind: Kind) -> list[str]:
        return [column.name for column in self.columns if column.kind == kind]

    def fill(self, translations: Mapping[str, str]) -> Grid:
        """The grid with each line's translation in its place. Blank lines bypass the system."""
        cells = (translations[line] if line.strip() else "" for line in self.grid.flat)
        return np.fromiter(cells, object, self.grid.size).reshape(self.grid.shape)

    def _add(self, name: str, kind: Kind, variants: list[list[str]]) -> None:
        start = self.columns[-1].stop if self.columns else 0
        self.columns.append(Column(name, kind, start, start + len(variants)))
        for slot, lines in enumerate(variants, start):
            self.grid[:, slot] = lines

    def _warn_of_odd_input(self) -> None:
        has_text = np.array([bool(line.strip()) for line in self.source.lines])
        if blank := int((~has_text).sum()):
            self._warn(f"blank lines ({blank:,}) bypass the systems and count as unchanged")
        if len(has_text) == 1 and "\r" in self.source.lines[0].strip():
            self._warn("it is read as one sentence, since only LF ends a line and CR does not")
        typed = [column for column in self.columns if column.kind == "type"]
        if len(typed) > 1:
            cells = self.grid[has_text, : typed[-1].stop]
            if (changed := (cells[:, 1:] != cells[:, :1]).mean()) < _FEWEST_CHANGED:
                self._warn(f"noise changed only {changed:.0%} of the variants; check the language")

    def _warn(self, problem: str) -> None:
        warnings.warn(f"{self.source.name}: {problem}", FastnoiseWarning, stacklevel=4)


def _variants(noiser: Noiser, lines: list[str], count: int) -> list[list[str]]:
    return [noiser.batch(lines, variant=variant, column=0) for variant in range(count)]


def _at_rate(noiser: Noiser, rate: float) -> Noiser:
    return noiser.replace(rate=rate)
