"""Noise from files to files."""

import time
from collections.abc import Sequence
from typing import Any, TypedDict, Unpack

from fastnoise.augment.blocks import warn_of_other_language, write_blocks
from fastnoise.augment.layout import make_layout, peek_head
from fastnoise.augment.stats import summarize, write_summary
from fastnoise.corpus.blocks import BLOCK_SIZE, Source, read_blocks
from fastnoise.corpus.output import open_outputs
from fastnoise.corpus.source import Path, Progress, several
from fastnoise.noise.noiser import Noiser


class Options(TypedDict, total=False):
    """The command's options of the same names. `progress` gets each number of bytes read."""

    column: int | None
    alignments: int | None
    bad_lines: str
    edits: Path | None
    stats: Path | None
    workers: int | None
    progress: Progress | None


def noise_file(
    noiser: Noiser, source: Path, output: Path, **options: Unpack[Options]
) -> dict[str, Any]:
    """Write one noisy line for each line, and return what --stats holds."""
    return _run(noiser, [source], [output], False, 1, **options)


def augment_files(
    noiser: Noiser,
    inputs: Path | Sequence[Path],
    outputs: Path | Sequence[Path],
    *,
    copies: int = 1,
    **options: Unpack[Options],
) -> dict[str, Any]:
    """Write each clean pair and then its noisy copies, and return what --stats holds.

    Inputs and outputs are a TSV each, or a source and a target each, or two files and a TSV.
    """
    return _run(noiser, several(inputs), several(outputs), True, copies, **options)


def _run(
    noiser: Noiser,
    inputs: Sequence[Path],
    outputs: Sequence[Path],
    clean: bool,
    copies: int,
    *,
    column: int | None = None,
    alignments: int | None = None,
    bad_lines: str = "fail",
    edits: Path | None = None,
    stats: Path | None = None,
    workers: int | None = None,
    progress: Progress | None = None,
) -> dict[str, Any]:
    started = time.perf_counter()
    layout = make_layout(
        len(inputs),
        len(outputs),
        clean=clean,
        copies=copies,
        column=column,
        alignments=alignments,
        bad_lines=bad_lines,
    )
    sources = [Source(path) for path in inputs]
    extras = [path for path in (edits, stats) if path is not None]
    with open_outputs([*outputs, *extras], inputs) as files:
        report = None if stats is None else files.pop()
        log = None if edits is None else files.pop()
        # Every copy is in memory until its block is written.
        block_size = BLOCK_SIZE // max(1, copies // 2)
        blocks = read_blocks(sources, block_size=block_size, progress=progress)
        head, blocks = peek_head(blocks, sources[0])
        layout = layout.fitted(head, sources[0].name)
        counts = write_blocks(noiser, layout, blocks, sources, files, log, workers)
        warn_of_other_language(noiser, layout, head, sources[0].name)
        seconds = time.perf_counter() - started
        summary = summarize(noiser.signature, noiser._settings.description, layout, counts, seconds)
        if report:
            write_summary(report, summary)
    return summary
