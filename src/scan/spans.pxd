"""Helpers for finding protected spans: marking bytes as guarded, and testing nearby text."""

from libc.stdint cimport uint8_t, uint32_t
from libc.string cimport memset, strchr, strlen

from common.chars cimport MARK, UNSPACED, WORD
from scan.text cimport (
    GUARDED, Text, byte_at, byte_before, char_at, flags_at, flags_before, letter_start, set_bits,
)

cdef enum:
    LONGEST_LISTED = 12


cdef inline uint32_t guard(Text* text, uint32_t start, uint32_t stop) noexcept nogil:
    """Protect a span, widened so that no letter is parted from its marks."""
    while byte_at(text, stop) >= 0xCC and flags_at(text, stop) & MARK:
        stop += char_at(text, stop).size
    if byte_at(text, start) >= 0xCC:
        start = letter_start(text, start)
    set_bits(text, GUARDED, start, stop, True)
    return stop


cdef inline bint is_one_of(uint32_t code, const char* characters) noexcept nogil:
    return 0 < code < 0x80 and strchr(characters, code) != NULL


cdef inline bint is_alpha(uint8_t byte) noexcept nogil:
    return <uint8_t>((byte | 0x20) - 0x61) < 26


cdef inline bint is_digit(uint8_t byte) noexcept nogil:
    return <uint8_t>(byte - 0x30) < 10


cdef inline bint joins_words(uint32_t code) noexcept nogil:
    """Apostrophes and hyphens."""
    return code in (0x27, 0x2D, 0x2010, 0x2011, 0x2019)


cdef inline bint is_name(uint8_t byte, const char* also) noexcept nogil:
    return is_alpha(byte) or is_digit(byte) or byte > 0x20 and is_one_of(byte, also)


cdef inline uint32_t skip_name(const Text* text, uint32_t at, const char* also) noexcept nogil:
    while is_name(byte_at(text, at), also):
        at += 1
    return at


cdef inline uint32_t name_start(const Text* text, uint32_t at, const char* also) noexcept nogil:
    while is_name(byte_before(text, at), also):
        at -= 1
    return at


cdef inline bint has_text(const Text* text, uint32_t at, const char* expected) noexcept nogil:
    while expected[0] and byte_at(text, at) == <uint8_t>expected[0]:
        at += 1
        expected += 1
    return not expected[0]


cdef inline bint is_word(uint32_t flags) noexcept nogil:
    """Whether a character extends an adjacent word. Those of scripts without spaces do not."""
    return flags & WORD and not flags & UNSPACED


cdef inline bint word_at(const Text* text, uint32_t at) noexcept nogil:
    return is_word(flags_at(text, at))


cdef inline bint word_before(const Text* text, uint32_t at) noexcept nogil:
    return is_word(flags_before(text, at))


cdef inline uint32_t token_end(const Text* text, uint32_t at) noexcept nogil:
    while byte_at(text, at) > 0x20:
        at += 1
    return at


cdef inline bint is_listed_in_any_case(
    const Text* text, uint32_t start, uint32_t stop, const char* words
) noexcept nogil:
    """Whether the text is one of the sorted words, which have spaces around them."""
    cdef char[16] word
    cdef uint32_t low = 0, high = strlen(words) - 1, middle, i
    if not 0 < stop - start <= LONGEST_LISTED:
        return False
    memset(word, b" ", sizeof(word))
    for i in range(stop - start):
        word[i + 1] = max(byte_at(text, start + i), 0x21) | 0x20
    while low < high:  # a binary search; both are at spaces
        middle = (low + high) // 2
        while words[middle] != b" ":
            middle -= 1
        i = 1
        while words[middle + i] == word[i] != b" ":
            i += 1
        if words[middle + i] == word[i]:
            return True
        if words[middle + i] > word[i]:
            high = middle
        else:
            low = middle + i
            while words[low] != b" ":
                low += 1
    return False


cdef inline bint is_listed(
    const Text* text, uint32_t start, uint32_t stop, const char* words
) noexcept nogil:
    """As `is_listed_in_any_case`, but the text must be all lower case or all upper case."""
    cdef uint32_t small = 0, capital = 0, at
    if not is_listed_in_any_case(text, start, stop, words):
        return False
    for at in range(start, stop):
        small |= byte_at(text, at) >= b"a"
        capital |= b"A" <= byte_at(text, at) <= b"Z"
    return not (small and capital)
