"""Noising a batch of lines. The whole batch goes through each phase before the next one.

1. Each habit, which is a type that always applies, edits the lines that draw it.
2. The lines of scripts without spaces are cut into tokens.
3. Each line draws its types, and goes through the steps of mix.pxd.
4. Deferred work (a type's `on_later`) runs.

Each phase edits the output of the phase before; see stages.pxd.
"""

from libc.stdint cimport uint32_t, uint64_t

from common.bits cimport GOLDEN, count_bits, lowest_bit, scramble
from common.chars cimport UNSPACED
from noise.job cimport Job
from noise.line cimport BATCH, Line, pop_line
from noise.mix cimport first_step, run_type
from noise.queues cimport enqueue, run_queues
from noise.stages cimport close_stages, leave_stages, next_stage
from noise.unspaced cimport cut_unspaced, has_unspaced, rank_tokens
from scan.text cimport Text


cdef inline int apply_habit(Job* job, uint32_t type) except -1 nogil:
    """Apply a habit. It has its own random stream, so the line's other draws do not change."""
    cdef uint64_t factor = scramble((type - job.mix.size + 1) * GOLDEN) | 1, random
    cdef uint64_t chance = job.mix.members[type].chance, drawn = 0, changed = 0
    cdef Line* line
    cdef uint32_t i
    cdef int result
    for i in range(job.size, 0, -1):
        drawn = 2 * drawn + ((job.lines[i - 1].random * factor) >> 32 < chance)
    drawn &= job.noisy
    job.counts.drawn[type] += count_bits(drawn)
    while drawn:
        i = pop_line(&drawn)
        line = &job.lines[i]
        random, line.type = line.random, type
        line.random = random * factor
        result = run_type(&job.mix, line, False)
        line.random = random
        line.changed_by |= <uint32_t>result << type
        changed |= <uint64_t>result << i
    job.counts.applied[type] += count_bits(changed)
    next_stage(&job.stages, job.lines, changed)
    return job.mix.members[type].type.on_later != NULL and finish_habit(job)


cdef inline int finish_habit(Job* job) except -1 nogil:
    """Run a habit's deferred work, and apply those edits to the text too."""
    cdef uint64_t edited = 0
    cdef uint32_t i
    finish_later_work(job)
    for i in range(job.size):
        edited |= <uint64_t>(job.lines[i].edits.size != 0) << i
    return next_stage(&job.stages, job.lines, edited)


cdef inline int begin_unspaced(Job* job, uint64_t lines) except -1 nogil:
    cdef uint32_t characters[BATCH]
    cdef uint64_t left = lines
    cdef uint32_t i
    next_stage(&job.stages, job.lines, lines)
    while left:
        i = pop_line(&left)
        characters[i] = cut_unspaced(&job.lines[i])
    rank_tokens(<Text*>job.lines[lowest_bit(lines)].text)
    while lines:
        i = pop_line(&lines)
        enqueue(&job.queues, i, first_step(&job.mix, &job.lines[i], characters[i], &job.counts))
    return 0


cdef inline int begin_steps(Job* job) except -1 nogil:
    cdef bint may_be_unspaced = job.text.trigger_flags & UNSPACED != 0 or job.mix.has_loaded_habit
    cdef uint64_t left = job.noisy, unspaced = 0
    cdef uint32_t i
    while left:
        i = pop_line(&left)
        if may_be_unspaced and has_unspaced(&job.lines[i]):
            unspaced |= 1ULL << i
        else:
            enqueue(&job.queues, i, first_step(&job.mix, &job.lines[i], 0, &job.counts))
    return unspaced and begin_unspaced(job, unspaced)


cdef inline int finish_later_work(Job* job) except -1 nogil:
    cdef uint64_t waiting
    cdef Line* line
    cdef uint32_t i
    while True:
        waiting = 0
        for i in range(job.size, 0, -1):
            waiting = 2 * waiting + (job.lines[i - 1].later != 0)
        if not waiting:
            return 0
        next_stage(&job.stages, job.lines, waiting)
        while waiting:
            line = &job.lines[pop_line(&waiting)]
            line.type = line.later_type
            line.changed_by |= <uint32_t>run_type(&job.mix, line, True) << line.type


cdef inline int edit_batch(Job* job) except -1 nogil:
    """Give each line its sorted edits. Untraced edits may refer to a later stage's text."""
    cdef uint32_t type, changed = 0, i
    for type in range(job.mix.size, job.mix.size + job.mix.always):
        apply_habit(job, type)
    begin_steps(job)
    run_queues(&job.queues, &job.mix, job.lines, &job.counts)
    if job.mix.has_later:
        finish_later_work(job)
    cdef uint64_t staged = leave_stages(&job.stages)
    while staged:
        close_stages(&job.stages, &job.lines[pop_line(&staged)])
    for i in range(job.size):
        changed += job.lines[i].changed_by != 0
    job.counts.noisy += job.size
    job.counts.changed += changed
    job.noisy = 0
    return 0
