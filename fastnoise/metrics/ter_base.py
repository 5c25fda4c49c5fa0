"""What TER on files and TER on strings share: options, signature, formula and errors."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from fastnoise._core import ter as core
from fastnoise._version import __version__
from fastnoise.corpus.io.blocks import NOT_UTF8
from fastnoise.errors import DataError, warn

if TYPE_CHECKING:
    from _typeshed import ReadableBuffer

# Scoring is much slower than reading, and small blocks keep the workers evenly busy.
BLOCK_SIZE = 1 << 18

_TOO_LONG = f"the segment is over TER's limit of {core.WORD_LIMIT:,} words; split it."
VERSION = f"fastnoise-{__version__}"


class Options(NamedTuple):
    """Tokenisation options, as in sacreBLEU."""

    normalized: bool = False
    no_punct: bool = False
    asian_support: bool = False
    case_sensitive: bool = False

    def warn_if_misleading(self) -> None:
        """Warn if whole Asian sentences would be scored as single words."""
        if self.asian_support and not self.normalized:
            warn(
                "Asian support splits text into characters only together with normalisation; "
                "add --normalized (normalized=True)."
            )

    def signature(self, references: int | str) -> str:
        """The sacreBLEU-style signature, for this number of references."""
        flags = {"norm": self.normalized, "punct": not self.no_punct, "asian": self.asian_support}
        fields = "".join(f"|{name}:{'yes' if it else 'no'}" for name, it in flags.items())
        case = "mixed" if self.case_sensitive else "lc"
        return f"nrefs:{references}|case:{case}|tok:tercom{fields}|version:{VERSION}"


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
