"""A per-thread cache of each word's lexicon neighbours, so that a repeated word takes one probe.

The cache is direct-mapped: a new word evicts the one in its slot. Frequent words are short and have
many neighbours, which are costly to find again: their lists go in a pool, and are never evicted.
"""

from libc.stdint cimport uint32_t, uint64_t
from libc.string cimport memcpy, memset

from common.memory cimport Buffer, extend

cdef extern from "common/pages.h" nogil:
    void advise_huge_pages(void* pages, size_t size)

cdef enum:
    MOST_BITS = 16
    HUGE_PAGE = 2 * 1024 * 1024
    IN_SLOT = 6
    POOL_A_SLOT = 6

cdef enum Change:
    DELETION, REPLACEMENT, INSERTION, SWAP

cdef struct Neighbour:  # a lexicon word, stored as the edit that produces it
    uint32_t code  # its first letter that differs, if it has one there
    uint32_t packed  # its number in the lexicon << 9 | the letters before that one << 2 | a Change

cdef struct Neighbours:
    Neighbour* data
    size_t size
    size_t capacity

cdef struct Known:  # one cache line
    uint64_t hash
    uint32_t count
    uint32_t offset  # in the pool, if the neighbours do not fit in the slot
    Neighbour neighbours[IN_SLOT]

cdef struct KnownWords:
    Buffer memory
    Known* slots
    Neighbour* pool
    uint32_t shift
    uint32_t used
    uint32_t room


cdef inline int open_known(KnownWords* known, uint32_t lexicon_size) except -1 nogil:
    """Allocate about one slot per two lexicon words, as a run may have many small lexicons."""
    cdef uint32_t bits = 6
    while bits < MOST_BITS and (2u << bits) < lexicon_size:
        bits += 1
    cdef size_t size = (sizeof(Known) + sizeof(Neighbour) * POOL_A_SLOT) << bits
    cdef size_t alignment = HUGE_PAGE if size > HUGE_PAGE else sizeof(Known)
    known.slots = <Known*>((<size_t>extend(&known.memory, size + alignment) | (alignment - 1)) + 1)
    if size > HUGE_PAGE:
        advise_huge_pages(known.slots, size // HUGE_PAGE * HUGE_PAGE)
    memset(known.slots, 0, sizeof(Known) << bits)
    known.pool, known.room = <Neighbour*>(known.slots + (1 << bits)), POOL_A_SLOT << bits
    known.shift = 64 - bits
    return 0


cdef inline Known* slot_of(const KnownWords* known, uint64_t hash) noexcept nogil:
    return known.slots + (hash >> known.shift)


cdef inline Neighbour* neighbours_in(const KnownWords* known, Known* slot) noexcept nogil:
    if slot.count <= IN_SLOT:
        return slot.neighbours
    return known.pool + slot.offset


cdef inline void remember(KnownWords* known, uint64_t hash, Neighbours found) noexcept nogil:
    cdef Known* slot = slot_of(known, hash)
    if slot.count > IN_SLOT or found.size > max(known.room - known.used, <uint32_t>IN_SLOT):
        return
    slot.hash, slot.count, slot.offset = hash, found.size, known.used
    if found.size > IN_SLOT:
        known.used += found.size
    if found.size:
        memcpy(neighbours_in(known, slot), found.data, found.size * sizeof(Neighbour))
