"""Detecting files that would be misread as plain text, by their suffix or their first bytes."""

import os
import re
from collections.abc import Iterable
from typing import NamedTuple

from fastnoise.corpus.io.codecs import codec_suffix
from fastnoise.errors import DataError, UsageError

HEAD = 1 << 16
"""How many leading bytes are used to detect a file's type."""
AS_TEXT = "If each line is one sentence, give --format text."


class FileType(NamedTuple):
    name: str
    suffixes: tuple[str, ...]
    cure: str = ""
    start: bytes = b"(?!)"
    """A pattern for its first bytes."""


_FIELD = "Name the text field with --field."
_EXPORT = "Export its sentences as plain text, one per line, or as a TSV."
_COLUMN = rb'"?(?:id|source|src|target|tgt|trg|text|sentence|translation|reference|hypothesis)"?'

CSV = FileType(
    "CSV", (".csv",), _FIELD, rb"(?i)(?=\S*[,;])(?:\S*[,;])?%s(?:[,;]\S*)?\r?\n" % _COLUMN
)
JSON_LINES = FileType(
    "JSON Lines", (".jsonl", ".ndjson"), _FIELD, rb'(?:\{ *"[^"]*" *:.*|\["[^"]*", *".*"\]\r?)$'
)
JSON = FileType("JSON", (".json",), _FIELD, rb'(?:\[\s*\{\s*|\{\s*\n\s*)"[^"]*"\s*:')
PARQUET = FileType("Parquet", (".parquet", ".pq"), _FIELD, rb"PAR1[\x00-\x08\x15-\x19]")
_TEXT_TYPES = (
    CSV,
    JSON_LINES,
    JSON,
    FileType(
        "TMX or XLIFF",
        (".tmx", ".xlf", ".xliff", ".sdlxliff"),
        _EXPORT,
        rb"(?i)(?:<[?!][^>]*>\s*)*+<(?:tmx|xliff)[\s>]",
    ),
    FileType(
        "subtitles",
        (".srt", ".vtt"),
        _EXPORT,
        rb"WEBVTT\s|(?:\d+\s+)?[\d:]+[.,]\d{3} --> [\d:]+[.,]\d{3}",
    ),
)
_BINARY_TYPES = (
    PARQUET,
    FileType("Arrow", (".arrow", ".feather"), _EXPORT, rb"ARROW1\0|\xff{4}..\0\0"),
    FileType(
        "an archive or an office document",
        (".tar", ".tgz", ".zip", ".7z", ".rar", ".xlsx", ".xls", ".ods", ".docx"),
        "Unpack it, or export its sentences as plain text.",
        rb"(?s).{257}ustar[\0 ]|PK\x03\x04|7z\xbc\xaf|Rar!\x1a|\xd0\xcf\x11\xe0",
    ),
    FileType(
        "compressed data",
        (".lz4", ".lzma"),
        "Decompress it, or give it the matching suffix: .gz, .zst, .xz or .bz2.",
        rb"\x1f\x8b\x08|\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18|\xfd7zXZ\0|BZh\d1AY&SY"
        rb"|\x04\x22\x4d\x18|\x5d\0\0",
    ),
)
_TEXT_BYTES = bytes([*b"\t\n\r", *range(0x20, 0xF5)])


def type_by_name(path: str | os.PathLike[str]) -> FileType | None:
    """Return the type that the suffix implies, ignoring any compression suffix."""
    name = os.fspath(path).lower().removesuffix(codec_suffix(path))
    return next((it for it in _TEXT_TYPES + _BINARY_TYPES if name.endswith(it.suffixes)), None)


def check_text(name: str, head: bytes, verbatim: bool = False) -> None:
    """Refuse a file that is not lines of sentences. With `verbatim`, refuse only binary types."""
    # Compiling the patterns slows start-up, so skip it for ordinary text.
    if head[:512].translate(None, _TEXT_BYTES) or head.startswith(b"BZh"):
        for each in _BINARY_TYPES:
            if re.match(each.start, head):
                raise DataError(f"this is {each.name}, not plain text.", name, None, [each.cure])
    head = head.removeprefix(b"\xef\xbb\xbf").lstrip()
    if verbatim or not head:
        return
    first, named = head.partition(b"\n")[0], type_by_name(name)
    found = CSV if named is CSV and b"\t" not in first else None
    if named in (JSON, JSON_LINES) and head.startswith((b"{", b"[", b'"')):
        found = named
    elif head.startswith((b"{", b"[", b"<", b"WEBVTT")) or b" " not in first or b"-->" in first:
        starts = (it for it in _TEXT_TYPES if re.match(it.start, head, re.MULTILINE))
        found = found or next(starts, None)
    if found:
        raise DataError(f"this is {found.name}, not plain text.", name, None, [found.cure, AS_TEXT])


def check_output_name(
    path: str | os.PathLike[str], *allowed: FileType, like: Iterable[str | os.PathLike[str]] = ()
) -> None:
    """Refuse an output whose suffix implies a type other than plain text or those `allowed`.

    A text suffix of the inputs in `like` is allowed too, since the output keeps their format.
    """
    named = type_by_name(path)
    if (
        named
        and named not in allowed
        and (named in _BINARY_TYPES or named not in map(type_by_name, like))
    ):
        raise UsageError(
            f"The suffix of {os.fspath(path)} implies {named.name}, which this output is not; "
            f"use {allowed[0].suffixes[0] if allowed else '.txt or .tsv'}."
        )
