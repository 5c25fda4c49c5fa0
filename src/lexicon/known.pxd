"""The neighbours of the words that one thread has met, so that the next meeting takes one probe.

A word's hash gives it one slot, which the latest word takes. Frequent words are short and have
many neighbours, which are dear to find again: their lists lie in a pool, and they keep their slots.
"""

from libc.stdint cimport uint32_t, uint64_t
from libc.string cimport memcpy, memset

from common.bits cimport pick, scramble
from common.memory cimport Buffer, extend

cdef extern from "common/pages.h" nogil:
    void advise_huge_pages(void* pages, size_t size)

cdef enum:
    MOST_BITS = 15  # these slots fill one huge page
    IN_SLOT = 13
    POOL_A_SLOT = 8

cdef struct Known:  # one cache line
    uint64_t hash
    uint32_t count
    uint32_t[13] words  # or, for more of them, their offset in the pool

cdef struct KnownWords:  # followed by the slots and the pool
    Known* slots
    uint32_t* pool
    uint32_t shift
    uint32_t used
    uint32_t room


cdef inline KnownWords* open_known(Buffer* memory, uint32_t lexicon_size) except NULL nogil:
    """There is a slot for every third word or so, as a run may have many small lexicons."""
    cdef uint32_t bits = 6
    if memory.size:
        return <KnownWords*>memory.data
    while bits < MOST_BITS and (4u << bits) < lexicon_size:
        bits += 1
    cdef size_t size = (sizeof(Known) + 4 * POOL_A_SLOT) << bits
    cdef size_t alignment = sizeof(Known) << (bits if bits == MOST_BITS else 0)
    cdef KnownWords* known = <KnownWords*>extend(memory, size + sizeof(KnownWords) + alignment)
    cdef Known* slots = <Known*>((<size_t>(known + 1) | (alignment - 1)) + 1)
    if bits == MOST_BITS:
        advise_huge_pages(slots, alignment)
    memset(slots, 0, sizeof(Known) << bits)
    known[0] = KnownWords(
        slots, <uint32_t*>(slots + (1 << bits)), 64 - bits, 0, POOL_A_SLOT << bits
    )
    return known


cdef inline Known* slot_of(const KnownWords* known, uint64_t hash) noexcept nogil:
    return known.slots + (hash >> known.shift)


cdef inline const uint32_t* words_in(const KnownWords* known, const Known* slot) noexcept nogil:
    if slot.count <= IN_SLOT:
        return slot.words
    return known.pool + slot.words[0]


cdef inline void remember(
    KnownWords* known, uint64_t hash, const uint32_t* words, uint32_t count
) noexcept nogil:
    cdef Known* slot = slot_of(known, hash)
    if slot.count > IN_SLOT or count > known.room - known.used:
        return
    slot.hash, slot.count = hash, count
    if count > IN_SLOT:
        slot.words[0] = known.used
        known.used += count
    if count:
        memcpy(<uint32_t*>words_in(known, slot), words, count * sizeof(uint32_t))


cdef inline uint32_t draw_neighbour(
    const uint32_t* words, uint32_t count, uint64_t salt
) noexcept nogil:
    """Each lexicon word holds a lottery ticket, and the lowest wins.

    The choice is then even, whatever the order of the list, and though a word may be in it twice.
    """
    cdef uint64_t lowest = <uint64_t>-1, ticket
    cdef uint32_t chosen = words[0], i
    for i in range(count):
        ticket = scramble(salt + words[i])
        chosen = pick(ticket < lowest, words[i], chosen)
        lowest = min(ticket, lowest)
    return chosen
