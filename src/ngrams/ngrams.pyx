"""Clipped n-gram matches of many hypotheses against the references of one sentence.

The references' n-grams form a tree in a hash table: an n-gram is found by the slot of its first
n - 1 symbols and its last symbol. From each place in a text, the walk down that tree counts one
n-gram of each order, and ends at the first one that no reference has.
"""

from libc.stdint cimport int64_t, uint32_t, uint64_t
from libc.stdlib cimport free

from common.memory cimport allocate

cdef struct Gram:
    uint64_t key  # its parent's slot plus 2, or 1 for a single symbol, above its last symbol
    uint32_t allowed  # its highest count in any one reference
    uint32_t seen  # its count in the text `text`
    Py_ssize_t text


def count_matches(
    const uint32_t[::1] symbols,
    const int64_t[::1] lengths,
    Py_ssize_t references,
    int64_t[:, ::1] found,
):
    """Add to `found[hypothesis, order]`. The texts lie end to end, with the references first."""
    cdef Py_ssize_t orders = found.shape[1], text, at, order, start = 0, stop, most = 0, total = 0
    for text in range(lengths.shape[0]):
        if lengths[text] < 0:
            raise ValueError("a length is negative")
        total += lengths[text]
        most += orders * lengths[text] if text < references else 0
    if total != symbols.shape[0] or found.shape[0] != lengths.shape[0] - references:
        raise ValueError("the sizes do not fit together")
    if most >= 1 << 29:
        raise MemoryError

    cdef int bits = 4
    while 1 << bits < 2 * most:
        bits += 1
    cdef uint64_t mask = (<uint64_t>1 << bits) - 1, parent, key, slot
    cdef Gram* grams = <Gram*>allocate((mask + 1) * sizeof(Gram))
    cdef Gram* gram
    for text in range(lengths.shape[0]):
        stop = start + lengths[text]
        for at in range(start, stop):
            parent = 1
            for order in range(min(orders, stop - at)):
                key = parent << 32 | symbols[at + order]
                slot = key * <uint64_t>0x9E3779B97F4A7C15ULL >> (64 - bits)
                while grams[slot].key and grams[slot].key != key:
                    slot = (slot + 1) & mask
                gram = &grams[slot]
                if text >= references and not gram.key:
                    break
                gram.seen = gram.seen + 1 if gram.key and gram.text == text else 1
                gram.key, gram.text, parent = key, text, slot + 2
                if text < references:
                    gram.allowed = max(gram.allowed, gram.seen)
                else:
                    found[text - references, order] += gram.seen <= gram.allowed
        start = stop
    free(grams)
