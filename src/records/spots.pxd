"""What the readers of JSON Lines and CSV find in a block: where each record and its value lie."""

from libc.stdint cimport int64_t, uint8_t, uint32_t

from common.memory cimport Buffer, extend, release

cdef extern from "records/special.h" nogil:
    const uint8_t* next_to_escape(const uint8_t* at, const uint8_t* stop, bint only_ascii)
    const uint8_t* next_of(
        const uint8_t* at, const uint8_t* limit, uint8_t first, uint8_t second
    )

cdef enum State:  # as in fastnoise/corpus/records.py
    TEXT, EMPTY, MISSING, NOT_TEXT, MALFORMED, TOO_DEEP, NOT_UTF8, HALF_PAIR

cdef struct Place:  # a value as it is written, with its quotes
    uint32_t start
    uint32_t stop

cdef struct Spot:
    uint32_t start  # the record, with its line end
    uint32_t stop
    uint32_t end  # where a further field would go
    uint32_t first_value  # among those of the block
    uint32_t values

cdef struct Strings:  # in Arrow's layout
    Buffer data
    Buffer offsets


cdef inline int end_string(Strings* strings) except -1 nogil:
    (<int64_t*>extend(&strings.offsets, 8))[0] = strings.data.size
    return 0


cdef inline void free_strings(Strings* strings) noexcept nogil:
    release(&strings.data)
    release(&strings.offsets)


cdef inline const uint8_t* skip_blank_lines(const uint8_t* at, const uint8_t* limit) noexcept nogil:
    """A block ends in a line feed."""
    cdef const uint8_t* next = at
    while next < limit and next[0] in b" \r\n":
        next += 1
        at = next if (next - 1)[0] == b"\n" else at
    return at
