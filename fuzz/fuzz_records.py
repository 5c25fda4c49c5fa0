"""Fuzz the readers of JSON Lines and CSV, with atheris. fuzz/run.sh starts it."""

import csv
import json
import sys
import tempfile
import warnings
from pathlib import Path

import atheris

from fastnoise import FastnoiseError, Noiser
from fastnoise.augment import noise_file

NOISER = Noiser("lv", "extended,sample-substitute=0", edits_per_line=3)
SIGNS = [*'"\\,;:{}[]=1 \t\r\n', '""', "\\n", "\\ud83d", "\\ude00", "\\u0101", "null", "zaļa"]
SHAPES = {
    "jsonl": (b'{"text":"a"}\n', b'{"text":"', b'","id":1}\n'),
    "csv": (b"text,id\n", b'"', b'",1\n'),
}


def others(path: Path) -> list[object]:
    """All but the text of each record, as Python reads it."""
    with path.open(encoding="utf-8", newline="" if path.suffix == ".csv" else "\n") as file:
        if path.suffix == ".csv":
            return [row[1:] for row in csv.reader(file) if row]
        return [json.loads(line) | {"text": ""} for line in file if line.strip()]


@atheris.instrument_func
def check(data: bytes) -> None:
    if not data:
        return
    flags, text = data[0], data[1:]
    if flags & 2:  # random bytes would seldom form these pieces
        text = "".join(SIGNS[byte % len(SIGNS)] for byte in text).encode()
    suffix = "csv" if flags & 1 else "jsonl"
    head, opening, closing = SHAPES[suffix]
    clean, noisy = Path(FOLDER.name, f"in.{suffix}"), Path(FOLDER.name, f"out.{suffix}")
    clean.write_bytes(head + (opening + text + closing if flags & 12 else text))
    try:
        noise_file(NOISER, clean, noisy, field="text", workers=1)
    except FastnoiseError:
        return
    # To Python's csv a lone CR ends a row. Here it is text, as in every format.
    assert b"\r" in text.replace(b"\r\n", b"") or others(noisy) == others(clean)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    FOLDER = tempfile.TemporaryDirectory()
    atheris.Setup(sys.argv, check)
    atheris.Fuzz()
