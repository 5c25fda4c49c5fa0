"""JSON Lines: one object or list a line. A field is a path, such as messages.0.content."""

import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice

from fastnoise._core.records import DEPTH_LIMIT, Found, count_records
from fastnoise.corpus.io.file_types import JSON_LINES
from fastnoise.errors import DataError, UsageError
from fastnoise.records.batch import State, listing
from fastnoise.records.lines import LineRecords

_LISTED_ITEMS = 2


class JsonLines(LineRecords):
    kind, name = JSON_LINES, "jsonl"

    def __init__(self) -> None:
        self._paths: dict[str, list[str]] | None = None

    def read_head(self, text: memoryview, name: str) -> int:
        first = bytes(text[: count_records(text, 0, 1)[0]]).strip()
        if first in (b"[", b"{") or (first.startswith(b"[{") and _parse(first) is not None):
            raise DataError(
                "this is one JSON document, not JSON Lines; write one record a line, "
                "as jq -c '.[]' does.",
                name,
            )
        if self._paths is None:
            record = _parse(first)
            self._paths = {".".join(path): path for path in islice(_paths(record, []), 1000)}
            if self.tag_field and (isinstance(record, list) or self.tag_field in (record or ())):
                raise UsageError(
                    f"The records of {name} have no room for a field {self.tag_field!r}."
                )
        return 0

    def place(self, field: str) -> Sequence[bytes]:
        """A key may hold dots of its own."""
        path = (self._paths or {}).get(field) or field.split(".")
        return [key.encode(errors="surrogatepass") for key in path]

    def problem(self, field: str, state: State, record: bytes) -> str:
        if state == State.TOO_DEEP:
            return f"the record is nested over {DEPTH_LIMIT} levels deep; flatten it"
        if state == State.MALFORMED:
            return "the line is no JSON object; mend it"
        fields = listing([".".join(path) for path in islice(_paths(_parse(record), []), 100)])
        problem = "is not text" if state == State.NOT_TEXT else "is missing"
        return f"the field {field!r} {problem}; name one of this record's ({fields})"

    def tag(self, text: str) -> bytes:
        return f",{json.dumps(self.tag_field)}:{json.dumps(text)}".encode()


def _parse(line: bytes) -> dict[str, object] | list[object] | None:
    if Found(line.strip() + b"\n", [b""]).states[0] <= State.NOT_TEXT:
        with suppress(ValueError):
            record: dict[str, object] | list[object] = json.loads(line, parse_int=float)
            return record
    return None


def _paths(value: object, path: list[str]) -> Iterator[list[str]]:
    if isinstance(value, dict):
        for key, item in value.items():
            yield from _paths(item, [*path, key])
    elif isinstance(value, list):
        for number, item in enumerate(value[:_LISTED_ITEMS]):
            yield from _paths(item, [*path, str(number)])
    elif path:
        yield path
