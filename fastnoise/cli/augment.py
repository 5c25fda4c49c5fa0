"""fastnoise augment: a corpus with its noisy copy."""

from typing import Any

import click

from fastnoise.augment.files import augment_files
from fastnoise.augment.layout import MOST_COPIES, make_layout
from fastnoise.cli.options import Noise, file_options, min_count_option, noise_options
from fastnoise.cli.progress import progress_bar
from fastnoise.cli.summary import print_summary
from fastnoise.corpus.output import check_outputs
from fastnoise.corpus.source import Source, total_size


@click.command("augment", short_help="Write a parallel corpus along with a noisy copy.")
@click.argument("source")
@click.argument("target", required=False)
@click.option(
    "-o",
    "--output",
    "outputs",
    multiple=True,
    required=True,
    metavar="PATH",
    help="Once for a TSV (- for stdout), or twice for a source and a target.",
)
@click.option(
    "--copies",
    type=click.IntRange(1, MOST_COPIES),
    default=1,
    show_default=True,
    metavar="N",
    help="Noisy copies of each pair.",
)
@noise_options()
@min_count_option
@file_options
def command(
    source: str,
    target: str | None,
    outputs: tuple[str, ...],
    noise: Noise,
    min_count: int,
    quiet: bool,
    **options: Any,
) -> None:
    """Write each pair of SOURCE and TARGET, or of one TSV, and then its noisy copies.

    The target side never changes. Without --lexicon, the words of SOURCE are counted first.
    Files may be compressed (.gz, .zst, .xz, .bz2).
    """
    inputs = [source] if target is None else [source, target]
    shape = {name: options[name] for name in ("copies", "column", "alignments", "bad_lines")}
    layout = make_layout(len(inputs), len(outputs), clean=True, **shape)
    extras = filter(None, [options["edits"], options["stats"]])
    check_outputs([*outputs, *extras], [*inputs, *noise.files])
    noiser = noise.counting_noiser(
        [source], layout.column, min_count, layout.bad_lines, options["workers"]
    )
    with progress_bar("Augmenting", total_size([Source(path) for path in inputs])) as advance:
        summary = augment_files(noiser, inputs, outputs, progress=advance, **options)
    print_summary(summary, quiet)
