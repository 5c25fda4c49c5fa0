"""Writing a line's edits out, as noisy text and as the edit log."""

from libc.stdint cimport uint8_t, uint32_t, uint64_t
from libc.string cimport strlen

from common.bits cimport ITEM_SHIFT
from common.memory cimport (
    LINE_BYTES, SLACK, Buffer, append, append_byte, append_number, copy_roughly, extend,
)
from noise.line cimport Edit, Line, splice
from noise.mix cimport Mix
from noise.stages cimport write_field

cdef struct Writer:  # defers copying, so that adjacent pieces are copied at once
    Buffer* out
    const uint8_t* start
    const uint8_t* stop
    const uint8_t* limit  # the end of the block that the pieces come from, unless it has SLACK


cdef inline int flush(Writer* writer) except -1 nogil:
    cdef size_t size = writer.stop - writer.start
    if size and (writer.limit == NULL or writer.limit - writer.stop >= SLACK):
        copy_roughly(extend(writer.out, size), writer.start, size, LINE_BYTES)
    else:
        append(writer.out, writer.start, size)
    writer.start = writer.stop
    return 0


cdef inline int copy(Writer* writer, const uint8_t* start, const uint8_t* stop) except -1 nogil:
    if start != writer.stop:
        flush(writer)
        writer.start = start
    writer.stop = stop
    return 0


cdef inline int write_edited(
    Writer* writer, const Line* line, uint32_t start, uint32_t stop
) except -1 nogil:
    """Write the clean text from `start` to `stop`, with the line in place of its field."""
    cdef const uint8_t* clean = line.origin.text.data
    if line.text != line.origin.text:
        copy(writer, clean + start, clean + line.origin.start)
        flush(writer)
        write_field(line, writer.out)
        writer.out.size -= 1
        return copy(writer, clean + line.origin.stop, clean + stop)
    copy(writer, clean + start, clean + stop)
    return line.edits.size and splice(writer.out, line, &writer.start, writer.stop - writer.start)


cdef inline size_t count_characters(const uint8_t* data, size_t size) noexcept nogil:
    cdef size_t count = 0, i
    for i in range(size):
        count += data[i] & 0xC0 != 0x80
    return count


cdef inline int log_text(Buffer* log, const char* text) except -1 nogil:
    return append(log, text, strlen(text))


cdef inline int log_string(Buffer* log, const uint8_t* data, size_t size) except -1 nogil:
    """Write the inside of a JSON string. Edits hold no control characters."""
    cdef size_t i
    for i in range(size):
        if data[i] in b'"\\':
            append_byte(log, b"\\")
        append_byte(log, data[i])
    return 0


cdef inline int log_types(Buffer* log, const Mix* mix, uint32_t types) except -1 nogil:
    """Write the types' names joined by +, in the order in which they apply."""
    cdef uint32_t count = mix.size + mix.always, i, type
    cdef const char* name
    if not types:
        return log_text(log, "alignments")
    for i in range(count):
        type = mix.size + i if i < mix.always else i - mix.always
        if (types >> type) & 1:
            name = mix.members[type].type.name
            log_string(log, <const uint8_t*>name, strlen(name))
            types ^= 1u << type
            if not types:
                break
            append_byte(log, b"+")
    return 0


cdef inline int log_edits(
    Buffer* log, const Mix* mix, const Line* line, uint32_t start, uint64_t number, uint64_t copy
) except -1 nogil:
    """Write one line of JSON for each edit of the row that begins at `start`."""
    cdef const uint8_t* data = line.text.data
    cdef const Edit* edit
    cdef size_t offset = 0, i
    for i in range(line.edits.size):
        edit = &line.edits.data[i]
        offset += count_characters(data + start, edit.start - start)
        start = edit.start
        log_text(log, '{"format":1,"line":')
        append_number(log, number & ((1ULL << ITEM_SHIFT) - 1))
        log_text(log, ',"copy":')
        append_number(log, copy)
        if number >> ITEM_SHIFT:
            log_text(log, ',"item":')
            append_number(log, (number >> ITEM_SHIFT) + 1)
        log_text(log, ',"type":"')
        log_types(log, mix, edit.types)
        log_text(log, '","offset":')
        append_number(log, offset)
        log_text(log, ',"before":"')
        log_string(log, data + edit.start, edit.stop - edit.start)
        log_text(log, '","after":"')
        log_string(
            log, line.inserted.data + edit.inserted_start, edit.inserted_stop - edit.inserted_start
        )
        log_text(log, '"}\n')
    return 0
