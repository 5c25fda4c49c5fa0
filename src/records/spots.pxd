"""The offsets of each record and its values in a block, for the JSON Lines and CSV readers."""

from libc.stdint cimport uint8_t, uint32_t

from common.memory cimport Buffer, Offsets, push, release

cdef extern from "records/special.h" nogil:
    const uint8_t* next_to_escape(const uint8_t* at, const uint8_t* stop, bint only_ascii)
    const uint8_t* next_of(
        const uint8_t* at, const uint8_t* limit, uint8_t first, uint8_t second
    )

cdef struct Place:  # a value as it is written, with its quotes
    uint32_t start
    uint32_t stop

cdef struct Places:
    Place* data
    size_t size
    size_t capacity

cdef struct Spot:
    uint32_t start  # the record, with its line end
    uint32_t stop
    uint32_t end  # where a further field would go
    uint32_t first_value  # among those of the block
    uint32_t values

cdef struct Spots:
    Spot* data
    size_t size
    size_t capacity

cdef struct Strings:  # in Arrow's layout
    Buffer data
    Offsets offsets


cdef inline int end_string(Strings* strings) except -1 nogil:
    return push(&strings.offsets, strings.data.size)


cdef inline void free_strings(Strings* strings) noexcept nogil:
    release(&strings.data)
    release(&strings.offsets)


cdef inline const uint8_t* skip_blank_lines(const uint8_t* at, const uint8_t* limit) noexcept nogil:
    """Skip blank lines. The block must end in a line feed."""
    cdef const uint8_t* next = at
    while next < limit and next[0] in b" \r\n":
        next += 1
        at = next if (next - 1)[0] == b"\n" else at
    return at
