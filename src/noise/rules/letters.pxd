"""The table [letters]: its rows rewrite a word or a gap, at the places that were drawn."""

from libc.stdint cimport uint8_t, uint32_t, uint64_t
from libc.string cimport memcmp

from common.bits cimport lowest_bit, pick
from common.chars cimport SPACE, Char, decode, flags_of
from common.enums cimport IS_OTHER, LOWER_CASE, TITLE_CASE, UPPER_CASE
from common.memory cimport append
from noise.line cimport Line, draw, draw_bits, put_text
from noise.rules.pieces cimport Typing, bytes_of, code_at, hash_piece, piece_at, touches_protected
from noise.rules.tables cimport (
    CERTAIN, CONTROL_SORT, EDGE_SORT, LETTER_BIT, NUMBER, PROTECTED_SORT, Group, GroupList, Phrase,
    Row, Wording, eight_sorts, find_phrase, fold, hash_on, is_shared, list_of, ticket_of,
)
from noise.rules.words cimport (
    CAPITAL_LETTER, DONE, NEW_CASE, SMALL_LETTER, SPARED, draw_form, has_letter, put_form,
    put_recased, replace_if_other,
)
from scan.text cimport Field

cdef enum:
    MOST_GROWTH = 256  # bytes, besides four times a piece's own

cdef struct Stretch:  # of characters: a word, or a gap up to what may not change
    Py_ssize_t start
    Py_ssize_t stop


cdef inline Py_ssize_t next_place(const Typing* typing) noexcept nogil:
    """Return the next character that was drawn, or after the last one `typing.size`."""
    return typing.drawn[0] - typing.first_place


cdef inline bint is_character(const Typing* typing, Py_ssize_t i, uint32_t wanted) noexcept nogil:
    if typing.sorts[i] == EDGE_SORT or typing.sorts[i] == PROTECTED_SORT:
        return False
    cdef uint32_t code = code_at(typing, i)
    return wanted in (code, fold(typing.line.text.alphabet, code))


cdef inline bint has_wording(const Typing* typing, Py_ssize_t at, uint32_t number) noexcept nogil:
    """Check what a row's pattern cannot."""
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


cdef inline const Row* pick_row(
    Typing* typing, Py_ssize_t at, Py_ssize_t stop, uint64_t bits
) noexcept nogil:
    """Return the row that a place's ticket hits, or NULL."""
    cdef const uint8_t* left = typing.sorts + at - 1
    cdef uint32_t ticket = ticket_of(typing.lottery, typing.first_place + at, bits)
    cdef uint32_t own = code_at(typing, at) if is_shared(left[1]) else 0
    cdef GroupList groups = typing.tables.lists[
        list_of(left[1], fold(typing.line.text.alphabet, own))
    ]
    cdef const Group* group
    cdef const Row* row
    cdef uint64_t suited
    cdef uint32_t number, chance, i
    for i in range(groups.start, groups.stop):
        group = typing.tables.groups.data + i
        suited = group.by_left[left[0] & NUMBER] & group.by_next[left[2] & NUMBER]
        while suited:
            number = group.first_row + lowest_bit(suited)
            suited &= suited - 1
            row = typing.tables.rows.data + number
            chance = pick(
                (eight_sorts(left) & row.mask == row.pattern) & (row.size <= stop - at),
                row.forms.chance, 0,
            )
            if not row.is_exact and chance and not has_wording(typing, at, number):
                continue
            if ticket < chance:
                return row
            ticket -= chance
    return NULL


cdef inline int put_row(
    Typing* typing, const Row* row, size_t at, size_t piece, uint64_t bits
) except -1 nogil:
    """A small key that meets a capital gives its form one, and in a word of capitals only those."""
    cdef uint32_t case = LOWER_CASE
    if typing.sorts[at] & CAPITAL_LETTER == CAPITAL_LETTER:
        if typing.tables.wordings.data[row - typing.tables.rows.data].key[0] != code_at(typing, at):
            case = TITLE_CASE
            if typing.starts[piece + 1] > typing.starts[piece] + 1:
                case = TITLE_CASE if has_letter(typing, piece, 0, SMALL_LETTER) else UPPER_CASE
    return put_form(typing, draw_form(typing, row.forms, bits), case)


