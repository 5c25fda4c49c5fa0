"""An evaluation from start to end: translate, count, resample."""

import hashlib
import os
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from fastnoise._version import __version__
from fastnoise.corpus.io.output import check_outputs
from fastnoise.corpus.io.source import Path as FilePath
from fastnoise.errors import UsageError, check_range
from fastnoise.evaluate.cache.answers import REPEATED_LINES, Answers, Cost, Progress, spread
from fastnoise.evaluate.cache.fingerprint import Fingerprint, Unknowable
from fastnoise.evaluate.examples import empty_translations, worst_examples
from fastnoise.evaluate.results import Results
from fastnoise.evaluate.scoring.judge import Judge, Rate, scores
from fastnoise.evaluate.scoring.metric import BUILT_IN, metrics_for
from fastnoise.evaluate.scoring.non_translation import find_silence
from fastnoise.evaluate.scoring.scorer import Scorer
from fastnoise.evaluate.scoring.target import Target
from fastnoise.evaluate.sets import Grid, NoisySets
from fastnoise.evaluate.systems.base import Function, LiveSystem, Translate
from fastnoise.evaluate.systems.command import Command
from fastnoise.evaluate.systems.saved import Saved
from fastnoise.evaluate.texts import TextOrPath, check_name, files_among

System = LiveSystem | Saved | Translate | str

MIN_RESAMPLES, MAX_RESAMPLES = 100, 100_000
MAX_REFERENCES = 32


