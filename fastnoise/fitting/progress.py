"""How the steps of fitting tell a progress bar how far they are."""

from collections.abc import Callable, Collection, Iterator
from typing import TypeVar

Progress = Callable[[str, int, int], object]
"""Is told a step's name, its work done and its work in all."""
_Item = TypeVar("_Item")


def no_progress(step: str, done: int, total: int) -> None:
    pass


def tracked(items: Collection[_Item], step: str, progress: Progress) -> Iterator[_Item]:
    every = len(items) // 100 + 1
    for done, item in enumerate(items):
        if done % every == 0:
            progress(step, done, len(items))
        yield item
