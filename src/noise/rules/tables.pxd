"""The tables of a rules file, as load.pxd lays them out. sorts.h says what a *sort* is.

A *ceiling* is an upper bound on the total chance of the rules that could match. A position's
ceiling is looked up by three sorts: the previous, its own and the next. A word's is looked up by
its first sorts and the next word's. Few tickets (random draws) are under their ceiling, and only
those are compared with the rules themselves.
"""

from libc.stdint cimport uint8_t, uint32_t, uint64_t

from common.bits cimport ROOT_TWO
from common.chars cimport LETTER, MARK, PLANE, Alphabet, flags_of, lower
from common.enums cimport CASES, HABITS, WORD_KINDS
from common.memory cimport Buffer
from scan.text cimport Lane

cdef extern from "noise/rules/sorts.h" nogil:
    enum:
        NUMBER, LETTER_BIT, CAPITAL_BIT, OTHER_BIT, EDGE_SORT, PROTECTED_SORT, SHARED_OTHER,
        UNDECODED, SPACE_SORT, SHARED_SPACE, CONTROL_SORT, APOSTROPHE_SORT, HYPHEN_SORT,
        SHARED_JOINER, SHARED_LETTER, FIRST_NAMED, PADDING
    ctypedef struct PieceStarts:
        uint64_t starts
        uint64_t before
    uint64_t eight_sorts(const uint8_t* sorts)
    size_t list_sorts(
        const uint8_t* by_code, const uint8_t* text, const Lane* lanes, uint32_t start,
        uint32_t stop, uint32_t* offsets, uint8_t* sorts, bint* has_undecoded,
    )
    uint32_t* list_pieces(const uint8_t* sorts, size_t count, PieceStarts* lanes, uint32_t* list)
    uint64_t hash_sorts(const uint8_t* sorts, uint32_t size, bint* has_shared)

cdef extern from "noise/rules/tickets.h" nogil:
    enum:
        CEILING_UNIT
    ctypedef struct Lottery:
        uint64_t key
        uint32_t span
    ctypedef struct Ceilings:
        uint8_t[256] of_cases
        uint8_t* of_forms
        unsigned shift
        uint8_t* of_places
    uint32_t trigram_of(uint32_t three_sorts)
    uint64_t hash_opening(const uint8_t* sorts, uint32_t size)
    uint64_t hash_openings(uint64_t first, uint64_t second)
    void look_up_ceilings(
        const Ceilings* ceilings, const uint8_t* sorts, size_t count, const uint32_t* starts,
        size_t words, uint8_t* found,
    )
    uint32_t* draw_tickets(Lottery lottery, const uint8_t* roots, size_t count, uint32_t* list)
    uint32_t ticket_of(Lottery lottery, uint32_t number, uint64_t bits)

cdef enum:
    CERTAIN = 1 << 20
    USUAL_PACE = 256
    MOST_STYLES = 32
    LONGEST_PHRASE = 4
    LONGEST_KEY = 8
    SORTS = 64
    SHARED_LISTS = 4096
    GROUP = 64

cdef struct Style:
    uint32_t span  # of the tickets, which the pace shrinks; 0 if only the habits act
    bint redraw
    uint32_t habits[HABITS]

cdef struct Form:
    uint32_t chance
    uint32_t start  # its UTF-8, in `RuleTables.texts`
    uint8_t size
    uint8_t is_blank

cdef struct Choice:  # among forms
    uint32_t chance  # of them all
    uint32_t first

cdef struct Phrase:  # or a word
    uint64_t hash  # 0 in a free slot
    Choice forms
    uint32_t spared  # the chance that the rows pass over a word that kept its form
    bint goes_on  # whether a longer phrase starts with it

cdef struct Row:  # of letters
    uint64_t pattern  # the eight sorts from the left neighbour on, under the mask
    uint64_t mask
    Choice forms
    uint32_t size  # of its key
    bint is_exact  # whether matching the pattern is enough to match the row

cdef struct Test:  # of one sort
    uint8_t pattern
    uint8_t mask

cdef struct Wording:  # of a row
    uint32_t left  # a Neighbour, or a folded character
    uint32_t right
    Test last  # of the right neighbour, which a long key pushes out of the pattern
    uint32_t key[LONGEST_KEY]

cdef struct Forms:
    Form* data
    size_t size
    size_t capacity

cdef struct Rows:
    Row* data
    size_t size
    size_t capacity

cdef struct Wordings:
    Wording* data
    size_t size
    size_t capacity

cdef struct Group:  # of up to GROUP rows with the same first sort
    uint32_t first_row
    uint64_t by_left[SORTS]  # by the number of a neighbour, a bit for each row that it suits
    uint64_t by_next[SORTS]

cdef struct Groups:
    Group* data
    size_t size
    size_t capacity

cdef struct GroupList:
    uint32_t start
    uint32_t stop

cdef struct RuleTables:
    Style styles[MOST_STYLES]
    uint32_t style_limits[MOST_STYLES]  # the sum of the shares up to and including each
    uint32_t capitals[WORD_KINDS][CASES + 1]  # the chance of each Case, and their sum
    Choice endings
    Phrase* phrases
    uint32_t phrase_shift
    Forms forms
    Buffer texts
    Rows rows
    Wordings wordings
    Groups groups
    GroupList lists[SORTS + SHARED_LISTS]  # see `list_of`
    uint8_t sorts[PLANE]
    uint8_t short_sorts[0x1000]  # see `short_sort`
    Ceilings ceilings


cdef inline uint32_t fold(const Alphabet* alphabet, uint32_t code) noexcept nogil:
    return 0x27 if code == 0x2019 else lower(alphabet, code)


cdef inline uint8_t sort_of(
    const RuleTables* tables, const Alphabet* alphabet, uint32_t code
) noexcept nogil:
    if code < PLANE:
        return tables.sorts[code]
    return SHARED_LETTER if flags_of(alphabet, code) & (LETTER | MARK) else SHARED_OTHER


cdef inline bint is_shared(uint8_t sort) noexcept nogil:
    cdef uint64_t shared = (
        1 << (SHARED_OTHER & NUMBER) | 1 << <int>SHARED_SPACE | 1 << (SHARED_JOINER & NUMBER)
        | 1 << (SHARED_LETTER & NUMBER)
    )
    return (shared >> (sort & NUMBER)) & 1


cdef inline size_t list_of(uint8_t sort, uint32_t folded) noexcept nogil:
    """Return the index in `lists` for a first character. Only a shared sort uses `folded`."""
    return SORTS + folded % SHARED_LISTS if is_shared(sort) else sort & NUMBER


cdef inline uint64_t hash_on(uint64_t hash, uint64_t more) noexcept nogil:
    """Extend a phrase's hash by a word, or a word's hash by a character."""
    return (hash ^ hash >> 32) * ROOT_TWO + more


cdef inline Phrase* find_phrase(const RuleTables* tables, uint64_t hash) noexcept nogil:
    """Return the phrase's slot, or the free one where it belongs."""
    cdef size_t at = (hash * ROOT_TWO) >> tables.phrase_shift
    while (tables.phrases[at].hash != hash) & (tables.phrases[at].hash != 0):
        at = (at + 1) & (<uint64_t>-1 >> tables.phrase_shift)
    return tables.phrases + at
