"""A glossary: terms that no noise may touch."""

import csv
import hashlib
import io
import os
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property, partial
from itertools import islice
from typing import Any, TypeAlias

from fastnoise._core.terms import build_table
from fastnoise.corpus.io.blocks import read_blocks
from fastnoise.corpus.io.codecs import codec_suffix
from fastnoise.corpus.io.lines import decode_lines
from fastnoise.corpus.io.source import Path, Source
from fastnoise.errors import DataError, UsageError

MOST_TERMS = 2_000_000
LONGEST_TERM = 300
MOST_BYTES = 256 << 20

Glossary: TypeAlias = "Terms | Path | Iterable[str] | None"
"""A file, or the terms themselves."""

_TARGET_HEADINGS = ("target", "target term", "translation")
_OTHER_SPELLINGS: list[Callable[[str], str]] = [
    lambda text: text.replace("'", "’"),
    lambda text: text.replace("&", "&amp;").replace("'", "&apos;"),  # as HTML and Moses have them
    lambda text: text.replace("ß", "ss"),  # this and the next are its capitals
    lambda text: text.replace("ß", "ẞ"),
    lambda text: text.replace("İ", "i"),
    partial(unicodedata.normalize, "NFD"),
]


class Terms:
    """Letter case, spacing and order make no difference. It pickles whole."""

    files: tuple[str, ...] = ()
    translations: Mapping[str, str] = {}
    """From a glossary's second column, by the term as `spelling` gives it. Only for `evaluate`."""

    def __init__(self, terms: Iterable[str], name: str | None = None) -> None:
        listed = [" ".join(term.split()) for term in islice(terms, MOST_TERMS + 1)]
        if len(listed) > MOST_TERMS:
            raise DataError(f"a glossary may have {MOST_TERMS:,} terms at most.", name)
        if len(longest := max(listed, key=len, default="")) > LONGEST_TERM:
            problem = f"the term {longest[:30]!r}... has over {LONGEST_TERM} characters."
            raise DataError(problem, name)
        text = unicodedata.normalize("NFC", "\n".join(listed)).replace("’", "'")
        # The small letter of İ depends on the language.
        text = "İ".join(map(str.lower, text.split("İ")))
        self._text = "\n".join(sorted(set(text.split("\n")) - {""}))
        if not self._text:
            raise DataError("the glossary has no terms; give one a line.", name)

    @classmethod
    def load(cls, path: Path) -> "Terms":
        """Read a term a line, or a column of a spreadsheet's text or CSV file."""
        source, lines, size = Source(path, verbatim=True), [], 0
        for block in read_blocks([source]):
            size += len(block.parts[0])
            if size > MOST_BYTES:
                raise DataError(f"a glossary may have {MOST_BYTES >> 20} MiB at most.", source.name)
            lines.append("\n".join(decode_lines(block.parts[0], source.name, block.first_line)))
        pairs = list(islice(_terms_in("\n".join(lines), source.name), MOST_TERMS + 1))
        terms = cls((term for term, _ in pairs), source.name)
        terms.translations = {spelling(term): target for term, target in pairs if target}
        terms.files = (os.path.abspath(path),)
        return terms

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(self._text.encode(errors="replace")).hexdigest()[:12]

    @cached_property
    def table(self) -> bytearray:
        """What the core searches."""
        terms = self._text.split("\n")
        for respell in _OTHER_SPELLINGS:
            text = "\n".join(terms)
            if (respelt := respell(text)) != text:
                pairs = zip(terms, respelt.split("\n"), strict=True)
                terms += [new for old, new in pairs if new != old]
        return build_table("\n".join([*terms, ""]).encode(errors="replace"))

    def __getstate__(self) -> dict[str, Any]:
        return {"_text": self._text, "files": self.files, "translations": self.translations}


def spelling(text: str) -> str:
    """Return what all spellings of a term have in common."""
    text = text.replace("&apos;", "'").replace("&amp;", "&").replace("’", "'").replace("İ", "i")
    return " ".join(unicodedata.normalize("NFC", text).casefold().split())


def as_terms(given: Glossary) -> Terms | None:
    if given is None or isinstance(given, Terms):
        return given
    if not isinstance(given, str | os.PathLike):
        return Terms(given)
    if not os.path.exists(given):
        raise UsageError(f"--terms takes a file with a term a line, and there is no {given}.")
    return Terms.load(given)


def _terms_in(text: str, name: str) -> Iterator[tuple[str, str]]:
    """Yield each term with its translation, which may be empty."""
    is_csv = name.lower().removesuffix(codec_suffix(name)).endswith(".csv")
    separator = _separator(text) if is_csv else "\t"
    rows = csv.reader(io.StringIO(text, newline=""), delimiter=separator, strict=True)
    done, column, target = 0, 0, [1]
    try:
        for row in filter(None, rows):
            # In a single column, such a word may well be a term.
            named = [] if done or len(row) == 1 else list(map(_is_heading, row))
            done = rows.line_num
            if any(named):
                column = named.index(True)
                target = [at for at, it in enumerate(row) if it.strip().lower() in _TARGET_HEADINGS]
            elif "".join(row[column : column + 1]).strip():
                yield row[column], next((row[at].strip() for at in target if at < len(row)), "")
    except csv.Error as error:
        problem = f'{error}. Write a term that starts with a quote as CSV does: """Big"" Co".'
        raise DataError(problem, name, done + 1) from None


def _is_heading(cell: str) -> bool:
    return cell.strip().lower() in ("term", "terms", "source", "source term")


def _separator(text: str) -> str:
    """A sheet of one column has none, and may have commas in its terms, as in Acme, Inc."""
    rows = re.sub(r'"[^"]*"', "x", text[: 1 << 16]).splitlines()[:100]
    for each in "\t;,":
        if all(each in row for row in rows if row.strip()):
            return each
    return "," if any(re.search(r",(?![ \d])", row) for row in rows) else "\t"
