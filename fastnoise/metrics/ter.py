"""Translation edit rate of strings, with sacreBLEU's edit counts on every segment."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from fastnoise._core import ter as core
from fastnoise.corpus.io.threads import ordered_map
from fastnoise.errors import DataError, UsageError
from fastnoise.metrics.ter_base import BLOCK_SIZE, Options, Scorer, Signature, percent

__all__ = ["TER", "TERResult", "TERScore", "ter"]

_BATCH = 2048
_FEW = 100  # segments that are scored sooner than threads start
_FIELDS = 7
MOST_RESAMPLES = 1_000_000

_References = Iterable[Iterable[str | None]]


@dataclass(frozen=True, eq=False)
class TERResult:
    """A corpus score, and arrays with one entry a segment."""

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
    references: _References,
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
    return _score(hypotheses, _reference_sets(references), options, workers)


class TERScore:
    """A score with the fields and the formatting of sacreBLEU's."""

    name = "TER"

    def __init__(self, score: float, num_edits: int, ref_length: float) -> None:
        self.score = score
        self.num_edits = num_edits
        self.ref_length = ref_length
        self._mean = self._ci = -1.0  # the names under which sacreBLEU keeps a bootstrap

    def format(
        self, width: int = 2, score_only: bool = False, signature: str = "", is_json: bool = False
    ) -> str:
        """The score with `width` decimals, as a line of text or as JSON."""
        score, mean, margin = (f"{value:.{width}f}" for value in (self.score, self._mean, self._ci))
        signature = str(signature)
        fields = {"name": self.name, "score": float(score), "signature": signature}
        if self._mean > 0:
            interval = f"μ = {mean} ± {margin}"
            score = f"{score} ({interval})"
            fields.update(
                confidence_mean=float(mean), confidence_var=float(margin), confidence=interval
            )
        if score_only:
            return score
        if is_json:
            fields.update(
                setting.partition(":")[::2] for setting in signature.split("|") if setting
            )
            return json.dumps(fields, indent=1, ensure_ascii=False)
        return f"{self.name}{signature and '|'}{signature} = {score}"

    def __repr__(self) -> str:
        return self.format()


class TER:
    """Takes the place of `sacrebleu.metrics.TER`."""

    def __init__(
        self,
        normalized: bool = False,
        no_punct: bool = False,
        asian_support: bool = False,
        case_sensitive: bool = False,
        references: _References | None = None,
    ) -> None:
        self.normalized = normalized
        self.no_punct = no_punct
        self.asian_support = asian_support
        self.case_sensitive = case_sensitive
        self._options().warn_if_misleading()
        self._references = None if references is None else _reference_sets(references)
        self._reference_count = _count_references(self._references) if self._references else None
        self._bootstrap: dict[str, object] = {}

    def corpus_score(
        self, hypotheses: Iterable[str], references: _References | None = None, n_bootstrap: int = 1
    ) -> TERScore:
        """Score a corpus; without `references`, against those given to the constructor.

        With `n_bootstrap` over 1, the formatted score shows a 95% interval.
        """
        sets = self._references if references is None else _reference_sets(references)
        if sets is None:
            raise UsageError("no references: pass them to corpus_score or to TER")
        if n_bootstrap > MOST_RESAMPLES:
            raise UsageError(f"n_bootstrap is over the limit of {MOST_RESAMPLES:,}")
        result = _score(hypotheses, sets, self._options(), None)
        self._reference_count = _count_references(sets)
        score = TERScore(result.score, int(result.edits.sum()), _sum_in_order(result.ref_lengths))
        if n_bootstrap > 1:
            seed = os.environ.get("SACREBLEU_SEED", "12345").lower()
            score._mean, score._ci = _resample(result, n_bootstrap, seed)
            self._bootstrap = {"bs": n_bootstrap, "seed": seed}
        return score

    def sentence_score(self, hypothesis: str, references: Iterable[str | None]) -> TERScore:
        """Score one segment against its references."""
        if isinstance(references, str):
            raise TypeError("references must be a list of strings; write [reference] for one")
        present = [reference for reference in references if reference is not None]
        if not present:
            raise UsageError("TER needs at least one reference")
        names = _names(len(present))
        parts = [
            _encode([segment], name, 0, may_be_absent=False)[0] + core.END
            for segment, name in zip([hypothesis, *present], names, strict=True)
        ]
        records = Scorer(self._options(), names, False, core.END).records(parts, 1, 0)
        edits, *_, ref_words, _ = core.add_up(records)
        self._reference_count = len(present)
        return TERScore(percent(edits, ref_words / len(present)), edits, ref_words / len(present))

    def get_signature(self) -> Signature:
        """The settings of the latest score."""
        if self._reference_count is None:
            raise UsageError("the number of references is not known until something is scored")
        signature = self._options().signature(self._reference_count)
        signature.info.update(self._bootstrap)
        return signature

    def _options(self) -> Options:
        return Options(self.normalized, self.no_punct, self.asian_support, self.case_sensitive)


def _reference_sets(references: _References) -> list[list[str | None]]:
    sets = []
    for segments in references:
        if isinstance(segments, str):
            raise TypeError("references must be a list of lists; write [references] for one set")
        sets.append(list(segments))
    if not sets:
        raise UsageError("TER needs at least one set of references")
    return sets


def _names(sets: int) -> list[str]:
    return ["hypotheses", *(f"references[{k}]" for k in range(sets))]


def _count_references(sets: Sequence[Sequence[str | None]]) -> int | str:
    if not any(None in segments for segments in sets):
        return len(sets)
    counts = {len(sets) - segment.count(None) for segment in zip(*sets, strict=False)}
    return counts.pop() if len(counts) == 1 else "var"


def _score(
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
        str(options.signature(_count_references(sets))),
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


def _resample(result: TERResult, resamples: int, seed: str) -> tuple[float, float]:
    """The mean score of resampled corpora, and half the width of their central 95%."""
    generator = np.random.default_rng(None if seed == "none" else int(seed))
    size = len(result.edits)
    draws = (generator.choice(size, size) for _ in range(resamples))
    scores = sorted(percent(result.edits[at].sum(), result.ref_lengths[at].sum()) for at in draws)
    tail = resamples // 40
    return float(np.mean(scores)), float(scores[-1 - tail] - scores[tail]) / 2
