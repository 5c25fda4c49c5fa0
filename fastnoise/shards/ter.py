"""TER in shards: integer totals in the manifest, and the sentences' rows in the files."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

from fastnoise.corpus.output import Output
from fastnoise.errors import DataError
from fastnoise.metrics.ter_base import Options
from fastnoise.metrics.ter_files import Totals, score_files
from fastnoise.shards.merge import Finished
from fastnoise.shards.task import Part


@dataclass(frozen=True)
class TerTask:
    options: Options
    references: int
    sentence: bool
    as_json: bool
    breakdown: bool
    command = "ter"

    @property
    def suffixes(self) -> list[str]:
        return [".jsonl" if self.as_json else ".tsv"] if self.sentence else []

    def settings(self) -> dict[str, Any]:
        return self.options._asdict() | {
            "sentence": self.sentence,
            "json": self.as_json,
            "breakdown": self.breakdown,
            "signature": str(self.options.signature(self.references)),
        }

    def run(
        self, parts: Sequence[Part], outputs: Sequence[Output], workers: int | None
    ) -> dict[str, Any]:
        totals = Totals()
        for part in parts:
            totals += score_files(
                part.sources,
                self.options,
                first_line=part.file_line,
                rows=outputs[0] if outputs else None,
                json_rows=self.as_json,
                breakdown=self.breakdown,
                workers=workers,
            )
        return asdict(totals)


def summary(shards: Finished) -> dict[str, object]:
    """Return the corpus result of the shards together."""
    settings, inputs = shards.manifest.settings, shards.manifest.inputs[0]
    if not any(shard.pieces for shard in shards.manifest.shards):
        raise DataError("there are no lines to score.", inputs[0].path)
    totals = sum((Totals(**counts) for counts in shards.counts), Totals())
    options = Options(*(settings[name] for name in Options._fields))
    return totals.summary(options, len(inputs) - 1, settings["breakdown"])
