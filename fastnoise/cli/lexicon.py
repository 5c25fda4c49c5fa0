"""fastnoise lexicon: the words of corpora, with their counts."""

import click

from fastnoise.cli.options import (
    bad_lines_option,
    column_option,
    lang_option,
    min_count_option,
    workers_option,
)
from fastnoise.cli.progress import progress_bar
from fastnoise.corpus.output import open_outputs
from fastnoise.corpus.source import Source, total_size
from fastnoise.errors import DataError
from fastnoise.languages import load_language
from fastnoise.noise.counting import WordCounter


@click.command("lexicon", short_help="Count the words of corpora, for sample-substitute.")
@click.argument("corpora", metavar="CORPUS...", nargs=-1, required=True)
@click.option("-o", "--output", required=True, metavar="PATH", help="Write here; - for stdout.")
@lang_option
@min_count_option
@column_option
@bad_lines_option
@workers_option
def command(
    corpora: tuple[str, ...],
    output: str,
    lang: str,
    min_count: int,
    column: int | None,
    bad_lines: str,
    workers: int | None,
) -> None:
    """Write word<TAB>count for the lower-cased words of each CORPUS, the most frequent first."""
    sources = [Source(path) for path in corpora]
    column = 1 if column is None else column
    words = 0
    with (
        WordCounter(load_language(lang), workers) as counter,
        open_outputs([output], corpora) as (out,),
    ):
        with progress_bar("Counting words", total_size(sources)) as advance:
            for source in sources:
                counter.add_corpus(source, column, bad_lines != "fail", progress=advance)
        for entries in counter.ranked(min_count):
            words += entries.count(b"\n")
            out.write(out.encode(entries))
        if not words:
            raise DataError(f"No word occurs {min_count} times or more; lower --min-count.")
    click.echo(f"{words:,} words occur {min_count} times or more.", err=True)
