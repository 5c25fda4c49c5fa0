"""augment in shards: the corpus and its edit log in the files, the counts in the manifest."""

import os
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from functools import partial
from itertools import chain
from typing import Any

from fastnoise.augment.blocks import look_ahead, write_blocks
from fastnoise.augment.choice import FIELD_OPTIONS, corpus_of, single
from fastnoise.augment.counted import noiser_for, noisers_for
from fastnoise.augment.files import check_paths
from fastnoise.augment.layout import Layout, make_layout
from fastnoise.augment.records import Noisers
from fastnoise.augment.statistics import Counts, summarize, write_summary
from fastnoise.corpus.io.blocks import Source, read_blocks
from fastnoise.corpus.io.output import Output, open_outputs
from fastnoise.corpus.io.source import Bar, Path, Progress, several
from fastnoise.errors import DataError, UsageError
from fastnoise.noise.lexicon import MIN_COUNT
from fastnoise.noise.noiser import Noiser
from fastnoise.parallel.shards.finished import Finished
from fastnoise.parallel.shards.manifest import Input, Manifest
from fastnoise.parallel.shards.plan import Extent, line_extents
from fastnoise.parallel.shards.records import RecordsTask, join_tables
from fastnoise.parallel.shards.sharding import Sharding
from fastnoise.parallel.shards.task import EDITS, SHAPE, Part, Task
from fastnoise.records.by_language import ByLanguage
from fastnoise.records.corpus import check_output_format, files_of
from fastnoise.records.lexicons import save_lexicons


@dataclass(frozen=True)
class AugmentTask:
    noiser: Noiser
    layout: Layout
    suffixes: list[str]
    """One or two for the corpus, and then `EDITS` if there is a log."""
    command = "augment"

    @property
    def files(self) -> Sequence[str]:
        return self.noiser._files

    def extents(
        self, inputs: Sequence[Input], block_size: int, progress: Progress, verbatim: bool
    ) -> Iterable[Extent]:
        return line_extents(inputs, block_size, progress, verbatim, self.layout.drops_blank_end)

    def settings(self) -> dict[str, Any]:
        shape = {name: getattr(self.layout, name) for name in SHAPE}
        return self.noiser._settings.description | shape | {"signature": self.noiser.signature}

    def run(
        self, parts: Sequence[Part], outputs: Sequence[Output], workers: int | None
    ) -> dict[str, Any]:
        started, counts, files = time.perf_counter(), Counts(), list(outputs)
        log = files.pop() if EDITS in self.suffixes else None
        for part in parts:
            blocks = read_blocks(part.sources, first_line=part.first_line, workers=workers)
            with part.located():
                counts += write_blocks(
                    self.noiser, self.layout, blocks, part.sources, files, log, workers
                )
        return asdict(counts) | {"seconds": round(time.perf_counter() - started, 3)}


def augment_in_shards(
    noise: Mapping[str, Any],
    inputs: Path | Sequence[Path],
    folder: Path,
    sharding: Sharding,
    *,
    suffixes: Sequence[str] = (),
    min_count: int = MIN_COUNT,
    edits: Path | None = None,
    stats: Path | None = None,
    workers: int | None = None,
    **shape: Any,
) -> dict[str, Any]:
    """Make or resume the shards of `augment_files`, and return their statistics.

    `noise` holds the arguments of a `Noiser`. Without a `noise_version` among them, a folder keeps
    the one that it was begun with. `shape` takes the other options of `augment_files`.
    """
    given, fields = several(inputs), {name: shape.pop(name, None) for name in FIELD_OPTIONS}
    layout = make_layout(
        len(given), len(_corpus_suffixes(suffixes, len(given))), clean=True, **shape
    )
    first = (
        sharding._open(folder, [given], layout.chosen).groups[0] if sharding.file_list else given
    )
    corpus = corpus_of(first, layout, **fields)
    parallel = [[path] for path in files_of(given[0])] if corpus else [given]
    place = sharding._open(folder, parallel, layout.chosen)
    groups = [[Source(path, verbatim=place.verbatim) for path in group] for group in place.groups]
    paths = list(chain.from_iterable(place.groups))
    if corpus:
        corpus.sources = [group[0] for group in groups]
    usual = corpus.records.kind.suffixes[0] if corpus and corpus.records.kind else ".tsv"
    endings = _corpus_suffixes(suffixes or [usual], len(given))
    names = [place.path / f"shard{ending}" for ending in endings]
    check_paths(
        paths, names, edits, stats, None, place.lists, corpus.check_output if corpus else None
    )
    endings += [EDITS] * bool(edits)

    def make_task(manifest: Manifest | None) -> Task:
        begun = manifest and manifest.settings.get("noise_version")
        settings = {"noise_version": begun} | dict(noise) if begun else dict(noise)

        def count() -> Noisers:
            if corpus:
                return noisers_for(
                    corpus, min_count, layout.bad_lines, workers, sharding.bar, settings
                )
            return noiser_for(
                [group[0] for group in groups],
                min_count=min_count,
                column=layout.column,
                skip_bad=layout.bad_lines != "fail",
                workers=workers,
                bar=sharding.bar,
                **settings,
            )

        kept = place.path / f".lexicon-{min_count}{'' if fields['lang_field'] else '.txt'}"
        noiser = _counted_once(kept, manifest, settings, count)
        check_paths([], [], edits, stats, None, noiser._files)
        # The start of the whole job decides, so that all shards expect the same rows.
        if corpus:
            next((batch for batch in corpus.batches() if batch.count), None)
            return RecordsTask(noiser, corpus, layout, endings)
        blocks = chain.from_iterable(map(read_blocks, groups))
        fitted, _ = look_ahead(single(noiser), layout, blocks, groups[0])
        return AugmentTask(single(noiser), fitted, endings)

    shards = sharding._run(place, make_task, workers)
    return join(shards, [], edits, stats, workers, sharding.bar)


