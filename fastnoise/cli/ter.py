"""fastnoise ter: the translation edit rate of files."""

from collections.abc import Mapping

import click

from fastnoise.cli.options import workers_option
from fastnoise.cli.progress import progress_bar
from fastnoise.cli.sharding import Sharding, shard_options
from fastnoise.corpus.blocks import Source, total_size
from fastnoise.corpus.output import open_outputs
from fastnoise.errors import DataError
from fastnoise.metrics.ter_base import Options
from fastnoise.metrics.ter_files import KINDS, score_files


@click.command("ter", short_help="Score translations by translation edit rate.")
@click.argument("hypothesis", metavar="HYP")
@click.argument("references", metavar="REF...", nargs=-1, required=True)
@click.option(
    "--sentence",
    is_flag=True,
    help="Print edits, reference length and score for each line, separated by tabs.",
)
@click.option("--json", "as_json", is_flag=True, help="Print JSON; one object a line.")
@click.option(
    "--breakdown", is_flag=True, help="Add insertions, deletions, substitutions and shifts."
)
@click.option(
    "-o",
    "--output",
    default="-",
    metavar="PATH",
    help="Write here, not to stdout. With shards, the folder.",
)
@click.option("--case-sensitive", is_flag=True, help="Do not lower-case.")
@click.option("--normalized", is_flag=True, help="Split punctuation from words, as tercom does.")
@click.option("--no-punct", is_flag=True, help='Remove . , ? : ; ! " ( and ).')
@click.option(
    "--asian-support",
    is_flag=True,
    help="With --normalized, split Chinese characters; with --no-punct, remove Asian punctuation.",
)
@workers_option
@shard_options
def command(
    hypothesis: str,
    references: tuple[str, ...],
    sentence: bool,
    as_json: bool,
    breakdown: bool,
    output: str,
    workers: int | None,
    sharding: Sharding | None,
    **settings: bool,
) -> None:
    """Score the translations in HYP against one or more references, line by line.

    TER is the number of word edits per 100 reference words, so lower is better. The edit
    counts are sacreBLEU's. Files may be compressed, and one may be - for stdin.
    """
    options = Options(**settings)
    options.warn_if_misleading()
    paths = [hypothesis, *references]
    if sharding:
        from fastnoise.shards import ter

        task = ter.TerTask(options, len(references), sentence, as_json, breakdown)
        shards = sharding.run(sharding.folder(output, [paths]), lambda _: task, workers)
        if sharding.only is None:  # one shard's score must not pass for the corpus's
            result = describe(ter.summary(shards), as_json and not sentence)
            click.echo(result, err=sentence, nl=False)
        return
    sources = [Source(path) for path in paths]
    with open_outputs([output], inputs=paths) as (out,):
        with progress_bar("Scoring", total_size(sources)) as advance:
            totals = score_files(
                sources,
                options,
                rows=out if sentence else None,
                json_rows=as_json,
                breakdown=breakdown,
                workers=workers,
                progress=advance,
            )
        if not totals.segments:
            raise DataError("there are no lines to score.", sources[0].name)
        summary = totals.summary(options, len(references), breakdown)
        if not sentence:
            out.write(out.encode(describe(summary, as_json).encode()))
    if sentence:
        click.echo(describe(summary, as_json=False), err=True, nl=False)


def describe(summary: Mapping[str, object], as_json: bool) -> str:
    """The corpus result, for a program or for a reader."""
    if as_json:
        import json

        return json.dumps(summary) + "\n"
    words = f"{summary['ref_length']:,.2f}".rstrip("0").rstrip(".")
    lines = [
        f"TER = {summary['score']:.2f} (pooled: edits {summary['edits']:,}, "
        f"reference words {words})",
        f"sentence mean = {summary['sentence_mean']:.2f} (segments {summary['segments']:,})",
        ", ".join(f"{kind} {summary[kind]:,}" for kind in KINDS if kind in summary),
        f"signature: {summary['signature']}",
    ]
    return "".join(f"{line}\n" for line in lines if line)
