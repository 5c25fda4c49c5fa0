"""Reading and writing one record of CSV (RFC 4180, as spreadsheets save it) or of unquoted TSV.

A quote opens a cell only at its start. Inside, two quotes stand for one, and line breaks are text.
"""

from libc.stdint cimport uint8_t, uint32_t
from libc.string cimport memchr

from common.enums cimport EMPTY, MALFORMED, MISSING, TEXT
from common.memory cimport Buffer, append, append_byte
from records.spots cimport Place, Spot, next_of
from scan.spans cimport is_name

cdef struct Dialect:
    uint8_t separator
    bint quoting
    uint32_t column  # from 0
    uint32_t width  # the cells of a record


cdef inline const uint8_t* skip_quoted(const uint8_t* at, const uint8_t* limit) noexcept nogil:
    """Return where the quotes close, or NULL if they do not in this block."""
    while True:
        at = <const uint8_t*>memchr(at + 1, b'"', limit - at - 1)
        if at == NULL or at[1] != b'"':
            return at + 1 if at else NULL
        at += 1


cdef inline const uint8_t* skip_plain(
    const uint8_t* at, const uint8_t* limit, uint8_t separator
) noexcept nogil:
    at = next_of(at, limit, separator, separator)
    while at[0] not in (separator, 0x0A) and not (at[0] == b"\r" and at[1] == b"\n"):
        at = next_of(at + 1, limit, separator, separator)
    return at


cdef inline int read_cells(
    const Dialect* dialect, const uint8_t* block, const uint8_t* limit, Spot* spot, Place* value
) noexcept nogil:
    """Fill in a spot that has its start, and return its State. An open quote leaves `stop` 0."""
    cdef const uint8_t* at = block + spot.start
    cdef const uint8_t* start
    cdef const uint8_t* closed
    cdef uint32_t cells = 0
    cdef bint is_sound = True
    spot.stop = 0
    while True:
        start, closed = at, NULL
        if dialect.quoting and at[0] == b'"':
            at = closed = skip_quoted(at, limit)
            if at == NULL:
                return MALFORMED
        at = skip_plain(at, limit, dialect.separator)
        is_sound &= closed == NULL or closed == at
        if cells == dialect.column:
            value[0] = Place(start - block, at - block)
        cells += 1
        if at[0] != dialect.separator:
            break
        at += 1
    spot.end, spot.stop = at - block, at + 1 + (at[0] == b"\r") - block
    return MALFORMED if not is_sound else TEXT if cells == dialect.width else MISSING


cdef inline int read_cell(
    const Dialect* dialect, const uint8_t* block, Place value, Buffer* values
) except -1 nogil:
    """Append the text of a well-formed record's cell, and return its State."""
    cdef const uint8_t* at = block + value.start
    cdef const uint8_t* stop = block + value.stop
    cdef const uint8_t* quote
    cdef size_t size = values.size
    if at < stop and dialect.quoting and at[0] == b'"':
        at += 1
        while at < stop:
            quote = <const uint8_t*>memchr(at, b'"', stop - at)
            append(values, at, quote - at + (quote + 1 < stop))
            at = quote + 2
    else:
        append(values, at, stop - at)
    return TEXT if values.size > size else EMPTY


cdef inline int write_cell(
    const Dialect* dialect, Buffer* out, const uint8_t* at, const uint8_t* stop, bint quoted
) except -1 nogil:
    """Write a cell, quoted if it was or if it has a quote or separator. Noise adds no newline."""
    cdef const uint8_t* quote = <const uint8_t*>memchr(at, b'"', stop - at)
    if not (dialect.quoting and (quoted or quote or memchr(at, dialect.separator, stop - at))):
        return append(out, at, stop - at)
    append_byte(out, b'"')
    while quote:
        append(out, at, quote + 1 - at)
        append_byte(out, b'"')
        at = quote + 1
        quote = <const uint8_t*>memchr(at, b'"', stop - at)
    append(out, at, stop - at)
    return append_byte(out, b'"')


cdef inline bint is_new_formula(
    const uint8_t* at, const uint8_t* stop, const uint8_t* old, const uint8_t* old_stop
) noexcept nogil:
    """Whether a spreadsheet would run a cell, and what precedes its first word has changed."""
    cdef const uint8_t* sign = at
    while sign < stop and sign[0] <= 0x20:
        sign += 1
    if sign == stop or sign[0] not in b"=+-@":
        return False
    while at < stop and at[0] < 0x80 and not is_name(at[0], ""):
        if old == old_stop or old[0] != at[0]:
            return True
        at, old = at + 1, old + 1
    return old < old_stop and old[0] < 0x80 and not is_name(old[0], "")
