"""The index that finds the lexicon words one edit away from a word.

Two words are one edit apart only if they have a key in common, where a word's keys are itself
and all that dropping one letter makes of it (Mor and Fraenkel 1982): zeme and zemi share zem.
The table holds, for each key of each word, the word's number under a tag from the key's hash.
A match is a candidate only, which the caller checks.
"""

from libc.stdint cimport uint8_t, uint32_t, uint64_t

from bits cimport CHECK, GOLDEN, scramble
from chars cimport Alphabet, Letter, lower, read_letter

cdef extern from "bucket.h" nogil:
    enum:
        BUCKET
    unsigned match_bucket(const uint32_t* bucket, uint32_t tag, uint32_t tag_mask)

cdef enum:
    LONGEST_WORD = 64  # letters; the lexicon ignores longer words

cdef struct Index:
    const uint8_t* words  # in lower case, each with a line feed
    const uint32_t* starts
    uint32_t size
    const uint32_t* table  # buckets fill from the left, and a full one spills into the next
    uint32_t buckets
    uint32_t tag_mask  # the bits of an entry that the word's number leaves free
    uint64_t[65] factors

cdef struct Spelling:
    uint32_t[65] codes  # in lower case
    uint32_t size


cdef inline void prepare_index(Index* index, uint32_t size, uint32_t buckets) noexcept nogil:
    cdef uint32_t i
    index.size = size
    index.buckets = buckets
    index.tag_mask = <uint32_t>-1
    while index.tag_mask & size:
        index.tag_mask <<= 1
    for i in range(LONGEST_WORD + 1):
        index.factors[i] = scramble((i + 1) * GOLDEN)


cdef inline void spell_word(
    const Index* index, const Alphabet* alphabet, uint32_t word, Spelling* spelling
) noexcept nogil:
    CHECK(word < index.size)
    cdef uint32_t at = index.starts[word], size = 0
    cdef Letter letter
    while index.words[at] != b"\n":
        CHECK(size < LONGEST_WORD)
        letter = read_letter(alphabet, index.words, at)
        spelling.codes[size] = lower(alphabet, letter.code)
        size += 1
        at = letter.stop
    spelling.size = size


cdef inline uint32_t hash_keys(
    const Index* index, const Spelling* word, uint64_t* keys
) noexcept nogil:
    """Write the hashes of a word's distinct keys, and return their number.

    A hash is the sum of each letter times the factor of its position, so moving the dropped
    letter one step changes a single term.
    """
    cdef uint64_t key = 0
    cdef uint32_t i, count = 2, last = word.size - 1
    for i in range(last):
        key += word.codes[i] * index.factors[i]
    keys[0] = key + word.codes[last] * index.factors[last]
    keys[1] = key
    for i in range(last, 0, -1):
        key += (<uint64_t>word.codes[i] - word.codes[i - 1]) * index.factors[i - 1]
        keys[count] = key
        count += word.codes[i] != word.codes[i - 1]
    return count if word.size > 2 else 1  # no word that gets noise has a key of one letter


cdef inline uint32_t bucket_of(const Index* index, uint64_t key) noexcept nogil:
    return (key >> 32) * index.buckets >> 32


cdef inline uint32_t tag_of(const Index* index, uint64_t key) noexcept nogil:
    """The top bit is set, so that no entry is zero."""
    return (<uint32_t>key | 0x80000000u) & index.tag_mask
