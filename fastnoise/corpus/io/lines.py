"""Small files as lists of strings."""

from collections.abc import Iterable

from fastnoise.corpus.io.blocks import NOT_UTF8, read_blocks
from fastnoise.corpus.io.output import write_text
from fastnoise.corpus.io.source import Path, Source
from fastnoise.errors import DataError


def read_lines(path: Path, *, verbatim: bool = False) -> list[str]:
    """Return a file's lines without the byte-order mark and the line ends."""
    source = Source(path, verbatim=verbatim)
    lines: list[str] = []
    for block in read_blocks([source]):
        try:
            text = str(block.parts[0], "utf-8")
        except UnicodeDecodeError as error:
            line = block.first_line + error.object.count(b"\n", 0, error.start) + 1
            raise DataError(NOT_UTF8, source.name, line) from None
        lines += text.replace("\r\n", "\n").split("\n")[:-1]
    return lines


def write_lines(path: Path, lines: Iterable[str], inputs: Iterable[Path] = ()) -> None:
    """Write a file whole or not at all, with LF after every line."""
    write_text(path, "".join(f"{line}\n" for line in lines), inputs)
