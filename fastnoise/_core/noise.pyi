from array import array
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from typing_extensions import disjoint_base

TYPES: list[str]
WORD_TYPES: list[str]

def use_path(wanted: int) -> int: ...

class RowFault(Exception): ...

@disjoint_base
class Engine:
    def __call__(self, text: str, index: int = 0, variant: int = 0, *, column: int = 1) -> str: ...
    def _configure(
        self,
        *,
        weights: Mapping[str, int],
        letters: str,
        capitals: dict[str, str],
        tables: Sequence[Mapping[str, str]],
        lexicon: tuple[memoryview, memoryview, memoryview] | None,
        find_spans: Callable[[bytes, int, bool], array[int]] | None,
        seed: int,
        epoch: int,
        tokenized: bool,
        protection: bool,
        prob: float | None,
        rate: float | None,
        edits_per_line: int | None,
    ) -> None: ...
    def _block(
        self,
        source: bytes | memoryview,
        target: bytes | memoryview | None,
        first_line: int,
        layout: Mapping[str, int],
        log: bool,
    ) -> tuple[memoryview, memoryview, memoryview, dict[str, Any], int]: ...
    def _batch(self, lines: Iterable[str], index: int, variant: int, column: int) -> list[str]: ...
    def _edits(self, text: str, index: int, variant: int, column: int) -> list[Any]: ...
