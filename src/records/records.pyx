"""Blocks of JSON Lines and CSV: their values as Arrow's strings, and their records with new ones.

Strings go in and out as their bytes and their offsets of 64 bits. Blank lines are no records.
"""

cimport cython
from libc.stdint cimport int64_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memchr, memset

from common.memory cimport append, append_byte
from common.simd cimport choose_path
from records.csv cimport Dialect, formula_sign, read_cell, read_cells, write_cell
from records.json cimport (
    DEEPEST, Search, Step, escapes_letters, read_json_record, write_json_string,
)
from records.spots cimport (
    EMPTY, NOT_UTF8, TEXT, Spot, Strings, end_string, free_strings, skip_blank_lines,
)
from scan.text cimport Text, free_text, is_utf8, prepare_scanner, scan_text

include "common/lent_bytes.pxi"

cdef enum:
    FOLDED = 0xFF  # stands for a line feed inside a record; no UTF-8 has it

cdef struct Column:
    const uint8_t* data
    const int64_t* offsets
    const uint32_t* changed  # or NULL

DEPTH_LIMIT = DEEPEST

prepare_scanner()
choose_path(2)


cdef Column as_column(strings, size_t count, types=None) except *:
    """The strings must outlive it."""
    cdef const uint8_t[::1] data = strings[0]
    cdef const int64_t[::1] offsets = strings[1]
    cdef const uint32_t[::1] changed = types
    cdef size_t i
    if offsets.shape[0] != count + 1 or changed is not None and changed.shape[0] != count:
        raise ValueError("each record has one value")
    for i in range(count + 1):
        if not 0 <= offsets[i - (i > 0)] <= offsets[i] <= data.shape[0]:
            raise ValueError("offsets rise, and stay within the data")
    # The data is never NULL, even if there is none.
    cdef Column column = Column(<const uint8_t*>&offsets[0], &offsets[0], NULL)
    if data.shape[0]:
        column.data = &data[0]
    if changed is not None and count:
        column.changed = &changed[0]
    return column


cdef take_strings(Strings* strings):
    return take_buffer(&strings.data), take_buffer(&strings.offsets).cast("q")


cdef int check_block(const uint8_t[::1] block) except -1:
    if not 0 < block.shape[0] < 1 << 30 or block[block.shape[0] - 1] != b"\n":
        raise ValueError("a block is whole lines")
    return 0


cdef inline uint32_t line_stop(const uint8_t* block, const uint8_t* at, size_t size) noexcept nogil:
    return <const uint8_t*>memchr(at, b"\n", block + size - at) + 1 - block


def count_records(const uint8_t[::1] block not None, uint8_t separator, size_t most):
    """Return the size and the number of the whole records that a block starts with, up to `most`.

    With the `separator` of a CSV, a record may have line breaks. With 0, it is a line.
    """
    check_block(block)
    cdef const uint8_t* data = &block[0]
    cdef size_t size = block.shape[0], count = 0
    cdef Dialect dialect = Dialect(separator, True, 0, 0)
    cdef Spot spot = Spot(0, 0, 0, 0, 0)
    with nogil:
        while count < most:
            spot.start = skip_blank_lines(data + spot.start, data + size) - data
            if spot.start == size:
                break
            spot.stop = line_stop(data, data + spot.start, size)
            if separator and memchr(data + spot.start, b'"', spot.stop - spot.start):
                read_cells(&dialect, data, data + size, &spot)
            if not spot.stop:
                break
            spot.start, count = spot.stop, count + 1
    return spot.start, count


