"""The scripts in which one letter takes several keys, and which key may follow which.

These are Korean (hangul.pxd) and the Indic scripts, from Devanagari to Thai, Tibetan, Burmese and
Khmer, where each sign has a key:

    ज़िंदा  ->  ज    ़     ि          ं     द    ा
               consonant, nukta, vowel sign, nasal sign, consonant, vowel sign

Text with a sign in any other place is ill-formed, and is shown with a dotted circle.
"""

from libc.stdint cimport uint8_t, uint32_t

from common.chars cimport (
    COMPOSITIONS, COMPOSITIONS_SIZE, Alphabet, Char, Letter, compose, flags_of, read_letter,
)
from common.hangul cimport decode_syllable, is_among, is_syllable


cdef extern from "common/unicode_tables.h" nogil:
    enum:
        INDIC_CLASSES_SIZE
    const uint8_t* INDIC_CLASSES

cdef enum:
    FIRST_INDIC = 0x900

cdef enum KeyClass:  # in the order of scripts/make_unicode_tables.py
    NOT_INDIC, OTHER_LETTER, CONSONANT, CONSONANT_WITH_NUKTA, VOWEL, OTHER_SIGN, NUKTA, MEDIAL,
    VIRAMA, STACKER, VOWEL_SIGN, TONE, NASAL


cdef inline KeyClass class_of(uint32_t code) noexcept nogil:
    if is_among(code, FIRST_INDIC, INDIC_CLASSES_SIZE):
        return <KeyClass>INDIC_CLASSES[code - FIRST_INDIC]
    return NOT_INDIC


cdef inline bint is_keyed(uint32_t code) noexcept nogil:
    return class_of(code) != NOT_INDIC or is_syllable(code)


cdef inline bint is_keyed_at(const uint8_t* at) noexcept nogil:
    return at[0] >= 0xE0 and is_keyed(decode_syllable(at).code)


cdef inline Letter read_character(
    const Alphabet* alphabet, const uint8_t* data, uint32_t at
) noexcept nogil:
    """As `read_letter`, but an Indic sign is read alone, and a Korean syllable whole."""
    cdef Char one
    if data[at] < 0x80 and data[at + (data[at] != b"\n")] < 0x80:
        return Letter(at, at + 1, data[at], alphabet.flags[data[at]])
    if data[at] >= 0xE0:
        one = decode_syllable(data + at)
        if is_keyed(one.code):
            return Letter(at, at + one.size, one.code, flags_of(alphabet, one.code))
    return read_letter(alphabet, data, at)


cdef inline uint32_t split_nukta(uint32_t code, uint32_t* keys) noexcept nogil:
    """Write a character as NFC has it, and return the size. A lexicon keeps क़ as one character."""
    cdef uint32_t i
    for i in range(COMPOSITIONS_SIZE if class_of(code) == CONSONANT_WITH_NUKTA else 0):
        if COMPOSITIONS[i] & 0xFFFF == code and COMPOSITIONS[i] >> 32 != code - 1:
            keys[0], keys[1] = COMPOSITIONS[i] >> 32, (COMPOSITIONS[i] >> 16) & 0xFFFF
            return 2
    keys[0] = code
    return 1


cdef inline bint may_follow(uint32_t first, uint32_t second) noexcept nogil:
    cdef KeyClass before = class_of(first), after = class_of(second)
    cdef bint on_consonant = before in (CONSONANT, CONSONANT_WITH_NUKTA, NUKTA)
    if before == STACKER:
        return after == CONSONANT
    if after == VOWEL:
        return before != VIRAMA
    if after == NUKTA:  # Devanagari has three such pairs as one character, also in NFC
        return before == CONSONANT and compose(first, second) != first + 1
    if after in (MEDIAL, VIRAMA, STACKER):
        return on_consonant
    if after == VOWEL_SIGN:
        return on_consonant or before == MEDIAL
    if after in (TONE, NASAL):
        return on_consonant or before in (MEDIAL, VOWEL_SIGN) or after == NASAL and before == VOWEL
    return after != OTHER_SIGN
