# Tokenising a segment, and mapping the words of a hypothesis and a reference to integer ids.

from libc.stdint cimport int32_t, uint8_t, uint16_t, uint32_t, uint64_t
from libc.stdlib cimport free
from libc.string cimport memchr, memcmp, memcpy, memset

from common.bits cimport CHECK, lowest_bit
from ter.base cimport MAX_WORDS, SLACK, is_space, renew, room_for, spaces
from ter.folding cimport BAD_UTF8, fold
from ter.normalizing cimport join_lines, normalize, remove_punctuation


cdef enum Outcome:
    FINE
    NOT_UTF8
    TOO_LONG
    NO_MEMORY

cdef struct Options:
    bint normalized
    bint no_punct
    bint asian_support
    bint case_sensitive

cdef struct Segment:
    uint8_t* text
    uint8_t* spare  # each pass writes here, and the two change places
    uint32_t* edges  # word k is text[edges[2k]:edges[2k + 1]]
    Py_ssize_t words
    Py_ssize_t capacity

cdef struct Key:
    uint64_t head  # the first 16 bytes, padded with zeros
    uint64_t tail
    const uint8_t* text
    uint32_t size
    uint32_t slot

cdef struct Vocabulary:
    uint16_t* slots  # open addressing; all zero between segments
    Key* keys  # by word number; number 0 is "not in the reference"
    int32_t* unused  # by word number, the copies in the reference not yet paired
    Py_ssize_t capacity


cdef inline void free_segment(Segment* segment) noexcept nogil:
    free(segment.text)
    free(segment.spare)
    free(segment.edges)


cdef inline void free_vocabulary(Vocabulary* vocabulary) noexcept nogil:
    free(vocabulary.slots)
    free(vocabulary.keys)
    free(vocabulary.unused)


cdef inline bint reserve_segment(Segment* segment, Py_ssize_t size) noexcept nogil:
    # Folding makes a text up to 1.5 times as long, and normalising twice as long again.
    cdef Py_ssize_t capacity = room_for(3 * size + 2 * SLACK, segment.capacity)
    if capacity == segment.capacity:
        return True
    segment.capacity = capacity
    return (
        renew(&segment.text, capacity)
        and renew(&segment.spare, capacity)
        and renew(&segment.edges, (min(capacity, 2 * MAX_WORDS) + SLACK) * sizeof(uint32_t))
    )


cdef inline Outcome split(Segment* segment, Py_ssize_t size) noexcept nogil:
    cdef uint8_t* text = segment.text
    cdef uint32_t* edges = segment.edges
    cdef Py_ssize_t at = 0, found = 0
    cdef uint64_t blank, changes, before = 1
    CHECK(size + SLACK <= segment.capacity)
    memset(text + size, c" ", SLACK)
    while at <= size:
        blank = spaces(text + at)
        changes = blank ^ (blank << 1 | before)
        before = blank >> 63
        while changes:
            edges[found] = <uint32_t>(at + lowest_bit(changes))
            found += 1
            changes &= changes - 1
        if found > 2 * MAX_WORDS:
            return TOO_LONG
        at += 64
    segment.words = found >> 1
    return FINE


cdef inline int tokenize(
    Segment* segment,
    const uint8_t* line,
    Py_ssize_t size,
    Py_ssize_t readable,
    const Options* options,
    bint is_reference,
) except -1 nogil:
    """Find the words of a line, of which `readable` bytes may be touched; return an Outcome."""
    cdef int passes = 1, done
    if size >= 1 << 30:
        return TOO_LONG
    if not reserve_segment(segment, size):
        return NO_MEMORY
    size = fold(line, size, readable, segment.text, options.case_sensitive)
    if size == BAD_UTF8:
        return NOT_UTF8
    if options.normalized:
        while size and is_space(segment.text[size - 1]):
            size -= 1
        if memchr(segment.text, c"\n", size):
            size = join_lines(segment.text, size)
        # sacreBLEU tokenises references twice, and normalising again can split more.
        passes += is_reference
    for done in range(passes):
        if options.normalized:
            size = normalize(segment.text, size, segment.spare, options.asian_support, done > 0)
            segment.text, segment.spare = segment.spare, segment.text
            CHECK(size + SLACK <= segment.capacity)
        if options.no_punct:
            size = remove_punctuation(segment.text, size, segment.spare, options.asian_support)
            segment.text, segment.spare = segment.spare, segment.text
    return split(segment, size)


