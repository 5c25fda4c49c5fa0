"""Counting words, reading word lists, and building the neighbour index of neighbours.pxd."""

import mmap
from contextlib import suppress

cimport cython
from cpython.bytes cimport PyBytes_FromStringAndSize
from libc.stdint cimport uint8_t, uint32_t, uint64_t
from libc.string cimport memcpy, memset

from common.alphabet cimport free_alphabet, new_alphabet
from common.chars cimport Alphabet
from common.memory cimport Buffer, release
from common.simd cimport choose_path
from lexicon.neighbours cimport Bucket, Index, Slot, fill_table, most_keys, prepare_index
from lexicon.runs cimport Run, Runs, count_listed, deal_runs, free_runs, list_runs
from lexicon.words cimport (
    Entry, Ranks, Words, add_word, add_written, deal_words, entry_after, free_words, index_words,
    read_word, word_of, write_ranked,
)
from scan.protect cimport protect
from scan.rows cimport Rows, get_field, next_row, open_rows
from scan.spans cimport is_digit
from scan.text cimport Field, Text, free_text, prepare_scanner
from terms.finder cimport TermTable, Units, free_units, guard_terms, open_table

cdef enum:
    HUGE_PAGE = 2 * 1024 * 1024
    MOST_PARTS = 256
    MOST_TEXT = 1 << 30  # bytes, so that with one more block no count of a run overflows

prepare_scanner()
choose_path(2)


class BadLine(Exception):
    """Its arguments are the line's index in the block, whether it is UTF-8, and its fields."""


cdef bytes as_bytes(const Buffer* buffer):
    return PyBytes_FromStringAndSize(<const char*>buffer.data, buffer.size)


