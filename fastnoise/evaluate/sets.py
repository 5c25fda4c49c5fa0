"""The clean text and its noisy variants: what every system is asked to translate."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastnoise.corpus.io.file_types import check_output_name
from fastnoise.corpus.io.lines import write_lines
from fastnoise.corpus.io.source import Path
from fastnoise.errors import DataError, UsageError, check_range
from fastnoise.evaluate.sentences import Sentences, warn_about
from fastnoise.evaluate.texts import MAX_CHARACTERS, TextOrPath, check_name, files_among
from fastnoise.noise.noiser import Noiser

Grid = NDArray[Any]  # of str: a row for each sentence, a slot for each of its forms
Kind = Literal["clean", "type", "real", "rate"]

CLEAN = "clean"
MEAN = "mean"
MAX_VARIANTS = 100
MAX_LINES = 20_000_000
STATS_FORMAT = 1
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
    `column` and `bad_lines` apply to the source and the real texts. `sample` keeps only so many
    sentences, chosen by `seed` (by default the noiser's). Each has the noise that it has in all.
    """

    sampled_from: int | None = None
    files: Sequence[Path] = ()
    """The files that were read, which no output may replace."""

    def __init__(
        self,
        source: TextOrPath,
        noiser: Noiser | None,
        *,
        variants: int = 10,
        real: Mapping[str, TextOrPath] | None = None,
        rates: Sequence[float] = (),
        column: int | None = None,
        bad_lines: str = "fail",
        sample: int | None = None,
        seed: int | None = None,
    ) -> None:
        check_range("The number of variants", variants, 1, MAX_VARIANTS)
        if noiser is None and (rates or not real):
            raise UsageError("Without made noise there must be real noisy text, and no rates.")
        self.noiser = noiser
        self.variants = variants
        # A rate of 0 is the clean text, which is always there.
        self.rates = {f"rate={rate:g}": rate for rate in sorted(rates) if rate}
        typed = {name: _of_type(noiser, name) for name in noiser.mix} if noiser else {}
        dosed = {name: _at_rate(noiser, rate) for name, rate in self.rates.items() if noiser}
        self.signatures = {"noise": f"{noiser.signature}|variants:{variants}"} if noiser else {}
        if dosed:
            settings = next(iter(dosed.values())).signature.rpartition("|rate:")[0]
            self.signatures["sweep"] = f"{settings}|rate:{','.join(map(str, self.rates.values()))}"
        for name in real or {}:
            check_name(name, "real noisy text")
            if name in (CLEAN, MEAN, *typed, *dosed):
                raise UsageError(f"The name {name!r} is taken; give the real text another one.")

        self.sentences = sentences = Sentences(source, real or {}, column, bad_lines)
        self.files = files_among([source, *(real or {}).values()])
        self.files += noiser.files if noiser else ()
        if sample is not None:
            self._take_sample(sample, (noiser.seed if noiser else 1) if seed is None else seed)
        slots = 1 + len(sentences.real) + variants * (len(typed) + len(dosed))
        if (size := len(sentences.rows) * slots) > MAX_LINES:
            raise UsageError(
                f"The sets would hold {size:,} lines, over the limit of {MAX_LINES:,}; "
                "use a --sample, or fewer types or variants."
            )
        self.grid: Grid = np.empty((len(sentences.rows), slots), object)
        self.columns: list[Column] = []
        self._add(CLEAN, "clean", [sentences.source.checked(sentences.rows)])
        for name, each in typed.items():
            self._add(name, "type", self._variants(each))
        for name, text in sentences.real.items():
            self._add(name, "real", [text.checked(sentences.rows)])
        for name, each in dosed.items():
            self._add(name, "rate", self._variants(each))
        self._warn_if_little_changed()

    @cached_property
    def inputs(self) -> list[str]:
        """Every distinct line that has text, the clean ones first."""
        return [line for line in dict.fromkeys(self.grid.T.flat) if line.strip()]

    def export(self, path: Path) -> None:
        """Write `inputs` to a file, to be translated elsewhere and scored as `Saved`."""
        check_output_name(path)
        write_lines(path, self.inputs, self.files)

    def stats(self) -> dict[str, Any]:
        """What --stats writes: how many variants of each noise were made, and changed."""
        counts = {}
        for column in self.columns[1:]:
            changed = self.grid[:, column.slots] != self.grid[:, :1]
            counts[column.name] = {"drawn": changed.size, "changed": int(changed.sum())}
        return {
            "format": STATS_FORMAT,
            "signature": self.signatures.get("noise"),
            "lines_in": len(self.sentences.source.lines),
            "lines_out": len(self.inputs),
            "bad_lines": len(self.sentences.bad),
            "changed": sum(each["changed"] for each in counts.values()),
            "unchanged": sum(each["drawn"] - each["changed"] for each in counts.values()),
            "types": counts,
        }

    def names(self, kind: Kind) -> list[str]:
        return [column.name for column in self.columns if column.kind == kind]

    def fill(self, translations: Mapping[str, str]) -> Grid:
        """The grid with each line's translation in its place. Blank lines bypass the system."""
        cells = (translations[line] if line.strip() else "" for line in self.grid.flat)
        return np.fromiter(cells, object, self.grid.size).reshape(self.grid.shape)

    def _take_sample(self, size: int, seed: int) -> None:
        check_range("The size of a sample", size, 1, MAX_LINES)
        if size < len(self.sentences.rows):
            self.sampled_from = len(self.sentences.rows)
            self.sentences.keep_sample(size, seed)
            self.signatures["sample"] = f"size:{size}|of:{self.sampled_from}|seed:{seed}"

    def _variants(self, noiser: Noiser) -> list[list[str]]:
        lines, rows = self.sentences.source.lines, self.sentences.rows
        return [
            [noiser(lines[row], row, variant, column=0) for row in rows]
            for variant in range(self.variants)
        ]

    def _add(self, name: str, kind: Kind, variants: list[list[str]]) -> None:
        start = self.columns[-1].stop if self.columns else 0
        self.columns.append(Column(name, kind, start, start + len(variants)))
        for slot, lines in enumerate(variants, start):
            if len(longest := max(lines, key=len)) > MAX_CHARACTERS:
                raise DataError(
                    f"{name} makes this line longer than the limit of {MAX_CHARACTERS:,} "
                    "characters; split it up.",
                    self.sentences.source.name,
                    self.sentences.rows[lines.index(longest)] + 1,
                )
            self.grid[:, slot] = lines

    def _warn_if_little_changed(self) -> None:
        types = len(self.names("type"))
        if types < 2 or (self.noiser and _is_dosed(self.noiser)):
            return
        has_text = [bool(line.strip()) for line in self.grid[:, 0]]
        cells = self.grid[has_text, : 1 + types * self.variants]
        if (changed := (cells[:, 1:] != cells[:, :1]).mean()) < _FEWEST_CHANGED:
            problem = f"noise changed only {changed:.0%} of the variants; check the language"
            warn_about(self.sentences.source, problem)


def _of_type(noiser: Noiser, name: str) -> Noiser:
    """A rate says nothing about a type that works on the whole line."""
    settings = noiser.settings
    rate = settings.rate if name in settings.word_types else None
    return noiser.replace(types=name, rate=rate, always=settings.always)


def _at_rate(noiser: Noiser, rate: float) -> Noiser:
    """Whole-line types stay out of a sweep: they would do the same damage at every rate."""
    words = {name: noiser.mix[name] for name in noiser.settings.word_types}
    return noiser.replace(types=words or noiser.mix, rate=rate, edits_per_line=None)


def _is_dosed(noiser: Noiser) -> bool:
    return noiser.settings.prob is not None or noiser.settings.rate is not None
