"""Plain text and TSV: one file, or a source and a target. The core takes their lines whole."""

import copy
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing
from itertools import chain
from typing import Any, NamedTuple

from fastnoise._core.enums import Fault
from fastnoise._core.newlines import cut_before
from fastnoise.corpus.base import Batch, Corpus, Groups, Pace, Part, bad_row
from fastnoise.corpus.io.blocks import BLOCK_SIZE, NOT_UTF8, Block, read_blocks, without_blank_end
from fastnoise.corpus.io.file_types import AS_TEXT, HEAD
from fastnoise.corpus.io.source import Path, Source
from fastnoise.corpus.options import Options
from fastnoise.errors import DataError, UsageError

NO_LINKS = "To leave the alignments unrepaired, give --alignments 0."
BLANK_ROW = "the row is blank, in the middle of a table; delete it."
_MOST_AT_ONCE = 8 * BLOCK_SIZE
"""The limit on input bytes times copies in one call of the core. A single line may exceed it."""


class Layout(NamedTuple):
    """As in src/noise/corpus_entry.pxd."""

    column: int
    fields: int = 0
    alignments: int = 0
    joined: bool = False
    tagged: bool = False


class Head(NamedTuple):
    """The first rows of a file that are not blank."""

    rows: list[bytes]

    @property
    def fields(self) -> int:
        """How many tab-separated fields most rows have, or 0 if there are none."""
        widths = Counter(row.count(b"\t") + 1 for row in self.rows)
        return widths.most_common(1)[0][0] if widths else 0

    def column_of_links(self) -> int:
        """Return the column of word alignments (0-0 1-2), or 0. A lone 2-1 may be a score."""
        rows = [row.split(b"\t") for row in self.rows[:64]]
        for number in range(len(rows[0]) if rows and rows[0][2:] else 0):
            cells = [cell for row in rows if (cell := b"".join(row[number : number + 1]).strip())]
            links = [it for it in cells if re.fullmatch(rb"\d{1,4}-\d{1,4}( +\d+-\d+)*", it)]
            if 2 * len(links) > len(cells) and any(b" " in it and b"0-" in it for it in links):
                return number + 1
        return 0


def peek(blocks: Iterator[Block], source: Source) -> tuple[list[Head], Iterator[Block]]:
    """Return each file's first rows, whatever the size of the blocks, and all the blocks."""
    seen: list[Block] = []
    size = 0
    for block in blocks:
        seen.append(block)
        if (size := size + len(block.parts[0])) >= HEAD or source.is_typed:
            break
    heads = []
    for parts in zip(*(block.parts for block in seen), strict=True):
        rows = b"".join(part[:HEAD] for part in parts)[:HEAD].split(b"\n")[:-1]
        rows = rows or [bytes(parts[0]).partition(b"\n")[0]]
        heads.append(Head([row for row in rows if row.strip(b" \r")]))
    # Popping lets go of the first blocks once they are passed on.
    return heads or [Head([])], chain((seen.pop(0) for _ in range(len(seen))), blocks)


def read_head(source: Source) -> Head:
    with closing(read_blocks([source], block_size=HEAD)) as blocks:
        return peek(blocks, source)[0][0]


class Text(Corpus):
    name, suffix = "text", ".tsv"
    rows_are_lines = True
    shared_batch_size = 3 * BLOCK_SIZE

    def __init__(self, groups: Groups, options: Options, given: Sequence[Path] = ()) -> None:
        super().__init__(groups, options, given)
        self.is_pair = len(groups[0]) == 2
        column = int(not self.is_pair) if options.column is None else options.column
        self.layout = Layout(column, 0, options.alignments or 0, tagged=bool(options.tag_field))
        if options.alignments and self.is_pair:
            raise UsageError("--alignments needs one TSV with both sentences and their links.")
        if options.alignments and not _is_sentence(column, options.alignments):
            raise UsageError(
                "With --alignments, --column must be one of the two sentences: "
                "the first two columns besides the links."
            )

    @property
    def settings(self) -> dict[str, Any]:
        column, options = self.layout.column, self.options
        own = {"column": column, "alignments": self.layout.alignments}
        tags = {"tag_field": options.tag_field, "format": self.name, "field": str(column)}
        return own | {"bad_lines": options.bad_lines} | (tags if options.tag_field else {})

    def check_outputs(self, paths: Sequence[Path]) -> None:
        super().check_outputs(paths)
        if paths[1:] and self.layout.tagged:
            raise UsageError("--tag-field adds a column, so it needs one output, a TSV.")
        self.layout = self.layout._replace(joined=self.is_pair and not paths[1:])
        if self.layout.joined and self.layout.column > 1:
            raise UsageError("With two input files, noise goes to the first; omit --column.")

    def read(self, part: Part, pace: Pace) -> Iterator["TextBatch"]:
        source = part.sources[0]
        blocks = pace.blocks(part.sources)
        if not source.start:
            heads, blocks = peek(blocks, source)
            if heads[0].rows:
                self._look_at(heads, source)
        # Editors leave blank lines after a table. Do not report them as bad rows.
        if self.layout.fields > 1 and self.options.bad_lines == "fail" and not self.is_pair:
            blocks = without_blank_end(blocks)
        return (TextBatch(self, block, part) for block in blocks)

    def _look_at(self, heads: Sequence[Head], source: Source) -> None:
        """The first rows of the corpus decide its columns. Those of later files must agree."""
        head, name, is_chosen = heads[0], source.name, self.options.column is not None
        if not is_chosen and heads[1:] and min(each.fields for each in heads) > 1:
            raise UsageError(
                f"{name} and the file after it are both tables, whose rows would be paired. To "
                "read them in turn, give --concat; if they are a source and its target, --column."
            )
        is_text = head.fields == 1 and not (source.verbatim or self.is_pair)
        if is_text and 2 * sum(b" ||| " in row for row in head.rows) > len(head.rows):
            problem = "the rows are source ||| target; separate the two with a tab."
            raise DataError(problem, name, None, [AS_TEXT])
        if not self.is_known:
            self.layout, self.is_known = self._fitted(head, name), True
        elif head.fields > 1 and not (is_chosen or self.layout.column or self.is_pair):
            raise DataError("this is a table, but the first file is plain text.", name)

    def _fitted(self, head: Head, name: str) -> Layout:
        """Infer the layout. Without --column, a tab is a separator in a table, a space in text."""
        layout, found = self.layout, head.fields
        if self.options.column is None and not layout.alignments:
            layout = layout._replace(column=int(found > 1 and not layout.joined))
            if self.is_pair:  # the rows may differ in their number of tabs
                return layout
        if layout.joined or not layout.column:
            return layout
        if self.options.alignments is None and not self.is_pair:
            links = head.column_of_links()
            layout = layout._replace(alignments=links if _is_sentence(layout.column, links) else 0)
        least = max(layout.column, layout.alignments, 3 if layout.alignments else 0)
        if found < least:
            raise UsageError(
                f"The options need {least} tab-separated columns, but {name} has {found}."
            )
        return layout._replace(fields=found if found > 1 else 0)

    def source_side(self) -> "Text":
        side = copy.copy(self)
        side.groups = [group[:1] for group in self.groups]
        return side

    def from_block(self, block: Block) -> "TextBatch":
        return TextBatch(self, block, Part(self.groups[0]))

    def parse(self, line: bytes) -> tuple[str, ...]:
        return parse_row(line)


