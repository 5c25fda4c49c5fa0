"""Real text for the noise benchmarks, repeated to any length. fastnoise caches nothing."""

from itertools import cycle, islice
from pathlib import Path

from fastnoise import Lexicon
from fastnoise.corpus.lines import read_lines

LEXICON_WORDS = 100_000


def news(data: Path) -> list[str]:
    """4,000 Latvian sentences."""
    return read_lines(data / "wmt-dev/newsdev2017.lv-en.lv") + read_lines(data / "ntrex/ntrex.lv")


def lexicon(data: Path) -> Lexicon:
    words = (line.split()[0] for line in read_lines(data / "word-counts/lv_full.txt"))
    return Lexicon(islice(filter(str.isalpha, words), LEXICON_WORDS))


def write(lines: list[str], size: int, path: Path) -> Path:
    with path.open("wb") as file:
        file.writelines(islice(cycle([f"{line}\n".encode() for line in lines]), size))
    return path


def prepare(data: Path, size: int, folder: Path) -> tuple[Path, Path]:
    """Write a corpus of `size` lines, and the lexicon."""
    lexicon(data).save(folder / "lexicon")
    return write(news(data), size, folder / "corpus"), folder / "lexicon"
