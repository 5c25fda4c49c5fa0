"""The entry point for a corpus block: each row is checked, and written clean, noisy or both."""

from libc.stdint cimport uint8_t, uint32_t, uint64_t

from common.enums cimport (
    BAD_LINKS, DROP, FAIL, NO_FAULT, SOURCE_NOT_UTF8, SOURCE_TAB, TARGET_NOT_UTF8, TARGET_TAB,
    TOO_MANY_LINKS, WRONG_FIELDS, Policy,
)
from common.memory cimport Buffer, append, append_byte, append_number
from noise.alignments cimport Links, read_links, repair_links
from noise.batch cimport edit_batch
from noise.job cimport Copy, Job, Pair, begin_copy, prepare_text
from noise.line cimport BATCH, Line
from noise.writer cimport Writer, copy, flush, log_edits, log_text, log_types, write_edited
from scan.rows cimport Rows, get_field, next_row
from scan.text cimport Field, Text, count_tokens

cdef enum:
    BATCH_BYTES = 65536

cdef struct Layout:
    uint32_t column  # from 1, or 0 for the whole line
    uint32_t fields  # of each source row, or 0 for any number
    uint32_t alignments  # their column, or 0
    uint32_t copies
    uint32_t first_copy  # so that the copies of a long row can be made a few at a time
    bint clean  # whether each row is also written as it is, before its copies
    bint joined  # whether the target goes into the source's output, after a tab
    bint tagged  # whether each row gets a last column with its copy and its types
    Policy bad_lines

cdef struct Block:
    Job* job  # whose text is the source's
    Layout layout
    const uint8_t* origin  # the source's first byte
    uint64_t index  # of the present row in the corpus
    Rows source
    Rows target  # of no bytes if there is no target
    Text target_text
    Links links
    Writer[2] writers
    uint64_t bad
    size_t bytes  # in the batch


cdef inline uint32_t count_field_tokens(const Block* block, uint32_t column) noexcept nogil:
    cdef Field field = get_field(&block.source, &block.job.text, column)
    return count_tokens(&block.job.text, field.start, field.stop)


cdef inline int check_links(Block* block) except -1 nogil:
    """Check the alignments. They refer to the first two columns other than their own."""
    cdef uint32_t column = block.layout.alignments
    cdef uint32_t first = 1 + (column == 1), second = 2 + (column <= 2)
    cdef Field field = get_field(&block.source, &block.job.text, column)
    block.links.start, block.links.stop = field.start, field.stop
    block.links.second = block.layout.column == second
    return read_links(
        &block.links, &block.job.text,
        count_field_tokens(block, first), count_field_tokens(block, second),
    )


cdef inline int find_fault(Block* block, bint paired) except -1 nogil:
    # Tabs are checked first: a row with that fault cannot be written unchanged.
    if block.layout.joined and block.source.fields > 1:
        return SOURCE_TAB
    if block.layout.joined and block.target.fields > 1:
        return TARGET_TAB
    if not block.source.valid:
        return SOURCE_NOT_UTF8
    if paired and not block.target.valid:
        return TARGET_NOT_UTF8
    if block.source.fields != block.layout.fields and block.layout.fields:
        return WRONG_FIELDS
    if block.source.fields < block.layout.column:
        return WRONG_FIELDS
    if block.layout.alignments and not check_links(block):
        return BAD_LINKS
    return NO_FAULT


cdef inline Pair present_pair(const Block* block) noexcept nogil:
    cdef uint32_t start = block.source.start, stop = block.source.stop
    cdef const Rows* target = &block.target
    if block.layout.joined:
        stop = get_field(&block.source, &block.job.text, 0).stop
    if target.limit == NULL:
        return Pair(start, stop, NULL, 0)
    return Pair(start, stop, block.target_text.data + target.start, target.stop - target.start)


