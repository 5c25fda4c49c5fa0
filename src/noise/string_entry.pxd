"""The entry point for strings in Arrow's layout: their bytes end to end, and the offset of each.

    data     zemejūra, zaļa        A tab or a line feed in a value is only white space. Values are
    offsets  0   4          15     scanned together, each with a line feed after it.
"""

from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memchr

from common.bits cimport scramble
from common.memory cimport Buffer, Numbers, Offsets, append, append_byte, push
from noise.batch cimport edit_batch
from noise.job cimport Copy, Job, Pair, begin_copy, prepare_text
from noise.line cimport BATCH, Line
from noise.writer cimport Writer, flush, log_edits, write_edited
from scan.rows cimport STRETCH
from scan.text cimport BITMAPS_ONLY, CHECK_AND_BITMAPS, Field, is_utf8, scan_text

cdef enum:
    LONGEST_VALUE = 16 * 1024 * 1024 + 2  # as for a line of a file, with CRLF

cdef enum ValueFault:
    NO_VALUE_FAULT, NOT_UTF8, TOO_LONG, TOO_FEW_FIELDS, TOO_MUCH_OUTPUT

cdef struct Values:
    const uint8_t* data
    const void* offsets  # one more than `count`, never falling
    bint large  # whether the offsets have 64 bits, and not 32
    size_t count
    const uint64_t* indices  # added to `first_index`; NULL stands for 0, 1, 2...
    uint64_t first_index
    bint hashed  # whether each index is instead a hash of the text
    uint64_t variant
    uint32_t column  # the tab-separated field that gets the noise, or 0 for all
    bint from_python  # if so, they are UTF-8 except for lone surrogates, which are harmless

cdef struct NoisyValues:
    Buffer data
    Offsets offsets
    Numbers types  # for each value, the set of the types that changed it
    Buffer stretch  # scratch memory
    size_t done  # the values written, or the one at fault


cdef inline size_t offset_of(const Values* values, size_t i) noexcept nogil:
    if values.large:
        return (<const int64_t*>values.offsets)[i]
    return (<const int32_t*>values.offsets)[i]


cdef inline size_t size_of(const Values* values, size_t i) noexcept nogil:
    return offset_of(values, i + 1) - offset_of(values, i)


cdef inline size_t place_of(const Values* values, size_t i) noexcept nogil:
    """Return where a value starts if all have their line feeds, as `Job.spans` counts."""
    return offset_of(values, i) - offset_of(values, 0) + i


cdef inline uint64_t index_of(const Values* values, size_t i) noexcept nogil:
    return values.first_index + (values.indices[i] if values.indices else i)


cdef inline bint find_column(const uint8_t* data, Field* field, uint32_t column) noexcept nogil:
    """Narrow a whole value to one field, or return False if it has too few."""
    cdef const uint8_t* tab
    while column:
        column -= 1
        tab = <const uint8_t*>memchr(data + field.start, 0x09, field.stop - field.start)
        if tab == NULL:
            break
        if column:
            field.start = tab + 1 - data
        else:
            field.stop = tab - data
    return column == 0


cdef inline uint64_t hash_field(const uint8_t* data, Field field) noexcept nogil:
    """FNV-1a (Fowler, Noll and Vo), scrambled. A line end does not count."""
    cdef uint64_t hash = 0xCBF29CE484222325ULL
    cdef uint32_t at
    while field.stop > field.start and data[field.stop - 1] in b"\r\n":
        field.stop -= 1
    for at in range(field.start, field.stop):
        hash = (hash ^ data[at]) * 0x100000001B3ULL
    return scramble(hash)


cdef inline int begin_values(Job* job, const Values* values, NoisyValues* noisy) except -1 nogil:
    """Scan the next values, and begin a batch of them. Return a ValueFault."""
    cdef Buffer* stretch = &noisy.stretch
    cdef size_t first = noisy.done, stop = first, i
    cdef uint32_t start = 0
    cdef uint64_t index
    cdef Field field
    cdef Pair pair
    stretch.size = 0
    while stop < min(values.count, first + BATCH) and stretch.size < STRETCH:
        if size_of(values, stop) > LONGEST_VALUE:
            noisy.done = stop
            return TOO_LONG
        append(stretch, values.data + offset_of(values, stop), size_of(values, stop))
        append_byte(stretch, b"\n")
        stop += 1
    if values.from_python:
        scan_text(&job.text, stretch.data, stretch.size, BITMAPS_ONLY)
    elif not scan_text(&job.text, stretch.data, stretch.size, CHECK_AND_BITMAPS):
        while is_utf8(values.data + offset_of(values, noisy.done), size_of(values, noisy.done)):
            noisy.done += 1
        return NOT_UTF8
    prepare_text(job, place_of(values, first))
    for i in range(first, stop):
        field = Field(start, start + size_of(values, i))
        pair, start = Pair(field.start, field.stop, NULL, 0), field.stop + 1
        if not find_column(stretch.data, &field, values.column):
            noisy.done = i
            return TOO_FEW_FIELDS
        index = hash_field(stretch.data, field) if values.hashed else index_of(values, i)
        begin_copy(job, pair, field.start, field.stop, index, values.variant)
    return NO_VALUE_FAULT


cdef inline int write_value(Job* job, uint32_t i, NoisyValues* noisy) except -1 nogil:
    cdef const Copy* copy = &job.batch[i]
    cdef const Line* line = &job.lines[i]
    cdef Writer writer = Writer(&noisy.data, NULL, NULL, NULL)
    write_edited(&writer, line, copy.pair.start, copy.pair.stop)
    flush(&writer)
    push(&noisy.types, line.changed_by)
    if job.log:
        log_edits(job.log, &job.mix, line, copy.pair.start, copy.index + 1, copy.variant + 1)
    return 0


cdef inline int noise_values(Job* job, const Values* values, NoisyValues* noisy) except -1 nogil:
    """Return a ValueFault. The edits of the last values stay in the batch."""
    cdef uint32_t i
    cdef int fault
    noisy.data.size = noisy.offsets.size = noisy.types.size = noisy.done = 0
    push(&noisy.offsets, 0)
    while noisy.done < values.count:
        fault = begin_values(job, values, noisy)
        if fault:
            return fault
        edit_batch(job)
        for i in range(job.size):
            write_value(job, i, noisy)
            if noisy.data.size >> 31 and not values.large:
                return TOO_MUCH_OUTPUT
            push(&noisy.offsets, noisy.data.size)
            noisy.done += 1
        job.size = 0
    return NO_VALUE_FAULT
