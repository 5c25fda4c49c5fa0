"""Adding the diagnosis to an evaluation's figures."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import product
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

_FEWEST_OF_A_LANGUAGE = 5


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
    # The whole test set comes first, and then each of its languages that has enough sentences.
    groups = {"": rows} | {
        f" in {code}": own
        for code, every in sets.languages.items()
        if code and len(own := sorted(set(every) & set(rows))) >= _FEWEST_OF_A_LANGUAGE
    }
    copies: dict[str, str] = {}
    for (name, each), (where, own) in product(scored.items(), groups.items()):
        if 2 * (count := int(each.counts[SHAPE][own, 0, 2].sum())) > len(own):
            copies.setdefault(
                name, f"copies its input in {count:,} of {len(own):,} sentences{where}"
            )
    return replace(results, copies=copies, languages_differ=differ)


def _language(code: str | None) -> tuple[str, str] | None:
    if not code:
        return None
    return found[:2] if (found := resolve_code(code)) else (code.lower(), "")
