"""augment in shards: the corpus and its edit log in the files, the counts in the manifest."""

import os
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from typing import Any

from fastnoise.augment.files import check_paths
from fastnoise.augment.lexicons import counted_noisers, save_lexicons
from fastnoise.augment.loop import Copies, make_noisers, write_noise
from fastnoise.augment.statistics import Counts, job_settings, summarize, write_summary
from fastnoise.augment.text_warnings import check_start
from fastnoise.corpus import Corpus, Options, open_corpus
from fastnoise.corpus.base import Part
from fastnoise.corpus.formats import FORMATS
from fastnoise.corpus.io.output import Output, open_outputs
from fastnoise.corpus.io.source import Bar, Path
from fastnoise.errors import DataError, UsageError, check_keywords
from fastnoise.noise.by_language import ByLanguage, Noisers
from fastnoise.noise.lexicon import MIN_COUNT
from fastnoise.noise.settings import NOISE_VERSION
from fastnoise.parallel.shards.finished import Finished
from fastnoise.parallel.shards.manifest import Manifest
from fastnoise.parallel.shards.sharding import Sharding
from fastnoise.parallel.shards.task import EDITS, Task


@dataclass(frozen=True)
class AugmentTask:
    noisers: Noisers
    corpus: Corpus
    copies: Copies
    suffixes: list[str]
    """One or two for the corpus, and then `EDITS` if there is a log."""
    stored: Mapping[str, Any]
    """Overrides for the settings that an older release stored with other values."""
    command = "augment"

    @property
    def files(self) -> Sequence[str]:
        return self.noisers.files

    def settings(self) -> dict[str, Any]:
        settings = job_settings(self.noisers, self.corpus, self.copies.noisy)
        return settings | dict(self.stored)

    def run(
        self, parts: Sequence[Part], outputs: Sequence[Output], workers: int | None
    ) -> dict[str, Any]:
        started, files = time.perf_counter(), list(outputs)
        log = files.pop() if EDITS in self.suffixes else None
        batches = self.corpus.batches(None, workers, sum(self.copies), parts)
        counts = write_noise(self.noisers, self.corpus, batches, self.copies, files, log, workers)
        return asdict(counts) | {"seconds": round(time.perf_counter() - started, 3)}


def augment_in_shards(
    noise: Mapping[str, Any],
    inputs: Path | Sequence[Path],
    folder: Path,
    sharding: Sharding,
    *,
    suffixes: Sequence[str] = (),
    copies: int = 1,
    min_count: int = MIN_COUNT,
    edits: Path | None = None,
    stats: Path | None = None,
    workers: int | None = None,
    **options: Any,
) -> dict[str, Any]:
    """Make or resume the shards of `augment_files`, and return their statistics.

    `noise` holds the arguments of a `Noiser`, and `options` those of `augment_files` for reading.
    """
    own = augment_in_shards.__kwdefaults__ or {}
    check_keywords("augment_in_shards", options, [*Options._fields, *own])
    (written := Copies(True, copies)).check()
    corpus = open_corpus(inputs, Options.among({"file_list": sharding.file_list} | options))
    endings = _corpus_suffixes(suffixes or [corpus.suffix], len(corpus.groups[0]))
    names = [os.path.join(folder, f"shard{ending}") for ending in endings]
    corpus.check_outputs(names)
    check_paths(names, edits, stats, corpus.files)

    def make_task(manifest: Manifest | None) -> Task:
        by_field = corpus.options.lang_field
        kept = os.path.join(folder, f".lexicon-{min_count}{'' if by_field else '.txt'}")
        noisers = _counted_once(kept, manifest, corpus, noise, (min_count, workers, sharding.bar))
        check_paths([], edits, stats, noisers.files)
        # Detect the row format from the start of the whole input, so all shards agree on it.
        corpus.learn(check_start(noisers, corpus, corpus.batches()))
        stored = _older_settings(noisers, noise, manifest.settings) if manifest else {}
        return AugmentTask(
            noisers, corpus, written, [*endings, EDITS] if edits else endings, stored
        )

    shards = sharding.run(folder, corpus, make_task, workers)
    return join(shards, [], edits, stats, workers, sharding.bar)


