"""Fuzz the noise scanner and every type behind it, with atheris. fuzz/run.sh starts it.

The first three bytes choose the settings, and the rest is a block of lines.
"""

import sys

import atheris

from fastnoise._core.noise import TYPES, use_path
from fastnoise.augment.loop import noise_batch
from fastnoise.corpus import Options, open_corpus
from fastnoise.corpus.io.blocks import Block
from noise_cases import PIECES, apply_edits, noiser

MIXES = [
    *({"types": name} for name in TYPES),
    {"types": "robust"},
    {"always": "uppercase,lowercase,latinize,remove-punctuation", "edits_per_line": 2},
    {"rate": 0.6},
    {"edits_per_line": 5},
    {"edits_per_line": 5, "protect": "a.|^."},
    {"lang": "tr", "types": "uppercase,lowercase,titlecase,latinize,confuse-letters"},
    {"types": "robust", "terms": ("zeme", "balta jūra", "漢", ". ,")},
    *({"lang": lang, "types": "robust", "edits_per_line": 4} for lang in ("es", "hi", "ko", "zh")),
]
ROWS = open_corpus("-", Options(column=0, bad_lines="keep"))
LINKED = open_corpus("-", Options(alignments=3, bad_lines="drop"))
LINKED.layout = LINKED.layout._replace(fields=3)
TEXTS = [*PIECES, "\n", "\t", "\tx y\t0-0 1-1\n", "a" * 29, "ā" * 15]


@atheris.instrument_func
def check(data: bytes) -> None:
    if len(data) < 3:
        return
    mix, flags, index, text = MIXES[data[0] % len(MIXES)], data[1], data[2], data[3:] + b"\n"
    each = noiser(tokenized=bool(flags & 1), protection=not flags & 2, **mix)
    if flags & 4:  # random bytes would seldom form these pieces
        text = "".join(TEXTS[byte % len(TEXTS)] for byte in text).encode() + b"\n"
    block = Block(index, text.count(b"\n"), (memoryview(text),))
    outputs = set()
    for path in range(3):
        use_path(path)
        outputs.add(bytes(noise_batch(each, ROWS.from_block(block), False, range(1)).parts[0]))
    (output,) = outputs
    for at, (row, noisy) in enumerate(zip(text.split(b"\n"), output.split(b"\n"), strict=True)):
        line = row.decode(errors="ignore")
        if line.encode() != row:
            assert noisy == row
            continue
        assert noisy.decode() == apply_edits(line, each.edits(line, index + at, column=0))
        assert noisy.count(b"\t") == row.count(b"\t")
        assert bool(noisy.decode().strip()) == bool(line.strip())

    # What is repaired must pass the check of the links.
    linked = noise_batch(each, LINKED.from_block(block), False, range(1), log=True).parts[0]
    if linked:
        again = LINKED.from_block(Block(0, 0, (linked,)))
        assert not noise_batch(each, again, False, range(1)).counts.bad


if __name__ == "__main__":
    atheris.Setup(sys.argv, check)
    atheris.Fuzz()
