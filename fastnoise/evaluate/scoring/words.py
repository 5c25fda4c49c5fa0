"""A line without its case, punctuation and spacing: what must change for a message to break."""

from functools import cache
from itertools import compress, count
from operator import ne

import regex

_NOT_IN_A_WORD = regex.compile(r"(?<!\d)[^\p{L}\p{M}\p{N}]|[^\p{L}\p{M}\p{N}](?!\d)")
_AROUND_A_WORD = regex.compile(r"\A[^\p{L}\p{M}\p{N}]+|[^\p{L}\p{M}\p{N}]+\Z")


class BareText:
    """Each distinct chunk between spaces is looked at once."""

    def __init__(self) -> None:
        self._letters = cache(lambda chunk: _NOT_IN_A_WORD.sub("", _fold(chunk)))
        self._word = cache(lambda chunk: _AROUND_A_WORD.sub("", _fold(chunk)).replace("’", "'"))

    def differ(self, one: list[str], other: list[str]) -> bool:
        """Whether two split lines differ in letters or digits. The mark in 1.5 counts too."""
        at = next(compress(count(), map(ne, one, other)), None)
        if at is not None:  # the first difference mostly decides
            a, b = self._letters(one[at]), self._letters(other[at])
            if not (a.startswith(b) or b.startswith(a)):
                return True
        return "".join(map(self._letters, one[at:])) != "".join(map(self._letters, other[at:]))

    def words(self, line: str) -> list[str]:
        """Return the words in lower case, with the marks inside them, as in don't."""
        return list(filter(None, map(self._word, line.split())))


def _fold(text: str) -> str:
    """Turkish has its own small letters for I and İ."""
    return text.replace("İ", "i").casefold().replace("ı", "i")
