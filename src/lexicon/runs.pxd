"""Counting words as raw runs of bytes, whose case and punctuation are settled afterwards.

    text      Zeme, „zeme”—jūra un zeme.       A run is ASCII letters and any bytes outside
    runs      Zeme  „zeme”—jūra un zeme        ASCII, found 64 bytes at a time.
    settled   zeme  zeme   jūra un zeme

A run is its own key in a table of 32-byte slots. The most frequent runs also have a *hot* slot in
a table that stays in the cache, where they are counted without a branch. The slots of the others
are fetched many at a time. No letter is decoded until the end, and then once for each distinct
run. Most are already the word that they stand for. The others, and runs too long for a slot, go
to `Words`.
"""

from libc.stdint cimport uint8_t, uint32_t, uint64_t
from libc.string cimport memset

from common.chars cimport Alphabet, read_letter
from common.memory cimport Buffer, Numbers, release, reserve
from lexicon.words cimport (
    Words, add_word, hash_word, index_words, part_of, read_word, small_letters, write_word,
)
from scan.text cimport Lane

cdef extern from "lexicon/runs.h" nogil:
    enum:
        RUN_BYTES, HOT_BITS, AT_ONCE
    ctypedef struct Run:
        uint8_t[28] text
        uint32_t count
        uint64_t[4] eights
    void* new_pages(size_t size)
    void free_pages(void* pages, size_t size)
    Run* find_run(Run* slots, unsigned shift, const Run* run)
    uint32_t* list_edges(const Lane* lanes, uint32_t start, uint32_t stop, uint32_t* edges)
    size_t count_runs(
        Run* hot, Run* slots, unsigned shift, const uint8_t* text, uint32_t* edges, size_t* count
    )

cdef enum:
    FEWEST_SLOTS = 8192

cdef struct HotRuns:
    Run* data
    size_t size
    size_t capacity

cdef struct Runs:
    HotRuns hot
    Run* slots
    size_t capacity  # a power of two, or 0
    size_t wished  # the most capacity that is taken before the table is nearly full
    unsigned shift
    size_t size
    Numbers edges


cdef inline void free_runs(Runs* runs) noexcept nogil:
    free_pages(runs.slots, runs.capacity * sizeof(Run))
    runs.slots, runs.capacity, runs.size = NULL, 0, 0
    release(&runs.hot)
    release(&runs.edges)


cdef inline Run* slot_for(const Runs* runs, const Run* run) noexcept nogil:
    return find_run(runs.slots, runs.shift, run)


cdef inline void add_slots(Runs* runs, const Run* slots, size_t count) noexcept nogil:
    """Add the counts in `slots` to the table, which must have room. Both are in hash order."""
    cdef Run run
    cdef Run* slot
    cdef size_t i
    for i in range(count):
        if slots[i].count:
            run = slots[i]
            run.count = 0
            slot = slot_for(runs, &run)
            runs.size += slot.count == 0
            run.count = slot.count + slots[i].count
            slot[0] = run


cdef inline void cool(Runs* runs) noexcept nogil:
    """Flush the hot slots' counts into the main table."""
    add_slots(runs, runs.hot.data, runs.hot.size)
    runs.hot.size = 0


cdef inline int make_room(Runs* runs, size_t more) except -1 nogil:
    cdef size_t needed = runs.size + more, old_capacity = runs.capacity
    cdef size_t capacity = max(old_capacity, <size_t>FEWEST_SLOTS)
    if 2 * needed > capacity and capacity < runs.wished:
        capacity = min(16 * capacity, runs.wished)
    while 8 * needed > 7 * capacity:
        capacity *= 2
    if capacity == old_capacity:
        return 0
    cdef Run* old = runs.slots
    cdef Run* new = <Run*>new_pages(capacity * sizeof(Run))
    if new == NULL:
        with gil:
            raise MemoryError
    runs.slots, runs.capacity, runs.size, runs.shift = new, capacity, 0, 64
    while capacity > 1:
        capacity, runs.shift = capacity // 2, runs.shift - 1
    add_slots(runs, old, old_capacity)
    free_pages(old, old_capacity * sizeof(Run))
    return 0


cdef inline int add_words_of(
    Words* words, const uint8_t* data, uint32_t at, uint32_t stop, uint64_t count
) except -1 nogil:
    while at < stop:
        at = read_word(words, data, at)
        add_word(words, count)
        at = read_letter(words.alphabet, data, at).stop
    return 0


cdef inline int list_runs(
    Runs* runs, const Lane* lanes, uint32_t start, uint32_t stop
) except -1 nogil:
    """Note the runs of a part of a scanned text, outside its protected spans."""
    reserve(&runs.edges, stop - start + 24)
    cdef uint32_t* end = runs.edges.data + runs.edges.size
    runs.edges.size = list_edges(lanes, start, stop, end) - runs.edges.data
    return 0


cdef inline int count_listed(Runs* runs, Words* words, const uint8_t* data) except -1 nogil:
    cdef uint32_t* edges = runs.edges.data
    cdef size_t left = runs.edges.size // 2, taken, count, i
    if not runs.hot.size:
        reserve(&runs.hot, 1 << HOT_BITS)
        runs.hot.size = 1 << HOT_BITS
        memset(runs.hot.data, 0, sizeof(Run) << HOT_BITS)
    while left:
        taken = count = min(left, <size_t>AT_ONCE)
        make_room(runs, count)
        runs.size += count_runs(runs.hot.data, runs.slots, runs.shift, data, edges, &count)
        for i in range(count):
            add_words_of(words, data, edges[2 * i], edges[2 * i + 1], 1)
        edges, left = edges + 2 * taken, left - taken
    runs.edges.size = 0
    return 0


cdef inline size_t settled_size(const Alphabet* alphabet, const Run* run) noexcept nogil:
    """Return a run's size if it is one lower-case word of 1- or 2-byte letters, or else 0."""
    cdef size_t size = small_letters(alphabet, run.text, RUN_BYTES)
    return size if size == RUN_BYTES or not run.text[size] else 0


cdef inline int take_slot(Words* words, const Run* slot, Run* run) except -1 nogil:
    """Copy a slot without its count, and return `settled_size`. For 0, `words` takes the count."""
    cdef size_t size = settled_size(words.alphabet, slot), stop = RUN_BYTES
    run[0] = slot[0]
    run.count = 0
    if not size:
        while not run.text[stop - 1]:
            stop -= 1
        add_words_of(words, <const uint8_t*>run, 0, stop, slot.count)
    return size


cdef inline int deal_runs(Runs* runs, Words* words, Buffer* parts, uint32_t count) except -1 nogil:
    """Write the settled runs as `deal_words` does, and move the others to `words`."""
    cdef size_t i, size
    cdef uint32_t part
    cdef Run run
    cool(runs)
    for i in range(runs.capacity):
        if runs.slots[i].count:
            size = take_slot(words, &runs.slots[i], &run)
            if size:
                part = part_of(hash_word(run.eights, size), count)
                write_word(parts + part, run.text, size, runs.slots[i].count)
    free_runs(runs)
    return index_words(words)
