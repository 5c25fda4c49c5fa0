"""Fuzz the lexicon's reader, its counter and its index, with atheris. fuzz/run.sh starts it."""

import sys
from contextlib import suppress

import atheris

from fastnoise import Lexicon, Noiser
from fastnoise._core.lexicon import BadLine, WordSums, WordTable
from fastnoise.noise.languages import load_language
from noise_cases import PIECES, apply_edits

LANGUAGES = [load_language("lv"), load_language("tr")]
TEXTS = [*PIECES, *"\n" * 30, "\t", " 12\n", "9" * 18, "a" * 31, "ā" * 31, "I", "İ", "Σ"]


def ranked(table: WordTable) -> bytes:
    sums = WordSums()
    for part in table.deal(3):
        sums.add(part)
    return sums.ranked(0)


@atheris.instrument_func
def check(data: bytes) -> None:
    if not data:
        return
    flags, text = data[0], data[1:] + b"\n"
    language = LANGUAGES[flags & 1]
    if flags & 2:  # random bytes would seldom form these pieces
        text = "".join(TEXTS[byte % len(TEXTS)] for byte in text).encode() + b"\n"
    table = WordTable(language.upper)
    if flags & 4:
        table.add_text(text, flags >> 6, flags >> 4 & 3, True)
    else:
        with suppress(BadLine):
            table.add_entries(text)
    if not (entries := ranked(table)):
        return

    # What is written must be read back as the same words.
    again = WordTable(language.upper)
    again.add_entries(entries)
    assert ranked(again) == entries

    words = entries.decode().split()[::2]
    noiser = Noiser(language, "sample-substitute", lexicon=Lexicon(words, language), rate=1)
    line = text.decode(errors="ignore")
    assert apply_edits(line, noiser.edits(line, column=0)) == noiser(line, column=0)


if __name__ == "__main__":
    atheris.Setup(sys.argv, check)
    atheris.Fuzz()
