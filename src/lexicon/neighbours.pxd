"""The index that finds the lexicon words one edit away from a word.

Two words are one edit apart only if they have a key in common, where a word's keys are itself
and all that dropping one letter makes of it (Mor and Fraenkel 1982): zeme and zemi share zem.
The table holds, for each key of each word, the word's number under a tag from the key's hash.
A match is a candidate only, which the caller checks.
"""

from libc.stdint cimport uint8_t, uint32_t, uint64_t

from common.bits cimport CHECK, GOLDEN, PREFETCH, lowest_bit, scramble
from common.memory cimport Numbers, reserve
from common.hangul cimport MOST_KEYS, is_syllable, write_keys
from common.keys cimport is_keyed_at, read_character, split_nukta
from common.chars cimport (
    INVISIBLE, LETTER, Alphabet, Char, Letter, decode_short, lower, read_letter,
)

cdef extern from "lexicon/neighbours.h" nogil:
    enum:
        BUCKET
    ctypedef struct Bucket:
        uint8_t[12] tags
        uint32_t spilt
        uint32_t[12] entries
    unsigned match_bucket(const Bucket* bucket, uint8_t tag)

cdef enum:
    LONGEST_WORD = 64  # letters; the lexicon ignores longer words

cdef union Slot:  # a word with its line feed if that fits, so that it is one fetch away
    uint8_t[16] text
    uint32_t[4] far  # otherwise 0, and its offset in `words`

cdef struct Index:
    const uint8_t* words  # in lower case, each with a line feed
    const Slot* slots
    uint32_t size
    const Bucket* table
    uint32_t buckets
    uint64_t stride
    uint32_t tag_mask  # the bits of an entry that the word's number leaves for more of the hash
    uint64_t[65] factors

cdef struct Spelling:
    uint32_t[65] codes  # in lower case
    uint32_t size

cdef struct Search:  # for one word's neighbours, in stages that each end with a prefetch
    const Index* index
    uint32_t pending  # the number of keys to look up
    Numbers candidates
    Spelling word
    uint64_t[66] keys


cdef inline void prepare_index(Index* index, uint32_t size, uint32_t buckets) noexcept nogil:
    cdef uint32_t i
    index.size = size
    index.buckets = buckets
    index.stride = <uint64_t>0xFFFFFFFFu // buckets + 1 << 32
    index.tag_mask = <uint32_t>-1
    while index.tag_mask & size:
        index.tag_mask <<= 1
    for i in range(LONGEST_WORD + 1):
        index.factors[i] = scramble((i + 1) * GOLDEN)


cdef inline const uint8_t* text_of(const Index* index, uint32_t word) noexcept nogil:
    CHECK(word < index.size)
    cdef const Slot* slot = index.slots + word
    if slot.far[0]:
        return slot.text
    return index.words + slot.far[1]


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


cdef inline void spell_keys(
    const Alphabet* alphabet, const uint8_t* data, uint32_t stop, Spelling* spelling
) noexcept nogil:
    """Spell a Korean or Indic word by its keys, up to `stop`, a line feed, or LONGEST_WORD."""
    cdef Letter one = Letter(0, 0, 0, 0)
    cdef uint32_t keys[MOST_KEYS]
    cdef uint32_t code, count, i
    spelling.size = 0
    while one.stop < stop and data[one.stop] != b"\n" and spelling.size < LONGEST_WORD:
        one = read_character(alphabet, data, one.stop)
        code = lower(alphabet, one.code)
        count = write_keys(code, keys) if is_syllable(code) else split_nukta(code, keys)
        for i in range(0 if one.flags & INVISIBLE else count):
            spelling.codes[spelling.size] = keys[i]
            spelling.size += spelling.size < LONGEST_WORD


cdef inline void spell_word(
    const Index* index, const Alphabet* alphabet, uint32_t word, Spelling* spelling
) noexcept nogil:
    cdef const uint8_t* text = text_of(index, word)
    cdef uint32_t at = 0, size = 0
    cdef Letter letter
    if text[spell_short_letters(alphabet, text, spelling)] == b"\n":
        return
    if is_keyed_at(text):
        spell_keys(alphabet, text, <uint32_t>-1, spelling)
        return
    while text[at] != b"\n":
        CHECK(size < LONGEST_WORD)
        letter = read_letter(alphabet, text, at)
        spelling.codes[size] = lower(alphabet, letter.code)
        size += 1
        at = letter.stop
    spelling.size = size


