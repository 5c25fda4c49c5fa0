# What every part of the TER core uses: intrinsics, checks and growing arrays.

from libc.stdint cimport uint8_t, uint16_t, uint32_t, uint64_t
from libc.stdlib cimport free, malloc


cdef extern from "ter_simd.h" nogil:
    # In a checked build a failed check aborts, and arrays have their exact size for each
    # segment, so that a sanitizer sees every stray access.
    const bint CHECKED "TER_CHECKED"
    void check "ter_check" (bint ok)

    uint32_t lower_case "ter_lower_case" [0x110000]
    uint8_t casing "ter_casing" [0x110000]

    int lowest_bit "ter_lowest_bit" (uint64_t bits)
    # Copy 16 bytes with `case_bit` set on A-Z; mark those that are not ASCII.
    uint32_t copy_ascii "ter_copy_ascii" (const uint8_t* source, uint8_t* out, uint8_t case_bit)
    # Copy 16 bytes; mark ASCII digits and punctuation, and the first bytes of U+2000-FFFF.
    uint32_t copy_plain "ter_copy_plain" (const uint8_t* source, uint8_t* out)
    # Mark the ASCII whitespace among 64 bytes.
    uint64_t spaces "ter_spaces" (const uint8_t* text)
    # Mark the copies of `word` among 64 words.
    uint64_t equal_words "ter_equal_words" (const uint16_t* words, uint16_t word)


cdef enum:
    MAX_WORDS = 50000  # word numbers must fit 16 bits
    SLACK = 64         # elements past the end of an array that a vector may touch


cdef inline bint renew(void* pointer, size_t size) noexcept nogil:
    """Replace the array that `pointer` is the address of; false when memory has run out."""
    cdef void** array = <void**>pointer
    free(array[0])
    array[0] = malloc(size or 1)
    return array[0] != NULL


cdef inline Py_ssize_t room_for(Py_ssize_t needed, Py_ssize_t capacity) noexcept nogil:
    """The capacity that an array should have from now on."""
    if CHECKED:
        return needed
    return capacity if needed <= capacity else needed + needed // 2


cdef inline uint64_t low_bits(Py_ssize_t count) noexcept nogil:
    check(0 <= count <= 64)
    return ((<uint64_t>1 << (count & 63)) - 1) | (0 - <uint64_t>(count >> 6))


cdef inline Py_ssize_t count_bits(uint64_t bits) noexcept nogil:
    bits -= (bits >> 1) & 0x5555555555555555ULL
    bits = (bits & 0x3333333333333333ULL) + ((bits >> 2) & 0x3333333333333333ULL)
    bits = (bits + (bits >> 4)) & 0x0F0F0F0F0F0F0F0FULL
    return <Py_ssize_t>((bits * 0x0101010101010101ULL) >> 56)


cdef inline bint is_space(uint8_t byte) noexcept nogil:
    return 9 <= byte <= 13 or 28 <= byte <= 32
