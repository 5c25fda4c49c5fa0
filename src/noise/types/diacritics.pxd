"""The noise types that strip or respell a line's diacritics."""

from libc.stdint cimport uint8_t, uint32_t
from libc.string cimport memcpy

from common.bits cimport pick
from common.chars cimport (
    IN_TABLE, LETTER, MARK, UPPER, Alphabet, Codes, Letter, look_up, read_letter, two_byte_code,
    upper,
)
from common.enums cimport PHONETIC_SPELLING, PLAIN_SPELLING, Table
from common.memory cimport push, reserve
from noise.line cimport Edit, Line, draw, put_code, replace_base
from scan.text cimport (
    Text, base_before, char_before, flags_at, flags_before, sift_characters, skip_invisible,
)


cdef inline bint is_marked(
    const Text* text, uint32_t at, Table table, Letter* letter
) noexcept nogil:
    """Move `letter` on to the one with a lead byte at `at`; return whether the table has it."""
    if at < letter.stop:
        return False
    if flags_at(text, at) & MARK and flags_before(text, at) & LETTER:  # a decomposed letter
        at -= char_before(text, at).size
    letter[0] = read_letter(text.alphabet, text.data, at)
    return letter.flags & IN_TABLE << table != 0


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


cdef inline int list_places(Line* line, Table table) except -1 nogil:
    """Put into `line.found` where a letter of the table may start, or one of its marks."""
    return sift_characters(
        line.text, &line.text.alphabet.in_table[<int>table], line.start, line.stop, line.found
    )


cdef inline size_t respell_quickly(Line* line, size_t i, Table table) noexcept nogil:
    """Respell the places from number `i` on, and return the first that needs the slow path."""
    cdef const Alphabet* alphabet = line.text.alphabet
    cdef const uint8_t* data = line.text.data
    cdef const uint32_t* places = line.found.data
    cdef const uint8_t* spelling
    cdef uint32_t at, code, next, size = line.inserted.size, types = 1u << line.type
    cdef Edit* edit = line.edits.data + line.edits.size
    cdef uint8_t* inserted = line.inserted.data
    cdef size_t count = line.found.size
    while i < count:
        at = places[i]
        code = two_byte_code(data[at], data[at + 1])
        spelling = alphabet.short_spellings[<int>table][pick(code < 0x800, code, 0)]
        if (not spelling[3]) | (data[at + 2] >= 0xCC):
            next = two_byte_code(data[at + 2], data[at + 3])
            if not spelling[3] or next >= 0x800 or alphabet.flags[next] & MARK:
                break
        edit[0] = Edit(at, at + 2, size, size + spelling[3], types)
        memcpy(inserted + size, spelling, 4)
        size += 4
        edit += 1
        i += 1
    line.edits.size = edit - line.edits.data
    line.inserted.size = line.claimed = size
    return i


cdef inline int respell_all(Line* line, Table table) except -1 nogil:
    cdef Letter letter = Letter(0, 0, 0, 0)
    cdef size_t edits = line.edits.size, i = 0
    list_places(line, table)
    while i < line.found.size:
        reserve(&line.edits, line.found.size - i)
        reserve(&line.inserted, 4 * (line.found.size - i))
        i = respell_quickly(line, i, table)
        if i < line.found.size and is_marked(line.text, line.found.data[i], table, &letter):
            respell(line, &letter, table)
        i += 1
    return line.edits.size > edits


cdef inline int latinize(Line* line) except -1 nogil:
    return respell_all(line, PLAIN_SPELLING)


cdef inline int phonetic_latinize(Line* line) except -1 nogil:
    return respell_all(line, PHONETIC_SPELLING)


cdef inline int list_marked(Line* line) except -1 nogil:
    """Put the letters that latinize would change into `line.letters`; return their number."""
    cdef Letter letter = Letter(0, 0, 0, 0)
    cdef size_t i
    list_places(line, PLAIN_SPELLING)
    line.letters.size = 0
    for i in range(line.found.size):
        if is_marked(line.text, line.found.data[i], PLAIN_SPELLING, &letter):
            push(&line.letters, letter)
    return line.letters.size


cdef inline int partial_latinize(Line* line) except -1 nogil:
    """Strip a random subset of the marked letters: at least one, and of several never all."""
    cdef uint32_t count = list_marked(line), i
    cdef uint32_t wanted = 1 + draw(line, count - 1) if count > 1 else count
    for i in range(count):
        if draw(line, count - i) < wanted:
            respell(line, line.letters.data + i, PLAIN_SPELLING)
            wanted -= 1
    return count > 0


cdef inline int mixed_latinize(Line* line) except -1 nogil:
    """Of five marked letters, strip three, respell one and keep one. At least one changes."""
    cdef uint32_t count = list_marked(line), i, fate
    cdef uint32_t certain = draw(line, count) if count else 0
    cdef const Letter* letter
    for i in range(count):
        letter = line.letters.data + i
        fate = draw(line, 4 if i == certain else 5)
        if fate == 3 and letter.flags & IN_TABLE << PHONETIC_SPELLING:
            respell(line, letter, PHONETIC_SPELLING)
        elif fate < 4:
            respell(line, letter, PLAIN_SPELLING)
    return count > 0
