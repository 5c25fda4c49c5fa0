"""The names of the noise types, the sets of them, and a user's choice among them."""

import math
import warnings
from collections.abc import Iterable, Mapping
from typing import NamedTuple, TypeAlias

from fastnoise._core.noise import TYPES, WORD_TYPES
from fastnoise.errors import FastnoiseWarning, UsageError
from fastnoise.languages import Language
from fastnoise.noise.letters import LOOK_ALIKES, marked_forms

Types: TypeAlias = str | Iterable[str] | Mapping[str, float]

SUBSTITUTE = "sample-substitute"
# The sets never grow, so a new type changes no old output.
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
}  # fmt: skip
_HEAVIEST = 1e6


class Choice(NamedTuple):
    """Weights in the core's order, and those of the types that were not just part of a set."""

    weights: dict[str, float]
    named: set[str]


def supported_types(language: Language) -> list[str]:
    """List the types that exist for a language."""
    needs = {
        "confuse-letters": language.neighbours,
        "add-diacritic": marked_forms(language),
        "look-alike-letters": LOOK_ALIKES.keys() & set(language.alphabet),
        **dict.fromkeys(["latinize", "partial-latinize"], language.plain),
        **dict.fromkeys(["phonetic-latinize", "mixed-latinize"], language.phonetic),
        **dict.fromkeys(["uppercase", "lowercase", "titlecase"], language.cased),
    }
    return [name for name in TYPES if needs.get(name, True)]


def parse_types(types: Types) -> Choice:
    """Read "paper,uppercase=0.5". A type's own weight goes before that of its set."""
    pairs: Iterable[tuple[str, str | float]]
    if isinstance(types, Mapping):
        pairs = types.items()
    else:
        parts = (item.partition("=") for item in _items(types))
        pairs = [(name, weight if equals else 1) for name, equals, weight in parts]
    of_sets: dict[str, float] = {}
    named: dict[str, float] = {}
    for given, weight in pairs:
        name = _name(given)
        if name in SETS:
            of_sets |= dict.fromkeys(SETS[name], _weight(name, weight))
        elif name in named:
            raise UsageError(f"The type {name} is named twice; give it one weight.")
        elif name in TYPES:
            named[name] = _weight(name, weight)
        else:
            raise _unknown(given.strip())
    weights = of_sets | named
    return Choice({name: weights[name] for name in TYPES if weights.get(name)}, set(named))


def resolve_mix(types: Types, language: Language, has_lexicon: bool) -> dict[str, float]:
    """Return the weights of the types that can run. Of a set, the rest are left out aloud."""
    weights, named = parse_types(types)
    supported = supported_types(language)
    missing = [name for name in weights if name not in supported]
    _require([name for name in weights if name in named], language)
    if missing:
        _warn(f"{language.name} has no {' or '.join(missing)}; the mix goes without.")
    if SUBSTITUTE in weights and not has_lexicon:
        cure = "give --lexicon PATH, which `fastnoise lexicon` makes, or --lexicon wordfreq."
        if SUBSTITUTE in named:
            raise UsageError(f"{SUBSTITUTE} needs a lexicon; {cure}")
        _warn(f"{SUBSTITUTE} is left out for lack of a lexicon; {cure}")
        missing.append(SUBSTITUTE)
    mix = {name: weight for name, weight in weights.items() if name not in missing}
    if not mix:
        raise UsageError("No noise type is chosen; name at least one with a weight over 0.")
    return mix


def resolve_always(types: str | Iterable[str], language: Language) -> tuple[str, ...]:
    """Return the line-level types that every noisy line gets, in the order given."""
    names = tuple(map(_name, _items(types)))
    choices = [name for name in TYPES if name not in WORD_TYPES]
    for name in names:
        if name not in choices:
            raise UsageError(
                f"{name!r} cannot always apply; name types that act on a whole line, without "
                f"weights: {', '.join(choices)}."
            )
        if names.count(name) > 1:
            raise UsageError(f"The type {name} is named twice among those that always apply.")
    _require(names, language)
    return names


def describe_mix(mix: Mapping[str, float]) -> str:
    """Return the shortest text that `parse_types` reads as this mix."""
    for name, members in SETS.items():
        if mix == dict.fromkeys(members, 1):
            return name
    return ",".join(
        name if weight == 1 else f"{name}={weight!r}".removesuffix(".0")
        for name, weight in mix.items()
    )


def _items(types: str | Iterable[str]) -> list[str]:
    items = types.split(",") if isinstance(types, str) else types
    return [item for item in (items if isinstance(items, Iterable) else [items]) if _name(item)]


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
    try:
        weight = float(given)
    except (TypeError, ValueError):
        weight = math.nan
    if not 0 <= weight <= _HEAVIEST:
        raise UsageError(
            f"The weight of {name} must be a number from 0 to {_HEAVIEST:,.0f}, not {given!r}."
        )
    return weight


def _unknown(name: str) -> UsageError:
    from difflib import get_close_matches

    choices = [*SETS, *TYPES]
    hint = "".join(f" (did you mean {near}?)" for near in get_close_matches(name, choices, 1))
    return UsageError(f"There is no noise type {name!r}{hint}; choose from {', '.join(choices)}.")


def _warn(message: str) -> None:
    warnings.warn(message, FastnoiseWarning, stacklevel=4)
