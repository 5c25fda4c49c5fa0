"""Noise type names, the named sets of types, and parsing a user's choice of types."""

import math
import os
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

from fastnoise._core.noise import TYPES, WORD_TYPES
from fastnoise.errors import UsageError, warn
from fastnoise.noise.languages import Language
from fastnoise.noise.letters import LOOK_ALIKES, marked_forms

if TYPE_CHECKING:
    from fastnoise.noise.rules import Rules

Type: TypeAlias = "str | os.PathLike[str] | Rules"
"""A name, the path of a rules file, or its rules."""
Types: TypeAlias = "Type | Iterable[Type] | Mapping[Any, float]"
Always: TypeAlias = Types

SUBSTITUTE = "sample-substitute"
# A change to a set calls for a new noise version, and for a line in older.py.
SETS = {
    "paper": [
        "permute-letters", "confuse-letters", "add-diacritic", "sample-substitute",
        "remove-punctuation", "latinize", "phonetic-latinize",
    ],
    "all": [
        "introduce-extra-letters", "delete-letters", "permute-letters", "confuse-letters",
        "add-diacritic", "sample-substitute", "remove-punctuation", "add-comma", "latinize",
        "phonetic-latinize",
    ],
    "extended": [
        "introduce-extra-letters", "delete-letters", "permute-letters", "confuse-letters",
        "add-diacritic", "sample-substitute", "remove-punctuation", "add-comma", "latinize",
        "phonetic-latinize", "uppercase", "lowercase", "titlecase", "join-words", "split-words",
        "repeat-letters", "undouble-letters", "look-alike-letters", "remove-final-punctuation",
        "partial-latinize", "mixed-latinize",
    ],
    "robust": [
        "introduce-extra-letters", "delete-letters", "permute-letters", "confuse-letters",
        "add-diacritic", "sample-substitute", "sound-alike",
    ],
}  # fmt: skip
# The types that a set adds to `always`, which apply before the drawn type, with their chances.
HABITS = {
    "robust": {
        "remove-apostrophes": 0.3, "remove-punctuation": 0.2, "remove-final-punctuation": 0.25,
        "remove-opening-punctuation": 0.5, "phonetic-latinize": 0.15, "latinize": 0.25,
        "lowercase": 0.3,
    },
}  # fmt: skip
# People seldom add a diacritic. sample-substitute is slowest, so it gets none of the freed share.
_ROBUST_WEIGHTS = {"add-diacritic": 0.1, SUBSTITUTE: 0.8}
_HEAVIEST = 1e6


class Choice(NamedTuple):
    """Parsed types: `weights` in the core's order, and the types `named` outside any set."""

    weights: dict[str, float]
    named: set[str]
    rules: dict[str, "Rules"]
    habits: dict[str, float]
    of_robust: set[str]
    """The types chosen only through `robust`, which adapts them to the language."""


def supported_types(language: Language) -> list[str]:
    """List the types that exist for a language."""
    needs = {
        "confuse-letters": language.neighbours,
        "remove-opening-punctuation": language.opening,
        "sound-alike": language.sound_alikes,
        "transliterate": language.transliteration,
        "add-diacritic": marked_forms(language),
        "look-alike-letters": LOOK_ALIKES.keys() & set(language.alphabet),
        **dict.fromkeys(["latinize", "partial-latinize"], language.plain),
        **dict.fromkeys(["phonetic-latinize", "mixed-latinize"], language.phonetic),
        **dict.fromkeys(["uppercase", "lowercase", "titlecase"], language.cased),
    }
    return [name for name in TYPES if needs.get(name, True)]


def parse_types(types: Types) -> Choice:
    """Read "paper,uppercase=0.5". A type's own weight overrides its set's weight."""
    of_sets: dict[str, float] = {}
    named: dict[str, float] = {}
    rules: dict[str, Rules] = {}
    habits: dict[str, float] = {}
    set_of: dict[str, str] = {}
    for given, weight in _weighted(types):
        if own := _as_rules(given):
            if own.name in rules:
                raise UsageError(f"Two rules files are named {own.name}; rename one.")
            rules[own.name], named[own.name] = own, _weight(own.name, weight)
            continue
        name = _name(given)
        if name in SETS:
            of_sets |= dict.fromkeys(SETS[name], _weight(name, weight))
            set_of |= dict.fromkeys(SETS[name], name)
            habits |= HABITS.get(name, {}) if float(weight) else {}
        elif name in named:
            raise UsageError(f"The type {name} is named twice; give it one weight.")
        elif name in TYPES:
            named[name] = _weight(name, weight)
        else:
            raise _unknown(given.strip())
    weights = of_sets | named
    chosen = {name: weights[name] for name in (*TYPES, *rules) if weights.get(name)}
    used = {name: rules[name] for name in rules if name in chosen}
    of_robust = {name for name in chosen if set_of.get(name) == "robust"} - named.keys()
    return Choice(chosen, set(named), used, habits, of_robust)


def split_robust(types: Types) -> tuple[dict[Any, Any], set[str]]:
    """Return the choice of `robust` alone, if any, and the built-in types chosen apart from it."""
    named = _weighted(types)
    items = {
        given: it for given, it in named if isinstance(given, str) and not is_rules_file(given)
    }
    robust = [given for given in items if _name(given) == "robust"]
    apart = parse_types({given: it for given, it in items.items() if given not in robust})
    if not any(float(items[given]) for given in robust):
        return {}, set(apart.weights)
    left_out = (apart.named - apart.weights.keys()) & set(SETS["robust"])
    return {"robust": 1} | dict.fromkeys(sorted(left_out), 0), set(apart.weights)


