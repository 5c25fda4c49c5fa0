"""The words that sample-substitute chooses from."""

import hashlib
from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Any, Self

from fastnoise._core.lexicon import BadLine, WordTable
from fastnoise.corpus.blocks import NOT_UTF8, Source, read_blocks
from fastnoise.corpus.codecs import Bytes
from fastnoise.corpus.output import open_outputs
from fastnoise.corpus.source import Path, Progress, several
from fastnoise.errors import DataError, UsageError
from fastnoise.languages import Language, load_language

MIN_COUNT = 10
WORD_LIMIT = 5_000_000
_WORDFREQ_WORDS = 100_000


class Lexicon:
    """Lower-cased words with their counts. An entry that is not all letters is passed over.

    `lang` matters only where a language has capitals of its own, as Turkish has.
    """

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
        """Read one "word" or "word count" a line. The name "wordfreq" means that package's list."""
        if path == "wordfreq":
            if lang is None:
                raise UsageError("The wordfreq lexicon needs a language.")
            return cls(_wordfreq_words(_language(lang)), lang)
        lexicon, source = cls(lang=lang), Source(path)
        for block in read_blocks([source]):
            lexicon._add(block.parts[0], source.name, block.first_line)
        if not lexicon:
            raise DataError("the lexicon holds no words; give one word a line.", source.name)
        return lexicon

    @classmethod
    def count(
        cls,
        corpora: Path | Iterable[Path],
        lang: Path | Language,
        *,
        min_count: int = MIN_COUNT,
        column: int = 1,
        skip_bad: bool = False,
        workers: int | None = None,
        progress: Progress | None = None,
    ) -> Self:
        """Count the words of corpora, and keep those seen `min_count` times or more."""
        from fastnoise.noise.counting import WordCounter

        lexicon = cls(lang=lang)
        with WordCounter(_language(lang), workers) as counter:
            for path in several(corpora):
                counter.add_corpus(Source(path), column, skip_bad, progress=progress)
            for entries in counter.ranked(min_count):
                lexicon._add(entries)
        return lexicon

    def save(self, path: Path) -> None:
        """Write word<TAB>count lines, which load as the same lexicon."""
        with open_outputs([path]) as (output,):
            output.write(output.encode(self._table.part(0, 1)))

    @cached_property
    def digest(self) -> str:
        """A hash of the words in their order. The counts do not affect noise."""
        return hashlib.sha256(self._index[0]).hexdigest()[:12]

    @cached_property
    def _index(self) -> tuple[memoryview, memoryview, memoryview]:
        if not self:
            raise UsageError("The lexicon holds no words; count it with a lower minimum.")
        return self._table.build_index()

    def _add(self, entries: Bytes, name: str | None = None, first_line: int = 0) -> None:
        try:
            self._table.add_entries(entries)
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

    def __len__(self) -> int:
        return len(self._table)

    def __getstate__(self) -> dict[str, Any]:
        return {"capitals": self._capitals, "entries": self._table.part(0, 1)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self._capitals = state["capitals"]
        self._table = WordTable(self._capitals)
        self._add(state["entries"])

    def __repr__(self) -> str:
        return f"<Lexicon of {len(self):,} words>"


def _language(lang: Path | Language) -> Language:
    return lang if isinstance(lang, Language) else load_language(lang)


def _wordfreq_words(language: Language) -> list[str]:
    try:
        import wordfreq
    except ImportError:
        raise UsageError(
            "--lexicon wordfreq needs the wordfreq extra; install it with: pip install wordfreq"
        ) from None
    code = "sh" if language.code in ("bs", "hr", "sr-latn") else language.code
    if code not in wordfreq.available_languages():
        raise UsageError(
            f"wordfreq has no {language.name}; count a lexicon with `fastnoise lexicon`."
        )
    # Its words are case-folded, which loses the Greek final sigma.
    words: list[str] = wordfreq.top_n_list(code, _WORDFREQ_WORDS)
    return [word[:-1] + "ς" if word.endswith("σ") else word for word in words]