cdef inline int slot_bits(Py_ssize_t words) noexcept nogil:
    """The table is kept nearly empty, so that a second probe is rare."""
    cdef int bits = 11
    while (<Py_ssize_t>1 << bits) < 16 * words:
        bits += 1
    return bits


cdef inline bint reserve_vocabulary(Vocabulary* vocabulary, Py_ssize_t words) noexcept nogil:
    cdef Py_ssize_t capacity = room_for(words + 1, vocabulary.capacity)
    cdef size_t table_size
    if capacity == vocabulary.capacity:
        return True
    vocabulary.capacity = capacity
    table_size = sizeof(uint16_t) << slot_bits(capacity)
    if not (
        renew(&vocabulary.slots, table_size)
        and renew(&vocabulary.keys, capacity * sizeof(Key))
        and renew(&vocabulary.unused, capacity * sizeof(int32_t))
    ):
        return False
    memset(vocabulary.slots, 0, table_size)
    memset(vocabulary.keys, 0, sizeof(Key))
    return True


cdef inline uint64_t first_bytes(
    const uint8_t* text, Py_ssize_t size, Py_ssize_t at
) noexcept nogil:
    """Eight bytes from `at`, with zeros from `size` on. Both are at most 16."""
    cdef const char* keep = (
        b"\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff"
        b"\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0"
    )
    cdef uint64_t chunk = 0, mask = 0
    memcpy(&chunk, text + at, 8)
    memcpy(&mask, keep + 16 - size + at, 8)
    return chunk & mask


cdef inline uint16_t look_up(
    const uint16_t* slots, const Key* keys, int bits, const Segment* segment, Py_ssize_t index,
    Key* key,
) noexcept nogil:
    """The number of a word, or 0. `key` gets the word and the slot where it is or belongs."""
    cdef const uint8_t* text = segment.text + segment.edges[2 * index]
    cdef Py_ssize_t size = segment.edges[2 * index + 1] - segment.edges[2 * index], at = 16
    cdef uint64_t head = first_bytes(text, min(size, 16), 0)
    cdef uint64_t tail = first_bytes(text, min(size, 16), 8)
    cdef uint64_t odd = 0x9E3779B97F4A7C15ULL, differs
    cdef uint64_t mixed = (head + (tail << 29 | tail >> 35)) * odd
    cdef uint32_t slot
    cdef uint16_t number
    cdef const Key* known
    while at < size:
        mixed = ((mixed << 29 | mixed >> 35) + first_bytes(text + at, min(size - at, 8), 0)) * odd
        at += 8
    slot = <uint32_t>(mixed >> (64 - bits))
    while True:
        # Found and absent are equally likely, so one branch covers both.
        number = slots[slot]
        known = keys + number
        differs = (known.head ^ head) | (known.tail ^ tail) | (known.size ^ <uint64_t>size)
        if size > 16 and not differs:
            differs = memcmp(known.text, text, size) != 0
        if not differs & (0 - <uint64_t>(number != 0)):
            break
        slot = (slot + 1) & ((<uint32_t>1 << bits) - 1)
    key[0] = Key(head, tail, text, <uint32_t>size, slot)
    return number


cdef inline Py_ssize_t number_words(
    Vocabulary* vocabulary, const Segment* hypothesis, const Segment* reference,
    uint16_t* hyp, uint16_t* ref,
) noexcept nogil:
    """Number each word by its first place in the reference, from 1, or 0 if it has none.

    Returns how many words the two segments share, counting repeats.
    """
    cdef uint16_t* slots = vocabulary.slots
    cdef Key* keys = vocabulary.keys
    cdef int32_t* unused = vocabulary.unused
    cdef int bits = slot_bits(reference.words)
    cdef Py_ssize_t k, shared = 0
    cdef uint16_t number
    cdef Key key
    CHECK(reference.words < vocabulary.capacity)
    unused[0] = 0
    for k in range(reference.words):
        number = look_up(slots, keys, bits, reference, k, keys + k + 1)
        number |= <uint16_t>(k + 1) & -(number == 0)
        slots[keys[k + 1].slot] = ref[k] = number
        unused[k + 1] = 0
        unused[number] += 1
    for k in range(hypothesis.words):
        hyp[k] = number = look_up(slots, keys, bits, hypothesis, k, &key)
        shared += unused[number] > 0
        unused[number] -= 1
    for k in range(reference.words):
        slots[keys[k + 1].slot] = 0
    return shared
