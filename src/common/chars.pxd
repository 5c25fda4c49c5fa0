"""Characters and letters: decoding, Unicode classes, case, and a language's tables."""

from libc.stdint cimport uint8_t, uint16_t, uint32_t, uint64_t

from common.bits cimport CHECK, pick
from common.enums cimport CASES, LOOK_ALIKES, MARKED_FORMS, TABLES, Table
from common.memory cimport Buffer, Numbers, append_code


cdef extern from "common/unicode_tables.h" nogil:
    enum:
        CLASS_RUNS_SIZE
        UPPER_PAIRS_SIZE
        LOWER_PAIRS_SIZE
        COMPOSITIONS_SIZE
    const uint32_t* CLASS_RUNS
    const uint32_t* UPPER_PAIRS
    const uint32_t* LOWER_PAIRS
    const uint64_t* COMPOSITIONS

cdef enum:
    LETTER = 1
    MARK = 2
    DIGIT = 4
    SENTENCE_PUNCTUATION = 8
    TERMINAL = 16  # can end a sentence or a clause
    UPPER = 32
    LOWER = 64
    SPACE = 128
    IN_TABLE = 256  # shifted left by a Table
    SPELT = 0x2000  # a punctuation mark that may belong to a word; see scan/spelling.pxd
    INVISIBLE = 0x4000  # a soft hyphen, joiner or the like, which does not end a word
    UNSPACED = 0x8000  # a letter of a script without spaces
    FIRST = 0x10000  # of its word; this and LAST are set by read_token
    LAST = 0x20000
    WORD = LETTER | MARK | DIGIT

    PLANE = 0x10000  # case and a language's tables cover the code points below this
    CODE_POINT = 0x1FFFFF
    SHARP_S = 0xDF
    CAPITAL_SIGMA = 0x3A3
    FINAL_SIGMA = 0x3C2
    LONGEST_PATTERN = 8

cdef struct Char:
    uint32_t code
    uint32_t size

cdef struct Letter:
    uint32_t start
    uint32_t stop
    uint32_t code  # composed with its marks; those that do not compose are hashed above CODE_POINT
    uint32_t flags

cdef struct Codes:
    const uint32_t* codes
    uint32_t size

cdef struct Pattern:  # see scan/spelling.pxd
    uint32_t codes[LONGEST_PATTERN]
    uint32_t size
    uint32_t mark  # the place of the mark among the codes
    uint32_t spelling[LONGEST_PATTERN]  # of a rule of case
    uint32_t spelling_size

cdef struct Patterns:
    Pattern* data
    size_t size
    size_t capacity

cdef extern from "scan/sieve.h" nogil:
    ctypedef struct Sieve:
        bint capitals
        uint8_t[2] leads
        uint8_t[2][16] passed

cdef struct Alphabet:  # alphabet.pxd makes it
    uint16_t flags[PLANE]
    uint16_t to_lower[PLANE]  # XORed with the code point, so that zero changes nothing
    uint16_t to_upper[PLANE]
    uint32_t entries[TABLES][PLANE]  # an offset into `pool` << 8 | a size
    uint8_t short_spellings[TABLES][0x800][4]  # up to three ASCII letters, and their number
    uint8_t ascii_sets[TABLES][16]  # the table's ASCII letters, for `ascii_members`
    Sieve in_table[TABLES]
    Sieve capitals
    bint own_capitals
    uint32_t comma
    Patterns marks
    Patterns case_rules[CASES]
    Numbers pool
    uint32_t size  # the number of the language's own letters, which come first in `pool`


cdef inline uint32_t two_byte_code(uint32_t lead, uint32_t second) noexcept nogil:
    """Decode a two-byte character. The lead byte of a longer one gives 0x800 or more."""
    return ((lead & 0x3F) << 6) | (second & 0x3F)


cdef inline Char decode_short(const uint8_t* at) noexcept nogil:
    """Decode one or two bytes without a branch. A longer character gives a code from 0x800."""
    cdef uint32_t lead = at[0], more = lead >> 7
    return Char(pick(more, two_byte_code(lead, at[more]), lead), 1 + more)


