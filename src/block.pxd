"""One block of a corpus: each row is checked, and written clean, noisy or both."""

from libc.stdint cimport uint8_t, uint32_t, uint64_t

from batch cimport Queues, enqueue, run_queues
from buffer cimport Buffer, append, append_byte
from line cimport Line
from links cimport Links, read_links, repair_links
from mix cimport Counts, Mix, begin_edits
from protect cimport guard, protect
from rows cimport Field, Rows, get_field, next_row
from text cimport Text, count_tokens, find_letters
from writer cimport Writer, copy, flush, log_edits, write_edited

cdef enum:
    BATCH = 256
    BATCH_BYTES = 65536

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

cdef struct Pair:  # a source row in its scanned text, and what is written after it
    uint32_t start
    uint32_t stop
    const uint8_t* target
    size_t target_size

cdef struct Copy:
    Pair pair
    uint64_t index
    uint32_t variant
    Line line

cdef struct Job:
    const Mix* mix
    bint protection
    Layout layout
    Spans spans
    uint64_t index  # of the present row in the corpus
    bint tokenized
    Rows source
    Text text
    Rows target  # of no bytes if there is no target
    Text target_text
    Links links
    Writer[2] writers
    Buffer* log  # or NULL
    const char** names
    Counts counts
    uint64_t bad
    Queues queues
    uint32_t size  # of the batch: the copies that are begun and not yet written
    size_t bytes
    Copy* batch  # room for BATCH


cdef inline void prepare_text(
    Text* text, const Mix* mix, bint protection, bint tokenized, Spans* spans
) noexcept nogil:
    """Add to a fresh scan of valid text all that the noise types need."""
    cdef size_t offset = text.data - spans.origin
    protect(text, protection, tokenized)
    while spans.next < spans.limit and spans.next[1] < offset + text.size:
        if spans.next[0] >= offset:
            guard(text, spans.next[0] - offset, spans.next[1] - offset)
        spans.next += 2
    if mix.rate:
        find_letters(text)


cdef inline uint32_t count_field_tokens(const Job* job, uint32_t column) noexcept nogil:
    cdef Field field = get_field(&job.source, &job.text, column)
    return count_tokens(&job.text, field.start, field.stop)


cdef inline int check_links(Job* job) except -1 nogil:
    """The links are over the first two columns that are not the links."""
    cdef uint32_t column = job.layout.alignments
    cdef uint32_t first = 1 + (column == 1), second = 2 + (column <= 2)
    cdef Field field = get_field(&job.source, &job.text, column)
    job.links.start, job.links.stop = field.start, field.stop
    job.links.second = job.layout.column == second
    return read_links(
        &job.links, &job.text, count_field_tokens(job, first), count_field_tokens(job, second)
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


cdef inline Pair present_pair(const Job* job) noexcept nogil:
    cdef uint32_t stop = job.source.stop
    cdef const Rows* target = &job.target
    if job.layout.joined:
        stop = get_field(&job.source, &job.text, 0).stop
    if target.limit == NULL:
        return Pair(job.source.start, stop, NULL, 0)
    return Pair(
        job.source.start, stop, job.target_text.data + target.start, target.stop - target.start
    )


cdef inline int write_pair(Job* job, const Pair* pair, const Line* line) except -1 nogil:
    """Write the source row with the line's edits, or for NULL clean, and the target as it is."""
    cdef Writer* writer = &job.writers[0]
    if line:
        write_edited(writer, line, pair.start, pair.stop)
    else:
        copy(writer, job.text.data + pair.start, job.text.data + pair.stop)
    if job.layout.joined:
        flush(writer)
        append_byte(writer.out, b"\t")
        append(writer.out, pair.target, pair.target_size)
    elif pair.target:
        copy(&job.writers[1], pair.target, pair.target + pair.target_size)
    return 0


cdef inline int finish_batch(Job* job) except -1 nogil:
    """Make the edits of the waiting copies and write them. Return False past MOST_LINKS."""
    cdef Copy* one
    cdef uint32_t i
    run_queues(&job.queues, job.mix, &job.counts)
    for i in range(job.size):
        one = &job.batch[i]
        if job.layout.clean and one.variant == 0:
            write_pair(job, &one.pair, NULL)
        if job.layout.alignments and not repair_links(&job.links, &one.line):
            return False
        write_pair(job, &one.pair, &one.line)
        if job.log:
            log_edits(job.log, &one.line, one.pair.start, one.index + 1, one.variant + 1, job.names)
    job.size = job.bytes = 0
    return True


cdef inline int add_copies(Job* job) except -1 nogil:
    """Begin the present row's copies. Return False past MOST_LINKS."""
    cdef Field field = get_field(&job.source, &job.text, job.layout.column)
    cdef Copy* one
    cdef uint32_t variant, step
    for variant in range(job.layout.copies):
        one = &job.batch[job.size]
        one.pair, one.index, one.variant = present_pair(job), job.index, variant
        one.line.start, one.line.stop = field.start, field.stop
        step = begin_edits(job.mix, &one.line, job.index, variant, &job.counts)
        enqueue(&job.queues, &one.line, step)
        job.size += 1
        job.bytes += field.stop - field.start
        # `job.links` holds only the present row.
        if job.size == BATCH or job.bytes > BATCH_BYTES or job.layout.alignments:
            if not finish_batch(job):
                return False
    return True


cdef inline int run_job(Job* job) except -1 nogil:
    """Return NO_FAULT, or the fault of the row at `job.index` that ended the work."""
    cdef bint paired = job.target.limit != NULL
    cdef Pair pair
    cdef int fault
    while next_row(&job.source, &job.text):
        if paired and not next_row(&job.target, &job.target_text):
            with gil:
                raise ValueError("the target has fewer lines than the source")
        if job.source.fresh and job.source.valid:
            prepare_text(&job.text, job.mix, job.protection, job.tokenized, &job.spans)
        fault = find_fault(job, paired)
        if not fault:
            if not add_copies(job):
                return TOO_MANY_LINKS
        elif job.layout.bad_lines == DROP:
            job.bad += 1
        elif job.layout.bad_lines == FAIL or fault in (SOURCE_TAB, TARGET_TAB):
            return fault
        else:
            job.bad += 1
            finish_batch(job)
            pair = present_pair(job)
            for _ in range(job.layout.clean + job.layout.copies):
                write_pair(job, &pair, NULL)
        if job.source.stop == job.text.size:  # the next scan overwrites the bitmaps
            finish_batch(job)
        job.index += 1
    flush(&job.writers[0])
    flush(&job.writers[1])
    return NO_FAULT
