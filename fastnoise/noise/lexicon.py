"""The words that sample-substitute chooses from."""

import hashlib
import heapq
import os
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from typing import Any, Self

from fastnoise._core.lexicon import BadLine, WordTable
from fastnoise.corpus import Options, open_corpus
from fastnoise.corpus.io.blocks import NOT_UTF8, read_blocks
from fastnoise.corpus.io.codecs import Bytes
from fastnoise.corpus.io.file_types import check_output_name
from fastnoise.corpus.io.output import open_outputs
from fastnoise.corpus.io.source import Path, Progress, Source, several
from fastnoise.errors import DataError, UsageError, warn
from fastnoise.noise.languages import Language, load_language
from fastnoise.noise.word_lists import find_layout

MIN_COUNT = 10
WORD_LIMIT = 5_000_000
_MOST_FREQUENCIES = 300_000
_CURE = "give one word per line, or use the suffix .csv for a table or .dic for a Hunspell list."


class Lexicon:
    """Lower-cased words with their counts. An entry that is not all letters is skipped.

    `lang` matters only where a language has special case mappings, as Turkish has.
    """

    files: tuple[str, ...] = ()
    """The files that it was read from, which no output may overwrite."""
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
    def load(cls, path: Path, lang: Path | Language | None = None) -> Self:
        """Read one "word" or "word count" per line. The name "wordfreq" means that package's list.

        A table (.csv, or .tsv with a header) or a Hunspell list (.dic) will do too.
        """
        if path == "wordfreq":
            from fastnoise.noise.wordfreq_list import wordfreq_words

            if lang is None:
                raise UsageError("The wordfreq lexicon needs a language.")
            return cls(wordfreq_words(_language(lang)), lang)
        lexicon, source = cls(lang=lang), Source(path, verbatim=True)
        lexicon.files = (os.path.abspath(path),)
        rewrite, passed = None, 0
        for block in read_blocks([source]):
            text, is_first = block.parts[0], not block.first_line
            if is_first:
                rewrite = find_layout(source.name, bytes(text))
            entries = rewrite(bytes(text), is_first) if rewrite else text
            passed += lexicon._add(entries, source.name, block.first_line)
        if passed > len(lexicon):
            problem = f"{passed:,} entries were skipped because they are not all letters"
            if not lexicon:
                raise DataError(f"the lexicon holds no words: {problem}; {_CURE}", source.name)
            message = f"{source.name}: {problem}, and only {len(lexicon):,} were loaded; {_CURE}"
            warn(message)
        if not lexicon:
            raise DataError(f"the lexicon holds no words; {_CURE}", source.name)
        return lexicon

    @classmethod
    def count(
        cls,
        corpora: Path | Iterable[Path],
        lang: Path | Language,
        *,
        min_count: int = MIN_COUNT,
        column: int | None = None,
        skip_bad: bool = False,
        workers: int | None = None,
        progress: Progress | None = None,
    ) -> Self:
        """Count the words of corpora, and keep those seen `min_count` times or more.

        Only the text that would get noise is counted, without its protected spans.
        """
        from fastnoise.noise.counting import WordCounter

        options = Options(column=column, bad_lines="drop" if skip_bad else "fail")
        opened = [open_corpus(path, options) for path in several(corpora)]
        with WordCounter(_language(lang), workers) as counter:
            for corpus in opened:
                counter.add_corpus(corpus, progress)
            files = [path for corpus in opened for path in corpus.files]
            return cls.from_counts(counter.ranked(min_count), lang, files)

    @classmethod
    def from_counts(
        cls, ranked: Iterable[bytes], lang: Path | Language, files: Iterable[Path]
    ) -> Self:
        lexicon = cls(lang=lang)
        lexicon.files = lexicon._corpora = tuple(map(os.path.abspath, files))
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
            raise UsageError("The lexicon holds no words; count it with a lower min_count.")
        return self._table.build_index()

    @property
    def _entries(self) -> bytes:
        return self._table.deal(1)[0]

    def _add(self, entries: Bytes, name: str | None = None, first_line: int = 0) -> int:
        """Return the number of entries skipped."""
        try:
            passed = self._table.add_entries(entries)
        except BadLine as error:
            line, is_utf8, _ = error.args
            problem = 'expected "word" or "word count"; `fastnoise lexicon` writes this format.'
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


def word_frequencies(path: Path | Lexicon, language: Language) -> Mapping[str, float]:
    """Return the commonest words of a lexicon, its file or "wordfreq", with their counts."""
    if path == "wordfreq":
        from fastnoise.noise.wordfreq_list import wordfreq_frequencies

        return wordfreq_frequencies(language, _MOST_FREQUENCIES)
    lexicon = path if isinstance(path, Lexicon) else Lexicon.load(path, language)
    rows = (line.split("\t") for line in lexicon._entries.decode().split("\n")[:-1])
    counts = ((word, max(int(count), 1)) for word, count in rows)
    return dict(heapq.nlargest(_MOST_FREQUENCIES, counts, key=lambda row: row[1]))


def _language(lang: Path | Language) -> Language:
    return lang if isinstance(lang, Language) else load_language(lang)