cdef inline Char decode(const uint8_t* at) noexcept nogil:
    """Decode valid UTF-8."""
    cdef uint32_t lead = at[0]
    if lead < 0xE0:
        return decode_short(at)
    if lead < 0xF0:
        return Char((lead & 0xF) << 12 | (at[1] & 0x3F) << 6 | at[2] & 0x3F, 3)
    return Char((lead & 7) << 18 | (at[1] & 0x3F) << 12 | (at[2] & 0x3F) << 6 | at[3] & 0x3F, 4)


cdef inline uint32_t search_class(uint32_t code) noexcept nogil:
    cdef uint32_t low = 0, high = CLASS_RUNS_SIZE, middle
    while high - low > 1:
        middle = (low + high) // 2
        if CLASS_RUNS[middle] >> 8 <= code:
            low = middle
        else:
            high = middle
    return CLASS_RUNS[low] & 0xFF


cdef inline uint32_t flags_of(const Alphabet* alphabet, uint32_t code) noexcept nogil:
    return alphabet.flags[code] if code < PLANE else search_class(code)


cdef inline uint32_t lower(const Alphabet* alphabet, uint32_t code) noexcept nogil:
    return code if code & 0x1F0000 else code ^ alphabet.to_lower[code & 0xFFFF]


cdef inline uint32_t upper(const Alphabet* alphabet, uint32_t code) noexcept nogil:
    return code if code & 0x1F0000 else code ^ alphabet.to_upper[code & 0xFFFF]


cdef inline uint32_t lower_at_end(const Alphabet* alphabet, uint32_t code) noexcept nogil:
    """Lower-case the last of several letters, where Greek has a sigma of its own."""
    return FINAL_SIGMA if code == CAPITAL_SIGMA else lower(alphabet, code)


cdef inline uint32_t compose(uint32_t base, uint32_t mark) noexcept nogil:
    """Return the precomposed form of a base letter and a combining mark, or 0."""
    cdef uint64_t key = <uint64_t>base << 16 | mark
    cdef uint32_t low = 0, high = COMPOSITIONS_SIZE, middle
    while high - low > 1:
        middle = (low + high) // 2
        if COMPOSITIONS[middle] >> 16 <= key:
            low = middle
        else:
            high = middle
    return COMPOSITIONS[low] & 0xFFFF if COMPOSITIONS[low] >> 16 == key and mark < PLANE else 0


cdef inline void add_mark(const Alphabet* alphabet, Letter* letter, Char mark) noexcept nogil:
    cdef uint32_t base = letter.code & CODE_POINT, loose = letter.code >> 21
    cdef uint32_t composed = compose(base, mark.code)
    if composed:
        base = composed
    else:
        loose = (loose * 131 + mark.code) % 2047 + 1
    letter.code = loose << 21 | base
    letter.flags = flags_of(alphabet, base)
    letter.stop += mark.size
    if loose:
        letter.flags &= ~(IN_TABLE << MARKED_FORMS | IN_TABLE << LOOK_ALIKES)


cdef inline Letter read_letter(
    const Alphabet* alphabet, const uint8_t* data, uint32_t at
) noexcept nogil:
    """Read the character at `at`, with its marks if it is a letter. More text must follow."""
    cdef Char one = decode(data + at)
    cdef Letter letter = Letter(at, at + one.size, one.code, flags_of(alphabet, one.code))
    while letter.flags & LETTER and data[letter.stop] >= 0xCC:  # no mark has a smaller lead
        one = decode(data + letter.stop)
        if not flags_of(alphabet, one.code) & MARK:
            break
        add_mark(alphabet, &letter, one)
    return letter


cdef inline int append_loose_marks(
    Buffer* buffer, const uint8_t* data, const Letter* letter
) except -1 nogil:
    """Append those marks of a letter that are not composed into its code."""
    if letter.code <= CODE_POINT:
        return 0
    cdef Char one = decode(data + letter.start)
    cdef uint32_t base = one.code, at = letter.start + one.size
    while at < letter.stop:
        one = decode(data + at)
        at += one.size
        if compose(base, one.code):
            base = compose(base, one.code)
        else:
            append_code(buffer, one.code)
    return 0


cdef inline Codes look_up(const Alphabet* alphabet, Table table, uint32_t code) noexcept nogil:
    CHECK((code & CODE_POINT) < PLANE)
    cdef uint32_t entry = alphabet.entries[<int>table][code & 0xFFFF]
    return Codes(alphabet.pool.data + (entry >> 8), entry & 0xFF)
