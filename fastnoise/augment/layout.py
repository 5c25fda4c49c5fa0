"""The shape of a corpus's rows, and what is written for each."""

from collections import Counter
from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

from fastnoise.corpus.blocks import Block, Source
from fastnoise.errors import UsageError, check_range

POLICIES = ("fail", "keep", "drop")
MOST_COPIES = 100
MOST_COLUMNS = 10_000
_HEAD = 1 << 16


class Layout(NamedTuple):
    """As `Layout` in src/noise/corpus_entry.pxd."""

    column: int
    alignments: int
    copies: int
    clean: bool
    joined: bool
    bad_lines: str
    table: bool
    """Whether the source is known to be a TSV."""
    fields: int = 0
    """What `fitted` found."""

    def fitted(self, head: list[bytes], name: str) -> "Layout":
        """Expect as many fields in every row as most of the first rows have."""
        if self.joined or not self.column:
            return self
        widths = Counter(row.count(b"\t") + 1 for row in head if row.strip(b" \r"))
        least = max(self.column, self.alignments, 3 * bool(self.alignments))
        fields = widths.most_common(1)[0][0] if widths else least
        if fields < least:
            raise UsageError(
                f"The options need {least} tab-separated columns, but {name} has {fields}."
            )
        is_text = fields == 1 and not (self.table and widths)  # which may hold a stray tab
        return self._replace(fields=0 if is_text else fields)


def make_layout(
    inputs: int,
    outputs: int,
    *,
    clean: bool,
    copies: int = 1,
    column: int | None = None,
    alignments: int | None = None,
    bad_lines: str = "fail",
) -> Layout:
    """Check the options for so many input and output files."""
    if inputs not in (1, 2):
        raise UsageError("Give one input, or a source and a target.")
    if not 1 <= outputs <= inputs:
        raise UsageError(
            "Give one output for a TSV, or two for a source and a target."
            if inputs == 2
            else "One input makes one output; give -o once."
        )
    if bad_lines not in POLICIES:
        raise UsageError(f"bad_lines must be one of {', '.join(POLICIES)}, not {bad_lines!r}.")
    if column is None:
        column = 1 if inputs == 1 else 0
    check_range("The column", column, 0, MOST_COLUMNS)
    check_range("The number of copies", copies, 1, MOST_COPIES)
    joined = outputs < inputs
    if joined and column > 1:
        raise UsageError("Of two files the first gets the noise; leave out --column.")
    if alignments is not None:
        check_range("The column of the alignments", alignments, 1, MOST_COLUMNS)
        if inputs == 2:
            raise UsageError("--alignments needs one TSV with both sentences and their links.")
        if column not in [each for each in (1, 2, 3) if each != alignments][:2]:
            raise UsageError(
                "With --alignments, --column must be one of the two sentences: "
                "the first two columns besides the links."
            )
    return Layout(column, alignments or 0, copies, clean, joined, bad_lines, clean and inputs == 1)


def peek_head(blocks: Iterator[Block], source: Source) -> tuple[list[bytes], Iterator[Block]]:
    """Return the first source's first rows, whatever the block size, and all the blocks."""
    seen, head = [], b""
    for block in blocks:
        seen.append(block)
        head += block.parts[0][: _HEAD - len(head)]
        if len(head) == _HEAD or source.is_typed:
            break
    rows = head.split(b"\n")[:-1]
    if head and not rows:
        rows = [bytes(seen[0].parts[0]).partition(b"\n")[0]]
    # Popping lets go of the first blocks once they are passed on.
    return rows, chain((seen.pop(0) for _ in range(len(seen))), blocks)
