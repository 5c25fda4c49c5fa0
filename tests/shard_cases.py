"""Corpora and commands for the tests of shards and streams."""

import json
import subprocess
import sys
from itertools import cycle, islice

from support import EXAMPLES


def numbered(language, count):
    """The example corpus over and over, with each line's number at its end."""
    lines = cycle((EXAMPLES / f"corpus.{language}").read_text("utf-8").splitlines())
    return [f"{line} {number}" for number, line in enumerate(islice(lines, count))]


def write_corpus(folder, count, end="\n", start="", last=None):
    paths = [folder / "c.lv", folder / "c.en"]
    for path in paths:
        text = start + end.join(numbered(path.suffix[1:], count)) + (end if last is None else last)
        path.write_bytes(text.encode())
    return paths


def start(*args, **popen):
    command = [sys.executable, "-m", "fastnoise", *map(str, args)]
    return subprocess.Popen(command, stderr=subprocess.PIPE, start_new_session=True, **popen)


def shard_files(folder, pattern="shard-*"):
    return sorted(folder.glob(pattern))


def joined(folder, pattern="shard-*"):
    return b"".join(path.read_bytes() for path in shard_files(folder, pattern))


def manifest(folder):
    return json.loads((folder / "manifest.json").read_text("utf-8"))


def error_of(done, status=1):
    """The one line of an error."""
    assert done.returncode == status, done.stderr.decode()
    (line,) = [line for line in done.stderr.decode().splitlines() if line.startswith("Error: ")]
    return line
