"""Small test sets and systems that the tests of evaluation and reports share."""

import csv
import re
import shlex
import sys

from fastnoise import Noiser
from fastnoise.evaluate import NoisySets
from support import EXAMPLES

SOURCE = (EXAMPLES / "corpus.lv").read_text("utf-8").splitlines()
TARGET = (EXAMPLES / "corpus.en").read_text("utf-8").splitlines()
PYTHON = shlex.quote(sys.executable)
AWKWARD = ["<script>alert(1)</script>", "=1+1", "a_b & 5%", "[x](y) | *z* `c` \\d {e} $f$ #~^"]

_PLAIN = str.maketrans("āčēģīķļņšūžĀČĒĢĪĶĻŅŠŪŽ", "acegiklnsuzACEGIKLNSUZ")


def copy(lines):
    return lines


def without_diacritics(lines):
    return [line.translate(_PLAIN) for line in lines]


def small_sets(source=SOURCE, types="latinize,permute-letters", variants=3, **options):
    return NoisySets(source, Noiser("lv", types), variants=variants, **options)


def real_sets(clean, noisy):
    return NoisySets(clean, None, real={"real": noisy})


MESSAGES = (EXAMPLES / "support/text.en").read_text("utf-8").splitlines()


def backwards(line):
    """A made-up language: each word is spelt backwards, and the line starts with a capital."""
    return re.sub(r"[^\W\d]+", lambda word: word[0][::-1], line).capitalize()


def read_csv(path):
    with open(path, encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))
