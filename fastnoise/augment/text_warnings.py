"""Warnings about likely mistakes in a corpus's first rows: subwords, or the wrong language."""

import re
from collections.abc import Iterator
from itertools import chain

from fastnoise.corpus import Batch, Corpus
from fastnoise.errors import warn
from fastnoise.noise.by_language import Noisers
from fastnoise.noise.noiser import Noiser

_ROWS = 64
_SAMPLE_CHARACTERS = 4096


def check_start(noisers: Noisers, corpus: Corpus, batches: Iterator[Batch]) -> Iterator[Batch]:
    """Check the first rows, and return all the batches."""
    seen, rows, source = [], [], corpus.sources[0]
    for batch in batches:
        seen.append(batch)
        if batch.count and not batch.first:
            batch.check_alignments()
        rows += batch.texts(_ROWS)
        if len(rows) >= _ROWS or source.is_typed:
            break
    texts = [row.decode(errors="replace") for row in rows[:_ROWS] if row.strip()]
    for problem in _problems(noisers, texts):
        warn(f"{source.name}: {problem}.")
    return chain((seen.pop(0) for _ in range(len(seen))), batches)


def _problems(noisers: Noisers, texts: list[str]) -> Iterator[str]:
    split = [it for it in texts if "▁" in it or ("@@ " in it and re.search("[^@ ]@@ ", it))]
    if 4 * len(split) > len(texts):
        yield "the text is split into subwords, which noise would break; add the noise first"
    if isinstance(noisers, Noiser) and (language := noisers.settings.language).alphabet:
        letters = list(filter(str.isalpha, " ".join(texts)[:_SAMPLE_CHARACTERS].lower()))
        if 2 * (known := sum(map(set(language.alphabet).__contains__, letters))) < len(letters):
            yield (
                f"only {known / len(letters):.0%} of the sampled letters are {language.name}, so "
                "almost nothing could be changed by the language-specific types; check --lang"
            )
