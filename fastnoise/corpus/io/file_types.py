"""What a file is, by its first bytes and its name. All that is not plain text is named here."""

import os
import re
from codecs import BOM_UTF8
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

from fastnoise.corpus.io.codecs import codec_suffix
from fastnoise.errors import DataError, UsageError

HEAD = 1 << 16
"""So many first bytes decide what a file is."""


class Format(NamedTuple):
    """Lines of `records` can be read as text on request, and `markup` always is."""

    name: str
    kind: Literal["compressed", "binary", "records", "markup"]
    suffixes: tuple[str, ...]
    cure: str
    magic: bytes | None = None
    """A pattern for the file's first bytes."""


def _compressed(name: str, suffix: str, magic: bytes) -> Format:
    cure = f"give it a name that ends in {suffix}, or decompress it first"
    return Format(f"{name}-compressed data", "compressed", (suffix,), cure, magic)


_UNPACK = "unpack it, and give the text files in it"
_FIELD = "name the field of the text with --field"
_EXPORT = "export its sentences as plain text, one a line, or as a TSV"

CSV = Format("CSV", "records", (".csv",), "name the column of the text with --field")
JSON_LINES = Format("JSON Lines", "records", (".jsonl", ".ndjson"), _FIELD)
JSON = Format("JSON", "records", (".json",), "write one record a line, and give --field")
TMX = Format("TMX", "records", (".tmx",), _EXPORT)
XLIFF = Format("XLIFF", "records", (".xlf", ".xliff", ".sdlxliff"), _EXPORT)
XML = Format("XML or SGML", "markup", (".xml", ".sgm", ".sgml"), _EXPORT)
PARQUET = Format("Parquet", "binary", (".parquet", ".pq"), _FIELD, rb"PAR1[\x00-\x08\x15-\x19]")
_TAR = Format(
    "a tar archive", "binary", (".tar", ".tgz", ".txz", ".tbz2"), _UNPACK, rb".{257}ustar[\0 ]"
)
_OFFICE = Format(
    "an office document",
    "binary",
    (".xlsx", ".xls", ".ods", ".docx"),
    _EXPORT,
    rb"\xd0\xcf\x11\xe0",
)

