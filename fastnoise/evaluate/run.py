"""An evaluation from start to end: translate, score, diagnose, and apply the gate."""

import hashlib
import os
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from fastnoise._version import __version__
from fastnoise.corpus.io.output import check_outputs
from fastnoise.corpus.io.source import Path as FilePath
from fastnoise.errors import UsageError, check_range
from fastnoise.evaluate.cache.answers import Answers, Cost, spread
from fastnoise.evaluate.diagnosis.diagnose import diagnose, find_copies
from fastnoise.evaluate.gate.gate import Gate
from fastnoise.evaluate.results import Results
from fastnoise.evaluate.scoring.counts import SentenceCounts
from fastnoise.evaluate.scoring.judge import Judge, Rate, as_judges, scores
from fastnoise.evaluate.scoring.kept import Finder
from fastnoise.evaluate.scoring.metric import Metric, metrics_for
from fastnoise.evaluate.scoring.scorer import Scorer, items_to_keep
from fastnoise.evaluate.scoring.slices import slice_rows
from fastnoise.evaluate.scoring.target import Target
from fastnoise.evaluate.sets import NoisySets
from fastnoise.evaluate.systems import AnySystem
from fastnoise.evaluate.texts import Text, TextOrPath, files_among
from fastnoise.evaluate.translating import (
    Before,
    Translating,
    as_cache,
    name_marks,
    resumable,
)
from fastnoise.fitting.progress import Progress, no_progress
from fastnoise.noise.terms import Glossary, as_terms

MIN_RESAMPLES, MAX_RESAMPLES = 100, 100_000
MAX_REFERENCES = 32
_LINES_TO_TELL_SCRIPT = 200


