"""The edits of many lines at once.

Each line waits in the queue of its next step, and a queue's lines take that step together. The
processor can then predict the branches, overlap the lines, and fetch their lexicon entries side
by side. Lines share no state, so the result is that of taking them one by one.
"""

from libc.stdint cimport uint32_t, uint64_t

from common.bits cimport bits_below, lowest_bit
from noise.line cimport Line
from noise.mix cimport FINISHED, STEPS, Counts, Mix, take_step

cdef struct Queues:
    Line* heads[STEPS]
    uint64_t filled


cdef inline void enqueue(Queues* queues, Line* line, uint32_t step) noexcept nogil:
    line.next = queues.heads[step]
    queues.heads[step] = line
    queues.filled |= <uint64_t>1 << step


cdef inline int run_queues(Queues* queues, const Mix* mix, Counts* counts) except -1 nogil:
    """Go round the queues until every line is finished."""
    cdef uint64_t unfinished = bits_below(FINISHED), later
    cdef uint32_t step = 0
    cdef Line* line
    cdef Line* next
    while queues.filled & unfinished:
        later = queues.filled & unfinished & ~bits_below(step + 1)
        step = lowest_bit(later if later else queues.filled)
        line = queues.heads[step]
        queues.heads[step] = NULL
        queues.filled ^= <uint64_t>1 << step
        while line:
            next = line.next
            enqueue(queues, line, take_step(mix, line, step, counts))
            line = next
    return 0
