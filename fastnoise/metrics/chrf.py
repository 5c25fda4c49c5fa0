"""sacreBLEU's default chrF computed from additive per-sentence counts."""

from collections.abc import Sequence

import numpy as np
from sacrebleu.metrics.chrf import CHRF

from fastnoise.metrics import ngrams
from fastnoise.metrics.ngrams import Counts, Floats, ratio

ORDERS = 6
RECALL_WEIGHT = 2**2


def chrf_counts(hypotheses: Sequence[str], references: Sequence[str]) -> Counts:
    """For each hypothesis of one sentence: matches and both totals against its best reference."""
    texts = [_characters(line) for line in hypotheses]
    each = np.stack([_against(texts, _characters(line)) for line in references])
    best = chrf(each.astype(np.float64)).argmax(axis=0) if references[1:] else 0
    counts: Counts = each[best, np.arange(len(texts))]
    return counts


def chrf(counts: Floats) -> Floats:
    """chrF from sums of `chrf_counts`, which lie along the last axis."""
    found, hypothesis, reference = np.split(counts, 3, axis=-1)
    orders = ((hypothesis > 0) & (reference > 0)).sum(axis=-1)
    precision = ratio(ratio(found, hypothesis).sum(axis=-1), orders)
    recall = ratio(ratio(found, reference).sum(axis=-1), orders)
    return 100 * ratio((1 + RECALL_WEIGHT) * precision * recall, RECALL_WEIGHT * precision + recall)


def chrf_signature(references: int) -> str:
    metric = CHRF()
    metric.num_refs = references
    return str(metric.get_signature())


def _characters(line: str) -> bytes:
    return "".join(line.split()).encode("utf-32-le")


def _against(hypotheses: Sequence[bytes], reference: bytes) -> Counts:
    found = ngrams.matches(hypotheses, [reference], ORDERS)
    wanted = np.broadcast_to(ngrams.totals([reference], ORDERS), found.shape)
    # An order that the reference is too short for is not held against the hypothesis.
    return np.column_stack([found, ngrams.totals(hypotheses, ORDERS) * (wanted > 0), wanted])
