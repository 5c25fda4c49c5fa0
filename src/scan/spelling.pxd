"""A language's patterns: the marks that belong to its spelling, and its rules of case.

fastnoise/noise/languages/spelling.py reads them. In a pattern, * is any letter or digit, and _ the
edge of a word.
"""

from libc.stdint cimport uint32_t

from common.chars cimport (
    SPACE, SPELT, WORD, Char, Letter, Pattern, Patterns, flags_of, lower, read_letter,
)
from scan.text cimport Text, char_at, char_before, flags_at, flags_before, is_guarded

cdef enum:
    LONGEST_QUOTE = 400  # bytes
    ANY = 0x2A
    EDGE = 0x5F
    APOSTROPHE = 0x27


cdef inline uint32_t usual_form(uint32_t code) noexcept nogil:
    return APOSTROPHE if code == 0x2019 else 0x2D if code in (0x2010, 0x2011) else code


cdef inline bint matches(const Text* text, uint32_t wanted, Char one, bint is_last) noexcept nogil:
    """Only a pattern's last place may lie outside the field."""
    cdef uint32_t flags = flags_of(text.alphabet, one.code)
    if wanted == EDGE or wanted == ANY:
        return (flags & WORD != 0) == (wanted == ANY)
    if wanted == 0x20:
        return flags & SPACE or is_last and one.code < 0x20
    return usual_form(lower(text.alphabet, one.code)) == wanted


cdef inline bint has_mark(const Text* text, uint32_t at, const Pattern* pattern) noexcept nogil:
    cdef uint32_t left = at, i
    cdef Char one
    for i in range(pattern.mark, pattern.size):
        one = char_at(text, at)
        if not matches(text, pattern.codes[i], one, i + 1 == pattern.size):
            return False
        at += one.size
    for i in range(pattern.mark, 0, -1):
        one = char_before(text, left)
        if not matches(text, pattern.codes[i - 1], one, i == 1):
            return False
        left -= one.size
    return True


cdef inline bint closes_quote(const Text* text, uint32_t at) noexcept nogil:
    """Whether the nearest single quote before `at`, those inside words apart, is an opening one."""
    cdef uint32_t floor = at - min(at, <uint32_t>LONGEST_QUOTE), after = 0
    cdef Char one = char_before(text, at)
    while at > floor and one.code not in (0x09, 0x0A):
        at -= one.size
        if one.code in (APOSTROPHE, 0x2018, 0x2019, 0x201A):
            if not after & WORD or not flags_before(text, at) & WORD:
                return after & WORD != 0
        after, one = flags_of(text.alphabet, one.code), char_before(text, at)
    return False


cdef inline bint is_spelt(const Text* text, uint32_t at) noexcept nogil:
    """Whether the punctuation mark at `at` belongs to a word's spelling."""
    cdef const Pattern* patterns = text.alphabet.marks.data
    cdef Char one = char_at(text, at)
    cdef size_t i
    if flags_of(text.alphabet, one.code) & SPELT:
        for i in range(text.alphabet.marks.size):
            if has_mark(text, at, &patterns[i]):
                if usual_form(one.code) != APOSTROPHE or flags_at(text, at + one.size) & WORD:
                    return True
                return not closes_quote(text, at)
    return False


cdef inline const Pattern* find_case_rule(
    const Text* text, uint32_t case, uint32_t* at, bint starts_word
) noexcept nogil:
    """Return the first rule that fits at `at`, and move `at` past its letters; or NULL."""
    cdef const Patterns* rules = &text.alphabet.case_rules[case]
    cdef const Pattern* rule
    cdef Letter letter
    cdef uint32_t stop, i
    cdef size_t number
    for number in range(rules.size):
        rule, stop = rules.data + number, at[0]
        for i in range(rule.size):
            if rule.codes[i] == EDGE:
                if i and flags_at(text, stop) & WORD or not i and not starts_word:
                    break
                continue
            letter = read_letter(text.alphabet, text.data, stop)
            if letter.code != rule.codes[i] or is_guarded(text, stop):
                break
            stop = letter.stop
        else:
            at[0] = stop
            return rule
    return NULL
