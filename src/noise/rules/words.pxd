"""The tables [capitals] and [words]: a word takes another case, or another form."""

from libc.stdint cimport uint8_t, uint32_t, uint64_t

from common.bits cimport low_bits, pick
from common.chars cimport Alphabet, Char, decode, lower, lower_at_end, upper
from common.enums cimport (
    CASES, LOWER_CASE, LOWER_WORD, OPENING_WORD, SINGLE_WORD, TITLE_CASE, TITLE_WORD, UPPER_CASE,
    UPPER_WORD,
)
from noise.line cimport Line, draw_bits, put_bytes, put_code, replace_if_other
from noise.rules.pieces cimport Typing, bytes_of, hash_piece, touches_protected
from noise.rules.tables cimport (
    CAPITAL_BIT, LETTER_BIT, LONGEST_PHRASE, PROTECTED_SORT, SORTS, SPACE_SORT, Choice, Form,
    Phrase, find_phrase, hash_on, ticket_of,
)
from scan.text cimport WINDOW, Field, byte_range

cdef enum:  # A piece's fate starts as 0.
    NEW_CASE = 3  # these bits have a Case plus one
    DONE = 4

    SMALL_LETTER = 0x40  # a sort's top bits
    CAPITAL_LETTER = 0xC0


cdef inline const Form* draw_form(Typing* typing, Choice choice, uint64_t bits) noexcept nogil:
    """Draw a form with the low 32 of the random bits. The ticket uses the top bits."""
    cdef const Form* form = typing.tables.forms.data + choice.first
    cdef uint32_t ticket = (<uint64_t><uint32_t>bits * choice.chance) >> 32
    while ticket >= form.chance:
        ticket -= form.chance
        form += 1
    return form


cdef inline int put_recased(
    Line* line, const uint8_t* data, size_t size, uint32_t case
) except -1 nogil:
    cdef const Alphabet* alphabet = line.text.alphabet
    cdef size_t at = 0
    cdef Char one
    while at < size:
        one = decode(data + at)
        if case == UPPER_CASE or case == TITLE_CASE and not at:
            put_code(line, upper(alphabet, one.code))
        elif at and at + one.size == size:
            put_code(line, lower_at_end(alphabet, one.code))
        else:
            put_code(line, lower(alphabet, one.code))
        at += one.size
    return 0


cdef inline int put_with_first(
    Line* line, const uint8_t* data, size_t size, bint is_capital
) except -1 nogil:
    """Put some text, with a capital or a small letter first."""
    cdef Char one = decode(data)
    cdef const Alphabet* alphabet = line.text.alphabet
    put_code(line, pick(is_capital, upper(alphabet, one.code), lower(alphabet, one.code)))
    return put_bytes(line, data + one.size, size - one.size)


cdef inline int put_form(Typing* typing, const Form* form, uint32_t case) except -1 nogil:
    """Put a form with the capitals of a Case, besides those that it has."""
    cdef const uint8_t* text = typing.tables.texts.data + form.start
    if case == LOWER_CASE or not form.size:
        return put_bytes(typing.line, text, form.size)
    if case == TITLE_CASE:
        return put_with_first(typing.line, text, form.size, True)
    return put_recased(typing.line, text, form.size, case)


cdef inline bint has_letter(
    const Typing* typing, size_t word, uint32_t first, uint8_t kind
) noexcept nogil:
    """Whether a word has a SMALL_LETTER or a CAPITAL_LETTER, from its character `first` on."""
    cdef uint32_t at = typing.starts[word] + first, stop = typing.starts[word + 1]
    while at < stop:
        if byte_range(typing.sorts + at, kind, SORTS) & low_bits(min(stop - at, <uint32_t>WINDOW)):
            return True
        at += WINDOW
    return False


cdef inline uint32_t kind_of(const Typing* typing, size_t word) noexcept nogil:
    """Return a word's WordKind, ignoring whether it opens a sentence."""
    cdef const uint8_t* sorts = typing.sorts + typing.starts[word]
    cdef uint8_t second = pick(typing.starts[word] + 1 < typing.starts[word + 1], sorts[1], 0)
    if sorts[0] & second & CAPITAL_LETTER == CAPITAL_LETTER:
        return TITLE_WORD if has_letter(typing, word, 2, SMALL_LETTER) else UPPER_WORD
    cdef uint32_t with_capital = pick(second & LETTER_BIT, TITLE_WORD, SINGLE_WORD)
    return pick(sorts[0] & CAPITAL_BIT, with_capital, LOWER_WORD)


