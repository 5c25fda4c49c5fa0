"""Noise from files to files."""

import time
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, TypedDict, Unpack

from fastnoise.augment.blocks import look_ahead, write_blocks
from fastnoise.augment.choice import corpus_of, single
from fastnoise.augment.layout import make_layout
from fastnoise.augment.statistics import summarize, write_summary
from fastnoise.corpus.io.blocks import read_blocks
from fastnoise.corpus.io.file_types import JSON, JSON_LINES, check_output_name
from fastnoise.corpus.io.output import check_level, check_outputs, open_outputs
from fastnoise.corpus.io.source import Path, Progress, as_source, several

if TYPE_CHECKING:
    from fastnoise.augment.records import Noisers


class Options(TypedDict, total=False):
    """The command's options of the same names. `progress` gets each number of bytes read."""

    column: int | None
    field: str | None
    lang_field: str | None
    tag_field: str | None
    format: str | None
    alignments: int | None
    bad_lines: str
    edits: Path | None
    stats: Path | None
    compression_level: int | None
    workers: int | None
    progress: Progress | None


def noise_file(
    noiser: "Noisers", source: Path, output: Path, **options: Unpack[Options]
) -> dict[str, Any]:
    """Write one noisy line for each line, and return what --stats holds."""
    return _run(noiser, [source], [output], False, 1, **options)


def augment_files(
    noiser: "Noisers",
    inputs: Path | Sequence[Path],
    outputs: Path | Sequence[Path],
    *,
    copies: int = 1,
    **options: Unpack[Options],
) -> dict[str, Any]:
    """Write each clean pair and then its noisy copies, and return what --stats holds.

    Inputs and outputs are a TSV each, or a source and a target each, or two files and a TSV.
    With a `field`, they are one file of records each.
    """
    return _run(noiser, several(inputs), several(outputs), True, copies, **options)


def check_paths(
    inputs: Sequence[Path],
    outputs: Sequence[Path],
    edits: Path | None,
    stats: Path | None,
    level: int | None,
    others: Iterable[Path],
    check_name: Callable[[Path], None] | None = None,
) -> None:
    """Refuse outputs with a misleading name, or that of one of the `inputs` or `others` read."""
    for path in outputs:
        (check_name or partial(check_output_name, like=inputs))(path)
    if edits is not None:
        check_output_name(edits, JSON_LINES, JSON)
    if stats is not None:
        check_output_name(stats, JSON)
    written = [*outputs, *(path for path in (edits, stats) if path is not None)]
    check_level(written, level)
    check_outputs(written, [*inputs, *others])


def _run(
    noiser: "Noisers",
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
    compression_level: int | None = None,
    workers: int | None = None,
    progress: Progress | None = None,
    **fields: str | None,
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
    corpus = corpus_of(inputs, layout, noiser, **fields)
    check_name = corpus.check_output if corpus else None
    check_paths(inputs, outputs, edits, stats, compression_level, noiser._files, check_name)
    extras = [path for path in (edits, stats) if path is not None]
    with open_outputs([*outputs, *extras], level=compression_level) as files:
        report = None if stats is None else files.pop()
        log = None if edits is None else files.pop()
        if corpus:
            from fastnoise.augment.records import write_records

            batches = corpus.batches(progress, workers, clean + copies)
            counts = write_records(noiser, corpus, layout, batches, files[0], log, workers)
        else:
            sources = [as_source(path, column) for path in inputs]
            read = read_blocks(sources, progress=progress, workers=workers)
            layout, blocks = look_ahead(single(noiser), layout, read, sources)
            counts = write_blocks(single(noiser), layout, blocks, sources, files, log, workers)
        noise = noiser._description | (corpus.settings if corpus else {})
        summary = summarize(noiser.signature, noise, layout, counts, time.perf_counter() - started)
        if report:
            write_summary(report, summary)
    return summary
