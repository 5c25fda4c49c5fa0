"""JSON Lines: one object or list per line."""

import json
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

from fastnoise._core.enums import State
from fastnoise._core.records import DEPTH_LIMIT, Found, count_records
from fastnoise.corpus.fields import FieldPath, Step, parse_path, role_paths
from fastnoise.corpus.formats.line_records import LineBatch, LineRecords
from fastnoise.errors import DataError, UsageError, listing

_LISTED_ITEMS = 2
_PROBLEMS = {
    State.TOO_DEEP: f"the record is nested over {DEPTH_LIMIT} levels deep; flatten it.",
    State.MALFORMED: "the line is not a valid JSON object; fix it.",
    State.HALF_PAIR: (
        "the text has an unpaired surrogate escape (\\ud800 to \\udfff), as in a truncated emoji; "
        "delete it."
    ),
}


class JsonLines(LineRecords):
    name, suffix = "jsonl", ".jsonl"
    paths: dict[str, FieldPath] | None = None

    def read_header(self, text: memoryview, name: str) -> int:
        first = bytes(text[: count_records(text, 0, False, 1)[0]]).strip()
        record = _parse(first)
        is_list = self.field[:1].isdecimal() or self.field.startswith(("[", "*"))
        if first in (b"[", b"{") or (first.startswith(b"[{") and record and not is_list):
            raise DataError(
                "this is one JSON document, not JSON Lines; write one record per line, "
                "as jq -c '.[]' does.",
                name,
            )
        if self.options.tag_field and isinstance(record, list):
            raise UsageError(f"The records of {name} are lists, so --tag-field cannot add a field.")
        if self.paths is None:
            known = list(islice(_paths(record, []), 1000))
            self.paths = {field: parse_path(field, known) for field in self.fields}
        return 0

    def place(self, field: str) -> FieldPath:
        assert self.paths
        return self.paths[field]

    def role_places(self) -> list[tuple[FieldPath, str]]:
        return role_paths(self.place(self.field))

    def search(self, text: memoryview, place: FieldPath) -> Found:
        def raw(name: str) -> bytes:
            return name.encode(errors="surrogatepass")

        steps = [
            (raw(it.key), it.number, it.picks, None if it.wanted is None else raw(it.wanted))
            for it in place
        ]
        return Found(text, steps)

    def problem(self, field: str, state: State, record: bytes) -> str:
        if state in _PROBLEMS:
            return _PROBLEMS[state]
        fields = listing([".".join(path) for path in islice(_paths(_parse(record), []), 100)])
        problem = "is not text" if state == State.NOT_TEXT else "is missing"
        return f"the field {field!r} {problem}; name one of this record's fields ({fields})."

    def tag(self, text: str) -> bytes:
        return f",{json.dumps(self.options.tag_field)}:{json.dumps(text)}".encode()

    def check_tag(self, batch: LineBatch) -> None:
        if name := self.options.tag_field:
            states = batch.find((Step(name),)).states
            taken = (State.TEXT, State.EMPTY, State.NOT_TEXT, State.HALF_PAIR)
            if records := [states.index(state) for state in taken if state in states]:
                line = batch.error(min(records), "").line
                raise UsageError(
                    f"Line {line} of {batch.name} has a field {name!r} already; "
                    "choose another name."
                )

    def parse(self, line: bytes) -> Any:
        try:
            return json.loads(line.decode(errors="surrogateescape"))
        except (ValueError, RecursionError):
            raise DataError("a bad record cannot be parsed; use bad_lines='drop'.") from None


def _parse(line: bytes) -> dict[str, object] | list[object] | None:
    if Found(line.strip() + b"\n", [(b"", -1, False, None)]).states[0] <= State.NOT_TEXT:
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
