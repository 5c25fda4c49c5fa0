"""Preparation: the user's corpus as the plain, aligned files that training reads."""

import itertools
import tempfile
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

from fastnoise.corpus.io.blocks import read_blocks
from fastnoise.corpus.io.lines import decode_lines
from fastnoise.corpus.io.output import open_outputs
from fastnoise.corpus.io.source import Source
from fastnoise.corpus.io.threads import available_cores
from fastnoise.errors import DataError, warn
from fastnoise.parallel.jobs import Local, run_jobs
from marian_runner import Moses

_MOSES_RATIO = 9
_TRUECASER_LINES = 2_000_000

Paths = Sequence[Path]


def prepare_raw(train: Paths, dev: Paths, outputs: Paths, max_words: int) -> None:
    """Write the training pair, then the development pair, to the four `outputs`."""
    _filter(train, outputs[:2], partial(_fits, max_words, None), train[0])
    _filter(dev, outputs[2:], lambda *_: True, dev[0])


def prepare_moses(
    train: Paths, dev: Paths, outputs: Paths, max_words: int, langs: Sequence[str], truecaser: Path
) -> None:
    """The same after Moses normalisation, tokenisation and truecasing, and with its cleaning."""
    truecaser.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=truecaser.parent, prefix=".moses-") as scratch:
        folder = Path(scratch)
        files = [folder / output.name for output in outputs]
        # Unequal or damaged files should show now, not after hours of tokenising.
        _filter(train, files[:2], lambda *_: True, train[0])
        _filter(dev, files[2:], lambda *_: True, dev[0])
        models = [folder / "source.truecaser", folder / "target.truecaser"]
        jobs = {
            f"Moses for the {side}": partial(_moses_side, langs[i], files[i::2], models[i])
            for i, side in enumerate(("source", "target"))
        }
        run_jobs(jobs, Local(min(2, available_cores())), folder)
        _filter(files[:2], outputs[:2], partial(_fits, max_words, _MOSES_RATIO), train[0])
        _filter(files[2:], outputs[2:], lambda *_: True, dev[0])
        models[0].replace(truecaser)


def _fits(max_words: int, max_ratio: int | None, source: int, target: int) -> bool:
    longer, shorter = max(source, target), min(source, target)
    return longer <= max_words and (max_ratio is None or longer <= max_ratio * shorter)


def _filter(inputs: Paths, outputs: Paths, fits: Callable[[int, int], bool], name: Path) -> None:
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


def _moses_side(lang: str, files: Paths, truecaser: Path) -> None:
    """Rewrite one language's training and development text in place."""
    moses = Moses(lang)
    for path in files:
        _rewrite(path, moses.tokenize)
    moses.learn_truecaser(itertools.islice(_lines(files[0]), _TRUECASER_LINES), truecaser)
    # As loaded from the file, which is how it will treat the text to translate.
    moses = Moses(lang, truecaser)
    for path in files:
        _rewrite(path, moses.truecase)


def _lines(path: Path) -> Iterator[str]:
    with path.open(encoding="utf-8", newline="\n") as stream:
        yield from (line[:-1] for line in stream)


def _rewrite(path: Path, change: Callable[[str], str]) -> None:
    changed = path.with_name(f"{path.name}.new")
    with changed.open("w", encoding="utf-8", newline="\n") as stream:
        stream.writelines(f"{change(line)}\n" for line in _lines(path))
    changed.replace(path)
