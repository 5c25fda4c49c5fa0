"""The tables of a rules file, laid out for rules.pxd. fastnoise/noise/rules_check.py makes them.

A phrase is found by the hash of its small letters. A row of letters lies in the list of its first
letter, or in that of its first two if it names them.

A place's *ceiling* is the most that the chances of its rows can add up to, which spares most places
a look at the rows. It is looked up by the *sorts* of three characters: the one before, its own and
the next. The characters that the rows name most have a sort each, and the others share three.

    a row      its size, left, right, the key's size, the key, forms
    forms      for each: its chance, its size, its characters; and then a chance of 0
"""

from libc.stdint cimport uint8_t, uint16_t, uint32_t, uint64_t
from libc.string cimport memset

from common.bits cimport GOLDEN, ROOT_TWO, lowest_bit
from common.chars cimport LETTER, MARK, PLANE, SPACE, Alphabet, flags_of, lower
from common.memory cimport Buffer, extend

cdef enum:
    CERTAIN = 1 << 20
    USUAL_PACE = 256
    FIRSTS = 256
    PAIRS = 4096
    SORTS = 64
    CEILING_UNIT = 16  # so that 16 bits hold all up to CERTAIN
    EDGE = 0  # in place of a neighbour
    PROTECTED = 1

# These three follow the tuples of rules_check.py.
cdef enum Habit:
    ALL_CAPITALS, NO_CAPITALS, NO_DIACRITICS, RESPELT, NO_FINAL_STOP, HABITS
cdef enum WordKind:
    LOWER_WORD, OPENING_WORD, TITLE_WORD, SINGLE_CAPITAL, UPPER_WORD, WORD_KINDS
cdef enum Neighbour:  # any other number is a character
    ANYTHING, A_LETTER, NO_LETTER, A_SPACE, THE_EDGE, OTHER

cdef struct Style:
    uint32_t limit  # the sum of the shares up to and including this one
    uint32_t pace
    bint redraw
    uint32_t[5] habits

cdef struct Phrase:
    uint64_t hash  # 0 in a free slot
    uint32_t forms
    uint32_t chance  # of them all
    uint32_t unlisted  # the chance that the letters' rows act on a word that kept its form
    bint goes_on  # whether a longer phrase starts with it

cdef struct RowList:
    uint32_t start
    uint32_t stop

cdef struct RuleTables:
    Style[32] styles
    uint32_t style_count
    uint32_t[5][4] capitals  # by WordKind: the chance of each Case, and their sum
    RowList[4352] lists  # FIRSTS, and then PAIRS
    uint8_t[0x10000] sorts
    uint16_t[0x40000] ceilings
    uint32_t shift
    Phrase* phrases
    const uint32_t* pool


cdef inline uint32_t fold(const Alphabet* alphabet, uint32_t code) noexcept nogil:
    return 0x27 if code == 0x2019 else lower(alphabet, code)


cdef inline uint64_t hash_on(uint64_t hash, uint32_t small) noexcept nogil:
    return hash * GOLDEN + small


cdef inline uint32_t first_list(uint32_t small) noexcept nogil:
    return small % FIRSTS


cdef inline uint32_t pair_list(uint32_t small, uint32_t next) noexcept nogil:
    return FIRSTS + (small * 67 + next) % PAIRS


cdef inline uint32_t kind_of(const Alphabet* alphabet, uint32_t code) noexcept nogil:
    """Return A_LETTER, A_SPACE, THE_EDGE or OTHER, which is also the character's shared sort."""
    cdef uint32_t flags = flags_of(alphabet, code)
    if flags & (LETTER | MARK):
        return A_LETTER
    return THE_EDGE if code == EDGE else A_SPACE if flags & SPACE else OTHER


cdef inline bint is_of_kind(uint32_t wanted, uint32_t kind) noexcept nogil:
    return wanted in (ANYTHING, kind) or wanted == NO_LETTER and kind != A_LETTER


cdef inline uint32_t sort_of(
    const RuleTables* tables, const Alphabet* alphabet, uint32_t code
) noexcept nogil:
    return tables.sorts[code] if code < PLANE else kind_of(alphabet, code)


cdef inline uint32_t ceiling_of(const RuleTables* tables, uint32_t sorts) noexcept nogil:
    """`sorts` ends in three of six bits each. The last step up stands for any greater chance."""
    cdef uint32_t steps = tables.ceilings[sorts % (SORTS * SORTS * SORTS)]
    return (steps + (steps == 0xFFFF) * 0xF0001) * CEILING_UNIT


cdef inline Phrase* find_phrase(const RuleTables* tables, uint64_t hash) noexcept nogil:
    """Return the phrase's slot, or the free one where it belongs."""
    cdef size_t at = (hash * ROOT_TWO) >> tables.shift
    while tables.phrases[at].hash != hash and tables.phrases[at].hash:
        at = (at + 1) & (<uint64_t>-1 >> tables.shift)
    return tables.phrases + at


cdef inline list pack_forms(forms):
    packed = []
    for text, chance in forms:
        packed += [chance, len(text)]
        packed += map(ord, text)
    return packed + [0]


