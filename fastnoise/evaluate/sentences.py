"""The sentences of a test set: their column of a TSV, and what becomes of bad rows."""

import hashlib
from collections import Counter
from collections.abc import Mapping

import numpy as np

from fastnoise.corpus import Options
from fastnoise.corpus.base import bad_row, wrong_columns
from fastnoise.corpus.io.blocks import NOT_UTF8
from fastnoise.errors import DataError, UsageError, listing, warn
from fastnoise.evaluate.texts import NOT_DECODED, Hashes, Text, TextOrPath, hashes_of, read
from fastnoise.metrics.text_checks import is_markup

_HEAD_LINES = 5


class Sentences:
    """A source and the real noisy texts beside it. `rows` are the places (from 0) to evaluate.

    A dropped row stays in the texts as a blank, so that the others keep their noise and numbers.
    """

    def __init__(
        self, source: TextOrPath, real: Mapping[str, TextOrPath], column: int | None, bad_lines: str
    ) -> None:
        Options(column=column, bad_lines=bad_lines).check()
        self._policy = bad_lines
        self.bad: set[int] = set()
        text = read(source, "the source", verbatim=column is not None, with_fields=True)
        self.source = self._pick(text, column)
        self.real = {}
        for name, given in real.items():
            text = read(given, name, self.source, verbatim=column is not None)
            self.real[name] = self._pick(text, column if _fields(text) > 1 else 0)
        dropped = self.bad if bad_lines == "drop" else ()
        self.with_blanks = [row for row in range(len(self.source.lines)) if row not in dropped]
        self.rows = self.with_blanks
        for text in (self.source, *self.real.values()):
            lines, size = text.checked(self.rows), len(self.rows)
            self.rows = [row for row, line in zip(self.rows, lines, strict=True) if line.strip()]
            if not self.rows:
                raise DataError("there is no text to evaluate on.", text.name)
            if blank := size - len(self.rows):
                warn_about(text, f"blank lines ({blank:,}) are left out, in all parallel texts")

    @property
    def blank_lines(self) -> int:
        return len(self.with_blanks) - len(self.rows)

    def keep_sample(self, size: int, seed: int, wanted: Hashes | None) -> bool:
        """Keep that many rows. A larger sample includes every smaller one with the same seed.

        Sentences with `wanted` hashes come first. Return whether that changed the sample.
        """

        def ticket(row: int) -> bytes:
            return hashlib.sha256(f"{seed} {row}".encode()).digest()

        ranked = drawn = sorted(self.rows, key=ticket)
        if wanted is not None:
            own = hashes_of((self.source.lines[row] for row in drawn), number_repeats=True)
            ranked = [drawn[at] for at in np.argsort(~np.isin(own, wanted), kind="stable")]
        self.rows = self.with_blanks = sorted(ranked[:size])
        return self.rows != sorted(drawn[:size])

    def field(self, name: str) -> list[str]:
        """Return the values of another field of the source, beside `rows`."""
        fields = self.source.fields
        like = [each for each in fields if each.strip().casefold() == name.strip().casefold()]
        if name not in fields and len(like) != 1:
            raise UsageError(
                f"{self.source.name} has no field {name!r} beside its text; its other fields are: "
                f"{listing(list(fields))}."
            )
        return [fields[name if name in fields else like[0]][row].strip() for row in self.rows]

    def reference(self, given: TextOrPath) -> Text:
        text = read(given, "a reference", self.source)
        if _fields(text) > 1:
            warn_about(
                text, "it looks like a TSV, but whole lines are the reference; cut out the column"
            )
        _warn_if_markup(text)
        if not any(map(str.strip, text.checked(self.rows))):
            raise DataError("this reference has only blank lines.", text.name)
        return text

    def _pick(self, text: Text, column: int | None) -> Text:
        _warn_if_markup(text)
        fields = 1 if column == 0 else _fields(text)
        if column and column > fields:
            raise UsageError(f"There is no column {column} in {text.name}, which has {fields}.")
        if column is None and fields > 1:
            warn_about(
                text, f"of its {fields} tab-separated columns the first is used; see --column"
            )
        sentences, bad = [], []
        others = {str(n): list[str]() for n in range(1, fields + 1) if n != (column or 1)}
        for row, line in enumerate(text.lines):
            cells = line.split("\t") if fields > 1 else [line]
            sentence = "".join(cells[(column or 1) - 1 :][:1])
            for number, values in others.items():
                values.append(NOT_DECODED.sub("\ufffd", "".join(cells[int(number) - 1 :][:1])))
            problem = NOT_UTF8 if NOT_DECODED.search(sentence) else None
            if len(cells) != fields and line.strip():
                problem = wrong_columns(fields, len(cells))
            if row in text.errors:
                problem = text.errors[row].problem
            if problem and self._policy == "fail":
                raise bad_row(problem, text.name, row + 1)
            if problem:
                bad.append(row)
                sentence = NOT_DECODED.sub("\ufffd", sentence) if self._policy == "keep" else ""
            sentences.append(sentence)
        if bad:
            fate = "kept" if self._policy == "keep" else "dropped"
            warn_about(
                text, f"bad lines were {fate}: {len(bad):,}, the first being line {bad[0] + 1:,}"
            )
        self.bad.update(bad)
        return Text(text.name, sentences, {}, {**text.fields, **others})


def _fields(text: Text) -> int:
    """The number of fields that most rows have. Plain text may hold stray or trailing tabs."""
    rows = [line for line in text.lines if line.strip()]
    if 2 * sum("\t" in row.rstrip() for row in rows) <= len(rows):
        return 1
    return Counter(row.count("\t") + 1 for row in rows).most_common(1)[0][0]


def _warn_if_markup(text: Text) -> None:
    if is_markup("\n".join(text.lines[:_HEAD_LINES])):
        warn_about(
            text, "it looks like SGML or XML, whose tags count as words; take the sentences out"
        )


def warn_about(text: Text, problem: str) -> None:
    warn(f"{text.name}: {problem}.")
