"""Translation edit rate for blocks of UTF-8 segments, with sacreBLEU's edit counts."""

from cpython.bytes cimport PyBytes_AsString, PyBytes_FromStringAndSize
from cpython.exc cimport PyErr_CheckSignals
from libc.stdint cimport int32_t, int64_t, uint8_t
from libc.stdlib cimport calloc, free
from libc.string cimport memchr, memcpy

from common.bits cimport CHECK
from ter.base cimport MAX_WORDS
from ter.grid cimport Grid, free_grid, reserve_grid
from ter.shifts cimport Edits, Search, count_edits, free_search, reserve_search
from ter.words cimport (
    FINE,
    NO_MEMORY,
    TOO_LONG,
    Options,
    Segment,
    Vocabulary,
    free_segment,
    free_vocabulary,
    number_words,
    reserve_vocabulary,
    tokenize,
)


cdef enum:
    # Segments that may hold line breaks use two bytes that UTF-8 never has.
    END_BYTE = 0xFF
    ABSENT_BYTE = 0xFE
    RATE_UNIT = 1000000000
    # Long segments can be slow, so Ctrl-C is checked for after this many of their words.
    LONG_SEGMENT = 64
    WORDS_BETWEEN_SIGNALS = 20000

WORD_LIMIT = MAX_WORDS
END = bytes([END_BYTE])
ABSENT = bytes([ABSENT_BYTE])
RATE_SCALE = RATE_UNIT

# No vector path is chosen here. While the path stays 0, `count_bits` compiles to branch-free
# code, which makes the grid faster.


class SegmentError(Exception):
    """Arguments: the part, the segment in it (from 0), and whether it is too long or not UTF-8."""


cdef struct Record:
    Edits edits
    int32_t ref_words  # in all references together
    int32_t references

cdef struct Cursor:
    const uint8_t* at
    const uint8_t* stop


cdef class _Scorer:
    """The arrays that the segments of one block share."""

    cdef Options options
    cdef bint breakdown
    cdef uint8_t end
    cdef Cursor* cursors
    cdef Py_ssize_t parts
    cdef Py_ssize_t part  # the one being read
    cdef Segment hypothesis
    cdef Segment reference
    cdef Vocabulary vocabulary
    cdef Grid grid
    cdef Search search

    def __dealloc__(self):
        free(self.cursors)
        free_segment(&self.hypothesis)
        free_segment(&self.reference)
        free_vocabulary(&self.vocabulary)
        free_grid(&self.grid)
        free_search(&self.search)


cdef int _read(_Scorer scorer, Py_ssize_t part, Segment* segment) except -1 nogil:
    """Tokenise the next segment of a part and return an Outcome. An absent one has -1 words."""
    cdef Cursor* cursor = scorer.cursors + part
    cdef const uint8_t* line = cursor.at
    cdef const uint8_t* end = <const uint8_t*>memchr(line, scorer.end, cursor.stop - line)
    if end == NULL:
        raise ValueError("a part has too few segments")
    cursor.at = end + 1
    scorer.part = part
    if part and scorer.end == END_BYTE and line[0] == ABSENT_BYTE:
        segment.words = -1
        return FINE
    return tokenize(segment, line, end - line, cursor.stop - line, &scorer.options, part > 0)


cdef int _score_next(_Scorer scorer, Record* record) except -1 nogil:
    """Score a hypothesis against the first of its closest references; return an Outcome."""
    cdef Grid* grid = &scorer.grid
    cdef Py_ssize_t part, shared
    cdef Edits edits
    cdef int outcome = _read(scorer, 0, &scorer.hypothesis)
    if outcome != FINE:
        return outcome
    record[0] = Record(Edits(0, 0, 0, 0, 0), 0, 0)
    for part in range(1, scorer.parts):
        outcome = _read(scorer, part, &scorer.reference)
        if outcome != FINE:
            return outcome
        if scorer.reference.words < 0:
            continue
        grid.n, grid.m = scorer.hypothesis.words, scorer.reference.words
        if not (
            reserve_vocabulary(&scorer.vocabulary, grid.m)
            and reserve_grid(grid, max(grid.n, grid.m))
            and reserve_search(&scorer.search, max(grid.n, grid.m))
        ):
            return NO_MEMORY
        shared = number_words(
            &scorer.vocabulary, &scorer.hypothesis, &scorer.reference, grid.hyp, grid.ref
        )
        edits = count_edits(&scorer.search, grid, shared, scorer.breakdown)
        if not record.references or edits.total < record.edits.total:
            record.edits = edits
        record.ref_words += <int32_t>grid.m
        record.references += 1
    return FINE


cdef Options _options(options) except *:
    return Options(
        options.normalized, options.no_punct, options.asian_support, options.case_sensitive
    )


cdef int _raise_for(int outcome, Py_ssize_t part, Py_ssize_t line) except -1:
    if outcome == NO_MEMORY:
        raise MemoryError
    if outcome != FINE:
        raise SegmentError(part, line, outcome == TOO_LONG)
    return 0


