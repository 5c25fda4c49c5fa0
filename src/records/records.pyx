"""Extracting a field from JSON Lines or CSV as Arrow strings, and writing new values back.

Strings go in and out as their bytes and their offsets of 64 bits. Blank lines are skipped,
unless the table is a TSV or has one column.
"""

cimport cython
from libc.stdint cimport int64_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memchr, memset

from common.bits cimport ITEM_SHIFT
from common.enums cimport EMPTY, HALF_PAIR, NOT_UTF8, TEXT
from common.memory cimport append, append_byte, extend, push
from common.simd cimport choose_path
from records.csv cimport Dialect, is_new_formula, read_cell, read_cells, write_cell
from records.json cimport (
    DEEPEST, Name, Search, Step, escapes_letters, find_strings, read_string, write_json_string,
)
from records.spots cimport (
    Place, Places, Spot, Spots, Strings, end_string, free_strings, skip_blank_lines,
)
from scan.text cimport CHECK_ONLY, Text, free_text, is_utf8, prepare_scanner, scan_text

include "common/lent_bytes.pxi"

cdef enum:
    NO_END = 1 << 30  # of a record with a fault, which is written as it is
    FOLDED = 0xFF  # stands for a line feed inside a record; no UTF-8 has it

cdef struct Column:
    const uint8_t* data
    const int64_t* offsets
    const uint32_t* changed  # or NULL

DEPTH_LIMIT = DEEPEST
NEXT_ITEM = 1ULL << ITEM_SHIFT

prepare_scanner()
choose_path(2)


cdef Column as_column(strings, size_t count, types=None) except *:
    """Return a view of `strings`, which must outlive it."""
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


def count_records(const uint8_t[::1] block not None, uint8_t separator, bint blanks, size_t most):
    """Return the size and the number of the whole records that a block starts with, up to `most`.

    With the `separator` of a CSV, a record may have line breaks. With 0, it is a line.
    With `blanks`, a blank line counts as a record.
    """
    check_block(block)
    cdef const uint8_t* data = &block[0]
    cdef size_t size = block.shape[0], count = 0
    cdef Dialect dialect = Dialect(separator, True, 0, 1)
    cdef Place value
    cdef Spot spot = Spot(0, 0, 0, 0, 0)
    with nogil:
        while count < most:
            if not blanks:
                spot.start = skip_blank_lines(data + spot.start, data + size) - data
            if spot.start == size:
                break
            spot.stop = line_stop(data, data + spot.start, size)
            if separator and memchr(data + spot.start, b'"', spot.stop - spot.start):
                read_cells(&dialect, data, data + size, &spot, &value)
            if not spot.stop:
                break
            spot.start, count = spot.stop, count + 1
    return spot.start, count


cdef Name as_name(bytes text):
    return Name(NULL, 0) if text is None else Name(<const uint8_t*>text, len(text))


