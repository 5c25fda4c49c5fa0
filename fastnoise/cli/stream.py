"""fastnoise stream: shuffled epochs for a trainer's stdin."""

from typing import Any

import click

from fastnoise.augment.choice import FIELD_OPTIONS, corpus_of
from fastnoise.augment.files import check_paths
from fastnoise.augment.layout import make_layout
from fastnoise.augment.statistics import write_summary
from fastnoise.augment.stream import BUFFER_MB, MOST_BUFFER_MB, Feeder, Stream
from fastnoise.cli.help import Grouped
from fastnoise.cli.options import (
    Noise,
    alignments_option,
    bad_lines_option,
    column_option,
    min_count_option,
    noise_options,
    quiet_option,
    record_options,
    stats_option,
    workers_option,
)
from fastnoise.cli.progress import progress_bar
from fastnoise.cli.summary import print_summary
from fastnoise.corpus.io.output import open_outputs
from fastnoise.corpus.io.source import Source, total_size


def _epochs(_context: click.Context, _option: click.Parameter, given: str) -> int | None:
    if given.lower() == "endless":
        return None
    if not given.isdecimal() or not int(given):
        raise click.BadParameter(f"give a number from 1, or endless, not {given!r}.")
    return int(given)


@click.command(
    "stream", cls=Grouped, short_help="Feed a trainer shuffled epochs, with fresh noise in each."
)
@click.argument("source")
@click.argument("target", required=False)
@click.option(
    "--epochs",
    default="1",
    show_default=True,
    callback=_epochs,
    metavar="N|endless",
    help="Passes over the corpus, numbered from --epoch.",
)
@click.option(
    "--noisy-share",
    type=click.FloatRange(0, 1),
    default=0.5,
    show_default=True,
    metavar="S",
    help="The share of the lines that are noisy copies.",
)
@click.option(
    "--start",
    type=click.IntRange(min=0),
    default=0,
    metavar="LINES",
    help="Leave out this many lines, to resume a training.",
)
@click.option(
    "--buffer",
    "buffer_mb",
    type=click.IntRange(1, MOST_BUFFER_MB),
    default=BUFFER_MB,
    show_default=True,
    metavar="MB",
    help="Memory for the shuffle. Another size gives another order.",
)
@click.option("--no-shuffle", is_flag=True, help="Keep the order of the corpus.")
@noise_options(records=True)
@min_count_option
@record_options
@column_option
@alignments_option
@bad_lines_option
@stats_option
@workers_option
@quiet_option
def command(
    source: str,
    target: str | None,
    noise: Noise,
    min_count: int,
    no_shuffle: bool,
    stats: str | None,
    quiet: bool,
    **options: Any,
) -> None:
    """Write the pairs of SOURCE and TARGET, or of one TSV, and their noisy copies to stdout.

    The output is TSV, or with --field the input's records. Each epoch has a new order and new
    noise, both fixed by --seed. Without --lexicon, the words of SOURCE are counted first.

    \b
    fastnoise stream corpus.lv corpus.en --lang lv --epochs endless | your-trainer
    """
    inputs = [source] if target is None else [source, target]
    shape = {name: options[name] for name in ("column", "alignments", "bad_lines")}
    layout = make_layout(len(inputs), 1, clean=True, **shape)
    check_paths(inputs, ["-"], None, stats, None, noise.files)
    corpus = corpus_of(inputs, layout, **{name: options[name] for name in FIELD_OPTIONS})
    noiser = noise.counting_noiser(source, corpus, layout, min_count, options["workers"])
    with open_outputs(["-", *filter(None, [stats])], noiser._files) as (out, *reports):
        with Feeder(Stream(noiser, inputs, shuffle=not no_shuffle, **options)) as feeder:
            with progress_bar("Checking", total_size([Source(path) for path in inputs])) as advance:
                feeder.scan(advance)
            try:
                for block in feeder.blocks():
                    out.write(block)
            except BrokenPipeError:  # the usual end of an endless stream, so --stats is still due
                quiet = True
            summary = feeder.summary()
        for report in reports:
            write_summary(report, summary)
    if summary["lines_in"]:
        print_summary(summary, quiet)
    else:
        click.echo("Warning: --start is past the last epoch, so no line was written.", err=True)
