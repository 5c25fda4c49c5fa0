"""Independent judges of text in other scripts: HarfBuzz's shaper, and libhangul's input method."""

import ctypes
import ctypes.util
import unicodedata
from functools import cache
from pathlib import Path

from fastnoise import Noiser
from support import need, require

_ROWS = (Path(__file__).parent / "noise/languages/sentences.tsv").read_text("utf-8").splitlines()
SENTENCES = dict(row.split("\t") for row in _ROWS[1:])
DOTTED_CIRCLE = 0x25CC


def outcomes(lang, types, text, draws=2000, **settings):
    return set(Noiser(lang, types, **settings).batch([text] * draws))


@cache
def _font():
    """A font in which each character is its own glyph."""
    harfbuzz = need("uharfbuzz")
    font, functions = harfbuzz.Font(harfbuzz.Face(b"")), harfbuzz.FontFuncs()
    functions.set_nominal_glyph_func(lambda font, code, data: code)
    font.funcs = functions
    return font


def dotted_circles(text):
    """Count the signs that a shaper finds in a place where they cannot stand."""
    harfbuzz = need("uharfbuzz")
    buffer = harfbuzz.Buffer()
    buffer.add_str(text)
    buffer.guess_segment_properties()
    buffer.flags = harfbuzz.BufferFlags.BOT | harfbuzz.BufferFlags.EOT
    harfbuzz.shape(_font(), buffer)
    return sum(glyph.codepoint == DOTTED_CIRCLE for glyph in buffer.glyph_infos)


def scripts_of(text):
    return {unicodedata.name(each).split()[0] for each in text if each.isalpha()}


@cache
def _input_method():
    path = ctypes.util.find_library("hangul")
    require(path, "libhangul is not installed")
    library = ctypes.CDLL(path)
    library.hangul_ic_new.restype = ctypes.c_void_p
    library.hangul_ic_flush.restype = ctypes.c_wchar_p
    library.hangul_ic_get_commit_string.restype = ctypes.c_wchar_p
    return library, ctypes.c_void_p(library.hangul_ic_new(b"2"))


def type_korean(keys):
    """Return what the two-set keyboard types for keys that are named as on US QWERTY."""
    library, context = _input_method()
    text = ""
    for key in keys:
        library.hangul_ic_process(context, ord(key))
        text += library.hangul_ic_get_commit_string(context)
    return text + library.hangul_ic_flush(context)
