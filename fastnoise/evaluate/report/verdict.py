"""The results in plain words."""

import math
from collections import Counter
from collections.abc import Iterator

from fastnoise.evaluate.report.diagnosis import normaliser_finding
from fastnoise.evaluate.report.figures import count, joined, number, p_value, where, with_interval
from fastnoise.evaluate.report.opening import changed_any, opening, quality_change
from fastnoise.evaluate.report.parts import Finding
from fastnoise.evaluate.report.tables import qualities
from fastnoise.evaluate.results import Results
from fastnoise.evaluate.scoring.metric import UNCHANGED
from fastnoise.evaluate.sets import CLEAN, MEAN

_FEWEST_SENTENCES = 30
_MOST_UNCHANGED = 33
_LINES_NAMED = 5


def verdict(results: Results) -> list[Finding]:
    """A system that hardly translates gets a warning, and no place in the comparisons."""
    warnings = list(_not_translating(results))
    left_out = {*results.mute, *(results.copies if results.target_lang else ())}
    if not (systems := [name for name in results.systems if name not in left_out]):
        return [*warnings, *_cautions(results)]
    findings = [*warnings, *opening(results, systems)]
    findings += (normaliser_finding(results, name) for name in results.normalised)
    # A normaliser can make translations steady by making them wrong, so it is judged above.
    plain = [name for name in systems if name not in results.normalised]
    noises = [it for it in results.leading if changed_any(results, it)]
    if plain and noises:
        baseline, *others = plain
        pairs = [_compare(results, name, baseline, noise) for name in others for noise in noises]
        if others[1:]:
            leader = _leader(results, plain, noises[0])
            pairs = [leader, *(each for each in pairs if each.evidence != leader.evidence)]
        findings += [*pairs, _damage(results, baseline, noises)]
    return [*findings, *_cautions(results)]


def _not_translating(results: Results) -> Iterator[Finding]:
    for name, problem in results.mute.items():
        evidence = "Such output counts as wholly wrong, so its figures say nothing of robustness."
        yield Finding("worse", f"{name} {problem}.", evidence)
    for name, problem in results.copies.items():
        evidence = "A copy is not a translation, so its figures say nothing of robustness."
        if not results.languages_differ:
            evidence = "If it should translate, give --target-lang, so that a gate fails on this."
        yield Finding(
            "worse" if results.languages_differ else "caution", f"{name} {problem}.", evidence
        )


def _leader(results: Results, systems: list[str], noise: str) -> Finding:
    """The most robust of several systems, tested against the next."""
    scores = {name: results.score(name, noise).value for name in systems}
    best, second, *_ = sorted(scores, key=scores.__getitem__)
    finding = _compare(results, best, second, noise)
    if finding.tone == "neutral":
        claim = f"No system is clearly the most robust; {best} and {second} come first."
    else:
        claim = f"{best} is the most robust of the {len(scores)} systems, ahead of {second}"
        claim += ", but translates clean text worse." if finding.tone == "caution" else "."
    return finding._replace(claim=claim)


def _damage(results: Results, system: str, noises: list[str]) -> Finding:
    noise = noises[0]
    scores = {name: results.score(system, name).value for name in (*results.real, *results.types)}
    worst = max((name for name in scores if not math.isnan(scores[name])), key=scores.__getitem__)
    if scores[worst] == 0:
        claim = f"Noise does not change the words that {system} writes."
    else:
        what = where(worst).removeprefix("on ") if worst in results.real else worst
        claim = f"{system} suffers most from {what}."
    figures = [f"{with_interval(results.score(system, it))} {_where(results, it)}" for it in noises]
    if worst in results.types and results.types[1:]:
        figures.append(f"{number(scores[worst])} on {worst}")
    evidence = f"Its 10NT-TER is {joined(figures)}."
    for metric in qualities(results):
        change = quality_change(results, system, noise, metric)
        drop = with_interval(results.score(system, noise, metric.drop.name), False, metric.decimals)
        evidence += f" With noise {change}, a drop of {drop}."
    return Finding("neutral", claim, evidence)


