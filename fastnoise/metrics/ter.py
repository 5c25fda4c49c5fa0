"""Translation edit rate of strings, with sacreBLEU's edit counts on every segment."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from fastnoise._core import ter as core
from fastnoise.corpus.io.threads import ordered_map
from fastnoise.errors import DataError, UsageError
from fastnoise.metrics.ter_base import BLOCK_SIZE, Options, Scorer, percent

_BATCH = 2048
_FEW = 100  # up to this many segments, starting threads costs more than scoring
_FIELDS = 7

References = Iterable[Iterable[str | None]]


@dataclass(frozen=True, eq=False)
class TERResult:
    """A corpus score, and arrays with one entry per segment."""

    score: float
    """All edits over all reference words, in percent."""
    signature: str
    edits: NDArray[np.int64] = field(repr=False)
    """Edits to the closest reference: the sum of the four kinds below."""
    ref_lengths: NDArray[np.float64] = field(repr=False)
    """Words in the reference; with several, their mean."""
    insertions: NDArray[np.int64] = field(repr=False)
    """Words that only the hypothesis has."""
    deletions: NDArray[np.int64] = field(repr=False)
    """Words that only the reference has."""
    substitutions: NDArray[np.int64] = field(repr=False)
    shifts: NDArray[np.int64] = field(repr=False)

    @property
    def scores(self) -> NDArray[np.float64]:
        """Each segment's own TER, in percent."""
        rates = (self.edits > 0).astype(np.float64)
        np.divide(self.edits, self.ref_lengths, out=rates, where=self.ref_lengths > 0)
        return 100 * rates

    @property
    def sentence_mean(self) -> float:
        """The mean of `scores`, in which short and long segments weigh the same."""
        return float(self.scores.mean()) if len(self.edits) else 0.0


def ter(
    hypotheses: Iterable[str],
    references: References,
    *,
    normalized: bool = False,
    no_punct: bool = False,
    asian_support: bool = False,
    case_sensitive: bool = False,
    workers: int | None = None,
) -> TERResult:
    """Score hypotheses against one or more sets of references, on all cores by default.

    As in sacreBLEU, `references[k][i]` is the k-th reference of `hypotheses[i]`, or None where
    that segment has fewer references.
    """
    options = Options(normalized, no_punct, asian_support, case_sensitive)
    options.warn_if_misleading()
    return score_sets(hypotheses, reference_sets(references), options, workers)


def reference_sets(references: References) -> list[list[str | None]]:
    sets = []
    for segments in references:
        if isinstance(segments, str):
            raise TypeError("references must be a list of lists; write [references] for one set")
        sets.append(list(segments))
    if not sets:
        raise UsageError("TER needs at least one set of references")
    return sets


def score_one(hypothesis: str, references: Sequence[str], options: Options) -> tuple[int, float]:
    """Return the edits and the mean length of the references, without the cost of arrays."""
    names = _names(len(references))
    parts = [
        _encode([segment], name, 0, may_be_absent=False)[0] + core.END
        for segment, name in zip([hypothesis, *references], names, strict=True)
    ]
    records = Scorer(options, names, False, core.END).records(parts, 1, 0)
    edits, *_, ref_words, _ = core.add_up(records)
    return edits, ref_words / len(references)


def _names(sets: int) -> list[str]:
    return ["hypotheses", *(f"references[{k}]" for k in range(sets))]


def count_references(sets: Sequence[Sequence[str | None]]) -> int | str:
    if not any(None in segments for segments in sets):
        return len(sets)
    counts = {len(sets) - segment.count(None) for segment in zip(*sets, strict=False)}
    return counts.pop() if len(counts) == 1 else "var"


def score_sets(
    hypotheses: Iterable[str],
    sets: Sequence[Sequence[str | None]],
    options: Options,
    workers: int | None,
) -> TERResult:
    if isinstance(hypotheses, str):
        raise TypeError("hypotheses must be a list of strings; write [hypothesis] for one")
    columns = [list(hypotheses), *sets]
    names = _names(len(sets))
    size = len(columns[0])
    for name, column in zip(names, columns, strict=True):
        if len(column) != size:
            raise DataError(
                f"hypotheses has {size:,} segments but {name} has {len(column):,}; "
                "each set of references needs one segment for each hypothesis"
            )
    scorer = Scorer(options, names, breakdown=True, end=core.END)
    batches = (
        batch
        for start in range(0, size, _BATCH)
        for batch in _batches(columns, names, start, min(start + _BATCH, size))
    )
    if workers is None and size <= _FEW:
        workers = 1
    records = b"".join(ordered_map(lambda batch: scorer.records(*batch), batches, workers))
    table = np.frombuffer(records, np.int32).reshape(size, _FIELDS).T.astype(np.int64, order="C")
    edits, insertions, deletions, substitutions, shifts, ref_words, counts = table
    if not counts.all():
        raise DataError("every reference is None", "references", int(counts.argmin()) + 1)
    ref_lengths = ref_words / counts
    return TERResult(
        percent(int(edits.sum()), _sum_in_order(ref_lengths)),
        options.signature(count_references(sets)),
        edits,
        ref_lengths,
        insertions,
        deletions,
        substitutions,
        shifts,
    )


def _batches(
    columns: Sequence[Sequence[str | None]], names: Sequence[str], start: int, stop: int
) -> Iterator[tuple[list[bytes], int, int]]:
    """Encode the segments from `start` to `stop`, in several batches if they are long."""
    pieces = [
        _encode(column[start:stop], name, start, may_be_absent=k > 0)
        for k, (column, name) in enumerate(zip(columns, names, strict=True))
    ]
    count = stop - start
    step = max(count // (sum(map(len, pieces[0])) // BLOCK_SIZE + 1), 1)
    for at in range(0, count, step):
        parts = [core.END.join([*piece[at : at + step], b""]) for piece in pieces]
        yield parts, min(step, count - at), start + at


def _encode(
    segments: Sequence[str | None], name: str, start: int, may_be_absent: bool
) -> list[bytes]:
    encoded: list[bytes] = []
    for segment in segments:
        if isinstance(segment, str):
            try:
                encoded.append(segment.encode())
            except UnicodeEncodeError:
                problem = "the segment holds a lone surrogate; read its file as UTF-8"
                raise DataError(problem, name, start + len(encoded) + 1) from None
        elif segment is None and may_be_absent:
            encoded.append(core.ABSENT)
        else:
            raise TypeError(f"{name}[{start + len(encoded)}] is {segment!r:.40}, not a string")
    return encoded


def _sum_in_order(lengths: NDArray[np.float64]) -> float:
    """Add from left to right, which rounds as sacreBLEU does."""
    return float(lengths.cumsum()[-1]) if len(lengths) else 0.0
