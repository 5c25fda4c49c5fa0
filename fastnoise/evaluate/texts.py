"""Texts given as a file or as lines, and names given by users, checked once."""

import hashlib
import json
import os
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastnoise.corpus import Corpus, Options, open_texts
from fastnoise.corpus.io.blocks import NOT_UTF8
from fastnoise.corpus.io.source import Path
from fastnoise.errors import DataError, UsageError, warn

TextOrPath = Path | Corpus | Sequence[str]
Hashes = NDArray[np.uint64]

MAX_CHARACTERS = 50_000
MAX_FIELDS = 1000
NOT_DECODED = re.compile("[\ud800-\udfff]")


class Text(NamedTuple):
    name: str
    lines: list[str]
    errors: Mapping[int, DataError] = {}
    """The errors of bad records, by row."""
    fields: Mapping[str, list[str]] = {}
    """The records' other fields, or the other columns of a TSV by their numbers."""

    def checked(self, rows: Iterable[int] | None = None) -> list[str]:
        """The lines, or those in some rows (from 0), if all are fit for scoring."""
        rows = range(len(self.lines)) if rows is None else list(rows)
        for row in rows:
            if row in self.errors:
                raise self.errors[row]
            if problem := fault(self.lines[row]):
                raise DataError(problem, self.name, row + 1)
        return [self.lines[row] for row in rows]


def read(
    text: TextOrPath,
    role: str,
    parallel_to: Text | None = None,
    verbatim: bool = False,
    with_fields: bool = False,
) -> Text:
    """Read a text, keeping bad bytes as surrogates. `role` names one that is not a file.

    Unless `verbatim`, a file of records, such as a CSV, is refused.
    """
    if isinstance(text, str | os.PathLike):
        (text,) = open_texts([(text, None)], Options("text" if verbatim else None))
    if isinstance(text, Corpus):
        lines, errors, fields = [], dict[int, DataError](), dict[str, dict[int, str]]()
        for batch in text.batches():
            for row, record in enumerate(batch.records() if with_fields else (), batch.first):
                for name, value in _flatten(record, ""):
                    if name in fields or len(fields) < MAX_FIELDS:
                        fields.setdefault(name, {})[row] = value
            errors |= {batch.first + row: error for row, error in batch.errors().items()}
            decoded = str(batch.lines(), "utf-8", "surrogateescape")
            lines += decoded.replace("\r\n", "\n").split("\n")[:-1]
        if len(fields) == MAX_FIELDS:
            warn(f"{text.sources[0].name}: only the first {MAX_FIELDS:,} fields are read.")
        fields.pop(text.options.field or "", None)
        rows = range(len(lines))
        columns = {name: [values.get(row, "") for row in rows] for name, values in fields.items()}
        found = Text(text.sources[0].name, lines, errors, columns)
    else:
        found = Text(role, list(text))
        found.checked(row for row, line in enumerate(found.lines) if not isinstance(line, str))
    if parallel_to and len(found.lines) != len(parallel_to.lines):
        raise DataError(
            f"it has {len(found.lines):,} lines but {parallel_to.name} has "
            f"{len(parallel_to.lines):,}; the two must be parallel, line by line.",
            found.name,
        )
    return found


def _flatten(value: object, path: str) -> Iterator[tuple[str, str]]:
    """Yield a record's values as text, each under its dotted path. Binary data is left out."""
    if isinstance(value, dict):
        for key, item in value.items():
            yield from _flatten(item, f"{path}.{key}" if path else str(key))
    elif path and value is not None and not isinstance(value, bytes):
        is_json = isinstance(value, list | bool)
        text = json.dumps(value, ensure_ascii=False, default=str) if is_json else str(value)
        yield NOT_DECODED.sub("\ufffd", path), NOT_DECODED.sub("\ufffd", text)


def files_among(texts: Iterable[TextOrPath]) -> list[Path]:
    found = (text.files if isinstance(text, Corpus) else [text] for text in texts)
    return [path for paths in found for path in paths if isinstance(path, str | os.PathLike)]


def fault(line: object) -> str | None:
    """What makes a sentence or a translation unfit for scoring, if anything."""
    if not isinstance(line, str):
        return f"a line must be a string, not {type(line).__name__}."
    if "\n" in line:
        return "a line holds a line break; give one sentence a line, without its line end."
    if len(line) > MAX_CHARACTERS:
        return f"a line is over the limit of {MAX_CHARACTERS:,} characters; split it up."
    # Surrogates are not printable, and that is much faster to ask.
    return (
        NOT_UTF8
        if not (line.isascii() or line.isprintable()) and NOT_DECODED.search(line)
        else None
    )


def hashes_of(texts: Iterable[str], number_repeats: bool = False) -> Hashes:
    """With `number_repeats`, the second occurrence of a text gets another hash than the first."""
    seen: Counter[str] = Counter()
    digests = []
    for text in texts:
        seen[text] += number_repeats
        digests.append(hashlib.sha256(f"{seen[text]} {text}".encode()).digest()[:8])
    return np.frombuffer(b"".join(digests), "<u8")


def check_name(name: str, role: str) -> None:
    if not name.strip() or any(unicodedata.category(c) in ("Cc", "Cs") for c in name):
        raise UsageError(f"{name!r} cannot name {role}; use one line of visible text.")
