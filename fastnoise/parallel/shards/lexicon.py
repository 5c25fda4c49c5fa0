"""The lexicon in shards: each counts all its words, and --min-count applies when merging."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from fastnoise.augment.lexicons import Counting
from fastnoise.corpus import Corpus, Options, open_corpus
from fastnoise.corpus.base import Part
from fastnoise.corpus.io.file_types import check_output_name
from fastnoise.corpus.io.output import Output, open_outputs
from fastnoise.corpus.io.source import Path, Source
from fastnoise.errors import UsageError, check_keywords
from fastnoise.noise.counting import WordCounter
from fastnoise.noise.languages import Language, load_language
from fastnoise.noise.terms import as_terms
from fastnoise.parallel.shards.finished import Finished
from fastnoise.parallel.shards.sharding import Sharding


@dataclass(frozen=True)
class LexiconTask:
    language: Language
    corpus: Corpus
    counting: Counting
    command, suffixes = "lexicon", (".counts.tsv",)

    @property
    def files(self) -> Sequence[str]:
        return [*self.language.files, *(self.counting.terms.files if self.counting.terms else ())]

    def settings(self) -> dict[str, Any]:
        options, counting = self.corpus.options, self.counting
        return {
            "language": self.language.code,
            "capitals": self.language.upper,
            "column": 1 if options.column is None else options.column,
            "skip_bad": options.bad_lines != "fail",
            "min_count": counting.min_count,
            "format": self.corpus.settings.get("format"),
            "field": options.field,
            "tokenized": counting.tokenized or None,
            "protect": list(counting.protect) or None,
            "terms": counting.terms and counting.terms.digest,
        }

    def run(
        self, parts: Sequence[Part], outputs: Sequence[Output], workers: int | None
    ) -> dict[str, Any]:
        words = 0
        with self.counting._replace(workers=workers).counter(self.language) as counter:
            counter.add_corpus(self.corpus, parts=parts)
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
    skip_bad: bool = False,
    **options: Any,
) -> None:
    """Make or resume the shards of a lexicon. `options` are those of `fastnoise lexicon`."""
    check_keywords("count_in_shards", options, [*Options._fields, *Counting._fields, "skip_bad"])
    if options.get("lang_field"):
        raise UsageError("A lexicon cannot be counted in shards with --lang-field.")
    usual = {"file_list": sharding.file_list, "bad_lines": "drop" if skip_bad else "fail"}
    corpus = open_corpus(corpora, Options.among(usual | options | {"concat": True}))
    language = load_language(lang)
    options["terms"] = as_terms(options.get("terms"))
    counting = Counting(**{name: options[name] for name in Counting._fields if name in options})

    def make_task(_: object) -> LexiconTask:
        corpus.learn(corpus.batches())
        return LexiconTask(language, corpus, counting)

    sharding.run(folder, corpus, make_task, counting.workers).warn_of_mixed_versions()


def join(
    shards: Finished, output: Path, min_count: int | None, workers: int | None
) -> dict[str, Any]:
    """Sum the shards' counts, and write the frequent words."""
    check_output_name(output)
    shards.warn_of_mixed_versions()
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
