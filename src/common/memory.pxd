"""Growing memory. A zeroed Buffer is an empty one."""

from libc.stdint cimport uint8_t, uint32_t
from libc.stdlib cimport free, realloc
from libc.string cimport memcpy

from common.bits cimport pick


cdef enum:
    SLACK = 256  # bytes past a buffer's capacity that `copy_roughly` may touch

cdef struct Buffer:
    uint8_t* data
    size_t size
    size_t capacity


cdef inline int grow(Buffer* buffer, size_t extra) except -1 nogil:
    cdef size_t capacity = max(buffer.size + extra, 2 * buffer.capacity, <size_t>256)
    cdef void* data = realloc(buffer.data, capacity + SLACK)
    if data == NULL:
        with gil:
            raise MemoryError
    buffer.data = <uint8_t*>data
    buffer.capacity = capacity
    return 0


cdef inline int reserve(Buffer* buffer, size_t extra) except -1 nogil:
    """Make room for `extra` bytes after the present ones."""
    if buffer.size + extra > buffer.capacity:
        grow(buffer, extra)
    return 0


cdef inline void* extend(Buffer* buffer, size_t size) except NULL nogil:
    """Add `size` bytes (at least one) for the caller to fill."""
    reserve(buffer, size)
    buffer.size += size
    return buffer.data + buffer.size - size


cdef inline void release(Buffer* buffer) noexcept nogil:
    free(buffer.data)
    buffer[0] = Buffer(NULL, 0, 0)


cdef inline void swap(Buffer* first, Buffer* second) noexcept nogil:
    cdef Buffer kept = first[0]
    first[0], second[0] = second[0], kept


cdef inline int append(Buffer* buffer, const void* data, size_t size) except -1 nogil:
    if size:
        memcpy(extend(buffer, size), data, size)
    return 0


cdef inline void copy_roughly(uint8_t* to, const uint8_t* data, size_t size) noexcept nogil:
    """Copy up to SLACK bytes too many. Steps of a fixed size beat memcpy's branches on the size."""
    cdef size_t done = 64
    memcpy(to, data, 64)
    while done < size:
        memcpy(to + done, data + done, 192)
        done += 192


cdef inline int append_byte(Buffer* buffer, uint8_t byte) except -1 nogil:
    (<uint8_t*>extend(buffer, 1))[0] = byte
    return 0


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
