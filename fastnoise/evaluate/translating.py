"""Running the systems and normalisers on the sets, language by language, through the cache."""

import os
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np

from fastnoise.corpus.io.source import Path as FilePath
from fastnoise.errors import UsageError
from fastnoise.evaluate.cache.answers import Answers, Cache, Cost, spread
from fastnoise.evaluate.cache.fingerprint import Fingerprint, TooManyFiles
from fastnoise.evaluate.cache.store import begin_run, end_run, start_of_unfinished_run
from fastnoise.evaluate.sets import Grid, NoisySets, distinct_lines, translated
from fastnoise.evaluate.systems import AnySystem, as_system
from fastnoise.evaluate.systems.base import System
from fastnoise.fitting.progress import Progress

Before = Mapping[str, AnySystem | list[AnySystem]]
"""By a system's name, the normaliser to run it behind as well; or several."""

_REPEATED_LINES = 50


def as_cache(
    path: FilePath | None, fresh: bool, resume: bool, reuse: Collection[str]
) -> Cache | None:
    if fresh and (resume or reuse):
        raise UsageError("--fresh translates everything again; leave out --resume and --reuse.")
    names = [reuse] if isinstance(reuse, str) else reuse
    return Cache(Path(os.path.abspath(path)), fresh, resume, names) if path else None


@contextmanager
def resumable(cache: Cache | None) -> Iterator[None]:
    """If the block does not reach its end, --resume can use what was cached in it."""
    if cache and not (cache.resume and start_of_unfinished_run(cache.path) is not None):
        begin_run(cache.path)
    yield
    if cache:
        end_run(cache.path)


def normaliser_name(system: str, number: int) -> str:
    return f"{system}+before{number if number > 1 else ''}"


def name_normalisers(before: Before) -> dict[str, tuple[str, System]]:
    """Return NAME+before, NAME+before2 and so on, each with NAME and its normaliser."""
    named = {}
    for name, given in before.items():
        many = given if isinstance(given, list) else [given]
        for number, each in enumerate(many, 1):
            own = normaliser_name(name, number)
            named[own] = name, as_system(own, each)
    return named


def name_marks(systems: Mapping[str, System], cache: Cache | None) -> dict[str, Fingerprint]:
    """Two functions of one class have the same fingerprint, so their names are added to it."""
    prints: dict[str, Fingerprint | None] = {}
    for name, system in systems.items():
        if cache and system.signature is None:
            with suppress(TooManyFiles):
                prints[name] = system.fingerprint(cache.path.parent)
    same = list(prints.values())
    return {name: {"its name": name} for name, own in prints.items() if same.count(own) > 1}


class Running:
    """One system in one run. It has a part for each language that it must be told."""

    def __init__(
        self,
        name: str,
        system: System,
        sets: NoisySets,
        cache: Cache | None,
        progress: Progress,
        mark: Fingerprint | None,
        role: str,
    ) -> None:
        self.system, self._sets = system, sets
        rows: dict[System, list[int]] = {}
        for code, own in sets.languages.items():
            rows.setdefault(system.for_language(code) if code else system, []).extend(own)
        self._parts = [
            (Answers(name, each, cache, progress, mark, role), sorted(own))
            for each, own in rows.items()
        ]
        self.reused = self.translated = 0
        self.remarks: Counter[str] = Counter()
        self.twice: list[tuple[str, str]] = []
        """Both translations of the clean lines that a system which may vary was given twice."""

    def cost(self) -> Cost:
        each = (
            answers.cost(distinct_lines(self._sets.grid[rows]), self._repeated(rows))
            for answers, rows in self._parts
        )
        return Cost(*map(sum, zip(*each, strict=True)))

    def translate(self, grids: Sequence[Grid], step: str = "translating") -> list[Grid]:
        outputs: list[Grid] = [np.empty(grid.shape, object) for grid in grids]
        for answers, rows in self._parts:
            lines = distinct_lines(np.hstack([grid[rows] for grid in grids]))
            answers.open(lines)
            known = answers.get(lines, step)
            for grid, output in zip(grids, outputs, strict=True):
                output[rows] = translated(grid[rows], known)
            self.reused += answers.reused
            self.translated += len(lines) - answers.reused
            self.remarks += answers.remarks()
            if repeated := self._repeated(rows):
                again = answers.second()
                again.open(repeated)
                second = again.get(repeated, "translating again")
                self.twice += ((known[line], second[line]) for line in repeated)
            answers.known = {}
        self.system.arrange(self._sets, outputs[0])
        return outputs

    def _repeated(self, rows: list[int]) -> list[str]:
        count = -(-_REPEATED_LINES // len(self._parts)) if self.system.may_vary else 0
        return spread(distinct_lines(self._sets.grid[rows, :1]), count)


class Translating:
    """All systems and normalisers of a run. Making it checks them, and runs nothing."""

    def __init__(
        self,
        sets: NoisySets,
        systems: Mapping[str, AnySystem],
        before: Before | None,
        cache: Cache | None,
        progress: Progress,
    ) -> None:
        self._sets = sets
        ready = {name: as_system(name, system) for name, system in systems.items()}
        normalisers = name_normalisers(before or {})
        self.behind = {name: behind for name, (behind, _) in normalisers.items()}
        for name, behind in self.behind.items():
            if name in ready:
                raise UsageError(f"Two systems are named {name!r}; give each its own name.")
            if ready and behind not in ready:
                raise UsageError(f"--before names {behind!r}, which is not one of the systems.")
        every = ready | {name: each for name, (_, each) in normalisers.items()}
        marks = name_marks(every, cache)
        self.running = {
            name: Running(
                *(name, system.prepared(name, sets, [*every.values()]), sets, cache, progress),
                *(marks.get(name), "system" if name in ready else "normaliser"),
            )
            for name, system in every.items()
        }
        self.names = [own for name in ready for own in (name, *self._in_front_of(name))]

    @property
    def files(self) -> Iterable[FilePath]:
        return (path for each in self.running.values() for path in each.system.files)

    def normalise(self) -> dict[str, Grid]:
        grid = self._sets.grid
        return {
            name: self.running[name].translate([grid], "normalising")[0] for name in self.behind
        }

    def translate(self, normalised: Mapping[str, Grid]) -> dict[str, Grid]:
        outputs: dict[str, Grid] = {}
        own = (name for name in self.names if name not in self.behind)
        # A fault in saved translations should show before a model has run for an hour.
        for name in sorted(own, key=lambda name: self.running[name].system.is_run):
            others = self._in_front_of(name)
            grids = [self._sets.grid, *(normalised[other] for other in others)]
            outputs |= zip([name, *others], self.running[name].translate(grids), strict=True)
        return {name: outputs[name] for name in self.names}

    def _in_front_of(self, system: str) -> list[str]:
        return [name for name, behind in self.behind.items() if behind == system]
