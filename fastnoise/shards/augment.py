"""augment in shards: the corpus and its edit log in the files, the counts in the manifest."""

import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from itertools import chain
from pathlib import Path
from typing import Any

from fastnoise.augment.blocks import warn_of_other_language, write_blocks
from fastnoise.augment.layout import Layout, make_layout, peek_head
from fastnoise.augment.stats import Counts, summarize
from fastnoise.corpus.blocks import BLOCK_SIZE, Source, read_blocks
from fastnoise.corpus.output import Output
from fastnoise.errors import DataError, UsageError
from fastnoise.noise.lexicon import Lexicon
from fastnoise.noise.noiser import Noiser
from fastnoise.shards.manifest import Manifest
from fastnoise.shards.merge import Finished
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

    def settings(self) -> dict[str, Any]:
        shape = {name: getattr(self.layout, name) for name in _SHAPE}
        return self.noiser._settings.description | shape | {"signature": self.noiser.signature}

    def run(
        self, parts: Sequence[Part], outputs: Sequence[Output], workers: int | None
    ) -> dict[str, Any]:
        started, counts, files = time.perf_counter(), Counts(), list(outputs)
        log = files.pop() if EDITS in self.suffixes else None
        # Every copy is in memory until its block is written.
        size = BLOCK_SIZE // max(1, self.layout.copies // 2)
        for part in parts:
            blocks = read_blocks(part.sources, first_line=part.first_line, block_size=size)
            with part.located():
                counts += write_blocks(
                    self.noiser, self.layout, blocks, part.sources, files, log, workers
                )
        return asdict(counts) | {"seconds": round(time.perf_counter() - started, 3)}


def fit(noiser: Noiser, layout: Layout, paths: Sequence[str]) -> Layout:
    """Fit the layout to the start of the whole job, so that all shards expect the same rows."""
    sources = [Source(path) for path in paths]
    head, _ = peek_head(chain.from_iterable(read_blocks([each]) for each in sources), sources[0])
    layout = layout.fitted(head, sources[0].name)
    warn_of_other_language(noiser, layout, head, sources[0].name)
    return layout


def corpus_suffixes(given: Sequence[str], inputs: int) -> list[str]:
    """Check what --shard-suffix gave."""
    suffixes = ["." + suffix.removeprefix(".") for suffix in given] or [".tsv"]
    if len(suffixes) > inputs:
        raise UsageError("Give --shard-suffix once for a TSV, or twice for a source and a target.")
    for n, suffix in enumerate(suffixes):
        if Path(suffix).name != suffix or suffix.lower() in (EDITS, *map(str.lower, suffixes[:n])):
            raise UsageError(
                f"Shard files cannot end in {suffix}; "
                "give each side an ending of its own, such as .lv.zst and .en.zst."
            )
    return suffixes


def counted_once(
    path: Path,
    manifest: Manifest | None,
    count: Callable[[], Noiser],
    with_lexicon: Callable[[Lexicon], Noiser],
) -> Noiser:
    """Return the Noiser that `count` makes, but keep its lexicon at `path` for later runs."""
    if manifest is not None:
        with suppress(DataError):  # a lost or damaged lexicon is counted again
            lexicon = Lexicon.load(path)
            if lexicon.digest == manifest.settings.get("lexicon_hash"):
                return with_lexicon(lexicon)
    noiser = count()
    if noiser._settings.lexicon is not None:
        noiser._settings.lexicon.save(path)
    return noiser


def sides(manifest: Manifest) -> int:
    """Return the number of corpus files in a shard. The edit log comes after them."""
    return len(manifest.suffixes) - (EDITS in manifest.suffixes)


def summary(shards: Finished) -> dict[str, Any]:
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
