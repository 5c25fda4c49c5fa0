"""A Noiser whose lexicon is counted from the corpus that it is for."""

import warnings
from collections.abc import Iterable
from typing import Any

from fastnoise.corpus.source import Bar, Path, Source, as_source, no_bar, several, total_size
from fastnoise.errors import FastnoiseWarning
from fastnoise.noise.lexicon import MIN_COUNT, Lexicon
from fastnoise.noise.noiser import Noiser
from fastnoise.noise.types import SUBSTITUTE, parse_types


def noiser_for(
    corpora: Path | Iterable[Path | Source],
    *,
    min_count: int = MIN_COUNT,
    column: int | None = None,
    skip_bad: bool = False,
    workers: int | None = None,
    bar: Bar = no_bar,
    **settings: Any,
) -> Noiser:
    """Return `Noiser(**settings)`, but first count a lexicon if the types want one and lack it.

    A pipe can be read only once, so it is not counted.
    """
    sources = [as_source(each, column) for each in several(corpora)]
    lexicon = settings.pop("lexicon", None)
    wanted = SUBSTITUTE in parse_types(settings.get("types", "paper")).weights
    is_pipe = any(each.path == "-" or (each.status and each.size is None) for each in sources)
    if not wanted or lexicon is not None or is_pipe:
        return Noiser(lexicon=lexicon, **settings)
    with warnings.catch_warnings(action="ignore"):  # wrong settings must not wait for the count
        language = Noiser(lexicon=Lexicon(["word"]), **settings)._settings.language
    with bar("Counting words", total_size(sources)) as advance:
        lexicon = Lexicon.count(
            sources,
            language,
            min_count=min_count,
            column=column,
            skip_bad=skip_bad,
            workers=workers,
            progress=advance,
        )
    if not lexicon:
        warnings.warn(
            f"No word has a count of {min_count} or more, so there is no lexicon; "
            "lower --min-count.",
            FastnoiseWarning,
            stacklevel=2,
        )
    return Noiser(lexicon=lexicon or None, **settings)
