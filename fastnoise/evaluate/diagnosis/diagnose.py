"""Adding the diagnosis to an evaluation's figures."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Literal

from fastnoise.evaluate.diagnosis.causes import find_causes
from fastnoise.evaluate.diagnosis.errors import find_errors
from fastnoise.evaluate.diagnosis.losses import find_losses
from fastnoise.evaluate.diagnosis.normaliser import Normalised, find_effects
from fastnoise.evaluate.examples import empty_translations, worse_examples, worst_examples
from fastnoise.evaluate.results import Lines, Results
from fastnoise.evaluate.scoring.counts import SHAPE
from fastnoise.evaluate.scoring.metric import BROKEN
from fastnoise.evaluate.scoring.non_translation import is_copy
from fastnoise.evaluate.scoring.scorer import Scored, Scorer
from fastnoise.evaluate.sets import Grid
from fastnoise.noise.languages import resolve_code


def diagnose(
    results: Results,
    scorer: Scorer,
    scored: Mapping[str, Scored],
    normalised: Mapping[str, Grid],
    behind: Mapping[str, str],
    in_full: bool,
) -> Results:
    sets, (first, *others) = scorer.sets, results.systems
    for name, own in scored.items():
        results.examples.extend(worst_examples(name, sets, own))
        results.empty.extend(empty_translations(name, sets, own.translations))
        results.losses.extend(find_losses(name, sets, own))
    for name in others:
        for pair in ((name, behind.get(name, first)), (behind.get(name, first), name)):
            results.worse.extend(worse_examples(*pair, sets, scored))
    for name, grid in normalised.items():
        outputs = scored[behind[name]], scored[name].translations
        effects = list(find_effects(sets, grid, *outputs, scorer.bare))
        results.normalised[name] = Normalised(behind[name], effects)
    if not in_full:
        return results
    errors = find_errors(sets)
    broken = {name: own.scores[BROKEN.name] for name, own in scored.items()}
    lines = Lines(sets, scorer.references, scorer.items, errors, scored, normalised)
    return replace(results, causes=list(find_causes(sets, errors, broken)), _lines=lines)


def find_copies(results: Results, scorer: Scorer, scored: Mapping[str, Scored]) -> Results:
    """Name the systems that copy most sentences, leaving out those that should stay as they are."""
    sets, target = scorer.sets, _language(results.target_lang)
    sources = {code: _language(code or results.source_lang) for code in sets.languages}
    foreign = (code for code, source in sources.items() if not target or source != target)
    rows = [row for code in foreign for row in sets.languages[code]]
    for lines in scorer.references:
        rows = [row for row in rows if not is_copy(sets.grid[row, 0], lines[row])]
    if 2 * len(rows) < len(sets.grid) and not (target and rows):
        return results
    differ: Literal["by their codes", "by the references"] | None = None
    if target and any(sources.values()):
        differ = "by their codes"
    elif scorer.references:
        differ = "by the references"
    copied = {name: int(own.counts[SHAPE][rows, 0, 2].sum()) for name, own in scored.items()}
    copies = {
        name: f"copies its input in {count:,} of {len(rows):,} sentences"
        for name, count in copied.items()
        if 2 * count > len(rows)
    }
    return replace(results, copies=copies, languages_differ=differ)


def _language(code: str | None) -> tuple[str, str] | None:
    if not code:
        return None
    return found[:2] if (found := resolve_code(code)) else (code.lower(), "")
