"""fastnoise ter: the translation edit rate of files."""

from typing import TYPE_CHECKING

import click

from fastnoise.cli.fields import as_text_files, other_field_option
from fastnoise.cli.help import Grouped
from fastnoise.cli.options import field_option, format_option, workers_option
from fastnoise.cli.progress import progress_bar
from fastnoise.cli.sharding import shard_options
from fastnoise.corpus.io.blocks import Source, total_size
from fastnoise.corpus.io.output import check_outputs
from fastnoise.errors import UsageError, printable
from fastnoise.metrics.ter_base import Options
from fastnoise.metrics.ter_files import describe, write_scores

if TYPE_CHECKING:
    from fastnoise.shards import Sharding


@click.command("ter", cls=Grouped, short_help="Score translations by translation edit rate.")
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
@field_option
@other_field_option("reference")
@format_option
@workers_option
@shard_options
def command(
    hypothesis: str,
    references: tuple[str, ...],
    sentence: bool,
    as_json: bool,
    breakdown: bool,
    output: str,
    field: str | None,
    reference_field: str | None,
    format: str | None,
    workers: int | None,
    sharding: "Sharding | None",
    **settings: bool,
) -> None:
    """Score the translations in HYP against one or more references, line by line.

    TER is the number of word edits per 100 reference words, so lower is better. The edit
    counts are sacreBLEU's. Files may be compressed, and one may be - for stdin.

    \b
    fastnoise ter system.en reference.en
    """
    form = {"sentence": sentence, "as_json": as_json, "breakdown": breakdown}
    roles = f"hypothesis: {hypothesis}\n" + "".join(f"reference: {each}\n" for each in references)
    if sharding:
        from fastnoise.shards import ter_in_shards

        if field or reference_field:
            raise UsageError("TER in shards reads plain text; leave out --field.")
        summary = ter_in_shards(
            hypothesis, references, output, sharding, workers=workers, **form, **settings
        )
        if summary:
            click.echo(describe(summary, as_json and not sentence), err=sentence, nl=False)
    else:
        paths = [hypothesis, *references]
        check_outputs([output], paths)
        fields = [field, *[reference_field or field] * len(references)]
        with (
            as_text_files(paths, fields, format) as files,
            progress_bar("Scoring", total_size([Source(path) for path in files])) as advance,
        ):
            summary = write_scores(
                files, output, Options(**settings), workers=workers, progress=advance, **form
            )
        if sentence:
            click.echo(describe(summary, as_json=False), err=True, nl=False)
    click.echo(printable(roles), err=True, nl=False)
