"""Whether a translation has a number of the source, in any language's format."""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache

NUMBER = r"\d+(?:[.,:/'’]\d+)*"

_IN_TRANSLATION = re.compile(r"\d+(?:(?:[-.,:/'’٫٬，．：·]|\s?h\s?|\s)\d+)*")
_THOUSANDS = re.compile(r"(?<![\d.,])[1-9]\d{0,2}([.,'’٬，\s])(?:\d{2,3}\1)*\d{3}(?!\d)")
_DIGITS = re.compile(r"\d+")

Groups = tuple[str, ...]


def has_number(translation: str, number: str) -> bool:
    """1,000.50 may be 1 000,5, a date may have any order, and 3:30pm may be 15h30."""
    for written in _IN_TRANSLATION.findall(translation):
        if written == number or not _readings(number).isdisjoint(_parts(written)):
            return True
    return False


@lru_cache(1 << 14)
def _readings(number: str) -> frozenset[Groups]:
    found = set(_forms(number))
    if number.endswith("pm"):
        hours = [groups for groups in found if len(groups[0]) < 3]
        found |= {(str(int(groups[0]) + 12), *groups[1:]) for groups in hours}
    return frozenset(found)


@lru_cache(1 << 14)
def _parts(written: str) -> frozenset[Groups]:
    """Spaces and hyphens may also stand between two numbers, as in 3-1 or in 2019 500."""
    joined = _THOUSANDS.sub(lambda found: "".join(_DIGITS.findall(found[0])), written)
    pieces = [written, *re.split(r"[-\s]", joined), *re.split(r"[-/:]", written)]
    pieces += re.split(r"\s", written) if joined == written else []
    return frozenset(groups for piece in pieces for groups in _forms(piece))


def _forms(number: str) -> Iterator[Groups]:
    """Yield its groups of digits: with any thousands joined, and with none."""
    number = "".join(str(unicodedata.decimal(each, each)) for each in number)
    for text in (_THOUSANDS.sub(lambda found: "".join(_DIGITS.findall(found[0])), number), number):
        groups = _DIGITS.findall(text)
        if len(groups) == 3:  # a date
            yield tuple(sorted(group.lstrip("0") for group in groups))
        elif groups:
            *whole, last = groups[0].lstrip("0") or "0", *groups[1:]
            is_decimal = whole and not re.search(r"[-/]", text)
            yield tuple(filter(None, (*whole, last.rstrip("0") if is_decimal else last)))
