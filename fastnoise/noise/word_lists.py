"""Word lists in other layouts than "word count": Hunspell's .dic, and tables in .csv or .tsv."""

import csv
import re
from collections.abc import Callable
from functools import partial

from fastnoise.corpus.io.codecs import codec_suffix

Rewrite = Callable[[bytes, bool], bytes]
"""Rewrites each line as "word count". The flag is true for the file's first block."""

_HEADERS = {"word", "words", "lemma", "token", "term", "form", "wordform"}
_HUNSPELL_WORD = re.compile(rb"^(?![#\s])([^/\t\r\n]*?)(?:[/\t\r].*| \w\w:.*)?$|^.*$", re.MULTILINE)


def find_layout(name: str, head: bytes) -> Rewrite | None:
    """Tell from its suffix and its first line how to read a file; None is the usual layout."""
    suffix = name.lower().removesuffix(codec_suffix(name))[-4:]
    if suffix == ".dic":
        return _from_hunspell
    first = head.lstrip().partition(b"\n")[0].decode(errors="replace")
    separator = max(",;\t", key=first.count) if suffix == ".csv" else "\t"
    names = [cell.lower() for cell in _cells(first, separator)]
    named = [at for at, name in enumerate(names) if name in _HEADERS]
    if named and suffix in (".csv", ".tsv") and not any(map(str.isdigit, names)):
        return partial(_from_table, separator, named[0], True)
    return partial(_from_table, separator, 0, False) if suffix == ".csv" else None


def _from_hunspell(text: bytes, is_first: bool) -> bytes:
    """Keep the stems, without their flags. The first line is their number."""
    words = _HUNSPELL_WORD.sub(lambda line: b"_".join((line[1] or b"").split()), text)
    return words.lstrip(b"0123456789") if is_first else words


def _cells(line: str, separator: str) -> list[str]:
    """One row a line, so that a stray quote cannot swallow the rest."""
    plain = line.replace("\r", " ")[: csv.field_size_limit()]
    return [cell.strip() for cell in next(csv.reader([plain], delimiter=separator))]


def _from_table(
    separator: str, column: int, has_header: bool, text: bytes, is_first: bool
) -> bytes:
    entries, skip = [], has_header and is_first
    for line in text.decode(errors="surrogateescape").split("\n")[:-1]:
        word, *rest = _cells(line, separator)[column:] or [""]
        count = next((it for it in rest if word and re.fullmatch("[0-9]{1,18}", it)), "")
        # An entry of several words is skipped, like any that is not all letters.
        entries.append("\n" if skip else f"{'_'.join(word.split())} {count}\n")
        skip = skip and not word
    return "".join(entries).encode(errors="surrogateescape")
