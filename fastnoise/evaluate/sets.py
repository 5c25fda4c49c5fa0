"""The clean text and its noisy variants: what every system is asked to translate."""

import warnings
from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import repeat
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastnoise.corpus.io.source import Path
from fastnoise.errors import DataError, UsageError, check_range
from fastnoise.evaluate.sentences import Sentences, warn_about
from fastnoise.evaluate.texts import MAX_CHARACTERS, Hashes, TextOrPath, check_name, files_among
from fastnoise.noise.by_language import ByLanguage, Noisers, language_of
from fastnoise.noise.noiser import Noiser

Grid = NDArray[Any]  # of str: a row for each sentence, a slot for each of its forms
Kind = Literal["clean", "type", "real", "rate", "baseline"]
"""A column of the last kind is only compared with an older baseline, and is in no table."""

CLEAN = "clean"
MEAN = "mean"
SYNTHETIC = "synthetic"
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
    noiser: Noisers | None = None

    @property
    def slots(self) -> slice:
        return slice(self.start, self.stop)


class NoisySets:
    """A test set with `variants` noisy forms of each sentence for each of the noiser's types.

    `real` names noisy texts that are parallel to the source; with these alone, `noiser` may be
    None. Each of `rates` adds a set in which the word-level types edit that share of the words.
    `column` and `bad_lines` apply to the source and the real texts. `sample` keeps only so many
    sentences, chosen by `seed` (by default the noiser's), each with the noise that it has in the
    whole set. `lang_field` names each record's language, for a noiser that is a ByLanguage.
    `sample_first` is a gate's `sentences`, so that a sample keeps those of its baseline.
    """

    sampled_from: int | None = None
    files: Sequence[Path] = ()
    """The files that were read, which no output may replace."""

    def __init__(
        self,
        source: TextOrPath,
        noiser: Noisers | None,
        *,
        variants: int = 10,
        real: Mapping[str, TextOrPath] | None = None,
        rates: Sequence[float] = (),
        column: int | None = None,
        bad_lines: str = "fail",
        sample: int | None = None,
        seed: int | None = None,
        lang_field: str | None = None,
        sample_first: Hashes | None = None,
    ) -> None:
        check_range("The number of variants", variants, 1, MAX_VARIANTS)
        if noiser is None and (rates or not real):
            raise UsageError("Without made noise there must be real noisy text, and no rates.")
        if noiser and isinstance(noiser, ByLanguage) != bool(lang_field):
            raise UsageError("Give lang_field together with a ByLanguage, or neither.")
        self.noiser, self.lang_field = noiser, lang_field
        self.variants = variants
        # A rate of 0 is the clean text, which is always there.
        self.rates = {f"rate={rate:g}": rate for rate in sorted(rates) if rate}
        typed = _by_type(noiser) if noiser else {}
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
            self._take_sample(
                sample, (noiser.seed if noiser else 1) if seed is None else seed, sample_first
            )
        self.languages = self._read_languages()
        """Each language's rows of the grid. Without a `lang_field`, all are under ""."""
        typed = {name: each for name, each in typed.items() if self.noisers(each)}
        if noiser and not typed:
            raise UsageError("None of the types applies to any language of the source.")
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
            self._add(name, "type", self._variants(each), each)
        for name, text in sentences.real.items():
            self._add(name, "real", [text.checked(sentences.rows)])
        for name, each in dosed.items():
            self._add(name, "rate", self._variants(each), each)
        self._warn_if_little_changed()

    @cached_property
    def inputs(self) -> list[str]:
        """Every distinct line that has text, the clean ones first."""
        return distinct_lines(self.grid)

    @property
    def noises(self) -> list[Column]:
        """The noisy columns that reports show."""
        return [column for column in self.columns[1:] if column.kind != "baseline"]

    @property
    def texts(self) -> list[tuple[str, list[int]]]:
        """Each real text, and then all types together, with their slots in the grid."""
        texts = [(it.name, [it.start]) for it in self.columns if it.kind == "real"]
        types = (it for it in self.columns if it.kind == "type")
        slots = [slot for it in types for slot in range(it.start, it.stop)]
        return [*texts, (SYNTHETIC, slots)] if slots else texts

    @cached_property
    def changed(self) -> NDArray[np.bool_]:
        """For each cell, whether it differs from the clean sentence."""
        return np.asarray(self.grid != self.grid[:, :1])

    def export(self, path: Path) -> None:
        """Write `inputs` to a file, to be translated elsewhere and scored as `Saved`."""
        from fastnoise.evaluate.export import export

        export(self, path)

    def add_for_baseline(self, name: str, noiser: Noiser) -> None:
        """Add a noise that an older baseline has, and that today's options do not give."""
        self.grid = np.hstack([self.grid, np.empty((len(self.grid), self.variants), object)])
        self._add(name, "baseline", self._variants(noiser), noiser)
        for cached in ("inputs", "changed"):
            vars(self).pop(cached, None)

    def noisers(self, noiser: Noisers | None) -> list[tuple[Noiser, list[int]]]:
        """Return the Noiser of each language that has this noise, with its rows of the grid."""
        if not isinstance(noiser, ByLanguage):
            return [(noiser, list(range(len(self.sentences.rows))))] if noiser else []
        known = filter(language_of, self.languages)
        return [(own, self.languages[code]) for code in known if (own := noiser.noiser(code))]

    def stats(self) -> dict[str, Any]:
        """What --stats writes: how many variants of each noise were made, and changed."""
        counts = {}
        for column in self.noises:
            changed = self.changed[:, column.slots]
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

    def _read_languages(self) -> dict[str, list[int]]:
        if not self.lang_field:
            return {"": list(range(len(self.sentences.rows)))}
        codes, languages = self.sentences.field(self.lang_field), dict[str, list[int]]()
        for row, typed in enumerate(codes):
            if not (found := language_of(typed)) and isinstance(self.noiser, ByLanguage):
                # This refuses an unknown language, unless such records are to be kept.
                self.noiser.assign([typed], b"", self.sentences.rows[row], self.source_name)
            languages.setdefault(found.code if found else typed, []).append(row)
        return languages

    @property
    def source_name(self) -> str:
        return self.sentences.source.name

    def _take_sample(self, size: int, seed: int, first: Hashes | None) -> None:
        check_range("The size of a sample", size, 1, MAX_LINES)
        if size < len(self.sentences.rows):
            self.sampled_from = len(self.sentences.rows)
            follows = "|follows:baseline" if self.sentences.keep_sample(size, seed, first) else ""
            self.signatures["sample"] = f"size:{size}|of:{self.sampled_from}|seed:{seed}{follows}"

    def _variants(self, noiser: Noisers) -> list[list[str]]:
        variants = np.repeat(self.grid[:, :1], self.variants, axis=1)
        for own, rows in self.noisers(noiser):
            lines, indices = self.grid[rows, 0].tolist(), [self.sentences.rows[n] for n in rows]
            for variant in range(self.variants):
                variants[rows, variant] = own.batch(lines, indices=indices, variant=variant)
        return list(variants.T.tolist())

    def _add(
        self, name: str, kind: Kind, variants: list[list[str]], noiser: Noisers | None = None
    ) -> None:
        start = self.columns[-1].stop if self.columns else 0
        self.columns.append(Column(name, kind, start, start + len(variants), noiser))
        for slot, lines in enumerate(variants, start):
            if len(longest := max(lines, key=len)) > MAX_CHARACTERS:
                raise DataError(
                    f"{name} makes this line longer than the limit of {MAX_CHARACTERS:,} "
                    "characters; split it up.",
                    self.source_name,
                    self.sentences.rows[lines.index(longest)] + 1,
                )
            self.grid[:, slot] = lines

    def _warn_if_little_changed(self) -> None:
        types = len(self.names("type"))
        if types < 2 or (self.noiser and _is_dosed(self.noiser)):
            return
        if (changed := self.changed[:, 1 : 1 + types * self.variants].mean()) < _FEWEST_CHANGED:
            problem = f"noise changed only {changed:.0%} of the variants; check the language"
            warn_about(self.sentences.source, problem)


