"""The paper's preparation of a corpus: Moses normalisation, tokenisation and truecasing."""

import itertools
import tempfile
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

from fastnoise.corpus.io.threads import available_cores
from fastnoise.evaluate.systems.moses import Moses
from fastnoise.experiment.prepare import Paths, filter_pairs, fits_length
from fastnoise.parallel.jobs import Local, run_jobs

_MOSES_RATIO = 9
_TRUECASER_LINES = 2_000_000


def prepare_moses(
    train: Paths, dev: Paths, outputs: Paths, max_words: int, langs: Sequence[str], truecaser: Path
) -> None:
    """Like `prepare_raw`, but run the Moses pipeline first and apply its length-ratio filter."""
    truecaser.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=truecaser.parent, prefix=".moses-") as scratch:
        folder = Path(scratch)
        files = [folder / output.name for output in outputs]
        # Unequal or damaged files should show now, not after hours of tokenising.
        filter_pairs(train, files[:2], lambda *_: True, train[0])
        filter_pairs(dev, files[2:], lambda *_: True, dev[0])
        models = [folder / "source.truecaser", folder / "target.truecaser"]
        jobs = {
            f"Moses for the {side}": partial(_moses_side, langs[i], files[i::2], models[i])
            for i, side in enumerate(("source", "target"))
        }
        run_jobs(jobs, Local(min(2, available_cores())), folder)
        filter_pairs(
            files[:2], outputs[:2], partial(fits_length, max_words, _MOSES_RATIO), train[0]
        )
        filter_pairs(files[2:], outputs[2:], lambda *_: True, dev[0])
        models[0].replace(truecaser)


def _moses_side(lang: str, files: Paths, truecaser: Path) -> None:
    """Rewrite one language's training and development text in place."""
    moses = Moses(lang)
    for path in files:
        _rewrite(path, moses.tokenize)
    moses.learn_truecaser(itertools.islice(_lines(files[0]), _TRUECASER_LINES), truecaser)
    # Reload the truecaser from its file, as translation will, so that both behave the same.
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
