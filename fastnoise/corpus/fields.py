"""The path to a field, as in translation.lv, messages.0.content or messages[role=user].content."""

import re
from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

from fastnoise.errors import UsageError

_PICK = re.compile(r"\[(?:\*|([^\]=]+)=([^\]]*))\]")


class Step(NamedTuple):
    """A key or a list index; or with `picks`, a filter for the items whose `key` is `wanted`."""

    key: str
    picks: bool = False
    wanted: str | None = None

    @property
    def number(self) -> int:
        """The key as a list index, or -1."""
        return int(self.key) if self.key.isdecimal() and len(self.key) < 9 else -1


FieldPath: TypeAlias = tuple[Step, ...]


def parse_path(field: str, known: Sequence[Sequence[str]]) -> FieldPath:
    """A key may itself contain dots and brackets, so the `known` paths are tried first."""
    for keys in known:
        if ".".join(keys) == field:
            return tuple(map(Step, keys))
    steps: list[Step] = []
    pieces = _PICK.split(field)
    for at in range(0, len(pieces), 3):
        if at:
            key, wanted = pieces[at - 2], (pieces[at - 1] or "").strip().strip("'\"")
            steps.append(Step((key or "").strip(), True, wanted if key and wanted != "*" else None))
        keys = pieces[at].removeprefix(".") if at else pieces[at]
        if keys or len(pieces) == 1:
            steps += [Step("", True) if key == "*" else Step(key) for key in keys.split(".")]
    if sum(step.picks for step in steps) > 1:
        raise UsageError(f"The field path {field!r} may select from one list only.")
    return tuple(steps)


def role_paths(path: FieldPath) -> list[tuple[FieldPath, str]]:
    """For each list index, return the paths to the item's role, with a [role={role}] template."""
    found = []
    for at, step in enumerate(path[:-1]):
        if step.number >= 0 and not any(each.picks for each in path):
            before, after = (
                ".".join(it.key for it in part) for part in (path[:at], path[at + 1 :])
            )
            for key in ("role", "from"):
                found.append(((*path[: at + 1], Step(key)), f"{before}[{key}={{role}}].{after}"))
    return found
