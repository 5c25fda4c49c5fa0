"""One block of a corpus: each row is checked, and written clean, noisy or both."""

from libc.stdint cimport uint8_t, uint32_t, uint64_t

from buffer cimport Buffer, append, append_byte
from line cimport Line
from links cimport Links, read_links, repair_links
from mix cimport Counts, Mix, make_edits
from protect cimport guard, protect
from rows cimport Field, Rows, get_field, next_row
from text cimport Text, count_tokens, find_letters
from writer cimport Writer, copy, flush, log_edits, write_edited

cdef enum Fault:
    NO_FAULT, SOURCE_NOT_UTF8, TARGET_NOT_UTF8, SOURCE_TAB, TARGET_TAB, WRONG_FIELDS, BAD_LINKS,
    TOO_MANY_LINKS

cdef enum Policy:
    FAIL, KEEP, DROP

cdef struct Layout:
    uint32_t column  # from 1, or 0 for the whole line
    uint32_t fields  # of each source row, or 0 for any number
    uint32_t alignments  # their column, or 0
    uint32_t copies
    bint clean  # whether each row is also written as it is, before its copies
    bint joined  # whether the target goes into the source's output, after a tab
    Policy bad_lines

cdef struct Spans:  # more to protect: sorted pairs of byte offsets from `origin`
    const uint8_t* origin
    const uint32_t* next
    const uint32_t* limit

cdef struct Job:
    const Mix* mix
    bint protection
    Layout layout
    Spans spans
    uint64_t index  # of the present row in the corpus
    Line line
    Rows source
    Rows target  # of no bytes if there is no target
    Text target_text
    Links links
    Writer[2] writers
    Buffer* log  # or NULL
    const char** names
    Counts counts
    uint64_t bad


cdef inline void prepare_text(
    Line* line, const Mix* mix, bint protection, Spans* spans
) noexcept nogil:
    """Add to a fresh scan of valid text all that the noise types need."""
    cdef size_t offset = line.text.data - spans.origin
    protect(&line.text, protection, line.tokenized)
    while spans.next < spans.limit and spans.next[1] < offset + line.text.size:
        if spans.next[0] >= offset:
            guard(&line.text, spans.next[0] - offset, spans.next[1] - offset)
        spans.next += 2
    if mix.rate:
        find_letters(&line.text)


cdef inline uint32_t count_field_tokens(const Job* job, uint32_t column) noexcept nogil:
    cdef Field field = get_field(&job.source, &job.line.text, column)
    return count_tokens(&job.line.text, field.start, field.stop)


cdef inline int check_links(Job* job) except -1 nogil:
    """The links are over the first two columns that are not the links."""
    cdef uint32_t column = job.layout.alignments
    cdef uint32_t first = 1 + (column == 1), second = 2 + (column <= 2)
    cdef Field field = get_field(&job.source, &job.line.text, column)
    job.links.start, job.links.stop = field.start, field.stop
    job.links.second = job.layout.column == second
    return read_links(
        &job.links, &job.line.text, count_field_tokens(job, first), count_field_tokens(job, second)
    )


cdef inline int find_fault(Job* job, bint paired) except -1 nogil:
    # A tab comes first, as it is the one fault that cannot be passed on.
    if job.layout.joined and job.source.fields > 1:
        return SOURCE_TAB
    if job.layout.joined and job.target.fields > 1:
        return TARGET_TAB
    if not job.source.valid:
        return SOURCE_NOT_UTF8
    if paired and not job.target.valid:
        return TARGET_NOT_UTF8
    if job.source.fields != job.layout.fields and job.layout.fields:
        return WRONG_FIELDS
    if job.source.fields < job.layout.column:
        return WRONG_FIELDS
    if job.layout.alignments and not check_links(job):
        return BAD_LINKS
    return NO_FAULT


cdef inline int write_row(Job* job, bint paired) except -1 nogil:
    """Write the source row with the line's edits, and the target row as it is."""
    cdef const uint8_t* target = job.target_text.data
    cdef Writer* writer = &job.writers[0]
    cdef uint32_t stop = job.source.stop
    if job.layout.joined:
        stop = get_field(&job.source, &job.line.text, 0).stop
    write_edited(writer, &job.line, job.source.start, stop)
    if job.layout.joined:
        flush(writer)
        append_byte(writer.out, b"\t")
        append(writer.out, target + job.target.start, job.target.stop - job.target.start)
    elif paired:
        copy(&job.writers[1], target + job.target.start, target + job.target.stop)
    return 0


cdef inline int run_job(Job* job) except -1 nogil:
    """Return NO_FAULT, or the fault of the row at `job.index` that ended the work."""
    cdef bint paired = job.target.limit != NULL
    cdef Line* line = &job.line
    cdef Field field
    cdef uint32_t variant
    cdef int fault
    while next_row(&job.source, &line.text):
        if paired and not next_row(&job.target, &job.target_text):
            with gil:
                raise ValueError("the target has fewer lines than the source")
        if job.source.fresh and job.source.valid:
            prepare_text(line, job.mix, job.protection, &job.spans)
        line.edits.size = 0
        fault = find_fault(job, paired)
        if fault:
            if job.layout.bad_lines == FAIL:
                return fault
            if job.layout.bad_lines == KEEP:
                if fault in (SOURCE_TAB, TARGET_TAB):
                    return fault
                for _ in range(job.layout.clean + job.layout.copies):
                    write_row(job, paired)
            job.bad += 1
            job.index += 1
            continue
        if job.layout.clean:
            write_row(job, paired)
        field = get_field(&job.source, &line.text, job.layout.column)
        line.start, line.stop = field.start, field.stop
        for variant in range(job.layout.copies):
            make_edits(job.mix, line, job.index, variant, &job.counts)
            if job.layout.alignments and not repair_links(&job.links, line):
                return TOO_MANY_LINKS
            write_row(job, paired)
            if job.log:
                log_edits(job.log, line, job.source.start, job.index + 1, variant + 1, job.names)
        job.index += 1
    flush(&job.writers[0])
    flush(&job.writers[1])
    return NO_FAULT
