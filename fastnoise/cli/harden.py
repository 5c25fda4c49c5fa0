"""fastnoise harden: fine-tune a Hugging Face model to be robust to noise."""

import os
import shlex
from typing import Any

import click

from fastnoise.cli import options as shared
from fastnoise.cli.command import Command
from fastnoise.cli.declare import flag, number, value
from fastnoise.cli.progress import progress_bar, step_progress
from fastnoise.corpus import Corpus, Options, open_corpus
from fastnoise.corpus.opening import open_unrelated
from fastnoise.errors import UsageError, printable, warn
from fastnoise.noise.noiser import Noiser


@click.command(cls=Command, short_help="Make a Hugging Face model robust to noise.")
@click.argument("model")
@click.argument("text")
@click.argument("target", required=False)
@value("-o --output", "DIR", "A new folder for the hardened model.", required=True)
@value("--target-lang", "CODE", "The language that the model translates into.", required=True)
@number("--sentences", "Train on this many lines of TEXT, sampled by the seed.", 10_000)
@number("--epochs", "Passes over the sampled lines, each with fresh noise.", 2)
@number("--batch-size", "Lines for each update.", 16)
@value("--learning-rate", "R", "Relative to each weight matrix's RMS.", default=0.002)
@value("--prompt", "TEXT", "The model's input, with {text}.  [default: that of its family]")
@flag("--cpu", "Do not use the GPU.")
@shared.noise(types="robust")
@shared.min_count
@shared.field
@value("--target-field", "NAME", "The field with human translations, in a file of records.")
@shared.column
@number("--target-column", "The tab-separated column with human translations.")
@shared.format
def command(
    model: str, text: str, target: str | None, output: str, noise: dict[str, Any], **options: Any
) -> None:
    """Train a copy of MODEL to translate noisy lines as it translates clean ones.

    MODEL is an encoder-decoder model: its name on the hub, or its folder. TEXT is clean source
    text. Human translations, in TARGET, are optional. 80% of the lines get noise, unless you give
    --prob. Run the same command again to resume.

    \b
    fastnoise harden google-t5/t5-small text.en --lang en --target-lang fr -o hardened
    """
    from fastnoise.augment.lexicons import counted_noisers
    from fastnoise.hardening.folder import Folder
    from fastnoise.hardening.harden import harden

    Folder(output, model)  # refused before the words of a large text are counted
    source, references = _open(text, target, options)
    noiser = counted_noisers(source, noise, options.pop("min_count"), None, progress_bar)
    assert isinstance(noiser, Noiser)
    lang = noiser.settings.language.name if os.path.isfile(noise["lang"]) else noise["lang"]
    typed = shlex.join(["fastnoise", "harden", *click.get_current_context().meta["arguments"]])
    options |= {"source_lang": lang, "references": references, "command": typed}
    with step_progress() as progress:
        result = harden(model, source, output, noiser, progress=progress, **options)
    click.echo(printable("\n".join(result.describe())))
    compare = shlex.join(["--hf", f"old={model}", "--hf", f"new={output}"])
    message = f"\nWrote {output}. To compare the two on real text: fastnoise evaluate {compare} ..."
    click.echo(printable(message), err=True)


def _open(text: str, target: str | None, options: dict[str, Any]) -> tuple[Corpus, Corpus | None]:
    """Open the source and any references, and pop the reading options from `options`."""
    own = Options(**{name: options.pop(name) for name in ("format", "field", "column")})
    field, column = options.pop("target_field"), options.pop("target_column")
    if target is None and field is None and column is None:
        source = open_corpus(text, own)
        if own.column is None and ".tsv" in text.lower():
            warn("Only the first column is used. For human translations, give --target-column 2.")
        return source, None
    if target is None and (column == (own.column or 1) or (field and field == own.field)):
        raise UsageError("The translations must be in another field or column than the source.")
    if (target or text) == text == "-":
        raise UsageError("A pipe can be read only once; save the parallel text as a file.")
    other = Options(own.format, field, column=column)
    source, references = open_unrelated([(text, own), (target or text, other)])
    return source, references