def parse_row(line: bytes) -> tuple[str, ...]:
    # Only --bad-lines keep lets anything but UTF-8 through.
    return tuple(line.removesuffix(b"\r").decode(errors="surrogateescape").split("\t"))


def _is_sentence(column: int, links: int) -> bool:
    return column in [each for each in (1, 2, 3) if each != links][:2]


class Lines(Text):
    """Any number of parallel files, whose lines are taken as they are."""

    def _look_at(self, heads: Sequence[Head], source: Source) -> None:
        self.layout = Layout(0)

    def as_text(self) -> Source:
        return self.groups[0][0]


class TextBatch(Batch):
    def __init__(self, corpus: Text, block: Block, part: Part) -> None:
        self.corpus, self.block, self._part = corpus, block, part
        self.first, self.count = part.first + block.first_line, block.lines
        self.columns = corpus.layout.column, corpus.layout.fields
        marks = block.marks or [b""] * len(block.parts)
        self.sizes = tuple(len(it) + len(mark) for it, mark in zip(block.parts, marks, strict=True))

    def lines(self) -> memoryview:
        return self.block.parts[0]

    def error(self, row: int, problem: str, side: int = 0) -> DataError:
        source = self._part.sources[side]
        return bad_row(problem, source.name, source.line_number(self.block.first_line + row))

    def explain(self, fault: Fault, row: int, fields: int) -> DataError:
        side = int(fault in (Fault.TARGET_NOT_UTF8, Fault.TARGET_TAB))
        match fault:
            case Fault.SOURCE_NOT_UTF8 | Fault.TARGET_NOT_UTF8:
                error = self.error(row, NOT_UTF8, side)
            case Fault.SOURCE_TAB | Fault.TARGET_TAB:
                problem = "a tab in a sentence would shift the TSV's columns; write two files."
                error = self.error(row, problem, side)
                error.advice = ["To go on, give --bad-lines drop."]
            case Fault.WRONG_FIELDS:
                is_blank = not bytes(self.lines()).split(b"\n")[row].strip()
                error = self.error(row, BLANK_ROW) if is_blank else self.bad_line(row, True, fields)
            case Fault.BAD_LINKS:
                error = self.error(
                    row,
                    "the alignment links are not i-j pairs over the two sentences' space-separated "
                    "words; align words rather than subwords.",
                )
                error.advice = [*error.advice, NO_LINKS]
            case _:
                problem = "the repaired alignment would be over the limit of 1,000,000 links."
                error = self.error(row, problem)
                error.advice = []
        return error

    def as_block(self) -> Block:
        return self.block._replace(first_line=self.first)

    def portions(self, copies: int) -> Iterator[tuple[Batch, range]]:
        """Split by lines first, and by copies only for a single line."""
        block = self.block
        fitting = max(_MOST_AT_ONCE // sum(self.sizes), 1)
        if copies <= fitting or block.lines == 1:
            for first in range(0, copies, fitting):
                yield self, range(first, min(first + fitting, copies))
            return
        later = block.lines // 2
        cuts = [(part, cut_before(part, later)) for part in block.parts]
        head = block._replace(lines=block.lines - later, parts=tuple(it[:at] for it, at in cuts))
        tail = Block(block.first_line + head.lines, later, tuple(it[at:] for it, at in cuts))
        for half in (head, tail):
            yield from TextBatch(self.corpus, half, self._part).portions(copies)
