"""The verdict's opening: how many messages break, what that costs, why, and what to run next."""

import math
import shlex
from collections import Counter
from collections.abc import Iterator, Sequence

from fastnoise.evaluate.diagnosis.causes import KIND, WORD, Cause
from fastnoise.evaluate.report.figures import count, joined, number, where
from fastnoise.evaluate.report.parts import Finding
from fastnoise.evaluate.report.tables import qualities
from fastnoise.evaluate.results import Results
from fastnoise.evaluate.scoring.metric import (
    BROKEN,
    KEPT,
    KEPT_BY_KIND,
    TER_10NT,
    UNCHANGED,
    Metric,
)
from fastnoise.evaluate.sets import CLEAN, MEAN, SYNTHETIC
from fastnoise.noise.types import HABITS, SETS, is_rules_file

_NAMED = 5


def opening(results: Results, systems: Sequence[str]) -> Iterator[Finding]:
    """`systems` are those that translate. The cause and the advice are for the best of them."""
    if not results.has(BROKEN):
        return
    noises = [it for it in results.leading if changed_any(results, it)]
    if not noises:
        yield Finding("caution", "The noise changed no line.", "Check --lang, --types and --real.")
        return
    noise, *others = noises
    plain = [name for name in systems if name not in results.normalised] or systems
    good = [name for name in plain if not any(_is_worse(results, name, it, noise) for it in plain)]
    best = min(good or plain, key=lambda name: _broken(results, name, noise))
    evidence = [BROKEN.meaning, *(_cost(results, name, noise) for name in systems)]
    evidence += (_shares(results, systems, other) for other in others)
    yield Finding("neutral", _shares(results, systems, noise), " ".join(evidence))
    yield from _cause(results, best, SYNTHETIC if noise == MEAN else noise)
    for name in systems if results.has(KEPT) else ():
        yield _kept(results, name, noise)
    if results._lines:
        yield _next_step(results, best, noise)


def changed_any(results: Results, noise: str) -> bool:
    return results.score(results.systems[0], noise, UNCHANGED.name).value < 100 - 1e-9


def _is_worse(results: Results, system: str, other: str, noise: str) -> bool:
    """Few messages break in a system that writes little, so its other figures count first."""
    metrics = qualities(results) or [TER_10NT]
    changes = ((it, results.compare(system, other, noise, it.name)) for it in metrics)
    return any(it.significant and (it.difference < 0) == m.higher_is_better for m, it in changes)


def _broken(results: Results, system: str, noise: str) -> float:
    return results.score(system, noise, BROKEN.name).value


def _shares(results: Results, systems: Sequence[str], noise: str) -> str:
    first, *others = (f"{_broken(results, name, noise):.0f}%" for name in systems)
    shares = [f"{first} of messages break in {systems[0]}"]
    shares += (f"{share} in {name}" for share, name in zip(others, systems[1:], strict=True))
    place = where(noise)
    return f"{place[0].upper()}{place[1:]}, {joined(shares)}."


def quality_change(results: Results, system: str, noise: str, metric: Metric) -> str:
    scores = (results.score(system, it, metric.name).value for it in (CLEAN, noise))
    clean, noisy = (number(score, decimals=metric.decimals) for score in scores)
    return f"its {metric.label} goes from {clean} to {noisy}"


def _cost(results: Results, system: str, noise: str) -> str:
    costs = [quality_change(results, system, noise, metric) for metric in qualities(results)]
    if not costs:
        costs.append(f"{results.score(system, noise).value:.0f} in 100 words of its output change")
    return f"The cost for {system}: {joined(costs)}."


def _cause(results: Results, system: str, noise: str) -> Iterator[Finding]:
    own = [it for it in results.causes if (it.system, it.noise) == (system, noise) and it.broken]
    kinds, words = ([it for it in own if it.what == what] for what in (KIND, WORD))
    if not kinds:
        return
    total = sum(kind.caused for kind in kinds)
    caused, broken = max(1, kinds[0].caused), count(round(total), "broken message")
    evidence = f"It explains about {caused:,.0f} of {broken}"
    if others := [f"{kind.name} ({kind.caused:,.0f})" for kind in kinds[1:3]]:
        evidence += f", ahead of {joined(others)}"
    evidence += "."
    if words:
        evidence += f" The words that break it most: {', '.join(map(_word, words[:_NAMED]))}."
    yield Finding("neutral", f"The likeliest cause in {system}: {kinds[0].name}.", evidence)


