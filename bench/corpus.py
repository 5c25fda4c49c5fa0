"""A Latvian-English corpus of any size: python -m bench.corpus DATA PAIRS STEM

Each pair takes the capitals, punctuation and length of a real news pair, and new words and numbers
drawn at random. So no line repeats, and the words have Zipf frequencies. Past the real words come
made-up ones, a real stem with a real ending, so the vocabulary grows as in a real corpus: about
800,000 source words in 2M pairs. The sides are not translations of each other.

Russian and Turkish text is made in the same way.
"""

import argparse
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from concurrent.futures import ProcessPoolExecutor
from enum import IntEnum
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

SIDES = ("lv", "en")
_LATVIAN = "[a-zāčēģīķļņšūž]+"


class Sources(NamedTuple):
    """The files that a language's lines and words come from, and what its words look like."""

    news: tuple[str, ...]
    prose: tuple[str, ...]
    rare: tuple[str, ...]
    word: str


_SOURCES = {
    "lv": Sources(
        ("wmt-dev/newsdev2017.lv-en.lv", "ntrex/ntrex.lv"),
        ("ud/text.lv",),
        ("word-counts/lv_full.txt",),
        _LATVIAN,
    ),
    "en": Sources(
        ("wmt-dev/newsdev2017.lv-en.en", "ntrex/ntrex.en"),
        ("wmt-dev/*.en", "wmt22/de-en/ref*"),
        ("lv-en-software/train.en",),
        _LATVIAN,
    ),
    "ru": Sources(("ntrex/ntrex.ru",), ("real-noise/*.clean.ru",), (), "[а-яё]+"),
    "tr": Sources(("ntrex/ntrex.tr",), ("real-noise/*.clean.tr",), (), "[a-zçğıöşü]+"),
}
_LINK = (" https://www.", "x", ".lv/", "x", "/", "1")
_LINK_EVERY = 100
_FEWEST_WORDS = 7
"""In a line, so that chance repeats none."""
_BEND, _TAIL = 25_000, 1.75
"""A word's frequency falls as 1 / rank up to this rank, and by this power after it."""
_OFFSET = 2.7
_NUMBERS = 3000
_WIDTH = 32
"""The bytes of a piece of text, with room for a space after it."""
_CHUNK = 2000

Integers = NDArray[np.int64]


class Kind(IntEnum):
    KEPT = 0
    NUMBER = 1
    WORD = 2
    CAPITALISED = 3


def _read(data: Path, patterns: Iterable[str]) -> list[str]:
    lines = []
    for pattern in patterns:
        if not (texts := [path.read_text("utf-8") for path in sorted(data.glob(pattern))]):
            raise SystemExit(f"{data} has no {pattern}; see docs/architecture.md for the corpora")
        lines += [" ".join(line.split()) for it in texts for line in it.rstrip("\n").split("\n")]
    return lines


def _count_words(lines: list[str], form: str) -> Counter[str]:
    words = re.findall(r"[^\W\d_]+", " ".join(lines).replace("İ", "i").lower())
    usable = re.compile(form).fullmatch
    return Counter(word for word in words if usable(word) and len(word.encode()) < _WIDTH - 10)


def _capitals() -> NDArray[np.uint16]:
    """Map the first two bytes of a word to those of its capital, where the size stays."""
    table = np.arange(1 << 16, dtype="<u2")
    for letter in map(chr, range(0x800)):
        small, capital = letter.encode(), letter.upper().encode()
        if len(small) == len(capital) == 1:
            table[small[0] :: 256] -= small[0] - capital[0]
        elif len(small) == len(capital):
            table[int.from_bytes(small, "little")] = int.from_bytes(capital, "little")
    return table


def _kind(piece: str) -> Kind:
    if piece.isdigit():
        return Kind.NUMBER
    if piece.isalpha() and piece.islower():
        return Kind.WORD
    return Kind.CAPITALISED if piece.isalpha() and piece.istitle() else Kind.KEPT


def _pattern(line: str, link: bool) -> list[tuple[Kind, str, bool]]:
    """The pieces of a line, each with whether a space follows."""
    found = re.findall(r"([^\W\d_]+|\d+|\S)( ?)", line)
    found += [(piece, "") for piece in (_LINK if link else ())]
    return [(_kind(piece), piece, bool(space)) for piece, space in [*found, ("\n", "")]]


def _ranks(draws: NDArray[np.float64]) -> Integers:
    """Turn even draws into Zipf ranks, by the inverse of their distribution."""
    head = np.log(_BEND / _OFFSET)
    mass = draws * (head + 1 / (_TAIL - 1))
    ranks = _OFFSET * np.exp(mass)
    far = np.flatnonzero(mass > head)
    ranks[far] = _BEND * (1 - (mass[far] - head) * (_TAIL - 1) + 1e-9) ** (1 / (1 - _TAIL))
    return np.asarray(ranks - _OFFSET, np.int64)


