"""fastnoise fit: a noise type learnt from real text."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import click

from fastnoise.cli import options as shared
from fastnoise.cli.command import Command
from fastnoise.cli.declare import number, value, values
from fastnoise.cli.progress import step_progress
from fastnoise.corpus import Options, open_texts
from fastnoise.corpus.io.output import check_outputs
from fastnoise.corpus.opening import open_unrelated
from fastnoise.errors import UsageError, printable

if TYPE_CHECKING:
    from fastnoise.fitting.fit import Fit
    from fastnoise.fitting.guessing.guesses import Guesses
    from fastnoise.fitting.reading import Text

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
@value("-o --output", "PATH", "The rules file to write (.toml).", required=True)
@shared.lang
@value("--clean", "CORPUS", "Clean text in the same language, used to guess the corrections.")
@value("--lexicon", "PATH", "With --clean: more known words, from a word list or 'wordfreq'.")
@value("--guesses", "PATH", "With --clean: write the guessed corrections as a TSV.")
@value("--corrections", "PATH", "With --clean: a TSV of noisy lines and their true corrections.")
@number("--min-count", "Store only words that occur in at least N different lines.", 2)
@values("--protect", "REGEX", "Ignore the spans that match this pattern.")
@value("--terms", "FILE", "Ignore the terms in this glossary (one per line).")
@shared.tokenized
@value("--seed", "N", "The random seed.", default=1)
@shared.field
@shared.other_field("corrected")
@shared.other_field("clean")
@number("--column", "With --clean: the TSV column of NOISY.  [default: 1 in a TSV]", least=0)
@number("--clean-column", "The TSV column of the --clean corpus.  [default: 1 in a TSV]", least=0)
@shared.format
@shared.quiet
def command(
    noisy: str, corrected: str | None, output: str, guesses: str | None, quiet: bool, **options: Any
) -> None:
    """Learn how people mistype from the lines of NOISY, and write it as a rules file.

    Give the corrected lines in CORRECTED, or have them guessed with --clean. NOISY may also hold
    both, as a TSV or an M2 file. Without corrections, only line-level habits such as missing
    capitals are learnt.

    \b
    fastnoise fit log.lv --clean corpus.lv --lexicon wordfreq --lang lv -o users.toml
    fastnoise fit typed.lv corrected.lv --lang lv -o users.toml
    fastnoise noise corpus.lv --lang lv --types users.toml
    """
    from fastnoise.fitting.fit import fit
    from fastnoise.noise.languages import load_language
    from fastnoise.noise.rules import check_rules_path

    language = load_language(options.pop("lang"))
    named = map(options.get, ("clean", "lexicon", "corrections", "terms"))
    inputs = [noisy, *filter(None, [corrected, *named]), *language.files]
    check_rules_path(output, inputs)
    check_outputs(list(filter(None, [output, guesses])), inputs)
    other, own = options.pop("corrected_field"), Options.among(options)
    of_clean = Options(field=options.pop("clean_field"), column=options.pop("clean_column"))
    if options["clean"] is None:
        if any(it is not None for it in (guesses, own.column, of_clean.field, of_clean.column)):
            raise UsageError("--guesses, --column, --clean-field and --clean-column need --clean.")
        texts = [(noisy, None), *([(corrected or noisy, other)] if corrected or other else [])]
        first, *others = open_texts(texts, own)
        second: Text | None = others[0] if others else None
    else:
        first, options["clean"] = open_unrelated([(noisy, own), (options["clean"], of_clean)])
        second = corrected or other  # fit() rejects this together with --clean
    options = {name: it for name, it in options.items() if name not in Options._fields}
    with step_progress() as progress:
        found = fit(first, second, lang=language, progress=progress, **options)
    found.rules.save(output)
    if guesses and found.guesses:
        found.guesses.save(guesses)
    if not quiet:
        click.echo(printable("\n".join(_describe(found))), err="-" in (output, guesses))
        click.echo(printable(f"\nWrote {output}. Use it with --types {output}"), err=True)


def _describe(found: Fit) -> Iterator[str]:
    if found.guesses:
        yield from _describe_guesses(found, found.guesses)
        return
    reason = "too long, or too different from the correction" if found.corrected else "no words"
    left_out = f" Left out: {found.left_out:,} ({reason})." if found.left_out else ""
    yield f"Learnt from {found.lines:,} {'pairs' if found.corrected else 'lines'}.{left_out}"
    yield _describe_habits(found)
    if not found.corrected:
        yield (
            "Without corrections, fit could not learn typos, misspellings, short forms or "
            "punctuation\ninside a line. Add --clean with any clean text to guess the corrections."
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


def _describe_habits(found: Fit) -> str:
    habits = [f"{_HABITS[name]} {share:.1%}" for name, share in found.habits.items()]
    return f"Habits, as shares of the lines where each is possible: {', '.join(habits) or 'none'}."


def _describe_guesses(found: Fit, guesses: Guesses) -> Iterator[str]:
    yield (
        f"Guessed the corrections of {len(guesses.pairs):,} lines. {guesses.noisy_lines:.0%} of "
        f"them seem to have errors,\nabout {100 * guesses.errors_a_word:.1f} in 100 words."
    )
    if found.left_out:
        yield f"Left out of --corrections: {found.left_out:,} (too different from the correction)."
    yield _describe_habits(found)
    yield "\nThe commonest errors, as typed -> as guessed:\n"
    for kind, times, examples in guesses.errors:
        shown = "  |  ".join(f"{typed:.30} -> {guess:.30}" for typed, guess in examples)
        yield f"  {times:>7,}  {kind:<29} {shown}"
    yield (
        "\nThese are guesses, and many are wrong. For better rules, write them out with --guesses,"
        "\ncorrect a few hundred, and fit again with those as --corrections."
    )
