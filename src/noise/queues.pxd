"""Scheduling the steps of mix.pxd for a batch of lines.

Each line waits in the queue of its next step, and a queue's lines take that step together. The
processor can then predict the branches, overlap the lines, and fetch their lexicon entries side
by side. Lines share no state, so the result is that of taking them one by one.
"""

from libc.stdint cimport uint32_t, uint64_t

from common.bits cimport bits_below, lowest_bit, pick
from noise.deck cimport choose_token
from noise.line cimport Line, pop_line
from noise.mix cimport FINISHED, RESUME, STEPS, Counts, Mix, run_type, step_after
from noise.types.contract cimport WAIT

cdef struct Queues:
    uint64_t lines[STEPS]
    uint64_t filled


cdef inline void enqueue(Queues* queues, uint32_t number, uint32_t step) noexcept nogil:
    queues.lines[step] |= 1ULL << number
    queues.filled |= 1ULL << step


cdef inline int choose_tokens(
    Queues* queues, const Mix* mix, Line* lines, uint64_t* waiting, Counts* counts
) except -1 nogil:
    """A line that has no token left for its type goes on without an edit."""
    cdef uint64_t left = waiting[0]
    cdef uint32_t i
    while left:
        i = pop_line(&left)
        if not choose_token(lines + i):
            waiting[0] ^= 1ULL << i
            enqueue(queues, i, step_after(mix, lines + i, False, counts))
    return 0


cdef inline int take_step(
    Queues* queues, const Mix* mix, Line* lines, uint32_t step, Counts* counts
) except -1 nogil:
    cdef uint64_t waiting = queues.lines[step]
    cdef bint of_words = step >= RESUME or (mix.word_types >> step) & 1
    cdef uint32_t i
    cdef int result
    queues.lines[step] = 0
    queues.filled ^= 1ULL << step
    if of_words and step < RESUME:
        choose_tokens(queues, mix, lines, &waiting, counts)
    while waiting:
        i = pop_line(&waiting)
        result = run_type(mix, lines + i, False)
        if result == 1 or not of_words:
            enqueue(queues, i, step_after(mix, lines + i, result, counts))
        else:
            enqueue(queues, i, pick(result, RESUME + result - WAIT, lines[i].type))
    return 0


cdef inline int run_queues(
    Queues* queues, const Mix* mix, Line* lines, Counts* counts
) except -1 nogil:
    """Go round the queues until every line is finished. Its edits are then in order."""
    cdef uint64_t unfinished = bits_below(FINISHED), later
    cdef uint32_t step = FINISHED
    while queues.filled & unfinished:
        later = queues.filled & unfinished & ~bits_below(step + 1)
        step = lowest_bit(later if later else queues.filled)
        take_step(queues, mix, lines, step, counts)
    return 0
