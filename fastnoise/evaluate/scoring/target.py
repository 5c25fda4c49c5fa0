"""How translations are split into words, which depends on their language."""

from collections.abc import Sequence

import numpy as np

from fastnoise.errors import warn
from fastnoise.metrics.bleu import Words
from fastnoise.metrics.ngrams import Floats
from fastnoise.metrics.ter import ter
from fastnoise.metrics.text_checks import is_unspaced
from fastnoise.noise.languages import resolve_code

_LINES_SEEN = 200


class Target:
    """The tokenisers for one target language, and TER with them."""

    def __init__(self, code: str | None, tokenized: bool, workers: int | None) -> None:
        found = resolve_code(code) if code else None
        if code and not found:
            warn(f"The target language {code!r} is not known, so words are split at spaces.")
        language = found.language if found else ""
        self._language = "zh" if found and found.script in ("Hans", "Hant") else language
        self._tokenized = tokenized
        self._workers = workers
        self.words = Words(self._language)

    def edits(self, hypotheses: list[str], references: list[str]) -> tuple[Floats, Floats]:
        """TER's edits and reference words for each pair."""
        result = ter(hypotheses, [references], **self._options(), workers=self._workers)
        edits, words = np.asarray(result.edits, float), np.asarray(result.ref_lengths, float)
        # sacreBLEU normalises a reference twice, and so finds edits between "it's." and itself.
        edits[[one == other for one, other in zip(hypotheses, references, strict=True)]] = 0
        return edits, words

    def ter_signature(self) -> str:
        with_nothing = ter([""], [[""]], **self._options(), workers=1)
        return f"{with_nothing.signature}|identical:0"

    def warn_if_unspaced(self, name: str, translations: Sequence[str]) -> None:
        is_split = self._options()["asian_support"]
        if not is_split and is_unspaced("\n".join(translations[:_LINES_SEEN])):
            warn(
                f"{name!r} writes without spaces between words, so whole clauses count as words. "
                "For Chinese or Japanese give --target-lang, without --tokenized; split the words "
                "of other languages in the system's output."
            )

    def _options(self) -> dict[str, bool]:
        return {
            "case_sensitive": True,
            "normalized": not self._tokenized,
            "asian_support": self._language in ("zh", "ja") and not self._tokenized,
        }
