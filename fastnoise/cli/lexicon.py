"""fastnoise lexicon: the words of corpora, with their counts."""

from typing import Any

import click

from fastnoise.augment.lexicons import Counting, write_lexicons
from fastnoise.cli import options as shared
from fastnoise.cli.command import Command
from fastnoise.cli.declare import value, values
from fastnoise.cli.progress import progress_bar
from fastnoise.cli.sharding import shard_options
from fastnoise.cli.summary import print_count
from fastnoise.corpus import Options, open_corpus
from fastnoise.corpus.io.source import total_size

_OUTPUT = "The file to write; - for stdout. With shards or --lang-field, a folder."


@click.command(cls=Command, short_help="Count the words of corpora, for sample-substitute.")
@click.argument("corpora", metavar="CORPUS...", nargs=-1, required=True)
@value("-o --output", "PATH", _OUTPUT, required=True)
@shared.optional_lang
@shared.min_count
@values("--protect", "REGEX", "Ignore the spans that match this pattern.")
@value("--terms", "FILE", "Ignore the terms in this glossary (one per line).")
@shared.tokenized
@shared.field
@shared.file_list
@shared.format
@shared.lang_field
@shared.column
@shared.bad_lines
@shared.workers
@shard_options
def command(corpora: tuple[str, ...], output: str, lang: str | None, **options: Any) -> None:
    """Write word<TAB>count for the lower-cased words of each CORPUS, the most frequent first.

    \b
    fastnoise lexicon corpus.lv --lang lv -o lexicon.tsv
    """
    shared.check_lang(lang, options["lang_field"])
    if sharding := options.pop("sharding"):
        from fastnoise.shards import count_in_shards

        count_in_shards(corpora, lang or "", output, sharding, **options)
        return
    opened = [open_corpus(path, Options.among(options)) for path in corpora]
    if options["terms"] is not None:
        from fastnoise.noise.terms import as_terms

        options["terms"] = as_terms(options["terms"])
    counting = Counting(*(options[name] for name in Counting._fields))
    size = total_size(source for corpus in opened for source in corpus.sources)
    with progress_bar("Counting words", size) as advance:
        words = write_lexicons(opened, lang, output, counting, advance)
    print_count(words, counting.min_count)
