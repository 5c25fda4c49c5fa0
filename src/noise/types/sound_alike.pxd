"""sound-alike: some letters of a word become others with the same sound."""

from libc.stdint cimport uint8_t, uint32_t, uint64_t

from common.bits cimport lowest_bit, pick
from common.chars cimport CODE_POINT, LOWER, PLANE, WORD, Letter, decode_short, lower, upper
from common.keys cimport may_follow, read_character
from noise.deck cimport is_quick_draw
from noise.line cimport Line, draw, next_token, put_code, replace_if_other
from noise.types.respellings cimport (
    CEILING_UNIT, CERTAIN, LONGEST_RUN, Place, Respellings, match, new_letters, put_respelling,
    rows_for, run_hash,
)
from scan.plain_word cimport PlainWord, find_plain_word
from scan.spelling cimport usual_form
from scan.text cimport Field, Text, char_at, char_before, flags_at, flags_before, is_guarded

cdef enum:
    SCRIPT_REACH = 200  # characters each way


cdef inline bint drops_whole_word(const Text* text, const Place* place) noexcept nogil:
    if place.row.new_size:
        return False
    return not (flags_before(text, place.start) | flags_at(text, place.stop)) & WORD


cdef inline uint8_t script_of(const Respellings* table, uint32_t code) noexcept nogil:
    return table.scripts[code] if code < PLANE else 0


cdef inline uint8_t script_around(const Line* line, uint32_t at) noexcept nogil:
    """Return the script (simplified or traditional) of the nearest character with one, or 0."""
    cdef const Respellings* table = <const Respellings*>line.data
    cdef uint32_t left = at
    cdef uint8_t script = 0
    for _ in range(SCRIPT_REACH):
        if at < line.stop:
            script = script_of(table, char_at(line.text, at).code)
            at += char_at(line.text, at).size
        if left > line.start and not script:
            script = script_of(table, char_before(line.text, left).code)
            left -= char_before(line.text, left).size
        if script or at >= line.stop and left <= line.start:
            break
    return script


cdef inline bint suits_text(const Line* line, const Place* place, int* script) noexcept nogil:
    """Whether the result is non-empty, well-formed and in the text's `script` (-1 if unknown)."""
    cdef const uint32_t* new = new_letters(line, place.row)
    cdef uint32_t size = place.row.new_size, own
    if drops_whole_word(line.text, place):
        return False
    if line.text.data[place.start] < 0xE0:
        return True
    cdef uint32_t before = char_before(line.text, place.start).code
    if size:
        own = script_of(<const Respellings*>line.data, new[0])
        if own and script[0] < 0:
            script[0] = script_around(line, place.start)
        if own and own != script[0] or not may_follow(before, new[0]):
            return False
    return may_follow(new[size - 1] if size else before, char_at(line.text, place.stop).code)


cdef inline uint32_t most_chance(const Line* line, uint32_t token) noexcept nogil:
    """Return a quick bound on a token's chances, from the rows that open with each run in it."""
    cdef const Respellings* table = <const Respellings*>line.data
    cdef const uint8_t* data = line.text.data + token
    cdef uint32_t run = 0, total = 0, left, code, size
    cdef PlainWord word
    if not find_plain_word(line.text, token, 0, &word) or table.is_in_rows[data[word.size] & 0x7F]:
        return CERTAIN
    left = word.letters | 1u << word.size
    while left:
        code = decode_short(data + lowest_bit(left)).code
        left &= left - 1
        run = run << 8 | pick(left != 0, lower(line.text.alphabet, code) & 0xFF, 0)
        for size in range(LONGEST_RUN):
            total += table.ceilings[size][run_hash(run, size + 1)]
    return total * CEILING_UNIT


cdef inline uint32_t choose_place(Line* line, uint32_t token, Place* chosen) noexcept nogil:
    """Choose among a token's places by their chances, and return the sum of those."""
    cdef const Respellings* table = <const Respellings*>line.data
    cdef const Text* text = line.text
    cdef uint32_t limit = next_token(line, token), total = 0, second, i
    cdef Letter one, next = read_character(text.alphabet, text.data, token)
    cdef Place place
    cdef Field rows
    cdef int script = -1
    while next.start < limit and total < 0x7FFFFFFF:
        one, next = next, read_character(text.alphabet, text.data, next.stop)
        rows = rows_for(table, text.alphabet, one.code)
        second = usual_form(lower(text.alphabet, next.code))
        for i in range(rows.start, rows.stop):
            place = Place(table.rows.data + i, one.start, 0)
            if place.row.second in (0, second) and not is_guarded(text, one.start):
                place.stop = match(line, place.row, &one, limit)
            if place.stop and suits_text(line, &place, &script):
                total += place.row.chance
                if draw(line, total) < place.row.chance:
                    chosen[0] = place
    return total


cdef inline int sound_alike(Line* line, uint32_t token) except -1 nogil:
    """Respell a token. The first few draws are accepted by chance, to favour likely errors."""
    cdef const Text* text = line.text
    cdef uint32_t ticket = draw(line, CERTAIN) if is_quick_draw(line) else 0
    cdef Place chosen = Place(NULL, 0, 0)
    cdef Letter one
    cdef uint64_t random = line.random
    if ticket >= most_chance(line, token) or ticket >= choose_place(line, token, &chosen):
        line.random = random  # the same random state, whichever test rejected the token
        return False
    if put_respelling(line, &chosen) and not is_guarded(text, chosen.stop):  # Hola gives Ola
        one = read_character(text.alphabet, text.data, chosen.stop)
        if one.flags & LOWER and one.code <= CODE_POINT and one.stop <= next_token(line, token):
            put_code(line, upper(text.alphabet, one.code))
            chosen.stop = one.stop
    return replace_if_other(line, Field(chosen.start, chosen.stop))
