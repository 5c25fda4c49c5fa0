"""fastnoise augment: a corpus with its noisy copy."""

from typing import TYPE_CHECKING, Any

import click

from fastnoise.augment.choice import FIELD_OPTIONS, corpus_of
from fastnoise.augment.files import augment_files, check_paths
from fastnoise.augment.layout import MOST_COPIES, make_layout
from fastnoise.cli.help import Grouped
from fastnoise.cli.options import Noise, file_options, min_count_option, noise_options
from fastnoise.cli.progress import progress_bar
from fastnoise.cli.sharding import shard_options
from fastnoise.cli.summary import print_summary
from fastnoise.corpus.io.source import Source, total_size
from fastnoise.errors import UsageError

if TYPE_CHECKING:
    from fastnoise.shards import Sharding


@click.command(
    "augment", cls=Grouped, short_help="Write a parallel corpus along with a noisy copy."
)
@click.argument("source")
@click.argument("target", required=False)
@click.option(
    "-o",
    "--output",
    "outputs",
    multiple=True,
    required=True,
    metavar="PATH",
    help="Once for a TSV (- for stdout), or twice for a source and a target. "
    "With shards, the folder.",
)
@click.option(
    "--copies",
    type=click.IntRange(1, MOST_COPIES),
    default=1,
    show_default=True,
    metavar="N",
    help="Noisy copies of each pair.",
)
@noise_options(records=True)
@min_count_option
@file_options
@click.option(
    "--shard-suffix",
    "suffixes",
    multiple=True,
    metavar="SUFFIX",
    help="How shard files end: once for a TSV, twice for two files, as in .lv.zst.  "
    "[default: .tsv, or that of the records]",
)
@shard_options
def command(
    source: str,
    target: str | None,
    outputs: tuple[str, ...],
    noise: Noise,
    min_count: int,
    quiet: bool,
    suffixes: tuple[str, ...],
    sharding: "Sharding | None",
    **options: Any,
) -> None:
    """Write each pair of SOURCE and TARGET, or of one TSV, and then its noisy copies.

    The target side never changes. Without --lexicon, the words of SOURCE are counted first.
    Files may be compressed (.gz, .zst, .xz, .bz2). For JSON Lines, CSV or Parquet, give --field.

    \b
    fastnoise augment corpus.lv corpus.en --lang lv -o train.lv -o train.en
    """
    inputs = [source] if target is None else [source, target]
    if sharding:
        from fastnoise.shards import augment_in_shards

        if outputs[1:]:
            raise UsageError(
                "With shards, give -o once, for the folder; "
                "for two files, give --shard-suffix twice."
            )
        if options.pop("compression_level") is not None:
            raise UsageError("Shards are compressed for speed; leave out --compression-level.")
        options |= {"suffixes": suffixes, "min_count": min_count}
        summary = augment_in_shards(noise.arguments, inputs, outputs[0], sharding, **options)
    elif suffixes:
        raise UsageError("--shard-suffix needs --shards N.")
    else:
        # Wrong options must not wait for the words to be counted.
        shape = {name: options[name] for name in ("copies", "column", "alignments", "bad_lines")}
        layout = make_layout(len(inputs), len(outputs), clean=True, **shape)
        edits, stats, level = (options[name] for name in ("edits", "stats", "compression_level"))
        corpus = corpus_of(inputs, layout, **{name: options[name] for name in FIELD_OPTIONS})
        check_name = corpus.check_output if corpus else None
        check_paths(inputs, outputs, edits, stats, level, noise.files, check_name)
        noiser = noise.counting_noiser(source, corpus, layout, min_count, options["workers"])
        with progress_bar("Augmenting", total_size([Source(path) for path in inputs])) as advance:
            summary = augment_files(noiser, inputs, outputs, progress=advance, **options)
    print_summary(summary, quiet)
