"""The fast path for a typical token: letters of one or two bytes, then perhaps one ASCII sign.

Bit i of a mask stands for the letter that starts i bytes into the token.
"""

from libc.stdint cimport uint8_t, uint32_t

from common.bits cimport bits_below, lowest_bit
from common.chars cimport LETTER, Char, Letter, decode_short, two_byte_code
from scan.text cimport GUARDED, LEADS, LETTERS, WINDOW, Text, bits_from

cdef enum:
    SHORTEST_WORD = 3

cdef struct PlainWord:
    uint32_t size  # in bytes
    uint32_t letters
    uint32_t flagged  # the letters outside ASCII that have the flag asked for
    uint32_t leads


cdef inline bint find_plain_word(
    const Text* text, uint32_t start, uint32_t flag, PlainWord* word
) noexcept nogil:
    """Return False for any other token: a protected one, two words, a letter with marks."""
    cdef const uint8_t* data = text.data + start
    cdef uint32_t size = lowest_bit(~(bits_from(text, LETTERS, start) & bits_below(WINDOW)))
    cdef uint32_t inside = bits_below(size), flagged = 0, at, code, flags
    cdef bint has_sign = size < WINDOW and data[size] > 0x20
    if size == WINDOW or data[size + has_sign] > 0x20:
        return False
    if bits_from(text, GUARDED, start) & inside:
        return False
    cdef uint32_t leads = bits_from(text, LEADS, start) & inside, left = leads
    while left:
        at = lowest_bit(left)
        left &= left - 1
        code = two_byte_code(data[at], data[at + 1])
        flags = text.alphabet.flags[code]
        if code >= 0x800 or not flags & LETTER:
            return False
        flagged |= <uint32_t>(flags & flag != 0) << at
    word[0] = PlainWord(size, inside & ~(leads << 1), flagged, leads)
    return True


cdef inline Letter plain_letter(const Text* text, uint32_t at) noexcept nogil:
    cdef Char one = decode_short(text.data + at)
    return Letter(at, at + one.size, one.code, text.alphabet.flags[one.code])
