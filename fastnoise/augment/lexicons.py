"""Counting a corpus's lexicon (or one per language), and building noisers that use it."""

import os
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import TYPE_CHECKING, Any, NamedTuple

from fastnoise.augment.loop import make_noisers
from fastnoise.corpus import Corpus, Options, open_corpus
from fastnoise.corpus.io.file_types import check_output_name
from fastnoise.corpus.io.output import open_outputs
from fastnoise.corpus.io.source import Bar, Path, Progress, no_bar
from fastnoise.errors import DataError, UsageError, warn
from fastnoise.noise.by_language import Noisers, group_by_language
from fastnoise.noise.counting import WordCounter
from fastnoise.noise.languages import Language, load_language
from fastnoise.noise.lexicon import MIN_COUNT, Lexicon
from fastnoise.noise.settings import preview_settings
from fastnoise.noise.types import SUBSTITUTE, parse_types

if TYPE_CHECKING:
    from fastnoise.noise.terms import Terms

MOST_WORDS = 1_000_000
"""The limit for all languages' lexicons together, so that they fit in memory."""


class Counting(NamedTuple):
    """The options of `fastnoise lexicon` of the same names."""

    min_count: int = MIN_COUNT
    workers: int | None = None
    tokenized: bool = False
    protect: Sequence[str] = ()
    terms: "Terms | None" = None

    def counter(self, language: Language) -> WordCounter:
        return WordCounter(language, self.workers, self.tokenized, self.protect, self.terms)


def counted_noisers(
    corpus: Corpus,
    arguments: Mapping[str, Any],
    min_count: int,
    workers: int | None,
    bar: Bar = no_bar,
) -> Noisers:
    """Like `make_noisers`, but first count a lexicon if the types need one and none was given.

    A pipe can be read only once, so it is not counted.
    """
    sources = corpus.source_side().sources
    is_pipe = any(each.path == "-" or (each.status and each.size is None) for each in sources)
    is_wanted = SUBSTITUTE in parse_types(arguments.get("types", "paper")).weights
    if is_pipe or not is_wanted or arguments.get("lexicon") is not None:
        return make_noisers(corpus, arguments)
    # Validate the settings before the slow count.
    if corpus.options.lang_field:
        settings = make_noisers(corpus, {**arguments, "lexicon": {}}).settings
    else:
        settings = preview_settings(**arguments)
    counting = Counting(min_count, workers, settings.tokenized, settings.protect, settings.terms)
    arguments = {**arguments, "terms": settings.terms}  # a file is read once
    with bar("Counting words", corpus.source_side().size) as advance:
        if corpus.options.lang_field:
            lexicons = _count_each_language([corpus], counting, advance)
            return make_noisers(corpus, {**arguments, "lexicon": lexicons})
        with counting.counter(settings.language) as counter:
            counter.add_corpus(corpus, advance)
            lexicon = Lexicon.from_counts(
                counter.ranked(min_count), settings.language, corpus.files
            )
    if not lexicon:
        warn(
            f"No word has a count of {min_count} or more, so there is no lexicon; "
            "lower --min-count."
        )
    return make_noisers(corpus, {**arguments, "lexicon": lexicon or None})


def write_lexicons(
    corpora: Sequence[Corpus],
    lang: Path | None,
    output: Path,
    counting: Counting,
    progress: Progress | None,
) -> int:
    """Write one lexicon, or without `lang` a folder of one per language. Return the word count."""
    if lang is None:
        if output == "-" or os.path.isfile(output):
            raise UsageError("With --lang-field, -o must be a folder (one lexicon per language).")
        lexicons = _count_each_language(corpora, counting, progress)
        save_lexicons(lexicons, output)
        return sum(map(len, lexicons.values()))
    language = load_language(lang)
    check_output_name(output)
    inputs = [*(path for corpus in corpora for path in corpus.files), *language.files]
    inputs += counting.terms.files if counting.terms else ()
    with counting.counter(language) as counter, open_outputs([output], inputs) as (out,):
        for corpus in corpora:
            counter.add_corpus(corpus, progress)
        return counter.write(counting.min_count, out)


def save_lexicons(lexicons: dict[str, Lexicon], folder: Path) -> None:
    if not lexicons:
        raise DataError("No language has a word that is frequent enough; lower --min-count.")
    for code, lexicon in lexicons.items():
        lexicon.save(os.path.join(folder, f"{code}.tsv"))


def _count_each_language(
    corpora: Sequence[Corpus], counting: Counting, progress: Progress | None
) -> dict[str, Lexicon]:
    """The text of each language goes to a temporary file, and the files are counted in turn."""
    import tempfile  # slow to import

    lexicons, files = {}, [path for corpus in corpora for path in corpus.files]
    with tempfile.TemporaryDirectory() as folder:
        for corpus in corpora:
            for code, text in _texts(corpus, counting.workers, progress):
                with open(os.path.join(folder, code), "ab") as file:
                    file.write(text)
        codes = sorted(os.listdir(folder), key=lambda it: (os.path.getsize(f"{folder}/{it}"), it))
        room = MOST_WORDS
        for number, code in enumerate(codes):  # smallest first; unused quota goes to the rest
            language, share = load_language(code), room // (len(codes) - number)
            with counting.counter(language) as counter:
                counter.add_corpus(open_corpus(f"{folder}/{code}", Options("text", column=0)))
                ranked = counter.ranked(counting.min_count)
                lines = (line for some in ranked for line in some.splitlines(True))
                kept = b"".join(islice(lines, share))
                if next(lines, None):
                    warn(f"The {language.name} lexicon is cut to its top {share:,} words.")
            if kept:
                lexicons[code] = Lexicon.from_counts([kept], language, files)
                room -= len(lexicons[code])
    return lexicons


def _texts(
    corpus: Corpus, workers: int | None, progress: Progress | None
) -> Iterator[tuple[str, bytes]]:
    from fastnoise.corpus.records import RecordBatch, as_list

    for batch in corpus.batches(progress, workers):
        assert isinstance(batch, RecordBatch)
        lines = bytes(batch.lines()).split(b"\n")
        codes = as_list(batch.field(batch.corpus.fields[1]).values)
        for language, numbers in group_by_language(codes, batch.faults).items():
            if isinstance(language, Language):
                yield language.code, b"\n".join([*map(lines.__getitem__, numbers), b""])
