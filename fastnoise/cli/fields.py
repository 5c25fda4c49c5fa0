"""Texts that a command reads from one field of a file of records."""

import os
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import click

from fastnoise.cli.options import Decorator


def other_field_option(role: str) -> Decorator:
    text = f"The field of the {role} text in a file of records.  [default: as --field]"
    return click.option(f"--{role}-field", metavar="NAME", help=text)


def text_of(path: str, field: str | None, format: str | None) -> str | list[str]:
    """Return a field's lines, or the path if it is plain text, which may stand beside records."""
    if field is None:
        return path
    from fastnoise.records.corpus import format_of, read_field

    return path if format_of(path, format) == "text" else read_field(path, field, format)


@contextmanager
def as_text_files(
    paths: Sequence[str], fields: Sequence[str | None], format: str | None
) -> Iterator[list[str]]:
    """The same for a corpus of any size, through temporary files."""
    if not any(fields):
        yield list(paths)
        return
    from fastnoise.records.corpus import format_of, iter_field

    with tempfile.TemporaryDirectory() as folder:
        files = list(paths)
        for number, (path, field) in enumerate(zip(paths, fields, strict=True)):
            if field is not None and format_of(path, format) != "text":
                files[number] = os.path.join(folder, f"{number}-{os.path.basename(path)}.txt")
                with open(files[number], "w", encoding="utf-8", newline="\n") as file:
                    for lines in iter_field(path, field, format):
                        file.writelines(f"{line}\n" for line in lines)
        yield files
