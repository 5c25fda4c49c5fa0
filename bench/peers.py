"""The other noise tools as filters: python -m bench.peers fast-aug|opustrainer FILE

Each is set to make one swap of two letters a line.
"""

import sys
from collections.abc import Callable, Iterable
from itertools import islice
from typing import Any

BATCH = 10_000


def fast_aug() -> Any:
    from fast_aug.text import CharsRandomSwapAugmenter

    one_word, two_letters = (0.01, 1, 1), (0.01, 2, 2)
    return CharsRandomSwapAugmenter(one_word, two_letters)


def opustrainer() -> Callable[[list[str]], Iterable[str]]:
    from opustrainer.modifiers.typos import TypoModifier

    return TypoModifier(1.0, char_swap=1.0)


def main(peer: str, path: str) -> None:
    augment = fast_aug().augment_batch if peer == "fast-aug" else opustrainer()
    with open(path, encoding="utf-8") as lines, open(1, "w", encoding="utf-8") as output:
        while batch := list(islice(lines, BATCH)):
            output.write("".join(augment(batch)))


if __name__ == "__main__":
    main(*sys.argv[1:])
