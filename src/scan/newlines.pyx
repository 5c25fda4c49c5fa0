"""Counting and cutting lines, for the block reader."""

from cpython.bytearray cimport PyByteArray_FromStringAndSize
from libc.stdint cimport uint8_t, uint32_t

from common.simd cimport choose_path


cdef extern from "scan/newlines.h" nogil:
    size_t count_newlines(const uint8_t* text, size_t size)

cdef extern from "common/pages.h" nogil:
    void keep_freed_pages()

choose_path(2)

cdef enum:
    STRIDE = 2048


def allocate(Py_ssize_t size):
    """Return a bytearray to read into, without the cost of zeroing it."""
    return PyByteArray_FromStringAndSize(NULL, size)


def keep_freed_memory():
    """Make malloc reuse freed blocks, process-wide, instead of mapping fresh pages for each."""
    keep_freed_pages()


def count_lines(const uint8_t[::1] data):
    """Return the number of line feeds."""
    cdef size_t size = data.shape[0], total = 0
    if size:
        with nogil:
            total = count_newlines(&data[0], size)
    return total


def count_from_end(const uint8_t[::1] data, size_t step):
    """Count the line feeds in the last 0, `step`, 2 * `step`... bytes, up to all the data."""
    cdef size_t at = data.shape[0], steps = (at + step - 1) // step, size, i
    counts = memoryview(bytearray((steps + 1) * sizeof(uint32_t))).cast("I")
    cdef uint32_t[::1] totals = counts
    with nogil:
        for i in range(steps):
            size = min(at, step)
            at -= size
            totals[i + 1] = totals[i] + count_newlines(&data[at], size)
    return counts


def cut_before(const uint8_t[::1] data, size_t lines):
    """Return the offset after the line feed that has `lines` more behind it, or 0."""
    cdef size_t at = data.shape[0], found
    with nogil:
        while at >= STRIDE:
            found = count_newlines(&data[at - STRIDE], STRIDE)
            if found > lines:
                break
            lines -= found
            at -= STRIDE
        while at:
            if data[at - 1] == b"\n":
                if lines == 0:
                    break
                lines -= 1
            at -= 1
    return at
