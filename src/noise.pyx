"""The table of noise types, and the engine that applies a mix of them to blocks and strings."""

cimport cython
from cpython.buffer cimport PyBuffer_FillInfo
from cpython.bytes cimport PyBytes_AsStringAndSize
from cpython.unicode cimport PyUnicode_AsEncodedString, PyUnicode_DecodeUTF8
from libc.stdint cimport uint8_t, uint32_t, uint64_t
from libc.string cimport memset

cimport case_types
cimport diacritic_types
cimport punctuation_types
cimport substitute
cimport word_types
from bits cimport GOLDEN, choose_path, scramble
from block cimport BATCH, Copy, Job, Layout, Spans, prepare_text, run_job
from buffer cimport SLACK, Buffer, append, append_byte, release, reserve
from chars cimport Alphabet, fill_alphabet, free_alphabet, new_alphabet
from line cimport Edit, Line, LineType, WordType, count_edits, edit_at, free_line
from links cimport LINKS_TYPE, free_links
from mix cimport MOST_TYPES, Choice, Counts, Mix, make_edits, prepare_mix
from neighbours cimport Bucket, Index, Slot, prepare_index
from rows cimport open_rows
from text cimport Text, free_text, prepare_scanner, scan_text
from writer cimport Writer, count_characters, flush, write_edited

cdef enum:
    STRING_LIMIT = 16 * 1024 * 1024 + 2  # as for a line of a file, with CRLF
    LARGE_BLOCK = 2 * 1024 * 1024  # one long line, whose scratch memory is not worth keeping
    BLOCK_LIMIT = 1024 * 1024 * 1024

cdef Choice[32] TYPE_TABLE
TYPES = []  # their order is part of the noise version
WORD_TYPES = []


cdef void add_type(str name, WordType on_token, LineType on_line):
    TYPE_TABLE[len(TYPES)] = Choice(on_token, on_line, 0, 0)
    TYPES.append(name)
    if on_token:
        WORD_TYPES.append(name)


add_type("introduce-extra-letters", word_types.introduce_extra_letters, NULL)
add_type("delete-letters", word_types.delete_letters, NULL)
add_type("permute-letters", word_types.permute_letters, NULL)
add_type("confuse-letters", word_types.confuse_letters, NULL)
add_type("add-diacritic", word_types.add_diacritic, NULL)
add_type("sample-substitute", substitute.sample_substitute, NULL)
add_type("remove-punctuation", NULL, punctuation_types.remove_punctuation)
add_type("add-comma", word_types.add_comma, NULL)
add_type("latinize", NULL, diacritic_types.latinize)
add_type("phonetic-latinize", NULL, diacritic_types.phonetic_latinize)
add_type("uppercase", NULL, case_types.uppercase)
add_type("lowercase", NULL, case_types.lowercase)
add_type("titlecase", NULL, case_types.titlecase)
add_type("join-words", word_types.join_words, NULL)
add_type("split-words", word_types.split_words, NULL)
add_type("repeat-letters", word_types.repeat_letters, NULL)
add_type("undouble-letters", word_types.undouble_letters, NULL)
add_type("look-alike-letters", word_types.look_alike_letters, NULL)
add_type("remove-final-punctuation", NULL, punctuation_types.remove_final_punctuation)
add_type("partial-latinize", NULL, diacritic_types.partial_latinize)
add_type("mixed-latinize", NULL, diacritic_types.mixed_latinize)

prepare_scanner()
choose_path(2)


def use_path(int wanted):
    """For tests: take the plain path (0), AVX2 (1) or AVX-512 (2); return the one in use."""
    return choose_path(wanted)


class RowFault(Exception):
    """Its arguments are a Fault of block.pxd, the row's index, and the row's number of fields."""


cdef class _Bytes:
    """Lends a Buffer to a memoryview, which spares copying the output."""

    cdef Buffer buffer

    def __getbuffer__(self, Py_buffer* view, int flags):
        PyBuffer_FillInfo(view, self, self.buffer.data, self.buffer.size, True, flags)

    def __dealloc__(self):
        release(&self.buffer)


cdef _Bytes new_bytes(size_t capacity):
    cdef _Bytes result = _Bytes.__new__(_Bytes)
    reserve(&result.buffer, capacity + 1)
    return result


@cython.final
cdef class _Batch:
    """A block's scratch memory, which the next block can use again."""

    cdef Copy copies[BATCH]

    def __dealloc__(self):
        for i in range(BATCH):
            free_line(&self.copies[i].line)


