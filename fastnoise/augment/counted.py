"""A Noiser whose lexicon is counted from the corpus that it is for."""

import warnings
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Any

from fastnoise.corpus.io.source import (
    Bar,
    Path,
    Progress,
    Source,
    as_source,
    no_bar,
    several,
    total_size,
)
from fastnoise.errors import FastnoiseWarning
from fastnoise.noise.languages import Language
from fastnoise.noise.lexicon import MIN_COUNT, Lexicon
from fastnoise.noise.noiser import Noiser
from fastnoise.noise.types import SUBSTITUTE, parse_types

if TYPE_CHECKING:
    from fastnoise.augment.records import Noisers
    from fastnoise.records.corpus import Corpus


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

    def count(language: Language, advance: Progress) -> Lexicon:
        options: dict[str, Any] = {"min_count": min_count, "column": column, "skip_bad": skip_bad}
        return Lexicon.count(sources, language, workers=workers, progress=advance, **options)

    return _counted(sources, count, min_count, bar, settings)


def noisers_for(
    corpus: "Corpus",
    min_count: int,
    bad_lines: str,
    workers: int | None,
    bar: Bar,
    settings: dict[str, Any],
) -> "Noisers":
    """The same for records. If they name their languages, `settings` are a ByLanguage's."""
    from fastnoise.records.by_language import ByLanguage
    from fastnoise.records.lexicons import count_lexicon, count_lexicons

    if not corpus.fields.lang:

        def count(language: Language, advance: Progress) -> Lexicon:
            return count_lexicon(corpus, language, min_count, bad_lines, workers, advance)

        return _counted(corpus.sources, count, min_count, bar, settings)
    if not _needs_count(corpus.sources, settings):
        return ByLanguage(**settings)
    without: dict[str, Any] = settings | {"lexicon": {}}
    uncounted = ByLanguage(**without)  # wrong settings must not wait for the count
    with bar("Counting words", total_size(corpus.sources)) as advance:
        lexicons = count_lexicons(corpus, min_count, bad_lines, workers, advance)
    return uncounted.replace(lexicon=lexicons)


def _needs_count(sources: Sequence[Source], settings: dict[str, Any]) -> bool:
    wanted = SUBSTITUTE in parse_types(settings.get("types", "paper")).weights
    is_pipe = any(each.path == "-" or (each.status and each.size is None) for each in sources)
    return wanted and settings.get("lexicon") is None and not is_pipe


def _counted(
    sources: Sequence[Source],
    count: Callable[[Language, Progress], Lexicon],
    min_count: int,
    bar: Bar,
    settings: dict[str, Any],
) -> Noiser:
    if not _needs_count(sources, settings):
        return Noiser(**settings)
    others = {name: value for name, value in settings.items() if name != "lexicon"}
    with warnings.catch_warnings(action="ignore"):  # wrong settings must not wait for the count
        language = Noiser(lexicon=Lexicon(["word"]), **others)._settings.language
    with bar("Counting words", total_size(sources)) as advance:
        lexicon = count(language, advance)
    if not lexicon:
        warnings.warn(
            f"No word has a count of {min_count} or more, so there is no lexicon; "
            "lower --min-count.",
            FastnoiseWarning,
            stacklevel=3,
        )
    return Noiser(lexicon=lexicon or None, **others)