def join(
    shards: Finished,
    outputs: Sequence[Path],
    edits: Path | None,
    stats: Path | None,
    workers: int | None,
    bar: Bar,
) -> dict[str, Any]:
    """Write those of the corpus, the edit log and the statistics that have a path."""
    check_output = None
    if format := shards.manifest.settings.get("format"):
        check_output = partial(check_output_format, format)
    check_paths(shards.inputs, outputs, edits, stats, None, shards.own_paths(), check_output)
    paths = dict(enumerate(outputs))
    if edits:
        paths[sides(shards.manifest)] = edits
    summary = _summary(shards)
    with open_outputs([*paths.values(), *filter(None, [stats])]) as files:
        if stats:
            write_summary(files.pop(), summary)
        with bar("Merging", sum(map(shards.size, paths))) as advance:
            joined = dict(zip(paths, files, strict=True))
            if outputs and format == "parquet":
                join_tables(shards.checked(0), joined.pop(0), advance)
            shards.join(joined, workers, advance)
    return summary


def sides(manifest: Manifest) -> int:
    """Return the number of corpus files in a shard. The edit log comes after them."""
    return len(manifest.suffixes) - (EDITS in manifest.suffixes)


def _corpus_suffixes(given: Sequence[str], inputs: int) -> list[str]:
    suffixes = ["." + suffix.removeprefix(".") for suffix in given] or [".tsv"]
    if len(suffixes) > inputs:
        raise UsageError("Give --shard-suffix once for a TSV, or twice for a source and a target.")
    for n, suffix in enumerate(suffixes):
        is_taken = suffix.lower() in (EDITS, *map(str.lower, suffixes[:n]))
        if is_taken or suffix == "." or os.path.basename(suffix) != suffix:
            raise UsageError(
                f"Shard files cannot end in {suffix}; "
                "give each side an ending of its own, such as .lv.zst and .en.zst."
            )
    return suffixes


def _counted_once(
    path: Path, manifest: Manifest | None, settings: dict[str, Any], count: Callable[[], Noisers]
) -> Noisers:
    """Return what `count` makes, but keep the counted lexicons for later runs."""
    if settings.get("lexicon") is not None:
        return count()
    if manifest is not None and os.path.exists(path):
        with suppress(DataError):  # a damaged lexicon is counted again
            counted: dict[str, Any] = settings | {"lexicon": path}
            noiser: Noisers = (ByLanguage if os.path.isdir(path) else Noiser)(**counted)
            if noiser._description["lexicon_hash"] == manifest.settings.get("lexicon_hash"):
                return noiser
    noiser = count()
    if isinstance(noiser, ByLanguage):
        if isinstance(noiser.lexicons, dict) and noiser.lexicons:
            save_lexicons(noiser.lexicons, path)
    elif noiser._settings.lexicon is not None:
        noiser._settings.lexicon.save(path)
    return noiser


def _summary(shards: Finished) -> dict[str, Any]:
    """Return what --stats holds for the shards together. Their seconds add up."""
    manifest, total, seconds = shards.manifest, Counts(), 0.0
    for counts in map(dict, shards.counts):
        seconds += counts.pop("seconds")
        total += Counts(**counts)
    noise = dict(manifest.settings)
    signature, shape = noise.pop("signature"), {name: noise.pop(name) for name in SHAPE}
    shape["alignments"] = shape["alignments"] or None
    layout = make_layout(len(manifest.inputs[0]), sides(manifest), clean=True, **shape)
    return summarize(signature, noise, layout, total, seconds)
