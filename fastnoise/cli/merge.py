"""fastnoise merge: the shards of a folder, checked and joined."""

from pathlib import Path
from typing import Any

import click

from fastnoise.cli.options import quiet_option, stats_option, workers_option
from fastnoise.cli.progress import progress_bar
from fastnoise.cli.summary import print_count, print_summary
from fastnoise.metrics.ter_files import describe
from fastnoise.shards import merge_shards


@click.command("merge", short_help="Check and join the shards of a folder.")
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@click.option(
    "-o",
    "--output",
    "outputs",
    multiple=True,
    required=True,
    metavar="PATH",
    help="Write here; - for stdout. Twice if a shard has a source and a target file.",
)
@click.option("--edits", metavar="PATH", help="Join the edit logs of augment.")
@stats_option
@click.option(
    "--min-count",
    type=click.IntRange(min=1),
    metavar="N",
    help="For a lexicon: another threshold than its shards were given.",
)
@workers_option
@quiet_option
def command(folder: Path, outputs: tuple[str, ...], quiet: bool, **options: Any) -> None:
    """Write what augment, lexicon or ter would have written without the shards in DIR.

    Every checksum is checked. The output is compressed as its suffix says.
    """
    made_by, summary = merge_shards(folder, outputs, bar=progress_bar, **options)
    if made_by == "augment":
        print_summary(summary, quiet)
    elif made_by == "lexicon" and not quiet:
        print_count(**summary)
    elif made_by == "ter" and summary["sentence"] and not quiet:
        click.echo(describe(summary, as_json=False), err=True, nl=False)
