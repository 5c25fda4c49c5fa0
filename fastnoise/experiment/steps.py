"""A step of an experiment, and the stamp that shows it need not run again."""

import dataclasses
import hashlib
import json
import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from fastnoise.corpus.io.output import write_text
from fastnoise.errors import FastnoiseError, check_format
from marian_runner import MarianError, digest

_STAMP_VERSION = 1


@dataclass(frozen=True)
class Step:
    """Work whose outputs depend only on `settings` and on the contents of `inputs`."""

    name: str
    stamp: Path
    inputs: Sequence[Path]
    outputs: Sequence[Path]
    settings: object
    work: Callable[[], object]
    """Picklable, so that it can run as a job."""
    details: Sequence[str] = ()
    """What a dry run shows."""

    def is_done(self) -> bool:
        if not all(path.exists() for path in (self.stamp, *self.inputs, *self.outputs)):
            return False
        try:
            stored = json.loads(self.stamp.read_bytes())
        except ValueError:
            return False
        check_format(stored.get("version", 0), _STAMP_VERSION, self.stamp)
        return bool(stored == self._record(self._key()))

    def run(self) -> None:
        key = self._key()
        self.stamp.unlink(missing_ok=True)
        try:
            self.work()
        except MarianError as error:
            raise FastnoiseError(f"{self.name}: {error}") from error
        write_text(self.stamp, json.dumps(self._record(key), indent=1) + "\n")

    def _key(self) -> str:
        parts = [self.settings, [content(path) for path in self.inputs]]
        text = json.dumps(parts, sort_keys=True, default=dataclasses.asdict)
        return hashlib.sha256(text.encode()).hexdigest()

    def _record(self, key: str) -> dict[str, object]:
        outputs = {path.name: content(path) for path in self.outputs}
        return {"version": _STAMP_VERSION, "key": key, "outputs": outputs}


def content(path: Path) -> str:
    """A digest of the file, which is read once per run unless it changes."""
    status = os.stat(path)
    return _digest(path, status.st_ino, status.st_size, status.st_mtime_ns)


@cache
def _digest(path: Path, *_: int) -> str:
    return digest(path)
