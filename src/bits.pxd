from libc.stdint cimport uint32_t, uint64_t


cdef extern from "bits.h" nogil:
    const uint64_t GOLDEN
    const uint64_t ROOT_TWO
    void CHECK(bint holds)
    void PREFETCH(const void* address)
    int choose_path(int wanted)
    unsigned lowest_bit(uint64_t bits)
    unsigned count_bits(uint64_t bits)
    unsigned select_bit(uint64_t bits, unsigned rank)
    uint64_t scramble(uint64_t x)
    uint32_t pick(bint holds, uint32_t yes, uint32_t no)
