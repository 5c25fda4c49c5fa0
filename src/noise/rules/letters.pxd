"""Applying the [letters] rows that rows.pxd has chosen to a line's words and gaps."""

from libc.stdint cimport uint8_t, uint32_t
from libc.string cimport memcmp

from common.chars cimport SPACE, Char, decode, flags_of
from common.enums cimport LOWER_CASE, TITLE_CASE, UPPER_CASE
from common.memory cimport append
from noise.line cimport Line, put_text, replace_if_other
from noise.rules.pieces cimport Hit, Typing, bytes_of, code_at
from noise.rules.tables cimport CONTROL_SORT, EDGE_SORT, LETTER_BIT, PROTECTED_SORT
from noise.rules.words cimport (
    CAPITAL_LETTER, DONE, NEW_CASE, SMALL_LETTER, has_letter, put_form, put_recased,
)
from scan.text cimport Field

cdef enum:
    MOST_GROWTH = 256  # bytes, besides four times a piece's own

cdef struct Stretch:  # of characters: a word, or a gap up to what may not change
    Py_ssize_t start
    Py_ssize_t stop


cdef inline uint32_t case_of_form(
    const Typing* typing, const Hit* hit, uint32_t* case
) noexcept nogil:
    """Return a form's Case: title if a lower-case key matched a capital; upper in all caps."""
    if typing.sorts[hit.at] & CAPITAL_LETTER != CAPITAL_LETTER:
        return LOWER_CASE
    if typing.tables.wordings.data[hit.row].key[0] == code_at(typing, hit.at):
        return LOWER_CASE
    if case[0] == LOWER_CASE:  # once for a word, however long
        case[0] = TITLE_CASE
        if typing.starts[hit.piece + 1] > typing.starts[hit.piece] + 1:
            case[0] = TITLE_CASE if has_letter(typing, hit.piece, 0, SMALL_LETTER) else UPPER_CASE
    return case[0]


cdef inline const Hit* rewrite(Typing* typing, Stretch stretch, const Hit* hit) except NULL nogil:
    """Output a stretch with its hits applied, and return the next hit."""
    cdef Line* line = typing.line
    cdef size_t most = line.inserted.size + MOST_GROWTH + 4 * (stretch.stop - stretch.start)
    cdef Py_ssize_t done = stretch.start
    cdef uint32_t case = LOWER_CASE
    while hit.at < stretch.stop:
        if hit.at >= done and line.inserted.size < most:
            put_text(line, typing.offsets[done], typing.offsets[hit.at])
            put_form(typing, hit.form, case_of_form(typing, hit, &case))
            done = hit.stop
        hit += 1
    put_text(line, typing.offsets[done], typing.offsets[stretch.stop])
    return hit


cdef inline bint has_put_visible(const Line* line) noexcept nogil:
    cdef size_t at = line.claimed
    cdef Char one
    while at < line.inserted.size:
        one = decode(line.inserted.data + at)
        if not flags_of(line.text.alphabet, one.code) & SPACE:
            return True
        at += one.size
    return False


cdef inline const Hit* rewrite_word(Typing* typing, const Hit* hit) except NULL nogil:
    cdef Line* line = typing.line
    cdef uint32_t word = hit.piece, new = typing.fates[word] & NEW_CASE
    hit = rewrite(typing, Stretch(typing.starts[word], typing.starts[word + 1]), hit)
    if not has_put_visible(line):
        line.inserted.size = line.claimed
        return hit
    if new:
        typing.spare.size = 0
        append(&typing.spare, line.inserted.data + line.claimed, line.inserted.size - line.claimed)
        line.inserted.size = line.claimed
        put_recased(line, typing.spare.data, typing.spare.size, new - 1)
    typing.fates[word] = DONE
    replace_if_other(line, bytes_of(typing, word, word + 1))
    return hit


cdef inline bint may_change(uint8_t sort) noexcept nogil:
    return sort != PROTECTED_SORT and sort != CONTROL_SORT


cdef inline bint suits_neighbours(const Typing* typing, Stretch gap) noexcept nogil:
    """A protected span keeps the character before it, and nothing new may touch its end."""
    cdef const Line* line = typing.line
    cdef const uint8_t* old = line.text.data
    cdef const uint8_t* new = line.inserted.data + line.claimed
    cdef size_t size = line.inserted.size - line.claimed
    cdef uint8_t left = typing.sorts[gap.start - 1], right = typing.sorts[gap.stop]
    cdef uint32_t last = typing.offsets[gap.stop - 1], last_size = typing.offsets[gap.stop] - last
    if right == PROTECTED_SORT:
        if size < last_size or memcmp(new + size - last_size, old + last, last_size):
            return False
    if left == PROTECTED_SORT:
        if not size:
            return right == EDGE_SORT
        return new[0] == b" " or decode(new).code == decode(old + typing.offsets[gap.start]).code
    # The line must not be left empty.
    return (left | right) & LETTER_BIT or right == PROTECTED_SORT or has_put_visible(line)


cdef inline const Hit* rewrite_gap(Typing* typing, const Hit* hit) except NULL nogil:
    """Apply the hits in a gap. The edit omits the ASCII suffix that the old and new gap share."""
    cdef Line* line = typing.line
    cdef Stretch gap = Stretch(hit.at, hit.stop)
    while gap.start > typing.starts[hit.piece] and may_change(typing.sorts[gap.start - 1]):
        gap.start -= 1
    while gap.stop < typing.starts[hit.piece + 1] and may_change(typing.sorts[gap.stop]):
        gap.stop += 1
    hit = rewrite(typing, gap, hit)
    if not suits_neighbours(typing, gap):
        line.inserted.size = line.claimed
        return hit
    cdef Field old = Field(typing.offsets[gap.start], typing.offsets[gap.stop])
    while old.stop > old.start and line.inserted.size > line.claimed:
        if not line.text.data[old.stop - 1] == line.inserted.data[line.inserted.size - 1] < 0x80:
            break
        old.stop, line.inserted.size = old.stop - 1, line.inserted.size - 1
    replace_if_other(line, old)
    return hit


cdef inline int rewrite_pieces(Typing* typing) except -1 nogil:
    cdef const Hit* hit = typing.hits.data
    while hit.piece < typing.pieces:
        hit = rewrite_word(typing, hit) if hit.piece % 2 else rewrite_gap(typing, hit)
    return 0
