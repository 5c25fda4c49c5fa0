from collections.abc import Sequence
from typing import Any, TypeAlias, final

from typing_extensions import Buffer

_Strings: TypeAlias = tuple[memoryview, memoryview]

DEPTH_LIMIT: int

def count_records(block: Buffer, separator: int, most: int) -> tuple[int, int]: ...
def new_formulas(old: _Strings, new: _Strings) -> list[int]: ...
def take(strings: _Strings, numbers: Buffer, ending: bytes = b"") -> _Strings: ...

@final
class Found:
    def __new__(cls, block: Buffer, place: Sequence[bytes] | dict[str, Any]) -> Found: ...
    @property
    def values(self) -> _Strings: ...
    @property
    def states(self) -> bytes: ...
    def span(self, record: int) -> tuple[int, int]: ...
    def rewrite(
        self,
        copies: list[tuple[_Strings, memoryview] | None],
        tags: list[_Strings],
        dropped: Buffer,
        fold: bool,
    ) -> memoryview: ...
