"""Noise for the blocks of a corpus, in order."""

import warnings
from collections.abc import Iterable, Sequence
from contextlib import closing
from typing import NamedTuple

from fastnoise._core.noise import RowFault
from fastnoise.augment.layout import POLICIES, Layout
from fastnoise.augment.stats import Counts
from fastnoise.corpus.blocks import NOT_UTF8, Block, Source
from fastnoise.corpus.codecs import Bytes
from fastnoise.corpus.output import Output
from fastnoise.corpus.parallel import ordered_map
from fastnoise.errors import DataError, FastnoiseWarning
from fastnoise.noise.noiser import Noiser

_SAMPLE_BYTES = 4096
_OR_PASS = "or use --bad-lines keep or drop."
_TAB = (
    "a tab in a sentence would shift the TSV's columns; write two files, or use --bad-lines drop."
)


class Noisy(NamedTuple):
    """A block's output. Without a target of its own, the second part is empty."""

    parts: tuple[memoryview, memoryview]
    log: memoryview
    counts: Counts


def noise_block(
    noiser: Noiser, layout: Layout, block: Block, sources: Sequence[Source], log: bool = False
) -> Noisy:
    """Check and noise one block, without the GIL."""
    shape = layout._asdict() | {"bad_lines": POLICIES.index(layout.bad_lines)}
    target = block.parts[1] if len(block.parts) > 1 else None
    try:
        first, second, edits, found, bad = noiser._block(
            block.parts[0], target, block.first_line, shape, log
        )
    except RowFault as error:
        fault, index, fields = error.args
        side, problem = _explain(fault, fields, layout)
        raise DataError(problem, sources[side].name, index + 1) from None
    for key in ("drawn", "applied"):
        found[key] = dict(zip(noiser._settings.mix, found[key], strict=False))
    return Noisy((first, second), edits, Counts(lines=block.lines, bad=bad, **found))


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

    def work(block: Block) -> tuple[list[Bytes], Counts]:
        noisy = noise_block(noiser, layout, block, sources, log is not None)
        parts: list[Bytes] = [*noisy.parts[: len(outputs)], noisy.log]
        for side, mark in enumerate(block.marks[: len(outputs)]):
            if mark:
                parts[side] = mark + parts[side]
        return [file.encode(part) for file, part in zip(files, parts, strict=False)], noisy.counts

    total = Counts()
    with closing(ordered_map(work, blocks, workers)) as results:
        for encoded, counts in results:
            for file, data in zip(files, encoded, strict=True):
                file.write(data)
            total += counts
    return total


def warn_of_other_language(noiser: Noiser, layout: Layout, head: list[bytes], name: str) -> None:
    language = noiser._settings.language
    column = slice(layout.column - 1, layout.column) if layout.column else slice(None)
    sample = b" ".join(b" ".join(row.split(b"\t")[column]) for row in head[:64])
    letters = list(filter(str.isalpha, sample[:_SAMPLE_BYTES].decode(errors="replace").lower()))
    known = sum(map(set(language.alphabet).__contains__, letters))
    if language.alphabet and known < len(letters) / 2:
        warnings.warn(
            f"{name}: only {known / len(letters):.0%} of the first letters are {language.name}, "
            "so almost nothing could be changed by the language's own types; check --lang.",
            FastnoiseWarning,
            stacklevel=4,
        )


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
