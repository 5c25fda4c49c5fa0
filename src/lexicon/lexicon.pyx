"""Counting words, reading word lists, and building the neighbour index of neighbours.pxd."""

import mmap
from contextlib import suppress

cimport cython
from cpython.bytes cimport PyBytes_FromStringAndSize
from libc.stdint cimport uint8_t, uint32_t, uint64_t
from libc.stdlib cimport qsort
from libc.string cimport memcmp, memcpy, memset

from common.bits cimport GOLDEN, PREFETCH, lowest_bit, scramble
from common.simd cimport choose_path
from common.memory cimport Buffer, append, append_byte, append_code, append_number, extend, release
from common.chars cimport (
    CODE_POINT, LETTER, Alphabet, Letter, append_loose_marks, free_alphabet, lower, lower_at_end,
    new_alphabet, read_letter,
)
from lexicon.neighbours cimport (
    BUCKET, LONGEST_WORD, Bucket, Index, Slot, Spelling, bucket_of, hash_keys, match_bucket,
    prepare_index, spell_word, spill, spilt_bit, tag_of,
)
from scan.rows cimport Field, Rows, get_field, next_row, open_rows
from scan.spans cimport is_digit
from scan.text cimport Text, free_text, prepare_scanner

cdef enum:
    LONGEST_BYTES = 255
    HUGE_PAGE = 2 * 1024 * 1024

cdef struct Entry:  # followed by the word, padded with zeros to a multiple of eight bytes
    uint64_t count
    uint32_t hash
    uint32_t size

prepare_scanner()
choose_path(2)


class BadLine(Exception):
    """Its arguments are the line's index in the block, and whether the line is UTF-8."""


cdef inline size_t padded(size_t size) noexcept nogil:
    return (size + 7) & ~<size_t>7


cdef inline const uint8_t* word_of(const Entry* entry) noexcept nogil:
    return <const uint8_t*>(entry + 1)


cdef int compare_entries(const void* first, const void* second) noexcept nogil:
    """Frequent words first, then by their bytes."""
    cdef const Entry* a = (<const Entry**>first)[0]
    cdef const Entry* b = (<const Entry**>second)[0]
    if a.count != b.count:
        return -1 if a.count > b.count else 1
    return memcmp(word_of(a), word_of(b), min(a.size, b.size)) or <int>a.size - <int>b.size


cdef int write_entry(Buffer* out, const Entry* entry) except -1 nogil:
    append(out, word_of(entry), entry.size)
    append_byte(out, b"\t")
    append_number(out, entry.count)
    return append_byte(out, b"\n")


cdef bytes take_bytes(Buffer* buffer):
    try:
        return PyBytes_FromStringAndSize(<const char*>buffer.data, buffer.size)
    finally:
        release(buffer)


