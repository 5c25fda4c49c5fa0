"""The options of evaluate that name systems and metrics, and the objects that they stand for."""

from __future__ import annotations

import json
from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

import click

from fastnoise.cli.declare import flag, stacked, value, values
from fastnoise.errors import UsageError

if TYPE_CHECKING:
    from fastnoise.evaluate import Judge
    from fastnoise.evaluate.run import System

KINDS = ("system", "marian", "hf", "chat", "saved")
_NEEDS = {
    "prompt": ("hf", "chat"),
    "beams": ("hf", "marian"),
    "cpu": ("hf", "marian"),
    "chat_option": ("chat",),
    "key_variable": ("chat",),
    "concurrency": ("chat",),
}

Named = Sequence[tuple[str, str]]


def system_kinds() -> list[str]:
    """Return the options that named systems, in order: the first is the baseline."""
    return [name for name in click.get_current_context().meta["given"] if name in KINDS]


def _pairs(_: click.Context, option: click.Parameter, typed: Sequence[str]) -> Named:
    pairs = [text.partition("=")[::2] for text in typed]
    for given, (name, text) in zip(typed, pairs, strict=True):
        if not name or not text or " -" in name:  # as in "translate --beam=4"
            raise click.BadParameter(f"write {option.metavar}, not {given!r}.")
    return pairs


def _saved(_: click.Context, option: click.Parameter, typed: Sequence[Sequence[str]]) -> Any:
    if any(path.startswith("-") and path != "-" for __, *paths in typed for path in paths):
        raise click.BadParameter(f"write three words, {option.metavar}.")
    return typed


_named = partial(values, callback=_pairs)
_SAVED = "A file and its translation, made elsewhere. Repeat the name for more files."
_METRIC = "Reads source, translation and reference between tabs, and writes a number a line."
_PROMPT = "For --chat and --hf: the request, with {text}, {source_lang} and {target_lang}."
_TIMEOUT = "Stop a command that is silent this long, or retry a chat request.  [default: 3600; 300]"

system_options = stacked(
    _named("--system", "NAME=COMMAND", "A shell command that translates stdin, line for line."),
    _named("--marian", "NAME=FOLDER", "A Marian model folder or checkpoint."),
    _named("--hf", "NAME=MODEL", "A transformers model: its name on the hub, or its folder."),
    _named("--chat", "NAME=MODEL@URL", "A model behind an OpenAI-compatible server."),
    values("--saved", "NAME INPUT TRANSLATION", _SAVED, nargs=3, callback=_saved),
    _named("--metric", "NAME=COMMAND", _METRIC),
    values("--lower-is-better", "NAME", "Says so of a --metric."),
    _named("--depends", "NAME=PATH", "Vouch that a system or metric changes only along with PATH."),
    value("--prompt", "TEXT", _PROMPT),
    value("--beams", "N", "The beam size of --hf and --marian.", type=int),
    flag("--cpu", "Keep --hf and --marian off the GPUs."),
    _named("--chat-option", "KEY=JSON", "Goes into each request, as in max_tokens=500."),
    value("--key-variable", "NAME", "Holds the server's key.  [default: OPENAI_API_KEY]"),
    value("--concurrency", "N", "Chat requests at a time.  [default: 4]", type=int),
    value("--timeout", "SECONDS", _TIMEOUT, type=float),
    value("--batch-lines", "N", "Lines for each start of a command.", default=20_000),
)


def read_systems(options: dict[str, Any], lang: str) -> tuple[dict[str, System], dict[str, Judge]]:
    """Return the systems in the order given, and the user's metrics."""
    from fastnoise.evaluate import Judge, Saved

    for name, kinds in _NEEDS.items():
        if options[name] and not any(map(options.get, kinds)):
            raise UsageError(f"--{name.replace('_', '-')} is for --{' and --'.join(kinds)}.")
    given = {kind: iter(options[kind]) for kind in KINDS}
    systems: dict[str, System] = {}
    for kind in system_kinds():
        name, value, *_ = next(given[kind])
        if name in systems and not (kind == "saved" and isinstance(systems[name], Saved)):
            raise UsageError(f"Two systems are named {name!r}; give each its own name.")
        systems[name] = _system(kind, name, value, options, lang)
    metrics = {
        name: Judge(
            command,
            higher_is_better=name not in options["lower_is_better"],
            depends=_depends(name, options),
            **_given(options, "timeout", "batch_lines"),
        )
        for name, command in options["metric"]
    }
    if len(metrics) < len(options["metric"]):
        raise UsageError("Two metrics have one name; give each its own.")
    for name in set(options["lower_is_better"]) - set(metrics):
        raise UsageError(f"--lower-is-better names {name!r}, which is no --metric.")
    for name, _ in options["depends"]:
        if isinstance(systems.get(name), Saved | None) and name not in metrics:
            raise UsageError(f"--depends names {name!r}, which is not one of the systems to run.")
    return systems, metrics


def _system(kind: str, name: str, value: str, options: dict[str, Any], lang: str) -> System:
    from fastnoise.evaluate import Chat, Command, HuggingFace, Marian, Saved

    depends = _depends(name, options)
    asking = {"source_lang": lang, **_given(options, "target_lang", "prompt")}
    if kind == "system":
        return Command(value, depends=depends, **_given(options, "timeout", "batch_lines"))
    if kind == "marian":
        beams = {"beam-size": options["beams"]} if options["beams"] else {}
        return Marian(
            value, options=beams, depends=depends, **_given(options, "cpu", "batch_lines")
        )
    if kind == "hf":
        return HuggingFace(value, depends=depends, **asking, **_given(options, "beams", "cpu"))
    if kind == "saved":
        return Saved(*(saved[1:] for saved in options["saved"] if saved[0] == name))
    model, _, address = value.partition("@http")  # a model's name may have an @ of its own
    if not model or not address:
        raise UsageError("Write --chat NAME=MODEL@URL, as in big=qwen3@http://localhost:8000/v1.")
    return Chat(
        model,
        f"http{address}",
        options={key: _json_or_text(text) for key, text in options["chat_option"]},
        depends=depends,
        **asking,
        **_given(options, "key_variable", "concurrency", "timeout"),
    )


def _depends(name: str, options: dict[str, Any]) -> list[str]:
    return [path for owner, path in options["depends"] if owner == name]


def _given(options: dict[str, Any], *names: str) -> dict[str, Any]:
    return {name: options[name] for name in names if options[name] is not None}


def _json_or_text(text: str) -> object:
    try:
        return json.loads(text)
    except ValueError:
        return text
