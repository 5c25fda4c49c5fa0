"""fastnoise stream: shuffled epochs for a trainer's stdin."""

from typing import Any

import click

from fastnoise.augment.files import check_paths
from fastnoise.augment.lexicons import counted_noisers
from fastnoise.augment.statistics import write_summary
from fastnoise.augment.stream import BUFFER_MB, MOST_BUFFER_MB, Feeder, Stream
from fastnoise.cli import options as shared
from fastnoise.cli.command import Command
from fastnoise.cli.declare import flag, number, value
from fastnoise.cli.progress import progress_bar
from fastnoise.cli.summary import print_summary
from fastnoise.corpus import Options, open_corpus
from fastnoise.corpus.io.output import open_outputs

_SHARE = click.FloatRange(0, 1)
_BUFFER = "The size of the shuffle buffer. Changing it changes the order."


def _epochs(_context: click.Context, _option: click.Parameter, given: str) -> int | None:
    if given.lower() == "endless":
        return None
    if not given.isdecimal() or not int(given):
        raise click.BadParameter(f"expected a positive number or 'endless', not {given!r}.")
    return int(given)


@click.command(cls=Command, short_help="Feed a trainer shuffled epochs, with fresh noise in each.")
@shared.inputs
@value("--epochs", "N|endless", "Epochs to write, from --epoch.", default="1", callback=_epochs)
@value("--noisy-share", "S", "The share of lines that are noisy, 0 to 1.", default=0.5, type=_SHARE)
@number("--start", "Skip this many output lines, to resume training.", 0, least=0, metavar="LINES")
@number("--buffer buffer_mb", _BUFFER, BUFFER_MB, most=MOST_BUFFER_MB, metavar="MB")
@flag("--no-shuffle", "Keep the order of the corpus.")
@shared.noise(by_language=True)
@shared.min_count
@shared.concat
@shared.corpus
def command(inputs: tuple[str, ...], min_count: int, quiet: bool, **options: Any) -> None:
    """Write the pairs of SOURCE and TARGET, or of one TSV, and their noisy copies to stdout.

    The output is TSV, or with --field the input's records. Each epoch has a new order and new
    noise, both fixed by --seed. Without --lexicon, the words of SOURCE are counted first.

    \b
    fastnoise stream corpus.lv corpus.en --lang lv --epochs endless | your-trainer
    """
    noise, stats, no_shuffle = map(options.pop, ("noise", "stats", "no_shuffle"))
    corpus = open_corpus(inputs, Options.among(options))
    corpus.check_outputs(["-"])
    check_paths(["-"], None, stats, [*corpus.files, *shared.files_among(noise)])
    noiser = counted_noisers(corpus, noise, min_count, options["workers"], progress_bar)
    with open_outputs(["-", *filter(None, [stats])], noiser.files) as (out, *reports):
        with Feeder(Stream(noiser, corpus, shuffle=not no_shuffle, **options)) as feeder:
            with progress_bar("Checking", corpus.size) as advance:
                feeder.scan(advance)
            try:
                for block in feeder.blocks():
                    out.write(block)
            except BrokenPipeError:  # the usual end of an endless stream, so still write --stats
                quiet = True
            summary = feeder.summary()
        for report in reports:
            write_summary(report, summary)
    if summary["lines_in"]:
        print_summary(summary, quiet)
    else:
        click.echo("Warning: --start is past the last epoch, so no line was written.", err=True)
