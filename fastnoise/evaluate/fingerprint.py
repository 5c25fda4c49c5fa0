"""What decides a command's output: its text, and the files and variables that it leads to.

Every word of the command that names a file, a folder, a program, a Python module or an environment
variable counts, and so does every such word in the scripts and configs found that way. A word that
only happens to be a file's name costs a needless translation at worst, never a stale one.
"""

import glob
import hashlib
import os
import re
import shutil
from collections.abc import Iterable, Iterator
from pathlib import Path

Fingerprint = dict[str, str]

MAX_FILES = 50_000
_HASHED_BYTES = 1 << 20
_SCRIPTS = {".py", ".sh", ".bash", ".pl", ".rb", ".js", ".bat", ".cmd", ".ps1"}
_CONFIGS = {".yml", ".yaml", ".toml", ".json", ".ini", ".cfg", ".conf", ".env"}
_SYSTEM_PROGRAMS = {"/bin", "/sbin", "/usr/bin", "/usr/sbin"}
_SHARED_FOLDERS = {
    "/tmp",
    "/var/tmp",
    "/usr",
    "/bin",
    "/lib",
    "/etc",
    "/var",
    "/opt",
    "/home",
    "/run",
}
_VOLATILE_VARIABLES = {"_", "PWD", "OLDPWD", "SHLVL"}

_OWN_FILES = (".log", ".csv", ".md", ".tex", ".html", "results.json", ".sqlite", "-journal")

_HERE_AS_ARGUMENT = re.compile(r"""\w[ =]["']?(?:\./?|\$PWD)["']?(?:\s|$)""")
_NAME = r"""(?:"[^"\n]*"|'[^'\n]*'|[^\s"';|&<>(),]+)"""
_WRITTEN = re.compile(
    rf"""(?:(?<=\s)[12&]?>|>>)[ \t]*{_NAME} | \btee\s+(?:-a\s+)?{_NAME}
        | \bopen\(\s*{_NAME}\s*,\s*(?:mode\s*=\s*)?["'][aw]""",
    re.VERBOSE,
)
_WORDS = [
    re.compile(r'(?="([^"\n]{1,1000})")'),
    re.compile(r"(?='([^'\n]{1,1000})')"),
    re.compile(r"""((?:\\ |[^\s"'`;|&<>()])+)"""),
    re.compile(r"""((?:\\ |[^\s"'`;|&<>()\[\]{},=:$@])+)"""),
]


class Unknowable(Exception):
    """No fingerprint can be trusted; the message says why."""


def stamp_paths(paths: Iterable[str], output: Path | None) -> Fingerprint:
    return {path: _stamp(Path(path), output) for path in paths}


def stamp_command(command: str, output: Path | None) -> Fingerprint:
    """The fingerprint of a shell command. The results in the folder `output` do not count."""
    here = Path.cwd()
    stamps = {"its command": command, "the working folder": str(here)}
    if _HERE_AS_ARGUMENT.search(command):
        stamps[str(here)] = _stamp(here, output)
    pending = [(command, here, True)]
    while pending:
        text, home, is_shell = pending.pop()
        words = _words(text)
        for name in (words & set(os.environ)) - _VOLATILE_VARIABLES:
            stamps[f"${name}"] = _digest(os.fsencode(os.environ[name]))
            words.add(os.environ[name])
        for path in _paths(words, here, home, is_shell):
            if str(path) in stamps or _is_beside_the_point(path, here):
                continue
            stamps[str(path)] = _stamp(path, output)
            if len(stamps) > MAX_FILES:
                raise Unknowable(f"it leads to more than {MAX_FILES:,} files")
            if script := _script(path):
                shell = path.suffix not in _CONFIGS | {".py"}
                pending.append((script, path.resolve().parent, shell))
    return stamps


def _words(text: str) -> set[str]:
    text = _WRITTEN.sub(" ", text)
    words = {word.replace("\\ ", " ") for pattern in _WORDS for word in pattern.findall(text)}
    return {word for word in words if len(word) < 1000 and not word.endswith(".log")}


def _paths(words: set[str], here: Path, home: Path, is_shell: bool) -> Iterator[Path]:
    """Whatever exists under these names, seen from here, from `home` or from a folder named."""
    names = {os.path.expanduser(os.path.expandvars(word)) for word in words}
    names |= {name.lstrip("/") for name in names}  # as in "$(dirname "$0")/model.npz"
    modules = {name.strip(".").replace(".", "/") for name in names if re.fullmatch(r"[\w.]+", name)}
    names |= {module + ending for module in modules for ending in (".py", "/__init__.py")}
    entered = {here / name for name in names if "cd" in words and os.path.isdir(here / name)}
    for base in {here, home} | entered:
        for name in names:
            if os.path.isfile(base / name) or os.path.isdir(base / name):
                yield Path(os.path.abspath(base / name))
            elif is_shell and "*" in name and re.search(r"\w", name):
                yield from map(Path, glob.glob(os.path.join(glob.escape(str(base)), name)))
            elif is_shell and "/" in name.strip("/"):  # a checkpoint's name without its endings
                yield from map(Path, glob.glob(glob.escape(str(base / name)) + ".*"))
    if is_shell:
        yield from (Path(found).absolute() for found in map(shutil.which, names) if found)


def _is_beside_the_point(path: Path, here: Path) -> bool:
    """Devices, and folders that hold everything: the working folder, those above it, /tmp, ~."""
    if path.parts[1:2] in (("dev",), ("proc",), ("sys",)):
        return True
    broad = path in (here, Path.home()) or path in here.parents or str(path) in _SHARED_FOLDERS
    return (broad or path.parent == Path("/usr")) and path.is_dir()


def _script(path: Path) -> str | None:
    """The text of a script or a config, which may name further files."""
    if str(path.parent) in _SYSTEM_PROGRAMS or path.parent.name == "shims":
        return None
    try:
        if not path.is_file() or path.stat().st_size > _HASHED_BYTES:
            return None
        content = path.read_bytes()
    except OSError:
        return None
    if path.suffix in _SCRIPTS | _CONFIGS or content.startswith(b"#!"):
        return content.decode(errors="ignore").replace("\0", " ")
    return None


def _stamp(path: Path, output: Path | None) -> str:
    try:
        if path.is_dir():
            return _digest(os.fsencode("\n".join(_listing(path, output))))
        small = path.stat().st_size <= _HASHED_BYTES
        stamp = _digest(path.read_bytes()) if small else _metadata(path)
        if path.parent.name in ("bin", "Scripts"):
            stamp += _installed_packages(path.parent.parent)
    except OSError as error:
        return f"unreadable: {error.errno}"
    return stamp


def _listing(folder: Path, output: Path | None) -> list[str]:
    entries: list[str] = []
    visited = set()
    for parent, folders, files in os.walk(folder, followlinks=True):
        real = os.path.realpath(parent)
        if real in visited:
            folders.clear()
            continue
        if "pyvenv.cfg" in files or "conda-meta" in folders:
            entries.append(_installed_packages(Path(parent)))
            folders.clear()
        visited.add(real)
        folders[:] = sorted(set(folders) - {"__pycache__", ".git"})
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


def _installed_packages(prefix: Path) -> str:
    """The names and versions in the Python environment that a program belongs to."""
    patterns = ("lib/python*/site-packages/*.dist-info", "Lib/site-packages/*.dist-info")
    names = sorted(found.name for pattern in patterns for found in prefix.glob(pattern))
    return _digest(os.fsencode(" ".join(names)))


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
