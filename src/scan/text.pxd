"""A scanned chunk of whole lines, and queries on its bitmaps (see scanner.h)."""

from libc.stdint cimport int32_t, uint8_t, uint32_t, uint64_t

from common.bits cimport (
    CHECK, bits_below, count_bits, low_bits, lowest_bit, run_starts, select_bit,
)
from common.chars cimport INVISIBLE, LETTER, MARK, Alphabet, Char, Sieve, decode, flags_of
from common.memory cimport Numbers, release, reserve


cdef extern from "scan/scanner.h" nogil:
    enum:
        STARTS, LEADS, PUNCTUATION, TRIGGERS, GUARDED, LETTERS
    ctypedef struct Lane:
        uint64_t[6] bits
        uint64_t rank
    uint64_t bits_at(const Lane* lanes, int bitmap, uint32_t at)
    uint32_t* list_bits(uint64_t bits, size_t at, uint32_t* list, int usual)
    void prepare_scanner()
    bint is_utf8(const uint8_t* text, size_t size)
    bint scan(const uint8_t* text, size_t size, Lane* lanes, uint32_t* stops)

cdef extern from "scan/sieve.h" nogil:
    uint32_t* run_sieve(
        const Sieve* sieve, const uint8_t* text, const Lane* lanes, uint32_t start, uint32_t stop,
        uint32_t* list,
    )

cdef extern from "scan/window.h" nogil:
    enum:
        WINDOW
    void flip_case(uint8_t* to, const uint8_t* data, uint8_t first)
    uint32_t ascii_members(const uint8_t* data, const uint8_t* members)
    uint32_t byte_range(const uint8_t* data, uint8_t first, uint8_t count)
    uint32_t may_repeat(const uint8_t* data)

cdef enum:
    SPARE_LANES = 4  # find_token looks this far ahead

cdef enum Scan:
    CHECK_ONLY, BITMAPS_ONLY, CHECK_AND_BITMAPS  # the check also lists the stops

cdef struct Lanes:
    Lane* data
    size_t size
    size_t capacity

cdef struct Text:
    const Alphabet* alphabet
    const uint8_t* data  # a text with bitmaps has SLACK bytes to read after it
    uint32_t size  # the last byte is a line feed, which ends every walk to the right
    uint32_t trigger_flags  # a superset of the flags of all triggers outside protected spans
    Lane* lanes
    Lanes all_lanes
    Numbers stops  # in its memory, the offsets of the tabs and line feeds

cdef struct Field:
    uint32_t start
    uint32_t stop

cdef struct Walk:  # over the set bits of one bitmap
    const Lane* lanes
    uint64_t bits
    uint32_t base
    uint32_t stop
    int bitmap


cdef inline int scan_text(Text* text, const uint8_t* data, uint32_t size, Scan how) except -1 nogil:
    """Scan `data`, and return False if the check finds that it is not UTF-8."""
    cdef size_t used = (size + 63) // 64, i
    CHECK(size > 0 and data[size - 1] == b"\n")
    text.data, text.size, text.lanes = data, size, NULL
    if how != CHECK_ONLY:
        reserve(&text.all_lanes, used + SPARE_LANES)
        text.lanes = text.all_lanes.data
        for i in range(used, used + SPARE_LANES):
            text.lanes[i].rank = <uint64_t>-1
    if how == BITMAPS_ONLY:
        return scan(data, size, text.lanes, NULL)
    reserve(&text.stops, <size_t>size + 2)
    return scan(data, size, text.lanes, text.stops.data)


cdef inline void free_text(Text* text) noexcept nogil:
    release(&text.all_lanes)
    release(&text.stops)


cdef inline uint8_t byte_at(const Text* text, uint32_t at) noexcept nogil:
    CHECK(at < text.size)
    return text.data[at]


cdef inline uint8_t byte_before(const Text* text, uint32_t at) noexcept nogil:
    return byte_at(text, at - 1) if at else 0x0A


cdef inline Char char_at(const Text* text, uint32_t at) noexcept nogil:
    CHECK(at < text.size and text.data[at] & 0xC0 != 0x80)
    return decode(text.data + at)


