"""Protected spans of markup: tags, non-prose elements, and placeholders in brackets."""

from libc.stdint cimport uint8_t, uint32_t

from common.chars cimport DIGIT, LETTER, LOWER, UPPER, Char, flags_of
from scan.spans cimport (
    guard, has_text, is_alpha, is_digit, is_listed, is_listed_in_any_case, is_one_of, name_start,
    skip_name,
)
from scan.text cimport Field, Text, byte_at, byte_before, char_at, flags_at

cdef extern from "scan/markup.h" nogil:
    const char* VERBATIM_ELEMENTS
    const char* VERBATIM_BBCODE
    const char* BRACKETED_NAMES

cdef enum:
    MOST_UNCLOSED = 8  # tags in a field, after which no more closing tags are looked for

cdef struct Unclosed:
    uint32_t field_stop
    uint32_t count


cdef inline bint has_name(const Text* text, uint32_t at, Field name) noexcept nogil:
    """Whether a tag's name stands at `at` too, in either case."""
    cdef uint32_t i
    for i in range(name.stop - name.start):
        if byte_at(text, at + i) | 0x20 != byte_at(text, name.start + i) | 0x20:
            return False
    return skip_name(text, at, "-:") == at + name.stop - name.start


cdef inline uint32_t find_closing(
    const Text* text, Field name, uint32_t at, Unclosed* unclosed
) noexcept nogil:
    """Return the end of the tag that closes an element, whose content starts at `at`; or 0."""
    cdef uint8_t opener = byte_before(text, name.start)
    cdef uint32_t depth = 1, stop
    cdef bint closes
    if at > unclosed.field_stop:
        unclosed.count = 0
    if unclosed.count == MOST_UNCLOSED:
        return 0
    while byte_at(text, at) not in b"\t\n":
        at += 1
        closes = byte_at(text, at) == b"/"
        if byte_before(text, at) == opener and has_name(text, at + closes, name):
            depth += 1 - 2 * closes
            stop = at + 1 + name.stop - name.start
            if not depth:
                return stop + is_one_of(byte_at(text, stop), ">]")
    unclosed.field_stop, unclosed.count = at, unclosed.count + 1
    return 0


cdef inline bint forbids_translation(const Text* text, uint32_t at, uint32_t stop) noexcept nogil:
    """Whether a tag has translate="no", class="notranslate" or XLIFF's mtype="protected"."""
    cdef uint32_t value
    while at < stop:
        if has_text(text, at, "notranslate"):
            return True
        if byte_at(text, at) == b"=":
            value = at + 1 + (byte_at(text, at + 1) == b"\\")
            value += is_one_of(byte_at(text, value), "\"'")
            if is_listed(text, name_start(text, at, ""), at, " mtype translate "):
                if is_listed(text, value, skip_name(text, value, ""), " no protected "):
                    return True
        at += 1
    return False


cdef inline uint32_t guard_tag(Text* text, uint32_t at, Unclosed* unclosed) noexcept nogil:
    """<a href="x">, </a>, <%= x %>, <2lv> and >>lv<<; and <code>ls</code> with its content."""
    cdef uint32_t start, stop = at + 1
    cdef uint8_t first = byte_at(text, stop), byte = 0
    if first == b"<":
        start = name_start(text, at, "_-")
        if start < at and start >= 2 and has_text(text, start - 2, ">>"):
            return guard(text, start - 2, at + 2)
    if not (flags_at(text, stop) & (LETTER | DIGIT) or is_one_of(first, "/!?%")):
        return at
    while byte != b">":
        byte = byte_at(text, stop)
        stop += 1
        if byte in b"<\t\n" or byte == b" " and is_digit(first):  # "x <5 and y> 3" is no tag
            return at
    cdef Field name = Field(at + 1, skip_name(text, at + 1, "-:"))
    if is_alpha(first) and byte_at(text, stop - 2) != b"/":
        if is_listed(text, name.start, name.stop, VERBATIM_ELEMENTS) or forbids_translation(
            text, name.stop, stop
        ):
            stop = find_closing(text, name, stop, unclosed) or stop
    return guard(text, at, stop)


cdef inline uint32_t guard_brackets(Text* text, uint32_t at, Unclosed* unclosed) noexcept nogil:
    """[NAME], [first_name], [[a page]] and BBCode's [b] and [/b]. [sic] and [he said] are prose."""
    cdef uint32_t start = at + 1, stop = start, cases = 0, closing
    cdef bint has_sign = False
    cdef Char one = char_at(text, stop)
    while one.code not in b"[]\t\n":
        cases |= flags_of(text.alphabet, one.code)
        has_sign |= one.code in b"_="
        stop += one.size
        one = char_at(text, stop)
    if one.code != b"]" or stop == start:
        return at
    if byte_before(text, at) == b"[" and byte_at(text, stop + 1) == b"]":
        return guard(text, at - 1, stop + 2)
    cdef bint closes = byte_at(text, start) == b"/"
    cdef Field name = Field(start + closes, skip_name(text, start + closes, "-:"))
    cdef bint is_one_name = name.stop == stop and is_alpha(byte_at(text, name.start))
    if byte_at(text, stop + 1) == b"(" and not closes and stop > start + 1:  # a Markdown link
        return at
    if is_one_name and not closes:
        closing = find_closing(text, name, stop + 1, unclosed)
        if closing and is_listed(text, start, stop, VERBATIM_BBCODE):
            return guard(text, at, closing)
        if closing:
            return guard(text, at, stop + 1)
    if is_one_name and closes or has_sign and byte_at(text, start) > 0x20:
        return guard(text, at, stop + 1)
    if cases & (UPPER | LOWER) == UPPER and stop > start + char_at(text, start).size:  # not [T]he
        return guard(text, at, stop + 1)
    return guard(text, at, stop + 1) if names_a_field(text, start, stop) else at


cdef inline bint names_a_field(const Text* text, uint32_t start, uint32_t stop) noexcept nogil:
    """Whether brackets hold a usual placeholder, as in [name], [Date] or [Your Name]."""
    cdef uint32_t word = name_start(text, stop, "")
    if word == start and byte_at(text, start) < b"a" and stop == start + 1:
        return False
    if word > start and not (flags_at(text, start) & UPPER and flags_at(text, word) & UPPER):
        return False
    return is_listed_in_any_case(text, word, stop, BRACKETED_NAMES)


cdef inline uint32_t guard_merge_tag(Text* text, uint32_t at) noexcept nogil:
    """*|FNAME|* and *|IF:CITY=Riga|*."""
    cdef uint32_t stop = at + 2
    if byte_at(text, at + 1) != b"|":
        return at
    while byte_at(text, stop) not in b"|\t\n":
        stop += 1
    return guard(text, at, stop + 2) if has_text(text, stop, "|*") else at
