"""The lexicon in shards: each counts all its words, and the threshold waits for their sum."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from fastnoise.corpus.formats import check_output_name
from fastnoise.corpus.output import Output, open_outputs
from fastnoise.corpus.source import Path, Source, several
from fastnoise.languages import Language, load_language
from fastnoise.noise.counting import WordCounter
from fastnoise.noise.lexicon import MIN_COUNT
from fastnoise.shards.finished import Finished
from fastnoise.shards.sharding import Sharding
from fastnoise.shards.task import Part


@dataclass(frozen=True)
class LexiconTask:
    language: Language
    column: int
    skip_bad: bool
    min_count: int
    command = "lexicon"
    drops_blank_end = False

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
        }

    def run(
        self, parts: Sequence[Part], outputs: Sequence[Output], workers: int | None
    ) -> dict[str, Any]:
        words = 0
        with WordCounter(self.language, workers) as counter:
            for (source,), _, line in parts:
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
) -> None:
    """Make or resume the shards of a lexicon."""
    task = LexiconTask(load_language(lang), 1 if column is None else column, skip_bad, min_count)
    place = sharding._open(folder, [[path] for path in several(corpora)], column)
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
