"""The key of a system's cached translations, and the part of it that comes from files."""

import hashlib
import os
from collections.abc import Iterable
from pathlib import Path

Fingerprint = dict[str, str]

MAX_FILES = 50_000
_HASHED_BYTES = 1 << 20
_OWN_FILES = (
    *("results.csv", "comparisons.csv", "sentences.csv", "words.csv", "slices.csv", "junit.xml"),
    *("results.json", "results.md", "results.tex", "report.html", ".sqlite", "-journal"),
)


class TooManyFiles(Exception):
    """A folder is too large to look through for changes."""


def stamp_paths(paths: Iterable[str], output: Path | None) -> Fingerprint:
    """The evaluation's own results in the folder `output` do not count."""
    return {path: _stamp(Path(path), output) for path in paths}


def _stamp(path: Path, output: Path | None) -> str:
    try:
        if path.is_dir():
            return _digest(os.fsencode("\n".join(_listing(path, output))))
        small = path.stat().st_size <= _HASHED_BYTES
        return _digest(path.read_bytes()) if small else _metadata(path)
    except OSError as error:
        return f"unreadable: {error.errno}"


def _listing(folder: Path, output: Path | None) -> list[str]:
    entries: list[str] = []
    visited = set()
    for parent, folders, files in os.walk(folder, followlinks=True):
        real = os.path.realpath(parent)
        if real in visited:
            folders.clear()
            continue
        visited.add(real)
        folders[:] = sorted(set(folders) - {"__pycache__", ".git"})
        ignored = (".log", *_OWN_FILES) if Path(parent) == output else ".log"
        paths = (Path(parent, name) for name in sorted(files) if not name.endswith(ignored))
        entries += (f"{path} {_metadata(path)}" for path in paths if path.exists())
        if len(entries) > MAX_FILES:
            raise TooManyFiles(f"{folder} holds more than {MAX_FILES:,} files")
    return entries


def _metadata(path: Path) -> str:
    # The change time moves even when a copy keeps the size and the modification time.
    status = path.stat()
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns} {status.st_ino}"


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
