from libc.stdint cimport uint32_t, uint64_t


cdef extern from "common/bits.h" nogil:
    const bint CHECKED
    const uint64_t GOLDEN
    const uint64_t ROOT_TWO
    void CHECK(bint holds)
    void PREFETCH(const void* address)
    unsigned lowest_bit(uint64_t bits)
    unsigned count_bits(uint64_t bits)
    unsigned select_bit(uint64_t bits, unsigned rank)
    uint64_t bits_below(unsigned place)
    uint64_t low_bits(size_t count)
    uint64_t through_lowest(uint64_t bits)
    uint64_t run_starts(uint64_t bits, uint64_t carry)
    uint64_t run_stops(uint64_t bits)
    uint64_t scramble(uint64_t x)
    uint32_t pick(bint holds, uint32_t yes, uint32_t no)

cdef enum:
    ITEM_SHIFT = 40  # a record's n-th text, from 0, has the record's index plus n << ITEM_SHIFT
