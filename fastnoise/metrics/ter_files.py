"""TER of files of any size, streamed in blocks."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from operator import add
from typing import Any, NamedTuple

from fastnoise._core import ter as core
from fastnoise.corpus import Corpus, open_texts
from fastnoise.corpus import Options as Reading
from fastnoise.corpus.formats.text import Lines
from fastnoise.corpus.io.blocks import Block, read_blocks
from fastnoise.corpus.io.file_types import JSON, JSON_LINES, check_output_name
from fastnoise.corpus.io.output import Output, open_outputs
from fastnoise.corpus.io.source import Path, Progress, Source
from fastnoise.corpus.io.threads import ordered_map
from fastnoise.corpus.opening import parallel_files
from fastnoise.errors import DataError, warn
from fastnoise.metrics.ter_base import BLOCK_SIZE, Options, Scorer, percent
from fastnoise.metrics.text_checks import is_markup, is_unspaced

KINDS = ("insertions", "deletions", "substitutions", "shifts")
_SAMPLE_BYTES = 4096
_COLUMNS = ("edits", "ref_length", "score", *KINDS)


class Scoring(NamedTuple):
    """How to count, and what to write. The four kinds of edit are counted only for `breakdown`."""

    options: Options = Options()
    sentence: bool = False
    as_json: bool = False
    breakdown: bool = False

    @classmethod
    def among(cls, arguments: Mapping[str, Any]) -> Scoring:
        options = Options(*(arguments.get(name, False) for name in Options._fields))
        return cls(options, *(arguments.get(name, False) for name in cls._fields[1:]))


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

    def summary(self, options: Options, references: int, breakdown: bool) -> dict[str, Any]:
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
            "signature": options.signature(references),
        }


def describe(summary: Mapping[str, Any], as_json: bool) -> str:
    """Format the corpus result as JSON or as text."""
    if as_json:
        import json

        return json.dumps(summary) + "\n"
    words = f"{summary['ref_length']:,.2f}".rstrip("0").rstrip(".")
    lines = [
        f"TER = {summary['score']:.2f} (pooled: edits {summary['edits']:,}, "
        f"reference words {words})",
        f"sentence mean = {summary['sentence_mean']:.2f} (segments {summary['segments']:,})",
        ", ".join(f"{kind} {summary[kind]:,}" for kind in KINDS if kind in summary),
        f"signature: {summary['signature']}",
    ]
    return "".join(f"{line}\n" for line in lines if line)


def check_result_name(path: Path, as_json: bool) -> None:
    check_output_name(path, *([JSON, JSON_LINES] if as_json else []))


def open_pairs(
    hypothesis: Path, references: Sequence[Path], reading: Reading, reference_field: str | None
) -> Corpus:
    """Return the hypotheses and the references as parallel lines, whatever their formats."""
    paths, fields = [hypothesis, *references], [None, *[reference_field] * len(references)]
    rows = parallel_files(paths) if reading.file_list else [tuple(paths)]
    texts = [
        open_texts(list(zip(row, fields, strict=True)), reading._replace(file_list=False))
        for row in rows
    ]
    files = [*paths, *(path for row in texts for text in row for path in text.files)]
    return Lines([[text.as_text() for text in row] for row in texts], Reading(), files)


def write_scores(
    corpus: Corpus, output: Path, scoring: Scoring, workers: int | None, progress: Progress | None
) -> dict[str, Any]:
    """Write the corpus result, or a row for each segment, and return the result."""
    scoring.options.warn_if_misleading()
    check_result_name(output, scoring.as_json)
    with open_outputs([output], corpus.files) as (out,):
        rows = out if scoring.sentence else None
        each = (score_files(group, scoring, rows, workers, progress) for group in corpus.groups)
        if not (totals := sum(each, Totals())).segments:
            raise DataError("there are no lines to score.", corpus.sources[0].name)
        summary = totals.summary(scoring.options, len(corpus.groups[0]) - 1, scoring.breakdown)
        if not rows:
            out.write(out.encode(describe(summary, scoring.as_json).encode()))
    return summary


def score_files(
    sources: Sequence[Source],
    scoring: Scoring,
    rows: Output | None = None,
    workers: int | None = None,
    progress: Progress | None = None,
    block_size: int = BLOCK_SIZE,
) -> Totals:
    """Score the first source against the others, and write one row per segment to `rows`."""
    options, breakdown = scoring.options, scoring.breakdown
    scorer = Scorer(options, [source.name for source in sources], breakdown, b"\n")
    template = _row_template(_COLUMNS if breakdown else _COLUMNS[:3], scoring.as_json)

    def score(block: Block) -> tuple[Totals, bytes]:
        if not block.first_line and not sources[0].start:
            _warn_of_suspects(sources, block, options)
        try:
            records = scorer.records(block.parts, block.lines, block.first_line)
        except DataError as error:
            line = sources[0].line_number((error.line or 1) - 1)
            raise DataError(error.problem, error.path, line) from None
        encoded = bytes(rows.encode(core.format_rows(records, template))) if rows else b""
        return Totals(block.lines, *core.add_up(records)), encoded

    blocks = read_blocks(sources, block_size=block_size, progress=progress, workers=workers)
    totals = Totals()
    with closing(ordered_map(score, blocks, workers)) as results:
        for part, encoded in results:
            totals += part
            if rows:
                rows.write(encoded)
    return totals


def _warn_of_suspects(sources: Sequence[Source], block: Block, options: Options) -> None:
    problems: dict[str, str] = {}
    for source, part in zip(sources, block.parts, strict=True):
        text = str(part[:_SAMPLE_BYTES], "utf-8", "ignore")
        if is_markup(text):
            problem = "this looks like SGML or XML, whose tags count as words; extract the text"
        elif is_unspaced(text) and not (options.normalized and options.asian_support):
            problem = (
                "the text has no spaces between words, so clauses count as words; for Chinese or "
                "Japanese give --normalized --asian-support, and split other text into words first"
            )
        else:
            continue
        problems.setdefault(problem, source.name)
    for problem, name in problems.items():
        warn(f"{name}: {problem}.")


def _row_template(columns: Sequence[str], as_json: bool) -> bytes:
    """A row with the byte k where the core puts the value of column k."""
    if as_json:
        fields = ", ".join(f'"{name}": {chr(k)}' for k, name in enumerate(columns))
        return f"{{{fields}}}\n".encode()
    return ("\t".join(map(chr, range(len(columns)))) + "\n").encode()
