"""Dynamic arrays ("lists"): any struct of `data`, `size` and `capacity`. All zeros is empty."""

from libc.stdint cimport int64_t, uint8_t, uint32_t, uint64_t
from libc.stdlib cimport calloc
from libc.string cimport memcpy

from common.bits cimport pick

cdef enum:  # sizes that a word, a phrase and a line seldom exceed
    WORD_BYTES = 32
    PHRASE_BYTES = 64
    LINE_BYTES = 192

cdef struct Buffer:
    uint8_t* data
    size_t size
    size_t capacity

cdef struct Numbers:
    uint32_t* data
    size_t size
    size_t capacity

cdef struct LongNumbers:
    uint64_t* data
    size_t size
    size_t capacity

cdef struct Offsets:
    int64_t* data
    size_t size
    size_t capacity

cdef extern from "common/lists.h" nogil:
    enum:
        SLACK  # bytes past a list's capacity that may be read and written
    # Make room for `extra` items after the present ones.
    int reserve "LIST_RESERVE"(void* list, size_t extra) except -1
    # Add one item. The C compiler checks its type.
    int push "LIST_PUSH"(void* list, ...) except -1
    void release "LIST_RELEASE"(void* list)
    # Move the list's memory to an empty Buffer, and leave the list empty.
    void move_to_bytes "LIST_MOVE_TO_BYTES"(void* list, Buffer* bytes)


cdef inline void* allocate(size_t size) except NULL nogil:
    """Return zeroed memory, for the caller to `free`."""
    cdef void* memory = calloc(1, size or 1)
    if memory == NULL:
        with gil:
            raise MemoryError
    return memory


cdef inline uint8_t* extend(Buffer* buffer, size_t size) except NULL nogil:
    """Add `size` bytes (at least one) for the caller to fill."""
    reserve(buffer, size)
    buffer.size += size
    return buffer.data + buffer.size - size


cdef inline int append(Buffer* buffer, const void* data, size_t size) except -1 nogil:
    if size:
        memcpy(extend(buffer, size), data, size)
    return 0


cdef inline void copy_roughly(
    uint8_t* to, const uint8_t* data, size_t size, size_t usual
) noexcept nogil:
    """Copy in fixed-size steps, which beats memcpy's branches. May overrun by SLACK bytes."""
    cdef size_t done = usual
    memcpy(to, data, usual)
    while done < size:
        memcpy(to + done, data + done, LINE_BYTES)
        done += LINE_BYTES


cdef inline int append_byte(Buffer* buffer, uint8_t byte) except -1 nogil:
    return push(buffer, byte)


cdef inline int append_code(Buffer* buffer, uint32_t code) except -1 nogil:
    """Append a code point as UTF-8."""
    cdef uint8_t* to
    cdef uint32_t size, i
    reserve(buffer, 4)
    to = buffer.data + buffer.size
    if code < 0x800:
        size = 1 + (code >= 0x80)
        to[0] = pick(code >= 0x80, 0xC0 | code >> 6, code)
        to[1] = 0x80 | code & 0x3F
    else:
        size = 3 + (code >= 0x10000)
        to[0] = (0xF00 >> size) & 0xFF | code >> 6 * (size - 1)
        for i in range(1, size):
            to[i] = 0x80 | code >> 6 * (size - 1 - i) & 0x3F
    buffer.size += size
    return 0


cdef inline int append_number(Buffer* buffer, unsigned long long number) except -1 nogil:
    cdef uint8_t[20] digits
    cdef size_t at = 20
    while number or at == 20:
        at -= 1
        digits[at] = 0x30 + number % 10
        number //= 10
    return append(buffer, &digits[at], 20 - at)