cdef inline int add_phrase(
    RuleTables* tables, const Alphabet* alphabet, list pool, str key, forms
) except -1:
    cdef uint64_t hash = 0
    cdef Py_UCS4 one
    cdef Phrase* phrase = NULL
    for one in key + " ":
        if one == " ":
            phrase = find_phrase(tables, hash)
            if not phrase.hash:
                phrase[0] = Phrase(hash, 0, 0, CERTAIN, False)
        hash = hash_on(hash, fold(alphabet, one))
    hash = 0
    for one in key:
        if one == " ":
            find_phrase(tables, hash).goes_on = True
        hash = hash_on(hash, fold(alphabet, one))
    others, kept = dict(forms), dict(forms).get(key, 0)
    others.pop(key, None)
    phrase.forms, phrase.chance = len(pool), sum(others.values())
    left = max(0, CERTAIN - sum(others.values()) - kept)
    phrase.unlisted = left * CERTAIN // (left + kept) if kept else CERTAIN
    pool += pack_forms(others.items())
    return 0


cdef inline list choose_sorts(RuleTables* tables, const Alphabet* alphabet, letters):
    """Return the kind of each sort, or ANYTHING for one that is not in use."""
    cdef uint32_t code, left, right
    cdef dict named = {}
    for key, rows in letters:
        for left, right, _ in rows:
            for code in [left, right] + list(map(ord, key[:2])):
                if OTHER < fold(alphabet, code) < PLANE:
                    named[fold(alphabet, code)] = named.get(fold(alphabet, code), 0) - 1
    kinds = [ANYTHING, A_LETTER, ANYTHING, A_SPACE, THE_EDGE, OTHER]
    for code in range(PLANE):
        tables.sorts[code] = kind_of(alphabet, code)
    for _, code in sorted(zip(named.values(), named))[: SORTS - len(kinds)]:
        tables.sorts[code] = len(kinds)
        kinds.append(kind_of(alphabet, code))
    for code in range(PLANE):
        tables.sorts[code] = tables.sorts[fold(alphabet, code) % PLANE]
    return kinds


cdef inline uint64_t sorts_for(
    const RuleTables* tables, const Alphabet* alphabet, list kinds, uint32_t wanted
) except? 0:
    """Return a bit for each sort that a row's neighbour may have."""
    cdef uint64_t found = 0, sort
    if wanted > OTHER:
        return 1ULL << sort_of(tables, alphabet, wanted)
    for sort in range(len(kinds)):
        found |= <uint64_t>(kinds[sort] != ANYTHING and is_of_kind(wanted, kinds[sort])) << sort
    return found


cdef inline void raise_ceilings(
    RuleTables* tables, uint64_t lefts, uint32_t own, uint64_t rights, uint32_t chance
) noexcept nogil:
    cdef uint32_t steps = (chance + CEILING_UNIT - 1) // CEILING_UNIT
    cdef uint16_t* ceiling
    cdef uint64_t left
    while rights:
        left = lefts
        while left:
            ceiling = &tables.ceilings[
                (lowest_bit(left) * SORTS + own) * SORTS + lowest_bit(rights)
            ]
            ceiling[0] = min(ceiling[0] + steps, 0xFFFFu)
            left &= left - 1
        rights &= rights - 1


cdef inline int add_rows(
    RuleTables* tables, const Alphabet* alphabet, list pool, letters
) except -1:
    cdef uint32_t first, left, right, next, place
    cdef list kinds = choose_sorts(tables, alphabet, letters)
    cdef dict lists = {}
    for key, rows in letters:
        first = fold(alphabet, ord(key[0]))
        for left, right, forms in rows:
            left, right = fold(alphabet, left), fold(alphabet, right)
            next = fold(alphabet, ord(key[1])) if len(key) > 1 else right
            others = dict(forms)
            others.pop(key, None)
            row = [left, right, len(key)] + list(map(ord, key)) + pack_forms(others.items())
            place = pair_list(first, next) if next > OTHER else first_list(first)
            lists.setdefault(place, []).extend([len(row) + 1] + row)
            raise_ceilings(
                tables, sorts_for(tables, alphabet, kinds, left), sort_of(tables, alphabet, first),
                sorts_for(tables, alphabet, kinds, next), sum(others.values()),
            )
    for place, packed in lists.items():
        tables.lists[place] = RowList(len(pool), len(pool) + len(packed))
        pool += packed
    return 0


cdef inline int load_rules(object given, const Alphabet* alphabet, Buffer* data) except -1:
    """Take the `Tables` of rules_check.py."""
    cdef RuleTables* tables
    cdef uint32_t bits = 4, limit = 0, i, k
    cdef list pool = []
    styles, capitals, words, letters = given
    phrases = len(words)
    for key, _ in words:
        phrases += key.count(" ")
    while (1 << bits) < 3 * phrases:
        bits += 1
    cdef size_t fixed = sizeof(RuleTables) + (sizeof(Phrase) << bits)
    tables = <RuleTables*>memset(extend(data, fixed), 0, fixed)
    tables.phrases, tables.shift = <Phrase*>(tables + 1), 64 - bits
    if not 0 < len(styles) <= 32:
        raise ValueError("the styles do not fit")
    tables.style_count = len(styles)
    for i, (share, pace, redraw, habits) in enumerate(styles):
        limit += share
        tables.styles[i].limit, tables.styles[i].pace, tables.styles[i].redraw = limit, pace, redraw
        tables.styles[i].habits = habits
    for i in range(WORD_KINDS):
        for k in range(3):
            tables.capitals[i][k] = capitals[i][k]
        tables.capitals[i][3] = sum(capitals[i])
    for key, forms in words:
        add_phrase(tables, alphabet, pool, key, forms)
    add_rows(tables, alphabet, pool, letters)
    cdef uint32_t* numbers = <uint32_t*>extend(data, 4 * len(pool) + 4)
    for i in range(len(pool)):
        numbers[i] = pool[i]
    tables = <RuleTables*>data.data  # which has moved
    tables.phrases, tables.pool = <Phrase*>(tables + 1), numbers
    return 0
