from array import array
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from typing_extensions import Buffer, disjoint_base

from fastnoise._core.enums import Table

KINDS: list[str]
TYPES: list[str]
WORD_TYPES: list[str]
TYPE_LIMIT: int

def use_path(wanted: int) -> int: ...
def check_numbers(index: int | None, variant: int, column: int) -> None: ...

class RowFault(Exception): ...

@disjoint_base
class Engine:
    def __call__(
        self, text: str, index: int | None = None, variant: int = 0, *, column: int = 0
    ) -> str: ...
    def _configure(
        self,
        *,
        types: Sequence[tuple[str, str, float, object]],
        always: Sequence[tuple[str, str, float, object]],
        letters: str,
        capitals: dict[str, str],
        tables: Mapping[Table, Mapping[str, str]],
        comma: str,
        marks: Sequence[tuple[str, int]],
        case_rules: Sequence[Sequence[tuple[str, str]]],
        find_spans: Callable[[bytes, int, bool, int], array[int]] | None,
        terms: Buffer | None,
        seed: int,
        epoch: int,
        tokenized: bool,
        protection: bool,
        prob: float | None,
        rate: float | None,
        edits_per_line: int | None,
    ) -> None: ...
    def _set_styles(self, styles: Sequence[object]) -> None: ...
    def _block(
        self,
        source: bytes | memoryview,
        target: bytes | memoryview | None,
        first_line: int,
        shape: dict[str, Any],
        log: bool,
    ) -> tuple[memoryview, memoryview, memoryview, dict[str, Any], int]: ...
    def _values(
        self,
        data: Buffer,
        offsets: Buffer,
        first: int,
        indices: Buffer | None,
        variant: int,
        column: int,
        log: bool,
    ) -> tuple[memoryview, memoryview, memoryview, memoryview, dict[str, Any]]: ...
    def _split_protected(self, text: str) -> list[str]: ...
    def _batch(
        self, lines: Iterable[str], index: int, indices: Buffer | None, variant: int, column: int
    ) -> list[str]: ...
    def _edits(
        self, text: str, index: int | None, variant: int, column: int
    ) -> list[tuple[int, int, str, str]]: ...
