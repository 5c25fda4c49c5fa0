"""List what the newest noise version shields in a text, and version 1 does not.

python scripts/new_shields.py LANG FILE

A word or a mark counts as shielded if the types that edit all they can leave it alone.
"""

import sys
from collections.abc import Iterator, Sequence

from fastnoise import Noiser
from fastnoise.corpus.io.lines import read_lines
from fastnoise.noise.languages import load_language


def new_shields(lang: str, lines: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Yield each newly shielded word or mark, with the text around it."""
    for name in ["remove-punctuation", *["uppercase"] * load_language(lang).cased]:
        old, new = Noiser(lang, name, noise_version=1), Noiser(lang, name)
        for line in lines:
            edits = new.edits(line, 0)
            edited = {at for e in edits for at in range(e.offset, e.offset + len(e.before))}
            for edit in old.edits(line, 0):
                start, stop = edit.offset, edit.offset + len(edit.before)
                if any(not line[at].isspace() for at in set(range(start, stop)) - edited):
                    yield edit.before, line[max(0, start - 15) : stop + 15]


if __name__ == "__main__":
    text = read_lines(sys.argv[2])
    shields = list(new_shields(sys.argv[1], text))
    print(*(f"{shielded}\t{around}" for shielded, around in shields), sep="\n")
    tokens = sum(len(line.split()) for line in text)
    print(f"{len(shields):,} in {tokens:,} tokens: {len(shields) / tokens:.3%}", file=sys.stderr)
