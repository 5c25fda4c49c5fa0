"""The results in plain words."""

from collections import Counter
from typing import Literal, NamedTuple

from fastnoise.evaluate.report.figures import count, number, p_value, with_interval
from fastnoise.evaluate.report.tables import qualities
from fastnoise.evaluate.results import Results
from fastnoise.evaluate.scoring.metric import IDENTICAL, UNCHANGED
from fastnoise.evaluate.sets import CLEAN, MEAN

_FEWEST_SENTENCES = 30
_MOST_UNCHANGED = 33
_LINES_NAMED = 5


class Finding(NamedTuple):
    tone: Literal["better", "worse", "neutral", "caution"]
    claim: str
    evidence: str


def verdict(results: Results) -> list[Finding]:
    """A system that hardly translates gets a warning, and no place in the comparisons."""
    unscored = "Such output counts as wholly wrong, so its figures say nothing of robustness."
    warnings = [Finding("caution", f"{name} {it}.", unscored) for name, it in results.mute.items()]
    if not (systems := [name for name in results.systems if name not in results.mute]):
        return [*warnings, *_cautions(results)]
    baseline, *others = systems
    noises = [MEAN, *results.real] if results.types else results.real
    comparisons = [_compare(results, name, baseline, noise) for name in others for noise in noises]
    if others[1:]:
        leader = _leader(results, systems)
        comparisons = [leader, *(each for each in comparisons if each.evidence != leader.evidence)]
    return [*warnings, *comparisons, _damage(results, baseline), *_cautions(results)]


def _leader(results: Results, systems: list[str]) -> Finding:
    """The most robust of several systems, tested against the next."""
    noise = results.headline
    scores = {name: results.score(name, noise).value for name in systems}
    best, second, *_ = sorted(scores, key=scores.__getitem__)
    finding = _compare(results, best, second, noise)
    if finding.tone == "neutral":
        claim = f"No system is clearly the most robust; {best} and {second} come first."
    else:
        claim = f"{best} is the most robust of the {len(scores)} systems, ahead of {second}"
        claim += ", but translates clean text worse." if finding.tone == "caution" else "."
    return finding._replace(claim=claim)


def _damage(results: Results, system: str) -> Finding:
    noise = results.headline
    ter = results.score(system, noise)
    candidates = results.types or results.real
    worst = max(candidates, key=lambda name: results.score(system, name).value)
    if ter.value == 0:
        claim = f"Noise does not change the words that {system} writes."
    elif len(candidates) > 1:
        claim = f"{system} suffers most from {worst}."
    else:
        changed = 100 - results.score(system, noise, IDENTICAL.name).value
        claim = f"Noise changes {changed:.0f}% of the translations of {system}."
    evidence = f"Its 10NT-TER is {with_interval(ter)} {_where(results, noise)}"
    if ter.value and len(candidates) > 1 and worst != noise:
        evidence += f", and {number(results.score(system, worst).value)} on {worst}"
    evidence += "."
    for metric in qualities(results):
        scores = (results.score(system, each, metric.name).value for each in (CLEAN, noise))
        clean, noisy = (number(score, decimals=metric.decimals) for score in scores)
        drop = with_interval(results.score(system, noise, metric.drop.name), False, metric.decimals)
        evidence += (
            f" With noise its {metric.label} goes from {clean} to {noisy}, a drop of {drop}."
        )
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
    where = "" if noise == MEAN else f" {_where(results, noise)}"
    if not ter.significant:
        claim = f"{system} and {baseline} show no clear difference in robustness{where}."
        return Finding("neutral", claim, evidence)
    if ter.difference > 0:
        return Finding("worse", f"{system} is less robust than {baseline}{where}.", evidence)
    claim = f"{system} is more robust than {baseline}{where}"
    if worse_when_clean:
        return Finding("caution", f"{claim}, but translates clean text worse.", evidence)
    return Finding("better", f"{claim}.", evidence)


def _cautions(results: Results) -> list[Finding]:
    found = []
    for system in results.stale:
        claim = f"{system} no longer gives many of its kept answers."
        found.append(Finding("caution", claim, "If it has changed, run again with --fresh."))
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
        evidence = f"See line{'s' if lines[1:] else ''} {named}{more}; results.json lists them all."
        found.append(Finding("caution", claim, evidence))
    shares = {n: results.score(results.systems[0], n, UNCHANGED.name).value for n in results.types}
    if idle := [f"{share:.0f}% for {n}" for n, share in shares.items() if share > _MOST_UNCHANGED]:
        evidence = f"They score a free 0, and their share is {', '.join(idle)}."
        found.append(Finding("caution", "The noise left many variants unchanged.", evidence))
    if results.sentences < _FEWEST_SENTENCES:
        claim = f"The test set has only {count(results.sentences, 'sentence')}."
        evidence = f"With fewer than {_FEWEST_SENTENCES}, intervals and p-values are unreliable."
        found.append(Finding("caution", claim, evidence))
    if not qualities(results):
        evidence = "Without references, a system that is steadily wrong scores a perfect 0."
        found.append(Finding("caution", "This measures consistency, not quality.", evidence))
    return found


def _where(results: Results, noise: str) -> str:
    if noise != MEAN:
        return "on real noise" if noise == "real" else f"on real noise ({noise})"
    return f"over {len(results.types)} types" if results.types[1:] else f"on {results.types[0]}"
