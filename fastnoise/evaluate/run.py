"""An evaluation from start to end: translate, count, resample."""

import hashlib
import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path

from fastnoise._version import __version__
from fastnoise.corpus.source import Path as FilePath
from fastnoise.errors import UsageError, check_range
from fastnoise.evaluate.command import Command
from fastnoise.evaluate.examples import empty_translations, worst_examples
from fastnoise.evaluate.results import Results
from fastnoise.evaluate.saved import Saved
from fastnoise.evaluate.scoring import QUALITY, Scorer, metrics
from fastnoise.evaluate.sets import CLEAN, MEAN, Grid, NoisySets
from fastnoise.evaluate.systems import Function, Translate, Translator
from fastnoise.evaluate.texts import TextOrPath, check_name
from fastnoise.evaluate.translating import Progress, translate_all
from fastnoise.metrics.bootstrap import resampled_sums
from fastnoise.metrics.ngrams import Floats

System = Translator | Saved | Translate | str

MIN_RESAMPLES, MAX_RESAMPLES = 100, 100_000
MAX_REFERENCES = 32


def evaluate(
    sets: NoisySets,
    systems: Mapping[str, System],
    *,
    references: Sequence[TextOrPath] = (),
    target_lang: str | None = None,
    tokenized: bool | None = None,
    resamples: int = 1000,
    seed: int | None = None,
    cache: FilePath | None = None,
    fresh: bool = False,
    workers: int | None = None,
    progress: Progress | None = None,
) -> Results:
    """Score each system on the sets. Reports compare the others with the first.

    `references` is a list of texts, each a file or a list of lines. `tokenized`, which turns TER's
    normalisation off, and the bootstrap's `seed` are by default the noiser's. `cache` is a file
    that keeps finished translations, and `fresh` replaces what it holds for these systems.
    `progress` is given the name of a step, the work done and the work in all.
    """
    if not systems:
        raise UsageError("There is no system to evaluate.")
    check_range("The number of resamples", resamples, MIN_RESAMPLES, MAX_RESAMPLES)
    if isinstance(references, str | os.PathLike):
        references = [references]
    if len(references) > MAX_REFERENCES:
        raise UsageError(
            f"The references are a list of texts, at most {MAX_REFERENCES}; write [lines] for one."
        )
    ready = {name: _as_system(name, system) for name, system in systems.items()}
    if seed is None:
        seed = sets.noiser.seed if sets.noiser else 1
    check_range("The seed", seed, 0, 2**64 - 1)
    if tokenized is None:
        tokenized = bool(sets.noiser and sets.noiser.tokenized)
    wanted = [sets.sentences.reference(text) for text in references]
    language = re.split("[-_]", (target_lang or "").lower())[0]
    scorer = Scorer(sets, wanted, language, tokenized, workers)
    tell = progress or (lambda step, done, total: None)
    results = Results(
        systems=list(ready),
        types=sets.names("type"),
        real=sets.names("real"),
        rates=sets.rates,
        sentences=len(sets.grid),
        variants=sets.variants,
        signatures={
            "texts": _texts_signature(sets, wanted),
            **sets.signatures,
            **scorer.signatures,
            "bootstrap": f"unit:sentence|resamples:{resamples}|seed:{seed}|level:95"
            f"|version:{__version__}",
        },
    )

    def score(name: str, output: Grid) -> None:
        step = partial(tell, f"{name}: scoring")
        tally = scorer.tally(output, lambda done: step(done, len(output)))
        values = metrics(resampled_sums(tally.counts, resamples, seed))
        for noise, metric, draw in _by_noise(sets, values, results.noises):
            results._draws[name, noise, metric] = draw
        results.examples.extend(worst_examples(name, sets, output, tally.ter))
        results.empty.extend(empty_translations(name, sets, output))

    # A fault in saved files should show before another system has run for an hour.
    saved = {n: system.arrange(n, sets) for n, system in ready.items() if isinstance(system, Saved)}
    store = Path(os.path.abspath(cache)) if cache else None
    for name, system in ready.items():
        if isinstance(system, Saved):
            score(name, saved.pop(name))
        else:
            known, reused = translate_all(name, system, sets.inputs, store, fresh, tell)
            results.reused[name] = reused
            score(name, sets.fill(known))
            del known
    return results


def _texts_signature(sets: NoisySets, references: Sequence[Sequence[str]]) -> str:
    """Hashes that tell whether two reports are about the same test set."""
    real = [sets.grid[:, column.start] for column in sets.columns if column.kind == "real"]
    texts: dict[str, Sequence[Iterable[str]]] = {
        "source": [sets.grid[:, 0]],
        "real": real,
        "references": references,
    }
    return "|".join(
        f"{role}:{','.join(map(_digest, each))}" for role, each in texts.items() if each
    )


def _digest(lines: Iterable[str]) -> str:
    return hashlib.sha256("".join(f"{line}\n" for line in lines).encode()).hexdigest()[:12]


def _as_system(name: str, system: System) -> Translator | Saved:
    check_name(name, "a system")
    if isinstance(system, Translator | Saved):
        return system
    if isinstance(system, str):
        return Command(system)
    if callable(system):
        return Function(system)
    raise UsageError(f"The system {name!r} must be a command, a function or saved translations.")


def _by_noise(
    sets: NoisySets, values: dict[str, Floats], noises: list[str]
) -> Iterator[tuple[str, str, Floats]]:
    places = {column.name: [place] for place, column in enumerate(sets.columns)}
    places[MEAN] = [places[name][0] for name in sets.names("type")]
    for noise in (CLEAN, *noises):
        for metric, draws in values.items():
            if noise != CLEAN or metric in QUALITY:
                yield noise, metric, draws[:, places[noise]].mean(axis=1)
