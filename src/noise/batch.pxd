"""The edits of a batch of lines, from first to last. The lines take each part together.

1. Each habit, which is a type that always applies, edits the lines that draw it.
2. The lines of scripts without spaces are cut into tokens.
3. Each line draws its types, and goes through the steps of mix.pxd.
4. A type that has left work for later does it.

A part gets the text that the one before it has made; see stages.pxd.
"""

from libc.stdint cimport uint32_t, uint64_t

from common.bits cimport ROOT_TWO, scramble
from common.chars cimport UNSPACED
from noise.job cimport Job
from noise.line cimport BATCH, Line, Lines, add_line_if
from noise.mix cimport first_step, run_type
from noise.queues cimport enqueue, run_queues
from noise.stages cimport close_stages, next_stage
from noise.unspaced cimport cut_unspaced, has_unspaced, rank_tokens
from scan.text cimport Text


cdef inline int apply_habit(Job* job, uint32_t type) except -1 nogil:
    """A habit has its own random numbers, and so leaves the line's draws as they are."""
    cdef uint64_t chance = job.mix.members[type].chance, random
    cdef uint64_t salt = (type - job.mix.size + 1) * ROOT_TWO
    cdef bint draws[BATCH]
    cdef Lines drawn, changed
    cdef Line* line
    cdef size_t i
    drawn.size = changed.size = 0
    for i in range(job.noisy.size):
        draws[i] = scramble(job.noisy.data[i].random + salt) >> 32 < chance
    for i in range(job.noisy.size):
        add_line_if(&drawn, job.noisy.data[i], draws[i])
    for i in range(drawn.size):
        line = drawn.data[i]
        random, line.type = line.random, type
        line.random += salt
        add_line_if(&changed, line, run_type(&job.mix, line, False))
        line.random = random
    job.counts.drawn[type] += drawn.size
    job.counts.applied[type] += changed.size
    return next_stage(&job.stages, &changed)


cdef inline int begin_steps(Job* job) except -1 nogil:
    cdef bint may_be_unspaced = job.text.trigger_flags & UNSPACED != 0
    cdef uint32_t characters[BATCH]
    cdef Lines unspaced
    cdef Line* line
    cdef size_t i
    unspaced.size = 0
    for i in range(job.noisy.size):
        line = job.noisy.data[i]
        if may_be_unspaced and has_unspaced(line):
            add_line_if(&unspaced, line, True)
        else:
            enqueue(&job.queues, line, first_step(&job.mix, line, 0, &job.counts))
    if not unspaced.size:
        return 0
    next_stage(&job.stages, &unspaced)
    for i in range(unspaced.size):
        characters[i] = cut_unspaced(unspaced.data[i])
    rank_tokens(<Text*>unspaced.data[0].text)
    for i in range(unspaced.size):
        line = unspaced.data[i]
        enqueue(&job.queues, line, first_step(&job.mix, line, characters[i], &job.counts))
    return 0


cdef inline int finish_later_work(Job* job, Lines* waiting) except -1 nogil:
    cdef size_t count, i
    cdef Line* line
    while waiting.size:
        next_stage(&job.stages, waiting)
        count, waiting.size = waiting.size, 0
        for i in range(count):
            line = waiting.data[i]
            line.type = line.later_type
            run_type(&job.mix, line, True)
            add_line_if(waiting, line, line.later)
    return 0


cdef inline int edit_batch(Job* job) except -1 nogil:
    """Give each line of the batch its edits of the clean text, in order."""
    cdef Lines waiting, staged
    cdef uint32_t type
    cdef Line* line
    cdef size_t changed = 0, i
    for type in range(job.mix.size, job.mix.size + job.mix.always):
        apply_habit(job, type)
    begin_steps(job)
    run_queues(&job.queues, &job.mix, &job.counts)
    waiting.size = staged.size = 0
    for i in range(job.noisy.size):
        line = job.noisy.data[i]
        add_line_if(&waiting, line, line.later)
        add_line_if(&staged, line, line.later | line.stage)
        changed += (line.edits.size > 0) & (line.later | line.stage == 0)
    finish_later_work(job, &waiting)
    for i in range(staged.size):
        close_stages(&job.stages, staged.data[i])
        changed += staged.data[i].edits.size > 0
    job.counts.noisy += job.size
    job.counts.changed += changed
    job.noisy.size = 0
    return 0
