"""Any number of distinct TER pairs, made from the WMT22 German-English outputs."""

import random
from collections.abc import Iterable, Iterator
from itertools import count, islice
from pathlib import Path
from string import ascii_lowercase

Pair = tuple[str, str]


def _documents(data: Path) -> list[list[Pair]]:
    """Each system's output beside each reference."""

    def read(pattern: str) -> list[list[str]]:
        paths = sorted((data / "wmt22/de-en").glob(pattern))
        return [path.read_text("utf-8").removesuffix("\n").split("\n") for path in paths]

    return [list(zip(hyp, ref, strict=True)) for hyp in read("hyp.*") for ref in read("ref*")]


def _with_typos(pairs: Iterable[Pair]) -> Iterator[Pair]:
    """The pairs without end, each time round with another misspelt word in the hypothesis."""
    distinct = [(hyp.split(), ref) for hyp, ref in dict.fromkeys(pairs)]
    for turn in count():
        letters = "".join(ascii_lowercase[turn // 26**place % 26] for place in range(3))
        for words, ref in distinct:
            at = turn % len(words)
            yield " ".join([*words[:at], letters + words[at], *words[at + 1 :]]), ref


def sentences(data: Path) -> Iterator[Pair]:
    return _with_typos(pair for document in _documents(data) for pair in document)


def paragraphs(data: Path) -> Iterator[Pair]:
    """Runs of neighbouring sentences with 50 to 200 reference words."""
    generator = random.Random(1)
    pairs = []
    for document in _documents(data):
        for start in range(len(document)):
            wanted = generator.randint(50, 200)
            hyps, refs, words = [], [], 0
            for hyp, ref in document[start:]:
                if words + len(ref.split()) > wanted:
                    break
                hyps.append(hyp)
                refs.append(ref)
                words += len(ref.split())
            if words >= 50:
                pairs.append((" ".join(hyps), " ".join(refs)))
    generator.shuffle(pairs)
    return _with_typos(pairs)


def write(pairs: Iterable[Pair], size: int, stem: Path, step: int = 1) -> list[str]:
    """Write every `step`-th of the first `size` pairs, and return the two files' names."""
    names = [f"{stem}.hyp", f"{stem}.ref"]
    with (
        open(names[0], "w", encoding="utf-8") as hyps,
        open(names[1], "w", encoding="utf-8") as refs,
    ):
        for hyp, ref in islice(pairs, 0, size, step):
            hyps.write(hyp + "\n")
            refs.write(ref + "\n")
    return names
