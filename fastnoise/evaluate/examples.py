"""The sentences whose translation the noise changed most, or wiped out."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from fastnoise.evaluate.sets import Grid, NoisySets
from fastnoise.metrics.ngrams import Floats

PER_NOISE = 10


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


def worst_examples(system: str, sets: NoisySets, output: Grid, ter: Floats) -> Iterator[Example]:
    """For each noise, the worst variant of each of the worst sentences."""
    for column in sets.columns[1:]:
        slots = column.start + ter[:, column.slots].argmax(axis=1)
        worst = ter[np.arange(len(ter)), slots]
        for row in np.argsort(-worst, kind="stable")[:PER_NOISE].tolist():
            if worst[row] > 0:
                line, pair = sets.sentences.rows[row] + 1, [0, slots[row]]
                texts = (*sets.grid[row, pair], *output[row, pair])
                yield Example(system, column.name, line, float(worst[row]), *texts)


def empty_translations(system: str, sets: NoisySets, output: Grid) -> Iterator[EmptyTranslation]:
    """Every distinct line of a set that has text while its translation has none."""
    for column in sets.columns:
        cells = sets.grid[:, column.slots], output[:, column.slots]
        for row, sources, translations in zip(sets.sentences.rows, *cells, strict=True):
            for source, translation in dict(zip(sources, translations, strict=True)).items():
                if not translation.strip() and source.strip():
                    yield EmptyTranslation(system, column.name, row + 1, source)