@cython.final
cdef class WordTable:
    """Lower-cased words with their counts, in the order first seen. For one thread at a time."""

    cdef Alphabet* alphabet
    cdef Buffer entries, slots, word  # a slot is an entry's offset in eights of bytes, plus one
    cdef uint32_t mask
    cdef size_t size, passed

    def __cinit__(self, dict capitals):
        self.alphabet = new_alphabet(capitals)
        self.resize(1024)

    def __dealloc__(self):
        free_alphabet(self.alphabet)
        release(&self.entries)
        release(&self.slots)
        release(&self.word)

    def __len__(self):
        return self.size

    @property
    def memory(self):
        return self.entries.size + self.slots.size

    cdef Entry* entry_after(self, const Entry* entry) noexcept nogil:
        """Return the next entry, the first for NULL, or NULL at the end."""
        cdef const uint8_t* at = word_of(entry) + padded(entry.size) if entry else self.entries.data
        return <Entry*>at if self.size and at < self.entries.data + self.entries.size else NULL

    cdef int resize(self, uint32_t slots) except -1 nogil:
        cdef Entry* entry = self.entry_after(NULL)
        cdef uint32_t at
        release(&self.slots)
        cdef uint32_t* table = <uint32_t*>extend(&self.slots, <size_t>slots * 4)
        memset(table, 0, self.slots.size)
        self.mask = slots - 1
        while entry:
            at = entry.hash & self.mask
            while table[at]:
                at = (at + 1) & self.mask
            table[at] = (<uint8_t*>entry - self.entries.data) // 8 + 1
            entry = self.entry_after(entry)
        return 0

    cdef int add_word(self, uint64_t count) except -1 nogil:
        """Add `self.word`, unless it is empty or too long."""
        cdef size_t size = self.word.size, i
        cdef uint32_t* table = <uint32_t*>self.slots.data
        cdef uint64_t hash = 0, differs
        cdef Entry* entry
        if not 0 < size <= LONGEST_BYTES:
            return 0
        memset(extend(&self.word, 8), 0, 8)
        cdef const uint64_t* word = <const uint64_t*>self.word.data
        for i in range(padded(size) // 8):
            hash = (hash ^ hash >> 29 ^ word[i]) * GOLDEN
        hash = scramble(hash) >> 32
        cdef uint32_t at = hash & self.mask
        while table[at]:
            entry = <Entry*>(self.entries.data + <size_t>(table[at] - 1) * 8)
            if entry.hash == hash and entry.size == size:
                differs = 0
                for i in range(padded(size) // 8):
                    differs |= (<const uint64_t*>word_of(entry))[i] ^ word[i]
                if not differs:
                    entry.count += count
                    return 0
            at = (at + 1) & self.mask
        table[at] = self.entries.size // 8 + 1
        entry = <Entry*>extend(&self.entries, sizeof(Entry) + padded(size))
        entry[0] = Entry(count, hash, size)
        memcpy(entry + 1, word, padded(size))
        self.size += 1
        if self.size > self.mask // 2:
            self.resize(2 * (self.mask + 1))
        return 0

    cdef int read_word(self, const uint8_t* data, uint32_t at) except -1 nogil:
        """Put the letters from `at` into `self.word`, and return where they end."""
        cdef uint32_t letters = 0, code
        cdef Letter letter, next = read_letter(self.alphabet, data, at)
        self.word.size = 0
        while next.flags & LETTER:
            letter, next = next, read_letter(self.alphabet, data, next.stop)
            letters += 1
            if letters > LONGEST_WORD:
                self.word.size = 0
                continue
            if letters > 1 and not next.flags & LETTER:
                code = lower_at_end(self.alphabet, letter.code)
            else:
                code = lower(self.alphabet, letter.code)
            append_code(&self.word, code & CODE_POINT)
            append_loose_marks(&self.word, data, &letter)
        return next.start

    cdef int count_field(self, const uint8_t* data, Field field) except -1 nogil:
        cdef uint32_t at = field.start
        while at < field.stop:
            at = self.read_word(data, at)
            self.add_word(1)
            at = read_letter(self.alphabet, data, at).stop
        return 0

    cdef int read_entry(self, const uint8_t* data, Field field) except -1 nogil:
        """Add "word" or "word count", and return whether the line is one of them or blank."""
        cdef uint32_t start = field.start, stop = field.stop, at
        cdef uint64_t count = 1
        while start < stop and data[start] <= 0x20:
            start += 1
        while stop > start and data[stop - 1] <= 0x20:
            stop -= 1
        at = field.stop = self.read_word(data, start)
        while at < stop and data[at] > 0x20:
            at += 1
        cdef bint only_letters = at == field.stop
        if at < stop:
            while data[at] <= 0x20:
                at += 1
            if stop - at > 18:
                return False
            count = 0
            while is_digit(data[at]):
                count = 10 * count + data[at] - 0x30
                at += 1
        if at >= stop and only_letters:
            self.add_word(count)
        self.passed += at >= stop and not only_letters
        return at >= stop

    cdef int read_rows(
        self, const uint8_t[::1] block, int column, bint entries, bint skip_bad
    ) except -1:
        cdef Text text
        cdef Field field
        cdef Rows rows
        cdef size_t line = 0
        cdef bint good = True
        if block.shape[0] == 0:
            return 0
        if block.shape[0] >> 30 or block[block.shape[0] - 1] != b"\n":
            raise ValueError("a block is whole lines")
        memset(&text, 0, sizeof(text))
        rows = open_rows(&block[0], block.shape[0], False)
        try:
            with nogil:
                while (good or skip_bad) and next_row(&rows, &text):
                    line += 1
                    good = rows.valid and rows.fields >= <uint32_t>column
                    if good:
                        field = get_field(&rows, &text, column)
                        if entries:
                            good = self.read_entry(text.data, field)
                        else:
                            self.count_field(text.data, field)
        finally:
            free_text(&text)
        if not (good or skip_bad):
            raise BadLine(line - 1, rows.valid)
        return 0

    def add_text(self, block, int column, bint skip_bad):
        """Count the words in one column of a corpus, or for column 0 in all."""
        self.read_rows(block, column, False, skip_bad)

    def add_entries(self, block):
        """Add the lines of a word list. Return how many were passed over as not only letters."""
        self.passed = 0
        self.read_rows(block, 0, True, False)
        return self.passed

    def part(self, uint32_t part, uint32_t parts):
        """Return as a word list the entries that their hash puts in one of several parts."""
        cdef Buffer out = Buffer(NULL, 0, 0)
        cdef Entry* entry = self.entry_after(NULL)
        with nogil:
            while entry:
                if <uint64_t>entry.hash * parts >> 32 == part:
                    write_entry(&out, entry)
                entry = self.entry_after(entry)
        return take_bytes(&out)

    def ranked(self, uint64_t min_count):
        """Return as a word list the entries seen often enough, the most frequent first."""
        cdef Buffer chosen = Buffer(NULL, 0, 0), out = Buffer(NULL, 0, 0)
        cdef Entry* entry = self.entry_after(NULL)
        cdef size_t i
        with nogil:
            while entry:
                if entry.count >= min_count:
                    append(&chosen, &entry, sizeof(Entry*))
                entry = self.entry_after(entry)
            if chosen.size:
                qsort(chosen.data, chosen.size // sizeof(Entry*), sizeof(Entry*), compare_entries)
            for i in range(chosen.size // sizeof(Entry*)):
                write_entry(&out, (<Entry**>chosen.data)[i])
            release(&chosen)
        return take_bytes(&out)

    def build_index(self):
        """Return the words, their slots, and the table, as neighbours.pxd has them."""
        cdef Entry* entry = self.entry_after(NULL)
        cdef size_t keys = 0, size = 0, i, at = 0
        while entry:
            for i in range(entry.size):
                keys += word_of(entry)[i] & 0xC0 != 0x80
            size += entry.size + 1
            entry = self.entry_after(entry)
        cdef uint32_t buckets = (keys + self.size) // 9 + 1  # nine of twelve places, at the most
        cdef size_t table_size = sizeof(Bucket) * buckets
        cdef size_t slots_stop = table_size + sizeof(Slot) * self.size
        memory = allocate_pages(slots_stop + size)
        parts = memory[slots_stop:], memory[table_size:slots_stop], memory[:table_size]
        cdef uint8_t[::1] words = parts[0], slot_bytes = parts[1], table = parts[2]
        cdef Slot* slots = <Slot*>&slot_bytes[0]
        for i in range(self.size):
            entry = self.entry_after(entry)
            memcpy(&words[at], word_of(entry), entry.size)
            words[at + entry.size] = b"\n"
            if entry.size < sizeof(Slot):
                memcpy(slots[i].text, &words[at], entry.size + 1)
            else:
                slots[i].far[1] = at
            at += entry.size + 1
        cdef Index index
        index.words, index.slots = &words[0], slots
        prepare_index(&index, self.size, buckets)
        with nogil:
            fill_table(&index, self.alphabet, <Bucket*>&table[0])
        return parts


cdef allocate_pages(size_t size):
    """Return zeroed memory, in huge pages where Linux grants them: lookups jump all over it."""
    cdef size_t skipped = 0
    pages = mmap.mmap(-1, size + 2 * HUGE_PAGE, access=mmap.ACCESS_COPY)
    cdef const uint8_t[::1] memory = pages
    if size > HUGE_PAGE // 4 and hasattr(mmap, "MADV_HUGEPAGE"):
        skipped = (0 - <size_t>&memory[0]) % HUGE_PAGE
        with suppress(OSError):
            pages.madvise(mmap.MADV_HUGEPAGE)
    return memoryview(pages)[skipped : skipped + size]


cdef void fill_table(const Index* index, const Alphabet* alphabet, Bucket* table) noexcept nogil:
    cdef uint64_t[16][66] keys  # of the latest words, whose buckets are on their way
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