class Side:
    """Writes the lines of one language."""

    def __init__(self, data: Path, side: str, lines: list[str]) -> None:
        _, prose, rare, form = _SOURCES[side]
        ranked = [
            word for word, _ in _count_words(lines * 3 + _read(data, prose), form).most_common()
        ]
        words = list(dict.fromkeys([*ranked, *_count_words(_read(data, rare), form)]))
        endings = Counter(word[-size:] for word in words for size in (1, 2, 3, 4))
        stems = dict.fromkeys(word[:-2] for word in words if len(word) > 5)
        self._stems = np.array([stem.encode() for stem in stems])
        self._endings = np.array([ending.encode() for ending, _ in endings.most_common()])
        self._real, self._capitals = len(words), _capitals()

        patterns = [_pattern(line, i % _LINK_EVERY == 0) for i, line in enumerate(lines)]
        pieces = [piece for pattern in patterns for piece in pattern]
        kept = sorted({text for kind, text, _ in pieces if kind == Kind.KEPT})
        texts = [text.encode() for text in (*words, *map(str, range(_NUMBERS)), *kept)]
        numbers = {text: i for i, text in enumerate(kept, len(words) + _NUMBERS)}
        self._texts = np.array([text.ljust(_WIDTH) for text in texts], f"S{_WIDTH}")
        self._sizes = np.array([len(text) for text in texts], np.uint8)
        self._lengths = np.array([len(pattern) for pattern in patterns])
        self._starts = np.cumsum(self._lengths) - self._lengths
        self._kinds = np.array([kind for kind, _, _ in pieces], np.uint8)
        self._kept = np.array([numbers.get(text, 0) for _, text, _ in pieces])
        self._spaces = np.array([space for _, _, space in pieces], np.uint8)

    def lines(self, patterns: Integers, chance: np.random.Generator) -> bytes:
        lengths = self._lengths[patterns]
        places = np.repeat(self._starts[patterns] - np.cumsum(lengths) + lengths, lengths)
        places += np.arange(len(places))
        kinds, ranks = self._kinds[places], _ranks(chance.random(len(places)))
        chosen = np.where(kinds == Kind.KEPT.value, self._kept[places], ranks)
        numbers = np.flatnonzero(kinds == Kind.NUMBER.value)
        chosen[numbers] = self._real + ranks[numbers] % _NUMBERS
        texts, sizes = self._texts.take(chosen, mode="clip"), self._sizes.take(chosen, mode="clip")

        new = np.flatnonzero((kinds >= Kind.WORD.value) & (ranks >= self._real))
        ending, stem = np.divmod(ranks[new] - self._real, len(self._stems))
        made = np.strings.add(self._stems[stem], self._endings.take(ending, mode="wrap"))
        texts[new], sizes[new] = np.strings.add(made, b" "), np.strings.str_len(made)

        sizes += self._spaces[places]
        stops = np.cumsum(sizes, dtype=np.int64)
        starts = stops - sizes
        out = np.empty(stops[-1] + _WIDTH, np.uint8)
        # Each piece is written at its full width, and the next covers what is too much.
        np.ndarray(stops[-1], texts.dtype, out, strides=(1,))[starts] = texts
        first = starts[kinds == Kind.CAPITALISED.value]
        pairs = np.ndarray(stops[-1], "<u2", out, strides=(1,))
        pairs[first] = self._capitals[pairs[first]]
        return out[: stops[-1]].tobytes()


def _write_side(
    data: Path, pairs: int, seed: int, sides: Sequence[str], number: int, path: Path
) -> None:
    news = [_read(data, _SOURCES[side].news) for side in sides]
    long = [
        pair[number]
        for pair in zip(*news, strict=True)
        if all(sum(map(str.islower, line.split())) >= _FEWEST_WORDS for line in pair)
    ]
    side = Side(data, sides[number], long)
    with path.open("wb") as file:
        for start in range(0, pairs, _CHUNK):
            chance = np.random.default_rng([seed, start])
            patterns = chance.integers(len(long), size=_CHUNK)[: pairs - start]
            file.write(side.lines(patterns, chance.spawn(len(sides))[number]))


def write(
    data: Path, pairs: int, stem: Path, seed: int = 1, sides: Sequence[str] = SIDES
) -> list[Path]:
    """Write STEM.lv and STEM.en, and return their names. A larger corpus begins with a smaller."""
    paths = [Path(f"{stem}.{side}") for side in sides]
    with ProcessPoolExecutor(len(sides)) as pool:
        list(pool.map(partial(_write_side, data, pairs, seed, sides), range(len(sides)), paths))
    return paths


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("pairs", type=int)
    parser.add_argument("stem", type=Path)
    parser.add_argument("--seed", type=int, default=1)
    given = parser.parse_args()
    write(given.data, given.pairs, given.stem, given.seed)


if __name__ == "__main__":
    main()
