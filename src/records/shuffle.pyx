"""Splitting, subsampling and shuffling a stream's lines, without a Python object per line.

Every draw is a hash of a key and a counter, so the same key gives the same order everywhere.
"""

from cpython.bytes cimport PyBytes_AsString, PyBytes_FromStringAndSize
from libc.stdint cimport uint8_t, uint32_t, uint64_t
from libc.stdlib cimport free, malloc
from libc.string cimport memchr, memcpy

from common.bits cimport CHECK, GOLDEN, PREFETCH, scramble

cdef struct Span:
    const uint8_t* start
    size_t size

cdef enum:
    LOOK_AHEAD = 16  # lines; a shuffled line is never in the cache unless it is prefetched


cdef inline uint64_t draw_below(uint64_t key, uint64_t counter, uint64_t limit) noexcept nogil:
    """The limit is under 2**32, so the remainder's bias is too small to see."""
    return scramble(key + counter * GOLDEN) % limit


cdef inline Span line_at(const uint8_t* start, const uint8_t* limit) noexcept nogil:
    cdef const uint8_t* last = <const uint8_t*>memchr(start, 0x0A, limit - start)
    CHECK(last != NULL)
    return Span(start, last + 1 - start)


cdef inline void prefetch_line(Span line) noexcept nogil:
    PREFETCH(line.start)
    PREFETCH(line.start + line.size // 2)
    PREFETCH(line.start + line.size - 1)


cdef Span whole_lines(const uint8_t[::1] data) except *:
    if data.shape[0] == 0:
        return Span(NULL, 0)
    if data[data.shape[0] - 1] != b"\n":
        raise ValueError("a block is whole lines")
    return Span(&data[0], data.shape[0])


def derive_key(uint64_t key, uint64_t number):
    """Derive the subkey with this number from a key."""
    return scramble(scramble(key + GOLDEN) + number * GOLDEN)


def permute(uint32_t[::1] items not None, uint64_t key):
    """Shuffle numbers in place (Fisher and Yates)."""
    cdef size_t i, other
    for i in range(1, <size_t>items.shape[0]):
        other = draw_below(key, i, i + 1)
        items[i], items[other] = items[other], items[i]


def measure(const uint8_t[::1] source not None, const uint8_t[::1] target not None, size_t goal):
    """Take rows until they weigh `goal`; return their number, weight and bytes on each side.

    A row's weight is its memory in a Window. A CR before the LF is not counted, so that CRLF and
    LF files are cut alike. `target` may be empty.
    """
    cdef Span[2] sides = [whole_lines(source), whole_lines(target)]
    cdef size_t[2] taken = [0, 0]
    cdef size_t rows = 0, weight = 0, side
    cdef Span line
    with nogil:
        while weight < goal and taken[0] < sides[0].size:
            for side in range(2):
                if taken[side] < sides[side].size:
                    line = line_at(
                        sides[side].start + taken[side], sides[side].start + sides[side].size
                    )
                    taken[side] += line.size
                    weight += line.size - (line.size > 1 and line.start[line.size - 2] == b"\r")
            weight += sizeof(uint64_t) * 2
            rows += 1
    return rows, weight, taken[0], taken[1]


def thin(const uint8_t[::1] data not None, size_t pairs, size_t side, size_t keep, uint64_t key):
    """Keep line `side` (0 or 1) in `keep` uniformly chosen pairs. The other line always stays."""
    cdef Span block = whole_lines(data), line
    cdef bytes out = PyBytes_FromStringAndSize(NULL, block.size)
    cdef char* written = PyBytes_AsString(out)
    cdef size_t at = 0, size = 0, number = 0
    with nogil:
        while at < block.size and number < 2 * pairs:
            line = line_at(block.start + at, block.start + block.size)
            at += line.size
            # Selection sampling (Knuth's Algorithm S): wanted lines over remaining lines.
            if number % 2 != side or draw_below(key, number, pairs - number // 2) < keep:
                keep -= number % 2 == side
                memcpy(written + size, line.start, line.size)
                size += line.size
            number += 1
    if at != block.size or number != 2 * pairs:
        raise ValueError("the block does not have that many pairs of lines")
    return out[:size]


cdef class Window:
    """The lines of some blocks, to be shuffled and read. The blocks are held, not copied."""

    cdef list views
    cdef Span* spans
    cdef size_t lines

    def __cinit__(self, blocks, size_t lines):
        cdef Span block, line
        cdef size_t at
        self.views = [memoryview(data) for data in blocks]
        self.spans = <Span*>malloc((lines + 1) * sizeof(Span)) if lines >> 32 == 0 else NULL
        if self.spans == NULL:
            raise MemoryError
        for view in self.views:
            block, at = whole_lines(view), 0
            with nogil:
                while at < block.size and self.lines <= lines:
                    line = line_at(block.start + at, block.start + block.size)
                    at += line.size
                    self.spans[self.lines] = line
                    self.lines += 1
        if self.lines != lines:
            raise ValueError("the blocks do not have that many lines")

    def __dealloc__(self):
        free(self.spans)

    def shuffle(self, uint64_t key):
        cdef size_t at, other
        with nogil:
            for at in range(1, self.lines):
                other = draw_below(key, at, at + 1)
                self.spans[at], self.spans[other] = self.spans[other], self.spans[at]

    def read(self, size_t start, size_t size):
        """Return about `size` bytes of lines from line `start` on, and the next line's number."""
        cdef size_t stop = start, total = 0, i
        while stop < self.lines and total < size:
            total += self.spans[stop].size
            stop += 1
        cdef bytes out = PyBytes_FromStringAndSize(NULL, total)
        cdef char* written = PyBytes_AsString(out)
        with nogil:
            for i in range(start, stop):
                if i + LOOK_AHEAD < stop:
                    prefetch_line(self.spans[i + LOOK_AHEAD])
                memcpy(written, self.spans[i].start, self.spans[i].size)
                written += self.spans[i].size
        return out, stop
