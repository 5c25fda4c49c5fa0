"""TER in shards: integer totals in the manifest, and the sentences' rows in the files."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

from fastnoise.corpus.io.output import Output, open_outputs
from fastnoise.corpus.io.source import Path
from fastnoise.errors import DataError
from fastnoise.metrics.ter_base import Options
from fastnoise.metrics.ter_files import Totals, check_result_name, describe, score_files
from fastnoise.parallel.shards.finished import Finished
from fastnoise.parallel.shards.plan import line_extents
from fastnoise.parallel.shards.sharding import Sharding
from fastnoise.parallel.shards.task import Part


@dataclass(frozen=True)
class TerTask:
    options: Options
    sentence: bool
    as_json: bool
    breakdown: bool
    command = "ter"
    files = ()
    extents = staticmethod(line_extents)

    @property
    def suffixes(self) -> list[str]:
        return [".jsonl" if self.as_json else ".tsv"] if self.sentence else []

    def settings(self) -> dict[str, Any]:
        """The release is not among them: every one counts the same edits."""
        return self.options._asdict() | {
            "sentence": self.sentence,
            "json": self.as_json,
            "breakdown": self.breakdown,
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


def ter_in_shards(
    hypothesis: Path,
    references: Sequence[Path],
    folder: Path,
    sharding: Sharding,
    *,
    sentence: bool = False,
    as_json: bool = False,
    breakdown: bool = False,
    workers: int | None = None,
    **settings: bool,
) -> dict[str, Any] | None:
    """Make or resume the shards of TER, with the `settings` of `fastnoise.ter`.

    Return the result, or None after one shard, whose score must not pass for the corpus's.
    """
    task = TerTask(Options(**settings), sentence, as_json, breakdown)
    task.options.warn_if_misleading()
    place = sharding._open(folder, [[hypothesis, *references]])
    shards = sharding._run(place, lambda _: task, workers)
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
    options = Options(*(settings[name] for name in Options._fields))
    return totals.summary(options, len(inputs) - 1, settings["breakdown"])
