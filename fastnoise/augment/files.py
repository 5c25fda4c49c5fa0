"""Noise from files to files."""

import time
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from fastnoise.augment.loop import Copies, check_noisers, write_noise
from fastnoise.augment.statistics import job_settings, summarize, write_summary
from fastnoise.augment.text_warnings import check_start
from fastnoise.corpus import Options, open_corpus
from fastnoise.corpus.io.file_types import JSON, JSON_LINES, check_output_name
from fastnoise.corpus.io.output import check_level, check_outputs, open_outputs
from fastnoise.corpus.io.source import Path, Progress, several
from fastnoise.errors import check_keywords
from fastnoise.noise.by_language import Noisers

_OPTIONS = (*Options._fields, "edits", "stats", "compression_level", "workers", "progress")


def noise_file(
    noiser: Noisers, source: Path | Sequence[Path], output: Path, **options: Any
) -> dict[str, Any]:
    """Write one noisy row for each row of one or more files, and return what --stats holds.

    `options` are those of `fastnoise noise`, and `progress`, called with the size of each read.
    """
    check_keywords("noise_file", options, _OPTIONS)
    job = Job(source, output, Copies(False, 1), options | {"concat": True})
    return job.run(noiser, options.get("progress"))


def augment_files(
    noiser: Noisers,
    inputs: Path | Sequence[Path],
    outputs: Path | Sequence[Path],
    *,
    copies: int = 1,
    **options: Any,
) -> dict[str, Any]:
    """Write each clean pair and then its noisy copies, and return what --stats holds.

    A TSV is written as a TSV; a source and a target file are written as two files or one TSV.
    With `field` or `concat`, the inputs are concatenated into one output.
    """
    check_keywords("augment_files", options, [*_OPTIONS, "copies"])
    return Job(inputs, outputs, Copies(True, copies), options).run(noiser, options.get("progress"))


class Job:
    """A corpus and its outputs, which are checked before any words are counted."""

    def __init__(
        self,
        inputs: Path | Sequence[Path],
        outputs: Path | Sequence[Path],
        copies: Copies,
        options: Mapping[str, Any],
    ) -> None:
        copies.check()
        self.corpus = open_corpus(inputs, Options.among(options))
        self._outputs, self._copies, self._options = several(outputs), copies, options
        self.corpus.check_outputs(self._outputs)

    def check_paths(self, read: Iterable[Path]) -> None:
        edits, stats = self._options.get("edits"), self._options.get("stats")
        level = self._options.get("compression_level")
        check_paths(self._outputs, edits, stats, [*self.corpus.files, *read], level)

    def run(self, noisers: Noisers, progress: Progress | None) -> dict[str, Any]:
        started = time.perf_counter()
        corpus, copies, options = self.corpus, self._copies, self._options
        check_noisers(noisers, corpus)
        self.check_paths(noisers.files)
        edits, stats, workers = options.get("edits"), options.get("stats"), options.get("workers")
        paths = [*self._outputs, *(path for path in (edits, stats) if path is not None)]
        with open_outputs(paths, level=options.get("compression_level")) as files:
            report = None if stats is None else files.pop()
            log = None if edits is None else files.pop()
            batches = check_start(noisers, corpus, corpus.batches(progress, workers, sum(copies)))
            counts = write_noise(noisers, corpus, batches, copies, files, log, workers)
            settings = job_settings(noisers, corpus, copies.noisy)
            summary = summarize(settings, copies.clean, counts, time.perf_counter() - started)
            if report:
                write_summary(report, summary)
        return summary


def check_paths(
    outputs: Sequence[Path],
    edits: Path | None,
    stats: Path | None,
    read: Iterable[Path],
    level: int | None = None,
) -> None:
    """Reject a wrong suffix on `edits` or `stats`, and any output among the files in `read`."""
    if edits is not None:
        check_output_name(edits, JSON_LINES, JSON)
    if stats is not None:
        check_output_name(stats, JSON)
    written = [*outputs, *(path for path in (edits, stats) if path is not None)]
    check_level(written, level)
    check_outputs(written, read)
