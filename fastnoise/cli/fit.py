"""fastnoise fit: a noise type learnt from real text."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import click

from fastnoise.cli import options as shared
from fastnoise.cli.command import Command
from fastnoise.cli.declare import number, value, values
from fastnoise.corpus import Options, open_texts
from fastnoise.errors import printable

if TYPE_CHECKING:
    from fastnoise.fitting.fit import Fit

_HABITS = {
    "lowercase": "no capitals",
    "uppercase": "only capitals",
    "latinize": "no diacritics",
    "phonetic-latinize": "respelt diacritics",
    "remove-final-stop": "no final full stop",
}
_MEASURES = [
    ("dose", "Errors made for each real one", "{:.2f}", "1"),
    ("hit", "Real errors made exactly, in 10 tries", "{:.0f}%", "high"),
    ("js", "Distance in the kinds of error", "{:.2f}", "0"),
    ("line", "Distance in the errors a line", "{:.2f}", "0"),
    ("auc", "How easily a classifier spots it", "{:.2f}", "0.5"),
]


@click.command(cls=Command, short_help="Learn a noise type from your users' real text.")
@click.argument("noisy")
@click.argument("corrected", required=False)
@value("-o --output", "PATH", "The rules file, a .toml.", required=True)
@shared.lang
@number("--min-count", "Leave out of the file every word and form that is seen less often.", 1)
@values("--protect", "REGEX", "Learn nothing from these spans.")
@value("--terms", "FILE", "Learn nothing from these terms: a glossary with one a line.")
@shared.tokenized
@value("--seed", "N", "Fixes the result.", default=1)
@shared.field
@shared.other_field("corrected")
@shared.format
@shared.quiet
def command(noisy: str, corrected: str | None, output: str, quiet: bool, **options: Any) -> None:
    """Learn how people mistype from the lines of NOISY and their corrections in CORRECTED.

    NOISY alone may be a TSV of both, or an M2 file. With no corrections at all, only habits such
    as lost capitals and diacritics are learnt. The rules file can hold words of the text.

    \b
    fastnoise fit typed.lv corrected.lv --lang lv -o users.toml
    fastnoise noise corpus.lv --lang lv --types users.toml
    """
    from fastnoise.fitting.fit import fit
    from fastnoise.noise.languages import load_language
    from fastnoise.noise.rules import check_rules_path

    language = load_language(options.pop("lang"))
    check_rules_path(output, [noisy, *filter(None, [corrected, options["terms"]]), *language.files])
    field, other, format = map(options.pop, ("field", "corrected_field", "format"))
    texts = [(noisy, None), *([(corrected or noisy, other)] if corrected or other else [])]
    first, *second = open_texts(texts, Options(format, field))
    found = fit(first, second[0] if second else None, lang=language, **options)
    found.rules.save(output)
    if not quiet:
        click.echo(printable("\n".join(_describe(found))), err=output == "-")
        click.echo(printable(f"\nWrote {output}. Use it with --types {output}"), err=True)


def _describe(found: Fit) -> Iterator[str]:
    reason = "unlike their corrections, or too long" if found.corrected else "too short or long"
    left_out = f" Left out: {found.left_out:,}, as {reason}." * bool(found.left_out)
    yield f"Learnt from {found.lines:,} {'pairs' if found.corrected else 'lines'}.{left_out}"
    habits = [f"{_HABITS[name]} {share:.1%}" for name, share in found.habits.items()]
    yield f"Habits, as shares of the lines that could show them: {', '.join(habits) or 'none'}."
    if not found.corrected:
        yield (
            "Without corrections it could not learn typos, misspellings, short forms or the "
            "punctuation\ninside a line. Correct 100 lines or more, or add --types paper."
        )
    elif not found.realism:
        yield "There are too few pairs to hold some out and judge the noise."
    else:
        yield f"\nHow real is the noise? Judged on {found.held_out:,} pairs that were held out:\n"
        yield f"  {'':<40}{'these rules':>12}{'paper mix':>11}{'best':>7}"
        for name, label, form, best in _MEASURES:
            rules, paper = (form.format(getattr(it, name)) for it in found.realism.values())
            yield f"  {label:<40}{rules:>12}{paper:>11}{best:>7}"
    for example in found.examples:
        yield f"\n  correct  {example.clean}\n  real     {example.real}\n  made     {example.made}"
