"""Protecting a glossary's terms. The time does not depend on the number of terms.

Text and terms are cut alike into *units*, and hashed in small letters. A unit is a word, a letter
of a script without spaces, or any other character but a space:

    Acme Pro's 会议     ->     acme | pro | ' | s | 会 | 议

The table has the hash of each term's first unit, of its first two, and so on. A bit filter on
the first two rejects most of the units that start no term.
"""

from libc.stdint cimport uint8_t, uint32_t, uint64_t
from libc.string cimport memcpy

from common.bits cimport GOLDEN, PREFETCH, ROOT_TWO, count_bits, low_bits, lowest_bit
from common.chars cimport (
    CAPITAL_SIGMA, FINAL_SIGMA, INVISIBLE, LETTER, MARK, SPACE, UPPER, Alphabet, Char, flags_of,
    lower, two_byte_code,
)
from common.hangul cimport is_among, is_syllable
from common.memory cimport Buffer, LongNumbers, Numbers, append_code, release, reserve
from scan.spans cimport guard, is_word
from scan.text cimport LEADS, LETTERS, Text, byte_range, char_at, flip_case


cdef extern from "terms/places.h" nogil:
    uint32_t* list_dense(uint64_t bits, uint32_t at, uint32_t* list)

cdef enum:  # the lowest bits of a slot
    ENDS_TERM = 1
    GOES_ON = 2

cdef enum:
    AHEAD = 8  # units whose slots are being prefetched
    SLOT_BYTES = 9  # with its share of the filter

cdef struct TermTable:  # terms.pyx makes its memory: the slots, and then the filter
    uint64_t* slots  # or NULL without terms
    uint32_t* filter
    uint32_t slot_shift

cdef struct UnitLane:  # a bit for each of 64 bytes
    uint64_t edges  # a unit or a space starts here
    uint64_t spaces

cdef struct UnitLanes:
    UnitLane* data
    size_t size
    size_t capacity

cdef struct Units:  # of one text
    Buffer folded
    UnitLanes lanes
    Numbers starts
    Numbers stops
    LongNumbers hashes
    Numbers passed  # the filter


cdef inline void free_units(Units* units) noexcept nogil:
    release(&units.folded)
    release(&units.lanes)
    release(&units.starts)
    release(&units.stops)
    release(&units.hashes)
    release(&units.passed)


cdef inline TermTable open_table(const uint8_t[::1] memory) noexcept:
    if memory is None:
        return TermTable(NULL, NULL, 0)
    cdef size_t slots = memory.shape[0] // SLOT_BYTES
    return TermTable(<uint64_t*>&memory[0], <uint32_t*>&memory[8 * slots], 64 - lowest_bit(slots))


cdef inline void set_edge(Units* units, uint32_t at, bint value) noexcept nogil:
    cdef uint64_t* edges = &units.lanes.data[at >> 6].edges
    edges[0] = edges[0] & ~(1ULL << (at & 63)) | <uint64_t>value << (at & 63)


cdef inline int read_odd(
    Units* units, const Text* text, uint32_t at, uint32_t* korean
) except -1 nogil:
    """Fold and classify a non-ASCII character. `korean` is where the last Korean letter ended."""
    cdef Char one = char_at(text, at)
    cdef uint32_t flags = flags_of(text.alphabet, one.code), small = lower(text.alphabet, one.code)
    cdef uint32_t i
    if one.code == FINAL_SIGMA:
        small = lower(text.alphabet, CAPITAL_SIGMA)
    if small != one.code and small >= 0x80 and (small < 0x800) == (one.code < 0x800):
        units.folded.size = at
        append_code(&units.folded, small)
    if flags & (SPACE | INVISIBLE) or one.code in (0xFE0F, 0xFEFF, 0x200B):
        for i in range(at, at + one.size):
            units.lanes.data[i >> 6].spaces |= 1ULL << (i & 63)
        set_edge(units, at, True)
    elif is_syllable(one.code) or is_among(one.code, 0x1100, 0x100):  # Acme는 has the word Acme
        set_edge(units, at, at != korean[0])
        korean[0] = at + one.size
    elif is_word(flags):
        return 0
    else:
        set_edge(units, at, not flags & MARK)
    set_edge(units, at + one.size, True)
    return 0


cdef inline uint32_t small_cyrillic(const uint8_t* data) noexcept nogil:
    """Find in a window the letters from а to џ, which are most of some texts and need no work."""
    return (
        byte_range(data, 0xD0, 1) & byte_range(data + 1, 0xB0, 16)
        | byte_range(data, 0xD1, 1) & byte_range(data + 1, 0x80, 32)
    )


cdef inline int mark_units(Units* units, const Text* text) except -1 nogil:
    """Fill `units.folded` and `units.lanes`."""
    cdef const Alphabet* alphabet = text.alphabet
    cdef const uint8_t* data = text.data
    cdef size_t count = (text.size + 63) // 64, lane, at
    cdef uint64_t signs, spaces, digits, carry = 1, leads
    cdef uint32_t code, korean = <uint32_t>-1
    units.folded.size = 0
    reserve(&units.folded, 64 * count + 8)
    reserve(&units.lanes, count + 1)
    cdef uint8_t* folded = units.folded.data
    for lane in range(count):
        spaces = digits = 0
        for at in range(0, 64, 32):
            flip_case(folded + 64 * lane + at, data + 64 * lane + at, b"A")
            spaces |= <uint64_t>byte_range(data + 64 * lane + at, b" ", 1) << at
            digits |= <uint64_t>byte_range(data + 64 * lane + at, b"0", 10) << at
        signs = ~(text.lanes[lane].bits[<int>LETTERS] | digits)
        units.lanes.data[lane] = UnitLane(signs | signs << 1 | carry, spaces)
        carry = signs >> 63
    units.lanes.data[count] = UnitLane(1, 0)
    for lane in range(count):
        leads = text.lanes[lane].bits[<int>LEADS]
        for at in range(0, 64 if count_bits(leads) > 16 else 0, 32):
            leads &= ~(<uint64_t>small_cyrillic(data + 64 * lane + at) << at)
        while leads:
            at = 64 * lane + lowest_bit(leads)
            leads &= leads - 1
            code = two_byte_code(data[at], data[at + 1])
            if (code >= 0x800) | (code == FINAL_SIGMA) | (
                alphabet.flags[code] & (LETTER | UPPER) != LETTER
            ):
                read_odd(units, text, at, &korean)
    return 0