cdef inline Char char_before(const Text* text, uint32_t at) noexcept nogil:
    if at == 0:
        return Char(0x0A, 0)
    at -= 1 + (byte_at(text, at - 1) >> 7)
    while byte_at(text, at) & 0xC0 == 0x80:
        at -= 1
    return char_at(text, at)


cdef inline uint32_t flags_at(const Text* text, uint32_t at) noexcept nogil:
    return flags_of(text.alphabet, char_at(text, at).code)


cdef inline uint32_t flags_before(const Text* text, uint32_t at) noexcept nogil:
    return flags_of(text.alphabet, char_before(text, at).code)


cdef inline uint32_t skip_invisible(const Text* text, uint32_t at) noexcept nogil:
    while byte_at(text, at) >= 0xC2 and flags_at(text, at) & INVISIBLE:
        at += char_at(text, at).size
    return at


cdef inline uint32_t letter_start(const Text* text, uint32_t at) noexcept nogil:
    """Go back from a mark to the character that carries it."""
    while flags_at(text, at) & MARK and byte_before(text, at) > 0x20:
        at -= char_before(text, at).size
    return at


cdef inline uint32_t base_before(const Text* text, uint32_t at) noexcept nogil:
    """Return the flags of the character before `at`, or of the one that carries that mark."""
    cdef uint32_t flags = flags_before(text, at)
    if flags & MARK:
        return flags_at(text, letter_start(text, at - char_before(text, at).size))
    return flags


cdef inline bint has_bit(const Text* text, int bitmap, uint32_t at) noexcept nogil:
    CHECK(at < text.size)
    return (text.lanes[at >> 6].bits[bitmap] >> (at & 63)) & 1


cdef inline bint is_guarded(const Text* text, uint32_t at) noexcept nogil:
    return has_bit(text, GUARDED, at)


cdef inline uint64_t bits_from(const Text* text, int bitmap, uint32_t at) noexcept nogil:
    CHECK(at < text.size)
    return bits_at(text.lanes, bitmap, at)


cdef inline bint has_window(const Text* text) noexcept nogil:
    """Whether the functions of window.h, which know only ASCII's case, can work here."""
    return not text.alphabet.own_capitals


cdef inline void set_bits(
    Text* text, int bitmap, uint32_t start, uint32_t stop, bint value
) noexcept nogil:
    cdef uint64_t bits
    cdef uint32_t count
    CHECK(start <= stop <= text.size)
    while start < stop:
        count = min(64 - (start & 63), stop - start)
        bits = low_bits(count) << (start & 63)
        if value:
            text.lanes[start >> 6].bits[bitmap] |= bits
        else:
            text.lanes[start >> 6].bits[bitmap] &= ~bits
        start += count


cdef inline Walk walk(const Text* text, int bitmap, uint32_t start, uint32_t stop) noexcept nogil:
    CHECK(start <= stop < text.size)
    cdef uint64_t bits = text.lanes[start >> 6].bits[bitmap] & ~bits_below(start)
    return Walk(text.lanes, bits, start & ~63u, stop, bitmap)


cdef inline bint next_lane(Walk* walk) noexcept nogil:
    walk.base += 64
    if walk.base >= walk.stop:
        return False
    walk.bits = walk.lanes[walk.base >> 6].bits[walk.bitmap]
    return True


cdef inline bint step(Walk* walk, uint32_t* at) noexcept nogil:
    """Move `at` to the next set bit, and return whether there was one."""
    while not walk.bits:
        if not next_lane(walk):
            return False
    at[0] = walk.base + lowest_bit(walk.bits)
    walk.bits &= walk.bits - 1
    return at[0] < walk.stop


cdef inline Field next_guarded(const Text* text, uint32_t start, uint32_t stop) noexcept nogil:
    """Return the first protected stretch from `start` on, or else an empty one at `stop`."""
    cdef Walk guarded = walk(text, GUARDED, start, stop)
    cdef uint32_t at = 0, size = 63
    if not step(&guarded, &at):
        return Field(stop, stop)
    start = at
    while size == 63 and at < stop:
        size = lowest_bit(~bits_from(text, GUARDED, at) | 1ULL << 63)
        at += size
    return Field(start, min(at, stop))


