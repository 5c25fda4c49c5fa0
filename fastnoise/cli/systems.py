"""The options of evaluate that name systems and metrics, and the objects that they stand for.

Each kind of system declares its own options; see `fastnoise.evaluate.systems`.
"""

from collections.abc import Sequence
from functools import partial
from typing import Any

import click

from fastnoise.cli.declare import Decorator, flag, stacked, value, values
from fastnoise.errors import UsageError
from fastnoise.evaluate import Command, Judge
from fastnoise.evaluate.systems import KINDS
from fastnoise.evaluate.systems.base import BATCH_LINES, TIMEOUT, Option, System, among
from fastnoise.evaluate.translating import normaliser_name

Named = Sequence[tuple[str, str]]

_BY_OPTION = {kind.option.name: kind for kind in KINDS}
_SETTINGS = list(dict.fromkeys(option for kind in KINDS for option in kind.takes))
_FOR_ANY_COMMAND = (TIMEOUT, BATCH_LINES)  # a metric or a normaliser too


def system_kinds() -> list[str]:
    """Return the options that named systems, in order: the first is the baseline."""
    return [name for name in click.get_current_context().meta["given"] if name in _BY_OPTION]


def _pairs(_: click.Context, option: click.Parameter, typed: Sequence[str]) -> Named:
    pairs = [text.partition("=")[::2] for text in typed]
    for given, (name, text) in zip(typed, pairs, strict=True):
        if not name or not text or " -" in name:  # as in "translate --beam=4"
            raise click.BadParameter(f"write {option.metavar}, not {given!r}.")
    return pairs


def _words(_: click.Context, option: click.Parameter, typed: Sequence[Sequence[str]]) -> Any:
    if any(word.startswith("-") and word != "-" for __, *words in typed for word in words):
        raise click.BadParameter(f"write {option.nargs} words, {option.metavar}.")
    return [(name, tuple(words)) for name, *words in typed]


def _declare(option: Option, can_repeat: bool) -> Decorator:
    name, metavar, text = option[:3]
    if metavar is None:
        return flag(name, text, default=None)
    if not can_repeat:
        return value(name, metavar, text, type=option.type)
    if " " in metavar:
        return values(name, metavar, text, nargs=len(metavar.split()), callback=_words)
    return values(name, metavar, text) if metavar[0] == "[" else _named(name, metavar, text)


_named = partial(values, callback=_pairs)
_BEFORE = "Also run the system NAME behind this normaliser, as NAME+before."
_METRIC = "Reads source, translation and reference between tabs, and writes a number a line."
_DEPENDS = "Reuse the cache of a command or server for as long as these files stay the same."

system_options = stacked(
    *(_declare(kind.option, True) for kind in KINDS),
    _named("--before", "NAME=COMMAND", _BEFORE),
    _named("--metric", "NAME=COMMAND", _METRIC),
    values("--lower-is-better", "NAME", "For this --metric, a lower score is better."),
    _named("--depends", "NAME=PATH", _DEPENDS),
    *(_declare(option, option.can_repeat) for option in _SETTINGS),
)


def read_systems(options: dict[str, Any], lang: str) -> dict[str, System]:
    """Return the systems in the order given."""
    for option in (it for it in _SETTINGS if it not in _FOR_ANY_COMMAND):
        kinds = [kind.option for kind in KINDS if option in kind.takes]
        if _given(options, [option]) and not any(options[kind.name] for kind in kinds):
            raise UsageError(f"{option.flag} is for {' and '.join(kind.flag for kind in kinds)}.")
    typed = {name: iter(options[name]) for name in _BY_OPTION}
    named: dict[str, tuple[type[System], list[Any]]] = {}
    for option_name in system_kinds():
        kind, (name, given) = _BY_OPTION[option_name], next(typed[option_name])
        if name in named and not (named[name][0] is kind and kind.option.can_repeat):
            raise UsageError(f"Two systems are named {name!r}; give each its own name.")
        named.setdefault(name, (kind, []))[1].append(given)
    _check_names(options, [name for name, (kind, _) in named.items() if kind.is_run])
    languages = {"source_lang": lang, "target_lang": options["target_lang"]}
    return {
        name: kind.from_options(
            name,
            given,
            {"depends": _depends(name, options)} | languages | _given(options, kind.takes),
        )
        for name, (kind, given) in named.items()
    }


def read_normalisers(options: dict[str, Any]) -> dict[str, list[System]]:
    before: dict[str, list[System]] = {}
    for name, command in options["before"]:
        own = before.setdefault(name, [])
        depends = _depends(normaliser_name(name, len(own) + 1), options)
        own.append(Command(command, depends=depends, **_given(options, _FOR_ANY_COMMAND)))
    return before


def read_metrics(options: dict[str, Any]) -> dict[str, Judge]:
    metrics = {
        name: Judge(
            command,
            higher_is_better=name not in options["lower_is_better"],
            depends=_depends(name, options),
            **_given(options, _FOR_ANY_COMMAND),
        )
        for name, command in options["metric"]
    }
    if len(metrics) < len(options["metric"]):
        raise UsageError("Two metrics have one name; give each its own.")
    for name in set(options["lower_is_better"]) - set(metrics):
        raise UsageError(f"--lower-is-better names {name!r}, which is not a --metric.")
    return metrics


def _check_names(options: dict[str, Any], systems: list[str]) -> None:
    """Refuse a setting for a name that nothing has."""
    behind = [name for name, _ in options["before"]]
    known = {*systems, *(name for name, _ in options["metric"])}
    known |= {normaliser_name(it, behind[: at + 1].count(it)) for at, it in enumerate(behind)}
    for name in {name for name, _ in options["depends"]} - known:
        raise UsageError(f"--depends names {name!r}, which is not one of the systems to run.")
    for option in (it for it in _SETTINGS if (it.metavar or "").startswith("[NAME=]")):
        for name in {text.rpartition("=")[0] for text in options[option.name]} - {"", *systems}:
            raise UsageError(f"{option.flag} names {name!r}, which is not one of the systems.")


def _depends(name: str, options: dict[str, Any]) -> list[str]:
    return [path for owner, path in options["depends"] if owner == name]


def _given(options: dict[str, Any], wanted: Sequence[Option]) -> dict[str, Any]:
    found = among(options, *(option.name for option in wanted))
    return {name: it for name, it in found.items() if it is not None and it not in ((), [])}
