"""Fuzz the loader of rules files, and the core with what it lets in. fuzz/run.sh starts it.

Each three bytes change one place of a valid file. The rest, after a zero byte, is the text.
"""

import sys
import warnings

import atheris

from fastnoise import FastnoiseError, Noiser, Rules
from fastnoise._core.noise import use_path
from fastnoise.noise.rules_file import parse_document, write_document
from noise_cases import PIECES, SENTENCE, apply_edits
from rule_cases import BUSY

FILE = "\n".join(row for row in write_document(BUSY).splitlines() if not row.startswith("#"))
SIGNS = ["", *"019.-eaĀš ,'\"\\&漢😀\u0301\n[]{}=", "inf", "\\t", "\\u0000", "a" * 39]
DOSES = [{}, {"rate": 0.7}, {"edits_per_line": 3}, {"tokenized": True}]


@atheris.instrument_func
def check(data: bytes) -> None:
    changes, _, text = data.partition(b"\0")
    signs = list(FILE)
    for high, low, sign in zip(changes[0:9:3], changes[1:9:3], changes[2:9:3], strict=False):
        at = (high << 8 | low) % len(signs)
        signs[at] = signs[at] * (sign >> 7) + SIGNS[sign % len(SIGNS)]
    try:
        rules = Rules(parse_document("".join(signs).encode(), "fuzz.toml"))
        noiser = Noiser("lv", rules, **DOSES[len(data) % len(DOSES)])
    except FastnoiseError:
        return
    assert Rules(parse_document(write_document(rules._document).encode(), "again")) == rules
    line = SENTENCE * (len(text) % 2) + "".join(PIECES[byte % len(PIECES)] for byte in text)
    for index in range(4):
        use_path(index % 3)
        noisy = noiser(line, index, column=0)
        use_path(2)
        assert noisy == apply_edits(line, noiser.edits(line, index, column=0))
        assert noisy.count("\t") == line.count("\t")
        assert bool(noisy.strip()) == bool(line.strip())


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    atheris.Setup(sys.argv, check)
    atheris.Fuzz()
