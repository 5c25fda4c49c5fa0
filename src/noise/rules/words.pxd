"""The tables [capitals] and [words]: a word takes another case, or another form."""

from libc.stdint cimport uint8_t, uint32_t, uint64_t
from libc.string cimport memcmp

from common.chars cimport Alphabet, Char, decode, lower, lower_at_end, upper
from common.enums cimport (
    CASES, LOWER_CASE, LOWER_WORD, OPENING_WORD, SINGLE_WORD, TITLE_CASE, TITLE_WORD, UPPER_CASE,
    UPPER_WORD,
)
from noise.line cimport Line, draw, put_bytes, put_code, replace
from noise.rules.pieces cimport Typing, bytes_of, hash_piece, touches_protected
from noise.rules.tables cimport (
    CAPITAL_BIT, LETTER_BIT, LONGEST_PHRASE, PROTECTED_SORT, SPACE_SORT, Choice, Drawn, Form,
    Phrase, find_phrase, hash_on,
)
from scan.text cimport Field

cdef enum:  # A piece's fate starts as 0.
    NEW_CASE = 3  # these bits have a Case plus one
    SPARED = 4  # by the rows of letters
    DONE = 8

    SMALL_LETTER = 0x40  # a sort's top bits
    CAPITAL_LETTER = 0xC0


cdef inline const Form* draw_form(Typing* typing, Choice choice) noexcept nogil:
    cdef const Form* form = typing.tables.forms.data + choice.first
    cdef uint32_t ticket = draw(typing.line, choice.chance)
    while ticket >= form.chance:
        ticket -= form.chance
        form += 1
    return form


cdef inline int put_in_case(
    Line* line, const uint8_t* data, size_t size, uint32_t case, bint lowers
) except -1 nogil:
    """Put text with the capitals of a Case. If it `lowers`, it loses any others."""
    cdef const Alphabet* alphabet = line.text.alphabet
    cdef size_t at = 0
    cdef Char one
    while at < size and (lowers or case == UPPER_CASE or case == TITLE_CASE and not at):
        one = decode(data + at)
        if case == UPPER_CASE or case == TITLE_CASE and not at:
            put_code(line, upper(alphabet, one.code))
        elif at and at + one.size == size:
            put_code(line, lower_at_end(alphabet, one.code))
        else:
            put_code(line, lower(alphabet, one.code))
        at += one.size
    return put_bytes(line, data + at, size - at)


cdef inline int replace_if_other(Line* line, Field old) except -1 nogil:
    """Replace some bytes by what was put, unless that is the same."""
    cdef size_t size = line.inserted.size - line.claimed
    cdef const uint8_t* new = line.inserted.data + line.claimed
    cdef const uint8_t* text = line.text.data + old.start
    if (size != old.stop - old.start) | (new[0] != text[0]) or memcmp(new, text, size):
        return replace(line, old.start, old.stop)
    line.inserted.size = line.claimed
    return False


cdef inline bint has_letter(
    const Typing* typing, size_t word, uint32_t first, uint8_t kind
) noexcept nogil:
    """Whether a word has a SMALL_LETTER or a CAPITAL_LETTER, from its character `first` on."""
    cdef uint32_t i
    for i in range(typing.starts[word] + first, typing.starts[word + 1]):
        if typing.sorts[i] & CAPITAL_LETTER == kind:
            return True
    return False


cdef inline uint32_t kind_of(const Typing* typing, size_t word) noexcept nogil:
    """Return the WordKind that it has if it opens no sentence."""
    cdef const uint8_t* sorts = typing.sorts + typing.starts[word]
    if not sorts[0] & CAPITAL_BIT:
        return LOWER_WORD
    if typing.starts[word] + 1 == typing.starts[word + 1] or not sorts[1] & LETTER_BIT:
        return SINGLE_WORD
    return TITLE_WORD if has_letter(typing, word, 1, SMALL_LETTER) else UPPER_WORD


cdef inline uint32_t case_of(const Typing* typing, size_t word) noexcept nogil:
    cdef uint32_t kind = kind_of(typing, word)
    return LOWER_CASE if kind == LOWER_WORD else UPPER_CASE if kind == UPPER_WORD else TITLE_CASE


