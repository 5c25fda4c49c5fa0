"""The lexicon in shards: each counts all its words, and the threshold waits for their sum."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from fastnoise.corpus.output import Output
from fastnoise.languages import Language
from fastnoise.noise.counting import WordCounter
from fastnoise.shards.task import Part


@dataclass(frozen=True)
class LexiconTask:
    language: Language
    column: int
    skip_bad: bool
    min_count: int
    command = "lexicon"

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
