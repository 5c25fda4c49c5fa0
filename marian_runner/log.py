"""Marian's log, read as events."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

_UPDATE = re.compile(r"\[[^]]*\] Ep\. \S+ : Up\. (\d+) : Sen\. \S+ : Cost (\S+)")
_VALIDATION = re.compile(r"\[[^]]*\] \[valid\] Ep\. \S+ : Up\. (\d+) : (\S+) : (\S+)")


@dataclass(frozen=True)
class Update:
    updates: int
    cost: float


@dataclass(frozen=True)
class Validation:
    updates: int
    metric: str
    value: float


Event = Update | Validation


def parse(line: str) -> Event | None:
    if found := _UPDATE.match(line):
        return Update(int(found[1]), float(found[2]))
    if found := _VALIDATION.match(line):
        return Validation(int(found[1]), found[2], float(found[3]))
    return None


def new_lines(log: BinaryIO) -> list[str]:
    """The complete lines written since the last call. Logs can hold NULs and partial UTF-8."""
    whole, _, rest = log.read().rpartition(b"\n")
    log.seek(-len(rest), 1)
    return whole.replace(b"\0", b"").decode(errors="replace").split("\n") if whole else []


def read_log(path: Path) -> list[Event]:
    """A training log's events by update. For updates that a resumed run repeated, the last wins."""
    latest: dict[tuple[int, str], Event] = {}
    with path.open("rb") as log:
        for event in filter(None, map(parse, new_lines(log))):
            latest[event.updates, event.metric if isinstance(event, Validation) else ""] = event
    return [latest[key] for key in sorted(latest)]
