"""How translations are split into words, which depends on their language."""

import re
from collections.abc import Sequence

import numpy as np

from fastnoise.errors import warn
from fastnoise.metrics.bleu import Words
from fastnoise.metrics.ngrams import Floats
from fastnoise.metrics.ter import ter
from fastnoise.metrics.text_checks import is_unspaced, space_out
from fastnoise.noise.languages import resolve_code

_UNSPACED_SCRIPTS = ("Thai", "Laoo", "Khmr", "Mymr", "Tibt")
_KANA_OR_ALPHABET = re.compile("[\u0e00-\u17ff\u3040-\u30ff]")
_HAN = re.compile("[\u3400-\u9fff]")


class Target:
    """The tokenisers for one target language, and TER with them.

    Chinese, Japanese and Korean get sacreBLEU's tokenisers. Any other script without spaces is
    scored by characters. A `sample` of the target text tells the script if `code` does not.
    """

    def __init__(
        self, code: str | None, tokenized: bool, workers: int | None, sample: Sequence[str] = ()
    ) -> None:
        found = resolve_code(code) if code else None
        if code and not found:
            warn(f"The target language {code!r} is not known, so its script is read from the text.")
        language, script = found[:2] if found else ("", "")
        self._language = "zh" if script in ("Hans", "Hant") else language
        self._by_character = script in _UNSPACED_SCRIPTS and not tokenized
        text = "\n".join(sample)
        if self._language not in ("zh", "ja") and is_unspaced(text):
            letters = len(_KANA_OR_ALPHABET.findall(text))
            if 10 * letters < len(_HAN.findall(text)):
                self._language = "zh"
            else:
                self._by_character = True
            tokenized = False  # whatever the source is, this text is not
        self._tokenized, self._workers = tokenized, workers
        self.words = Words(self._language, self._by_character)

    def edits(self, hypotheses: list[str], references: list[str]) -> tuple[Floats, Floats]:
        """TER's edits and reference words for each pair."""
        if self._by_character:
            hypotheses, references = (list(map(space_out, it)) for it in (hypotheses, references))
        result = ter(hypotheses, [references], **self._options(), workers=self._workers)
        edits, words = np.asarray(result.edits, float), np.asarray(result.ref_lengths, float)
        # sacreBLEU normalises a reference twice, and so finds edits between "it's." and itself.
        edits[[one == other for one, other in zip(hypotheses, references, strict=True)]] = 0
        return edits, words

    def ter_signature(self) -> str:
        with_nothing = ter([""], [[""]], **self._options(), workers=1)
        unit = "|unspaced:char" if self._by_character else ""
        return f"{with_nothing.signature}|identical:0{unit}"

    def _options(self) -> dict[str, bool]:
        return {
            "case_sensitive": True,
            "normalized": not self._tokenized,
            "asian_support": self._language in ("zh", "ja") and not self._tokenized,
        }