cdef inline bint opens_sentence(const Typing* typing, size_t word) noexcept nogil:
    cdef uint32_t i = typing.starts[word]
    while i > typing.starts[word - 1]:
        i -= 1
        if typing.sorts[i] == PROTECTED_SORT:
            return False
        if typing.line.text.data[typing.offsets[i]] in b".!?":
            return True
    return word == 1 and typing.opens


cdef inline void choose_case(Typing* typing, Drawn word) noexcept nogil:
    cdef uint32_t kind = kind_of(typing, word.piece), ticket
    if kind in (TITLE_WORD, SINGLE_WORD) and opens_sentence(typing, word.piece):
        kind = OPENING_WORD
    cdef const uint32_t* chances = typing.tables.capitals[kind]
    if word.ticket < chances[<int>CASES] and not touches_protected(typing, word.piece):
        ticket = draw(typing.line, chances[<int>CASES])
        typing.fates[word.piece] = 1 + (ticket >= chances[0]) + (ticket >= chances[0] + chances[1])


cdef inline int change_case(Typing* typing, size_t word) except -1 nogil:
    """Give its new case to a word that no other table has changed."""
    cdef uint8_t fate = typing.fates[word]
    if fate & DONE or not fate & NEW_CASE:
        return False
    cdef Line* line = typing.line
    cdef Field old = bytes_of(typing, word, word + 1)
    cdef uint32_t case = (fate & NEW_CASE) - 1, stop = old.stop
    if case != UPPER_CASE and not has_letter(typing, word, 1, CAPITAL_LETTER):
        stop = typing.offsets[typing.starts[word] + 1]
    put_in_case(line, line.text.data + old.start, stop - old.start, case, True)
    put_bytes(line, line.text.data + stop, old.stop - stop)
    return replace_if_other(line, old)


cdef inline int take_form(
    Typing* typing, size_t word, size_t stop, const Form* form
) except -1 nogil:
    """Give a form to the pieces from `word` to `stop`. Return False if it cannot go there."""
    cdef const uint8_t* after = typing.sorts + typing.starts[stop]
    cdef const uint8_t* text = typing.tables.texts.data + form.start
    cdef uint32_t new = typing.fates[word] & NEW_CASE
    cdef size_t piece
    if not form.is_blank:
        put_in_case(typing.line, text, form.size, new - 1 if new else case_of(typing, word), new)
    elif after[0] == SPACE_SORT and after[1] & LETTER_BIT:
        stop += 1  # a word that is left out takes its space along
    else:
        return False
    replace_if_other(typing.line, bytes_of(typing, word, stop))
    for piece in range(word, stop):
        typing.fates[piece] = DONE
    return True


cdef inline bint phrase_may_go_on(const Typing* typing, size_t word) noexcept nogil:
    """Whether one space and a word follow."""
    cdef uint32_t gap = typing.starts[word + 1]
    if word + 2 >= typing.pieces or typing.starts[word + 2] != gap + 1:
        return False
    return typing.sorts[gap] == SPACE_SORT and not touches_protected(typing, word + 2)


cdef inline int choose_form(Typing* typing, Drawn word) except -1 nogil:
    """Try the phrases that start at a word, the longest first."""
    cdef const Phrase* found[LONGEST_PHRASE]
    cdef size_t count = 0, last = word.piece
    cdef uint64_t hash = 0, ticket = word.ticket, chance
    if typing.fates[last] & DONE or touches_protected(typing, last):
        return False
    while True:
        hash = hash_on(hash, hash_piece(typing, last))
        found[count] = find_phrase(typing.tables, hash)
        if not (found[count].goes_on and count + 1 < LONGEST_PHRASE and phrase_may_go_on(typing, last)):
            break
        count, last = count + 1, last + 2
    while True:
        chance = found[count].forms.chance
        if ticket < chance:
            return take_form(typing, word.piece, last + 1, draw_form(typing, found[count].forms))
        if not count:
            return False
        if chance:  # what is left of the span becomes the whole again
            ticket = (ticket - chance) * typing.span // (typing.span - chance)
        count, last = count - 1, last - 2
