"""Small files as lists of strings."""

from collections.abc import Iterable

from fastnoise.corpus.io.blocks import NOT_UTF8, read_blocks
from fastnoise.corpus.io.output import write_text
from fastnoise.corpus.io.source import Path, Source
from fastnoise.errors import DataError


def read_lines(path: Path, *, verbatim: bool = False) -> list[str]:
    """Return a file's lines without the byte-order mark and the line ends."""
    source = Source(path, verbatim=verbatim)
    blocks = read_blocks([source])
    return [line for it in blocks for line in decode_lines(it.parts[0], source.name, it.first_line)]


def decode_lines(data: memoryview, name: str, first_line: int) -> list[str]:
    try:
        return str(data, "utf-8").replace("\r\n", "\n").split("\n")[:-1]
    except UnicodeDecodeError as error:
        line = first_line + error.object.count(b"\n", 0, error.start) + 1
        raise DataError(NOT_UTF8, name, line) from None


def write_lines(path: Path, lines: Iterable[str], inputs: Iterable[Path] = ()) -> None:
    """Write a file atomically, with LF after every line."""
    write_text(path, "".join(f"{line}\n" for line in lines), inputs)