cdef inline uint64_t eight_bytes(const uint8_t* data) noexcept nogil:
    cdef uint64_t bytes
    memcpy(&bytes, data, 8)
    return bytes


cdef inline uint64_t hash_bytes(const uint8_t* data, uint32_t size) noexcept nogil:
    """Hash a unit, without a branch for up to 16 bytes."""
    cdef size_t first = min(size, 8u), last = size - first, at = 8
    cdef uint64_t mask = <uint64_t>-1 >> (64 - 8 * first)
    cdef uint64_t hash = (eight_bytes(data) & mask) * GOLDEN + size
    while at < last:
        hash = (hash ^ hash >> 32 ^ eight_bytes(data + at)) * GOLDEN
        at += 8
    return ((hash ^ hash >> 32) + (eight_bytes(data + last) & mask)) * ROOT_TWO


cdef inline int read_units(Units* units, const Text* text) except -1 nogil:
    """List the units of a text, whose bitmaps must be as the scan left them."""
    cdef uint64_t edges, spaces, after_space = 1
    cdef size_t lane, i
    mark_units(units, text)
    units.starts.size = units.stops.size = units.hashes.size = 0
    for lane in range(text.size // 64 + 1):
        reserve(&units.starts, 128)
        reserve(&units.stops, 128)
        edges = units.lanes.data[lane].edges & low_bits(min(text.size + 1 - 64 * lane, 64u))
        spaces = units.lanes.data[lane].spaces
        add_places(&units.starts, edges & ~spaces, 64 * lane)
        add_places(&units.stops, edges & ~(spaces << 1 | after_space), 64 * lane)
        after_space = spaces >> 63
    reserve(&units.hashes, units.stops.size)
    cdef const uint32_t* starts = units.starts.data
    cdef const uint32_t* stops = units.stops.data
    cdef const uint8_t* folded = units.folded.data
    cdef uint64_t* hashes = units.hashes.data
    cdef size_t count = units.stops.size
    units.hashes.size = count
    for i in range(count):
        hashes[i] = hash_bytes(folded + starts[i], stops[i] - starts[i])
    return 0


cdef inline void add_places(Numbers* places, uint64_t bits, size_t base) noexcept nogil:
    places.size = list_dense(bits, base, places.data + places.size) - places.data


cdef inline uint64_t hash_on(uint64_t hash, uint64_t unit) noexcept nogil:
    return (hash ^ hash >> 29) * GOLDEN + unit


cdef inline uint64_t* slot_for(const TermTable* table, uint64_t hash) noexcept nogil:
    """Return the hash's slot, or the free one where it belongs."""
    cdef size_t at = hash >> table.slot_shift
    while table.slots[at] and (table.slots[at] ^ hash) >> 2:
        at = (at + 1) & (<uint64_t>-1 >> table.slot_shift)
    return table.slots + at


cdef inline uint32_t* filter_for(const TermTable* table, uint64_t first) noexcept nogil:
    return table.filter + (first >> (table.slot_shift + 2))


cdef inline uint32_t filter_bit(uint64_t first, uint64_t second) noexcept nogil:
    """`second` is 0 for a term of one unit."""
    return 1u << ((first ^ second) >> 32 & 31)


cdef inline void guard_longest(
    Text* text, const TermTable* table, const Units* units, size_t first
) noexcept nogil:
    """No term goes on past the last unit, which is a line feed."""
    cdef uint64_t hash = 0, slot = GOES_ON
    cdef uint32_t stop = 0
    cdef size_t i = first
    while slot & GOES_ON and i + 1 < units.hashes.size:
        hash = hash_on(hash, units.hashes.data[i])
        slot = slot_for(table, hash)[0]
        stop = units.stops.data[i] if slot & ENDS_TERM else stop
        i += 1
    if stop:
        guard(text, units.starts.data[first], stop)


cdef inline int guard_terms(Text* text, const TermTable* table, Units* units) except -1 nogil:
    cdef size_t count = 0, first, i
    cdef uint32_t bits
    if table.slots == NULL:
        return 0
    read_units(units, text)
    reserve(&units.passed, units.hashes.size)
    cdef const uint64_t* hashes = units.hashes.data
    cdef uint32_t* passed = units.passed.data
    cdef TermTable own = table[0]  # a local copy, which no store can alias
    for i in range(units.hashes.size - 1):  # two loops, so that no load waits for an earlier one
        bits = filter_bit(hashes[i], 0) | filter_bit(hashes[i], hashes[i + 1])
        passed[i] = filter_for(&own, hashes[i])[0] & bits
    for i in range(units.hashes.size - 1):
        bits, passed[count] = passed[i], i
        count += bits != 0
    for i in range(count + AHEAD):
        if i < count:
            first = passed[i]
            PREFETCH(table.slots + (hashes[first] >> table.slot_shift))
            PREFETCH(table.slots + (hash_on(hashes[first], hashes[first + 1]) >> table.slot_shift))
        if i >= AHEAD:
            guard_longest(text, table, units, passed[i - AHEAD])
    return 0
