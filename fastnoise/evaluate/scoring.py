"""From one system's translations to counts for each sentence, and from their sums to metrics."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from fastnoise.evaluate.sets import Grid, NoisySets
from fastnoise.metrics.bleu import Words, bleu, bleu_counts, consis, consis_counts
from fastnoise.metrics.chrf import chrf, chrf_counts, chrf_signature
from fastnoise.metrics.ngrams import Floats, ratio
from fastnoise.metrics.ter import ter

QUALITY = ("bleu", "chrf")
"""The metrics that clean text has too."""

_CELLS_AT_ONCE = 20_000


@dataclass(frozen=True)
class Tally:
    """`counts` are indexed by sentence and column, `ter` like the sets' grid."""

    counts: dict[str, Floats]
    ter: Floats


class Scorer:
    """Scores systems on the same sets, against the same references."""

    def __init__(
        self,
        sets: NoisySets,
        references: Sequence[Sequence[str]],
        target_lang: str,
        tokenized: bool,
        workers: int | None,
    ) -> None:
        self._sets = sets
        self._references = references
        self._words = Words(target_lang)
        self._asian = target_lang in ("zh", "ja") and not tokenized
        self._tokenized = tokenized
        self._workers = workers
        self._starts = [column.start for column in sets.columns]
        self.signatures = {
            "ter": f"{self._ter([''], [''])[2]}|identical:0",
            "consis": self._words.signature(1),
        }
        if references:
            self.signatures["bleu"] = self._words.signature(len(references))
            self.signatures["chrf"] = chrf_signature(len(references))

    def tally(self, translations: Grid, advance: Callable[[int], None]) -> Tally:
        sentences, slots = translations.shape
        counts: dict[str, Floats] = {}
        scores = np.empty(translations.shape)
        step = max(1, _CELLS_AT_ONCE // slots)
        for start in range(0, sentences, step):
            rows = slice(start, start + step)
            cells = self._count_cells(translations[rows], start)
            scores[rows] = cells["10nt-ter"]
            for name, values in cells.items():
                by_column = np.add.reduceat(values, self._starts, axis=1)
                if name not in counts:
                    counts[name] = np.empty((sentences, *by_column.shape[1:]))
                counts[name][rows] = by_column
            advance(min(start + step, sentences))
        return Tally(counts, scores)

    def _count_cells(self, translations: Grid, first: int) -> dict[str, Floats]:
        """Counts for each cell of some rows. A sentence's equal translations are scored once."""
        hypotheses: list[str] = []
        cleans: list[str] = []
        places = np.empty(translations.shape, np.int64)
        ngram_counts = []
        for row, cells in enumerate(translations.tolist()):
            distinct = {line: at for at, line in enumerate(dict.fromkeys(cells), len(hypotheses))}
            places[row] = [distinct[line] for line in cells]
            hypotheses += distinct
            cleans += [cells[0]] * len(distinct)
            ngram_counts.append(self._count_ngrams(list(distinct), first + row))
        edits, words, _ = self._ter(hypotheses, cleans)
        # sacreBLEU normalises a reference twice, and so finds edits between "it's." and itself.
        edits[places[:, 0]] = 0
        sources = self._sets.grid[first : first + len(translations)]
        return {
            "variants": np.ones(places.shape),
            "unchanged": 100.0 * (sources == sources[:, :1]),
            "identical": 100.0 * (places == places[:, :1]),
            "10nt-ter": _edit_rate(edits, words)[places],
            "edits": edits[places],
            "words": words[places],
        } | {
            name: np.concatenate([each[name] for each in ngram_counts])[places]
            for name in ngram_counts[0]
        }

    def _count_ngrams(self, lines: list[str], sentence: int) -> dict[str, np.ndarray]:
        encoded = [self._words.encode(line) for line in lines]
        counts = {"consis": consis_counts(encoded, encoded[0])}
        if wanted := [reference[sentence] for reference in self._references]:
            counts["bleu"] = bleu_counts(encoded, [self._words.encode(line) for line in wanted])
            counts["chrf"] = chrf_counts(lines, wanted)
        return counts

    def _ter(self, hypotheses: list[str], cleans: list[str]) -> tuple[Floats, Floats, str]:
        result = ter(
            hypotheses,
            [cleans],
            case_sensitive=True,
            normalized=not self._tokenized,
            asian_support=self._asian,
            workers=self._workers,
        )
        edits, words = np.asarray(result.edits, float), np.asarray(result.ref_lengths, float)
        return edits, words, str(result.signature)


def metrics(sums: dict[str, Floats]) -> dict[str, Floats]:
    """Every metric from sums of counts, by resample and column. Column 0 is the clean text."""
    values = {
        "10nt-ter": sums["10nt-ter"] / sums["variants"],
        "10nt-ter-pooled": _edit_rate(sums["edits"], sums["words"]),
        "unchanged": sums["unchanged"] / sums["variants"],
        "identical": sums["identical"] / sums["variants"],
        "consis": consis(sums["consis"]),
    }
    if "bleu" in sums:
        for name, quality in (("bleu", bleu(sums["bleu"])), ("chrf", chrf(sums["chrf"]))):
            values[name] = quality
            values[f"{name}-drop"] = quality[:, :1] - quality
        kept = ratio(values["bleu"], values["bleu"][:, :1], otherwise=np.nan)
        values["robust"] = 100 * np.minimum(kept, 1)
    return values


def _edit_rate(edits: Floats, words: Floats) -> Floats:
    """TER. Any output at all scores 100 against an empty reference."""
    return 100 * np.where(words > 0, ratio(edits, words), edits > 0)
