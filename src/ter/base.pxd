# What every part of the TER core uses: vector code and growing arrays.

from libc.stdint cimport uint8_t, uint16_t, uint32_t, uint64_t
from libc.stdlib cimport free, malloc

from common.bits cimport CHECKED


cdef extern from "ter/base.h" nogil:
    uint32_t lower_case[0x110000]
    uint8_t casing[0x110000]

    # Copy 16 bytes with `case_bit` set on A-Z; mark those that are not ASCII.
    uint32_t copy_ascii(const uint8_t* source, uint8_t* out, uint8_t case_bit)
    # Copy 16 bytes; mark ASCII digits and punctuation, and the first bytes of U+2000-FFFF.
    uint32_t copy_plain(const uint8_t* source, uint8_t* out)
    # Mark the ASCII whitespace among 64 bytes.
    uint64_t spaces(const uint8_t* text)
    # Mark the copies of `word` among 64 words.
    uint64_t equal_words(const uint16_t* words, uint16_t word)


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
    if CHECKED:  # the exact size, so that a sanitizer sees every stray access
        return needed
    return capacity if needed <= capacity else needed + needed // 2


cdef inline bint is_space(uint8_t byte) noexcept nogil:
    return 9 <= byte <= 13 or 28 <= byte <= 32
