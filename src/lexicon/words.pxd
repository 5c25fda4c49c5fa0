"""A table of lower-cased words with their counts, in the order first seen.

New entries are appended unindexed until `index_words`, which can then prefetch their slots.
"""

from libc.stdint cimport uint8_t, uint32_t, uint64_t
from libc.stdlib cimport qsort
from libc.string cimport memchr, memcmp, memcpy, memmove, memset

from common.bits cimport GOLDEN, PREFETCH, scramble
from common.chars cimport (
    CODE_POINT, LETTER, Alphabet, Char, Letter, append_loose_marks, decode_short, lower,
    lower_at_end, read_letter,
)
from common.memory cimport (
    Buffer, Numbers, append, append_byte, append_code, append_number, extend, push, release,
    reserve,
)
from lexicon.neighbours cimport LONGEST_WORD

cdef enum:
    LONGEST_BYTES = 255
    MOST_WAITING = 4096
    AHEAD = 16

cdef struct Entry:  # followed by the word, padded with zeros to a multiple of eight bytes
    uint64_t count
    uint32_t hash
    uint32_t size

cdef struct Words:
    const Alphabet* alphabet
    Buffer entries
    size_t indexed  # the bytes of the entries that have a slot,
    size_t size  # and their number
    size_t waiting
    Numbers slots  # each an entry's offset in units of 8 bytes, plus one
    Buffer word  # the one that `read_word` read last

cdef struct Rank:  # an entry's sort key, so that sorting seldom fetches the entry
    uint64_t count
    uint64_t opening
    const Entry* entry

cdef struct Ranks:
    Rank* data
    size_t size
    size_t capacity


cdef inline void free_words(Words* words) noexcept nogil:
    release(&words.entries)
    release(&words.slots)
    release(&words.word)


cdef inline size_t padded(size_t size) noexcept nogil:
    return (size + 7) & ~<size_t>7


cdef inline const uint8_t* word_of(const Entry* entry) noexcept nogil:
    return <const uint8_t*>(entry + 1)


