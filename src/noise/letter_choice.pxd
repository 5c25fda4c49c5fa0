"""Choosing one letter of a token, uniformly among the letters that a type can edit."""

from libc.stdint cimport uint32_t

from common.bits cimport bits_below, count_bits, low_bits, lowest_bit, select_bit
from common.chars cimport FIRST, IN_TABLE, LAST, UPPER, Alphabet, Letter, lower
from common.enums cimport TABLES
from noise.keystrokes cimport has_keyed
from noise.line cimport Line, Token, draw, read_token
from scan.plain_word cimport SHORTEST_WORD, PlainWord, find_plain_word, plain_letter
from scan.text cimport LETTERS, WINDOW, Text, ascii_members, bits_from, has_window, may_repeat

cdef enum:  # A rule is one of these, or a Table that must have the letter.
    ANY_LETTER = TABLES
    INNER = TABLES + 1  # not the last of its word
    DOUBLED = TABLES + 2  # the same as the next
    SWAPPABLE = TABLES + 3  # with the next
    KEYED = 2  # what `choose_letter` may return


cdef inline bint fits(const Alphabet* alphabet, const Letter* letter, int rule) noexcept nogil:
    if rule <= ANY_LETTER:
        return rule == ANY_LETTER or letter.flags & IN_TABLE << rule != 0
    if letter.flags & LAST or rule == INNER:
        return not letter.flags & LAST
    if lower(alphabet, letter.code) == lower(alphabet, letter[1].code):
        return rule == DOUBLED and letter.stop == letter[1].start
    # The capital of a title-case word stays put.
    return rule == SWAPPABLE and not (letter.flags & FIRST and is_title(letter))


cdef inline bint is_title(const Letter* first) noexcept nogil:
    return first.flags & ~first[1].flags & UPPER != 0


cdef inline int choose_any_letter(
    Line* line, uint32_t start, int rule, Letter* chosen
) except -1 nogil:
    cdef Token token
    cdef uint32_t i, count = 0
    read_token(line, start, &token, False)
    for i in range(token.size):
        token.places[count] = i
        count += fits(line.text.alphabet, &token.letters[i], rule)
    if count:
        i = token.places[draw(line, count)]
        chosen[0], chosen[1] = token.letters[i], token.letters[min(i + 1, token.size - 1)]
    return count > 0


cdef inline uint32_t find_doubled(const Text* text, uint32_t start, PlainWord word) noexcept nogil:
    cdef uint32_t doubled = 0, left = word.letters, bit = 0, before = 0, code
    if has_window(text) and not may_repeat(text.data + start) & bits_below(word.size):
        return 0
    while left:
        code = lower(text.alphabet, plain_letter(text, start + lowest_bit(left)).code)
        doubled |= bit * (code == before)
        before, bit = code, left & (0 - left)
        left ^= bit
    return doubled


cdef inline int choose_letter(
    Line* line, uint32_t start, int rule, Letter* chosen, bint by_keys
) except -1 nogil:
    """Fill `chosen` with a letter that fits and the next; return whether there was one.

    With `by_keys`, return KEYED instead for a Korean or Indic token; see keystrokes.pxd.
    A plain word gives the same result as `choose_any_letter`, without decoding its other letters.
    """
    cdef const Text* text = line.text
    cdef PlainWord word
    if not find_plain_word(text, start, IN_TABLE << rule, &word):
        if by_keys and has_keyed(line, start):
            return KEYED
        return choose_any_letter(line, start, rule, chosen)
    cdef uint32_t fitting = word.letters, count = count_bits(fitting), place
    if count < SHORTEST_WORD:
        return False
    cdef uint32_t last = 1u << (word.size - 1)  # the last byte, and then the last letter
    last >>= not (fitting & last)
    if rule < ANY_LETTER:
        fitting &= word.flagged | ascii_members(text.data + start, text.alphabet.ascii_sets[rule])
    elif rule == DOUBLED:
        fitting = find_doubled(text, start, word)
    elif rule != ANY_LETTER:
        fitting ^= last
    if rule == SWAPPABLE:
        chosen[0] = plain_letter(text, start)
        chosen[1] = plain_letter(text, chosen[0].stop)
        fitting &= ~(find_doubled(text, start, word) | is_title(chosen))
    if not fitting:
        return False
    place = select_bit(fitting, draw(line, count_bits(fitting)))
    chosen[0] = plain_letter(text, start + place)
    chosen[0].flags |= LAST * ((last >> place) & 1)
    chosen[1] = plain_letter(text, chosen[0].stop)
    return True


cdef inline bint may_have_doubled(const Text* text, uint32_t start, uint32_t stop) noexcept nogil:
    """False only if no letter from `start` to `stop` is DOUBLED."""
    cdef uint32_t places, at, code
    if not has_window(text):
        return True
    while start < stop:
        places = may_repeat(text.data + start) & bits_from(text, LETTERS, start)
        places &= low_bits(min(stop - start, <uint32_t>WINDOW))
        while places:
            at = start + lowest_bit(places)
            places &= places - 1
            if text.data[at] == 0xE2 and text.data[at + 1] == 0x80:  # dashes and quotes
                continue
            if not (0xC3 <= text.data[at] < 0xCC and text.data[at + 2] < 0xCC):
                return True
            code = lower(text.alphabet, plain_letter(text, at).code)
            if code == lower(text.alphabet, plain_letter(text, at + 2).code):
                return True
        start += WINDOW
    return False
