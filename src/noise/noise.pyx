"""The engine, which applies a mix of types to blocks of a corpus and to strings."""

cimport cython
from cpython.bytes cimport PyBytes_AsStringAndSize
from cpython.unicode cimport PyUnicode_AsEncodedString, PyUnicode_DecodeUTF8
from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t, uint64_t
from libc.stdlib cimport free
from libc.string cimport memset

from common.alphabet cimport add_spelling, fill_alphabet, free_alphabet, new_alphabet
from common.bits cimport GOLDEN, scramble
from common.chars cimport Alphabet
from common.memory cimport allocate, append, push
from common.simd cimport choose_path
from noise.alignments cimport free_links
from noise.corpus_entry cimport Block, Layout, noise_block
from noise.job cimport Job, Spans, free_job, open_job
from noise.line cimport MOST_TYPES, Edit, Line
from noise.mix cimport Counts, Member, Mix, prepare_mix
from noise.rules.load cimport add_styles, load_rules
from noise.rules.tables cimport RuleTables
from noise.string_entry cimport (
    LONGEST_VALUE, NOT_UTF8, TOO_FEW_FIELDS, TOO_LONG, TOO_MUCH_OUTPUT, NoisyValues, Values,
    index_of, noise_values, offset_of, place_of, size_of,
)
from noise.types.contract cimport free_parts
from noise.types.table cimport Types, list_types
from noise.writer cimport Writer, count_characters
from scan.rows cimport open_rows
from scan.text cimport Field, Text, free_text, next_guarded, prepare_scanner
from terms.finder cimport open_table

from fastnoise.errors import DataError, check_range

include "common/lent_bytes.pxi"

cdef enum:
    LARGE_INPUT = 2 * 1024 * 1024  # one long line, whose scratch memory is not worth keeping
    INPUT_LIMIT = 1024 * 1024 * 1024
    CHUNK_STRINGS = 2048  # the most Python strings that go through the core at once,
    CHUNK_BYTES = 256 * 1024  # and roughly the most bytes

cdef Types table
list_types(&table)
KINDS = [table.data[i].name.decode() for i in range(table.size)]
TYPES = [name for i, name in enumerate(KINDS) if not table.data[i].unlisted]
WORD_TYPES = [name for name in TYPES if table.data[KINDS.index(name)].on_token != NULL]
TYPE_LIMIT = MOST_TYPES

prepare_scanner()
choose_path(2)


def use_path(int wanted):
    """For tests: take the plain path (0), AVX2 or NEON (1) or AVX-512 (2); return that in use."""
    return choose_path(wanted)


def check_numbers(index, variant, column):
    check_range("The index", (index or 0).__index__(), 0, 2**64 - 1)
    check_range("The variant", variant.__index__(), 0, 2**64 - 1)
    check_range("The column", column.__index__(), 0, 2**32 - 1)


cdef value_error(int fault):
    return DataError({
        NOT_UTF8: "the text is not UTF-8.",
        TOO_LONG: "the text is over the limit of 16 MiB; split it into lines.",
        TOO_FEW_FIELDS: "the text has too few tab-separated fields for that column.",
        TOO_MUCH_OUTPUT: "the noisy text is over 2 GiB; use offsets of 64 bits.",
    }[fault])


class RowFault(Exception):
    """Its arguments are a Fault, the row's index, and its number of fields."""


@cython.final
cdef class _Workspace:
    """The memory of one call, which a later one can use again."""

    cdef Job job
    cdef Buffer data  # Python's strings, in Arrow's layout
    cdef Offsets offsets
    cdef Numbers spans
    cdef NoisyValues noisy

    def __dealloc__(self):
        free_job(&self.job)
        release(&self.data)
        release(&self.offsets)
        release(&self.spans)
        release(&self.noisy.data)
        release(&self.noisy.offsets)
        release(&self.noisy.types)
        release(&self.noisy.stretch)

    cdef int add_string(self, text) except -1:
        cdef char* data
        cdef Py_ssize_t size
        if not isinstance(text, str):
            raise TypeError(f"expected a str, not {type(text).__name__}")
        encoded = PyUnicode_AsEncodedString(text, NULL, "surrogatepass")
        PyBytes_AsStringAndSize(encoded, &data, &size)
        append(&self.data, data, min(size, LONGEST_VALUE + 1))
        push(&self.offsets, self.data.size)
        return 0

    cdef int clear_strings(self) except -1:
        self.data.size = self.offsets.size = 0
        push(&self.offsets, 0)
        return reserve(&self.data, 1)

    cdef noisy_string(self, size_t i, text):
        cdef const int64_t* offsets = self.noisy.offsets.data
        if not self.noisy.types.data[i]:
            return text
        return decode_text(self.noisy.data.data + offsets[i], offsets[i + 1] - offsets[i])


