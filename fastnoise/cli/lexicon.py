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
from fastnoise.cli.sharding import Sharding, shard_options
from fastnoise.corpus.output import Output, open_outputs
from fastnoise.corpus.source import Source, total_size
from fastnoise.errors import DataError
from fastnoise.languages import load_language
from fastnoise.noise.counting import WordCounter


@click.command("lexicon", short_help="Count the words of corpora, for sample-substitute.")
@click.argument("corpora", metavar="CORPUS...", nargs=-1, required=True)
@click.option(
    "-o",
    "--output",
    required=True,
    metavar="PATH",
    help="Write here; - for stdout. With shards, the folder.",
)
@lang_option
@min_count_option
@column_option
@bad_lines_option
@workers_option
@shard_options
def command(
    corpora: tuple[str, ...],
    output: str,
    lang: str,
    min_count: int,
    column: int | None,
    bad_lines: str,
    workers: int | None,
    sharding: Sharding | None,
) -> None:
    """Write word<TAB>count for the lower-cased words of each CORPUS, the most frequent first."""
    language, skip_bad = load_language(lang), bad_lines != "fail"
    column = 1 if column is None else column
    if sharding:
        from fastnoise.shards.lexicon import LexiconTask

        task = LexiconTask(language, column, skip_bad, min_count)
        sharding.run(sharding.folder(output, [[path] for path in corpora]), lambda _: task, workers)
        return
    sources = [Source(path) for path in corpora]
    with WordCounter(language, workers) as counter, open_outputs([output], corpora) as (out,):
        with progress_bar("Counting words", total_size(sources)) as advance:
            for source in sources:
                counter.add_corpus(source, column, skip_bad, progress=advance)
        outcome = write_lexicon(counter, min_count, out)
    click.echo(outcome, err=True)


def write_lexicon(counter: WordCounter, min_count: int, out: Output) -> str:
    """Write the frequent words, and return a sentence that says how many they are."""
    words = 0
    for entries in counter.ranked(min_count):
        words += entries.count(b"\n")
        out.write(out.encode(entries))
    if not words:
        cure = "lower --min-count" if min_count > 1 else "check the input and --column"
        raise DataError(f"No word has a count of {min_count} or more; {cure}.")
    return f"{words:,} words have a count of {min_count} or more."
