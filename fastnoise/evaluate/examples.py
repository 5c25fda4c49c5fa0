"""The sentences whose translation the noise changed most, or wiped out."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from fastnoise.evaluate.scoring.metric import BROKEN, TER_10NT
from fastnoise.evaluate.scoring.scorer import Scored
from fastnoise.evaluate.sets import Grid, NoisySets
from fastnoise.metrics.ngrams import Floats

PER_NOISE = 30
_SHORT_LINE = 10  # words


class Example(NamedTuple):
    """One variant of the sentence in `line` (from 1), and what a system made of both."""

    system: str
    noise: str
    line: int
    ter: float
    source: str
    noisy_source: str
    translation: str
    noisy_translation: str


class EmptyTranslation(NamedTuple):
    system: str
    noise: str
    line: int
    source: str


class Worse(NamedTuple):
    """A message that breaks one system and not the `other`."""

    example: Example
    other: str
    other_translation: str


def worst_examples(system: str, sets: NoisySets, scored: Scored) -> Iterator[Example]:
    """Yield, for each noise, the worst variant of each of the worst sentences."""
    for example, _, _ in _worst(system, sets, scored, _harm(scored), PER_NOISE):
        yield example


def worse_examples(
    system: str, other: str, sets: NoisySets, scored: Mapping[str, Scored]
) -> Iterator[Worse]:
    own, others = scored[system], scored[other]
    is_worse = own.scores[BROKEN.name] > others.scores[BROKEN.name]
    for example, row, slot in _worst(system, sets, own, _harm(own) * is_worse, PER_NOISE // 3):
        yield Worse(example, other, others.translations[row, slot])


def _harm(scored: Scored) -> Floats:
    """Rank broken messages first. By TER alone, the shortest lines would always be the worst."""
    edits, words = scored.edits[..., 0], scored.edits[..., 1]
    share = np.minimum(edits, np.maximum(words, 1)) / (words + _SHORT_LINE)
    harm: Floats = share + (scored.scores[BROKEN.name] > 0)
    return harm


def _worst(
    system: str, sets: NoisySets, scored: Scored, harm: Floats, count: int
) -> Iterator[tuple[Example, int, int]]:
    for column in sets.noises:
        slots = column.start + harm[:, column.slots].argmax(axis=1)
        worst = harm[np.arange(len(harm)), slots]
        for row in np.argsort(-worst, kind="stable")[:count].tolist():
            if worst[row] > 0:
                line, slot = sets.sentences.rows[row] + 1, int(slots[row])
                texts = (*sets.grid[row, [0, slot]], *scored.translations[row, [0, slot]])
                ter = float(scored.scores[TER_10NT.name][row, slot])
                yield Example(system, column.name, line, ter, *texts), row, slot


def empty_translations(system: str, sets: NoisySets, output: Grid) -> Iterator[EmptyTranslation]:
    """Every distinct line of a set that has text while its translation has none."""
    for column in (sets.columns[0], *sets.noises):
        cells = sets.grid[:, column.slots], output[:, column.slots]
        for row, sources, translations in zip(sets.sentences.rows, *cells, strict=True):
            if all(map(str.strip, translations)):
                continue
            for source, translation in dict(zip(sources, translations, strict=True)).items():
                if not translation.strip() and source.strip():
                    yield EmptyTranslation(system, column.name, row + 1, source)
