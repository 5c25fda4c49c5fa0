"""The text of a rules file: TOML in, and TOML out with comments that explain each part."""

import json
from collections.abc import Iterator, Mapping
from typing import Any

from fastnoise.corpus.io.toml import parse_toml
from fastnoise.errors import DataError, UsageError

MOST_BYTES = 16 << 20

_OPENING = """\
# Noise rules for fastnoise: give this file's name to --types. You may edit it.
# It can hold words from the text that it was fitted to. Every number is a chance, from 0 to 1,
# but for `share` and `pace`."""
_COMMENTS = {
    "styles": """\
# Each line draws one style by its share. The pace multiplies the chances in the tables below.
# With `redraw`, a line that they leave unchanged is drawn again. Habits change a whole line.""",
    "capitals": "# A kind of word, and the letter case that it may take instead.",
    "words": """\
# A word or phrase, and how it is typed. Where it is among its own forms, it stays as it is.
# With the chance that is left over, [letters] acts on it.""",
    "letters": """\
# Letters, or spaces and punctuation, and how they are typed between `left` and `right`.
# The chances of all the rows that fit a place add up.""",
    "endings": "# What may be added to the end of a line.",
}


def read_document(path: str) -> dict[str, Any]:
    try:
        with open(path, "rb") as file:
            content = file.read(MOST_BYTES + 1)
    except OSError as error:
        raise UsageError(f"The rules file {path} cannot be read ({error.strerror}).") from error
    return parse_document(content, path)


def parse_document(content: bytes, path: str) -> dict[str, Any]:
    if len(content) > MOST_BYTES:
        raise DataError(f"a rules file may have {MOST_BYTES >> 20} MiB at most.", path)
    return parse_toml(content, path)


def write_document(document: Mapping[str, Any]) -> str:
    return "".join(f"{line}\n" for line in _lines(document))


def _lines(document: Mapping[str, Any]) -> Iterator[str]:
    yield _OPENING
    yield from _rows({key: value for key, value in document.items() if key not in _COMMENTS})
    for section, comment in _COMMENTS.items():
        if not document.get(section):
            continue
        yield f"\n{comment}"
        if section == "styles":
            yield from _rows({section: document[section]})
        else:
            yield f"[{section}]"
            yield from _rows(document[section])


def _rows(table: Mapping[str, Any]) -> Iterator[str]:
    for key, value in table.items():
        if isinstance(value, list):
            yield f"{_key(key)} = ["
            yield from (f"  {_value(each)}," for each in value)
            yield "]"
        else:
            yield f"{_key(key)} = {_value(value)}"


def _key(key: str) -> str:
    return key if key.isascii() and key.replace("-", "").isalpha() else _value(key)


def _value(value: object) -> str:
    if isinstance(value, Mapping):
        return "{ " + ", ".join(f"{_key(key)} = {_value(v)}" for key, v in value.items()) + " }"
    if isinstance(value, float):
        return f"{value:.12f}".rstrip("0").rstrip(".")
    return json.dumps(value, ensure_ascii=False)  # JSON's strings and booleans are also TOML's
