"""Splitting a line into *pieces* (words and gaps), and finding each character's sort (sorts.h).

    It's 5 o'clock, isn't it?     ->      | It's | _#_ | o'clock | ,_ | isn't | _ | it | ?

The odd-numbered pieces are words: letters with their marks, and the apostrophes and hyphens
between them. The others are gaps. A protected stretch, here #, is one character of a gap.
"""

from libc.stdint cimport uint8_t, uint32_t, uint64_t
from libc.string cimport memchr, memmove, memset

from common.bits cimport CHECK, count_bits
from common.chars cimport MARK, Char, compose, flags_of
from common.memory cimport Buffer, Numbers, release, reserve
from noise.line cimport Line
from noise.rules.tables cimport (
    EDGE_SORT, LETTER_BIT, NUMBER, OTHER_BIT, PADDING, PROTECTED_SORT, UNDECODED, Form, GroupList,
    Lottery, PieceStarts, RuleTables, fold, hash_on, hash_sorts, list_pieces, list_sorts,
    look_up_ceilings, sort_of,
)
from scan.text cimport Field, Text, char_at, char_before, is_guarded

cdef struct AllPieceStarts:
    PieceStarts* data
    size_t size
    size_t capacity

cdef struct Hit:  # a place where a row may act, and then one where it does
    uint32_t at
    uint32_t piece
    bint is_open
    GroupList groups
    uint32_t row
    uint32_t stop
    const Form* form

cdef struct Hits:
    Hit* data
    size_t size
    size_t capacity

cdef struct Typing:  # the rules type's per-thread state, with the current line
    Line* line
    const RuleTables* tables
    Lottery lottery
    uint32_t first_place  # the number of the first character's ticket
    bint opens  # whether a sentence may start at the first word
    bint keeps_case
    Py_ssize_t size  # in characters
    uint8_t* sorts  # the neighbours are at -1 and at `size`
    uint32_t* offsets  # one more than the characters
    size_t pieces
    uint32_t* starts  # one more than the pieces
    uint8_t* fates  # of each piece; see words.pxd
    Buffer sort_list
    Numbers offset_list
    Numbers start_list
    AllPieceStarts lanes
    Buffer fate_list
    Buffer ceilings
    Numbers drawn  # the tickets that may be under their ceilings
    Hits hits
    Buffer spare


cdef inline void free_typing(void* kept) noexcept nogil:
    cdef Typing* typing = <Typing*>kept
    release(&typing.sort_list)
    release(&typing.offset_list)
    release(&typing.start_list)
    release(&typing.lanes)
    release(&typing.fate_list)
    release(&typing.ceilings)
    release(&typing.drawn)
    release(&typing.hits)
    release(&typing.spare)


cdef inline Py_ssize_t next_undecoded(const Typing* typing, Py_ssize_t i) noexcept nogil:
    cdef const void* found = memchr(typing.sorts + i, UNDECODED, typing.size - i)
    return <const uint8_t*>found - typing.sorts if found else typing.size


cdef inline void decode_the_rest(Typing* typing) noexcept nogil:
    """Find the sorts of long characters and marks. A mark that composes joins its letter."""
    cdef const Text* text = typing.line.text
    cdef uint8_t* sorts = typing.sorts
    cdef Py_ssize_t i = next_undecoded(typing, 0), to = i, next
    cdef uint32_t code, composed
    cdef uint8_t stray
    while i < typing.size:
        code, stray = char_at(text, typing.offsets[i]).code, False
        typing.offsets[to] = typing.offsets[i]
        if flags_of(text.alphabet, code) & MARK:
            stray = not sorts[to - 1] & LETTER_BIT
            composed = 0 if stray else compose(code_at(typing, to - 1), code)
            if composed:
                code, to = composed, to - 1
        sorts[to] = sort_of(typing.tables, text.alphabet, code)
        if stray:  # such as the selector after an emoji
            sorts[to] = sorts[to] & NUMBER | OTHER_BIT
        i, to = i + 1, to + 1
        next = i if sorts[i] == UNDECODED else next_undecoded(typing, i)
        if to < i:
            memmove(sorts + to, sorts + i, next - i)
            memmove(typing.offsets + to, typing.offsets + i, (next - i + 1) * sizeof(uint32_t))
        i, to = next, to + next - i
    typing.size = to


