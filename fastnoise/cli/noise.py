"""fastnoise noise: one noisy line for each input line."""

from typing import Any

import click

from fastnoise.augment.files import Job
from fastnoise.augment.loop import Copies, make_noisers
from fastnoise.cli import options as shared
from fastnoise.cli.command import Command
from fastnoise.cli.declare import value
from fastnoise.cli.progress import progress_bar
from fastnoise.cli.summary import print_summary


@click.command(cls=Command, short_help="Add noise to each line: one line in, one line out.")
@click.argument("inputs", metavar="[INPUT]...", nargs=-1)
@value("-o --output", "PATH", "The file to write; - for stdout.", default="-")
@shared.noise(by_language=True)
@shared.corpus
@shared.output
def command(inputs: tuple[str, ...], noise: dict[str, Any], quiet: bool, **options: Any) -> None:
    """Add noise to each line of each INPUT in turn, or of stdin.

    Files may be compressed (.gz, .zst, .xz, .bz2). In a TSV, only one column changes, and in
    JSON Lines, CSV or Parquet only the --field.

    \b
    fastnoise noise corpus.lv --lang lv --types latinize,confuse-letters -o noisy.lv
    """
    job = Job(inputs or "-", options["output"], Copies(False, 1), options | {"concat": True})
    noisers = make_noisers(job.corpus, noise)
    with progress_bar("Adding noise", job.corpus.size) as advance:
        summary = job.run(noisers, advance)
    print_summary(summary, quiet)