@cython.final
cdef class WordTable:
    """Lower-cased words with their counts, for one thread at a time.

    Words from word lists keep their order. Words from text stay as raw runs until `deal`, which
    must be the last call. `is_full` is true once the table would need more than `memory` bytes.
    """

    cdef Alphabet* alphabet
    cdef Words words
    cdef Runs runs
    cdef size_t passed, limit
    cdef uint64_t text_bytes
    cdef Buffer spare
    cdef Field wanted  # a stretch of the scanned text whose runs are not yet listed
    cdef bint had_tab, tokenized
    cdef object term_memory
    cdef TermTable terms
    cdef Units units

    def __cinit__(self, dict capitals, size_t memory=1 << 30, bint tokenized=False, terms=None):
        self.tokenized, self.term_memory, self.terms = tokenized, terms, open_table(terms)
        self.words.alphabet = self.alphabet = new_alphabet(capitals)
        self.limit, self.runs.wished = memory, 1
        while 2 * self.runs.wished * sizeof(Run) <= memory - memory // 8:
            self.runs.wished *= 2

    def __dealloc__(self):
        free_alphabet(self.alphabet)
        free_words(&self.words)
        free_runs(&self.runs)
        free_units(&self.units)
        release(&self.spare)

    def __len__(self):
        return self.words.size

    @property
    def is_full(self):
        cdef size_t memory = self.words.entries.size + self.words.slots.size * sizeof(uint32_t)
        return (
            memory + self.runs.capacity * sizeof(Run) > self.limit
            or 8 * self.runs.size > 5 * self.runs.wished
            or self.text_bytes > MOST_TEXT
        )

    cdef int read_entry(self, const uint8_t* data, Field field) except -1 nogil:
        """Add "word" or "word count", and return whether the line is one of them or blank."""
        cdef uint32_t start = field.start, stop = field.stop, at
        cdef uint64_t count = 1
        while start < stop and data[start] <= 0x20:
            start += 1
        while stop > start and data[stop - 1] <= 0x20:
            stop -= 1
        at = field.stop = read_word(&self.words, data, start)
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
            add_word(&self.words, count)
        self.passed += at >= stop and not only_letters
        return at >= stop

    cdef int count_row(
        self, const Rows* rows, Text* text, uint32_t column, uint32_t fields
    ) except -1 nogil:
        """Return whether the row has the right fields or is blank. Words are counted per scan."""
        cdef bint is_whole = rows.fields == fields if fields else rows.fields >= column
        cdef Field field = Field(rows.stop - 1, rows.stop - 1)
        cdef uint32_t at
        if not rows.valid:
            return False
        if rows.fresh:
            protect(text, True, self.tokenized)
            guard_terms(text, &self.terms, &self.units)
            self.wanted = Field(0, 0)
        if is_whole:
            field = get_field(rows, text, column)
        if rows.fields > 1 or not is_whole or self.had_tab:
            list_runs(&self.runs, text.lanes, self.wanted.start, self.wanted.stop)
            self.wanted.start = field.start
        self.wanted.stop, self.had_tab = field.stop, rows.fields > 1 or not is_whole
        if rows.stop == text.size:
            list_runs(&self.runs, text.lanes, self.wanted.start, self.wanted.stop)
            count_listed(&self.runs, &self.words, text.data)
        if not is_whole:
            for at in range(rows.start, rows.stop):
                if text.data[at] > 0x20:
                    return False
        return True

    cdef int read_rows(
        self, const uint8_t[::1] block, int column, int fields, bint entries, bint skip_bad
    ) except -1:
        cdef Text text
        cdef Rows rows
        cdef size_t line = 0
        cdef bint good = True
        if block.shape[0] == 0:
            return 0
        if block.shape[0] >> 30 or block[block.shape[0] - 1] != b"\n":
            raise ValueError("a block is whole lines")
        memset(&text, 0, sizeof(text))
        rows = open_rows(&block[0], block.shape[0], NULL if entries else &self.spare)
        text.alphabet = self.alphabet
        try:
            with nogil:
                while (good or skip_bad) and next_row(&rows, &text):
                    line += 1
                    if entries:
                        good = rows.valid and self.read_entry(text.data, get_field(&rows, &text, 0))
                    else:
                        good = self.count_row(&rows, &text, column, fields)
                index_words(&self.words)
        finally:
            free_text(&text)
        if not (good or skip_bad):
            raise BadLine(line - 1, rows.valid, rows.fields)
        return 0

    def add_text(self, block, int column, int fields, bint skip_bad):
        """Count the words in one column of a corpus, or for 0 in all. `fields` may be 0."""
        self.text_bytes += len(block)
        self.read_rows(block, column, fields, False, skip_bad)

    def add_entries(self, block):
        """Add the lines of a word list. Return how many were passed over as not only letters."""
        self.passed = 0
        self.read_rows(block, 0, 0, True, False)
        return self.passed

    def deal(self, uint32_t count):
        """Partition the entries by hash into `count` word lists."""
        cdef Buffer parts[MOST_PARTS]
        if not 0 < count <= MOST_PARTS:
            raise ValueError("too many parts")
        memset(parts, 0, sizeof(parts))
        try:
            with nogil:
                deal_runs(&self.runs, &self.words, parts, count)
                deal_words(&self.words, parts, count)
            return [as_bytes(&parts[i]) for i in range(count)]
        finally:
            for i in range(count):
                release(&parts[i])

    def build_index(self):
        """Return the words, their slots, and the table, as neighbours.pxd has them."""
        cdef Entry* entry = entry_after(&self.words, NULL)
        cdef size_t keys = 0, size = 0, i, at = 0
        while entry:
            keys += most_keys(word_of(entry), entry.size)
            size += entry.size + 1
            entry = entry_after(&self.words, entry)
        cdef uint32_t buckets = (keys + self.words.size) // 9 + 1  # nine of twelve places, or less
        cdef size_t table_size = sizeof(Bucket) * buckets
        cdef size_t slots_stop = table_size + sizeof(Slot) * self.words.size
        memory = allocate_pages(slots_stop + size)
        parts = memory[slots_stop:], memory[table_size:slots_stop], memory[:table_size]
        cdef uint8_t[::1] words = parts[0], slot_bytes = parts[1], table = parts[2]
        cdef Slot* slots = <Slot*>&slot_bytes[0]
        for i in range(self.words.size):
            entry = entry_after(&self.words, entry)
            memcpy(&words[at], word_of(entry), entry.size)
            words[at + entry.size] = b"\n"
            if entry.size < sizeof(Slot):
                memcpy(slots[i].text, &words[at], entry.size + 1)
            else:
                slots[i].far[1] = at
            at += entry.size + 1
        cdef Index index
        index.words, index.slots = &words[0], slots
        prepare_index(&index, self.words.size, buckets)
        with nogil:
            fill_table(&index, self.alphabet, <Bucket*>&table[0])
        return parts


@cython.final
cdef class WordSums:
    """Merges the counts of word lists from `WordTable.deal` or `ranked`. Not thread-safe."""

    cdef Words words

    def __dealloc__(self):
        free_words(&self.words)

    def add(self, const uint8_t[::1] lines not None):
        if lines.shape[0] == 0:
            return
        if lines[lines.shape[0] - 1] != b"\n":
            raise ValueError("a block is whole lines")
        with nogil:
            add_written(&self.words, &lines[0], &lines[0] + lines.shape[0])

    def ranked(self, uint64_t min_count):
        """Return as a word list the entries seen often enough, the most frequent first."""
        cdef Ranks ranks = Ranks(NULL, 0, 0)
        cdef Buffer out = Buffer(NULL, 0, 0)
        try:
            with nogil:
                write_ranked(&self.words, min_count, &ranks, &out)
            return as_bytes(&out)
        finally:
            release(&ranks)
            release(&out)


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
