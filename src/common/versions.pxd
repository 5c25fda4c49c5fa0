"""What tells the noise versions apart. They make the same draws, so a line that meets none of
these rules has the same bytes in all of them. The rest is data: a language's comma, marks and
rules of case, which version 1 is not given."""

from libc.stdint cimport uint32_t

cdef enum VersionRule:  # the bits of `Alphabet.rules`
    TEXT_GIVES_INDEX = 1 << 0  # a string that comes without an index gets a hash of its text
    MORE_SPANS = 1 << 1  # those of scan/code.pxd and scan/emoticons.pxd
    AMOUNTS_STAY_WHOLE = 1 << 2  # the sign of -$40 and the point of $.50 are no punctuation
    INVISIBLE_IN_WORDS = 1 << 3  # a soft hyphen or a mark of direction ends no word
    UNSPACED_SCRIPTS = 1 << 4  # see noise/unspaced.pxd


cdef inline uint32_t rules_of(uint32_t version) noexcept nogil:
    return 0 if version == 1 else <uint32_t>-1
