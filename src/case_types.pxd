"""The noise types that change a whole line's case, with one edit for each word."""

from libc.stdint cimport uint8_t, uint32_t, uint64_t

from bits cimport lowest_bit
from buffer cimport reserve
from chars cimport (
    CAPITAL_SIGMA, LETTER, MARK, SHARP_S, Char, decode_short, flags_of, lower, lower_at_end, upper,
)
from line cimport Line, put_code, replace
from text cimport (
    GUARDED, LEADS, LETTERS, WINDOW, Text, bits_from, char_at, differ, flags_at, flip_case,
    has_window, is_guarded,
)

cdef enum Case:
    LOWER_CASE, TITLE_CASE, UPPER_CASE


cdef inline int recase_plain_word(Line* line, uint32_t start, Case case) except -1 nogil:
    """Return where the word ends, or 0 unless each of its letters keeps its one or two bytes."""
    cdef const Text* text = line.text
    cdef const uint8_t* data = text.data + start
    cdef uint64_t ends = ~bits_from(text, LETTERS, start) | bits_from(text, GUARDED, start)
    cdef uint32_t size = lowest_bit(ends | <uint64_t>1 << WINDOW), at, old, code
    if size == WINDOW or not has_window(text, start):
        return 0
    reserve(&line.inserted, WINDOW)
    cdef uint8_t* to = line.inserted.data + line.inserted.size
    cdef uint64_t leads = bits_from(text, LEADS, start) & (<uint64_t>1 << size) - 1
    flip_case(to, data, b"a" if case == UPPER_CASE else b"A")
    if case == TITLE_CASE:
        to[0] = data[0] & 0xDF  # a lead is written again below
    while leads:
        at = lowest_bit(leads)
        leads &= leads - 1
        old = decode_short(data + at).code
        if case == UPPER_CASE or case == TITLE_CASE and at == 0:
            code = upper(text.alphabet, old)
        else:
            code = lower(text.alphabet, old)
        if old in (SHARP_S, CAPITAL_SIGMA) or not 0x80 <= code < 0x800 or old >= 0x800:
            return 0
        if not flags_of(text.alphabet, old) & LETTER:
            return 0
        to[at], to[at + 1] = 0xC0 | code >> 6, 0x80 | code & 0x3F
    if differ(to, data, size):
        line.inserted.size += size
        replace(line, start, start + size)
    return start + size


cdef inline int recase_word(Line* line, uint32_t start, Case case) except -1 nogil:
    """Return where the word ends."""
    cdef const Text* text = line.text
    cdef size_t inserted = line.inserted.size
    cdef uint32_t at = start, changed = 0, code
    cdef Char one = char_at(text, at)
    while flags_of(text.alphabet, one.code) & (LETTER | MARK) and not is_guarded(text, at):
        if case == UPPER_CASE or case == TITLE_CASE and at == start:
            code = upper(text.alphabet, one.code)
            if one.code == SHARP_S and case == UPPER_CASE:  # SS
                code = 0x53
                put_code(line, code)
        elif one.code == 0x49 and char_at(text, at + 1).code == 0x307:  # a decomposed İ
            code, one.size = 0x69, 3
        elif one.code == CAPITAL_SIGMA and at > start and not flags_at(text, at + 2) & LETTER:
            code = lower_at_end(text.alphabet, one.code)
        else:
            code = lower(text.alphabet, one.code)
        changed |= code ^ one.code
        put_code(line, code)
        at += one.size
        one = char_at(text, at)
    if changed:
        replace(line, start, at)
    else:
        line.inserted.size = inserted
    return at


cdef inline int recase(Line* line, Case case) except -1 nogil:
    cdef const Text* text = line.text
    cdef size_t edits = line.edits.size
    cdef uint32_t at = line.start, elided = line.stop
    cdef Case here
    cdef Char one
    while at < line.stop:
        one = char_at(text, at)
        if flags_of(text.alphabet, one.code) & LETTER and not is_guarded(text, at):
            here = LOWER_CASE if case == TITLE_CASE and at == elided else case
            at = recase_plain_word(line, at, here) or recase_word(line, at, here)
            one = char_at(text, at)
            if one.code in (0x27, 0x2019):
                elided = at + one.size  # the s of it's starts no word
        at += one.size
    return line.edits.size > edits


cdef inline int lowercase(Line* line) except -1 nogil:
    return recase(line, LOWER_CASE)


cdef inline int titlecase(Line* line) except -1 nogil:
    return recase(line, TITLE_CASE)


cdef inline int uppercase(Line* line) except -1 nogil:
    return recase(line, UPPER_CASE)
