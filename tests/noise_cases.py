"""Model-written text and slow, obvious helpers for the tests of noise."""

import tempfile
from dataclasses import replace
from functools import cache
from pathlib import Path

import regex
from hypothesis import strategies as st

from fastnoise import Lexicon, Noiser
from fastnoise._core.noise import TYPES, use_path
from fastnoise.augment.loop import Copies, write_noise
from fastnoise.corpus import Options, open_corpus
from fastnoise.corpus.base import Pace, Part
from fastnoise.corpus.io.output import open_outputs
from fastnoise.noise.languages import load_language
from fastnoise.noise.languages.respellings import Respelling

SENTENCE = "Balta jūra, zaļa zeme."
LETTER_TYPES = TYPES[:6]
WORDS = "balta balts baltā jūra jūras zaļa zaļš zeme zemi zemes labi laba ejam ejat mājās mājas"
LEXICON = Lexicon([*WORDS.split(), "밥을", "밤을", "पानी", "पान"])
_ROWS = [("_b", ""), ("e_", "i"), ("mm", "m"), ("ā", "aa"), ("ļ", "lj"), ("ी", "ि"), ("漢", "汉")]
_RESPELLINGS = tuple(Respelling(*row, 0.5) for row in _ROWS)
EVERY_TYPE = replace(
    load_language("lv"), opening="(,«", sound_alikes=_RESPELLINGS, transliteration=_RESPELLINGS
)
"""Latvian, with made-up data for the types that it lacks."""
_LACKING = ("remove-opening-punctuation", "sound-alike", "transliterate")

_SPACED = """Balta ZEME Šodien ROŽ ķēniņš ma\u0304ja\u0304s mamma Ceļš ΟΔΟΣ İz straße
पानी 밥을 ㅋ ផ្ទះ [A] [b] [/b] <code> </code> *| |* -$
किताबें 漢字 👩‍👩‍👧 https://a.example/Ceļš?q=1 www.a.lv a@b.lv @name <b> </b> <2lv> >>lv<< __lv__
{name} { } < > %1$s %s $x &amp; &quot; &apos; &#91; @-@ 19.99 -5 mp3 ٣٤
., . , ! ? - – ' " ( ) … « » / \\ _ % & ; :"""
PIECES = [
    *WORDS.split(),
    *_SPACED.split(),
    *" " * 24,
    *"\u00a0\u2028\u0085\u200b\ufeff\u0301\u0304\u0327\r\x00\x0b",
]
_piece = st.sampled_from(PIECES) | st.characters(codec="utf-8", exclude_characters="\t\n")
sentences = st.lists(_piece | st.sampled_from(PIECES), max_size=40).map("".join)
doses = st.sampled_from(
    [
        {},
        {},
        {"edits_per_line": 4},
        {"rate": 0.5},
        {"prob": 0.5},
        {"rate": 1, "protect": "a.|^."},
        {"terms": ("zeme", "balta jūra", "漢", ". ,")},
    ]
)


@cache
def noiser(types="extended", lang="lv", **settings):
    return Noiser(EVERY_TYPE if types in _LACKING else lang, types, lexicon=LEXICON, **settings)


@st.composite
def noisers(draw):
    dose = draw(doses)
    types = "extended" if "rate" in dose else draw(st.sampled_from(["extended", *TYPES]))
    return noiser(types, tokenized=draw(st.booleans()), protection=draw(st.booleans()), **dose)


def outcomes(types, text, draws=400, **settings):
    return set(noiser(types, **settings).batch([text] * draws))


def apply_edits(text, edits):
    pieces, done = [], 0
    for edit in edits:
        assert edit.offset >= done
        assert text[edit.offset : edit.offset + len(edit.before)] == edit.before
        assert edit.before != edit.after
        pieces += [text[done : edit.offset], edit.after]
        done = edit.offset + len(edit.before)
    return "".join([*pieces, text[done:]])


def letters(text):
    return regex.findall(r"\p{L}\p{M}*|.", text, regex.DOTALL)


def one_edit_apart(a, b):
    """Whether one insertion, deletion, replacement or swap turns a sequence into the other."""
    a, b = list(a), list(b)
    while a and b and a[0] == b[0]:
        del a[0], b[0]
    while a and b and a[-1] == b[-1]:
        del a[-1], b[-1]
    return max(len(a), len(b)) == 1 or (len(a) == 2 and a == b[::-1])


def on_lesser_paths(work):
    """What `work` returns on the plain path, and with AVX2 alone."""
    try:
        return [(use_path(path), work())[1] for path in (0, 1)]
    finally:
        use_path(2)


def run_blocks(
    noiser, *inputs, block_size=512, workers=1, outputs=None, clean=False, copies=1, **options
):
    """Noise bytes in blocks of any size. Return each output, then the edit log, then the counts."""
    with tempfile.TemporaryDirectory() as folder:
        sources = [Path(folder, f"in{side}") for side in range(len(inputs))]
        for source, data in zip(sources, inputs, strict=True):
            source.write_bytes(data)
        paths = [Path(folder, f"out{side}") for side in range((outputs or len(inputs)) + 1)]
        corpus = open_corpus(sources, Options(**options))
        corpus.check_outputs(paths[:-1])
        batches = corpus.read(Part(corpus.groups[0]), Pace(block_size, None, 1))
        with open_outputs(paths) as (*files, log):
            counts = write_noise(
                noiser, corpus, batches, Copies(clean, copies), files, log, workers
            )
        return *(path.read_bytes() for path in paths), counts