def evaluate(
    sets: NoisySets,
    systems: Mapping[str, AnySystem],
    *,
    references: Sequence[TextOrPath] = (),
    metrics: Mapping[str, Judge | Rate | str] | None = None,
    before: Before | None = None,
    by: Sequence[str] = (),
    gate: Gate | None = None,
    terms: Glossary = None,
    source_lang: str | None = None,
    target_lang: str | None = None,
    tokenized: bool | None = None,
    resamples: int = 1000,
    seed: int | None = None,
    cache: FilePath | None = None,
    fresh: bool = False,
    resume: bool = False,
    reuse: Collection[str] = (),
    workers: int | None = None,
    progress: Progress | None = None,
    diagnosis: bool = True,
) -> Results:
    """Score each system on the sets. Reports compare the others with the first.

    The keywords are the options of `fastnoise evaluate`. `references` is a list of texts, each a
    file or a list of lines. `terms`, `source_lang`, `tokenized` and `seed` are by default the
    noiser's. `cache` is a file for finished translations. `progress` is given the name of a step,
    the work done and the work in all. Without `diagnosis` there is no words.csv or sentences.csv.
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
    noise = sets.noiser.settings if sets.noiser else None
    seed = (noise.seed if noise else 1) if seed is None else seed
    check_range("The seed", seed, 0, 2**64 - 1)
    tokenized = bool(noise and noise.tokenized) if tokenized is None else tokenized
    glossary = as_terms(terms) or (noise.terms if noise else None)
    if noise and not (source_lang or sets.lang_field):
        source_lang = noise.language.code
    if gate:
        gate.prepare(sets)

    store, tell = as_cache(cache, fresh, resume, reuse), progress or no_progress
    translating = Translating(sets, systems, before, store, tell)
    judges = as_judges(metrics or {})
    for name in set(store.reuse if store else ()) - {*translating.running, *judges}:
        raise UsageError(f"--reuse names {name!r}, which is not one of the systems or metrics.")
    files = [*sets.files, *files_among(references), *(glossary.files if glossary else ())]
    of_systems = (*translating.files, *(path for it in judges.values() for path in it.files))
    files += filter(os.path.isfile, of_systems)
    if cache:
        check_outputs([cache], files)
    texts = [sets.sentences.reference(text) for text in references]
    wanted = [text.checked(sets.sentences.rows) for text in texts]
    target = Target(target_lang, tokenized, workers, _sample(wanted[:1]))
    items = items_to_keep(sets, Finder(glossary, tokenized))
    own = {name: judge.higher_is_better for name, judge in judges.items()}
    chosen = metrics_for(bool(wanted), own, {it.kind for each in items[:, 0] for it in each})
    slices = slice_rows(sets, [by] if isinstance(by, str) else by)
    if gate:
        gate.check(sets, translating.names, chosen)

    with resumable(store):
        marks = name_marks(judges, store)
        opinions = {
            n: Answers(n, it, store, tell, marks.get(n), "metric") for n, it in judges.items()
        }
        for answers in opinions.values():  # a fault in a metric should show before a system has run
            answers.open()
            line = sets.inputs[0]
            scores(answers, [(line, line, line if wanted else "")])
        normalised = translating.normalise()
        outputs = translating.translate(normalised)

        if not (wanted or target_lang):
            target = Target(None, tokenized, workers, _sample(it[:, 0] for it in outputs.values()))
        rate = {name: partial(scores, answers) for name, answers in opinions.items()}
        scorer = Scorer(sets, wanted, items, target, chosen, rate, resamples, seed)
        scored = {
            name: scorer.score(output, partial(_tell_scored, tell, name, len(output)))
            for name, output in outputs.items()
        }
    results = replace(
        _blank_results(scorer, translating, texts),
        mute={name: it.silence.problem for name, it in scored.items() if it.silence.problem},
        source_lang=source_lang,
        target_lang=target_lang,
        _own_metrics=own,
        _files=list(map(os.path.abspath, files)),
    )
    counts = scorer.sentence_counts(scored)
    parts = {
        field: {value: _with_figures(results, counts.of_rows(it), chosen) for value, it in rows}
        for field, rows in ((field, rows.items()) for field, rows in slices.items())
    }
    results = replace(_with_figures(results, counts, chosen), slices=parts, _counts=counts)
    results = find_copies(results, scorer, scored)
    results = diagnose(results, scorer, scored, normalised, translating.behind, diagnosis)
    return replace(results, gate=gate.judge(results)) if gate else results


def costs(
    sets: NoisySets,
    systems: Mapping[str, AnySystem],
    *,
    before: Before | None = None,
    cache: FilePath | None = None,
    fresh: bool = False,
    resume: bool = False,
    reuse: Collection[str] = (),
) -> dict[str, Cost]:
    """Return the lines that each system and normaliser would get. Nothing is run or written."""
    store = as_cache(cache, fresh, resume, reuse)
    running = Translating(sets, systems, before, store, no_progress).running
    return {name: each.cost() for name, each in running.items() if each.system.is_run}


def _sample(texts: Iterable[Iterable[str]]) -> list[str]:
    return [line for text in texts for line in spread(list(text), _LINES_TO_TELL_SCRIPT)]


def _tell_scored(tell: Progress, name: str, total: int, done: int) -> None:
    tell(f"{name}: scoring", done, total)


def _with_figures(results: Results, counts: SentenceCounts, metrics: Sequence[Metric]) -> Results:
    draws = {}
    for system in results.systems:
        for noise, metric, draw in counts.draws(system, metrics, results.noises):
            is_undefined = metric.needs_quality and system in results.mute
            draws[system, noise, metric.name] = np.full_like(draw, np.nan) if is_undefined else draw
    return replace(results, sentences=len(counts), _draws=draws)


def _blank_results(scorer: Scorer, translating: Translating, references: list[Text]) -> Results:
    sets, running = scorer.sets, translating.running
    run = {name: each for name, each in running.items() if each.system.is_run}
    models = {f"system {n}": it.system.signature for n, it in run.items() if it.system.signature}
    return Results(
        systems=translating.names,
        types=sets.names("type"),
        real=sets.names("real"),
        rates=sets.rates,
        sentences=len(sets.grid),
        variants=sets.variants,
        signatures={
            "texts": _texts_signature(sets, references, sets.sentences.rows),
            **sets.signatures,
            **models,
            **scorer.signatures(),
            "bootstrap": f"unit:sentence|resamples:{scorer.resamples}|seed:{scorer.seed}|level:95"
            f"|version:{__version__}",
        },
        sampled_from=sets.sampled_from,
        _texts_with_blanks=_texts_signature(sets, references, sets.sentences.with_blanks),
        blank_lines=sets.sentences.blank_lines,
        reused={name: each.reused for name, each in run.items()},
        translated={name: each.translated for name, each in run.items()},
        remarks={name: dict(sorted(it.remarks.items())) for name, it in run.items() if it.remarks},
        floors={name: scorer.floor(each.twice) for name, each in run.items() if each.twice},
        hardened=[name for name, each in run.items() if each.system.is_hardened],
        to_harden={name: it.system.to_harden for name, it in run.items() if it.system.to_harden},
    )


def _texts_signature(sets: NoisySets, references: list[Text], rows: list[int]) -> str:
    """Return hashes that tell whether two reports are about the same test set."""

    def digest(text: Text) -> str:
        lines = "".join(f"{text.lines[row]}\n" for row in rows)
        return hashlib.sha256(lines.encode(errors="replace")).hexdigest()[:12]

    own = sets.sentences
    texts = {"source": [own.source], "real": [*own.real.values()], "references": references}
    return "|".join(f"{role}:{','.join(map(digest, each))}" for role, each in texts.items() if each)
