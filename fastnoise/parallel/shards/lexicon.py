"""The lexicon in shards: each counts all its words, and the threshold waits for their sum."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from fastnoise.corpus.io.file_types import check_output_name
from fastnoise.corpus.io.output import Output, open_outputs
from fastnoise.corpus.io.source import Path, Progress, Source, several
from fastnoise.noise.counting import WordCounter
from fastnoise.noise.languages import Language, load_language
from fastnoise.noise.lexicon import MIN_COUNT
from fastnoise.parallel.shards.finished import Finished
from fastnoise.parallel.shards.manifest import Input
from fastnoise.parallel.shards.plan import Extent, line_extents
from fastnoise.parallel.shards.records import batches_of, record_extents
from fastnoise.parallel.shards.sharding import Sharding
from fastnoise.parallel.shards.task import Part
from fastnoise.records.corpus import Corpus, files_of
from fastnoise.records.lexicons import count_field


@dataclass(frozen=True)
class LexiconTask:
    language: Language
    column: int
    skip_bad: bool
    min_count: int
    corpus: Corpus | None = None
    command = "lexicon"

    def extents(
        self, inputs: Sequence[Input], block_size: int, progress: Progress, verbatim: bool
    ) -> Iterable[Extent]:
        if self.corpus:
            return record_extents(self.corpus, inputs, block_size, progress)
        return line_extents(inputs, block_size, progress, verbatim)

    @property
    def files(self) -> Sequence[str]:
        return self.language.files

    @property
    def suffixes(self) -> list[str]:
        return [".counts.tsv"]

    def settings(self) -> dict[str, Any]:
        return {
            "language": self.language.code,
            "capitals": self.language.upper,
            "column": self.column,
            "skip_bad": self.skip_bad,
            "min_count": self.min_count,
            **(self.corpus.settings if self.corpus else {}),
        }

    def run(
        self, parts: Sequence[Part], outputs: Sequence[Output], workers: int | None
    ) -> dict[str, Any]:
        words = 0
        with WordCounter(self.language, workers) as counter:
            if self.corpus:
                batches = batches_of(self.corpus, parts, workers)
                count_field(counter, self.corpus, batches, "drop" if self.skip_bad else "fail")
            for (source,), _, line in () if self.corpus else parts:
                counter.add_corpus(source, self.column, self.skip_bad, first_line=line)
            for entries in counter.ranked(1):
                words += entries.count(b"\n")
                outputs[0].write(entries)
        return {"words": words}


def count_in_shards(
    corpora: Path | Iterable[Path],
    lang: Path,
    folder: Path,
    sharding: Sharding,
    *,
    min_count: int = MIN_COUNT,
    column: int | None = None,
    skip_bad: bool = False,
    workers: int | None = None,
    field: str | None = None,
    format: str | None = None,
) -> None:
    """Make or resume the shards of a lexicon."""
    paths = [file for path in several(corpora) for file in (files_of(path) if field else [path])]
    place = sharding._open(folder, [[path] for path in paths], column)
    task = LexiconTask(load_language(lang), 1 if column is None else column, skip_bad, min_count)
    if field is not None:
        corpus = Corpus([group[0] for group in place.groups], field, format=format, column=column)
        next((batch for batch in corpus.batches() if batch.count), None)  # for its header
        task = replace(task, corpus=corpus)
    sharding._run(place, lambda _: task, workers)


def join(
    shards: Finished, output: Path, min_count: int | None, workers: int | None
) -> dict[str, Any]:
    """Sum the shards' counts, and write the frequent words."""
    check_output_name(output)
    min_count = min_count or shards.manifest.settings["min_count"]
    # Counting needs only the capitals, and a user's language file may be gone by now.
    language = replace(load_language("en"), upper=shards.manifest.settings["capitals"])
    with (
        WordCounter(language, workers) as counter,
        open_outputs([output], shards.own_paths()) as (out,),
    ):
        for path in shards.checked(0):
            counter.add_list(Source(path))
        return {"words": counter.write(min_count, out), "min_count": min_count}
