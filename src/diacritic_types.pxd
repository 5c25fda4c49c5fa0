"""The noise types that strip or respell a line's diacritics."""

from libc.stdint cimport uint32_t

from buffer cimport extend
from chars cimport (
    IN_TABLE, LETTER, MARK, PHONETIC_SPELLING, PLAIN_SPELLING, UPPER, Codes, Letter, Table,
    look_up, read_letter, upper,
)
from line cimport Line, draw, put_code, replace_base
from protect cimport is_alpha
from text cimport LEADS, Text, Walk, base_before, byte_before, flags_at, is_guarded, step, walk


cdef inline bint next_marked(
    const Text* text, Walk* leads, Table table, Letter* letter
) noexcept nogil:
    """Move `letter` on to the next one that the table spells otherwise."""
    cdef uint32_t at = 0
    while step(leads, &at):
        if at < letter.stop:
            continue
        letter[0] = read_letter(text.alphabet, text.data, at)
        if letter.flags & MARK and is_alpha(byte_before(text, at)):  # a decomposed letter
            letter[0] = read_letter(text.alphabet, text.data, at - 1)
        if letter.flags & IN_TABLE << table and not is_guarded(text, at):
            return True
    return False


cdef inline int respell(Line* line, const Letter* letter, Table table) except -1 nogil:
    cdef const Text* text = &line.text
    cdef Codes spelling = look_up(text.alphabet, table, letter.code)
    cdef uint32_t i, code, other = 0
    put_code(line, spelling.codes[0])
    if spelling.size > 1 and letter.flags & UPPER:
        # Šodien gives Shodien, ŠODIEN gives SHODIEN, and ROŽ gives ROZH.
        other = flags_at(text, letter.stop)
        if not other & LETTER:
            other = base_before(text, letter.start)
    for i in range(1, spelling.size):
        code = spelling.codes[i]
        put_code(line, upper(text.alphabet, code) if other & UPPER else code)
    return replace_base(line, letter)


cdef inline int respell_all(Line* line, Table table) except -1 nogil:
    cdef Walk leads = walk(&line.text, LEADS, line.start, line.stop)
    cdef Letter letter = Letter(0, 0, 0, 0)
    cdef bint changed = False
    while next_marked(&line.text, &leads, table, &letter):
        changed = respell(line, &letter, table)
    return changed


cdef inline int latinize(Line* line) except -1 nogil:
    return respell_all(line, PLAIN_SPELLING)


cdef inline int phonetic_latinize(Line* line) except -1 nogil:
    return respell_all(line, PHONETIC_SPELLING)


cdef inline int list_marked(Line* line) except -1 nogil:
    """Put the letters that latinize would change into `line.letters`; return their number."""
    cdef Walk leads = walk(&line.text, LEADS, line.start, line.stop)
    cdef Letter letter = Letter(0, 0, 0, 0)
    line.letters.size = 0
    while next_marked(&line.text, &leads, PLAIN_SPELLING, &letter):
        (<Letter*>extend(&line.letters, sizeof(Letter)))[0] = letter
    cdef int count = line.letters.size // sizeof(Letter)
    line.letters.size = 0
    return count


cdef inline int partial_latinize(Line* line) except -1 nogil:
    """Strip an even choice of the marked letters: at least one, and of several never all."""
    cdef uint32_t count = list_marked(line), i
    cdef uint32_t wanted = 1 + draw(line, count - 1) if count > 1 else count
    for i in range(count):
        if draw(line, count - i) < wanted:
            respell(line, <const Letter*>line.letters.data + i, PLAIN_SPELLING)
            wanted -= 1
    return count > 0


cdef inline int mixed_latinize(Line* line) except -1 nogil:
    """Of five marked letters, strip three, respell one and keep one. At least one changes."""
    cdef uint32_t count = list_marked(line), i, fate
    cdef uint32_t certain = draw(line, count) if count else 0
    cdef const Letter* letter
    for i in range(count):
        letter = <const Letter*>line.letters.data + i
        fate = draw(line, 4 if i == certain else 5)
        if fate == 3 and letter.flags & IN_TABLE << PHONETIC_SPELLING:
            respell(line, letter, PHONETIC_SPELLING)
        elif fate < 4:
            respell(line, letter, PLAIN_SPELLING)
    return count > 0
