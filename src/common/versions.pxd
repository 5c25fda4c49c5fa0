"""What tells the noise versions apart. They make the same draws, so a line that meets none of
these rules has the same bytes in all of them."""

from libc.stdint cimport uint32_t

cdef enum VersionRule:  # the bits of `Alphabet.rules`
    TEXT_GIVES_INDEX = 1 << 0  # a string that comes without an index gets a hash of its text


cdef inline uint32_t rules_of(uint32_t version) noexcept nogil:
    return 0 if version == 1 else <uint32_t>-1
