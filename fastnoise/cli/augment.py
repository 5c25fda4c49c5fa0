"""fastnoise augment: a corpus with its noisy copy."""

from collections.abc import Sequence
from typing import Any

import click

from fastnoise.augment.files import augment_files
from fastnoise.augment.layout import MOST_COPIES, make_layout
from fastnoise.cli.options import Noise, file_options, min_count_option, noise_options
from fastnoise.cli.progress import progress_bar
from fastnoise.cli.sharding import Sharding, shard_options
from fastnoise.cli.summary import print_summary
from fastnoise.corpus.output import check_outputs
from fastnoise.corpus.source import Source, total_size
from fastnoise.errors import UsageError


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
@noise_options()
@min_count_option
@file_options
@click.option(
    "--shard-suffix",
    "suffixes",
    multiple=True,
    metavar="SUFFIX",
    help="How shard files end: once for a TSV, twice for two files, as in .lv.zst.  "
    "[default: .tsv]",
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
    sharding: Sharding | None,
    **options: Any,
) -> None:
    """Write each pair of SOURCE and TARGET, or of one TSV, and then its noisy copies.

    The target side never changes. Without --lexicon, the words of SOURCE are counted first.
    Files may be compressed (.gz, .zst, .xz, .bz2).
    """
    inputs = [source] if target is None else [source, target]
    if sharding:
        _in_shards(sharding, inputs, outputs, suffixes, noise, min_count, quiet, **options)
        return
    if suffixes:
        raise UsageError("--shard-suffix needs --shards N.")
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


def _in_shards(
    sharding: Sharding,
    inputs: Sequence[str],
    outputs: Sequence[str],
    suffixes: Sequence[str],
    noise: Noise,
    min_count: int,
    quiet: bool,
    *,
    edits: str | None,
    stats: str | None,
    workers: int | None,
    **shape: Any,
) -> None:
    from fastnoise.cli.merge import finish_augment
    from fastnoise.shards.augment import EDITS, AugmentTask, corpus_suffixes, counted_once, fit
    from fastnoise.shards.manifest import Manifest

    if outputs[1:]:
        raise UsageError(
            "With shards, give -o once, for the folder; for two files, give --shard-suffix twice."
        )
    endings = corpus_suffixes(suffixes, len(inputs))
    layout = make_layout(len(inputs), len(endings), clean=True, **shape)
    folder = sharding.folder(outputs[0], [inputs])
    listed = [path for group in folder.groups for path in group]
    check_outputs(list(filter(None, [edits, stats])), [*inputs, *listed, *noise.files])
    sources = [group[0] for group in folder.groups]

    def make_task(manifest: Manifest | None) -> AugmentTask:
        if noise.arguments["lexicon"] is not None:
            noiser = noise.noiser()
        else:
            noiser = counted_once(
                folder.path / f".lexicon-{min_count}.txt",
                manifest,
                lambda: noise.counting_noiser(
                    sources, layout.column, min_count, layout.bad_lines, workers
                ),
                lambda lexicon: noise.noiser(lexicon=lexicon),
            )
        return AugmentTask(noiser, fit(noiser, layout, sources), endings + [EDITS] * bool(edits))

    shards = sharding.run(folder, make_task, workers, quiet)
    finish_augment(shards, [], edits, stats, workers, quiet)
