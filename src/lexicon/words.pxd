"""A table of lower-cased words with their counts, in the order first seen."""

from libc.stdint cimport uint8_t, uint32_t, uint64_t
from libc.stdlib cimport qsort
from libc.string cimport memcmp, memcpy, memset

from common.bits cimport GOLDEN, scramble
from common.chars cimport (
    CODE_POINT, LETTER, Alphabet, Char, Letter, append_loose_marks, decode_short, lower,
    lower_at_end, read_letter,
)
from common.memory cimport Buffer, append, append_byte, append_code, append_number, extend, release
from lexicon.neighbours cimport LONGEST_WORD

cdef enum:
    LONGEST_BYTES = 255

cdef struct Entry:  # followed by the word, padded with zeros to a multiple of eight bytes
    uint64_t count
    uint32_t hash
    uint32_t size

cdef struct Words:
    const Alphabet* alphabet
    Buffer entries
    Buffer slots  # each an entry's offset in eights of bytes, plus one
    Buffer word  # the one that `read_word` read last
    uint32_t mask
    size_t size

cdef struct Rank:  # what decides an entry's place, so that sorting seldom fetches the entry
    uint64_t count
    uint64_t opening
    const Entry* entry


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
    return <Entry*>at if words.size and at < words.entries.data + words.entries.size else NULL


cdef inline int resize_words(Words* words, uint32_t slots) except -1 nogil:
    cdef Entry* entry = entry_after(words, NULL)
    cdef uint32_t at
    release(&words.slots)
    cdef uint32_t* table = <uint32_t*>extend(&words.slots, <size_t>slots * 4)
    memset(table, 0, words.slots.size)
    words.mask = slots - 1
    while entry:
        at = entry.hash & words.mask
        while table[at]:
            at = (at + 1) & words.mask
        table[at] = (<uint8_t*>entry - words.entries.data) // 8 + 1
        entry = entry_after(words, entry)
    return 0


cdef inline int add_padded(
    Words* words, const uint64_t* word, size_t size, uint64_t count
) except -1 nogil:
    cdef uint32_t* table = <uint32_t*>words.slots.data
    cdef uint32_t hash = hash_word(word, size), at = hash & words.mask
    cdef uint64_t differs
    cdef Entry* entry
    cdef size_t i
    while table[at]:
        entry = <Entry*>(words.entries.data + <size_t>(table[at] - 1) * 8)
        if entry.hash == hash and entry.size == size:
            differs = 0
            for i in range(padded(size) // 8):
                differs |= (<const uint64_t*>word_of(entry))[i] ^ word[i]
            if not differs:
                entry.count += count
                return 0
        at = (at + 1) & words.mask
    entry = <Entry*>extend(&words.entries, sizeof(Entry) + padded(size))
    table[at] = (<uint8_t*>entry - words.entries.data) // 8 + 1
    entry[0] = Entry(count, hash, size)
    memcpy(entry + 1, word, padded(size))
    words.size += 1
    if words.size > words.mask // 2:
        resize_words(words, (words.mask + 1) * (8 if words.mask < 1 << 16 else 2))
    return 0


cdef inline int add_word(Words* words, uint64_t count) except -1 nogil:
    """Add `words.word`, unless it is empty or too long."""
    cdef size_t size = words.word.size
    if 0 < size <= LONGEST_BYTES:
        memset(extend(&words.word, 8), 0, 8)
        add_padded(words, <const uint64_t*>words.word.data, size, count)
    return 0


cdef inline uint32_t small_letters(
    const Alphabet* alphabet, const uint8_t* data, uint32_t most
) noexcept nogil:
    """Return the bytes of the small letters of one or two bytes that a text starts with."""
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
    """By the top bits, as the low ones choose a slot."""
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
    const Words* words, uint64_t min_count, Buffer* ranks, Buffer* out
) except -1 nogil:
    cdef const Entry* entry = entry_after(words, NULL)
    cdef Rank rank
    cdef size_t i
    while entry:
        if entry.count >= min_count:
            rank = Rank(entry.count, 0, entry)
            for i in range(8):
                rank.opening = (rank.opening << 8) | word_of(entry)[i]
            append(ranks, &rank, sizeof(Rank))
        entry = entry_after(words, entry)
    if ranks.size:
        qsort(ranks.data, ranks.size // sizeof(Rank), sizeof(Rank), compare_ranks)
    for i in range(ranks.size // sizeof(Rank)):
        entry = (<const Rank*>ranks.data)[i].entry
        write_word(out, word_of(entry), entry.size, entry.count)
    return 0
