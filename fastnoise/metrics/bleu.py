"""sacreBLEU's default BLEU as counts that add up, and CONSIS, which is built on it."""

from collections.abc import Sequence
from functools import cache

import numpy as np
from sacrebleu.metrics.bleu import BLEU

from fastnoise.errors import UsageError
from fastnoise.metrics import ngrams
from fastnoise.metrics.ngrams import Counts, Floats, ratio

ORDERS = 4


class Words:
    """Turns lines into word numbers with sacreBLEU's tokeniser for a target language."""

    def __init__(self, target_lang: str = "", by_character: bool = False) -> None:
        try:
            self._metric = BLEU(tokenize="char") if by_character else BLEU(trg_lang=target_lang)
        except (ImportError, RuntimeError) as error:
            raise UsageError(
                f"BLEU for {target_lang} needs sacreBLEU's tokeniser for it: "
                f"pip install 'sacrebleu[{target_lang}]'."
            ) from error
        self._numbers: dict[str, bytes] = {}
        self._tokenize_chunk = cache(self._tokenize)

    def encode(self, line: str, chunks: list[str] | None = None) -> bytes:
        """`chunks` is `line.split()`, if the caller has it."""
        if self._metric.tokenizer_signature != "13a":
            return self._tokenize(line.rstrip())
        # No rule of 13a looks across a space, so what stands between spaces is tokenised alone.
        return b"".join(map(self._tokenize_chunk, chunks or line.split()))

    def signature(self, references: int) -> str:
        self._metric.num_refs = references
        return str(self._metric.get_signature())

    def _tokenize(self, text: str) -> bytes:
        numbers = self._numbers
        return b"".join(
            numbers.setdefault(word, len(numbers).to_bytes(ngrams.SYMBOL_BYTES, "little"))
            for word in self._metric.tokenizer(text).split()
        )


def bleu_counts(hypotheses: Sequence[bytes], references: Sequence[bytes]) -> Counts:
    """For each hypothesis of one sentence: matches and totals by order, and the closest length."""
    totals = ngrams.totals(hypotheses, ORDERS)
    lengths = np.sort(ngrams.lengths(references))
    closest = lengths[np.abs(totals[:, :1] - lengths).argmin(axis=1)]
    return np.column_stack([ngrams.matches(hypotheses, references, ORDERS), totals, closest])


def bleu(counts: Floats) -> Floats:
    """BLEU from sums of `bleu_counts`, which lie along the last axis."""
    return _bleu(counts[..., :ORDERS], counts[..., ORDERS:-1], counts[..., -1])


def consis_counts(noisy: Sequence[bytes], clean: bytes) -> Counts:
    """For each noisy translation: the matches, which hold both ways, and both sides' totals."""
    found = ngrams.matches(noisy, [clean], ORDERS)
    clean_totals = np.broadcast_to(ngrams.totals([clean], ORDERS), found.shape)
    return np.column_stack([found, ngrams.totals(noisy, ORDERS), clean_totals])


def consis(counts: Floats) -> Floats:
    """The harmonic mean of BLEU in both directions, from sums of `consis_counts`."""
    found, noisy, clean = np.split(counts, 3, axis=-1)
    forth, back = _bleu(found, noisy, clean[..., 0]), _bleu(found, clean, noisy[..., 0])
    return ratio(2 * forth * back, forth + back)


def _bleu(found: Floats, totals: Floats, reference_length: Floats) -> Floats:
    # Exponential smoothing: the k-th order without a match is credited with 2 ** -k of one.
    credited = np.where(found > 0, found, 0.5 ** np.cumsum(found == 0, axis=-1))
    precision = ratio(credited, totals).prod(axis=-1) ** (1 / ORDERS)
    brevity = np.exp(np.minimum(0, 1 - ratio(reference_length, totals[..., 0])))
    return np.where(found[..., 0] > 0, 100 * brevity * precision, 0.0)
