"""Reading a block row by row, scanning it in chunks small enough to stay in the CPU cache."""

from libc.stdint cimport uint8_t, uint32_t
from libc.string cimport memchr

from common.memory cimport SLACK, Buffer, append
from scan.text cimport CHECK_AND_BITMAPS, CHECK_ONLY, Field, Text, byte_at, scan_text

cdef enum:
    STRETCH = 32768

cdef struct Rows:
    const uint8_t* next  # the first byte not yet scanned
    const uint8_t* limit
    const uint8_t* suspect  # up to here some line is not UTF-8, so each is scanned alone
    Buffer* spare  # for the last lines, which need SLACK after them; NULL for no bitmaps
    bint valid  # whether the present row is UTF-8
    bint fresh  # whether it is the first of its scan
    uint32_t start  # the present row in the scanned text, with its line feed
    uint32_t stop
    uint32_t fields
    const uint32_t* stops  # the end of each field


cdef inline Rows open_rows(const uint8_t* data, size_t size, Buffer* spare) noexcept nogil:
    return Rows(data, data + size, data, spare, True, False, 0, 0, 0, NULL)


cdef inline uint32_t whole_lines(const Rows* rows, size_t least) noexcept nogil:
    cdef size_t left = rows.limit - rows.next
    if left <= least:
        return left
    return <const uint8_t*>memchr(rows.next + least, 0x0A, left - least) + 1 - rows.next


cdef inline int scan_lines(const Rows* rows, Text* text, uint32_t size) except -1 nogil:
    if rows.spare == NULL:
        return scan_text(text, rows.next, size, CHECK_ONLY)
    if <size_t>(rows.limit - rows.next) >= <size_t>size + SLACK:
        return scan_text(text, rows.next, size, CHECK_AND_BITMAPS)
    rows.spare.size = 0
    append(rows.spare, rows.next, size)
    return scan_text(text, rows.spare.data, size, CHECK_AND_BITMAPS)


cdef inline int scan_more(Rows* rows, Text* text) except -1 nogil:
    cdef uint32_t size
    while True:
        size = whole_lines(rows, 0 if rows.next < rows.suspect else STRETCH)
        rows.valid = scan_lines(rows, text, size)
        if rows.valid or rows.next < rows.suspect:
            break
        rows.suspect = rows.next + size
    rows.next += size
    rows.stop = rows.fields = 0
    rows.stops = text.stops.data
    return 0


cdef inline int next_row(Rows* rows, Text* text) except -1 nogil:
    """Move to the next row, and return whether there is one."""
    cdef uint32_t tabs = 0
    rows.fresh = rows.stops == NULL or rows.stop == text.size
    if rows.fresh:
        if rows.next == rows.limit:
            return False
        scan_more(rows, text)
    rows.stops += rows.fields
    while byte_at(text, rows.stops[tabs]) == b"\t":
        tabs += 1
    rows.start = rows.stop
    rows.stop = rows.stops[tabs] + 1
    rows.fields = tabs + 1
    return True


cdef inline Field get_field(const Rows* rows, const Text* text, uint32_t column) noexcept nogil:
    """Return a field, counted from 1, or for 0 the whole row; never with the line end."""
    cdef uint32_t start = rows.stops[column - 2] + 1 if column > 1 else rows.start
    cdef uint32_t stop = rows.stops[column - 1] if column else rows.stop - 1
    if stop + 1 == rows.stop and stop > start and byte_at(text, stop - 1) == b"\r":
        stop -= 1
    return Field(start, stop)
