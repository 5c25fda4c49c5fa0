"""fastnoise ter: the translation edit rate of files."""

from typing import Any

import click

from fastnoise.cli import options as shared
from fastnoise.cli.command import Command
from fastnoise.cli.declare import flag, value
from fastnoise.cli.progress import progress_bar
from fastnoise.cli.sharding import shard_options
from fastnoise.corpus import Options as Reading
from fastnoise.errors import printable
from fastnoise.metrics.ter_files import Scoring, describe, open_pairs, write_scores


@click.command(cls=Command, short_help="Score translations by translation edit rate.")
@click.argument("hypothesis", metavar="HYP")
@click.argument("references", metavar="REF...", nargs=-1, required=True)
@flag("--sentence", "Print edits, reference length and score for each line, separated by tabs.")
@flag("--json as_json", "Print JSON, one object per line.")
@flag("--breakdown", "Add insertions, deletions, substitutions and shifts.")
@value(
    "-o --output", "PATH", "The file to write; - for stdout. With shards, a folder.", default="-"
)
@flag("--case-sensitive", "Do not lower-case.")
@flag("--normalized", "Split punctuation from words, as tercom does.")
@flag("--no-punct", 'Remove . , ? : ; ! " ( and ).')
@flag("--asian-support", "Extend --normalized and --no-punct to Chinese and Japanese text.")
@shared.field
@shared.other_field("reference")
@shared.format
@shared.file_list
@shared.workers
@shard_options
def command(hypothesis: str, references: tuple[str, ...], output: str, **options: Any) -> None:
    """Score the translations in HYP against one or more references, line by line.

    TER is the number of word edits per 100 reference words, so lower is better. The edit
    counts are sacreBLEU's. Files may be compressed, and one may be - for stdin.

    \b
    fastnoise ter system.en reference.en
    """
    sentence, reading = options["sentence"], Reading.among(options)
    if sharding := options.pop("sharding"):
        from fastnoise.shards import ter_in_shards

        del options["file_list"]
        if summary := ter_in_shards(hypothesis, references, output, sharding, **options):
            click.echo(
                describe(summary, options["as_json"] and not sentence), err=sentence, nl=False
            )
    else:
        corpus = open_pairs(hypothesis, references, reading, options["reference_field"])
        scoring = Scoring.among(options)
        with progress_bar("Scoring", corpus.size) as advance:
            summary = write_scores(corpus, output, scoring, options["workers"], advance)
        if sentence:
            click.echo(describe(summary, as_json=False), err=True, nl=False)
    roles = [f"hypothesis: {hypothesis}", *(f"reference: {each}" for each in references)]
    click.echo(printable("\n".join(roles)), err=True)
