"""Progress reporting for the steps of fitting, hardening and evaluating."""

from collections.abc import Callable, Collection, Iterator
from typing import TypeVar

Progress = Callable[[str, int, int], object]
"""Called with a step's name, the work done and the total work."""
_Item = TypeVar("_Item")


def no_progress(step: str, done: int, total: int) -> None:
    pass


def tracked(items: Collection[_Item], step: str, progress: Progress) -> Iterator[_Item]:
    every = len(items) // 100 + 1
    for done, item in enumerate(items):
        if done % every == 0:
            progress(step, done, len(items))
        yield item
