"""augment in shards: the corpus and its edit log in the files, the counts in the manifest."""

import os
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from itertools import chain
from typing import Any

from fastnoise.augment.blocks import look_ahead, write_blocks
from fastnoise.augment.counted import noiser_for
from fastnoise.augment.files import check_paths
from fastnoise.augment.layout import Layout, make_layout
from fastnoise.augment.stats import Counts, summarize, write_summary
from fastnoise.corpus.blocks import Source, read_blocks
from fastnoise.corpus.formats import check_output_name
from fastnoise.corpus.output import Output, open_outputs
from fastnoise.corpus.source import Bar, Path, several
from fastnoise.errors import DataError, UsageError
from fastnoise.noise.lexicon import MIN_COUNT, Lexicon
from fastnoise.noise.noiser import Noiser
from fastnoise.shards.finished import Finished
from fastnoise.shards.manifest import Manifest
from fastnoise.shards.sharding import Sharding
from fastnoise.shards.task import Part

EDITS = ".edits.jsonl.zst"
_SHAPE = ("column", "alignments", "copies", "bad_lines")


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

    @property
    def drops_blank_end(self) -> bool:
        return self.layout.drops_blank_end

    def settings(self) -> dict[str, Any]:
        shape = {name: getattr(self.layout, name) for name in _SHAPE}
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
    the one that it was begun with. `shape` takes `copies`, `column`, `alignments` and `bad_lines`.
    """
    given = several(inputs)
    endings = _corpus_suffixes(suffixes, len(given))
    layout = make_layout(len(given), len(endings), clean=True, **shape)
    place = sharding._open(folder, [given], layout.chosen)
    groups = [[Source(path, verbatim=place.verbatim) for path in group] for group in place.groups]
    paths = list(chain.from_iterable(place.groups))
    for ending in endings:
        check_output_name(f"shard{ending}", like=paths)
    check_paths(paths, [], edits, stats, None, place.lists)

    def make_task(manifest: Manifest | None) -> AugmentTask:
        begun = manifest and manifest.settings.get("noise_version")
        settings = {"noise_version": begun} | dict(noise) if begun else dict(noise)
        noiser = _counted_once(
            place.path / f".lexicon-{min_count}.txt",
            manifest,
            settings,
            lambda: noiser_for(
                [group[0] for group in groups],
                min_count=min_count,
                column=layout.column,
                skip_bad=layout.bad_lines != "fail",
                workers=workers,
                bar=sharding.bar,
                **settings,
            ),
        )
        check_paths([], [], edits, stats, None, noiser._files)
        # The start of the whole job decides, so that all shards expect the same rows.
        blocks = chain.from_iterable(map(read_blocks, groups))
        fitted, _ = look_ahead(noiser, layout, blocks, groups[0])
        return AugmentTask(noiser, fitted, endings + [EDITS] * bool(edits))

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
    check_paths(shards.inputs, outputs, edits, stats, None, shards.own_paths())
    paths = dict(enumerate(outputs))
    if edits:
        paths[sides(shards.manifest)] = edits
    summary = _summary(shards)
    with open_outputs([*paths.values(), *filter(None, [stats])]) as files:
        if stats:
            write_summary(files.pop(), summary)
        with bar("Merging", sum(map(shards.size, paths))) as advance:
            shards.join(dict(zip(paths, files, strict=True)), workers, advance)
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
    path: Path, manifest: Manifest | None, settings: dict[str, Any], count: Callable[[], Noiser]
) -> Noiser:
    """Return the Noiser that `count` makes, but keep a counted lexicon for later runs."""
    if settings.get("lexicon") is not None:
        return Noiser(**settings)
    if manifest is not None:
        with suppress(DataError):  # a lost or damaged lexicon is counted again
            lexicon = Lexicon.load(path)
            if lexicon.digest == manifest.settings.get("lexicon_hash"):
                counted: dict[str, Any] = settings | {"lexicon": lexicon}
                return Noiser(**counted)
    noiser = count()
    if noiser._settings.lexicon is not None:
        noiser._settings.lexicon.save(path)
    return noiser


def _summary(shards: Finished) -> dict[str, Any]:
    """Return what --stats holds for the shards together. Their seconds add up."""
    manifest, total, seconds = shards.manifest, Counts(), 0.0
    for counts in map(dict, shards.counts):
        seconds += counts.pop("seconds")
        total += Counts(**counts)
    noise = dict(manifest.settings)
    signature, shape = noise.pop("signature"), {name: noise.pop(name) for name in _SHAPE}
    shape["alignments"] = shape["alignments"] or None
    layout = make_layout(len(manifest.inputs[0]), sides(manifest), clean=True, **shape)
    return summarize(signature, noise, layout, total, seconds)
