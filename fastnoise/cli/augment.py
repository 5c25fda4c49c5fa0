"""fastnoise augment: a corpus with its noisy copy."""

from collections.abc import Sequence
from typing import Any

import click

from fastnoise.augment.files import Job
from fastnoise.augment.lexicons import counted_noisers
from fastnoise.augment.loop import MOST_COPIES, Copies
from fastnoise.cli import options as shared
from fastnoise.cli.command import Command
from fastnoise.cli.declare import number, values
from fastnoise.cli.progress import progress_bar
from fastnoise.cli.sharding import shard_options
from fastnoise.cli.summary import print_summary
from fastnoise.errors import UsageError

_OUTPUT = "Give once for a TSV (- for stdout), twice for source and target. With shards, a folder."
_SUFFIX = "Shard file suffix, such as .lv.zst; twice for source and target.  [default: by format]"


@click.command(cls=Command, short_help="Write a parallel corpus along with a noisy copy.")
@shared.inputs
@values("-o --output outputs", "PATH", _OUTPUT, required=True)
@number("--copies", "Noisy copies of each pair.", 1, most=MOST_COPIES)
@shared.noise(by_language=True)
@shared.min_count
@shared.concat
@shared.corpus
@shared.output
@values("--shard-suffix suffixes", "SUFFIX", _SUFFIX)
@shard_options
def command(inputs: Sequence[str], outputs: Sequence[str], quiet: bool, **options: Any) -> None:
    """Write each pair of SOURCE and TARGET, or of one TSV, and then its noisy copies.

    The target side never changes. Without --lexicon, the words of SOURCE are counted first.
    Files may be compressed (.gz, .zst, .xz, .bz2). For JSON Lines, CSV or Parquet, give --field;
    several such files, or a folder, are one corpus.

    \b
    fastnoise augment corpus.lv corpus.en --lang lv -o train.lv -o train.en
    """
    noise, sharding = options.pop("noise"), options.pop("sharding")
    if sharding:
        from fastnoise.shards import augment_in_shards

        if outputs[1:]:
            raise UsageError(
                "With shards, give -o once, for the folder; "
                "for two files, give --shard-suffix twice."
            )
        if options.pop("compression_level") is not None:
            raise UsageError("Shards always use fast compression; omit --compression-level.")
        summary = augment_in_shards(noise, inputs, outputs[0], sharding, **options)
    elif options["suffixes"]:
        raise UsageError("--shard-suffix needs --shards N.")
    else:
        job = Job(inputs, outputs, Copies(True, options["copies"]), options)
        job.check_paths(shared.files_among(noise))
        counting = (options["min_count"], options["workers"], progress_bar)
        noisers = counted_noisers(job.corpus, noise, *counting)
        with progress_bar("Augmenting", job.corpus.size) as advance:
            summary = job.run(noisers, advance)
    print_summary(summary, quiet)
