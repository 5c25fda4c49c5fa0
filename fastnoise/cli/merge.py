"""fastnoise merge: the shards of a folder, checked and joined."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import click

from fastnoise.augment.stats import write_summary
from fastnoise.cli.lexicon import write_lexicon
from fastnoise.cli.options import quiet_option, stats_option, workers_option
from fastnoise.cli.progress import progress_bar
from fastnoise.cli.summary import print_summary
from fastnoise.cli.ter import describe
from fastnoise.corpus.output import open_outputs
from fastnoise.corpus.source import Source
from fastnoise.errors import DataError, UsageError
from fastnoise.languages import load_language
from fastnoise.noise.counting import WordCounter
from fastnoise.shards import augment, ter
from fastnoise.shards.manifest import load_manifest
from fastnoise.shards.merge import Finished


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
def command(
    folder: Path,
    outputs: tuple[str, ...],
    edits: str | None,
    stats: str | None,
    min_count: int | None,
    workers: int | None,
    quiet: bool,
) -> None:
    """Write what augment, lexicon or ter would have written without the shards in DIR.

    Every checksum is checked. The output is compressed as its suffix says.
    """
    shards = Finished(folder, load_manifest(folder))
    manifest = shards.manifest
    if min_count and manifest.command != "lexicon":
        raise UsageError("--min-count is for the shards of a lexicon; leave it out.")
    if manifest.command == "augment":
        if len(outputs) != augment.sides(manifest):
            raise UsageError(
                "These shards have a source and a target file each; give -o twice."
                if augment.sides(manifest) == 2
                else "These shards are one file each; give -o once, "
                "or make them again with --shard-suffix twice."
            )
        if edits and augment.EDITS not in manifest.suffixes:
            raise UsageError("These shards have no edit log; make them again with --edits.")
        finish_augment(shards, outputs, edits, stats, workers, quiet)
    elif outputs[1:] or edits or stats:
        raise UsageError(
            f"The shards of {manifest.command} take one -o, and no --edits or --stats."
        )
    elif manifest.command == "lexicon":
        _merge_lexicon(
            shards, outputs[0], min_count or manifest.settings["min_count"], workers, quiet
        )
    elif manifest.command == "ter":
        _merge_ter(shards, outputs[0], workers, quiet)
    else:
        raise DataError(f"this fastnoise cannot merge {manifest.command}; upgrade it.", str(folder))


def finish_augment(
    shards: Finished,
    outputs: Sequence[str],
    edits: str | None,
    stats: str | None,
    workers: int | None,
    quiet: bool,
) -> None:
    """Write those of the corpus, the edit log and the summary that have a path."""
    paths = dict(enumerate(outputs))
    if edits:
        paths[augment.sides(shards.manifest)] = edits
    summary = augment.summary(shards)
    with open_outputs([*paths.values(), *filter(None, [stats])], shards.own_paths()) as files:
        if stats:
            write_summary(files.pop(), summary)
        with progress_bar("Merging", sum(map(shards.size, paths))) as advance:
            for side, file in zip(paths, files, strict=True):
                shards.join(side, file, workers, advance)
    print_summary(summary, quiet)


def _merge_lexicon(
    shards: Finished, output: str, min_count: int, workers: int | None, quiet: bool
) -> None:
    # Counting needs only the capitals, and a user's language file may be gone by now.
    language = replace(load_language("en"), upper=shards.manifest.settings["capitals"])
    with (
        WordCounter(language, workers) as counter,
        open_outputs([output], shards.own_paths()) as (out,),
    ):
        for path in shards.checked(0):
            counter.add_list(Source(path))
        outcome = write_lexicon(counter, min_count, out)
    if not quiet:
        click.echo(outcome, err=True)


def _merge_ter(shards: Finished, output: str, workers: int | None, quiet: bool) -> None:
    settings, summary = shards.manifest.settings, ter.summary(shards)
    with open_outputs([output], shards.own_paths()) as (out,):
        if settings["sentence"]:
            shards.join(0, out, workers)
        else:
            out.write(out.encode(describe(summary, settings["json"]).encode()))
    if settings["sentence"] and not quiet:
        click.echo(describe(summary, as_json=False), err=True, nl=False)
