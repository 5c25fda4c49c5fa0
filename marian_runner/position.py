"""feed.json: the position of a training run in its input stream.

Marian counts sentences only since its last start, so each start is recorded as its update and line
number. Pairs that Marian dropped as too long are not counted, so a few repeat on resuming.
"""

import json
from pathlib import Path

from marian_runner import checkpoints
from marian_runner.errors import MarianError, check_format

_VERSION = 1
_NAME = "feed.json"


def note_start(folder: Path) -> int:
    """Return the line that follows the folder's checkpoint, and note that Marian starts there."""
    path, done = folder / _NAME, checkpoints.updates(folder)
    # A checkpoint that was restored from the spare is older than the last starts.
    starts = [start for start in _read(path) if start[0] <= done]
    update, line = starts[-1]
    if update < done:
        line += checkpoints.sentences(folder)
        starts.append([done, line])
    partial = folder / f".{_NAME}.partial"
    partial.write_text(json.dumps({"version": _VERSION, "starts": starts}) + "\n", "utf-8")
    partial.replace(path)
    return line


def _read(path: Path) -> list[list[int]]:
    if not path.exists():
        return [[0, 0]]
    try:
        stored = json.loads(path.read_bytes())
        check_format(stored["version"], _VERSION, path)
        return list(stored["starts"])
    except (ValueError, TypeError, KeyError):
        raise MarianError(f"{path} is damaged; delete it to resume (some lines repeat).") from None
