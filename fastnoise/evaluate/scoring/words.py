"""A line without its case, punctuation and spacing: what must change for a message to break."""

from collections.abc import Callable

import regex

_NOT_IN_A_WORD = regex.compile(r"(?<!\d)[^\p{L}\p{M}\p{N}]|[^\p{L}\p{M}\p{N}](?!\d)")
_AROUND_A_WORD = regex.compile(r"\A[^\p{L}\p{M}\p{N}]+|[^\p{L}\p{M}\p{N}]+\Z")


class _Chunks(dict[str, str]):
    """Applies a function once to each distinct chunk between spaces."""

    def __init__(self, function: Callable[[str], str]) -> None:
        self._function = function

    def __missing__(self, chunk: str) -> str:
        # Turkish has its own small letters for I and İ.
        folded = chunk.replace("İ", "i").casefold().replace("ı", "i")
        self[chunk] = self._function(folded)
        return self[chunk]


class BareText:
    def __init__(self) -> None:
        self._letters = _Chunks(lambda chunk: _NOT_IN_A_WORD.sub("", chunk))
        self._words = _Chunks(lambda chunk: _AROUND_A_WORD.sub("", chunk).replace("’", "'"))

    def letters(self, line: str) -> str:
        """Return the letters and digits in lower case. A mark between digits stays, as in 1.5."""
        return "".join(map(self._letters.__getitem__, line.split()))

    def words(self, line: str) -> list[str]:
        """Return the words in lower case, with the marks inside them, as in don't."""
        return list(filter(None, map(self._words.__getitem__, line.split())))
