"""transliterate: rewrite a line in Latin letters."""

from libc.stdint cimport uint32_t

from common.chars cimport CODE_POINT, Letter
from common.keys cimport read_character
from noise.line cimport Line, put_code, replace_if_other
from noise.types.respellings cimport Place, Respellings, match, put_respelling, rows_for
from scan.text cimport Field, Text, is_guarded


cdef inline int end_run(Line* line, uint32_t start, uint32_t stop) except -1 nogil:
    """A word of only silent letters, such as ь, becomes an apostrophe."""
    if start < stop and line.inserted.size == line.claimed:
        put_code(line, 0x27)
    return start < stop and replace_if_other(line, Field(start, stop))


cdef inline int transliterate(Line* line) except -1 nogil:
    """Take the first row that fits each place. Adjacent places make one edit."""
    cdef const Respellings* table = <const Respellings*>line.data
    cdef const Text* text = line.text
    cdef size_t edits = line.edits.size
    cdef uint32_t at = line.start, start = at, i
    cdef Place place
    cdef Letter one
    cdef Field rows
    while at < line.stop:
        one = read_character(text.alphabet, text.data, at)
        rows = rows_for(table, text.alphabet, one.code & CODE_POINT)  # a stress mark goes too
        for i in range(rows.start, rows.start if is_guarded(text, at) else rows.stop):
            place = Place(table.rows.data + i, at, 0)
            place.stop = match(line, place.row, &one, line.stop)
            if place.stop:
                put_respelling(line, &place)
                at = place.stop
                break
        else:
            end_run(line, start, at)
            start = at = one.stop
    end_run(line, start, at)
    return line.edits.size > edits
