"""Per-thread state and text preparation, shared by corpus_entry.pxd and string_entry.pxd."""

from libc.stdint cimport uint8_t, uint32_t, uint64_t
from libc.stdlib cimport free

from common.memory cimport Buffer, Numbers, allocate, release, reserve
from noise.line cimport BATCH, Line, free_line
from noise.mix cimport Counts, Member, Mix, key_of, seed_line
from noise.queues cimport Queues
from noise.stages cimport Stages, free_stages
from noise.types.contract cimport free_parts
from scan.protect cimport protect
from scan.spans cimport guard
from scan.text cimport Text, find_letters, free_text
from terms.finder cimport Units, free_units, guard_terms

cdef struct Spans:  # extra spans to protect: sorted pairs of byte offsets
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

cdef struct Job:  # zero-initialised, and reused from call to call
    Mix mix  # a copy of the engine's, which may be freed first
    Spans spans
    Text text
    Buffer spare  # see rows.pxd
    Numbers found
    Units units
    Buffer* log  # or NULL
    Counts counts
    Queues queues
    uint32_t size  # of the batch: the copies that are begun and not yet written
    uint32_t opened  # the places in the batch that have been used
    uint64_t noisy  # the lines that get noise
    Copy batch[BATCH]
    Line lines[BATCH]
    Stages stages


cdef inline int open_job(Job* job, const Mix* mix) except -1 nogil:
    cdef uint32_t i
    job.mix, job.stages.counts_words = mix[0], mix.rate != 0
    for i in range(mix.size + mix.always):
        job.mix.members[i].kept = allocate(mix.members[i].type.kept.size)
    return 0


cdef inline void free_job(Job* job) noexcept nogil:
    cdef const Member* member
    cdef uint32_t type, i
    for type in range(job.mix.size + job.mix.always):
        member = &job.mix.members[type]
        free_parts(member.type.kept, member.kept)
        free(member.kept)
        for i in range(job.opened):
            free_parts(member.type.scratch, job.lines[i].all_scratch + member.scratch_at)
    for i in range(job.opened):
        free(job.lines[i].all_scratch)
        free_line(&job.lines[i])
    free_text(&job.text)
    release(&job.spare)
    release(&job.found)
    free_units(&job.units)
    free_stages(&job.stages)


cdef inline int prepare_text(Job* job, size_t offset) except -1 nogil:
    """Mark protected spans in a fresh scan of valid text. `offset` locates it for `job.spans`."""
    cdef Text* text = &job.text
    cdef Spans* spans = &job.spans
    protect(text, job.mix.protection, job.mix.tokenized)
    guard_terms(text, &job.mix.terms, &job.units)
    while spans.next < spans.limit and spans.next[1] < offset + text.size:
        if spans.next[0] >= offset:
            guard(text, spans.next[0] - offset, spans.next[1] - offset)
        spans.next += 2
    if job.mix.rate:
        find_letters(text)
    return 0


cdef inline int open_place(Job* job) except -1 nogil:
    cdef Line* line = &job.lines[job.opened]
    line.all_scratch = <uint8_t*>allocate(job.mix.scratch_size)
    job.opened += 1
    line.origin.text, line.found, line.tokenized = &job.text, &job.found, job.mix.tokenized
    return reserve(&line.inserted, 1)


cdef inline int begin_copy(
    Job* job, Pair pair, uint32_t start, uint32_t stop, uint64_t index, uint64_t variant
) except -1 nogil:
    """Add to the batch a copy whose field from `start` to `stop` gets the noise."""
    cdef Copy* copy = &job.batch[job.size]
    cdef Line* line = &job.lines[job.size]
    if job.size == job.opened:
        open_place(job)
    copy.pair, copy.index, copy.variant = pair, index, variant
    line.text, line.start, line.stop = &job.text, start, stop
    line.origin.start, line.origin.stop, line.origin.edits.size = start, stop, 0
    line.edits.size = line.inserted.size = line.claimed = line.changed_by = 0
    job.noisy |= <uint64_t>seed_line(&job.mix, line, index, key_of(&job.mix, variant)) << job.size
    job.size += 1
    return 0
