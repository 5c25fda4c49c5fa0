"""Characters and letters: decoding, Unicode classes, case, and a language's tables."""

from libc.stdint cimport uint8_t, uint16_t, uint32_t, uint64_t
from libc.stdlib cimport calloc, free
from libc.string cimport memcpy

from common.bits cimport CHECK, pick
from common.memory cimport Buffer, append_code, extend, release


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

# What a language says about a letter: letters to choose from, or one spelling.
cdef enum Table:
    NEIGHBOURS, MARKED_FORMS, LOOK_ALIKES, PLAIN_SPELLING, PHONETIC_SPELLING, TABLES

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
    INVISIBLE = 0x4000  # it ends no word
    UNSPACED = 0x8000  # a letter of a script without spaces
    FIRST = 0x10000  # of its word; this and LAST are set by read_token
    LAST = 0x20000
    WORD = LETTER | MARK | DIGIT

    PLANE = 0x10000  # case and a language's tables cover the code points below this
    CODE_POINT = 0x1FFFFF
    SHARP_S = 0xDF
    CAPITAL_SIGMA = 0x3A3
    FINAL_SIGMA = 0x3C2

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

cdef struct Alphabet:
    uint16_t[0x10000] flags
    uint16_t[0x10000] to_lower  # XORed with the code point, so that zero changes nothing
    uint16_t[0x10000] to_upper
    uint32_t[5][0x10000] entries  # by Table: an offset into `pool` << 8 | a size
    uint8_t[5][0x800][4] short_spellings  # by Table: up to three ASCII letters, and their number
    uint8_t[5][16] ascii_sets  # by Table: its ASCII letters, for `ascii_members`
    bint own_capitals
    uint32_t comma
    Buffer marks  # these two hold the Patterns of scan/spelling.pxd
    Buffer[3] case_rules  # by Case
    Buffer pool
    uint32_t size  # the language's own letters open the pool


cdef inline uint32_t two_byte_code(uint32_t lead, uint32_t second) noexcept nogil:
    """The lead of a longer character gives a code from 0x800."""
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
    """Return the one letter that equals both, or 0."""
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
    return Codes(<const uint32_t*>alphabet.pool.data + (entry >> 8), entry & 0xFF)


cdef inline int mark_scripts(Alphabet* alphabet) except -1:
    cdef uint32_t code, first, last
    for first, last in [  # the soft hyphen, joiners, and the controls of direction
        (0xAD, 0xAD), (0x61C, 0x61C), (0x200C, 0x200F), (0x202A, 0x202E), (0x2060, 0x2060),
        (0x2066, 0x2069),
    ]:
        for code in range(first, last + 1):
            alphabet.flags[code % PLANE] |= INVISIBLE
    for first, last in [  # Thai to Burmese, Khmer, kana and Chinese characters
        (0xE00, 0x109F), (0x1780, 0x17FF), (0x3005, 0x30FF), (0x3400, 0x9FFF), (0xF900, 0xFAFF),
        (0xFF66, 0xFF9F),
    ]:
        for code in range(first, last + 1):
            if flags_of(alphabet, code) & (LETTER | MARK):
                alphabet.flags[code % PLANE] |= UNSPACED
    return 0


cdef inline Alphabet* new_alphabet(dict capitals) except NULL:
    """Return Unicode's classes and cases, with a language's own capitals (i to İ)."""
    cdef Alphabet* alphabet = <Alphabet*>calloc(1, sizeof(Alphabet))
    cdef uint32_t i, code, small, capital
    if alphabet == NULL:
        raise MemoryError
    for i in range(CLASS_RUNS_SIZE - 1):
        for code in range(CLASS_RUNS[i] >> 8, min(CLASS_RUNS[i + 1] >> 8, <uint32_t>PLANE)):
            alphabet.flags[code] = CLASS_RUNS[i] & 0xFF
    for i in range(UPPER_PAIRS_SIZE):
        alphabet.to_upper[UPPER_PAIRS[i] >> 16] = (UPPER_PAIRS[i] >> 16 ^ UPPER_PAIRS[i]) & 0xFFFF
    for i in range(LOWER_PAIRS_SIZE):
        alphabet.to_lower[LOWER_PAIRS[i] >> 16] = (LOWER_PAIRS[i] >> 16 ^ LOWER_PAIRS[i]) & 0xFFFF
    mark_scripts(alphabet)
    alphabet.own_capitals = len(capitals) > 0
    for pair in capitals.items():
        small, capital = ord(pair[0]), ord(pair[1])
        if small < PLANE and capital < PLANE:
            alphabet.to_upper[small] = alphabet.to_lower[capital] = small ^ capital
    return alphabet


cdef inline int fill_alphabet(Alphabet* alphabet, str letters, tables) except -1:
    """Add a language's letters, and one mapping of letter to letters for each Table."""
    cdef Py_UCS4 one
    cdef uint32_t table, code
    alphabet.size = len(letters)
    for one in letters:
        (<uint32_t*>extend(&alphabet.pool, 4))[0] = one
    for table in range(TABLES):
        for letter, value in tables[table].items():
            code = ord(letter)
            if code >= PLANE or not 0 < len(value) < 256:
                raise ValueError(f"the table entry for {letter!r} does not fit")
            alphabet.flags[code % PLANE] |= IN_TABLE << table
            if code < 0x80:
                alphabet.ascii_sets[table][code & 0xF] |= 1 << (code >> 4)
            alphabet.entries[table][code] = alphabet.pool.size // 4 << 8 | len(value)
            for one in <str?>value:
                (<uint32_t*>extend(&alphabet.pool, 4))[0] = one
            # The case of a capital's second letter depends on the word.
            if 0x80 <= code < 0x800 and len(value) <= (1 if alphabet.flags[code] & UPPER else 3):
                if value.isascii():
                    packed = value.encode().ljust(3) + bytes([len(value)])
                    memcpy(alphabet.short_spellings[table][code], <const char*>packed, 4)
    return 0


cdef inline void free_alphabet(Alphabet* alphabet) noexcept nogil:
    cdef int case
    if alphabet != NULL:
        release(&alphabet.pool)
        release(&alphabet.marks)
        for case in range(3):
            release(&alphabet.case_rules[case])
        free(alphabet)