cdef inline uint32_t case_of(const Typing* typing, size_t word) noexcept nogil:
    cdef uint32_t kind = kind_of(typing, word)
    return pick(kind == LOWER_WORD, LOWER_CASE, pick(kind == UPPER_WORD, UPPER_CASE, TITLE_CASE))


cdef inline bint opens_sentence(const Typing* typing, size_t word) noexcept nogil:
    cdef uint32_t i = typing.starts[word], size = i - typing.starts[word - 1]
    if (size == 0) | (size == 1) & ((typing.sorts + i - 1)[0] == SPACE_SORT):  # as nearly always
        return (word == 1) & typing.opens
    while i > typing.starts[word - 1]:
        i -= 1
        if typing.sorts[i] == PROTECTED_SORT:
            return False
        if typing.line.text.data[typing.offsets[i]] in b".!?":
            return True
    return word == 1 and typing.opens


cdef inline bint choose_case(Typing* typing, uint32_t word) noexcept nogil:
    """Compare a word's ticket with its chances, and return whether it takes another case."""
    cdef uint64_t bits = draw_bits(typing.line)
    cdef uint32_t kind = kind_of(typing, word), ticket = ticket_of(typing.lottery, word // 2, bits)
    cdef bint opens = opens_sentence(typing, word)
    kind = pick(opens & (kind != LOWER_WORD) & (kind != UPPER_WORD), OPENING_WORD, kind)
    cdef const uint32_t* chances = typing.tables.capitals[kind]
    cdef bint is_hit = (ticket < chances[<int>CASES]) > touches_protected(typing, word)
    ticket = (<uint64_t><uint32_t>bits * chances[<int>CASES]) >> 32
    typing.fates[word] = is_hit * (1 + (ticket >= chances[0]) + (ticket >= chances[0] + chances[1]))
    return is_hit


cdef inline int change_case(Typing* typing, size_t word) except -1 nogil:
    """Give its new case to a word that no other table has changed."""
    cdef uint8_t fate = typing.fates[word]
    if fate & DONE:
        return False
    cdef Line* line = typing.line
    cdef Field old = bytes_of(typing, word, word + 1)
    cdef uint32_t case = (fate & NEW_CASE) - 1
    if case == UPPER_CASE or has_letter(typing, word, 1, CAPITAL_LETTER):
        put_recased(line, line.text.data + old.start, old.stop - old.start, case)
    else:
        put_with_first(line, line.text.data + old.start, old.stop - old.start, case == TITLE_CASE)
    return replace_if_other(line, old)


cdef inline int take_form(
    Typing* typing, size_t word, size_t stop, const Form* form
) except -1 nogil:
    """Give a form to the pieces from `word` to `stop`. Return False if it cannot go there."""
    cdef const uint8_t* after = typing.sorts + typing.starts[stop]
    cdef const uint8_t* text = typing.tables.texts.data + form.start
    cdef uint32_t new = typing.fates[word] & NEW_CASE
    cdef size_t piece
    if new and not form.is_blank:
        put_recased(typing.line, text, form.size, new - 1)
    elif not form.is_blank:
        put_form(typing, form, case_of(typing, word))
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


cdef inline int choose_form(Typing* typing, uint32_t number) except -1 nogil:
    """Try the phrases that start at a word, the longest first."""
    cdef const Phrase* found[LONGEST_PHRASE]
    cdef size_t word = 2 * number - typing.first_place + 1, last = word, count = 0
    cdef uint64_t bits = draw_bits(typing.line), ticket = ticket_of(typing.lottery, number, bits)
    cdef uint64_t hash = 0, chance, span = typing.lottery.span
    if typing.fates[last] & DONE or touches_protected(typing, last):
        return False
    while True:
        hash = hash_on(hash, hash_piece(typing, last))
        found[count] = find_phrase(typing.tables, hash)
        if count + 1 == LONGEST_PHRASE or not found[count].goes_on:
            break
        if not phrase_may_go_on(typing, last):
            break
        count, last = count + 1, last + 2
    while True:
        chance = found[count].forms.chance
        if ticket < chance:
            return take_form(typing, word, last + 1, draw_form(typing, found[count].forms, bits))
        if not count:
            return False
        if chance:  # rescale the ticket to the full span
            ticket = (ticket - chance) * span // (span - chance)
        count, last = count - 1, last - 2
