"""Building an Alphabet from Unicode's tables and a language's tables."""

from libc.stdint cimport uint32_t
from libc.stdlib cimport free
from libc.string cimport memcpy

from common.chars cimport (
    CLASS_RUNS, CLASS_RUNS_SIZE, IN_TABLE, INVISIBLE, LETTER, LONGEST_PATTERN, LOWER_PAIRS,
    LOWER_PAIRS_SIZE, MARK, PLANE, SPELT, UNSPACED, UPPER, UPPER_PAIRS, UPPER_PAIRS_SIZE, Alphabet,
    Pattern, Patterns, Sieve, flags_of, two_byte_code,
)
from common.enums cimport CASES, TABLES
from common.memory cimport allocate, push, release
from scan.spelling cimport APOSTROPHE, usual_form


cdef inline int mark_scripts(Alphabet* alphabet) except -1:
    cdef uint32_t code, first, last
    for first, last in [  # the soft hyphen, joiners, and the controls of direction
        (0xAD, 0xAD), (0x61C, 0x61C), (0x200C, 0x200F), (0x202A, 0x202E), (0x2060, 0x2060),
        (0x2066, 0x2069),
        (0x55B, 0x55C), (0x55E, 0x55F),  # Armenian puts these marks over a vowel, as in ինչպե՞ս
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
    cdef Alphabet* alphabet = <Alphabet*>allocate(sizeof(Alphabet))
    cdef uint32_t i, code, small, capital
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


cdef inline void fill_sieve(Sieve* sieve, const Alphabet* alphabet, list leads, uint32_t wanted):
    """Make the sieve skip the characters, under two lead bytes, that have no `wanted` flag."""
    cdef uint32_t i, second
    for i in range(min(len(leads), 2)):
        sieve.leads[i] = leads[i]
        for second in range(0x40):
            if not alphabet.flags[two_byte_code(sieve.leads[i], second)] & wanted:
                sieve.passed[i][second & 0xF] |= 1 << (second >> 4)


cdef inline int fill_sieves(Alphabet* alphabet, str letters) except -1:
    cdef uint32_t table
    cdef list leads = [letter.encode()[0] for letter in letters if 0x80 <= ord(letter) < 0x800]
    leads = sorted(sorted(set(leads)), key=leads.count, reverse=True)
    for table in range(TABLES):
        fill_sieve(&alphabet.in_table[table], alphabet, leads, MARK | IN_TABLE << table)
    fill_sieve(&alphabet.capitals, alphabet, leads, UPPER)
    alphabet.capitals.capitals = True
    return 0


cdef inline int fill_alphabet(Alphabet* alphabet, str letters, tables) except -1:
    """Add a language's letters, and one mapping of letter to letters for each Table."""
    cdef Py_UCS4 one
    cdef uint32_t table, code
    alphabet.size = len(letters)
    for one in letters:
        push(&alphabet.pool, one)
    for table in range(TABLES):
        for letter, value in tables[table].items():
            code = ord(letter)
            if code >= PLANE or not 0 < len(value) < 256:
                raise ValueError(f"the table entry for {letter!r} does not fit")
            alphabet.flags[code % PLANE] |= IN_TABLE << table
            if code < 0x80:
                alphabet.ascii_sets[table][code & 0xF] |= 1 << (code >> 4)
            alphabet.entries[table][code] = alphabet.pool.size << 8 | len(value)
            for one in <str?>value:
                push(&alphabet.pool, one)
            # The case of a capital's second letter depends on the word.
            if 0x80 <= code < 0x800 and len(value) <= (1 if alphabet.flags[code] & UPPER else 3):
                if value.isascii():
                    packed = value.encode().ljust(3) + bytes([len(value)])
                    memcpy(alphabet.short_spellings[table][code], <const char*>packed, 4)
    return fill_sieves(alphabet, letters)


cdef inline int add_pattern(Patterns* patterns, str codes, uint32_t mark, str spelling) except -1:
    cdef Pattern pattern
    if not mark < len(codes) <= LONGEST_PATTERN >= len(spelling):
        raise ValueError(f"the pattern {codes!r} does not fit")
    pattern.size, pattern.mark, pattern.spelling_size = len(codes), mark, len(spelling)
    for i, each in enumerate(codes):
        pattern.codes[i] = usual_form(ord(each))
    for i, each in enumerate(spelling):
        pattern.spelling[i] = ord(each)
    return push(patterns, pattern)


cdef inline int add_spelling(Alphabet* alphabet, marks, case_rules) except -1:
    """Load the (pattern, mark position) pairs, and each Case's (pattern, spelling) rules."""
    cdef uint32_t code, case
    for pattern, place in marks:
        add_pattern(&alphabet.marks, pattern, place, "")
        for code in (ord(pattern[place]), APOSTROPHE, 0x2D, 0x2010, 0x2011, 0x2019):
            if code < PLANE and usual_form(code) == usual_form(ord(pattern[place])):
                alphabet.flags[code] |= SPELT
    for case in range(CASES):
        for pattern, spelling in case_rules[case]:
            add_pattern(&alphabet.case_rules[case], pattern, 0, spelling)
    return 0


cdef inline void free_alphabet(Alphabet* alphabet) noexcept nogil:
    cdef int case
    if alphabet != NULL:
        release(&alphabet.pool)
        release(&alphabet.marks)
        for case in range(CASES):
            release(&alphabet.case_rules[case])
        free(alphabet)
