# Checks UTF-8, lower-cases it, and turns whitespace outside ASCII into tabs.
#
# The facts about a character come from the running interpreter, a page at a time when first
# needed. They therefore follow str.lower and str.split in every Python version.

from libc.stdint cimport uint8_t, uint32_t
from libc.string cimport memcpy

from common.bits cimport CHECK, lowest_bit
from ter.base cimport casing, copy_ascii, lower_case


cdef enum:
    BAD_UTF8 = -1
    PAGE = 128
    CAPITAL_SIGMA = 0x3A3
    FINAL_SIGMA_BYTES = 0x82CF
    TAB = 9

cdef enum:  # how a neighbour bears on whether a sigma ends its word
    UNCASED = 1
    CASED = 2
    IGNORED = 3


cdef inline int learn_page(uint32_t point) except -1 with gil:
    cdef uint32_t code
    for code in range(point - point % PAGE, point - point % PAGE + PAGE):
        character = chr(code)
        lowered = ("\t" if character.isspace() else character.lower()).encode()
        if (character + "Σ").lower().endswith("ς"):
            casing[code] = CASED
        elif ("a" + character + "Σ").lower().endswith("ς"):
            casing[code] = IGNORED
        else:
            casing[code] = UNCASED
        lower_case[code] = int.from_bytes(lowered, "little")
    return 0


cdef inline Py_ssize_t decode(
    const uint8_t* text, Py_ssize_t left, uint32_t* point
) noexcept nogil:
    """Read one character; return its size in bytes, or 0 if it is not UTF-8."""
    cdef uint32_t lead = text[0], code
    if lead < 0x80:
        point[0] = lead
        return 1
    if lead < 0xC2 or left < 2 or text[1] & 0xC0 != 0x80:
        return 0
    code = lead << 6 | text[1] & 0x3F
    if lead < 0xE0:
        point[0] = code & 0x7FF
        return 2
    if left < 3 or text[2] & 0xC0 != 0x80:
        return 0
    code = code << 6 | text[2] & 0x3F
    if lead < 0xF0:
        point[0] = code & 0xFFFF
        return 3 if point[0] >= 0x800 and not 0xD800 <= point[0] <= 0xDFFF else 0
    if lead > 0xF4 or left < 4 or text[3] & 0xC0 != 0x80:
        return 0
    point[0] = (code << 6 | text[3] & 0x3F) & 0x1FFFFF
    return 4 if 0x10000 <= point[0] <= 0x10FFFF else 0


cdef inline int nearest_casing(
    const uint8_t* text, Py_ssize_t size, Py_ssize_t at, Py_ssize_t step
) except -1 nogil:
    """The first character before (step -1) or after (step 1) `at` that casing does not skip."""
    cdef uint32_t point = 0
    at += step
    while 0 <= at < size:
        if decode(text + at, size - at, &point):
            if not casing[point]:
                learn_page(point)
            if casing[point] != IGNORED:
                return casing[point]
        at += step
    return UNCASED


cdef inline Py_ssize_t fold(
    const uint8_t* text, Py_ssize_t size, Py_ssize_t readable, uint8_t* out, bint keep_case
) except -2 nogil:
    """Write the folded text, at most 1.5 times as long, and return its size or BAD_UTF8."""
    cdef Py_ssize_t at = 0, written = 0, run, width
    cdef uint32_t point = 0, others, lowered
    cdef uint8_t case_bit = 0 if keep_case else 0x20
    while at < size:
        if text[at] < 0x80 and at + 16 <= readable:
            others = copy_ascii(text + at, out + written, case_bit)
            if not others:
                at += 16
                written += 16
                continue
            run = lowest_bit(others)
            at += run
            written += run
            if at >= size:
                break
        width = decode(text + at, size - at, &point)
        if not width:
            return BAD_UTF8
        if point < 0x80:
            out[written] = <uint8_t>(point | (case_bit if c"A" <= point <= c"Z" else 0))
            written += 1
            at += 1
            continue
        CHECK(point < 0x110000)
        if not lower_case[point]:
            learn_page(point)
        lowered = lower_case[point]
        if keep_case and lowered != TAB:
            memcpy(out + written, text + at, width)
            written += width
        else:
            if (
                point == CAPITAL_SIGMA
                and nearest_casing(text, size, at, -1) == CASED
                and nearest_casing(text, size, at, 1) != CASED
            ):
                lowered = FINAL_SIGMA_BYTES
            for run in range(4):
                out[written + run] = <uint8_t>(lowered >> 8 * run)
            written += 1 + (lowered > 0xFF) + (lowered > 0xFFFF) + (lowered > 0xFFFFFFU)
        at += width
    # The last vector may have run past the end, by as much in the output as in the input.
    return written - (at - size)