FORMATS = (
    CSV,
    JSON_LINES,
    JSON,
    TMX,
    XLIFF,
    XML,
    PARQUET,
    _TAR,
    _OFFICE,
    Format("Arrow", "binary", (".arrow", ".feather"), _EXPORT, rb"ARROW1\0|\xff{4}..\0\0"),
    Format("a zip archive", "binary", (".zip",), _UNPACK, rb"PK(\x03\x04|\x05\x06)"),
    Format("a 7z archive", "binary", (".7z",), _UNPACK, rb"7z\xbc\xaf"),
    Format("a rar archive", "binary", (".rar",), _UNPACK, rb"Rar!\x1a"),
    Format("LZ4-compressed data", "binary", (".lz4",), "decompress it first", rb"\x04\x22\x4d\x18"),
    Format("LZMA-compressed data", "binary", (".lzma",), "decompress it first", rb"\x5d\0\0"),
    _compressed("gzip", ".gz", rb"\x1f\x8b\x08"),
    _compressed("zstd", ".zst", rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18"),
    _compressed("xz", ".xz", rb"\xfd7zXZ\0"),
    _compressed("bzip2", ".bz2", rb"BZh[1-9](1AY&SY|\x17rE8P)"),
)

# Every magic number, or what follows it, has a control code or a byte that no UTF-8 has. Looking
# for those first spares text the compiling of the patterns.
_TEXT_BYTES = bytes([*b"\t\n\r", *range(0x20, 0xF5)])
_JSON_KEY = rb'\{\s*"(?:[^"\\]|\\.)*"\s*:'
_COLUMN_NAMES = frozenset(
    b"id source src target tgt trg text sentence translation reference hypothesis".split()
)


def named_format(path: str | os.PathLike[str]) -> Format | None:
    """Return the format that a name promises, under any compression."""
    name = os.fspath(path).lower().removesuffix(codec_suffix(path))
    return next((each for each in FORMATS if name.endswith(each.suffixes)), None)


def identify(name: str, head: bytes) -> Format | None:
    """Return the format of a file that starts with `head`, or None for plain text or a TSV."""
    named = named_format(name)
    if head[:512].translate(None, _TEXT_BYTES) or head.startswith(b"BZh"):
        for each in FORMATS:
            if each.magic and re.match(each.magic, head, re.DOTALL):
                # These two are a zip archive and compressed data, but their names say more.
                return named if named in (_OFFICE, _TAR) else each
    head = head.removeprefix(BOM_UTF8).lstrip()
    if head.startswith(b"<") and (found := _markup(head)):
        return found
    rows = [row for row in head.split(b"\n", 100)[:100] if row.strip()]
    if head.startswith((b"{", b"[", b'"')) and (found := _json(head, rows, named)):
        return found
    if rows and count_fields(rows) == 1 and (named is CSV or _has_csv_header(rows)):
        return CSV
    return None


def count_fields(rows: Iterable[bytes]) -> int:
    """Return how many tab-separated fields most rows have, or 0 if all are blank."""
    widths = Counter(row.count(b"\t") + 1 for row in rows if row.strip(b" \r"))
    return widths.most_common(1)[0][0] if widths else 0


def _markup(head: bytes) -> Format | None:
    prolog = rb"(?:<[?!][^>]*>\s*)*+"
    root = re.match(
        prolog + rb"<(tmx|xliff|(?:src|ref|tst)set|mteval|dataset|doc)[\s>]", head, re.I
    )
    if root:
        return {b"tmx": TMX, b"xliff": XLIFF}.get(root[1].lower(), XML)
    return XML if head.startswith((b"<?xml", b"<seg id")) else None


def _json(head: bytes, rows: Sequence[bytes], named: Format | None) -> Format | None:
    if named in (JSON, JSON_LINES):
        return named
    if all(re.match(_JSON_KEY + rb'|\["[^\t]*",\s*"[^\t]*"\]\s*$', row) for row in rows):
        return JSON_LINES if rows[0].rstrip().endswith((b"}", b"]")) or not rows[1:] else None
    is_document = rows[0].strip() in (b"[", b"{") or head.startswith(b"[{")
    return JSON if is_document and re.match(rb"\[?\s*" + _JSON_KEY, head) else None


def _has_csv_header(rows: Sequence[bytes]) -> bool:
    """Whether the first row is like source,target and most others have its separator."""
    for separator in (b",", b";"):
        names = rows[0].strip().lower().replace(b'"', b"").split(separator)
        if names[1:] and b" " not in rows[0].strip() and not _COLUMN_NAMES.isdisjoint(names):
            return 2 * sum(separator in row for row in rows[1:]) >= len(rows)
    return False


def check_text(name: str, head: bytes, verbatim: bool = False) -> None:
    """Refuse a file that is not lines of sentences. `verbatim` lets lines of records pass."""
    found = identify(name, head)
    if found is None or found.kind == "markup" or (verbatim and found.kind == "records"):
        return
    cure = found.cure
    if found.kind == "records":
        cure += ". If each line is one sentence, give --column 0 or the name of a text file"
    elif found.kind == "compressed" and codec_suffix(name):
        cure = "it was compressed twice, so decompress it once"
    elif found.kind == "compressed" and name == "stdin":
        cure = f"decompress it first, or give it as a file whose name ends in {found.suffixes[0]}"
    raise DataError(f"this is {found.name}, not plain text; {cure}.", name)


def check_output_name(
    path: str | os.PathLike[str], *allowed: Format, like: Iterable[str | os.PathLike[str]] = ()
) -> None:
    """Refuse a name that promises another format than text, or than those `allowed`.

    An output may be named as the inputs that it is `like` are, since it keeps their form.
    """
    named = named_format(path)
    if named is None or named.kind == "compressed" or named in allowed:
        return
    if named.kind == "binary" or named not in map(named_format, like):
        ending = allowed[0].suffixes[0] if allowed and allowed[0] is not CSV else ".txt or .tsv"
        raise UsageError(
            f"The name {os.fspath(path)} promises {named.name}, which this output is not; "
            f"end it in {ending}, and add .gz, .zst, .xz or .bz2 to compress it."
        )
