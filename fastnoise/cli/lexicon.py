"""fastnoise lexicon: the words of corpora, with their counts."""

from typing import TYPE_CHECKING, Any

import click

from fastnoise.cli.help import Grouped
from fastnoise.cli.options import (
    bad_lines_option,
    check_lang,
    column_option,
    field_option,
    format_option,
    lang_field_option,
    min_count_option,
    optional_lang_option,
    workers_option,
)
from fastnoise.cli.progress import progress_bar
from fastnoise.cli.sharding import shard_options
from fastnoise.cli.summary import print_count
from fastnoise.corpus.io.source import Source, total_size
from fastnoise.errors import UsageError
from fastnoise.noise.lexicon import write_lexicon

if TYPE_CHECKING:
    from fastnoise.shards import Sharding


@click.command(
    "lexicon", cls=Grouped, short_help="Count the words of corpora, for sample-substitute."
)
@click.argument("corpora", metavar="CORPUS...", nargs=-1, required=True)
@click.option(
    "-o",
    "--output",
    required=True,
    metavar="PATH",
    help="Write here; - for stdout. With shards or --lang-field, the folder.",
)
@optional_lang_option
@min_count_option
@field_option
@format_option
@lang_field_option
@column_option
@bad_lines_option
@workers_option
@shard_options
def command(
    corpora: tuple[str, ...],
    output: str,
    lang: str | None,
    field: str | None,
    format: str | None,
    lang_field: str | None,
    min_count: int,
    column: int | None,
    bad_lines: str,
    workers: int | None,
    sharding: "Sharding | None",
) -> None:
    """Write word<TAB>count for the lower-cased words of each CORPUS, the most frequent first.

    \b
    fastnoise lexicon corpus.lv --lang lv -o lexicon.tsv
    """
    check_lang(lang, lang_field)
    options: dict[str, Any] = {
        "min_count": min_count,
        "column": column,
        "skip_bad": bad_lines != "fail",
        "workers": workers,
    }
    if sharding:
        from fastnoise.shards import count_in_shards

        if lang is None:
            raise UsageError("The lexicons of --lang-field are counted without shards.")
        count_in_shards(corpora, lang, output, sharding, field=field, format=format, **options)
        return
    with progress_bar("Counting words", total_size([Source(path) for path in corpora])) as advance:
        if lang is not None and field is None and format in (None, "text"):
            words = write_lexicon(corpora, lang, output, progress=advance, **options)
        else:
            from fastnoise.records.corpus import Corpus
            from fastnoise.records.lexicons import write_lexicons

            corpus = Corpus(corpora, field, format=format, column=column, lang_field=lang_field)
            words = write_lexicons(corpus, lang, output, min_count, bad_lines, workers, advance)
    print_count(words, min_count)
