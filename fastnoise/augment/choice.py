"""Whether a job's input is plain text or records. The code for records loads only if it is."""

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING

from fastnoise.augment.layout import Layout
from fastnoise.corpus.io.file_types import PARQUET, named_format
from fastnoise.corpus.io.source import Path
from fastnoise.errors import UsageError
from fastnoise.noise.noiser import Noiser

if TYPE_CHECKING:
    from fastnoise.augment.records import Noisers
    from fastnoise.records.corpus import Corpus

FIELD_OPTIONS = ("field", "lang_field", "tag_field", "format")


def corpus_of(
    inputs: Sequence[Path],
    layout: Layout,
    noiser: "Noisers | None" = None,
    *,
    field: str | None = None,
    lang_field: str | None = None,
    tag_field: str | None = None,
    format: str | None = None,
) -> "Corpus | None":
    """Return None for plain text, and for a TSV that needs only its column."""
    if noiser is not None and isinstance(noiser, Noiser) == bool(lang_field):
        raise UsageError("A `lang_field` and a ByLanguage in place of the Noiser go together.")
    if field is None and not (lang_field or tag_field):
        is_table = os.path.isdir(inputs[0]) or named_format(inputs[0]) is PARQUET
        if (format.lower() == "text") if format else not is_table:
            return None
    from fastnoise.records.corpus import Corpus

    if inputs[1:] or layout.alignments:
        raise UsageError(
            "JSON Lines, CSV and Parquet hold both sides: give one input, and no --alignments."
        )
    fields = {"lang_field": lang_field, "tag_field": tag_field, "format": format}
    return Corpus(inputs, field, column=layout.chosen, **fields)


def single(noiser: "Noisers") -> Noiser:
    """Plain text has one language, as `corpus_of` has checked."""
    assert isinstance(noiser, Noiser)
    return noiser