def distinct_lines(grid: Grid) -> list[str]:
    return [line for line in dict.fromkeys(grid.T.flat) if line.strip()]


def translated(grid: Grid, translations: Mapping[str, str]) -> Grid:
    """Return the grid with each line's translation in its place. Blank lines have none."""
    cells = map(translations.get, grid.flat, repeat(""))
    return np.fromiter(cells, object, grid.size).reshape(grid.shape)


def _by_type(noiser: Noisers) -> dict[str, Noisers]:
    """Return a noiser for each type. `robust` stays whole, and its habits reach no other type."""
    settings = noiser.settings
    robust, apart = noiser.split_robust()
    typed: dict[str, Noisers] = {}
    with warnings.catch_warnings(action="ignore"):  # the whole noiser has given them
        if robust:
            typed["robust"] = noiser.replace(types=robust)
        else:  # so that no rules file is read again
            noiser = noiser.replace(
                types=settings.with_rules(settings.mix), always=settings.with_rules(settings.always)
            )
        for name in (name for name in settings.mix if name in apart or name in settings.rules):
            # A rate says nothing about a type that works on the whole line.
            rate = settings.rate if name in settings.word_types else None
            typed[name] = noiser.replace(types=settings.with_rules({name: 1}), rate=rate)
    return typed


def _at_rate(noiser: Noisers, rate: float) -> Noisers:
    """Whole-line types stay out of a sweep: they would do the same damage at every rate."""
    settings = noiser.settings
    words = {name: settings.mix[name] for name in settings.word_types}
    types = settings.with_rules(words or settings.mix)
    with warnings.catch_warnings(action="ignore"):
        return noiser.replace(types=types, rate=rate, edits_per_line=None)


def _is_dosed(noiser: Noisers) -> bool:
    return noiser.settings.prob is not None or noiser.settings.rate is not None
