"""What the two entries share: one thread's memory, and the preparing of a scanned text."""

from libc.stdint cimport uint8_t, uint32_t, uint64_t

from common.memory cimport Buffer, release, reserve
from noise.line cimport Line, free_line
from noise.mix cimport Counts, Mix, begin_edits, free_scratch, new_scratch
from noise.queues cimport Queues, enqueue
from scan.protect cimport protect
from scan.spans cimport guard
from scan.text cimport Text, find_letters, free_text

cdef enum:
    BATCH = 256

cdef struct Spans:  # more to protect: sorted pairs of byte offsets
    const uint32_t* next
    const uint32_t* limit

cdef struct Pair:  # a row in the scanned text, and what is written after it
    uint32_t start
    uint32_t stop
    const uint8_t* target
    size_t target_size

cdef struct Copy:  # one noisy copy of a row
    Pair pair
    uint64_t index
    uint64_t variant
    Line line

cdef struct Job:  # it starts as zeros, and serves one call after another
    const Mix* mix
    Spans spans
    Text text
    Buffer* log  # or NULL
    Counts counts
    Buffer[32] kept  # by type
    Queues queues
    uint32_t size  # of the batch: the copies that are begun and not yet written
    uint32_t opened  # the places in the batch that have been used
    Copy[256] batch


cdef inline void free_job(Job* job) noexcept nogil:
    cdef uint32_t i
    free_text(&job.text)
    for i in range(32):
        release(&job.kept[i])
    for i in range(job.opened):
        free_scratch(job.mix, &job.batch[i].line)
        free_line(&job.batch[i].line)


cdef inline void prepare_text(Job* job, size_t offset) noexcept nogil:
    """Add all that the types need to a fresh scan of valid text, which is at `offset` for spans."""
    cdef Text* text = &job.text
    cdef Spans* spans = &job.spans
    protect(text, job.mix.protection, job.mix.tokenized)
    while spans.next < spans.limit and spans.next[1] < offset + text.size:
        if spans.next[0] >= offset:
            guard(text, spans.next[0] - offset, spans.next[1] - offset)
        spans.next += 2
    if job.mix.rate:
        find_letters(text)


cdef inline int open_place(Job* job) except -1 nogil:
    cdef Line* line = &job.batch[job.opened].line
    job.opened += 1
    line.text, line.tokenized, line.all_kept = &job.text, job.mix.tokenized, job.kept
    reserve(&line.inserted, 1)
    return new_scratch(job.mix, line)


cdef inline int begin_copy(
    Job* job, Pair pair, uint32_t start, uint32_t stop, uint64_t index, uint64_t variant
) except -1 nogil:
    """Add to the batch a copy whose field from `start` to `stop` gets the noise."""
    cdef Copy* copy = &job.batch[job.size]
    if job.size == job.opened:
        open_place(job)
    job.size += 1
    copy.pair, copy.index, copy.variant = pair, index, variant
    copy.line.start, copy.line.stop = start, stop
    enqueue(&job.queues, &copy.line, begin_edits(job.mix, &copy.line, index, variant, &job.counts))
    return 0
