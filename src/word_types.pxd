"""The noise types that make one edit in one token."""

from libc.stdint cimport uint32_t

from chars cimport (
    FIRST, IN_TABLE, LAST, LETTER, LOOK_ALIKES, MARKED_FORMS, NEIGHBOURS, UPPER, Alphabet,
    Codes, Letter, Table, look_up, lower, upper,
)
from line cimport (
    Line, Token, draw, draw_code, next_token, put_code, put_text, read_token, replace,
    replace_base,
)
from text cimport WINDOW, Text, base_before, byte_at, flags_at, has_window, is_guarded, may_repeat

ctypedef bint (*Fits)(const Alphabet* alphabet, const Letter* letter) noexcept nogil


cdef inline int choose_letter(
    Line* line, uint32_t start, Fits fits, const Letter** chosen
) except -1 nogil:
    """Choose evenly among a token's letters that fit, and return whether there was one."""
    cdef Token token
    cdef uint32_t i, count = 0
    read_token(line, start, &token)
    for i in range(token.size):
        token.places[count] = i
        count += fits(line.text.alphabet, &token.letters[i])
    if count:
        chosen[0] = &token.letters[token.places[draw(line, count)]]
    return count > 0


cdef inline bint is_any(const Alphabet* alphabet, const Letter* letter) noexcept nogil:
    return True


cdef inline bint is_inner(const Alphabet* alphabet, const Letter* letter) noexcept nogil:
    return not letter.flags & LAST


cdef inline bint is_doubled(const Alphabet* alphabet, const Letter* letter) noexcept nogil:
    if letter.flags & LAST:
        return False
    return lower(alphabet, letter.code) == lower(alphabet, letter[1].code)


cdef inline bint can_swap(const Alphabet* alphabet, const Letter* letter) noexcept nogil:
    if letter.flags & LAST or is_doubled(alphabet, letter):
        return False
    # The capital of a title-case word stays put.
    return letter.flags & (FIRST | UPPER) != FIRST | UPPER or letter[1].flags & UPPER != 0


cdef inline bint has_neighbours(const Alphabet* alphabet, const Letter* letter) noexcept nogil:
    return letter.flags & IN_TABLE << NEIGHBOURS != 0


cdef inline bint has_marked_forms(const Alphabet* alphabet, const Letter* letter) noexcept nogil:
    return letter.flags & IN_TABLE << MARKED_FORMS != 0


cdef inline bint has_look_alikes(const Alphabet* alphabet, const Letter* letter) noexcept nogil:
    return letter.flags & IN_TABLE << LOOK_ALIKES != 0


cdef inline int exchange(Line* line, uint32_t token, Fits fits, Table table) except -1 nogil:
    cdef const Letter* letter
    if not choose_letter(line, token, fits, &letter):
        return False
    put_code(line, draw_code(line, look_up(line.text.alphabet, table, letter.code)))
    return replace_base(line, letter)


cdef inline int introduce_extra_letters(Line* line, uint32_t token) except -1 nogil:
    cdef const Alphabet* alphabet = line.text.alphabet
    cdef const Letter* letter
    cdef Codes choices = Codes(NULL, 0)
    cdef uint32_t percent, code
    if not choose_letter(line, token, is_any, &letter):
        return False
    percent = draw(line, 100)
    if percent >= 90:
        choices = Codes(<const uint32_t*>alphabet.pool.data, alphabet.size)
    elif percent >= 45 and has_neighbours(alphabet, letter):
        choices = look_up(alphabet, NEIGHBOURS, letter.code)
    if choices.size:
        code = lower(alphabet, draw_code(line, choices))
        if letter[is_inner(alphabet, letter)].flags & UPPER:  # the next letter, or the last
            code = upper(alphabet, code)
        put_code(line, code)
    else:
        put_text(line, letter.start, letter.stop)
    return replace(line, letter.stop, letter.stop)


cdef inline int delete_letters(Line* line, uint32_t token) except -1 nogil:
    cdef const Letter* letter
    return choose_letter(line, token, is_any, &letter) and replace(line, letter.start, letter.stop)


cdef inline int permute_letters(Line* line, uint32_t token) except -1 nogil:
    cdef const Letter* letter
    if not choose_letter(line, token, can_swap, &letter):
        return False
    put_text(line, letter[1].start, letter[1].stop)
    put_text(line, letter.start, letter.stop)
    return replace(line, letter.start, letter[1].stop)


cdef inline int confuse_letters(Line* line, uint32_t token) except -1 nogil:
    return exchange(line, token, has_neighbours, NEIGHBOURS)


cdef inline int add_diacritic(Line* line, uint32_t token) except -1 nogil:
    return exchange(line, token, has_marked_forms, MARKED_FORMS)


cdef inline int look_alike_letters(Line* line, uint32_t token) except -1 nogil:
    return exchange(line, token, has_look_alikes, LOOK_ALIKES)


cdef inline int repeat_letters(Line* line, uint32_t token) except -1 nogil:
    cdef const Letter* letter
    if not choose_letter(line, token, is_any, &letter):
        return False
    put_text(line, letter.start, letter.stop)
    return replace(line, letter.stop, letter.stop)


cdef inline int undouble_letters(Line* line, uint32_t token) except -1 nogil:
    cdef const Letter* letter
    cdef uint32_t size = next_token(line, token) - token
    if size <= WINDOW and has_window(&line.text, token):
        if not may_repeat(line.text.data + token, size):  # as in most tokens
            return False
    if not choose_letter(line, token, is_doubled, &letter):
        return False
    return replace(line, letter[1].start, letter[1].stop)


cdef inline int split_words(Line* line, uint32_t token) except -1 nogil:
    cdef const Letter* letter
    if not choose_letter(line, token, is_inner, &letter):
        return False
    put_code(line, 0x20)
    return replace(line, letter.stop, letter.stop)


cdef inline bint find_gap(
    const Line* line, uint32_t token, uint32_t* start, uint32_t* stop
) noexcept nogil:
    """Find the spaces after a token, if an unprotected letter stands on both sides of them."""
    cdef const Text* text = &line.text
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
    if line.tokenized:
        put_code(line, 0x20)
    put_code(line, 0x2C)
    return replace(line, start, start)


cdef inline int join_words(Line* line, uint32_t token) except -1 nogil:
    cdef uint32_t start, stop
    return find_gap(line, token, &start, &stop) and replace(line, start, stop)
