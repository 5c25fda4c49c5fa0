"""sacreBLEU's TER class, with the edits counted by the core."""

from collections.abc import Iterable
from typing import Any

from sacrebleu.metrics.ter import TER as SacreTER
from sacrebleu.metrics.ter import TERScore, TERSignature

from fastnoise.errors import UsageError
from fastnoise.metrics.ter import (
    References,
    count_references,
    reference_sets,
    score_one,
    score_sets,
)
from fastnoise.metrics.ter_base import VERSION, Options

MOST_RESAMPLES = 1_000_000


class TER(SacreTER):
    """A drop-in replacement for `sacrebleu.metrics.TER`."""

    def __init__(
        self,
        normalized: bool = False,
        no_punct: bool = False,
        asian_support: bool = False,
        case_sensitive: bool = False,
        references: References | None = None,
    ) -> None:
        super().__init__(normalized, no_punct, asian_support, case_sensitive)
        self._options().warn_if_misleading()
        self._sets = None if references is None else self._counted(references)

    def corpus_score(
        self, hypotheses: Iterable[str], references: Any = None, n_bootstrap: int = 1
    ) -> Any:
        """Score a corpus; without `references`, against those given to the constructor."""
        if n_bootstrap > MOST_RESAMPLES:
            raise UsageError(f"n_bootstrap is over the limit of {MOST_RESAMPLES:,}")
        return super().corpus_score(hypotheses, references, n_bootstrap)  # type: ignore[arg-type]

    def sentence_score(self, hypothesis: str, references: Iterable[str | None]) -> TERScore:
        if isinstance(references, str):
            raise TypeError("references must be a list of strings; write [reference] for one")
        if not (present := [reference for reference in references if reference is not None]):
            raise UsageError("TER needs at least one reference")
        self.num_refs = len(present)
        return self._compute_score_from_stats(list(score_one(hypothesis, present, self._options())))

    def get_signature(self) -> TERSignature:
        if not hasattr(self, "num_refs"):
            raise UsageError("the number of references is not known until something is scored")
        signature = TERSignature(self.__dict__)
        signature.update("version", VERSION)
        return signature

    def _check_corpus_score_args(self, hyps: Any, refs: Any) -> None:
        """Any iterables will do, and are checked as they are scored."""

    def _extract_corpus_statistics(self, hypotheses: Any, references: Any) -> Any:
        if (sets := self._sets if references is None else self._counted(references)) is None:
            raise UsageError("no references: pass them to corpus_score or to TER")
        result = score_sets(hypotheses, sets, self._options(), None)
        return list(zip(result.edits.tolist(), result.ref_lengths.tolist(), strict=True)) or [
            (0, 0)
        ]

    def _counted(self, references: References) -> list[list[str | None]]:
        count = count_references(sets := reference_sets(references))
        self.num_refs = count if isinstance(count, int) else -1
        return sets

    def _options(self) -> Options:
        return Options(self.normalized, self.no_punct, self.asian_support, self.case_sensitive)
