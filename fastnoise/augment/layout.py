"""The shape of a corpus's rows, and what is written for each."""

from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

from fastnoise.corpus.io.blocks import Block, Source
from fastnoise.corpus.io.file_types import HEAD, count_fields
from fastnoise.errors import UsageError, check_range

POLICIES = ("fail", "keep", "drop")
MOST_COPIES = 100
MOST_COLUMNS = 10_000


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
    chosen: int | None = None
    """The column as the user gave it."""
    fields: int = 0
    """What `fitted` found."""

    def fitted(self, head: list[bytes], name: str, noise_version: int = 1) -> "Layout":
        """Expect as many fields in every row as most of the first rows have.

        From noise version 2, they also decide what a tab is if no column was chosen: it parts the
        columns of a table, and is white space in plain text.
        """
        found = count_fields(head)
        if noise_version > 1 and self.chosen is None and not (self.table or self.alignments):
            if found < 2 or self.joined:
                return self._replace(column=0)
            if not self.column:  # a source beside a target, whose rows need not be even
                return self._replace(column=1)
        if self.joined or not self.column:
            return self
        least = max(self.column, self.alignments, 3 * bool(self.alignments))
        fields = found or least
        if fields < least:
            raise UsageError(
                f"The options need {least} tab-separated columns, but {name} has {fields}."
            )
        is_text = fields == 1 and not (self.table and found)  # which may hold a stray tab
        return self._replace(fields=0 if is_text else fields)

    @property
    def drops_blank_end(self) -> bool:
        """Editors leave blank lines after a table. They are no rows, and so no bad ones."""
        return self.fields > 1 and self.bad_lines == "fail"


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
    chosen = column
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
    table = clean and inputs == 1
    return Layout(column, alignments or 0, copies, clean, joined, bad_lines, table, chosen)


def peek_head(
    blocks: Iterator[Block], source: Source, side: int = 0
) -> tuple[list[bytes], Iterator[Block]]:
    """Return one source's first rows, whatever the block size, and all the blocks."""
    seen, head = [], b""
    for block in blocks:
        seen.append(block)
        head += block.parts[side][: HEAD - len(head)]
        if len(head) == HEAD or source.is_typed:
            break
    rows = head.split(b"\n")[:-1]
    if head and not rows:
        rows = [bytes(seen[0].parts[side]).partition(b"\n")[0]]
    # Popping lets go of the first blocks once they are passed on.
    return rows, chain((seen.pop(0) for _ in range(len(seen))), blocks)
