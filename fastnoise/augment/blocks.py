"""Noise for the blocks of a corpus, in order."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from typing import NamedTuple

from fastnoise._core.newlines import cut_before
from fastnoise._core.noise import RowFault
from fastnoise.augment.layout import POLICIES, Layout, peek_head
from fastnoise.augment.statistics import Counts
from fastnoise.augment.suspects import warn_of_suspects
from fastnoise.corpus.io.blocks import BLOCK_SIZE, NOT_UTF8, Block, Source, without_blank_end
from fastnoise.corpus.io.codecs import Bytes
from fastnoise.corpus.io.output import Output
from fastnoise.corpus.io.threads import ordered_map
from fastnoise.errors import DataError
from fastnoise.noise.noiser import Noiser

_MOST_AT_ONCE = 8 * BLOCK_SIZE
"""The bytes of input times copies in one call of the core, unless one copy of a line is more."""
_OR_PASS = "or use --bad-lines keep or drop."
_TAB = (
    "a tab in a sentence would shift the TSV's columns; write two files, or use --bad-lines drop."
)


class Noisy(NamedTuple):
    """A block's output. Without a target of its own, the second part is empty."""

    parts: tuple[memoryview, memoryview]
    log: memoryview
    counts: Counts


def look_ahead(
    noiser: Noiser, layout: Layout, blocks: Iterator[Block], sources: Sequence[Source]
) -> tuple[Layout, Iterator[Block]]:
    """Fit the layout to the first rows, and warn of what they suggest. Return all the blocks."""
    heads = []
    for side in range(len(sources)):
        head, blocks = peek_head(blocks, sources[0], side)
        heads.append(head)
    layout = layout.fitted(heads[0], sources[0].name, noiser._settings.noise_version)
    warn_of_suspects(noiser._settings.language, layout, heads, sources[0].name)
    if layout.drops_blank_end and not sources[1:]:
        blocks = without_blank_end(blocks)
    return layout, blocks


def noise_block(
    noiser: Noiser,
    layout: Layout,
    block: Block,
    sources: Sequence[Source],
    log: bool = False,
    first_copy: int = 0,
) -> Noisy:
    """Check and noise one block, without the GIL. Its lines count along with their first copy."""
    policy = POLICIES.index(layout.bad_lines)
    shape = layout._asdict() | {"bad_lines": policy, "first_copy": first_copy}
    target = block.parts[1] if len(block.parts) > 1 else None
    try:
        first, second, edits, found, bad = noiser._block(
            block.parts[0], target, block.first_line, shape, log
        )
    except RowFault as error:
        fault, index, fields = error.args
        side, problem = _explain(fault, fields, layout)
        row = bytes(block.parts[0]).split(b"\n")[index - block.first_line]
        if fields < layout.fields and not row.strip():
            problem = f"the row is blank, in the middle of a table; delete it, {_OR_PASS}"
        raise DataError(problem, sources[side].name, index + 1) from None
    if not first_copy:
        found |= {"lines": block.lines, "bad": bad}
    return Noisy((first, second), edits, Counts.of_core(found, noiser._settings.mix))


def write_blocks(
    noiser: Noiser,
    layout: Layout,
    blocks: Iterable[Block],
    sources: Sequence[Source],
    outputs: Sequence[Output],
    log: Output | None = None,
    workers: int | None = None,
) -> Counts:
    """Write the noise of the sources' blocks. A byte-order mark stays at the very start."""
    files = [*outputs, log] if log else outputs

    def work(portion: tuple[Block, range]) -> tuple[list[Bytes], Counts]:
        block, copies = portion
        shape = layout._replace(copies=len(copies), clean=layout.clean and not copies.start)
        noisy = noise_block(noiser, shape, block, sources, log is not None, copies.start)
        parts: list[Bytes] = [*noisy.parts[: len(outputs)], noisy.log]
        for side, mark in enumerate(block.marks[: len(outputs)]):
            if mark and not copies.start:
                parts[side] = mark + parts[side]
        return [file.encode(part) for file, part in zip(files, parts, strict=False)], noisy.counts

    total = Counts()
    portions = (each for block in blocks for each in _portions(block, layout.copies))
    with closing(ordered_map(work, portions, workers)) as results:
        for encoded, counts in results:
            for file, data in zip(files, encoded, strict=True):
                file.write(data)
            total += counts
    return total


def _portions(block: Block, copies: int) -> Iterator[tuple[Block, range]]:
    """Cut a block's work into pieces whose output fits in memory: by lines, and then by copies."""
    fitting = _MOST_AT_ONCE // sum(map(len, block.parts))
    if copies <= max(fitting, 1) or block.lines == 1:
        for first in range(0, copies, step := max(fitting, 1)):
            yield block, range(first, min(first + step, copies))
        return
    later = block.lines // 2
    cuts = [(part, cut_before(part, later)) for part in block.parts]
    head = block._replace(lines=block.lines - later, parts=tuple(part[:at] for part, at in cuts))
    tail = Block(block.first_line + head.lines, later, tuple(part[at:] for part, at in cuts))
    yield from _portions(head, copies)
    yield from _portions(tail, copies)


def _explain(fault: int, fields: int, layout: Layout) -> tuple[int, str]:
    """Return the side and the message for a `Fault` of src/noise/corpus_entry.pxd."""
    expected = layout.fields or layout.column
    not_utf8 = f"{NOT_UTF8.removesuffix('.')}, {_OR_PASS}"
    return [
        (0, not_utf8),
        (1, not_utf8),
        (0, _TAB),
        (1, _TAB),
        (
            0,
            f"the row has {fields} tab-separated field{'s' * (fields > 1)} where the others have "
            f"{expected}; mend it, {_OR_PASS}",
        ),
        (
            0,
            "the alignment links are not i-j pairs over the two sentences' space-separated "
            f"words; align words rather than subwords, {_OR_PASS}",
        ),
        (0, "the repaired alignment would be over the limit of 1,000,000 links; shorten the row."),
    ][fault - 1]
