# The `normalized`, `no_punct` and `asian_support` options, on folded, valid UTF-8.
#
# sacreBLEU defines normalisation as a chain of regular expressions. `normalize` gives the same
# words in one pass, which looks only at digits, punctuation and Asian characters.

from libc.stdint cimport uint8_t, uint32_t
from libc.string cimport memcmp, memset

from common.bits cimport lowest_bit
from ter.base cimport copy_plain, is_space


cdef inline bint is_digit(uint8_t byte) noexcept nogil:
    return c"0" <= byte <= c"9"


cdef inline bint stands_alone(uint8_t byte) noexcept nogil:
    """ASCII punctuation but for the apostrophe, comma, hyphen and full stop."""
    return (
        c"!" <= byte <= c"&"
        or c"(" <= byte <= c"+"
        or byte == c"/"
        or c":" <= byte <= c"@"
        or c"[" <= byte <= c"`"
        or c"{" <= byte <= c"~"
    )


cdef inline uint32_t three_byte_point(const uint8_t* text) noexcept nogil:
    return (text[0] & 0x0F) << 12 | (text[1] & 0x3F) << 6 | text[2] & 0x3F


cdef inline bint is_asian_punctuation(uint32_t point) noexcept nogil:
    return (
        point in (0x3001, 0x3002, 0x30FB)
        or 0x3008 <= point <= 0x3011
        or 0x3014 <= point <= 0x301F
        or 0xFF61 <= point <= 0xFF65
        or point in (0xFF01, 0xFF02, 0xFF08, 0xFF09, 0xFF0C, 0xFF0E, 0xFF1A, 0xFF1B, 0xFF1F)
    )


cdef inline bint is_ideograph(uint32_t point) noexcept nogil:
    """Kana are left out: sacreBLEU's rules for them never match."""
    return (
        0x4E00 <= point <= 0x9FFF
        or 0x3200 <= point <= 0x4DBF
        or 0x2E80 <= point <= 0x2EFF
        or 0x31C0 <= point <= 0x31EF
        or 0xF900 <= point <= 0xFAFF
        or 0xFE30 <= point <= 0xFE4F
    )


cdef inline Py_ssize_t unescape(const uint8_t* text, uint8_t* mark) noexcept nogil:
    """Read the entity at an ampersand into `mark`; return its size. `&amp;lt;` is `<` too."""
    cdef Py_ssize_t size = 1
    if memcmp(text, b"&quot;", 6) == 0:
        mark[0] = c'"'
        return 6
    if memcmp(text, b"&amp;", 5) == 0:
        size = 5
    if memcmp(text + size, b"lt;", 3) == 0:
        mark[0] = c"<"
        return size + 3
    if memcmp(text + size, b"gt;", 3) == 0:
        mark[0] = c">"
        return size + 3
    return size


cdef inline Py_ssize_t join_lines(uint8_t* text, Py_ssize_t size) noexcept nogil:
    """Drop each line break that a hyphen follows, with the hyphen; the others become spaces."""
    cdef Py_ssize_t at = 0, written = 0
    while at < size:
        if text[at] == c"\n" and at + 1 < size and text[at + 1] == c"-":
            at += 2
        else:
            text[written] = c" " if text[at] == c"\n" else text[at]
            written += 1
            at += 1
    return written


cdef inline Py_ssize_t put_apart(
    uint8_t* out, Py_ssize_t written, const uint8_t* word, Py_ssize_t size
) noexcept nogil:
    """Append a word between spaces. No space is doubled, so text grows at most twofold."""
    cdef Py_ssize_t k
    if written and out[written - 1] != c" ":
        out[written] = c" "
        written += 1
    for k in range(size):
        out[written + k] = word[k]
    out[written + size] = c" "
    return written + size + 1


cdef inline Py_ssize_t normalize(
    uint8_t* text, Py_ssize_t size, uint8_t* out, bint asian, bint any_space
) noexcept nogil:
    """Put spaces around punctuation and return the new size.

    A possessive is split off before a space proper; with `any_space`, before all whitespace.
    """
    cdef Py_ssize_t at = 0, written = 0, run, taken_stop = -2
    cdef uint32_t marks, point
    cdef uint8_t byte, following
    cdef bint after_digit, apart
    memset(text + size, c" ", 32)
    while at < size:
        marks = copy_plain(text + at, out + written)
        run = lowest_bit(marks | 0x10000)
        at += run
        written += run
        if not marks:
            continue
        byte = text[at]
        after_digit = at > 0 and is_digit(text[at - 1])
        run = 1
        if byte == c"." or byte == c",":
            # A stop is taken together with the non-digit before it, unless that one was
            # itself just taken. One that is not taken stays attached to a following digit.
            if not after_digit and taken_stop != at - 1:
                taken_stop = at
            apart = taken_stop == at or not is_digit(text[at + 1])
        elif byte == c"-":
            apart = after_digit
        elif byte == c"'":
            following = text[at + 2]
            apart = text[at + 1] == c"s" and (
                following == c" " or stands_alone(following) or any_space and is_space(following)
            )
            run = 2
        elif byte == c"&":
            at += unescape(text + at, &byte)
            written = put_apart(out, written, &byte, 1)
            continue
        elif byte >= 0x80:
            point = three_byte_point(text + at)
            apart = asian and (is_ideograph(point) or is_asian_punctuation(point))
            run = 3
        else:
            apart = not is_digit(byte)
        if apart:
            written = put_apart(out, written, text + at, run)
            at += run
        else:
            written += 1
            at += 1
    return written - (at - size)


cdef inline Py_ssize_t remove_punctuation(
    uint8_t* text, Py_ssize_t size, uint8_t* out, bint asian
) noexcept nogil:
    cdef Py_ssize_t at = 0, written = 0, run
    cdef uint32_t marks
    memset(text + size, c" ", 32)
    while at < size:
        marks = copy_plain(text + at, out + written)
        run = lowest_bit(marks | 0x10000)
        at += run
        written += run
        if not marks:
            continue
        if text[at] in b'.,?:;!"()':
            at += 1
        elif asian and text[at] >= 0x80 and is_asian_punctuation(three_byte_point(text + at)):
            at += 3
        else:
            written += 1
            at += 1
    return written - (at - size)
