"""The noise types that make one edit in one token."""

from libc.stdint cimport uint32_t

from common.chars cimport (
    IN_TABLE, LAST, LETTER, UPPER, Alphabet, Codes, Letter, look_up, lower, upper,
)
from common.enums cimport LOOK_ALIKES, MARKED_FORMS, NEIGHBOURS, Table
from noise.keystrokes cimport (
    ADD_ANY, ADD_NEIGHBOUR, DOUBLE_KEY, DROP_KEY, SWAP_KEYS, UNDOUBLE_KEY, WRONG_KEY, slip_in_token,
)
from noise.letter_choice cimport (
    ANY_LETTER, DOUBLED, INNER, KEYED, SWAPPABLE, choose_letter, may_have_doubled,
)
from noise.line cimport Line, draw, draw_code, next_token, put_code, put_text, replace, replace_base
from scan.code cimport has_factors
from scan.text cimport Text, base_before, byte_at, flags_at, is_guarded
from noise.deck cimport give_up, is_first_draw


cdef inline int exchange(Line* line, uint32_t token, Table table) except -1 nogil:
    cdef Letter[2] letter
    cdef int found = choose_letter(line, token, table, letter, table == NEIGHBOURS)
    if found != 1:
        return found == KEYED and slip_in_token(line, token, WRONG_KEY)
    put_code(line, draw_code(line, look_up(line.text.alphabet, table, letter[0].code)))
    return replace_base(line, letter)


cdef inline int introduce_extra_letters(Line* line, uint32_t token) except -1 nogil:
    cdef const Alphabet* alphabet = line.text.alphabet
    cdef Letter[2] letter
    cdef Codes choices = Codes(NULL, 0)
    cdef uint32_t percent, code
    cdef int found = choose_letter(line, token, ANY_LETTER, letter, True)
    if not found:
        return False
    percent = draw(line, 100)
    if found == KEYED:
        if percent >= 45:
            found = slip_in_token(line, token, ADD_ANY if percent >= 90 else ADD_NEIGHBOUR)
        return found == 1 or slip_in_token(line, token, DOUBLE_KEY)
    if percent >= 90:
        choices = Codes(alphabet.pool.data, alphabet.size)
    elif percent >= 45 and letter[0].flags & IN_TABLE << NEIGHBOURS:
        choices = look_up(alphabet, NEIGHBOURS, letter[0].code)
    if choices.size:
        code = lower(alphabet, draw_code(line, choices))
        if letter[not letter[0].flags & LAST].flags & UPPER:  # the next letter, or the last
            code = upper(alphabet, code)
        put_code(line, code)
    else:
        put_text(line, letter[0].start, letter[0].stop)
    return replace(line, letter[0].stop, letter[0].stop)


cdef inline int delete_letters(Line* line, uint32_t token) except -1 nogil:
    cdef Letter[2] letter
    cdef int found = choose_letter(line, token, ANY_LETTER, letter, True)
    if found != 1:
        return found == KEYED and slip_in_token(line, token, DROP_KEY)
    return replace(line, letter[0].start, letter[0].stop)


cdef inline int permute_letters(Line* line, uint32_t token) except -1 nogil:
    cdef Letter[2] letter
    cdef int found = choose_letter(line, token, SWAPPABLE, letter, True)
    if found != 1:
        return found == KEYED and slip_in_token(line, token, SWAP_KEYS)
    put_text(line, letter[1].start, letter[1].stop)
    put_text(line, letter[0].stop, letter[1].start)  # a soft hyphen stays in its place
    put_text(line, letter[0].start, letter[0].stop)
    return replace(line, letter[0].start, letter[1].stop)


cdef inline int confuse_letters(Line* line, uint32_t token) except -1 nogil:
    return exchange(line, token, NEIGHBOURS)


cdef inline int add_diacritic(Line* line, uint32_t token) except -1 nogil:
    return exchange(line, token, MARKED_FORMS)


cdef inline int look_alike_letters(Line* line, uint32_t token) except -1 nogil:
    return exchange(line, token, LOOK_ALIKES)


cdef inline int repeat_letters(Line* line, uint32_t token) except -1 nogil:
    cdef Letter[2] letter
    cdef int found = choose_letter(line, token, ANY_LETTER, letter, True)
    if found != 1:
        return found == KEYED and slip_in_token(line, token, DOUBLE_KEY)
    put_text(line, letter[0].start, letter[0].stop)
    return replace(line, letter[0].stop, letter[0].stop)


cdef inline int undouble_letters(Line* line, uint32_t token) except -1 nogil:
    cdef Letter[2] letter
    cdef int found = choose_letter(line, token, DOUBLED, letter, True)
    if found == KEYED:
        return slip_in_token(line, token, UNDOUBLE_KEY)
    if found:
        return replace(line, letter[1].start, letter[1].stop)
    if is_first_draw(line) and not may_have_doubled(line.text, line.start, line.stop):
        give_up(line)  # as in most lines
    return False


cdef inline int split_words(Line* line, uint32_t token) except -1 nogil:
    cdef Letter[2] letter
    if not choose_letter(line, token, INNER, letter, False):
        return False
    if line.tokenized and has_factors(line.text, letter[0].stop):  # one half would lose them
        return False
    put_code(line, 0x20)
    return replace(line, letter[0].stop, letter[0].stop)


cdef inline bint find_gap(
    const Line* line, uint32_t token, uint32_t* start, uint32_t* stop
) noexcept nogil:
    """Find the spaces after a token, if an unprotected letter stands on both sides of them."""
    cdef const Text* text = line.text
    start[0] = stop[0] = next_token(line, token)
    if stop[0] == line.stop or not flags_at(text, stop[0]) & LETTER or is_guarded(text, stop[0]):
        return False
    while byte_at(text, start[0] - 1) == b" " and not is_guarded(text, start[0] - 1):
        start[0] -= 1
    return not is_guarded(text, start[0] - 1) and base_before(text, start[0]) & LETTER


cdef inline int add_comma(Line* line, uint32_t token) except -1 nogil:
    cdef uint32_t start, stop
    if not find_gap(line, token, &start, &stop):
        return False
    if line.tokenized and start == stop:  # inside a token
        return False
    if line.tokenized:
        put_code(line, 0x20)
    put_code(line, line.text.alphabet.comma)
    return replace(line, start, start)


cdef inline int join_words(Line* line, uint32_t token) except -1 nogil:
    cdef uint32_t start, stop
    return find_gap(line, token, &start, &stop) and start < stop and replace(line, start, stop)
