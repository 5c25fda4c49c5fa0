"""fastnoise show: each noise type on one sentence."""

import sys
import warnings
from collections.abc import Sequence
from typing import Any

import click

from fastnoise.cli import options as shared
from fastnoise.cli.command import Command
from fastnoise.errors import UsageError, printable
from fastnoise.noise.languages import load_language
from fastnoise.noise.noiser import Edit, Noiser
from fastnoise.noise.types import SETS, SUBSTITUTE, parse_types, supported_types

_EVERY_TYPE = "every type"


@click.command(cls=Command, short_help="Show each noise type on one sentence.")
@click.argument("text")
@shared.noise(types=_EVERY_TYPE)
def command(text: str, noise: dict[str, Any]) -> None:
    """Show what each noise type does to TEXT. Another --seed gives other edits."""
    if not text.strip() or "\n" in text:
        raise UsageError("Give one line of text to show the noise on.")
    if noise["types"] == _EVERY_TYPE:
        own = supported_types(load_language(noise["lang"], noise["keyboard"]))
        noise["types"] = ["extended", *(name for name in own if name not in SETS["extended"])]
    with warnings.catch_warnings(action="ignore"):  # the rows show the skipped types
        noiser = Noiser(**noise)
    choice = parse_types(noise["types"])
    names = choice.weights | choice.habits
    width = max(map(len, names)) + 2
    for name in names:
        if name in noiser.mix or name in noiser.settings.always:
            rate = noise["rate"] if name in noiser.settings.word_types else None
            row = _highlight(text, noiser.replace(types=name, rate=rate).edits(text))
        else:
            row = _note("needs --lexicon" if name == SUBSTITUTE else "not in this language")
        click.echo(f"{name:<{width}}{row}")


def _highlight(text: str, edits: Sequence[Edit]) -> str:
    """On a terminal, strike out deletions and colour new text. Elsewhere, list the edits."""
    coloured = sys.stdout.isatty()
    pieces, done = [], 0
    for edit in edits:
        after = printable(edit.after)
        if coloured and after:
            after = click.style(after, fg="green", bold=True, underline=True)
        elif coloured:
            after = click.style(printable(edit.before), fg="red", strikethrough=True)
        pieces += [printable(text[done : edit.offset]), after]
        done = edit.offset + len(edit.before)
    row = "".join([*pieces, printable(text[done:])])
    if not edits:
        return f"{row}  {_note('unchanged')}"
    listed = " ".join(printable(f"[{edit.before}→{edit.after}]") for edit in edits)
    return row if coloured else f"{row}  {listed}"


def _note(text: str) -> str:
    return click.style(f"({text})", dim=True)