def join(
    shards: Finished,
    outputs: Sequence[Path],
    edits: Path | None,
    stats: Path | None,
    workers: int | None,
    bar: Bar,
) -> dict[str, Any]:
    """Write the corpus, the edit log and the statistics, each only if it has a path."""
    name = shards.manifest.settings.get("format", "text")
    kind = FORMATS[name].load()
    for path in outputs:
        kind.check_name(path, shards.inputs)
    check_paths(outputs, edits, stats, shards.own_paths())
    paths = dict(enumerate(outputs))
    if edits:
        paths[sides(shards.manifest)] = edits
    shards.warn_of_mixed_versions()
    summary = _summary(shards)
    with open_outputs([*paths.values(), *filter(None, [stats])]) as files:
        if stats:
            write_summary(files.pop(), summary)
        with bar("Merging", sum(map(shards.size, paths))) as advance:
            joined = dict(zip(paths, files, strict=True))
            if outputs and not kind.joins_as_bytes:
                open_corpus(shards.checked(0), Options(name)).copy_to(joined.pop(0), advance)
            shards.join(joined, workers, advance)
    return summary


def sides(manifest: Manifest) -> int:
    """Return the number of corpus files in a shard. The edit log comes after them."""
    return len(manifest.suffixes) - (EDITS in manifest.suffixes)


def _corpus_suffixes(given: Sequence[str], inputs: int) -> list[str]:
    suffixes = ["." + suffix.removeprefix(".") for suffix in given]
    if len(suffixes) > inputs:
        raise UsageError("Give --shard-suffix once for a TSV, or twice for a source and a target.")
    for n, suffix in enumerate(suffixes):
        is_taken = suffix.lower() in (EDITS, *map(str.lower, suffixes[:n]))
        if is_taken or suffix == "." or os.path.basename(suffix) != suffix:
            raise UsageError(
                f"Shard files cannot end in {suffix}; "
                "give each side a different suffix, such as .lv.zst and .en.zst."
            )
    return suffixes


def _older_settings(
    noisers: Noisers, noise: Mapping[str, Any], then: Mapping[str, Any]
) -> dict[str, Any]:
    if then.get("noise_version", NOISE_VERSION) == NOISE_VERSION:
        return {}
    older, now = noisers.settings.of_older_release().description, noisers.description
    stored = {name: older.get(name) for name in ("mix", "always", "keyboard") if now.get(name)}
    # An older release found other words in the same corpus, or in wordfreq.
    if now["lexicon_hash"] and noise.get("lexicon") in (None, "wordfreq"):
        stored["lexicon_hash"] = then["lexicon_hash"]
    return stored


def _counted_once(
    path: Path,
    manifest: Manifest | None,
    corpus: Corpus,
    noise: Mapping[str, Any],
    counting: tuple[int, int | None, Bar],
) -> Noisers:
    """Return `counted_noisers`, but keep the counted lexicons for later runs."""
    if noise.get("lexicon") is not None:
        return make_noisers(corpus, noise)
    if manifest is not None and os.path.exists(path):
        with suppress(DataError):  # a damaged lexicon is counted again
            noisers = make_noisers(corpus, {**noise, "lexicon": path})
            if noisers.description["lexicon_hash"] == manifest.settings.get("lexicon_hash"):
                return noisers
    noisers = counted_noisers(corpus, noise, *counting)
    if isinstance(noisers, ByLanguage):
        if isinstance(noisers.lexicons, dict) and noisers.lexicons:
            save_lexicons(noisers.lexicons, path)
    elif noisers.settings.lexicon is not None:
        noisers.settings.lexicon.save(path)
    return noisers


def _summary(shards: Finished) -> dict[str, Any]:
    """Return what --stats holds for the shards together. Their seconds add up."""
    total, seconds, settings = Counts(), 0.0, dict(shards.manifest.settings)
    for counts in map(dict, shards.counts):
        seconds += counts.pop("seconds")
        total += Counts(**counts)
    versions = "+".join(map(str, sorted(shards.manifest.noise_versions)))
    settings["signature"] = f"noise:{versions}|{settings['signature'].partition('|')[2]}"
    return summarize(settings, True, total, seconds)
