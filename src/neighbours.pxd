"""The index that finds the lexicon words one edit away from a word.

Two words are one edit apart only if they have a key in common, where a word's keys are itself
and all that dropping one letter makes of it (Mor and Fraenkel 1982): zeme and zemi share zem.
The table holds, for each key of each word, the word's number under a tag from the key's hash.
A match is a candidate only, which the caller checks.
"""

from libc.stdint cimport uint8_t, uint32_t, uint64_t

from bits cimport CHECK, GOLDEN, PREFETCH, lowest_bit, pick, scramble
from buffer cimport Buffer, reserve
from chars cimport LETTER, Alphabet, Char, Letter, decode_short, lower, read_letter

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

cdef struct Probe:
    uint32_t bucket
    uint32_t tag

cdef struct Search:  # for one word's neighbours, in stages that each end by asking for memory
    const Index* index
    uint32_t stage
    uint32_t pending  # the number of probes
    uint32_t chosen  # the candidate to check
    uint64_t salt
    Buffer candidates
    Spelling word
    Probe[66] probes


cdef inline void prepare_index(Index* index, uint32_t size, uint32_t buckets) noexcept nogil:
    cdef uint32_t i
    index.size = size
    index.buckets = buckets
    index.tag_mask = <uint32_t>-1
    while index.tag_mask & size:
        index.tag_mask <<= 1
    for i in range(LONGEST_WORD + 1):
        index.factors[i] = scramble((i + 1) * GOLDEN)


cdef inline uint32_t spell_short_letters(
    const Alphabet* alphabet, const uint8_t* data, Spelling* spelling
) noexcept nogil:
    """Spell up to 64 letters of one or two bytes, and return their size in bytes."""
    cdef const uint8_t* at = data
    cdef size_t size = 0
    cdef Char one = decode_short(at)
    while one.code < 0x800 and alphabet.flags[one.code] & LETTER:
        CHECK(size < LONGEST_WORD)
        spelling.codes[size] = one.code ^ alphabet.to_lower[one.code]
        size += 1
        at += one.size
        one = decode_short(at)
    spelling.size = size
    return at - data


cdef inline void spell_word(
    const Index* index, const Alphabet* alphabet, uint32_t word, Spelling* spelling
) noexcept nogil:
    CHECK(word < index.size)
    cdef uint32_t at = index.starts[word], size = 0
    cdef Letter letter
    if index.words[at + spell_short_letters(alphabet, index.words + at, spelling)] == b"\n":
        return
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


cdef inline void begin_search(Search* search) noexcept nogil:
    cdef const Index* index = search.index
    cdef uint64_t[66] keys
    cdef uint32_t count = hash_keys(index, &search.word, keys), bucket, i
    for i in range(count):
        bucket = bucket_of(index, keys[i])
        PREFETCH(index.table + <size_t>bucket * BUCKET)
        search.probes[i] = Probe(bucket, tag_of(index, keys[i]))
    search.pending = count
    search.candidates.size = 0


cdef inline int probe(Search* search) except -1 nogil:
    """List the words that seem to share a key. The probes of full buckets stay pending."""
    cdef const uint32_t* table = search.index.table
    cdef uint32_t mask = search.index.tag_mask, buckets = search.index.buckets
    cdef size_t count = search.pending, full = 0, first = 0, i, at
    cdef const uint32_t* entries[8]
    cdef uint64_t matches
    cdef Probe one
    reserve(&search.candidates, 4 * BUCKET * count)
    cdef uint32_t* to = <uint32_t*>(search.candidates.data + search.candidates.size)
    while first < count:  # eight buckets share one mask, and so one unpredictable loop
        matches = 0
        for i in range(min(count - first, <size_t>8)):
            one = search.probes[first + i]
            entries[i] = table + <size_t>one.bucket * BUCKET
            matches |= <uint64_t>match_bucket(entries[i], one.tag, mask) << BUCKET * i
            search.probes[full] = one
            full += entries[i][BUCKET - 1] != 0
        while matches:
            at = lowest_bit(matches)
            to[0] = entries[at >> 3][at & 7] & ~mask
            to += 1
            matches &= matches - 1
        first += 8
    search.candidates.size, search.pending = <uint8_t*>to - search.candidates.data, full
    for i in range(full):
        search.probes[i].bucket = (search.probes[i].bucket + 1) * (search.probes[i].bucket + 1 < buckets)
        PREFETCH(table + <size_t>search.probes[i].bucket * BUCKET)
    return 0


cdef inline bint choose_candidate(Search* search) noexcept nogil:
    """Move the next candidate into `chosen`, and return whether there was one.

    Each lexicon word holds a lottery ticket, and the lowest true neighbour wins. The choice is
    then even and independent of the table, though candidates repeat and some are false.
    """
    cdef uint32_t* candidates = <uint32_t*>search.candidates.data
    cdef uint32_t count = search.candidates.size // 4, chosen, left, i
    cdef uint64_t salt = search.salt, lowest, ticket
    while count:
        lowest, chosen, left = <uint64_t>-1, 0, 0
        for i in range(count):
            ticket = scramble(salt + candidates[i])
            chosen = pick(ticket < lowest, candidates[i], chosen)
            lowest = min(ticket, lowest)
        for i in range(count):
            candidates[left] = candidates[i]
            left += candidates[i] != chosen
        if count - left < 4:  # a neighbour shares two keys at most, so this is not the word itself
            search.chosen, search.candidates.size = chosen, 4 * left
            PREFETCH(search.index.words + search.index.starts[chosen])
            return True
        count = left
    return False
