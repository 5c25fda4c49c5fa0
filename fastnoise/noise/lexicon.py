"""The words that sample-substitute chooses from."""

import hashlib
import os
import warnings
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from typing import Any, Self

from fastnoise._core.lexicon import BadLine, WordTable
from fastnoise.corpus.io.blocks import NOT_UTF8, Source, read_blocks
from fastnoise.corpus.io.codecs import Bytes
from fastnoise.corpus.io.file_types import check_output_name
from fastnoise.corpus.io.output import open_outputs
from fastnoise.corpus.io.source import Path, Progress, as_source, several
from fastnoise.errors import DataError, FastnoiseWarning, UsageError
from fastnoise.noise.languages import Language, load_language
from fastnoise.noise.word_lists import find_layout

MIN_COUNT = 10
WORD_LIMIT = 5_000_000
_CURE = "give one word a line."


class Lexicon:
    """Lower-cased words with their counts. An entry that is not all letters is passed over.

    `lang` matters only where a language has capitals of its own, as Turkish has.
    """

    _files: tuple[str, ...] = ()
    """Those that were read for it, which no output may replace."""
    _corpora: tuple[str, ...] = ()

    def __init__(
        self, words: Mapping[str, int] | Iterable[str] = (), lang: Path | Language | None = None
    ) -> None:
        if isinstance(words, str):
            raise TypeError("expected several words; Lexicon.load reads a file")
        self._capitals = {} if lang is None else _language(lang).upper
        self._table = WordTable(self._capitals)
        counts = words.items() if isinstance(words, Mapping) else ((word, 1) for word in words)
        entries = (f"{word}\t{count:d}\n" for word, count in counts if len(word.split()) == 1)
        self._add("".join(entries).encode(errors="replace"))

    @classmethod
    def load(
        cls,
        path: Path,
        lang: Path | Language | None = None,
        *,
        noise_version: int | None = None,
    ) -> Self:
        """Read one "word" or "word count" a line. The name "wordfreq" means that package's list.

        A table with a column of words or a Hunspell list will do too, but not in noise version 1.
        """
        if path == "wordfreq":
            from fastnoise.noise.wordfreq_list import wordfreq_words

            if lang is None:
                raise UsageError("The wordfreq lexicon needs a language.")
            return cls(wordfreq_words(_language(lang), noise_version), lang)
        lexicon, source = cls(lang=lang), Source(path, verbatim=True)
        lexicon._files = (os.path.abspath(path),)
        rewrite, passed = None, 0
        for block in read_blocks([source]):
            text, is_first = block.parts[0], not block.first_line
            if is_first and noise_version != 1:
                rewrite = find_layout(source.name, bytes(text))
            entries = rewrite(bytes(text), is_first) if rewrite else text
            passed += lexicon._add(entries, source.name, block.first_line)
        if passed > len(lexicon):
            problem = f"{passed:,} entries are passed over, since they are not all letters"
            if not lexicon:
                raise DataError(f"the lexicon holds no words: {problem}; {_CURE}", source.name)
            message = f"{source.name}: {problem}, and only {len(lexicon):,} are taken; {_CURE}"
            warnings.warn(message, FastnoiseWarning, stacklevel=2)
        if not lexicon:
            raise DataError(f"the lexicon holds no words; {_CURE}", source.name)
        return lexicon

    @classmethod
    def count(
        cls,
        corpora: Path | Iterable[Path | Source],
        lang: Path | Language,
        *,
        min_count: int = MIN_COUNT,
        column: int | None = None,
        skip_bad: bool = False,
        workers: int | None = None,
        progress: Progress | None = None,
    ) -> Self:
        """Count the words of corpora, and keep those seen `min_count` times or more.

        Without a `column` it is the first, and a file that looks like CSV or JSON is refused.
        """
        from fastnoise.noise.counting import WordCounter

        sources = [as_source(each, column) for each in several(corpora)]
        with WordCounter(_language(lang), workers) as counter:
            for source in sources:
                counter.add_corpus(source, column, skip_bad, progress=progress)
            return cls._from_counts(counter.ranked(min_count), lang, sources)

    @classmethod
    def _from_counts(
        cls, ranked: Iterable[bytes], lang: Path | Language, sources: Iterable[Source]
    ) -> Self:
        lexicon = cls(lang=lang)
        lexicon._files = lexicon._corpora = tuple(os.path.abspath(each.path) for each in sources)
        for entries in ranked:
            lexicon._add(entries)
        return lexicon

    def save(self, path: Path) -> None:
        """Write word<TAB>count lines, which load as the same lexicon."""
        check_output_name(path)
        with open_outputs([path], self._corpora) as (output,):
            output.write(output.encode(self._entries))

    @cached_property
    def digest(self) -> str:
        """A hash of the words in their order. The counts do not affect noise."""
        return hashlib.sha256(self._index[0]).hexdigest()[:12]

    @cached_property
    def _index(self) -> tuple[memoryview, memoryview, memoryview]:
        if not self:
            raise UsageError("The lexicon holds no words; count it with a lower minimum.")
        return self._table.build_index()

    @property
    def _entries(self) -> bytes:
        return self._table.deal(1)[0]

    def _add(self, entries: Bytes, name: str | None = None, first_line: int = 0) -> int:
        """Return the number of entries passed over."""
        try:
            passed = self._table.add_entries(entries)
        except BadLine as error:
            line, is_utf8 = error.args
            problem = (
                'a lexicon has one "word" or "word count" a line; `fastnoise lexicon` makes one.'
            )
            raise DataError(problem if is_utf8 else NOT_UTF8, name, first_line + line + 1) from None
        if len(self) > WORD_LIMIT:
            raise DataError(
                f"the lexicon is over the limit of {WORD_LIMIT:,} words; raise --min-count.", name
            )
        return passed

    def __len__(self) -> int:
        return len(self._table)

    def __iter__(self) -> Iterator[str]:
        return (line.partition("\t")[0] for line in self._entries.decode().split("\n")[:-1])

    def __getstate__(self) -> dict[str, Any]:
        return {"capitals": self._capitals, "entries": self._entries}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self._capitals = state["capitals"]
        self._table = WordTable(self._capitals)
        self._add(state["entries"])

    def __repr__(self) -> str:
        return f"<Lexicon of {len(self):,} words>"


def write_lexicon(
    corpora: Path | Iterable[Path],
    lang: Path | Language,
    output: Path,
    *,
    min_count: int = MIN_COUNT,
    column: int | None = None,
    skip_bad: bool = False,
    workers: int | None = None,
    progress: Progress | None = None,
) -> int:
    """Write what `Lexicon.count` would keep, however many words that is, and return how many."""
    from fastnoise.noise.counting import WordCounter

    language, paths = _language(lang), several(corpora)
    check_output_name(output)
    with (
        WordCounter(language, workers) as counter,
        open_outputs([output], [*paths, *language.files]) as (out,),
    ):
        for path in paths:
            counter.add_corpus(as_source(path, column), column, skip_bad, progress=progress)
        return counter.write(min_count, out)


def _language(lang: Path | Language) -> Language:
    return lang if isinstance(lang, Language) else load_language(lang)