def with_files_read(types: Types) -> dict[Any, Any]:
    """Return the same choice with each rules file's path replaced by its loaded Rules."""
    return {_as_rules(given) or given: weight for given, weight in _weighted(types)}


def weights_for(choice: Choice, language: Language) -> dict[str, float]:
    own = _ROBUST_WEIGHTS | {"sound-alike": language.sound_alike_weight}
    return choice.weights | {
        name: float(f"{choice.weights[name] * own[name]:.15g}")
        for name in own.keys() & choice.of_robust
    }


def is_rules_file(name: str) -> bool:
    return name.strip().lower().endswith(".toml")


def split_weight(item: str) -> tuple[str, str | float]:
    """Split "name=weight". A rules file's path may itself contain "="."""
    name, equals, weight = item.rpartition("=")
    return (name.strip(), weight) if equals and not is_rules_file(item) else (item.strip(), 1)


def _as_rules(given: object) -> "Rules | None":
    if isinstance(given, str) and not is_rules_file(given):
        return None
    from fastnoise.noise.rules import Rules

    if isinstance(given, str | os.PathLike):
        return Rules.load(os.path.expanduser(given))
    return given if isinstance(given, Rules) else None


def resolve_mix(choice: Choice, language: Language, has_lexicon: bool) -> dict[str, float]:
    """Return the weights of the types that can run. A set's other types are skipped."""
    weights, named, rules = weights_for(choice, language), choice.named, choice.rules
    supported = [*supported_types(language), *rules]
    missing = [name for name in weights if name not in supported]
    _require([name for name in weights if name in named - rules.keys()], language)
    if lacking := [name for name in missing if name not in choice.of_robust]:
        warn(f"{language.name} has no {' or '.join(lacking)}; the mix goes without.")
    if SUBSTITUTE in weights and not has_lexicon:
        cure = "give --lexicon PATH, which `fastnoise lexicon` makes, or --lexicon wordfreq."
        if SUBSTITUTE in named:
            raise UsageError(f"{SUBSTITUTE} needs a lexicon; {cure}")
        warn(f"{SUBSTITUTE} is left out for lack of a lexicon; {cure}")
        missing.append(SUBSTITUTE)
    mix = {name: weight for name, weight in weights.items() if name not in missing}
    if not mix:
        raise UsageError("No noise type is chosen; name at least one with a weight over 0.")
    return mix


def resolve_always(
    types: Always, choice: Choice, language: Language
) -> tuple[dict[str, float], dict[str, "Rules"]]:
    """Return the types that come before the drawn one, in order, with their chances; and the rules
    of these and of the mix. A type's own chance overrides the one that a set gives it.
    """
    choices = [name for name in TYPES if name not in WORD_TYPES]
    chances: dict[str, float] = {}
    rules = dict(choice.rules)
    for given, chance in _weighted(types):
        own = _as_rules(given)
        name = own.name if own else _name(given)
        if not own and name not in choices:
            raise UsageError(
                f"{name!r} cannot always apply; give a .toml file, or name types that act on a "
                f"whole line: {', '.join(choices)}."
            )
        if name in chances:
            raise UsageError(f"The type {name} is named twice among those that always apply.")
        chances[name] = _number(f"The chance of {name}", chance, 1)
        if own and chances[name] and rules.setdefault(name, own) != own:
            raise UsageError(f"Two rules files are named {name}; rename one.")
    _require([name for name in chances if chances[name] and name not in rules], language)
    supported = [*supported_types(language), *rules]
    chosen = {
        name: it for name, it in (choice.habits | chances).items() if it and name in supported
    }
    return chosen, rules


def describe_mix(mix: Mapping[str, float]) -> str:
    """Return the shortest text that `parse_types` reads as this mix."""
    for name, members in SETS.items():
        if mix == dict.fromkeys(members, 1) and name not in HABITS:
            return name
    return ",".join(
        name if weight == 1 else f"{name}={weight!r}".removesuffix(".0")
        for name, weight in mix.items()
    )


def _weighted(types: object) -> Iterable[tuple[Any, str | float]]:
    if isinstance(types, Mapping):
        return types.items()
    return [split_weight(it) if isinstance(it, str) else (it, 1) for it in _items(types)]


def _items(types: object) -> list[Any]:
    items = types.split(",") if isinstance(types, str) else types
    listed = items if isinstance(items, Iterable) else [items]
    return [item for item in listed if not isinstance(item, str) or item.strip()]


def _name(given: object) -> str:
    if not isinstance(given, str):
        raise UsageError(f"A noise type is given by its name, not as {given!r}.")
    return given.strip().lower().replace("_", "-")


def _require(names: Iterable[str], language: Language) -> None:
    supported = supported_types(language)
    if refused := [name for name in names if name not in supported]:
        raise UsageError(
            f"{language.name} has no {' or '.join(refused)}; choose from {', '.join(supported)}."
        )


def _weight(name: str, given: str | float) -> float:
    return _number(f"The weight of {name}", given, _HEAVIEST)


def _number(what: str, given: str | float, most: float) -> float:
    try:
        number = float(given)
    except (TypeError, ValueError):
        number = math.nan
    if not 0 <= number <= most:
        raise UsageError(f"{what} must be a number from 0 to {most:,.0f}, not {given!r}.")
    return number


def _unknown(name: str) -> UsageError:
    from difflib import get_close_matches

    choices = [*SETS, *TYPES]
    hint = "".join(f" (did you mean {near}?)" for near in get_close_matches(name, choices, 1))
    return UsageError(
        f"There is no noise type {name!r}{hint}; choose from {', '.join(choices)}, "
        "or give a .toml file."
    )
