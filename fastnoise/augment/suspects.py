"""Warnings about a corpus's first rows: text that takes noise, but not as the user means it to."""

import re
import warnings
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from fastnoise.augment.layout import Layout
from fastnoise.errors import FastnoiseWarning
from fastnoise.noise.languages import Language

_ROWS = 64
_SAMPLE_BYTES = 4096
_FEWEST_LETTERS = 100
_RARE, _COMMON = 0.003, 0.015  # as shares of a text's letters


class _Fit(NamedTuple):
    """Of a text's letters, the shares that a language lacks, and that are its own beyond ASCII."""

    letters: int
    foreign: float
    own: float


def warn_of_suspects(
    language: Language, layout: Layout, heads: Sequence[Sequence[bytes]], name: str
) -> None:
    """`heads` holds the first rows of the source, and those of a target if it is a file."""
    for problem in _problems(language, layout, [head[:_ROWS] for head in heads]):
        warnings.warn(f"{name}: {problem}.", FastnoiseWarning, stacklevel=4)


def _problems(
    language: Language, layout: Layout, heads: Sequence[Sequence[bytes]]
) -> Iterator[str]:
    source = [row for row in _column(heads[0], layout.column) if row.strip()]
    if not heads[1:] and 2 * sum(b"|||" in row for row in source) > len(source):
        yield (
            "the rows look like source ||| target, but the whole line is the source and gets "
            "noise; put a tab between the two"
        )
    if 4 * sum("▁".encode() in row or bool(re.search(rb"[^@ ]@@ ", row)) for row in source) > len(
        source
    ):
        yield "the text is split into subwords, which noise would break; add the noise first"
    if not language.alphabet:
        return
    fit = _measure(language, source)
    if heads[1:]:
        others = {"give the other file first": heads[1]}
    else:
        columns = {1, 2} - {layout.column, layout.alignments} if layout.fields > 1 else set()
        others = {f"give --column {each}": _column(heads[0], each) for each in sorted(columns)}
    cures = [cure for cure, rows in others.items() if _fits_better(_measure(language, rows), fit)]
    if fit.foreign > 0.5:
        yield (
            f"only {1 - fit.foreign:.0%} of the first letters are {language.name}, so almost "
            "nothing could be changed by the language's own types; check --lang"
        )
    if cures:
        yield (
            f"the target looks more like {language.name} than the source, which gets the noise; "
            f"if the sides are swapped, {cures[0]}"
        )


def _column(rows: Sequence[bytes], column: int) -> Sequence[bytes]:
    return [b"".join(row.split(b"\t")[column - 1 : column]) for row in rows] if column else rows


def _measure(language: Language, rows: Sequence[bytes]) -> _Fit:
    text = b" ".join(rows)[:_SAMPLE_BYTES].decode(errors="replace").lower()
    letters, alphabet = list(filter(str.isalpha, text)), set(language.alphabet)
    known = list(filter(alphabet.__contains__, letters))
    own = len(known) - sum(map(str.isascii, known))
    total = len(letters) or 1
    return _Fit(len(letters), (len(letters) - len(known)) / total, own / total)


def _fits_better(target: _Fit, source: _Fit) -> bool:
    if min(target.letters, source.letters) < _FEWEST_LETTERS:
        return False
    if target.foreign > max(_RARE, source.foreign / 4):
        return False
    return source.foreign > _COMMON or (not source.own and target.own > _COMMON)