cdef inline int list_set_bits(
    const Text* text, int bitmap, uint32_t start, uint32_t stop, Numbers* found
) except -1 nogil:
    """For a sparse bitmap, this takes fewer mispredicted branches than a Walk."""
    found.size = 0
    reserve(found, stop - start + 4)
    cdef uint32_t* end = found.data
    cdef uint64_t bits
    while start < stop:
        bits = bits_from(text, bitmap, start) & low_bits(min(stop - start, 64u))
        end = list_bits(bits, start, end, 4)
        start += 64
    found.size = end - found.data
    return 0


cdef inline int sift_characters(
    const Text* text, const Sieve* sieve, uint32_t start, uint32_t stop, Numbers* found
) except -1 nogil:
    """List where the unprotected characters start that do not pass the sieve."""
    CHECK(start <= stop < text.size)
    found.size = 0
    reserve(found, stop - start + 64)
    found.size = run_sieve(sieve, text.data, text.lanes, start, stop, found.data) - found.data
    return 0


cdef inline uint32_t tokens_before(const Text* text, uint32_t at) noexcept nogil:
    CHECK(at < text.size)
    cdef const Lane* lane = text.lanes + (at >> 6)
    return lane.rank + count_bits(lane.bits[<int>STARTS] & bits_below(at))


cdef inline uint32_t count_tokens(const Text* text, uint32_t start, uint32_t stop) noexcept nogil:
    return tokens_before(text, stop) - tokens_before(text, start)


cdef inline uint32_t find_token(
    const Text* text, uint32_t start, uint32_t stop, uint32_t rank
) noexcept nogil:
    """Return where the token numbered `rank` starts, which is between `start` and `stop`."""
    cdef uint32_t middle
    while stop - start > 2048:
        middle = (start + stop) // 2
        if text.lanes[middle >> 6].rank <= rank:
            start = middle
        else:
            stop = middle
    cdef const Lane* lane = text.lanes + (start >> 6)
    while lane[4].rank <= rank:
        lane += 4
    lane += <int32_t>(lane[1].rank <= rank) + (lane[2].rank <= rank) + (lane[3].rank <= rank)
    return (lane - text.lanes) * 64 + select_bit(lane.bits[<int>STARTS], rank - lane.rank)


cdef inline void find_letters(Text* text) noexcept nogil:
    """Leave in the LETTERS bitmap only the bytes of letters and their marks."""
    cdef uint32_t base = 0, at, flags
    cdef uint64_t leads
    cdef bint joins
    cdef Char one
    while base < text.size:
        leads = text.lanes[base >> 6].bits[<int>LEADS]
        if base + 64 <= text.size:  # U+0100 to U+02BF are all letters
            leads &= ~<uint64_t>byte_range(text.data + base, 0xC4, 7)
            leads &= ~(<uint64_t>byte_range(text.data + base + WINDOW, 0xC4, 7) << WINDOW)
        while leads:
            at = base + lowest_bit(leads)
            leads &= leads - 1
            one = char_at(text, at)
            flags = flags_of(text.alphabet, one.code)
            joins = flags & (MARK | INVISIBLE) and at and has_bit(text, LETTERS, at - 1)
            if not (flags & LETTER or joins):
                set_bits(text, LETTERS, at, at + one.size, False)
        base += 64


cdef inline uint32_t count_words(const Text* text, uint32_t start, uint32_t stop) noexcept nogil:
    """Count the runs of LETTERS in a field."""
    cdef uint64_t bits, carry = 0
    cdef uint32_t lane, words = 0
    CHECK(start <= stop < text.size)
    for lane in range(start >> 6, (stop >> 6) + 1):
        bits = text.lanes[lane].bits[<int>LETTERS]
        if lane == start >> 6:
            bits &= ~bits_below(start)
        if lane == stop >> 6:
            bits &= bits_below(stop)
        words += count_bits(run_starts(bits, carry))
        carry = bits >> 63
    return words
