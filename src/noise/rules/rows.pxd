"""Choosing which [letters] rows apply in a line, and their replacement forms.

Each loop handles all remaining positions, so that their memory lookups overlap.
"""

from libc.stdint cimport uint8_t, uint32_t, uint64_t

from common.bits cimport GOLDEN, PREFETCH, lowest_bit, pick, scramble
from common.enums cimport IS_OTHER
from common.memory cimport reserve
from noise.line cimport draw_bits
from noise.rules.pieces cimport Hit, Typing, code_at, hash_piece, piece_at, touches_protected
from noise.rules.tables cimport (
    CERTAIN, EDGE_SORT, NUMBER, PROTECTED_SORT, Group, GroupList, Phrase, Row, Wording, eight_sorts,
    find_phrase, fold, hash_on, is_shared, list_of, ticket_of,
)
from noise.rules.words cimport DONE, draw_form


cdef inline bint is_open_to_rows(const Typing* typing, uint32_t piece) noexcept nogil:
    """False for a replaced piece, or a word that [words] spares or protected text touches."""
    cdef uint32_t ticket = scramble(typing.lottery.key + piece * GOLDEN) % CERTAIN
    cdef const Phrase* phrase = find_phrase(typing.tables, hash_on(0, hash_piece(typing, piece)))
    cdef bint is_spared = (ticket < phrase.spared) | touches_protected(typing, piece)
    return not ((is_spared & piece) | (typing.fates[piece] & DONE))


cdef inline GroupList groups_at(const Typing* typing, Py_ssize_t at) noexcept nogil:
    cdef uint8_t sort = typing.sorts[at]
    if not is_shared(sort):
        return typing.tables.lists[list_of(sort, 0)]
    return typing.tables.lists[list_of(sort, fold(typing.line.text.alphabet, code_at(typing, at)))]


cdef inline uint64_t suited_rows(const Typing* typing, Py_ssize_t at, size_t number) noexcept nogil:
    """Return the rows of a group that suit the sorts around a place."""
    cdef const Group* group = typing.tables.groups.data + number
    cdef const uint8_t* left = typing.sorts + at - 1
    return group.by_left[left[0] & NUMBER] & group.by_next[left[2] & NUMBER]


cdef inline bint is_character(const Typing* typing, Py_ssize_t i, uint32_t wanted) noexcept nogil:
    if typing.sorts[i] == EDGE_SORT or typing.sorts[i] == PROTECTED_SORT:
        return False
    cdef uint32_t code = code_at(typing, i)
    return wanted in (code, fold(typing.line.text.alphabet, code))


cdef inline bint has_wording(const Typing* typing, Py_ssize_t at, uint32_t number) noexcept nogil:
    """Check the exact characters of a row's key and neighbours, which its pattern cannot."""
    cdef const Row* row = typing.tables.rows.data + number
    cdef const Wording* wording = typing.tables.wordings.data + number
    cdef Py_ssize_t i
    for i in range(row.size):
        if not is_character(typing, at + i, wording.key[i]):
            return False
    if wording.left > IS_OTHER and not is_character(typing, at - 1, wording.left):
        return False
    if wording.right > IS_OTHER:
        return is_character(typing, at + row.size, wording.right)
    return typing.sorts[at + row.size] & wording.last.mask == wording.last.pattern


cdef inline bint pick_row(Typing* typing, Hit* hit) noexcept nogil:
    """Compare a position's ticket with the matching rows' chances; return whether a row wins."""
    cdef uint64_t bits = draw_bits(typing.line), window = eight_sorts(typing.sorts + hit.at - 1)
    cdef uint32_t ticket = ticket_of(typing.lottery, typing.first_place + hit.at, bits)
    cdef uint32_t room = typing.starts[hit.piece + 1] - hit.at, fits, chance, i
    cdef const Row* row
    cdef uint64_t suited
    for i in range(hit.groups.start, hit.groups.stop):
        suited = suited_rows(typing, hit.at, i)
        while suited:
            hit.row = typing.tables.groups.data[i].first_row + lowest_bit(suited)
            suited &= suited - 1
            row = typing.tables.rows.data + hit.row
            fits = (window & row.mask == row.pattern) & (row.size <= room)
            chance = pick(fits, row.forms.chance, 0)
            if not row.is_exact and chance and not has_wording(typing, hit.at, hit.row):
                continue
            if ticket < chance:
                hit.stop, hit.form = hit.at + row.size, draw_form(typing, row.forms, bits)
                PREFETCH(typing.tables.texts.data + hit.form.start)
                return True
            ticket -= chance
    return False


cdef inline int list_hits(Typing* typing, const uint32_t* drawn, size_t count) except -1 nogil:
    """Fill `typing.hits` from the positions' tickets, and end the list with a sentinel."""
    cdef size_t kept = 0, piece = typing.pieces, first_row, i
    cdef bint is_open = False
    cdef uint64_t suited
    cdef Hit* hit
    reserve(&typing.hits, count + 1)
    cdef Hit* hits = typing.hits.data
    for i in range(count):
        hit = hits + i
        hit.at = drawn[i] - typing.first_place
        hit.piece = piece_at(typing, hit.at)
        if hit.piece != piece:
            piece, is_open = hit.piece, is_open_to_rows(typing, hit.piece)
        hit.is_open = is_open
        hit.groups = groups_at(typing, hit.at)
        suited = suited_rows(typing, hit.at, hit.groups.start)
        first_row = typing.tables.groups.data[hit.groups.start].first_row
        PREFETCH(typing.tables.rows.data + first_row + lowest_bit(suited | (not suited)))
    for i in range(count):
        hits[kept] = hits[i]
        kept += hits[kept].is_open
    count, kept = kept, 0
    for i in range(count):
        hits[kept] = hits[i]
        kept += pick_row(typing, hits + kept)
    hits[kept].at, hits[kept].piece = typing.size, typing.pieces
    return 0