cdef inline uint32_t hash_word(const uint64_t* word, size_t size) noexcept nogil:
    cdef uint64_t hash = 0
    cdef size_t i
    for i in range(padded(size) // 8):
        hash = (hash ^ (hash >> 29) ^ word[i]) * GOLDEN
    return scramble(hash) >> 32


cdef inline Entry* entry_after(const Words* words, const Entry* entry) noexcept nogil:
    """Return the next entry, the first for NULL, or NULL at the end."""
    cdef const uint8_t* at = word_of(entry) + padded(entry.size) if entry else words.entries.data
    return <Entry*>at if at and at < words.entries.data + words.entries.size else NULL


cdef inline int clear_slots(Words* words) except -1 nogil:
    """Allocate a larger, empty hash table, and mark all entries as unindexed."""
    cdef size_t needed = 2 * (words.size + words.waiting), slots = max(words.slots.size, 128u)
    while slots < needed:
        slots *= 8 if slots < 1 << 16 else 2
    release(&words.slots)
    reserve(&words.slots, slots)
    memset(words.slots.data, 0, slots * sizeof(uint32_t))
    words.slots.size, words.indexed, words.size = slots, 0, 0
    return 0


cdef inline void index_entry(Words* words, const Entry* new) noexcept nogil:
    """Add a waiting entry's count to that of its word, or else move it up to the indexed ones."""
    cdef size_t mask = words.slots.size - 1, at = new.hash & mask
    cdef size_t size = sizeof(Entry) + padded(new.size)
    cdef Entry* entry
    while words.slots.data[at]:
        entry = <Entry*>(words.entries.data + <size_t>(words.slots.data[at] - 1) * 8)
        if entry.hash == new.hash and entry.size == new.size:
            if not memcmp(word_of(entry), word_of(new), new.size):
                entry.count += new.count
                return
        at = (at + 1) & mask
    if <const uint8_t*>new != words.entries.data + words.indexed:
        memmove(words.entries.data + words.indexed, new, size)
    words.slots.data[at] = words.indexed // 8 + 1
    words.indexed += size
    words.size += 1


cdef inline int index_words(Words* words) except -1 nogil:
    if not words.waiting:
        return 0
    if 2 * (words.size + words.waiting) > words.slots.size:
        clear_slots(words)
    cdef const Entry* entry = <const Entry*>(words.entries.data + words.indexed)
    cdef const Entry* ahead = entry
    cdef const Entry* next
    cdef size_t lead = 0
    while entry:
        while ahead and lead < AHEAD:
            PREFETCH(words.slots.data + (ahead.hash & (words.slots.size - 1)))
            ahead, lead = entry_after(words, ahead), lead + 1
        next = entry_after(words, entry)
        index_entry(words, entry)
        entry, lead = next, lead - 1
    words.entries.size, words.waiting = words.indexed, 0
    return 0


cdef inline int add_bytes(
    Words* words, const uint8_t* word, size_t size, uint64_t count
) except -1 nogil:
    cdef Entry* entry = <Entry*>extend(&words.entries, sizeof(Entry) + padded(size))
    memset(<uint8_t*>entry + sizeof(Entry) + padded(size) - 8, 0, 8)
    memcpy(entry + 1, word, size)
    entry[0] = Entry(count, hash_word(<const uint64_t*>word_of(entry), size), size)
    words.waiting += 1
    return words.waiting == MOST_WAITING and index_words(words)


cdef inline int add_written(Words* words, const uint8_t* at, const uint8_t* limit) except -1 nogil:
    """Add whole lines that `write_word` wrote."""
    cdef const uint8_t* word
    cdef size_t size
    cdef uint64_t count
    while at < limit:
        word, at = at, <const uint8_t*>memchr(at, b"\t", limit - at)
        if at == NULL or at == word:
            with gil:
                raise ValueError("the counts are damaged")
        size, count, at = at - word, 0, at + 1
        while at[0] != b"\n":
            count, at = 10 * count + at[0] - 0x30, at + 1
        add_bytes(words, word, size, count)
        at += 1
    return index_words(words)


cdef inline int add_word(Words* words, uint64_t count) except -1 nogil:
    """Add `words.word`, unless it is empty or too long."""
    cdef size_t size = words.word.size
    if 0 < size <= LONGEST_BYTES:
        add_bytes(words, words.word.data, size, count)
    return 0


cdef inline uint32_t small_letters(
    const Alphabet* alphabet, const uint8_t* data, uint32_t most
) noexcept nogil:
    """Return the size of the text's prefix of lower-case letters of one or two bytes."""
    cdef uint32_t at = 0
    cdef Char one
    while at < most:
        one = decode_short(data + at)
        if one.code >= 0x800 or not alphabet.flags[one.code] & LETTER:
            break
        if alphabet.to_lower[one.code]:
            break
        at += one.size
    return at


cdef inline int read_word(Words* words, const uint8_t* data, uint32_t at) except -1 nogil:
    """Put the letters from `at` into `words.word`, and return where they end."""
    cdef uint32_t letters = 0, code = at + small_letters(words.alphabet, data + at, LONGEST_WORD)
    cdef Letter letter, next
    words.word.size = 0
    if data[code] <= 0x20:  # as in nearly every line of a word list
        append(&words.word, data + at, code - at)
        return code
    next = read_letter(words.alphabet, data, at)
    while next.flags & LETTER:
        letter, next = next, read_letter(words.alphabet, data, next.stop)
        letters += 1
        if letters > LONGEST_WORD:
            words.word.size = 0
            continue
        if letters > 1 and not next.flags & LETTER:
            code = lower_at_end(words.alphabet, letter.code)
        else:
            code = lower(words.alphabet, letter.code)
        append_code(&words.word, code & CODE_POINT)
        append_loose_marks(&words.word, data, &letter)
    return next.start


cdef inline int write_word(
    Buffer* out, const uint8_t* word, size_t size, uint64_t count
) except -1 nogil:
    append(out, word, size)
    append_byte(out, b"\t")
    append_number(out, count)
    return append_byte(out, b"\n")


cdef inline uint32_t part_of(uint32_t hash, uint32_t parts) noexcept nogil:
    """Choose a partition by the hash's top bits, as the low bits choose a slot."""
    return (<uint64_t>hash * parts) >> 32


cdef inline int deal_words(const Words* words, Buffer* parts, uint32_t count) except -1 nogil:
    """Write each entry, in order, to the one of several word lists that its hash picks."""
    cdef const Entry* entry = entry_after(words, NULL)
    while entry:
        write_word(parts + part_of(entry.hash, count), word_of(entry), entry.size, entry.count)
        entry = entry_after(words, entry)
    return 0


cdef inline int compare_ranks(const void* first, const void* second) noexcept nogil:
    """Frequent words first, then by their bytes."""
    cdef const Rank* a = <const Rank*>first
    cdef const Rank* b = <const Rank*>second
    if a.count != b.count:
        return -1 if a.count > b.count else 1
    if a.opening != b.opening:
        return -1 if a.opening < b.opening else 1
    cdef int order = memcmp(word_of(a.entry), word_of(b.entry), min(a.entry.size, b.entry.size))
    return order or <int>a.entry.size - <int>b.entry.size


cdef inline int write_ranked(
    const Words* words, uint64_t min_count, Ranks* ranks, Buffer* out
) except -1 nogil:
    cdef const Entry* entry = entry_after(words, NULL)
    cdef Rank rank
    cdef size_t i
    while entry:
        if entry.count >= min_count:
            rank = Rank(entry.count, 0, entry)
            for i in range(8):
                rank.opening = (rank.opening << 8) | word_of(entry)[i]
            push(ranks, rank)
        entry = entry_after(words, entry)
    if ranks.size:
        qsort(ranks.data, ranks.size, sizeof(Rank), compare_ranks)
    for i in range(ranks.size):
        entry = ranks.data[i].entry
        write_word(out, word_of(entry), entry.size, entry.count)
    return 0