@cython.final
cdef class Found:
    """One field of each record in a block: `values`, and `states`, which has a State for each.

    `place` is the steps of a path in JSON, or a dict with the members of a Dialect. If a step
    picks items, a record has any number of values, and `keys` has their indices in the block.
    """

    cdef const uint8_t[::1] block
    cdef Spots spots
    cdef Places places
    cdef LongNumbers indices
    cdef Dialect dialect
    cdef bint is_json, picks
    cdef readonly object values, keys
    cdef readonly bytes states

    def __cinit__(self, const uint8_t[::1] block not None, place):
        cdef Step[101] path
        cdef Search search
        cdef Strings strings
        cdef Text text
        cdef Buffer states = Buffer(NULL, 0, 0)
        cdef bint valid
        check_block(block)
        memset(&search, 0, sizeof(search))
        memset(&strings, 0, sizeof(strings))
        memset(&text, 0, sizeof(text))
        self.block, self.is_json = block, not isinstance(place, dict)
        if self.is_json:
            place = tuple(place)[: DEEPEST + 1]
            for i, (key, number, picks, wanted) in enumerate(place):
                path[i] = Step(as_name(key), number, picks, as_name(wanted))
                self.picks |= path[i].picks
            search.path, search.steps, search.places = path, len(place), &self.places
            search.block, search.limit = &block[0], &block[0] + block.shape[0]
        else:
            self.dialect = place
            if self.dialect.column >= self.dialect.width or self.dialect.separator in b'\r\n"':
                raise ValueError("the dialect is impossible")
        try:
            with nogil:
                valid = scan_text(&text, &block[0], block.shape[0], CHECK_ONLY)
                self.read(&search, &strings, &states, valid)
            self.values, self.states = take_strings(&strings), bytes(take_buffer(&states))
            self.keys = take_buffer(&self.indices).cast("Q") if self.picks else None
        finally:
            free_text(&text)
            free_strings(&strings)
            release(&states)
            release(&search.key)

    def __dealloc__(self):
        release(&self.spots)
        release(&self.places)
        release(&self.indices)

    cdef int read_json(self, Search* search, Spot* spot, Strings* values) except -1 nogil:
        """Append a record's strings, and return its State. One with a fault gives none."""
        cdef int state = find_strings(search, spot)
        cdef const Place* places = self.places.data
        cdef size_t size = values.data.size, offsets = values.offsets.size, i
        for i in range(spot.first_value, self.places.size):
            if not read_string(search.block + places[i].start, search.limit, &values.data):
                state = HALF_PAIR
            end_string(values)
        if state > EMPTY:
            values.data.size, values.offsets.size = size, offsets
            self.places.size = spot.first_value
            return state
        return TEXT if values.data.size > size else EMPTY

    cdef int read(
        self, Search* search, Strings* values, Buffer* states, bint valid
    ) except -1 nogil:
        cdef const uint8_t* data = &self.block[0]
        cdef size_t size = self.block.shape[0]
        cdef bint blanks = self.dialect.width == 1 or not (self.is_json or self.dialect.quoting)
        cdef Spot spot = Spot(0, 0, 0, 0, 0)
        cdef Place value = Place(0, 0)
        cdef uint64_t item
        cdef int state
        reserve(&values.data, size // 2)
        end_string(values)
        while True:
            spot = Spot(spot.stop, 0, 0, spot.first_value + spot.values, 0)
            if not blanks:
                spot.start = skip_blank_lines(data + spot.start, data + size) - data
            if spot.start == size:
                return 0
            if self.is_json:
                state, spot.stop = TEXT, line_stop(data, data + spot.start, size)
            else:
                state = read_cells(&self.dialect, data, data + size, &spot, &value)
                spot.stop = spot.stop or size
            if not (valid or is_utf8(data + spot.start, spot.stop - spot.start)):
                state = NOT_UTF8
            if state == TEXT and self.is_json:
                state = self.read_json(search, &spot, values)
            elif state == TEXT:
                state = read_cell(&self.dialect, data, value, &values.data)
            spot.values = self.places.size - spot.first_value
            if not (self.picks or spot.values):
                push(&self.places, value)
                spot.values = 1
                end_string(values)
            for item in range(spot.values * self.picks):
                push(&self.indices, states.size + (item << ITEM_SHIFT))
            spot.end = spot.end if state <= EMPTY else NO_END
            push(&self.spots, spot)
            append_byte(states, state)

    def span(self, size_t record):
        """Return where a record starts and stops."""
        if record >= len(self.states):
            raise IndexError(record)
        cdef Spot spot = self.spots.data[record]
        return spot.start, spot.stop

    cdef int write(
        self, Buffer* out, size_t i, const Column* new, const Column* tags, bint fold
    ) except -1 nogil:
        cdef const uint8_t* data = &self.block[0]
        cdef Spot spot = self.spots.data[i]
        cdef Place old
        cdef size_t first = out.size, at, k
        for k in range(spot.first_value, spot.first_value + spot.values):
            old = self.places.data[k]
            if new.changed == NULL or not new.changed[k] or not old.stop or spot.end == NO_END:
                continue
            append(out, data + spot.start, old.start - spot.start)
            if self.is_json:
                write_json_string(
                    out, new.data + new.offsets[k], new.data + new.offsets[k + 1],
                    escapes_letters(data + old.start, data + old.stop),
                )
            else:
                write_cell(
                    &self.dialect, out, new.data + new.offsets[k], new.data + new.offsets[k + 1],
                    data[old.start] == b'"',
                )
            spot.start = old.stop
        if tags.data != NULL and spot.end != NO_END:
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
        cdef const Spot* spots = self.spots.data
        cdef Column[2][101] columns
        if not 0 < times <= 101 or len(tags) not in (0, times) or dropped.shape[0] != count:
            raise ValueError("the copies do not fit")
        memset(columns, 0, sizeof(columns))
        for k, copy in enumerate(copies):
            if copy is not None:
                columns[0][k] = as_column(copy[0], self.places.size, copy[1])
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
    """Return the indices of the strings that noise made into a new or different formula."""
    cdef size_t count = len(old[1]) - 1, i
    cdef Column before = as_column(old, count), after = as_column(new, count)
    return [
        i for i in range(count) if is_new_formula(
            after.data + after.offsets[i], after.data + after.offsets[i + 1],
            before.data + before.offsets[i], before.data + before.offsets[i + 1],
        )
    ]


def take(strings, const uint64_t[::1] numbers not None):
    """Return the strings at the given indices."""
    cdef size_t count = len(strings[1]) - 1, number, i
    cdef Column column = as_column(strings, count)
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
            end_string(&taken)
        return take_strings(&taken)
    finally:
        free_strings(&taken)


def as_lines(strings):
    """Return each string as a line. Its tabs and line breaks become spaces."""
    cdef size_t count = len(strings[1]) - 1, size, i, k
    cdef Column column = as_column(strings, count)
    cdef _Bytes out = new_bytes(column.offsets[count] - column.offsets[0] + count)
    cdef const uint8_t* data
    cdef uint8_t* line
    with nogil:
        for i in range(count):
            data, size = column.data + column.offsets[i], column.offsets[i + 1] - column.offsets[i]
            line = extend(&out.buffer, size + 1)
            for k in range(size):
                line[k] = 0x20 if (data[k] == 9) | (data[k] == 10) | (data[k] == 13) else data[k]
            line[size] = 10
    return memoryview(out)
