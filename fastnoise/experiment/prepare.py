"""Preparation: the user's corpus as the plain, aligned files that training reads."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from fastnoise.corpus.io.blocks import read_blocks
from fastnoise.corpus.io.lines import decode_lines
from fastnoise.corpus.io.output import open_outputs
from fastnoise.corpus.io.source import Source
from fastnoise.errors import DataError, warn

Paths = Sequence[Path]


def prepare_raw(train: Paths, dev: Paths, outputs: Paths, max_words: int) -> None:
    """Write the training pair, then the development pair, to the four `outputs`."""
    filter_pairs(train, outputs[:2], partial(fits_length, max_words, None), train[0])
    filter_pairs(dev, outputs[2:], lambda *_: True, dev[0])


def fits_length(max_words: int, max_ratio: int | None, source: int, target: int) -> bool:
    longer, shorter = max(source, target), min(source, target)
    return longer <= max_words and (max_ratio is None or longer <= max_ratio * shorter)


def filter_pairs(
    inputs: Paths, outputs: Paths, fits: Callable[[int, int], bool], name: Path
) -> None:
    """Keep the pairs that have words on both sides and fit, with single spaces between words."""
    read = kept = 0
    with open_outputs(outputs, inputs) as files:
        for block in read_blocks([Source(path) for path in inputs]):
            for path, part in zip(inputs, block.parts, strict=True):
                decode_lines(part, str(path), block.first_line)
            sides = (map(bytes.split, bytes(part).split(b"\n")) for part in block.parts)
            pairs = [
                (b" ".join(source), b" ".join(target))
                for source, target in zip(*sides, strict=True)
                if source and target and fits(len(source), len(target))
            ]
            for file, lines in zip(files, zip(*pairs, strict=True), strict=False):
                file.write(b"\n".join(lines) + b"\n")
            read, kept = read + block.lines, kept + len(pairs)
        if not kept:
            raise DataError("no pair has text on both sides and fits max_words.", str(name))
    if kept < read:
        warn(f"{name}: left out {read - kept:,} of {read:,} pairs as empty or too long.")
