"""fastnoise merge: the shards of a folder, checked and joined."""

from typing import Any

import click

from fastnoise.cli import options as shared
from fastnoise.cli.command import Command
from fastnoise.cli.declare import number, value, values
from fastnoise.cli.progress import progress_bar
from fastnoise.cli.summary import print_count, print_summary
from fastnoise.metrics.ter_files import describe
from fastnoise.shards import merge_shards


@click.command(cls=Command, short_help="Check and join the shards of a folder.")
@click.argument("folder", metavar="DIR")
@values(
    "-o --output outputs",
    "PATH",
    "A file, or - for stdout; twice for source and target.",
    required=True,
)
@value("--edits", "PATH", "Also merge the shards' edit logs into this file (augment only).")
@shared.stats
@number("--min-count", "For a lexicon: override the --min-count that the shards were made with.")
@shared.workers
@shared.quiet
def command(folder: str, outputs: tuple[str, ...], quiet: bool, **options: Any) -> None:
    """Merge the shards in DIR into the output of an unsharded augment, lexicon or ter run.

    All checksums are verified. The output's suffix selects its compression.
    """
    made_by, summary = merge_shards(folder, outputs, bar=progress_bar, **options)
    if made_by == "augment":
        print_summary(summary, quiet)
    elif made_by == "lexicon" and not quiet:
        print_count(**summary)
    elif made_by == "ter" and summary["sentence"] and not quiet:
        click.echo(describe(summary, as_json=False), err=True, nl=False)
