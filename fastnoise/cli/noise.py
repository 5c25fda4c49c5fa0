"""fastnoise noise: a filter."""

from typing import Any

import click

from fastnoise.augment.files import noise_file
from fastnoise.cli.help import Grouped
from fastnoise.cli.options import Noise, file_options, noise_options
from fastnoise.cli.progress import progress_bar
from fastnoise.cli.summary import print_summary
from fastnoise.corpus.io.source import Source


@click.command(
    "noise", cls=Grouped, short_help="Add noise to each line: one line in, one line out."
)
@click.argument("source", metavar="[INPUT]", default="-")
@click.option("-o", "--output", default="-", metavar="PATH", help="Write here, not to stdout.")
@noise_options(records=True)
@file_options
def command(source: str, output: str, noise: Noise, quiet: bool, **options: Any) -> None:
    """Add noise to each line of INPUT, or of stdin.

    Files may be compressed (.gz, .zst, .xz, .bz2). In a TSV, only one column changes, and in
    JSON Lines, CSV or Parquet only the --field.

    \b
    fastnoise noise corpus.lv --lang lv --types latinize,confuse-letters -o noisy.lv
    """
    noiser = noise.noisers()
    with progress_bar("Adding noise", Source(source).size) as advance:
        summary = noise_file(noiser, source, output, progress=advance, **options)
    print_summary(summary, quiet)