def _compare(results: Results, system: str, baseline: str, noise: str) -> Finding:
    ter = results.compare(system, baseline, noise)
    own, base = (number(results.score(name, noise).value) for name in (system, baseline))
    evidence = f"{system} has a 10NT-TER of {own} against {base} {_where(results, noise)}"
    if ter.significant and ter.difference < 0 and (gain := results.gain(system, baseline, noise)):
        evidence += f", so noise changes its translations {gain.difference:.0f}% less"
    evidence += f" (p = {p_value(ter.p)})."
    worse_when_clean = False
    for metric in qualities(results):
        for text, name in (("clean", CLEAN), ("noisy", noise)):
            change = results.compare(system, baseline, name, metric.name)
            is_higher = change.difference > 0
            size = number(abs(change.difference), decimals=metric.decimals)
            state = f"{size} {'higher' if is_higher else 'lower'}"
            if not change.significant:
                signed = number(change.difference, True, metric.decimals)
                state = f"not clearly different, at {signed}"
            evidence += f" On {text} text its {metric.label} is {state} (p = {p_value(change.p)})."
            is_worse = change.significant and is_higher != metric.higher_is_better
            worse_when_clean |= name == CLEAN and is_worse
    place = "" if noise == MEAN else f" {_where(results, noise)}"
    if not ter.significant:
        claim = f"{system} and {baseline} show no clear difference in robustness{place}."
        return Finding("neutral", claim, evidence)
    if ter.difference > 0:
        return Finding("worse", f"{system} is less robust than {baseline}{place}.", evidence)
    claim = f"{system} is more robust than {baseline}{place}"
    if worse_when_clean:
        return Finding("caution", f"{claim}, but translates clean text worse.", evidence)
    return Finding("better", f"{claim}.", evidence)


def _cautions(results: Results) -> list[Finding]:
    found = []
    for system, floor in results.floors.items():
        if floor.value:
            claim = f"{system} does not always translate a sentence the same way."
            evidence = f"Without any noise, its 10NT-TER is already {with_interval(floor)}."
            found.append(Finding("caution", claim, evidence))
    for system, amount in Counter(empty.system for empty in results.empty).items():
        lines = sorted({empty.line for empty in results.empty if empty.system == system})
        named = ", ".join(map(str, lines[:_LINES_NAMED]))
        more = " and more" if len(lines) > _LINES_NAMED else ""
        claim = f"{system} gave {count(amount, 'empty translation')}."
        evidence = (
            f"See sentence{'s' if lines[1:] else ''} {named}{more}; results.json lists them all."
        )
        found.append(Finding("caution", claim, evidence))
    shares = {n: results.score(results.systems[0], n, UNCHANGED.name).value for n in results.types}
    if idle := [name for name in results.types if not changed_any(results, name)]:
        claim = f"{joined(idle)} changed no line."
        found.append(
            Finding("caution", claim, "Such a type has no figures, and is not in the mean.")
        )
    if few := [
        f"{it:.0f}% for {n}" for n, it in shares.items() if it > _MOST_UNCHANGED and n not in idle
    ]:
        evidence = f"They score 0, and gates leave them out. Their share is {', '.join(few)}."
        found.append(Finding("caution", "The noise left many variants unchanged.", evidence))
    for name in (name for name in results.real if not changed_any(results, name)):
        claim = f"The real text {name!r} is the same as the source."
        found.append(
            Finding("caution", claim, "Give the typed text, and its correction as source.")
        )
    if results.sentences < _FEWEST_SENTENCES:
        claim = f"The test set has only {count(results.sentences, 'sentence')}."
        evidence = f"With fewer than {_FEWEST_SENTENCES}, intervals and p-values are unreliable."
        found.append(Finding("caution", claim, evidence))
    if not qualities(results):
        evidence = "Without --reference, a system that is always wrong in the same way scores 0."
        found.append(Finding("caution", "This measures consistency, not quality.", evidence))
    return found


def _where(results: Results, noise: str) -> str:
    if noise != MEAN:
        return where(noise)
    types = [name for name in results.types if changed_any(results, name)]
    return f"over {len(types)} types" if types[1:] else f"on {types[0]}"