cdef Spans as_spans(const uint8_t* origin, const uint32_t[::1] offsets):
    if offsets is None or offsets.shape[0] == 0:
        return Spans(origin, NULL, NULL)
    return Spans(origin, &offsets[0], &offsets[0] + offsets.shape[0] // 2 * 2)


cdef str decode_text(const uint8_t* data, size_t size):
    return PyUnicode_DecodeUTF8(<const char*>data, size, "surrogatepass")


cdef class Engine:
    """Fixed settings. Blocks run without the GIL; strings run under it, in shared memory."""

    cdef Alphabet* alphabet
    cdef Mix mix
    cdef Index index
    cdef bint protection, tokenized_text
    cdef const char* names[33]
    cdef object owned, find_spans
    cdef list idle_batches
    cdef Text text
    cdef Line line
    cdef Buffer encoded, output

    def _configure(
        self, *, weights, letters, capitals, tables, lexicon, find_spans, uint64_t seed,
        uint64_t epoch, bint tokenized, bint protection, prob, rate, edits_per_line,
    ):
        cdef const uint8_t[::1] words, slots, table
        cdef uint32_t total = 0
        if self.alphabet != NULL or not 0 < len(weights) <= MOST_TYPES:
            raise ValueError("an engine is configured once, with at least one type")
        self.alphabet = new_alphabet(capitals)
        fill_alphabet(self.alphabet, letters, tables)
        if "sample-substitute" in weights:
            words, slots, table = lexicon
            self.index.words, self.index.slots = &words[0], <const Slot*>&slots[0]
            self.index.table = <const Bucket*>&table[0]
            prepare_index(&self.index, len(slots) // sizeof(Slot), len(table) // sizeof(Bucket))
        names = [name.encode() for name in weights]
        self.owned = lexicon, names
        self.find_spans = find_spans
        self.idle_batches = []
        for i, (name, weight) in enumerate(weights.items()):
            total += weight
            self.mix.choices[i] = TYPE_TABLE[TYPES.index(name)]
            self.mix.choices[i].weight, self.mix.choices[i].limit = weight, total
            self.mix.word_types |= (name in WORD_TYPES) << i
            self.names[i] = <bytes>names[i]
        self.names[<int>LINKS_TYPE] = "alignments"
        self.mix.key = scramble(scramble(seed + GOLDEN) + epoch * GOLDEN)
        self.mix.dosed = not (prob is None and rate is None and edits_per_line is None)
        self.mix.prob = round((1 if prob is None else prob) * 4294967296)
        self.mix.rate = 0 if rate is None else max(1, round(rate * 4294967296))
        self.mix.edits = edits_per_line or 1
        self.protection = protection
        self.tokenized_text = tokenized
        self.open_line(&self.line, &self.text)
        self.mix.size = len(weights)
        prepare_mix(&self.mix)

    cdef int open_line(self, Line* line, Text* text) except -1 nogil:
        text.alphabet = self.alphabet
        line.text, line.search.index, line.tokenized = text, &self.index, self.tokenized_text
        return reserve(&line.inserted, 1)

    def __dealloc__(self):
        free_alphabet(self.alphabet)
        free_text(&self.text)
        free_line(&self.line)
        release(&self.encoded)
        release(&self.output)

    def _block(
        self, const uint8_t[::1] source not None, const uint8_t[::1] target, uint64_t first_line,
        Layout layout, bint log,
    ):
        """Return the source's output, the target's, the edit log, the counts and the bad rows."""
        cdef size_t size = source.shape[0], target_size = 0 if target is None else target.shape[0]
        cdef size_t times = layout.clean + layout.copies, joined = layout.joined * target_size
        cdef int fault, i
        cdef Job job
        if not (self.mix.size and 0 < size < BLOCK_LIMIT and source[size - 1] == b"\n"):
            raise ValueError("a block is whole lines")
        if target_size and target[target_size - 1] != b"\n" or layout.joined and not target_size:
            raise ValueError("a target is whole lines")
        if layout.alignments and layout.fields < max(3, layout.alignments):
            raise ValueError("alignments need their fields")
        cdef _Bytes first = new_bytes((size + size // 8 + joined + 256) * times)
        cdef _Bytes second = new_bytes((target_size - joined + 256) * times)
        cdef _Bytes edits = new_bytes(0)
        spans = self.find_spans and self.find_spans(bytes(source), layout.column, True)

        memset(&job, 0, sizeof(job))
        job.mix, job.protection, job.layout = &self.mix, self.protection, layout
        job.index, job.names, job.spans = first_line, self.names, as_spans(&source[0], spans)
        job.tokenized = self.tokenized_text
        job.source = open_rows(&source[0], size, True)
        if target_size:
            job.target = open_rows(&target[0], target_size, False)
        job.writers[0] = Writer(&first.buffer, NULL, NULL, job.source.limit)
        job.writers[1] = Writer(&second.buffer, NULL, NULL, job.target.limit)
        job.log = &edits.buffer if log else NULL
        cdef _Batch batch = self.idle_batches.pop() if self.idle_batches else _Batch()
        job.batch = batch.copies
        try:
            with nogil:
                for i in range(BATCH):
                    self.open_line(&job.batch[i].line, &job.text)
                fault = run_job(&job)
        finally:
            free_text(&job.text)
            free_text(&job.target_text)
            free_links(&job.links)
        if fault:
            raise RowFault(fault, job.index, job.source.fields)
        if size < LARGE_BLOCK:
            self.idle_batches.append(batch)
        return memoryview(first), memoryview(second), memoryview(edits), job.counts, job.bad

    cdef int edit_string(self, text, uint64_t index, uint64_t variant, uint32_t column) except -1:
        """Fill `self.line`. No Python code may run before it is read: a thread could take it."""
        cdef Line* line = &self.line
        cdef Spans spans = Spans(NULL, NULL, NULL)
        cdef Counts counts  # never read
        cdef char* data
        cdef Py_ssize_t size
        cdef const uint32_t* stop
        if not isinstance(text, str):
            raise TypeError(f"expected a str, not {type(text).__name__}")
        encoded = PyUnicode_AsEncodedString(text, NULL, "surrogatepass")
        PyBytes_AsStringAndSize(encoded, &data, &size)
        if size > STRING_LIMIT or not self.mix.size:
            self._refuse("the text is over the limit of 16 MiB; split it into lines.")
        if self.find_spans is not None:
            offsets = self.find_spans(encoded, column, False)
            spans = as_spans(NULL, offsets)

        self.encoded.size = line.search.stage = 0
        append(&self.encoded, data, size)
        append_byte(&self.encoded, b"\n")
        scan_text(&self.text, self.encoded.data, size + 1, True)
        spans.origin = self.encoded.data
        prepare_text(&self.text, &self.mix, self.protection, self.tokenized_text, &spans)
        line.start, line.stop, stop = 0, size, line.text.stops
        while column and stop[0] < size:
            if data[stop[0]] == b"\t":
                column -= 1
                if column:
                    line.start = stop[0] + 1
                else:
                    line.stop = stop[0]
            stop += 1
        if column > 1:
            self._refuse("the text has too few tab-separated fields for that column.")
        return make_edits(&self.mix, line, index, variant, &counts)

    cdef noise_string(self, text, uint64_t index, uint64_t variant, uint32_t column):
        self.edit_string(text, index, variant, column)
        if not self.line.edits.size:
            return text
        cdef const uint8_t* limit = self.encoded.data + self.encoded.size + SLACK
        cdef Writer writer = Writer(&self.output, NULL, NULL, limit)
        self.output.size = 0
        write_edited(&writer, &self.line, 0, self.line.text.size - 1)
        flush(&writer)
        return decode_text(self.output.data, self.output.size)

    def __call__(self, text, uint64_t index=0, uint64_t variant=0, *, uint32_t column=1):
        return self.noise_string(text, index, variant, column)

    def _batch(self, lines, uint64_t index, uint64_t variant, uint32_t column):
        cdef list noisy = []
        for text in lines:
            noisy.append(self.noise_string(text, index, variant, column))
            index += 1
        return noisy

    def _edits(self, text, uint64_t index, uint64_t variant, uint32_t column):
        """Return type, offset, before and after of each edit, in one flat list."""
        cdef list found = []
        cdef size_t offset = 0, start = 0, i
        cdef const Edit* edit
        self.edit_string(text, index, variant, column)
        for i in range(count_edits(&self.line)):
            edit = edit_at(&self.line, i)
            offset += count_characters(self.encoded.data + start, edit.start - start)
            start = edit.start
            # A tuple could start the garbage collector, and with it Python code.
            found.append(edit.type)
            found.append(offset)
            found.append(decode_text(self.encoded.data + start, edit.stop - start))
            found.append(decode_text(
                self.line.inserted.data + edit.inserted_start,
                edit.inserted_stop - edit.inserted_start,
            ))
        return found
