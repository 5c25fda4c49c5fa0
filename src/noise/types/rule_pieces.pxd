"""A line as a rules file sees it: words and the gaps between them, each a Piece.

    It's 5 o'clock, isn't it?     ->     It's | _ | (protected) | _ | o'clock | ,_ | isn't | ...

A word is letters with their marks, and the apostrophes and hyphens between them.
"""

from libc.stdint cimport uint8_t, uint32_t, uint64_t
from libc.string cimport memcmp

from common.chars cimport INVISIBLE, LETTER, MARK, Alphabet, Char, compose, decode, flags_of
from noise.line cimport Line, replace
from noise.types.rule_tables cimport (
    EDGE, OTHER, PROTECTED, SORTS, RuleTables, ceiling_of, fold, hash_on, is_of_kind, kind_of,
    sort_of,
)
from scan.spans cimport is_alpha, joins_words
from scan.text cimport char_before, flags_at, is_guarded

cdef enum:
    LONGEST_PIECE = 48  # characters; a longer word or gap goes on in the next piece

cdef struct Piece:
    uint32_t start
    uint32_t stop
    uint32_t size
    uint32_t flags  # all that its characters have
    uint64_t hash
    uint32_t ceiling  # the sum of its places' ceilings
    uint32_t[48] codes
    uint32_t[49] ceilings  # one place later, as the next one must be read first
    uint32_t[50] small  # folded, and one place later: between its two neighbours


cdef inline uint32_t as_neighbour(const Line* line, uint32_t at, uint32_t code) noexcept nogil:
    if is_guarded(line.text, at):
        return PROTECTED
    return fold(line.text.alphabet, max(code, 0x20u))


cdef inline uint32_t neighbour_before(const Line* line, uint32_t at) noexcept nogil:
    if at == line.start:
        return EDGE
    return as_neighbour(line, at - 1, char_before(line.text, at).code)


cdef inline bint is_neighbour(
    const Alphabet* alphabet, uint32_t wanted, uint32_t small
) noexcept nogil:
    return wanted == small if wanted > OTHER else is_of_kind(wanted, kind_of(alphabet, small))


cdef inline bint stays_in_word(
    const Line* line, Char one, uint32_t flags, uint32_t next, uint32_t stop
) noexcept nogil:
    if flags & MARK:
        return True
    if not (flags & INVISIBLE or joins_words(one.code)):
        return False
    return next < stop and flags_at(line.text, next) & LETTER != 0


cdef inline void read_piece(
    const Line* line, uint32_t at, uint32_t stop, uint32_t edge, Piece* piece
) noexcept nogil:
    """Read up to `stop`, before which nothing is protected. `edge` is where the line ends.

    `piece.small[0]` must be set. A control character gives a piece of no size.
    """
    cdef const Alphabet* alphabet = line.text.alphabet
    cdef const RuleTables* tables = <const RuleTables*>line.data
    cdef const uint8_t* data = line.text.data
    cdef uint32_t size = 0, all_flags = 0, ceiling = 0, sorts = 0, composed, i
    cdef uint64_t hash = 0
    cdef Char one = Char(data[at], 1) if data[at] < 0x80 else decode(data + at)
    cdef uint32_t flags = flags_of(alphabet, one.code), letter = flags & LETTER
    piece.start = at
    while one.code >= 0x20:
        piece.codes[size] = one.code
        size, at, all_flags = size + 1, at + one.size, all_flags | flags
        one = Char(data[at], 1) if data[at] < 0x80 else decode(data + at)
        flags = flags_of(alphabet, one.code)
        if at == stop or size == LONGEST_PIECE:
            break
        if flags & LETTER != letter:
            if not letter or one.code == 0x20 or not stays_in_word(
                line, one, flags, at + one.size, stop
            ):
                break
            composed = compose(piece.codes[size - 1], one.code) if flags & MARK else 0
            if composed:
                size, one.code, flags = size - 1, composed, flags_of(alphabet, composed)
    piece.stop, piece.size, piece.flags = at + (size == 0), size, all_flags
    piece.small[size + 1] = EDGE if at == edge else as_neighbour(line, at, one.code)
    for i in range(size):
        piece.small[i + 1] = fold(alphabet, piece.codes[i])
        hash = hash_on(hash, piece.small[i + 1])
    for i in range(size + 2):
        sorts = sorts * SORTS + sort_of(tables, alphabet, piece.small[i])
        if i > 1:
            piece.ceilings[i - 1] = ceiling_of(tables, sorts)
            ceiling += piece.ceilings[i - 1]
    piece.hash, piece.ceiling = hash, ceiling


cdef inline bint read_ascii_word(
    const Line* line, const RuleTables* tables, uint32_t at, uint32_t stop, Piece* word
) noexcept nogil:
    """`read_piece` in one pass, for ASCII letters with a space or a comma after them."""
    cdef const Alphabet* alphabet = line.text.alphabet
    cdef const uint8_t* data = line.text.data + at
    cdef size_t size = 0, most = min(stop - at - 1, <uint32_t>LONGEST_PIECE)
    cdef uint32_t sorts = sort_of(tables, alphabet, word.small[0]) * SORTS + tables.sorts[data[0]]
    cdef uint32_t code = data[0], ceiling = 0, flags = 0, small, own
    cdef uint64_t hash = 0
    while is_alpha(code) and size < most:
        small = code ^ alphabet.to_lower[code]
        word.codes[size], word.small[size + 1] = code, small
        flags, hash = flags | alphabet.flags[code], hash_on(hash, small)
        size += 1
        code = data[size]
        sorts = sorts * SORTS + tables.sorts[code]
        word.ceilings[size] = own = ceiling_of(tables, sorts)
        ceiling += own
    word.start, word.stop, word.size, word.small[size + 1] = at, at + size, size, code
    word.flags, word.hash, word.ceiling = flags, hash, ceiling
    return size and (code == 0x20 or code == 0x2C)


cdef inline int replace_if_other(Line* line, uint32_t start, uint32_t stop) except -1 nogil:
    """Replace some bytes by what was put, unless that is the same."""
    cdef size_t size = line.inserted.size - line.claimed
    if size != stop - start or memcmp(
        line.inserted.data + line.claimed, line.text.data + start, size
    ):
        return replace(line, start, stop)
    line.inserted.size = line.claimed
    return False


cdef inline int replace_difference(Line* line, uint32_t start, uint32_t stop) except -1 nogil:
    """Like `replace_if_other`, but leave out of the edit the ASCII that both sides end in."""
    while stop > start and line.inserted.size > line.claimed:
        if not line.text.data[stop - 1] == line.inserted.data[line.inserted.size - 1] < 0x80:
            break
        stop, line.inserted.size = stop - 1, line.inserted.size - 1
    return replace_if_other(line, start, stop)
