"""fastnoise languages: what each language supports."""

import textwrap
from collections.abc import Sequence

import click

from fastnoise.cli.command import Command
from fastnoise.cli.declare import value
from fastnoise.errors import UsageError
from fastnoise.noise.languages import Language, keyboard_names, language_codes, load_language
from fastnoise.noise.languages.respellings import Respelling
from fastnoise.noise.languages.spelling import CASES
from fastnoise.noise.types import SETS, supported_types

_MOST_SHOWN = 100


@click.command(cls=Command, short_help="List the languages, their keyboards and noise types.")
@click.argument("lang", required=False)
@value("--keyboard", "NAME|FILE", "Show LANG with another layout.")
def command(lang: str | None, keyboard: str | None) -> None:
    """List the languages and the noise types that each lacks, or describe LANG.

    LANG is a language code, or your own .toml file, which is also validated.
    """
    if lang is not None:
        click.echo(_describe(load_language(lang, keyboard)))
    elif keyboard is not None:
        raise UsageError(
            "--keyboard needs a language, as in: fastnoise languages cs --keyboard us."
        )
    else:
        click.echo(_overview())


def _overview() -> str:
    languages = [load_language(code) for code in language_codes()]
    supported = [supported_types(language) for language in languages]
    every = SETS["extended"]
    usual = {*every, "remove-apostrophes"}
    lines = [f"{'Code':<10}{'Language':<28}{'Keyboard':<18}Noise types"]
    for language, types in zip(languages, supported, strict=True):
        lacking = ", ".join(name for name in every if name not in types)
        lines.append(
            f"{language.code:<10}{language.name:<27} {language.keyboard or '-':<17} "
            + (f"all but {lacking}" if lacking else "all")
            + "".join(f"; also {name}" for name in types if name not in usual)
            + ("" if language.alphabet else " (no alphabet is known)")
        )
    return "\n".join([*lines, "", _field("Keyboards", ", ".join(keyboard_names()))])


def _describe(language: Language) -> str:
    def pairs(table: dict[str, str]) -> str:
        return " ".join(f"{letter}:{value}" for letter, value in table.items())

    def respellings(rows: Sequence[Respelling]) -> str:
        more = f" and {len(rows) - _MOST_SHOWN:,} more" if len(rows) > _MOST_SHOWN else ""
        return " ".join(f"{row.letters}:{row.new}" for row in rows[:_MOST_SHOWN]) + more

    fields = {
        "Language": f"{language.name} ({language.code}, hash {language.digest})",
        "Alphabet": " ".join(language.alphabet),
        "Plain": pairs(language.plain),
        "Phonetic": pairs(language.phonetic),
        "Comma": language.comma,
        "Marks": "  ".join(f'"{pattern}"' for pattern in language.marks),
        **{
            case.title(): rules
            for case in CASES
            if (rules := pairs({p: s for each, p, s in language.case_rules if each == case}))
        },
        "Sound-alike": respellings(language.sound_alikes),
        "In Latin": respellings(language.transliteration),
        "Keyboard": language.keyboard or "",
        "Neighbours": pairs(language.neighbours),
        "Types": ", ".join(supported_types(language)),
    }
    return "\n".join(_field(name, value or "none") for name, value in fields.items())


def _field(name: str, value: str) -> str:
    return textwrap.fill(
        value, 100, initial_indent=f"{name:<12}", subsequent_indent=" " * 12, break_on_hyphens=False
    )