def _word(word: Cause) -> str:
    typed = f"as “{word.typed}”" if word.typed else "left out"
    return f"“{word.name}” {typed} ({word.broken:,} of {word.messages:,})"


def _kept(results: Results, system: str, noise: str) -> Finding:
    def shares(text: str) -> dict[str, float]:
        kinds = (metric for metric in KEPT_BY_KIND.values() if results.has(metric))
        found = {it.label: results.score(system, text, it.name).value for it in kinds}
        names = {label: label.removesuffix(" kept, %") for label in found}
        return {
            names[label] if "URL" in label else names[label].lower(): share
            for label, share in found.items()
            if not math.isnan(share)
        }

    def listed(found: dict[str, float]) -> str:
        rounded = {kind: 100 if it == 100 else min(round(it), 99) for kind, it in found.items()}
        return joined([f"{share}% of {kind}" for kind, share in rounded.items()])

    clean, noisy = shares(CLEAN), shares(noise)
    evidence = f"It keeps {listed(clean)} on clean text"
    evidence += f", and {listed(noisy)} {where(noise)}." if noisy else "."
    own = [loss for loss in results.losses if loss.system == system]
    if not own:
        return Finding("better", f"{system} keeps all {joined(list(clean))}.", evidence)
    on_clean = [loss for loss in own if loss.noise == CLEAN]
    lost = Counter((loss.kind == "numbers", loss.item) for loss in on_clean or own)
    first = sorted(lost, key=lambda item: (item[0], -lost[item]))[: 2 * _NAMED]
    more = " and more" if len(lost) > len(first) else ""
    evidence += f" Lost: {', '.join(item for _, item in first)}{more}."
    if any(is_number for is_number, _ in lost):
        evidence += " A number that is spelt out counts as lost."
    kinds = joined(list(dict.fromkeys(it.kind for it in on_clean or own))).replace("urls", "URLs")
    when = "even on clean text" if on_clean else "on noisy text"
    return Finding("worse", f"{system} loses {kinds} {when}.", evidence)


def _next_step(results: Results, system: str, noise: str) -> Finding:
    first = results.systems[0]
    change = results.compare(system, first, noise, BROKEN.name)
    has_gained = change.significant and change.difference < 0
    if not _broken(results, system, noise) or has_gained or system in results.hardened:
        evidence = f"Keep this folder as the baseline of {system}, and add this option in CI:"
        return Finding("neutral", "Next: gate it in CI.", evidence, "--no-worse-than FOLDER")
    source, target = results.source_lang or "SOURCE", results.target_lang or "TARGET"
    rules = [name for name in results.types if is_rules_file(name)]
    commands, notes = [], []
    if results.real and not rules:
        commands.append(["fit", "LOG", "--clean", "TEXT", "--lang", source, "-o", "users.toml"])
        notes.append("LOG is a raw log of what your users type.")
        rules = ["users.toml"]
    scores = {name: _broken(results, system, name) for name in results.types}
    worst = max((it for it in scores if scores[it] > 0), key=scores.__getitem__, default="robust")
    covered = ("robust", *SETS["robust"], *HABITS["robust"], *rules)
    types = ["robust", *(f"{name}=12" for name in rules), *([] if worst in covered else [worst])]
    options = ["--lang", source, "--types", ",".join(types)]
    if model := results.to_harden.get(system):
        what = f"harden {system}"
        commands.append(
            ["harden", model, "TEXT", *options, "--target-lang", target, "-o", "hardened"]
        )
    else:
        what = f"train {system} on noisy text"
        commands.append(["augment", "TRAIN.SRC", "TRAIN.TGT", *options, "-o", "noisy.tsv"])
        notes.append("TRAIN is its parallel corpus.")
    if "TEXT" in commands[0]:
        notes.append("TEXT is clean text in the source language.")
    command = " && ".join(shlex.join(["fastnoise", *each]) for each in commands)
    return Finding("neutral", f"Next: {what}.", " ".join(notes), command)
