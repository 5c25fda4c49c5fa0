"""Each placeholder, tag, number, URL and term that a system lost."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from fastnoise.evaluate.scoring.kept import Item
from fastnoise.evaluate.scoring.scorer import Scored
from fastnoise.evaluate.sets import NoisySets


class Loss(NamedTuple):
    """An item of the sentence in `line`, with the first of the `times` that it was lost.

    Clean text comes first, and then real text.
    """

    system: str
    noise: str
    line: int
    kind: str
    item: str
    times: int
    source: str
    translation: str


def find_losses(system: str, sets: NoisySets, scored: Scored) -> Iterator[Loss]:
    columns = [sets.columns[0], *sorted(sets.noises, key=lambda column: column.kind != "real")]
    slots = [(it.name, slot) for it in columns for slot in range(it.start, it.stop)]
    for row, lost in enumerate(scored.lost):
        if not any(lost):
            continue
        first: dict[Item, tuple[str, int]] = {}
        for noise, slot in slots:
            for item in lost[slot]:
                first.setdefault(item, (noise, slot))
        times = Counter(item for _, slot in slots for item in lost[slot])
        for item, (noise, slot) in first.items():
            texts = sets.grid[row, slot], scored.translations[row, slot]
            line = sets.sentences.rows[row] + 1
            yield Loss(system, noise, line, item.kind, item.text, times[item], *texts)
