"""A user's own metric: a command or a function that gives each translation a number."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from pathlib import Path

import numpy as np

from fastnoise.corpus.io.source import Path as FilePath
from fastnoise.errors import UsageError
from fastnoise.evaluate.cache.answers import Answers
from fastnoise.evaluate.cache.fingerprint import Fingerprint
from fastnoise.evaluate.scoring.batch import Triple
from fastnoise.evaluate.scoring.metric import BUILT_IN
from fastnoise.evaluate.systems.base import MOST_BATCH_LINES, Advance, SystemFailure, Translator
from fastnoise.evaluate.systems.command import TIMEOUT, Command
from fastnoise.evaluate.systems.function import Function, call_for_list
from fastnoise.evaluate.texts import check_name
from fastnoise.metrics.ngrams import Floats

Rate = Callable[[list[str], list[str], list[str]], Iterable[float]]

_LARGEST = 1e15
_SEPARATORS = str.maketrans("\t\r", "  ")


class Judge(Translator):
    """Scores a translation from its source and a reference, which is empty if there is none.

    A command reads the three on one line, between tabs, and writes one number a line. A function
    gets them as three lists, and returns a list of numbers. Scores are cached as the translations
    of a `Command` or a `Function` are, and `fingerprint` and `depends` mean what they mean there.
    """

    def __init__(
        self,
        scorer: str | Rate,
        *,
        higher_is_better: bool = True,
        fingerprint: str | None = None,
        depends: Sequence[FilePath] = (),
        timeout: float = TIMEOUT,
        batch_lines: int = MOST_BATCH_LINES,
    ) -> None:
        super().__init__(depends, batch_lines)
        self.higher_is_better = higher_is_better
        self._version = fingerprint
        self._function = None
        self._inner: Translator
        if isinstance(scorer, str):
            self._inner = Command(scorer, depends=depends, timeout=timeout)
        elif callable(scorer):
            self._function = scorer
            self._inner = Function(partial(_rate, scorer), fingerprint=fingerprint, depends=depends)
        else:
            raise UsageError("A metric must be a command or a function.")
        self.files = self._inner.files
        self.is_identified |= fingerprint is not None

    def fingerprint(self, output: Path | None) -> Fingerprint | None:
        inner = self._inner.fingerprint(output)
        return inner and inner | {"its role": "metric", "its fingerprint": repr(self._version)}

    def translate(self, lines: list[str], advance: Advance) -> list[str]:
        if self._function:
            return list(map(_number, _rate(self._function, lines)))
        return list(map(_number, self._inner.translate(lines, advance)))


def as_judges(metrics: Mapping[str, Judge | Rate | str]) -> dict[str, Judge]:
    taken = {"gain", *(metric.name for metric in BUILT_IN), *(f"{name}-drop" for name in metrics)}
    for name in metrics:
        check_name(name, "a metric")
        if name.lower() in taken:
            raise UsageError(f"The name {name!r} is taken; give the metric another one.")
    return {name: it if isinstance(it, Judge) else Judge(it) for name, it in metrics.items()}


def scores(answers: Answers, triples: list[Triple]) -> Floats:
    """A judge's score for each triple, asking it only for those that are not known."""
    lines = ["\t".join(text.translate(_SEPARATORS) for text in triple) for triple in triples]
    known = answers.get(lines, "scoring")
    return np.array([float(known[line]) for line in lines])


def _rate(function: Rate, lines: list[str]) -> list[str]:
    return call_for_list(function, *map(list, zip(*(n.split("\t") for n in lines), strict=True)))


def _number(score: str) -> str:
    try:
        if abs(number := float(score)) < _LARGEST:
            return repr(number)
    except (TypeError, ValueError):
        pass
    raise SystemFailure(f"gave {score!r:.80} as a score, but must give one finite number a line.")
