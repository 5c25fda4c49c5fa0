"""The tables that say what breaks, what is lost, what a normaliser does, and the slices."""

from collections.abc import Iterator
from itertools import groupby, islice

from fastnoise.evaluate.diagnosis.causes import KIND, Cause
from fastnoise.evaluate.diagnosis.normaliser import Effect, Messages
from fastnoise.evaluate.report.figures import count, where, with_interval
from fastnoise.evaluate.report.parts import Finding, Section, Table
from fastnoise.evaluate.report.tables import qualities
from fastnoise.evaluate.results import Results
from fastnoise.evaluate.scoring.metric import BROKEN, KEPT, TER_10NT
from fastnoise.evaluate.sets import CLEAN
from fastnoise.metrics.bootstrap import Score

_ROWS = 15
# A normaliser is recommended only if it harms at most this share of the messages that it fixes,
# and changes the translation of at most this share of the clean ones.
_MOST_HARM, _MOST_CLEAN_CHANGES = 0.1, 0.01


def causes_section(results: Results, with_words: bool = True) -> Section:
    groups = groupby(results.causes, lambda it: (it.noise, it.what, it.system))
    tables = [
        _causes_table(list(islice(causes, _ROWS)))
        for (_, what, _), causes in groups
        if with_words or what == KIND
    ]
    text = (
        "A message counts for each of its errors. “Caused” shares each broken message out among "
        "them, by how often each error breaks one. words.csv has the whole list."
    )
    return Section("What breaks", text if tables else "", tables)


def _causes_table(causes: list[Cause]) -> Table:
    system, noise, what = causes[0][:3]
    rows = [
        [
            f"{it.name} → {it.typed or '(left out)'}" if what != KIND else it.name,
            f"{it.messages:,}",
            f"{it.broken:,}",
            with_interval(Score(it.percent, it.low, it.high)),
            f"{it.caused:,.1f}",
        ]
        for it in causes
    ]
    title = f"{'Kinds of error' if what == KIND else 'Words'} that break {system} {where(noise)}"
    return Table(title, [what, "messages", "broken", "broken, %", "caused"], rows)


def kept_section(results: Results) -> Section:
    if not results.has(KEPT):
        return Section("What must survive")
    noises = [CLEAN, *results.leading]
    kinds = [metric for metric in results.metrics if metric.counts == KEPT.counts]
    tables = []
    for system in results.systems:
        rows = [
            [
                metric.label.removesuffix(" kept, %").replace("Items", "All"),
                *(with_interval(results.score(system, noise, metric.name)) for noise in noises),
            ]
            for metric in kinds
        ]
        tables.append(Table(f"Kept by {system}, %", ["items", *noises], rows))
    return Section("What must survive", KEPT.meaning, tables)


def normaliser_section(results: Results, with_words: bool = True) -> Section:
    tables = []
    for name, (behind, effects) in results.normalised.items():
        columns = [dict(_effect_rows(effect)) for effect in effects]
        rows = [[label, *(column[label] for column in columns)] for label in columns[0]]
        note = f"Here a message breaks if its translation differs from {behind}'s of the clean one."
        header = ["", *(effect.noise for effect in effects)]
        tables.append(Table(f"The normaliser of {name}", header, rows, note))
        mistakes = [
            [right, effect.noise, typed, written, f"{times:,}"]
            for effect in effects
            for right, typed, written, times in effect.damage[:_ROWS]
        ]
        if mistakes and with_words:
            header = ["right word", "text", "typed", "it wrote", "times"]
            tables.append(Table(f"Mistakes of the normaliser of {name}", header, mistakes))
    return Section("Normalisers", tables=tables)


def _effect_rows(effect: Effect) -> Iterator[tuple[str, str]]:
    def both(messages: Messages) -> str:
        return f"{messages.broken_without:,} → {messages.broken_with:,} of {messages.total:,}"

    yield "Wrong words", f"{effect.errors:,}"
    yield "Fixed", f"{effect.fixed:,}"
    yield "Turned into another wrong word", f"{effect.miscorrected:,}"
    yield "Right words", f"{effect.right_words:,}"
    yield "Right words that it broke", f"{effect.broken_words:,}"
    yield "Broken messages, without → with it", both(effect.all_messages)
    yield "Among those that it only fixed", both(effect.only_fixed)
    yield "Among those where it made a mistake", both(effect.harmed)


def normaliser_finding(results: Results, name: str) -> Finding:
    behind, (effect, *_, clean) = results.normalised[name]
    every, fixed, harmed = effect.all_messages, effect.only_fixed, effect.harmed
    evidence = (
        f"It fixed {effect.fixed:,} of {count(effect.errors, 'wrong word')} {where(effect.noise)}, "
        f"turned {effect.miscorrected:,} into another wrong word, and broke "
        f"{count(effect.broken_words, 'right word')}. Broken messages went from "
        f"{every.broken_without:,} to {every.broken_with:,} of {every.total:,}: from "
        f"{fixed.broken_without:,} to {fixed.broken_with:,} where it only fixed errors, and from "
        f"{harmed.broken_without:,} to {harmed.broken_with:,} where it made a mistake. On clean "
        f"text it broke {count(clean.broken_words, 'word')}, which changed "
        f"{count(clean.all_messages.broken_with, 'translation')}."
    )
    if mistakes := (effect.damage or clean.damage)[:3]:
        shown = (f"“{typed}” as “{written}” for “{right}”" for right, typed, written, _ in mistakes)
        evidence += f" For example, it wrote {', '.join(shown)}."
    subject = f"The normaliser of {name}"
    if every.broken_with > every.broken_without:
        return Finding("worse", f"{subject} breaks more messages than it repairs.", evidence)
    does_harm = harmed.total > _MOST_HARM * fixed.total
    does_harm |= clean.all_messages.broken_with > _MOST_CLEAN_CHANGES * clean.all_messages.total
    if does_harm:
        return Finding("caution", f"{subject} repairs some messages, but damages others.", evidence)
    noise = effect.noise if effect.noise in results.real else results.headline
    change = results.compare(name, behind, noise, BROKEN.name)
    if change.significant and change.difference < 0:
        return Finding("better", f"{subject} helps.", evidence)
    return Finding("neutral", f"{subject} makes no clear difference.", evidence)


def slices_section(results: Results) -> Section:
    if not (results.slices and results.has(BROKEN)):
        return Section("Slices")
    shown = [(metric, noise) for noise in results.leading for metric in (BROKEN, TER_10NT)]
    for metric in [*qualities(results), *([KEPT] if results.has(KEPT) else [])]:
        shown += [(metric, CLEAN), (metric, results.leading[0])]
    labels = [f"{metric.label} ({noise})" for metric, noise in shown]
    tables = []
    for field, parts in results.slices.items():
        for system in results.systems:
            rows = []
            for value, part in parts.items():
                scores = ((part.score(system, noise, it.name), it.decimals) for it, noise in shown)
                cells = (with_interval(score, decimals=decimals) for score, decimals in scores)
                rows.append([value, f"{part.sentences:,}", *cells])
            tables.append(Table(f"{system} by {field}", [field, "sentences", *labels], rows))
    return Section("Slices", "slices.csv has every figure for each slice.", tables)
