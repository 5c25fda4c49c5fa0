"""What names a system's kept translations: its command, and the files and variables named in it.

This cannot be complete, and need not be: `answers.py` checks what the system does. A fingerprint
tells systems apart, and notices a small change in a named file, which a sample of lines can miss.
"""

import hashlib
import os
import re
import shutil
from collections.abc import Iterable
from pathlib import Path

Fingerprint = dict[str, str]

MAX_FILES = 50_000
_HASHED_BYTES = 1 << 20
_VOLATILE_VARIABLES = {"_", "PWD", "OLDPWD", "SHLVL"}
_OWN_FILES = (".log", ".csv", ".md", ".tex", ".html", "results.json", ".sqlite", "-journal")

_WORD = r"""(?:"[^"\n]*"|'[^'\n]*'|[^\s"';|&<>(),=$]+)"""
_WRITTEN = re.compile(rf"(?:>|\btee\s+(?:-a\s+)?)\s*{_WORD}")


class Unknowable(Exception):
    """No fingerprint can be made; the message says why."""


def stamp_paths(paths: Iterable[str], output: Path | None) -> Fingerprint:
    """The results in the folder `output` do not count."""
    return {path: _stamp(Path(path), output) for path in paths}


def stamp_command(command: str, output: Path | None) -> Fingerprint:
    words = {word.strip("\"'") for word in re.findall(_WORD, _WRITTEN.sub(" ", command))}
    variables = set(re.findall(r"\$\{?(\w+)", command)) & set(os.environ) - _VOLATILE_VARIABLES
    words |= {os.environ[name] for name in variables}
    paths = {os.path.expanduser(os.path.expandvars(word)) for word in words}
    paths |= set(filter(None, map(shutil.which, paths)))
    return {
        "its command": command,
        "the working folder": os.getcwd(),
        **{f"${name}": _digest(os.fsencode(os.environ[name])) for name in variables},
        **stamp_paths(filter(_may_matter, map(os.path.abspath, paths)), output),
    }


def _may_matter(path: str) -> bool:
    """Not logs, devices, or folders that hold everything, such as `.`, `~` and /tmp."""
    if path.endswith(".log") or path.startswith(("/dev/", "/proc/", "/sys/")):
        return False
    broad = {Path.cwd(), *Path.cwd().parents, Path.home()}
    is_narrow = Path(path) not in broad and len(Path(path).parts) > 2
    return os.path.isfile(path) or (os.path.isdir(path) and is_narrow)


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
        folders[:] = sorted(set(folders) - {"__pycache__", ".git", ".venv"})
        ignored = _OWN_FILES if Path(parent) == output else ".log"
        paths = (Path(parent, name) for name in sorted(files) if not name.endswith(ignored))
        entries += (f"{path} {_metadata(path)}" for path in paths if path.exists())
        if len(entries) > MAX_FILES:
            raise Unknowable(f"{folder} holds more than {MAX_FILES:,} files")
    return entries


def _metadata(path: Path) -> str:
    # The change time moves even when a copy keeps the size and the modification time.
    status = path.stat()
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns} {status.st_ino}"


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
