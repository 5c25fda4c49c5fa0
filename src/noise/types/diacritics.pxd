"""The noise types that strip or respell a line's diacritics."""

from libc.stdint cimport uint8_t, uint32_t, uint64_t
from libc.string cimport memcpy

from common.bits cimport bits_below, lowest_bit
from common.memory cimport extend, reserve
from common.chars cimport (
    IN_TABLE, LETTER, MARK, PHONETIC_SPELLING, PLAIN_SPELLING, UPPER, Alphabet, Codes, Letter,
    Table, look_up, read_letter, two_byte_code, upper,
)
from noise.line cimport Edit, Line, draw, put_code, replace_base
from scan.spans cimport is_alpha
from scan.text cimport (
    GUARDED, LEADS, Text, Walk, base_before, byte_before, flags_at, is_guarded, next_lane,
    skip_invisible, step, walk,
)


cdef inline bint is_marked(
    const Text* text, uint32_t at, Table table, Letter* letter
) noexcept nogil:
    """Move `letter` on to the one with a lead byte at `at`; return whether the table has it."""
    if at < letter.stop:
        return False
    letter[0] = read_letter(text.alphabet, text.data, at)
    if letter.flags & MARK and is_alpha(byte_before(text, at)):  # a decomposed letter
        letter[0] = read_letter(text.alphabet, text.data, at - 1)
    return letter.flags & IN_TABLE << table and not is_guarded(text, at)


cdef inline int respell(Line* line, const Letter* letter, Table table) except -1 nogil:
    cdef const Text* text = line.text
    cdef Codes spelling = look_up(text.alphabet, table, letter.code)
    cdef uint32_t i, code, other = 0
    put_code(line, spelling.codes[0])
    if spelling.size > 1 and letter.flags & UPPER:
        # Šodien gives Shodien, ŠODIEN gives SHODIEN, and ROŽ gives ROZH.
        other = flags_at(text, skip_invisible(text, letter.stop))
        if not other & LETTER:
            other = base_before(text, letter.start)
    for i in range(1, spelling.size):
        code = spelling.codes[i]
        put_code(line, upper(text.alphabet, code) if other & UPPER else code)
    return replace_base(line, letter)


cdef inline int respell_quickly(Line* line, Walk* leads, Table table) except -1 nogil:
    """Respell the usual letters of `leads`, and stop before any that needs a closer look."""
    cdef const Alphabet* alphabet = line.text.alphabet
    cdef const uint8_t* data = line.text.data
    cdef const uint8_t* spelling
    cdef uint64_t bits = leads.bits & ~leads.lanes[leads.base >> 6].bits[<int>GUARDED]
    cdef uint32_t at, code, size = line.inserted.size, types = 1u << line.type
    if leads.stop - leads.base < 64:
        bits &= bits_below(leads.stop)
    reserve(&line.edits, 32 * sizeof(Edit))
    reserve(&line.inserted, 32 * 4)
    cdef Edit* edit = <Edit*>(line.edits.data + line.edits.size)
    cdef uint8_t* inserted = line.inserted.data
    while bits:
        at = leads.base + lowest_bit(bits)
        code = two_byte_code(data[at], data[at + 1])
        if code >= 0x800 or data[at + 2] >= 0xCC:  # a mark may follow
            break
        spelling = alphabet.short_spellings[<int>table][code]
        if not spelling[3]:
            break
        edit[0] = Edit(at, at + 2, size, size + spelling[3], types)
        memcpy(inserted + size, spelling, 4)
        size = edit.inserted_stop
        edit += 1
        bits &= bits - 1
    leads.bits = bits
    line.edits.size = <uint8_t*>edit - line.edits.data
    line.inserted.size = line.claimed = size
    return 0


cdef inline int respell_all(Line* line, Table table) except -1 nogil:
    cdef Walk leads = walk(line.text, LEADS, line.start, line.stop)
    cdef Letter letter = Letter(0, 0, 0, 0)
    cdef size_t edits = line.edits.size
    cdef uint32_t at = 0
    while True:
        respell_quickly(line, &leads, table)
        if leads.bits:
            step(&leads, &at)
            if is_marked(line.text, at, table, &letter):
                respell(line, &letter, table)
        elif not next_lane(&leads):
            return line.edits.size > edits


cdef inline int latinize(Line* line) except -1 nogil:
    return respell_all(line, PLAIN_SPELLING)


cdef inline int phonetic_latinize(Line* line) except -1 nogil:
    return respell_all(line, PHONETIC_SPELLING)


cdef inline int list_marked(Line* line) except -1 nogil:
    """Put the letters that latinize would change into `line.letters`; return their number."""
    cdef Walk leads = walk(line.text, LEADS, line.start, line.stop)
    cdef Letter letter = Letter(0, 0, 0, 0)
    cdef uint32_t at = 0
    line.letters.size = 0
    while step(&leads, &at):
        if is_marked(line.text, at, PLAIN_SPELLING, &letter):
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
