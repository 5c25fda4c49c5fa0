"""The sentences of a test set: their column of a TSV, and what becomes of bad rows."""

import hashlib
from collections import Counter
from collections.abc import Mapping

from fastnoise.corpus import Options
from fastnoise.corpus.base import bad_row, wrong_columns
from fastnoise.corpus.io.blocks import NOT_UTF8
from fastnoise.errors import DataError, UsageError, warn
from fastnoise.evaluate.texts import NOT_DECODED, Text, TextOrPath, read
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
        self.source = self._pick(read(source, "the source", verbatim=column is not None), column)
        self.real = {}
        for name, given in real.items():
            text = read(given, name, self.source, verbatim=column is not None)
            self.real[name] = self._pick(text, column if _fields(text) > 1 else 0)
        dropped = self.bad if bad_lines == "drop" else ()
        self.rows = [row for row in range(len(self.source.lines)) if row not in dropped]
        lines = self.source.checked(self.rows)
        if not any(map(str.strip, lines)):
            raise DataError("there is no text to evaluate on.", self.source.name)
        if blank := sum(not line.strip() for line in lines):
            problem = f"blank lines ({blank:,}) bypass the systems and count as unchanged"
            warn_about(self.source, problem)

    def keep_sample(self, size: int, seed: int) -> None:
        """Keep that many rows with text. A larger sample holds every smaller one of its seed."""

        def ticket(row: int) -> bytes:
            return hashlib.sha256(f"{seed} {row}".encode()).digest()

        with_text = (row for row in self.rows if self.source.lines[row].strip())
        self.rows = sorted(sorted(with_text, key=ticket)[:size])

    def reference(self, given: TextOrPath) -> list[str]:
        """The lines of a reference that stand beside `rows`."""
        text = read(given, "a reference", self.source)
        if _fields(text) > 1:
            warn_about(
                text, "it looks like a TSV, but whole lines are the reference; cut out the column"
            )
        _warn_if_markup(text)
        return text.checked(self.rows)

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
        for row, line in enumerate(text.lines):
            cells = line.split("\t") if fields > 1 else [line]
            sentence = "".join(cells[(column or 1) - 1 :][:1])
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
        return Text(text.name, sentences)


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
