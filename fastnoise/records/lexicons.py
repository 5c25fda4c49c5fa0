"""Counting the words of one field, for one language or for each."""

import os
import tempfile
import warnings
from array import array
from collections.abc import Iterable, Iterator
from itertools import islice

from fastnoise._core.records import take
from fastnoise.corpus.io.blocks import Source
from fastnoise.corpus.io.file_types import check_output_name
from fastnoise.corpus.io.output import open_outputs
from fastnoise.corpus.io.source import Path, Progress
from fastnoise.errors import DataError, FastnoiseWarning, UsageError
from fastnoise.noise.counting import WordCounter
from fastnoise.noise.languages import Language, load_language
from fastnoise.noise.lexicon import Lexicon
from fastnoise.records.batch import Batch
from fastnoise.records.by_language import group_by_language
from fastnoise.records.corpus import Corpus

MOST_WORDS = 1_000_000
"""In the lexicons of all languages together, so that they fit the memory."""


def count_field(
    counter: WordCounter, corpus: Corpus, batches: Iterable[Batch], bad_lines: str
) -> None:
    def lines(batch: Batch) -> memoryview:
        corpus.faults(batch, bad_lines)
        values = batch.column(corpus.fields.text).values
        return take(values, array("Q", range(batch.count)), b"\n")[0]

    counter.add_texts(batches, lines)


def count_lexicon(
    corpus: Corpus,
    language: Language,
    min_count: int,
    bad_lines: str,
    workers: int | None,
    progress: Progress | None,
) -> Lexicon:
    with WordCounter(language, workers) as counter:
        count_field(counter, corpus, corpus.batches(progress, workers), bad_lines)
        return Lexicon._from_counts(counter.ranked(min_count), language, corpus.sources)


def count_lexicons(
    corpus: Corpus, min_count: int, bad_lines: str, workers: int | None, progress: Progress | None
) -> dict[str, Lexicon]:
    """The text of each language goes to a temporary file, and the files are counted in turn."""
    lexicons = {}
    with tempfile.TemporaryDirectory() as folder:
        for code, text in _texts(corpus, bad_lines, workers, progress):
            with open(os.path.join(folder, code), "ab") as file:
                file.write(text)
        codes = sorted(os.listdir(folder), key=lambda it: (os.path.getsize(f"{folder}/{it}"), it))
        room = MOST_WORDS
        for number, code in enumerate(codes):  # what a small language leaves goes to the larger
            language, share = load_language(code), room // (len(codes) - number)
            with WordCounter(language, workers) as counter:
                counter.add_corpus(Source(f"{folder}/{code}", verbatim=True), 0, True)
                lines = (
                    line for some in counter.ranked(min_count) for line in some.splitlines(True)
                )
                kept = b"".join(islice(lines, share))
                if next(lines, None):
                    message = f"{language.name} keeps only its {share:,} most frequent words."
                    warnings.warn(message, FastnoiseWarning, stacklevel=2)
            if kept:
                lexicons[code] = Lexicon._from_counts([kept], language, corpus.sources)
                room -= len(lexicons[code])
    return lexicons


def _texts(
    corpus: Corpus, bad_lines: str, workers: int | None, progress: Progress | None
) -> Iterator[tuple[str, memoryview]]:
    for batch in corpus.batches(progress, workers):
        skipped, values = corpus.faults(batch, bad_lines), batch.column(corpus.fields.text).values
        codes = batch.column(corpus.fields.lang or "").values
        for code, numbers in group_by_language(codes, skipped).items():
            if isinstance(code, str):
                yield code, take(values, numbers, b"\n")[0]


def save_lexicons(lexicons: dict[str, Lexicon], folder: Path) -> None:
    if not lexicons:
        raise DataError("No language has a word that is frequent enough; lower --min-count.")
    for code, lexicon in lexicons.items():
        lexicon.save(os.path.join(folder, f"{code}.tsv"))


def write_lexicons(
    corpus: Corpus,
    lang: Path | None,
    output: Path,
    min_count: int,
    bad_lines: str,
    workers: int | None,
    progress: Progress | None,
) -> int:
    """Write one lexicon, or without `lang` a folder with each language's. Return the words."""
    if lang is None:
        if output == "-" or os.path.isfile(output):
            raise UsageError("With --lang-field, -o names a folder for each language's lexicon.")
        lexicons = count_lexicons(corpus, min_count, bad_lines, workers, progress)
        save_lexicons(lexicons, output)
        return sum(map(len, lexicons.values()))
    language = load_language(lang)
    check_output_name(output)
    inputs = [*(source.path for source in corpus.sources), *language.files]
    with WordCounter(language, workers) as counter, open_outputs([output], inputs) as (out,):
        count_field(counter, corpus, corpus.batches(progress, workers), bad_lines)
        return counter.write(min_count, out)