cdef inline int rewrite(Typing* typing, size_t piece, Stretch stretch) except -1 nogil:
    """Put a stretch as the rows make it, if any acts."""
    cdef Line* line = typing.line
    cdef const uint32_t* offsets = typing.offsets
    cdef size_t most = line.inserted.size + MOST_GROWTH + 4 * (stretch.stop - stretch.start)
    cdef Py_ssize_t done = stretch.start, at
    cdef const Row* row
    cdef uint64_t bits
    while next_place(typing) < stretch.stop:
        at = next_place(typing)
        typing.drawn += 1
        bits = draw_bits(line)
        row = pick_row(typing, at, stretch.stop, bits) if at >= done else NULL
        if row and line.inserted.size < most:
            put_text(line, offsets[done], offsets[at])
            put_row(typing, row, at, piece, bits)
            done = at + row.size
    if done > stretch.start:
        put_text(line, offsets[done], offsets[stretch.stop])
    return done > stretch.start


cdef inline bint has_put_visible(const Line* line) noexcept nogil:
    cdef size_t at = line.claimed
    cdef Char one
    while at < line.inserted.size:
        one = decode(line.inserted.data + at)
        if not flags_of(line.text.alphabet, one.code) & SPACE:
            return True
        at += one.size
    return False


cdef inline int rewrite_word(Typing* typing, size_t word) except -1 nogil:
    cdef Line* line = typing.line
    cdef Stretch stretch = Stretch(typing.starts[word], typing.starts[word + 1])
    cdef const Phrase* phrase = find_phrase(typing.tables, hash_on(0, hash_piece(typing, word)))
    cdef uint32_t unlisted = pick(phrase.hash != 0, phrase.unlisted, CERTAIN)
    cdef uint32_t new = typing.fates[word] & NEW_CASE
    typing.fates[word] |= SPARED
    if (draw(line, CERTAIN) >= unlisted) | touches_protected(typing, word):
        return False
    if not (rewrite(typing, word, stretch) and has_put_visible(line)):
        line.inserted.size = line.claimed
        return False
    if new:
        typing.spare.size = 0
        append(&typing.spare, line.inserted.data + line.claimed, line.inserted.size - line.claimed)
        line.inserted.size = line.claimed
        put_recased(line, typing.spare.data, typing.spare.size, new - 1)
    typing.fates[word] = DONE
    return replace_if_other(line, bytes_of(typing, word, word + 1))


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


cdef inline int rewrite_gap(Typing* typing, size_t piece) except -1 nogil:
    """The edit leaves out the ASCII that the old and the new gap end in."""
    cdef Line* line = typing.line
    cdef Stretch gap = Stretch(next_place(typing), next_place(typing) + 1)
    while gap.start > typing.starts[piece] and may_change(typing.sorts[gap.start - 1]):
        gap.start -= 1
    while gap.stop < typing.starts[piece + 1] and may_change(typing.sorts[gap.stop]):
        gap.stop += 1
    if not (rewrite(typing, piece, gap) and suits_neighbours(typing, gap)):
        line.inserted.size = line.claimed
        return False
    cdef Field old = Field(typing.offsets[gap.start], typing.offsets[gap.stop])
    while old.stop > old.start and line.inserted.size > line.claimed:
        if not line.text.data[old.stop - 1] == line.inserted.data[line.inserted.size - 1] < 0x80:
            break
        old.stop, line.inserted.size = old.stop - 1, line.inserted.size - 1
    return replace_if_other(line, old)


cdef inline int rewrite_pieces(Typing* typing) except -1 nogil:
    cdef size_t piece
    while next_place(typing) < typing.size:
        piece = piece_at(typing, next_place(typing))
        if typing.fates[piece] & (SPARED | DONE):
            typing.drawn += 1
        elif piece % 2:
            rewrite_word(typing, piece)
        else:
            rewrite_gap(typing, piece)
    return 0