@cython.final
cdef class Found:
    """One field of each record in a block: `values`, and `states`, which has a State for each.

    `place` is the steps of a path in JSON, or a dict with the members of a Dialect.
    """

    cdef const uint8_t[::1] block
    cdef Buffer spots
    cdef Dialect dialect
    cdef bint is_json
    cdef readonly object values
    cdef readonly bytes states

    def __cinit__(self, const uint8_t[::1] block not None, place):
        cdef Step[101] path
        cdef Search search
        cdef Strings strings
        cdef Text text
        cdef Buffer states = Buffer(NULL, 0, 0)
        check_block(block)
        memset(&search, 0, sizeof(search))
        memset(&strings, 0, sizeof(strings))
        memset(&text, 0, sizeof(text))
        self.block, self.is_json = block, not isinstance(place, dict)
        if self.is_json:
            place = tuple(place)[: DEEPEST + 1]
            for i, key in enumerate(place):
                is_number = key.isdigit() and len(key) < 9
                path[i] = Step(<const uint8_t*><bytes?>key, len(key), int(key) if is_number else -1)
            search.path, search.steps, search.limit = path, len(place), &block[0] + block.shape[0]
        else:
            self.dialect = place
            if self.dialect.column >= self.dialect.width or self.dialect.separator in b'\r\n"':
                raise ValueError("the dialect is impossible")
        try:
            with nogil:
                self.read(
                    &search, &strings, &states, scan_text(&text, &block[0], block.shape[0], 0)
                )
            self.values, self.states = take_strings(&strings), bytes(take_buffer(&states))
        finally:
            free_text(&text)
            free_strings(&strings)
            release(&states)
            release(&search.key)

    def __dealloc__(self):
        release(&self.spots)

    cdef int read(
        self, Search* search, Strings* values, Buffer* states, bint valid
    ) except -1 nogil:
        cdef const uint8_t* data = &self.block[0]
        cdef size_t size = self.block.shape[0]
        cdef Spot spot = Spot(0, 0, 0, 0, 0)
        cdef int state
        reserve(&values.data, size // 2)
        end_string(values)
        while True:
            spot = Spot(skip_blank_lines(data + spot.stop, data + size) - data, 0, 0, 0, 0)
            if spot.start == size:
                return 0
            if self.is_json:
                state, spot.stop = TEXT, line_stop(data, data + spot.start, size)
            else:
                state = read_cells(&self.dialect, data, data + size, &spot)
                spot.stop = spot.stop or size
            if not (valid or is_utf8(data + spot.start, spot.stop - spot.start)):
                state = NOT_UTF8
            if state == TEXT and self.is_json:
                state = read_json_record(search, data, &spot, &values.data)
            elif state == TEXT:
                state = read_cell(&self.dialect, data, &spot, &values.data)
            spot.end *= state <= EMPTY
            append(&self.spots, &spot, sizeof(Spot))
            append_byte(states, state)
            end_string(values)

    def span(self, size_t record):
        """Return where a record starts and stops."""
        if record >= len(self.states):
            raise IndexError(record)
        cdef Spot spot = (<const Spot*>self.spots.data)[record]
        return spot.start, spot.stop

    cdef int write(
        self, Buffer* out, size_t i, const Column* new, const Column* tags, bint fold
    ) except -1 nogil:
        cdef const uint8_t* data = &self.block[0]
        cdef Spot spot = (<const Spot*>self.spots.data)[i]
        cdef const uint8_t* old = data + spot.value_start
        cdef size_t first = out.size, at
        if new.changed != NULL and new.changed[i] and spot.value_stop and spot.end:
            append(out, data + spot.start, spot.value_start - spot.start)
            if self.is_json:
                write_json_string(
                    out, new.data + new.offsets[i], new.data + new.offsets[i + 1],
                    escapes_letters(old, data + spot.value_stop),
                )
            else:
                write_cell(
                    &self.dialect, out, new.data + new.offsets[i], new.data + new.offsets[i + 1],
                    old[0] == b'"',
                )
            spot.start = spot.value_stop
        if tags.data != NULL and spot.end:
            append(out, data + spot.start, spot.end - spot.start)
            append(out, tags.data + tags.offsets[i], tags.offsets[i + 1] - tags.offsets[i])
            spot.start = spot.end
        append(out, data + spot.start, spot.stop - spot.start)
        for at in range(first, out.size - 1 if fold and not self.is_json else 0):
            out.data[at] = FOLDED if out.data[at] == b"\n" else out.data[at]
        return 0

    def rewrite(self, list copies, list tags, const uint8_t[::1] dropped not None, bint fold):
        """Write each record once for each copy: None, or strings and which of them are new.

        `tags` is empty, or has for each copy the text of one more field. With `fold`, each record
        is one line, and blank lines go.
        """
        cdef size_t count = len(self.states), times = len(copies), done = 0, i, k
        cdef const Spot* spots = <const Spot*>self.spots.data
        cdef Column[2][101] columns
        if not 0 < times <= 101 or len(tags) not in (0, times) or dropped.shape[0] != count:
            raise ValueError("the copies do not fit")
        memset(columns, 0, sizeof(columns))
        for k, copy in enumerate(copies):
            if copy is not None:
                columns[0][k] = as_column(copy[0], count, copy[1])
            if tags:
                columns[1][k] = as_column(tags[k], count)
        cdef _Bytes out = new_bytes((self.block.shape[0] * 17 // 16) * times)
        with nogil:
            for i in range(count):
                append(&out.buffer, &self.block[0] + done, (spots[i].start - done) * (not fold))
                for k in range(times * (not dropped[i])):
                    self.write(&out.buffer, i, &columns[0][k], &columns[1][k], fold)
                done = spots[i].stop
            append(&out.buffer, &self.block[0] + done, (self.block.shape[0] - done) * (not fold))
        return memoryview(out)


def new_formulas(old, new):
    """Return the numbers of the strings that a spreadsheet would run, and would not have before."""
    cdef size_t count = len(old[1]) - 1, i
    cdef Column before = as_column(old, count), after = as_column(new, count)
    cdef uint8_t sign
    cdef list found = []
    for i in range(count):
        sign = formula_sign(after.data + after.offsets[i], after.data + after.offsets[i + 1])
        if sign and not formula_sign(
            before.data + before.offsets[i], before.data + before.offsets[i + 1]
        ):
            found.append(i)
    return found


def take(strings, const uint64_t[::1] numbers not None, bytes ending=b""):
    """Return the strings of those numbers, each with an ending."""
    cdef size_t count = len(strings[1]) - 1, size = len(ending), number, i
    cdef Column column = as_column(strings, count)
    cdef const char* end = ending
    cdef Strings taken
    memset(&taken, 0, sizeof(taken))
    try:
        end_string(&taken)
        for i in range(numbers.shape[0]):
            number = numbers[i]
            if number >= count:
                raise IndexError(number)
            append(
                &taken.data, column.data + column.offsets[number],
                column.offsets[number + 1] - column.offsets[number],
            )
            append(&taken.data, end, size)
            end_string(&taken)
        return take_strings(&taken)
    finally:
        free_strings(&taken)
