"""Word alignments in Pharaoh's form (0-0 1-2): checked, and repaired after a line's edits."""

from libc.stdint cimport uint8_t, uint32_t, uint64_t
from libc.stdlib cimport qsort
from libc.string cimport memcmp

from common.memory cimport LongNumbers, append_byte, append_number, push, release
from noise.line cimport Edit, Line, sort_edits
from scan.spans cimport is_digit
from scan.text cimport Text, byte_at

cdef enum:
    MOST_LINKS = 1000000

cdef struct Heirs:  # the new tokens that hold parts of an old one
    uint32_t first
    uint32_t stop

cdef struct HeirsList:
    Heirs* data
    size_t size
    size_t capacity

cdef struct Links:
    uint32_t start  # their field
    uint32_t stop
    bint second  # whether the noisy sentence is the j of i-j
    LongNumbers pairs  # i << 32 | j
    LongNumbers repaired
    HeirsList heirs

cdef struct Tally:  # tokens begun so far, before and after the edits
    uint32_t old
    uint32_t new
    bint in_old
    bint in_new


cdef inline void free_links(Links* links) noexcept nogil:
    release(&links.pairs)
    release(&links.repaired)
    release(&links.heirs)


cdef inline bint read_position(
    const Text* text, uint32_t* at, uint32_t tokens, uint64_t* number
) noexcept nogil:
    cdef uint32_t start = at[0]
    number[0] = 0
    while is_digit(byte_at(text, at[0])) and number[0] < tokens:
        number[0] = 10 * number[0] + byte_at(text, at[0]) - 0x30
        at[0] += 1
    return at[0] > start and number[0] < tokens


cdef inline int read_links(
    Links* links, const Text* text, uint32_t first_tokens, uint32_t second_tokens
) except -1 nogil:
    """Return whether the field holds only links, and all point at tokens."""
    cdef uint32_t at = links.start
    cdef uint64_t i, j
    links.pairs.size = 0
    while at < links.stop:
        if byte_at(text, at) == b" ":
            at += 1
            continue
        if not read_position(text, &at, first_tokens, &i) or byte_at(text, at) != b"-":
            return False
        at += 1
        if not read_position(text, &at, second_tokens, &j):
            return False
        push(&links.pairs, i << 32 | j)
    return True


cdef inline int tally_old(Links* links, Tally* tally, uint8_t byte) except -1 nogil:
    if byte > 0x20 and not tally.in_old:
        push(&links.heirs, Heirs(0, 0))
        tally.old += 1
    tally.in_old = byte > 0x20
    return 0


cdef inline void tally_new(
    Links* links, Tally* tally, uint8_t byte, uint32_t owners
) noexcept nogil:
    """Count an output byte, which derives from the last `owners` old tokens."""
    cdef Heirs* heirs
    cdef uint32_t back
    tally.new += byte > 0x20 and not tally.in_new
    tally.in_new = byte > 0x20
    for back in range(min(owners, tally.old) * tally.in_new):
        heirs = links.heirs.data + tally.old - 1 - back
        heirs[0] = Heirs(heirs.first if heirs.stop else tally.new - 1, tally.new)


cdef inline int find_heirs(Links* links, const Line* line) except -1 nogil:
    """Follow each token through the edits, and return whether any changed its number."""
    cdef Tally tally = Tally(0, 0, False, False)
    cdef uint32_t at = line.start, before, owners, i, k
    cdef Edit edit
    cdef const Heirs* heirs
    links.heirs.size = 0
    for k in range(line.edits.size + 1):
        edit = line.edits.data[k] if k < line.edits.size else Edit(line.stop, 0, 0, 0, 0)
        for i in range(at, edit.start):
            tally_old(links, &tally, byte_at(line.text, i))
            tally_new(links, &tally, byte_at(line.text, i), 1)
        before = tally.old - (tally.in_old and byte_at(line.text, edit.start) > 0x20)
        for i in range(edit.start, edit.stop):
            tally_old(links, &tally, byte_at(line.text, i))
        owners = max(tally.old - before, 1u) if edit.stop > edit.start else 0
        for i in range(edit.inserted_start, edit.inserted_stop):
            tally_new(links, &tally, line.inserted.data[i], owners)
        at = edit.stop
    heirs = links.heirs.data
    for i in range(tally.old):
        if heirs[i].first != i or heirs[i].stop != i + 1:
            return True
    return False


cdef inline int compare_pairs(const void* first, const void* second) noexcept nogil:
    cdef uint64_t a = (<const uint64_t*>first)[0], b = (<const uint64_t*>second)[0]
    return (a > b) - (a < b)


cdef inline int repair_links(Links* links, Line* line) except -1 nogil:
    """Add an edit that rewrites the links, if need be. Return False past MOST_LINKS."""
    cdef const uint64_t* pairs = links.pairs.data
    cdef uint32_t shift = 0 if links.second else 32, inserted = line.inserted.size
    cdef uint64_t token, other
    cdef size_t i, count = 0
    cdef bint moved = False
    cdef Heirs heirs
    if not line.edits.size or not find_heirs(links, line):
        return True
    links.repaired.size = 0
    for i in range(links.pairs.size):
        token = <uint32_t>(pairs[i] >> shift)
        other = pairs[i] - (token << shift)
        heirs = links.heirs.data[token]
        moved |= heirs.first != token or heirs.stop != token + 1
        count += heirs.stop - heirs.first
        if count > MOST_LINKS:
            return False
        for token in range(heirs.first, heirs.stop):
            push(&links.repaired, other | token << shift)
    if not moved:
        return True
    if count:
        qsort(links.repaired.data, count, sizeof(uint64_t), compare_pairs)
    pairs = links.repaired.data
    for i in range(count):
        if i and pairs[i] == pairs[i - 1]:  # two joined words had the same partner
            continue
        if i:
            append_byte(&line.inserted, b" ")
        append_number(&line.inserted, pairs[i] >> 32)
        append_byte(&line.inserted, b"-")
        append_number(&line.inserted, <uint32_t>pairs[i])
    count = line.inserted.size - inserted
    if count == links.stop - links.start:
        if not memcmp(line.inserted.data + inserted, line.text.data + links.start, count):
            return True  # one token went and another was split, and they had the same partners
    push(&line.edits, Edit(links.start, links.stop, inserted, line.inserted.size, 0))
    sort_edits(line, 0)
    return True