cdef inline uint32_t code_at(const Typing* typing, Py_ssize_t i) noexcept nogil:
    """Return a character that is not protected, or a neighbour that is not the edge."""
    cdef const Text* text = typing.line.text
    if i < 0:
        return char_before(text, typing.offsets[0]).code
    cdef Char one = char_at(text, typing.offsets[i])
    cdef uint32_t code = one.code, at = typing.offsets[i] + one.size
    while i < typing.size and at < typing.offsets[i + 1]:
        one = char_at(text, at)
        code, at = compose(code, one.code), at + one.size
    return code


cdef inline uint8_t neighbour_sort(const Typing* typing, Py_ssize_t i, uint32_t at) noexcept nogil:
    if is_guarded(typing.line.text, at):
        return PROTECTED_SORT
    return sort_of(typing.tables, typing.line.text.alphabet, code_at(typing, i))


cdef inline int read_pieces(
    Typing* typing, uint32_t start, uint32_t stop, uint32_t edge
) except -1 nogil:
    """Read a part of the line, which ends at `edge`, and look up its ceilings."""
    cdef size_t room = stop - start + PADDING
    cdef bint has_undecoded = False
    reserve(&typing.sort_list, room + 1)
    reserve(&typing.offset_list, room)
    reserve(&typing.start_list, room)
    reserve(&typing.lanes, room // 64)
    typing.sorts, typing.offsets = typing.sort_list.data + 1, typing.offset_list.data
    typing.sort_list.data[0], typing.starts = EDGE_SORT, typing.start_list.data
    typing.size = list_sorts(
        typing.tables.short_sorts, typing.line.text.data, typing.line.text.lanes, start, stop,
        typing.offsets, typing.sorts, &has_undecoded,
    )
    typing.offsets[typing.size] = stop
    typing.sorts[typing.size] = EDGE_SORT
    if has_undecoded:
        decode_the_rest(typing)
    cdef uint32_t size = typing.size
    memset(typing.sorts + size, EDGE_SORT, PADDING)
    cdef uint32_t* end = list_pieces(typing.sorts, size, typing.lanes.data, typing.starts + 1)
    typing.starts[0], end[0], end[1] = 0, size, size + 1
    typing.pieces = end - typing.starts
    if start > typing.line.start:
        typing.sort_list.data[0] = neighbour_sort(typing, -1, start - 1)
    if stop < edge:
        typing.sorts[size] = neighbour_sort(typing, size, stop)
    reserve(&typing.fate_list, typing.pieces)
    typing.fates = typing.fate_list.data
    reserve(&typing.ceilings, typing.pieces + room)
    reserve(&typing.drawn, typing.pieces + room)
    cdef size_t words = typing.pieces // 2
    typing.first_place = 2 * words
    look_up_ceilings(
        &typing.tables.ceilings, typing.sorts, size, typing.starts, words, typing.ceilings.data
    )
    return 0


cdef inline size_t piece_at(const Typing* typing, Py_ssize_t i) noexcept nogil:
    CHECK(0 <= i < typing.size)
    cdef const PieceStarts* lane = typing.lanes.data + (i >> 6)
    return lane.before + count_bits(lane.starts << (63 - (i & 63)))


cdef inline Field bytes_of(const Typing* typing, size_t first, size_t stop) noexcept nogil:
    """Return where some pieces are in the text."""
    CHECK(first <= stop <= typing.pieces)
    return Field(typing.offsets[typing.starts[first]], typing.offsets[typing.starts[stop]])


cdef inline bint touches_protected(const Typing* typing, size_t word) noexcept nogil:
    return (typing.sorts[<Py_ssize_t>typing.starts[word] - 1] == PROTECTED_SORT) | (
        typing.sorts[typing.starts[word + 1]] == PROTECTED_SORT
    )


cdef inline uint64_t hash_piece(const Typing* typing, size_t word) noexcept nogil:
    """Hash a word. A gap hashes as the empty word."""
    cdef Py_ssize_t start = typing.starts[word], stop = typing.starts[word + word % 2], i
    cdef bint has_shared = False
    cdef uint64_t hash = hash_sorts(typing.sorts + start, stop - start, &has_shared)
    if has_shared:
        for i in range(start, stop):
            hash = hash_on(hash, fold(typing.line.text.alphabet, code_at(typing, i)))
    return hash
