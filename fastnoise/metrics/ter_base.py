"""What TER on files and TER on strings share: options, signature, formula and errors."""

from __future__ import annotations

import warnings
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from fastnoise._core import ter as core
from fastnoise._version import __version__
from fastnoise.corpus.io.blocks import NOT_UTF8
from fastnoise.errors import DataError, FastnoiseWarning

if TYPE_CHECKING:
    from _typeshed import ReadableBuffer

# TER is slow for its size beside reading, and small blocks keep the workers evenly busy.
BLOCK_SIZE = 1 << 18

_TOO_LONG = f"the segment is over TER's limit of {core.WORD_LIMIT:,} words; split it."
_SHORT_NAMES = {
    "nrefs": "#",
    "seed": "rs",
    "case": "c",
    "tok": "t",
    "norm": "nr",
    "punct": "pn",
    "asian": "as",
    "version": "v",
}


class Signature:
    """The settings behind a score, in sacreBLEU's notation."""

    def __init__(self, info: dict[str, object]) -> None:
        self.info = info

    def update(self, key: str, value: object) -> None:
        """Add or change a field."""
        self.info[key] = value

    def format(self, short: bool = False) -> str:
        """The fields that have a value, the version last."""
        fields = []
        for name, value in sorted(self.info.items(), key=lambda field: field[0] == "version"):
            if value is not None:
                text = ("no", "yes")[value] if isinstance(value, bool) else value
                fields.append(f"{_SHORT_NAMES.get(name, name) if short else name}:{text}")
        return "|".join(fields)

    def __repr__(self) -> str:
        return self.format()


class Options(NamedTuple):
    """How segments become words."""

    normalized: bool = False
    no_punct: bool = False
    asian_support: bool = False
    case_sensitive: bool = False

    def warn_if_misleading(self) -> None:
        """Warn where Asian text would be scored a whole sentence to a word."""
        if self.asian_support and not self.normalized:
            warnings.warn(
                "Asian support splits text into characters only together with normalisation; "
                "add --normalized (normalized=True).",
                FastnoiseWarning,
                stacklevel=3,
            )

    def signature(self, references: int | str) -> Signature:
        """The signature of a score against so many references."""
        return Signature(
            {
                "nrefs": references,
                "bs": None,
                "seed": None,
                "case": "mixed" if self.case_sensitive else "lc",
                "tok": "tercom",
                "norm": bool(self.normalized),
                "punct": not self.no_punct,
                "asian": bool(self.asian_support),
                "version": f"fastnoise-{__version__}",
            }
        )


class Scorer(NamedTuple):
    """Scores blocks of segments, and names the place of a bad one."""

    options: Options
    names: Sequence[str]
    breakdown: bool
    end: bytes

    def records(self, parts: Sequence[ReadableBuffer], lines: int, first_line: int) -> bytes:
        """The core's record for each segment."""
        try:
            return core.score(parts, lines, self.options, self.breakdown, self.end)
        except core.SegmentError as error:
            part, line, too_long = error.args
            problem = _TOO_LONG if too_long else NOT_UTF8
            raise DataError(problem, self.names[part], first_line + line + 1) from None


def percent(edits: float, ref_length: float) -> float:
    """TER from its counts. Any edit against an empty reference scores 100."""
    return 100 * (edits / ref_length if ref_length else float(edits > 0))
