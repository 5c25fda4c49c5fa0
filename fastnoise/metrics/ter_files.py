"""TER of files of any size, streamed in blocks."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass
from operator import add

from fastnoise._core import ter as core
from fastnoise.corpus.blocks import Block, Source, read_blocks
from fastnoise.corpus.output import Output
from fastnoise.corpus.parallel import ordered_map
from fastnoise.metrics.ter_base import BLOCK_SIZE, Options, Scorer, percent

KINDS = ("insertions", "deletions", "substitutions", "shifts")
_COLUMNS = ("edits", "ref_length", "score", *KINDS)


@dataclass(frozen=True)
class Totals:
    """Sums over segments. All are integers, so parts add up to the whole in any order."""

    segments: int = 0
    edits: int = 0
    insertions: int = 0
    deletions: int = 0
    substitutions: int = 0
    shifts: int = 0
    ref_words: int = 0
    """Words in all the references together."""
    rates: int = 0
    """The segments' edits per word, each times `RATE_SCALE`."""

    def __add__(self, other: Totals) -> Totals:
        return Totals(*map(add, vars(self).values(), vars(other).values()))

    def summary(self, options: Options, references: int, breakdown: bool) -> dict[str, object]:
        """The corpus result, as `--json` prints it."""
        ref_length = self.ref_words / references
        return {
            "format": 1,
            "name": "TER",
            "score": percent(self.edits, ref_length),
            "sentence_mean": round(100 * self.rates / (core.RATE_SCALE * self.segments or 1), 6),
            "edits": self.edits,
            "ref_length": ref_length,
            "segments": self.segments,
            **{kind: getattr(self, kind) for kind in KINDS if breakdown},
            "signature": str(options.signature(references)),
        }


def score_files(
    sources: Sequence[Source],
    options: Options,
    *,
    first_line: int = 0,
    rows: Output | None = None,
    json_rows: bool = False,
    breakdown: bool = False,
    workers: int | None = None,
    progress: Callable[[int], None] | None = None,
    block_size: int = BLOCK_SIZE,
) -> Totals:
    """Score the first source against the others, and write one row a segment to `rows`.

    The four kinds of edit are counted, and are in the rows, only with `breakdown`.
    """
    scorer = Scorer(options, [source.name for source in sources], breakdown, b"\n")
    template = _row_template(_COLUMNS if breakdown else _COLUMNS[:3], json_rows)

    def score(block: Block) -> tuple[Totals, bytes]:
        records = scorer.records(block.parts, block.lines, block.first_line)
        encoded = bytes(rows.encode(core.format_rows(records, template))) if rows else b""
        return Totals(block.lines, *core.add_up(records)), encoded

    blocks = read_blocks(sources, first_line=first_line, block_size=block_size, progress=progress)
    totals = Totals()
    with closing(ordered_map(score, blocks, workers)) as results:
        for part, encoded in results:
            totals += part
            if rows:
                rows.write(encoded)
    return totals


def _row_template(columns: Sequence[str], as_json: bool) -> bytes:
    """A row with the byte k where the core puts the value of column k."""
    if as_json:
        fields = ", ".join(f'"{name}": {chr(k)}' for k, name in enumerate(columns))
        return f"{{{fields}}}\n".encode()
    return ("\t".join(map(chr, range(len(columns)))) + "\n").encode()
