"""Comparing the model before and after hardening on held-out lines, and summarising the result."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from fastnoise.evaluate.scoring.target import Target
from fastnoise.metrics.bootstrap import Comparison, paired_test, resampled_sums
from fastnoise.metrics.ngrams import ratio

MOST_CLEAN_CHANGE = 25
"""In TER. Hardening t5-small changes less, at a negligible cost in BLEU."""
_RESAMPLES = 1000


@dataclass(frozen=True)
class Change:
    """TER against the references, or else against the old model's translation of the clean line."""

    before: float
    after: float
    difference: Comparison


@dataclass(frozen=True)
class Hardened:
    noisy: Change
    clean: Change
    trained_on: int
    held_out: int
    has_references: bool
    pair: str
    has_other_languages: bool

    @property
    def clean_is_worse(self) -> bool:
        if self.has_references:
            return self.clean.difference.low > 0
        return self.clean.after > MOST_CLEAN_CHANGE

    @property
    def verdict(self) -> str:
        """One of "better", "worse" and "unchanged"."""
        if self.clean_is_worse or self.noisy.difference.low > 0:
            return "worse"
        return "better" if self.noisy.difference.high < 0 else "unchanged"

    def describe(self) -> Iterator[str]:
        """Yield the lines of a summary. Its table is Markdown, and reads well as text."""
        yield self._conclusion()
        against = (
            "their references"
            if self.has_references
            else "the old model's translations of the clean lines"
        )
        yield f"\nTrained on {self.trained_on:,} sentences, checked on {self.held_out:,} others."
        yield f"Words in 100 that differ (TER) from {against}:\n"
        yield "| Translations of | Before | After | Change, with its 95% interval |"
        yield "|-----------------|-------:|------:|------------------------------:|"
        for name, it in (("noisy lines", self.noisy), ("clean lines", self.clean)):
            change = "{:+.1f} [{:+.1f}, {:+.1f}]".format(*it.difference[:3])
            yield f"| {name:<15} | {it.before:>6.1f} | {it.after:>5.1f} | {change:>29} |"
        if self.has_other_languages:
            yield (
                f"\nOnly {self.pair} was checked. The model's other languages and tasks use the "
                "same encoder,\nand may have got worse."
            )

    def _conclusion(self) -> str:
        if self.verdict == "worse":
            lines = "clean" if self.clean_is_worse else "noisy"
            return (
                f"The model got worse on {lines} lines: do not use it. "
                "Try a lower --learning-rate, or more --sentences."
            )
        if self.verdict == "better":
            return "The model is now more robust to this noise."
        return "The model is not measurably more robust. Try more --sentences."

    def as_json(self) -> dict[str, Any]:
        return asdict(self) | {"verdict": self.verdict}

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> "Hardened":
        fields = {name: stored[name] for name in cls.__dataclass_fields__}
        for name in ("noisy", "clean"):
            difference = Comparison(*fields[name]["difference"])
            fields[name] = Change(**fields[name] | {"difference": difference})
        return cls(**fields)


def measure(
    before: Sequence[str], after: Sequence[str], wanted: Sequence[str], target: Target, seed: int
) -> Change:
    counts = [np.column_stack(target.edits(list(it), list(wanted))) for it in (before, after)]
    sums = resampled_sums(dict(enumerate(counts)), _RESAMPLES, seed)
    old, new = (100 * ratio(it[:, 0], it[:, 1]) for it in sums.values())
    return Change(float(old[0]), float(new[0]), paired_test(new - old))
