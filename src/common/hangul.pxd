"""Korean syllables, and the keys that type them on the standard two-set keyboard (KS X 5002).

    밥을  ->  ㅂ ㅏ ㅂ ㅇ ㅡ ㄹ        ㅂ ㅏ ㅂ ㅡ ㄹ  ->  바블

A key is a compatibility jamo. Unicode's chapter 3.12 has the arithmetic of the syllables.
"""

from libc.stddef cimport wchar_t
from libc.stdint cimport uint8_t, uint32_t

from common.chars cimport Char, decode


cdef extern from "common/hangul.h" nogil:
    const wchar_t* INITIALS
    const wchar_t* FINALS
    const wchar_t* PAIRS

cdef enum:
    FIRST_SYLLABLE = 0xAC00
    FIRST_VOWEL = 0x314F
    CONSONANTS = 19
    VOWELS = 21
    ENDINGS = 28  # the finals, and none
    MOST_KEYS = 5  # of a syllable
    DECOMPOSED_INITIAL = 0x1100
    DECOMPOSED_VOWEL = 0x1161
    DECOMPOSED_FINAL = 0x11A8


cdef inline bint is_among(uint32_t code, uint32_t first, uint32_t count) noexcept nogil:
    return code - first < count


cdef inline bint is_syllable(uint32_t code) noexcept nogil:
    return is_among(code, FIRST_SYLLABLE, CONSONANTS * VOWELS * ENDINGS)


cdef inline uint32_t syllable_of(uint32_t initial, uint32_t vowel) noexcept nogil:
    return FIRST_SYLLABLE + (initial * VOWELS + vowel) * ENDINGS


cdef inline Char decode_syllable(const uint8_t* at) noexcept nogil:
    """Decode a character, or the two or three of a decomposed syllable. More text must follow."""
    cdef Char one = decode(at)
    if not is_among(one.code, DECOMPOSED_INITIAL, CONSONANTS):
        return one
    cdef uint32_t code = decode(at + 3).code
    if not is_among(code, DECOMPOSED_VOWEL, VOWELS):
        return one
    one = Char(syllable_of(one.code - DECOMPOSED_INITIAL, code - DECOMPOSED_VOWEL), 6)
    code = decode(at + 6).code
    if is_among(code, DECOMPOSED_FINAL, ENDINGS - 1):
        return Char(one.code + 1 + code - DECOMPOSED_FINAL, 9)
    return one


cdef inline uint32_t* write_jamo(uint32_t jamo, uint32_t* keys) noexcept nogil:
    cdef const wchar_t* pair = PAIRS
    while pair[0]:
        if pair[0] == jamo:
            keys[0], keys[1] = pair[1], pair[2]
            return keys + 2
        pair += 3
    keys[0] = jamo
    return keys + 1


cdef inline uint32_t write_keys(uint32_t code, uint32_t* keys) noexcept nogil:
    """Write the keys of a syllable, or any other character as it is, and return their number."""
    if not is_syllable(code):
        keys[0] = code
        return 1
    code -= FIRST_SYLLABLE
    keys[0] = INITIALS[code // ENDINGS // VOWELS]
    cdef uint32_t* end = write_jamo(FIRST_VOWEL + code // ENDINGS % VOWELS, keys + 1)
    if code % ENDINGS:
        end = write_jamo(FINALS[code % ENDINGS - 1], end)
    return end - keys


cdef inline uint32_t number_in(const wchar_t* jamos, uint32_t key) noexcept nogil:
    """Return the position of `key` in `jamos`, from 1, or 0 if it is not there."""
    cdef uint32_t i = 0
    while jamos[i] and jamos[i] != key:
        i += 1
    return i + 1 if jamos[i] else 0


cdef inline bint opens_syllable(const uint32_t* keys) noexcept nogil:
    return number_in(INITIALS, keys[0]) and is_among(keys[1], FIRST_VOWEL, VOWELS)


cdef inline Char type_jamo(const uint32_t* keys) noexcept nogil:
    cdef const wchar_t* pair = PAIRS
    while pair[0]:
        if pair[1] == keys[0] and pair[2] == keys[1] and not opens_syllable(keys + 1):
            return Char(pair[0], 2)
        pair += 3
    return Char(keys[0], 1)


cdef inline Char type_character(const uint32_t* keys) noexcept nogil:
    """Return what an input method makes of the next keys, and how many it takes.

    `keys` must end in a sentinel that is not a jamo.
    """
    if not opens_syllable(keys):
        return type_jamo(keys)
    cdef Char vowel = type_jamo(keys + 1)
    cdef uint32_t code = syllable_of(number_in(INITIALS, keys[0]) - 1, vowel.code - FIRST_VOWEL)
    cdef uint32_t size = 1 + vowel.size
    if opens_syllable(keys + size):
        return Char(code, size)
    cdef Char final = type_jamo(keys + size)
    cdef uint32_t ending = number_in(FINALS, final.code)
    return Char(code + ending, size + final.size if ending else size)