def score(parts, Py_ssize_t lines, options, bint breakdown, bytes end):
    """Score the hypotheses in the first part against the references in the others.

    Each of the `lines` segments of a part ends in `end`: a line feed, or END. With END, a
    reference may be ABSENT. Returns seven native 32-bit integers a segment: edits, insertions,
    deletions, substitutions, shifts, words in all references, references.
    """
    cdef _Scorer scorer = _Scorer()
    cdef const uint8_t[::1] view
    cdef Py_ssize_t part, line = 0, slow_words = 0
    cdef int outcome = FINE
    cdef Record record
    records = PyBytes_FromStringAndSize(NULL, lines * sizeof(Record))
    cdef char* out = PyBytes_AsString(records)
    if not lines:
        return records
    scorer.options = _options(options)
    scorer.breakdown = breakdown
    scorer.end = ord(end)
    scorer.parts = len(parts)
    scorer.cursors = <Cursor*>calloc(scorer.parts, sizeof(Cursor))
    if scorer.cursors == NULL:
        raise MemoryError
    held = [memoryview(data) for data in parts]
    for part in range(scorer.parts):
        view = held[part]
        scorer.cursors[part] = Cursor(&view[0], &view[0] + view.shape[0])
    with nogil:
        for line in range(lines):
            outcome = _score_next(scorer, &record)
            if outcome != FINE:
                break
            memcpy(out + line * sizeof(Record), &record, sizeof(Record))
            if max(scorer.hypothesis.words, record.ref_words) > LONG_SEGMENT:
                slow_words += scorer.hypothesis.words + record.ref_words
                if slow_words > WORDS_BETWEEN_SIGNALS:
                    slow_words = 0
                    with gil:
                        PyErr_CheckSignals()
    _raise_for(outcome, scorer.part, line)
    return records


def words(bytes text, options, bint is_reference):
    """The words that a segment is scored by."""
    cdef _Scorer scorer = _Scorer()
    cdef Segment* segment = &scorer.hypothesis
    cdef Options settings = _options(options)
    _raise_for(tokenize(segment, text, len(text), len(text), &settings, is_reference), 0, 0)
    return [
        segment.text[segment.edges[2 * k]:segment.edges[2 * k + 1]] for k in range(segment.words)
    ]


cdef inline Record _record(const uint8_t[::1] records, Py_ssize_t index) noexcept nogil:
    cdef Record record
    CHECK(0 <= index < records.shape[0] // <Py_ssize_t>sizeof(Record))
    memcpy(&record, &records[index * sizeof(Record)], sizeof(Record))
    return record


cdef inline int64_t _divide(int64_t top, int64_t bottom) noexcept nogil:
    """Rounds half to even, as Python's formatting does."""
    cdef int64_t whole = top // bottom
    return whole + (2 * (top % bottom) + (whole & 1) > bottom)


cdef inline int64_t _rate(Record record, int64_t unit) noexcept nogil:
    """Edits per reference word. Any edit against an empty reference counts as one per word."""
    if not record.ref_words:
        return unit if record.edits.total else 0
    return _divide(unit * record.edits.total * record.references, record.ref_words)


def add_up(const uint8_t[::1] records):
    """The sums of the first six fields of `score`, then that of the rates times RATE_SCALE."""
    cdef int64_t edits = 0, insertions = 0, deletions = 0, substitutions = 0, shifts = 0
    cdef int64_t ref_words = 0, rates = 0
    cdef Py_ssize_t index
    cdef Record record
    with nogil:
        for index in range(records.shape[0] // <Py_ssize_t>sizeof(Record)):
            record = _record(records, index)
            edits += record.edits.total
            insertions += record.edits.insertions
            deletions += record.edits.deletions
            substitutions += record.edits.substitutions
            shifts += record.edits.shifts
            ref_words += record.ref_words
            rates += _rate(record, RATE_UNIT)
    return edits, insertions, deletions, substitutions, shifts, ref_words, rates


cdef inline Py_ssize_t _put_number(uint8_t[::1] out, Py_ssize_t at, int64_t value) noexcept nogil:
    """Write a count of ten-thousandths, without trailing zeros; return where it ends."""
    cdef int64_t whole = value // 10000, rest = whole // 10
    cdef Py_ssize_t k, stop = at + 1
    while rest:
        rest //= 10
        stop += 1
    for k in range(stop - 1, at - 1, -1):
        out[k] = <uint8_t>(c"0" + whole % 10)
        whole //= 10
    rest = value % 10000
    if rest:
        out[stop] = c"."
        stop += 1
    while rest:
        out[stop] = <uint8_t>(c"0" + rest // 1000)
        stop += 1
        rest = rest % 1000 * 10
    return stop


def format_rows(const uint8_t[::1] records, bytes template):
    """One copy of `template` a segment. Its bytes 0 to 6 stand for the edits, the reference
    length, the score, and the insertions, deletions, substitutions and shifts.
    """
    cdef const uint8_t[::1] pattern = template
    cdef Py_ssize_t count = records.shape[0] // sizeof(Record), index, k, at = 0
    cdef int64_t values[7]
    cdef Record record
    rows = bytearray(count * sum([20 if byte < 7 else 1 for byte in template]))
    cdef uint8_t[::1] out = rows
    with nogil:
        for index in range(count):
            record = _record(records, index)
            values[0] = <int64_t>10000 * record.edits.total
            values[1] = _divide(<int64_t>10000 * record.ref_words, max(record.references, 1))
            values[2] = _rate(record, 100 * 10000)
            values[3] = <int64_t>10000 * record.edits.insertions
            values[4] = <int64_t>10000 * record.edits.deletions
            values[5] = <int64_t>10000 * record.edits.substitutions
            values[6] = <int64_t>10000 * record.edits.shifts
            for k in range(pattern.shape[0]):
                if pattern[k] < 7:
                    at = _put_number(out, at, values[pattern[k]])
                else:
                    out[at] = pattern[k]
                    at += 1
    return bytes(memoryview(rows)[:at])