cdef inline int write_pair(Block* block, const Pair* pair, const Line* line) except -1 nogil:
    """Write the source row with the line's edits, or for NULL clean, and the target as it is."""
    cdef Writer* writer = &block.writers[0]
    cdef const uint8_t* data = block.job.text.data
    if line:
        write_edited(writer, line, pair.start, pair.stop)
    else:
        copy(writer, data + pair.start, data + pair.stop)
    if block.layout.joined:
        flush(writer)
        append_byte(writer.out, b"\t")
        append(writer.out, pair.target, pair.target_size)
    elif pair.target:
        copy(&block.writers[1], pair.target, pair.target + pair.target_size)
    return 0


cdef inline int write_tag(Block* block, uint32_t number, uint32_t types) except -1 nogil:
    """Add a column to the row that was just written. Copy 0 is the clean one."""
    cdef Buffer* out = block.writers[0].out
    flush(&block.writers[0])
    cdef bint has_return = out.size > 1 and out.data[out.size - 2] == b"\r"
    out.size -= 1 + has_return
    append_byte(out, b"\t")
    append_number(out, number)
    append_byte(out, b":")
    if types:
        log_types(out, &block.job.mix, types)
    else:
        log_text(out, "unchanged" if number else "clean")
    return log_text(out, "\r\n" if has_return else "\n")


cdef inline int finish_batch(Block* block) except -1 nogil:
    """Make the edits of the waiting copies and write them. Return False past MOST_LINKS."""
    cdef Job* job = block.job
    cdef Copy* one
    cdef Line* line
    cdef uint32_t i
    edit_batch(job)
    for i in range(job.size):
        one, line = &job.batch[i], &job.lines[i]
        if block.layout.clean and one.variant == block.layout.first_copy:
            write_pair(block, &one.pair, NULL)
            if block.layout.tagged:
                write_tag(block, 0, 0)
        if block.layout.alignments and not repair_links(&block.links, line):
            return False
        write_pair(block, &one.pair, line)
        if block.layout.tagged:
            write_tag(block, one.variant + 1, line.changed_by)
        if job.log:
            log_edits(job.log, &job.mix, line, one.pair.start, one.index + 1, one.variant + 1)
    flush(&block.writers[0])  # the next scan may overwrite the text
    job.size = block.bytes = 0
    return True


cdef inline int add_copies(Block* block) except -1 nogil:
    """Begin the present row's copies. Return False past MOST_LINKS."""
    cdef Field field = get_field(&block.source, &block.job.text, block.layout.column)
    cdef uint32_t first = block.layout.first_copy, variant
    for variant in range(first, first + block.layout.copies):
        begin_copy(block.job, present_pair(block), field.start, field.stop, block.index, variant)
        block.bytes += field.stop - field.start
        # `block.links` holds only the present row.
        if block.job.size == BATCH or block.bytes > BATCH_BYTES or block.layout.alignments:
            if not finish_batch(block):
                return False
    return True


cdef inline int noise_block(Block* block) except -1 nogil:
    """Return NO_FAULT, or the fault of the row at `block.index` that ended the work."""
    cdef Text* text = &block.job.text
    cdef bint paired = block.target.limit != NULL
    cdef Pair pair
    cdef int fault
    while next_row(&block.source, text):
        if paired and not next_row(&block.target, &block.target_text):
            with gil:
                raise ValueError("the target has fewer lines than the source")
        if block.source.fresh and block.source.valid:
            prepare_text(block.job, block.source.next - text.size - block.origin)
        fault = find_fault(block, paired)
        if not fault:
            if not add_copies(block):
                return TOO_MANY_LINKS
        elif block.layout.bad_lines == DROP:
            block.bad += 1
        elif block.layout.bad_lines == FAIL or fault in (SOURCE_TAB, TARGET_TAB):
            return fault
        else:
            block.bad += 1
            finish_batch(block)
            pair = present_pair(block)
            for _ in range(block.layout.clean + block.layout.copies):
                write_pair(block, &pair, NULL)
        if block.source.stop == text.size:  # the next scan overwrites the bitmaps
            finish_batch(block)
        block.index += 1
    flush(&block.writers[1])
    return NO_FAULT
