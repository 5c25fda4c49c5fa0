"""The noise types that change a whole line's case, with one edit for each word."""

from libc.stdint cimport uint32_t

from chars cimport LETTER, MARK, Char, flags_of, lower, lower_at_end, upper
from line cimport Line, put_code, replace
from text cimport Text, char_at, flags_at, is_guarded

cdef enum Case:
    LOWER_CASE, TITLE_CASE, UPPER_CASE


cdef inline int recase_word(Line* line, uint32_t start, Case case) except -1 nogil:
    """Return where the word ends."""
    cdef const Text* text = &line.text
    cdef size_t inserted = line.inserted.size
    cdef uint32_t at = start, changed = 0, code
    cdef Char one = char_at(text, at)
    while flags_of(text.alphabet, one.code) & (LETTER | MARK) and not is_guarded(text, at):
        if case == UPPER_CASE or case == TITLE_CASE and at == start:
            code = upper(text.alphabet, one.code)
            if one.code == 0xDF and case == UPPER_CASE:  # ß becomes SS
                code = 0x53
                put_code(line, code)
        elif one.code == 0x49 and char_at(text, at + 1).code == 0x307:  # a decomposed İ
            code, one.size = 0x69, 3
        elif one.code == 0x3A3 and at > start and not flags_at(text, at + 2) & LETTER:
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
    cdef const Text* text = &line.text
    cdef size_t edits = line.edits.size
    cdef uint32_t at = line.start, elided = line.stop
    cdef Char one
    while at < line.stop:
        one = char_at(text, at)
        if flags_of(text.alphabet, one.code) & LETTER and not is_guarded(text, at):
            at = recase_word(line, at, LOWER_CASE if case == TITLE_CASE and at == elided else case)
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
