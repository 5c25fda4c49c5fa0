"""TER in shards: integer totals in the manifest, and the sentences' rows in the files."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

from fastnoise.corpus import Corpus
from fastnoise.corpus import Options as Reading
from fastnoise.corpus.base import Part
from fastnoise.corpus.io.output import Output, open_outputs
from fastnoise.corpus.io.source import Path
from fastnoise.errors import DataError, check_keywords
from fastnoise.metrics.ter_base import Options
from fastnoise.metrics.ter_files import (
    Scoring,
    Totals,
    check_result_name,
    describe,
    open_pairs,
    score_files,
)
from fastnoise.parallel.shards.finished import Finished
from fastnoise.parallel.shards.sharding import Sharding


@dataclass(frozen=True)
class TerTask:
    corpus: Corpus
    fields: dict[str, str | None]
    scoring: Scoring
    command = "ter"
    files = ()

    @property
    def suffixes(self) -> list[str]:
        return [".jsonl" if self.scoring.as_json else ".tsv"] if self.scoring.sentence else []

    def settings(self) -> dict[str, Any]:
        """The version is not a setting, since every release counts the same edits."""
        options, sentence, as_json, breakdown = self.scoring
        written = {"sentence": sentence, "json": as_json, "breakdown": breakdown}
        return options._asdict() | self.fields | written

    def run(
        self, parts: Sequence[Part], outputs: Sequence[Output], workers: int | None
    ) -> dict[str, Any]:
        rows = outputs[0] if outputs else None
        each = (score_files(part.sources, self.scoring, rows, workers) for part in parts)
        return asdict(sum(each, Totals()))


def ter_in_shards(
    hypothesis: Path,
    references: Sequence[Path],
    folder: Path,
    sharding: Sharding,
    *,
    workers: int | None = None,
    field: str | None = None,
    reference_field: str | None = None,
    format: str | None = None,
    **settings: bool,
) -> dict[str, Any] | None:
    """Make or resume the shards of TER, with the `settings` of `fastnoise.ter`, or `sentence`,
    `as_json` and `breakdown`.

    Return the result, or None after a single shard, whose score is not the corpus score.
    """
    own = ter_in_shards.__kwdefaults__ or {}
    check_keywords("ter_in_shards", settings, [*Options._fields, *Scoring._fields[1:], *own])
    reading = Reading(format, field, file_list=sharding.file_list)
    corpus = open_pairs(hypothesis, references, reading, reference_field)
    fields = {"field": field, "reference_field": reference_field}
    task = TerTask(corpus, fields, Scoring.among(settings))
    task.scoring.options.warn_if_misleading()
    shards = sharding.run(folder, corpus, lambda _: task, workers)
    return _summary(shards) if sharding.only is None else None


def join(shards: Finished, output: Path, workers: int | None) -> dict[str, Any]:
    """Write the sentences' rows if the shards have them, or else the result."""
    settings, summary = shards.manifest.settings, _summary(shards)
    check_result_name(output, settings["json"])
    with open_outputs([output], shards.own_paths()) as (out,):
        if settings["sentence"]:
            shards.join({0: out}, workers)
        else:
            out.write(out.encode(describe(summary, settings["json"]).encode()))
    return summary | {"sentence": settings["sentence"]}


def _summary(shards: Finished) -> dict[str, Any]:
    """Return the corpus result of the shards together."""
    settings, inputs = shards.manifest.settings, shards.manifest.inputs[0]
    if not any(shard.pieces for shard in shards.manifest.shards):
        raise DataError("there are no lines to score.", inputs[0].path)
    totals = sum((Totals(**counts) for counts in shards.counts), Totals())
    return totals.summary(Scoring.among(settings).options, len(inputs) - 1, settings["breakdown"])