cdef Spans as_spans(const uint32_t[::1] offsets):
    if offsets is None or offsets.shape[0] == 0:
        return Spans(NULL, NULL)
    return Spans(&offsets[0], &offsets[0] + offsets.shape[0] // 2 * 2)


cdef narrow(const Offsets* offsets):
    cdef Numbers numbers = Numbers(NULL, 0, 0)
    cdef size_t i
    reserve(&numbers, offsets.size)
    for i in range(offsets.size):
        numbers.data[i] = offsets.data[i]
    numbers.size = offsets.size
    return take_buffer(&numbers).cast("i")


cdef str decode_text(const uint8_t* data, size_t size):
    return PyUnicode_DecodeUTF8(<const char*>data, size, "surrogatepass")


cdef class Engine:
    """Fixed settings, which threads can share. Each call has a workspace to itself."""

    cdef Alphabet* alphabet
    cdef Mix mix
    cdef list owned, idle
    cdef object find_spans

    def _configure(
        self, *, types, always, letters, capitals, tables, comma, marks, case_rules, find_spans,
        terms, uint64_t seed, uint64_t epoch, bint tokenized, bint protection, prob, rate,
        edits_per_line,
    ):
        cdef Member* member
        if self.alphabet != NULL or not 0 < len(types) <= MOST_TYPES - len(always):
            raise ValueError("an engine is configured once, with at least one type")
        self.alphabet = new_alphabet(capitals)
        self.alphabet.comma = ord(comma)
        fill_alphabet(self.alphabet, letters, tables)
        add_spelling(self.alphabet, marks, case_rules)
        self.owned, self.find_spans, self.mix.terms = [terms], find_spans, open_table(terms)
        for i, (name, kind, weight, given) in enumerate([*types, *always]):
            member, encoded = &self.mix.members[i], name.encode(errors="replace")
            self.owned += [encoded, given]
            member.type = table.data[KINDS.index(kind)]
            member.type.name = <bytes>encoded
            if i < len(types):
                member.weight = weight
            elif member.type.on_token == NULL:
                member.chance = round(weight * 4294967296)
            else:
                raise ValueError("only line-level types can always apply")
            if member.type.load:
                member.data = allocate(member.type.data.size)
                member.type.load(given, self.alphabet, member.data)
        self.mix.key = scramble(scramble(seed + GOLDEN) + epoch * GOLDEN)
        self.mix.dosed = not (prob is None and rate is None and edits_per_line is None)
        self.mix.prob = round((1 if prob is None else prob) * 4294967296)
        self.mix.rate = max(1, round(rate * 4294967296)) if rate else 0
        self.mix.edits = 0 if rate == 0 else edits_per_line or 1
        self.mix.protection, self.mix.tokenized = protection, tokenized
        self.mix.size, self.mix.always = len(types), len(always)
        prepare_mix(&self.mix)
        self.idle = []

    def _set_styles(self, styles):
        """For fitting: replace the styles of a mix of one rules file, and keep its tables."""
        if self.mix.members[0].type.load != load_rules:
            raise ValueError("the first type is no rules file")
        add_styles(<RuleTables*>self.mix.members[0].data, styles)

    def __dealloc__(self):
        free_alphabet(self.alphabet)
        for i in range(MOST_TYPES):
            free_parts(self.mix.members[i].type.data, self.mix.members[i].data)
            free(self.mix.members[i].data)

    cdef _Workspace take_workspace(self, bint traces=False):
        """Take a pooled workspace. A failed call drops its own, so none holds unfinished lines."""
        cdef _Workspace work
        if self.idle is None:
            raise ValueError("the engine is not configured")
        if self.idle:
            work = self.idle.pop()
        else:
            work = _Workspace.__new__(_Workspace)
            open_job(&work.job, &self.mix)
            work.job.text.alphabet = self.alphabet
        work.job.log, work.job.spans, work.job.stages.traces = NULL, Spans(NULL, NULL), traces
        return work

    cdef int give_back(self, _Workspace work, size_t input_size) except -1:
        if input_size < LARGE_INPUT:
            self.idle.append(work)
        return 0

    def _block(
        self, const uint8_t[::1] source not None, const uint8_t[::1] target, uint64_t first_line,
        dict shape, bint log,
    ):
        """Return the source's output, the target's, the edit log, the counts and the bad rows."""
        cdef Layout layout = shape
        cdef size_t size = source.shape[0], target_size = 0 if target is None else target.shape[0]
        cdef size_t times = layout.clean + layout.copies, joined = layout.joined * target_size
        cdef int fault
        cdef Block block
        if not (0 < size < INPUT_LIMIT and source[size - 1] == b"\n"):
            raise ValueError("a block is whole lines")
        if target_size and target[target_size - 1] != b"\n" or layout.joined and not target_size:
            raise ValueError("a target is whole lines")
        if layout.alignments and layout.fields < max(3, layout.alignments):
            raise ValueError("alignments need their fields")
        cdef _Workspace work = self.take_workspace(log or layout.alignments)
        cdef _Bytes first = new_bytes((size + size // 8 + joined + 256) * times)
        cdef _Bytes second = new_bytes((target_size - joined + 256) * times)
        cdef _Bytes edits = new_bytes(0)
        spans = self.find_spans and self.find_spans(bytes(source), layout.column, True, first_line)
        work.job.spans, work.job.log = as_spans(spans), &edits.buffer if log else NULL
        memset(&work.job.counts, 0, sizeof(Counts))

        memset(&block, 0, sizeof(block))
        block.job, block.layout = &work.job, layout
        block.origin, block.index = &source[0], first_line
        block.source = open_rows(&source[0], size, &work.job.spare)
        if target_size:
            block.target = open_rows(&target[0], target_size, NULL)
        block.writers[0] = Writer(&first.buffer, NULL, NULL, NULL)
        block.writers[1] = Writer(&second.buffer, NULL, NULL, block.target.limit)
        try:
            with nogil:
                fault = noise_block(&block)
        finally:
            free_text(&block.target_text)
            free_links(&block.links)
        if fault:
            raise RowFault(fault, block.index, block.source.fields)
        counts = work.job.counts
        self.give_back(work, size)
        return memoryview(first), memoryview(second), memoryview(edits), counts, block.bad

    cdef int find_value_spans(self, _Workspace work, const Values* values) except -1:
        cdef const char* data = <const char*>values.data
        cdef size_t i
        work.spans.size = 0
        for i in range(values.count):
            if size_of(values, i) > LONGEST_VALUE:
                raise value_error(TOO_LONG)
            value = data[offset_of(values, i):offset_of(values, i + 1)]
            for offset in self.find_spans(value, values.column, False, index_of(values, i)):
                push(&work.spans, place_of(values, i) + <uint32_t>offset)
        if work.spans.size:
            work.job.spans.next = work.spans.data
            work.job.spans.limit = work.job.spans.next + work.spans.size
        return 0

    cdef int run_values(self, _Workspace work, const Values* values) except -1:
        cdef int fault
        if self.find_spans is not None:
            self.find_value_spans(work, values)
        if values.count == 1:  # to get the GIL back can take longer than the work
            fault = noise_values(&work.job, values, &work.noisy)
        else:
            with nogil:
                fault = noise_values(&work.job, values, &work.noisy)
        if fault:
            raise value_error(fault)
        return 0

    def _values(
        self, const uint8_t[::1] data not None, offsets, uint64_t first,
        const uint64_t[::1] indices, uint64_t variant, uint32_t column, bint log,
    ):
        """Noise strings in Arrow's layout. `indices`, by default 0, 1, 2..., count from `first`.

        Return their data, offsets and sets of types, the edit log, and the counts.
        """
        cdef const uint8_t[::1] raw_offsets = memoryview(offsets).cast("B")
        cdef size_t width = memoryview(offsets).itemsize, i
        if width not in (sizeof(int32_t), sizeof(int64_t)) or not raw_offsets.shape[0]:
            raise ValueError("offsets are one or more integers of 32 or 64 bits")
        cdef Values values
        memset(&values, 0, sizeof(values))
        values.data = &data[0] if data.shape[0] else &raw_offsets[0]  # any address but NULL
        values.offsets, values.large, values.variant = &raw_offsets[0], width == 8, variant
        values.count = raw_offsets.shape[0] // width - 1
        for i in range(values.count + 1):
            if not offset_of(&values, i - (i > 0)) <= offset_of(&values, i) <= data.shape[0]:
                raise ValueError("offsets rise, and stay within the data")
        if place_of(&values, values.count) >= INPUT_LIMIT:
            raise ValueError("one call takes less than 1 GiB")
        if indices is not None and indices.shape[0] != values.count:
            raise ValueError("each value has one index")
        values.first_index, values.column = first, column
        values.indices = &indices[0] if indices is not None and values.count else NULL
        cdef _Workspace work = self.take_workspace(log)
        cdef _Bytes edits = new_bytes(0)
        work.job.log = &edits.buffer if log else NULL
        memset(&work.job.counts, 0, sizeof(Counts))
        reserve(&work.noisy.data, place_of(&values, values.count) * 9 // 8)
        self.run_values(work, &values)
        cdef Offsets* offsets_made = &work.noisy.offsets
        result = (
            take_buffer(&work.noisy.data),
            take_buffer(offsets_made).cast("q") if values.large else narrow(offsets_made),
            take_buffer(&work.noisy.types).cast("I"),
            memoryview(edits),
            work.job.counts,
        )
        self.give_back(work, work.noisy.stretch.capacity)
        return result

    cdef int run_strings(
        self, _Workspace work, index, variant, column, const uint64_t* indices=NULL
    ) except -1:
        """Noise the strings that were added. Without `index`, each one's hash is its index."""
        cdef Values values
        values.data, values.offsets, values.large = work.data.data, work.offsets.data, True
        values.count, values.indices, values.from_python = work.offsets.size - 1, indices, True
        values.hashed = index is None
        try:
            values.first_index = 0 if index is None else index
            values.variant, values.column = variant, column
        except OverflowError:
            check_numbers(index, variant, column)
        return self.run_values(work, &values)

    cdef _Workspace run_string(self, text, index, variant, column, bint traces=False):
        cdef _Workspace work = self.take_workspace(traces)
        work.clear_strings()
        work.add_string(text)
        self.run_strings(work, index, variant, column)
        return work

    def __call__(self, text, index=None, variant=0, *, column=0):
        cdef _Workspace work = self.run_string(text, index, variant, column)
        noisy = work.noisy_string(0, text)
        self.give_back(work, work.data.capacity)
        return noisy

    def _split_protected(self, text):
        """Return alternating unprotected and protected parts. Both ends are unprotected."""
        cdef _Workspace work = self.run_string(text, 0, 0, 0)
        cdef const Text* scanned = &work.job.text
        cdef Field span = next_guarded(scanned, 0, scanned.size - 1)
        cdef uint32_t done = 0
        cdef list parts = []
        while span.start < span.stop:
            parts.append(decode_text(scanned.data + done, span.start - done))
            parts.append(decode_text(scanned.data + span.start, span.stop - span.start))
            done = span.stop
            span = next_guarded(scanned, done, scanned.size - 1)
        parts.append(decode_text(scanned.data + done, scanned.size - 1 - done))
        self.give_back(work, work.data.capacity)
        return parts

    def _batch(self, lines, index, const uint64_t[::1] indices, variant, column):
        cdef _Workspace work = self.take_workspace()
        cdef list noisy = []
        cdef size_t done = 0, i
        lines = iter(lines)
        while True:
            work.clear_strings()
            for text in lines:
                work.add_string(text)
                noisy.append(text)
                if len(noisy) - done == CHUNK_STRINGS or work.data.size > CHUNK_BYTES:
                    break
            if len(noisy) == done:
                break
            work.job.spans = Spans(NULL, NULL)
            if indices is None:
                first = (int(index) + done) % 2**64 if done else index
                self.run_strings(work, first, variant, column)
            elif len(noisy) > indices.shape[0]:
                raise ValueError("each value has one index")
            else:
                self.run_strings(work, 0, variant, column, &indices[done])
            for i in range(done, len(noisy)):
                noisy[i] = work.noisy_string(i - done, noisy[i])
            done = len(noisy)
        self.give_back(work, work.data.capacity)
        return noisy

    def _edits(self, text, index, variant, column):
        """Return each edit's set of types, its offset, and the text before and after."""
        cdef _Workspace work = self.run_string(text, index, variant, column, True)
        cdef const Line* line = &work.job.lines[0]
        cdef const Edit* edit
        cdef size_t offset = 0, start = 0, i
        cdef list found = []
        for i in range(line.edits.size):
            edit = &line.edits.data[i]
            offset += count_characters(line.text.data + start, edit.start - start)
            start = edit.start
            before = decode_text(line.text.data + start, edit.stop - start)
            after = decode_text(
                line.inserted.data + edit.inserted_start, edit.inserted_stop - edit.inserted_start
            )
            found.append((edit.types, offset, before, after))
        self.give_back(work, work.data.capacity)
        return found