def evaluate(
    sets: NoisySets,
    systems: Mapping[str, System],
    *,
    references: Sequence[TextOrPath] = (),
    metrics: Mapping[str, Judge | Rate | str] | None = None,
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

    `references` is a list of texts, each a file or a list of lines. `metrics` are scored beside
    the built-in ones. `tokenized`, which turns TER's normalisation off, and the bootstrap's `seed`
    are by default the noiser's. `cache` is a file that keeps finished translations and scores, and
    `fresh` replaces what it holds for these systems and metrics. `progress` is given the name of a
    step, the work done and the work in all.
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
    judges = _as_judges(metrics or {})
    if seed is None:
        seed = sets.noiser.seed if sets.noiser else 1
    check_range("The seed", seed, 0, 2**64 - 1)
    if tokenized is None:
        tokenized = bool(sets.noiser and sets.noiser.tokenized)
    files = [*sets.files, *files_among(references)]
    for each in (*ready.values(), *judges.values()):
        files += each.files if isinstance(each, Saved) else filter(os.path.isfile, each.depends)
    if cache:
        check_outputs([cache], files)
    wanted = [sets.sentences.reference(text) for text in references]
    tell = progress or _tell_nobody
    opinions = _answers(judges, cache, fresh, tell, "metric")
    directions = {name: judge.higher_is_better for name, judge in judges.items()}
    scorer = Scorer(
        sets,
        wanted,
        Target(target_lang, tokenized, workers),
        metrics_for(bool(wanted), directions),
        {name: partial(scores, answers) for name, answers in opinions.items()},
        resamples,
        seed,
    )
    results = _blank_results(scorer, ready, directions, files)

    # A fault in saved files or in a metric should show before a system has run for an hour.
    saved = {n: system.arrange(n, sets) for n, system in ready.items() if isinstance(system, Saved)}
    for answers in opinions.values():
        answers.open()
        if not answers.known:
            line = sets.inputs[0]
            scores(answers, [(line, line, line if wanted else "")])
    live = _answers(ready, cache, fresh, tell)
    for name, system in ready.items():
        if isinstance(system, Saved):
            output = saved.pop(name)
        else:
            output = _translate(name, live.pop(name), _repeated(system, sets), scorer, results)
        _score(name, output, scorer, results, tell)
    return results


def costs(
    sets: NoisySets,
    systems: Mapping[str, System],
    *,
    cache: FilePath | None = None,
    fresh: bool = False,
) -> dict[str, Cost]:
    """The lines that `evaluate` would send to each system. Nothing is run or written."""
    ready = {name: _as_system(name, system) for name, system in systems.items()}
    live = _answers(ready, cache, fresh, _tell_nobody)
    return {
        name: live.pop(name).cost(sets.inputs, _repeated(system, sets))
        for name, system in ready.items()
        if isinstance(system, LiveSystem)
    }


def _translate(
    name: str, answers: Answers, repeated: list[str], scorer: Scorer, results: Results
) -> Grid:
    answers.open(scorer.sets.inputs)
    first = answers.get(scorer.sets.inputs)
    results.reused[name] = answers.reused
    if remarks := answers.remarks():
        results.remarks[name] = remarks
    if answers.is_stale:
        results.stale.append(name)
    if repeated:
        again = answers.second()
        again.open(repeated, check=False)
        second = again.get(repeated, "translating again")
        results.floors[name] = scorer.floor(*([it[n] for n in repeated] for it in (first, second)))
    return scorer.sets.fill(first)


def _score(name: str, output: Grid, scorer: Scorer, results: Results, tell: Progress) -> None:
    sets, clean = scorer.sets, output[:, 0].tolist()
    scorer.target.warn_if_unspaced(name, clean)
    silence = find_silence(sets.grid[:, 0], clean)
    if silence.problem:
        results.mute[name] = silence.problem
    tally = scorer.tally(output, silence, lambda done: tell(f"{name}: scoring", done, len(output)))
    for noise, metric, draw in scorer.draws(tally, results.noises):
        results._draws[name, noise, metric] = draw
    results.examples.extend(worst_examples(name, sets, output, tally.ter))
    results.empty.extend(empty_translations(name, sets, output))


def _repeated(system: LiveSystem, sets: NoisySets) -> list[str]:
    """The clean lines that a system translates twice."""
    clean = [line for line in dict.fromkeys(sets.grid[:, 0]) if line.strip()]
    return spread(clean, REPEATED_LINES if system.may_vary else 0)


def _answers(
    systems: Mapping[str, LiveSystem | Saved],
    cache: FilePath | None,
    fresh: bool,
    progress: Progress,
    role: str = "system",
) -> dict[str, Answers]:
    live = {name: system for name, system in systems.items() if isinstance(system, LiveSystem)}
    path = Path(os.path.abspath(cache)) if cache else None
    # Two objects of one class have the same code. Only their names tell their states apart.
    functions: dict[str, Fingerprint | None] = {}
    for name, system in live.items():
        if path and isinstance(system, Function | Judge):
            with suppress(Unknowable):
                functions[name] = system.fingerprint(path.parent)
    twins = {name for name, own in functions.items() if list(functions.values()).count(own) > 1}
    marks = {name: {"its name": name} for name in twins}
    return {
        name: Answers(name, system, path, fresh, progress, marks.get(name), role)
        for name, system in live.items()
    }


def _blank_results(
    scorer: Scorer,
    systems: Mapping[str, LiveSystem | Saved],
    own_metrics: dict[str, bool],
    files: list[FilePath],
) -> Results:
    sets = scorer.sets
    models = {
        f"system {name}": system.signature
        for name, system in systems.items()
        if isinstance(system, LiveSystem) and system.signature
    }
    return Results(
        systems=list(systems),
        types=sets.names("type"),
        real=sets.names("real"),
        rates=sets.rates,
        sentences=len(sets.grid),
        variants=sets.variants,
        signatures={
            "texts": texts_signature(sets, scorer.references),
            **sets.signatures,
            **models,
            **scorer.signatures(),
            "bootstrap": f"unit:sentence|resamples:{scorer.resamples}|seed:{scorer.seed}|level:95"
            f"|version:{__version__}",
        },
        sampled_from=sets.sampled_from,
        _own_metrics=own_metrics,
        _files=list(map(os.path.abspath, files)),
    )


def texts_signature(sets: NoisySets, references: Sequence[Sequence[str]]) -> str:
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


def _as_system(name: str, system: System) -> LiveSystem | Saved:
    check_name(name, "a system")
    if isinstance(system, LiveSystem | Saved):
        return system
    if isinstance(system, str):
        return Command(system)
    if callable(system):
        return Function(system)
    raise UsageError(f"The system {name!r} must be a command, a function or saved translations.")


def _as_judges(metrics: Mapping[str, Judge | Rate | str]) -> dict[str, Judge]:
    taken = {"gain", *(metric.name for metric in BUILT_IN), *(f"{name}-drop" for name in metrics)}
    for name in metrics:
        check_name(name, "a metric")
        if name.lower() in taken:
            raise UsageError(f"The name {name!r} is taken; give the metric another one.")
    return {name: it if isinstance(it, Judge) else Judge(it) for name, it in metrics.items()}


def _tell_nobody(step: str, done: int, total: int) -> None:
    pass