cdef inline size_t most_keys(const uint8_t* word, size_t size) noexcept nogil:
    """Return an upper bound on the size of a word's Spelling. A character may be several keys."""
    cdef size_t count = 0, i
    for i in range(size):
        count += word[i] & 0xC0 != 0x80
    for i in range(size if word[0] >= 0xE0 else 0):
        count += (word[i] in (0xE0, 0xE1)) + (MOST_KEYS - 1) * (0xEA <= word[i] <= 0xED)
    return count


cdef inline uint64_t hash_spelling(const Index* index, const Spelling* word) noexcept nogil:
    cdef uint64_t hash = 0
    cdef uint32_t i
    for i in range(word.size):
        hash += word.codes[i] * index.factors[i]
    return hash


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


cdef inline size_t bucket_of(const Index* index, uint64_t key) noexcept nogil:
    return (key >> 32) * index.buckets >> 32


cdef inline uint8_t tag_of(uint64_t key) noexcept nogil:
    return (key >> 8) | 0x80


cdef inline uint32_t spilt_bit(uint64_t key) noexcept nogil:
    return 1u << (key >> 8 & 31)


cdef inline uint64_t spill(const Index* index, uint64_t key) noexcept nogil:
    """Return the key that leads to the next bucket, with the same tags."""
    return key + index.stride


cdef inline void begin_search(Search* search) noexcept nogil:
    cdef const Index* index = search.index
    cdef uint32_t count = hash_keys(index, &search.word, search.keys), i
    for i in range(count):
        PREFETCH(index.table + bucket_of(index, search.keys[i]))
    search.pending = count
    search.candidates.size = 0


cdef inline int probe(Search* search) except -1 nogil:
    """List the candidate words for each key. Keys whose bucket overflowed stay pending."""
    cdef const Index* index = search.index
    cdef size_t count = search.pending, left = 0, i
    cdef uint32_t mask = index.tag_mask, matches, entry
    cdef const Bucket* bucket
    cdef uint64_t key
    reserve(&search.candidates, BUCKET * count)
    cdef uint32_t* to = search.candidates.data + search.candidates.size
    for i in range(count):
        key = search.keys[i]
        bucket = index.table + bucket_of(index, key)
        matches = match_bucket(bucket, tag_of(key))
        while True:  # most keys have one match or none, and no branch should tell those apart
            entry = bucket.entries[lowest_bit(matches | 1 << BUCKET - 1)] ^ <uint32_t>key & mask
            to[0] = entry
            to += (matches != 0) & (entry & mask == 0)
            matches &= matches - 1
            if not matches:
                break
        if bucket.spilt & spilt_bit(key):
            search.keys[left] = key = spill(index, key)
            PREFETCH(index.table + bucket_of(index, key))
            left += 1
    search.candidates.size, search.pending = to - search.candidates.data, left
    return 0


cdef inline void insert(
    const Index* index, Bucket* table, uint64_t key, uint32_t word
) noexcept nogil:
    cdef Bucket* bucket = table + bucket_of(index, key)
    while bucket.tags[BUCKET - 1]:
        bucket.spilt |= spilt_bit(key)
        key = spill(index, key)
        bucket = table + bucket_of(index, key)
    cdef uint32_t place = lowest_bit(match_bucket(bucket, 0))
    bucket.tags[place] = tag_of(key)
    bucket.entries[place] = <uint32_t>key & index.tag_mask | word


cdef inline void fill_table(
    const Index* index, const Alphabet* alphabet, Bucket* table
) noexcept nogil:
    cdef uint64_t[16][66] keys  # of the latest words, whose buckets are being prefetched
    cdef uint32_t[16] counts
    cdef Spelling spelling
    cdef uint32_t word, turn, i
    for word in range(index.size + 16):
        turn = word % 16
        if word >= 16:
            for i in range(counts[turn]):
                insert(index, table, keys[turn][i], word - 16)
        if word < index.size:
            spell_word(index, alphabet, word, &spelling)
            counts[turn] = hash_keys(index, &spelling, keys[turn])
            for i in range(counts[turn]):
                PREFETCH(table + bucket_of(index, keys[turn][i]))
