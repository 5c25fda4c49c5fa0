"""What every noise type works with: the line, its random numbers, its tokens and its edits."""

from libc.stdint cimport uint8_t, uint32_t, uint64_t
from libc.stdlib cimport qsort

from bits cimport CHECK, GOLDEN, lowest_bit, scramble
from buffer cimport Buffer, append, append_code, extend, release, reserve
from chars cimport (
    FIRST, LAST, LETTER, MARK, Alphabet, Char, Codes, Letter, add_mark, append_loose_marks,
    decode_short, flags_of,
)
from neighbours cimport Index
from text cimport (
    GUARDED, LEADS, LETTERS, STARTS, Text, Walk, bits_from, char_at, free_text, is_guarded, step,
    walk,
)

cdef enum:
    SHORTEST_WORD = 3

cdef struct Edit:
    uint32_t start  # the bytes removed from the text
    uint32_t stop
    uint32_t inserted_start  # the bytes of `Line.inserted` that take their place
    uint32_t inserted_stop
    uint32_t type

cdef struct Line:
    Text text
    const Index* index
    bint tokenized
    uint32_t start  # the field of `text` that gets the noise
    uint32_t stop
    uint64_t random
    uint32_t type  # the one at work
    Buffer edits
    Buffer inserted
    Buffer letters  # from here on, scratch memory
    Buffer places
    Buffer tokens
    Buffer candidates
    Letter[64] few_letters
    uint32_t[64] few_places

cdef struct Token:
    Letter* letters  # those of its unprotected words of three or more letters
    uint32_t size
    uint32_t* places  # room for one number a letter

# Both return whether they changed anything. One that returns False has made no edit.
ctypedef int (*WordType)(Line* line, uint32_t token) except -1 nogil
ctypedef int (*LineType)(Line* line) except -1 nogil


cdef inline void free_line(Line* line) noexcept nogil:
    free_text(&line.text)
    release(&line.edits)
    release(&line.inserted)
    release(&line.letters)
    release(&line.places)
    release(&line.tokens)
    release(&line.candidates)


cdef inline uint64_t draw_bits(Line* line) noexcept nogil:
    line.random += GOLDEN
    return scramble(line.random)


cdef inline uint32_t draw(Line* line, uint32_t bound) noexcept nogil:
    """Return an even choice from 0 to `bound` - 1."""
    CHECK(bound > 0)
    return (draw_bits(line) >> 32) * bound >> 32


cdef inline uint32_t draw_code(Line* line, Codes choices) noexcept nogil:
    return choices.codes[draw(line, choices.size)]


cdef inline size_t count_edits(const Line* line) noexcept nogil:
    return line.edits.size // sizeof(Edit)


cdef inline Edit* edit_at(const Line* line, size_t i) noexcept nogil:
    CHECK(i < count_edits(line))
    return <Edit*>line.edits.data + i


cdef inline int replace(Line* line, uint32_t start, uint32_t stop) except -1 nogil:
    """Add an edit that removes `start` to `stop`, and inserts what was put since the last one."""
    CHECK(start <= stop < line.text.size)
    cdef Edit* edit = <Edit*>extend(&line.edits, sizeof(Edit))
    cdef uint32_t inserted = (edit - 1).inserted_stop if line.edits.size > sizeof(Edit) else 0
    edit[0] = Edit(start, stop, inserted, line.inserted.size, line.type)
    return True


cdef inline int put_code(Line* line, uint32_t code) except -1 nogil:
    return append_code(&line.inserted, code)


cdef inline int put_text(Line* line, uint32_t start, uint32_t stop) except -1 nogil:
    CHECK(start <= stop < line.text.size)
    return append(&line.inserted, line.text.data + start, stop - start)


cdef inline int replace_base(Line* line, const Letter* letter) except -1 nogil:
    """Replace a letter by what was put, keeping the marks that are not part of its code."""
    append_loose_marks(&line.inserted, line.text.data, letter)
    return replace(line, letter.start, letter.stop)


cdef inline int compare_edits(const void* first, const void* second) noexcept nogil:
    cdef const Edit* a = <const Edit*>first
    cdef const Edit* b = <const Edit*>second
    if a.start != b.start:
        return -1 if a.start < b.start else 1
    if a.stop != b.stop:
        return -1 if a.stop < b.stop else 1
    return <int>a.type - <int>b.type


cdef inline void sort_edits(Line* line) noexcept nogil:
    """Order the edits by place. None can be added afterwards."""
    cdef Edit* edits = <Edit*>line.edits.data
    cdef size_t count = count_edits(line), i, j
    cdef Edit edit
    if count > 64:
        qsort(edits, count, sizeof(Edit), compare_edits)
        return
    for i in range(1, count):
        edit, j = edits[i], i
        while j and compare_edits(&edits[j - 1], &edit) > 0:
            edits[j] = edits[j - 1]
            j -= 1
        edits[j] = edit


cdef inline uint32_t next_token(const Line* line, uint32_t token) noexcept nogil:
    """Return where the next token starts, or the end of the field."""
    cdef Walk starts = walk(&line.text, STARTS, token + 1, line.stop)
    cdef uint32_t at = 0
    return at if step(&starts, &at) else line.stop


cdef inline bint read_plain_token(const Text* text, uint32_t start, Token* token) noexcept nogil:
    """Read the usual token: short letters, then perhaps one ASCII sign, and nothing protected."""
    cdef const Alphabet* alphabet = text.alphabet
    cdef const uint8_t* data = text.data
    cdef Letter* letter = token.letters
    cdef uint32_t size = lowest_bit(~bits_from(text, LETTERS, start) | <uint64_t>1 << 63)
    cdef uint32_t at = start + size, all_flags = LETTER, any_code = 0, flags
    cdef uint64_t inside = (<uint64_t>1 << size) - 1
    cdef Char one
    if size == 63 or data[at + (data[at] > 0x20)] > 0x20:
        return False
    if bits_from(text, GUARDED, start) & inside:
        return False
    token.size = 0
    if size < SHORTEST_WORD:
        return True
    # With the places known from the bitmaps, no letter waits for the one before it.
    inside &= ~(bits_from(text, LEADS, start) << 1)
    while inside:
        at = start + lowest_bit(inside)
        inside &= inside - 1
        one = decode_short(data + at)
        flags = alphabet.flags[one.code]
        all_flags, any_code = all_flags & flags, any_code | one.code
        letter[0] = Letter(at, at + one.size, one.code, flags)
        letter += 1
    if letter - token.letters >= SHORTEST_WORD:
        token.size = letter - token.letters
        token.letters[0].flags |= FIRST
        (letter - 1).flags |= LAST
    return all_flags and any_code < 0x800


cdef inline int read_any_token(Line* line, uint32_t at, Token* token) except -1 nogil:
    cdef const Text* text = &line.text
    cdef size_t room = line.stop - at if line.stop - at < 4096 else next_token(line, at) - at
    cdef uint32_t size = 0, word = 0, flags
    cdef Char one
    reserve(&line.letters, room * sizeof(Letter))
    reserve(&line.places, room * sizeof(uint32_t))
    cdef Letter* letters = <Letter*>line.letters.data
    while True:
        one = char_at(text, at)
        flags = flags_of(text.alphabet, one.code)
        if flags & LETTER and not is_guarded(text, at):
            CHECK(size < room)
            letters[size] = Letter(at, at + one.size, one.code, flags)
            size += 1
        elif flags & MARK and size > word:
            add_mark(text.alphabet, &letters[size - 1], one)
        else:
            if size - word < SHORTEST_WORD:
                size = word
            else:
                letters[word].flags |= FIRST
                letters[size - 1].flags |= LAST
                word = size
            if one.code <= 0x20:
                break
        at += one.size
    token[0] = Token(letters, size, <uint32_t*>line.places.data)
    return 0


cdef inline int read_token(Line* line, uint32_t at, Token* token) except -1 nogil:
    """Decode the token that starts at `at`."""
    token.letters, token.places = line.few_letters, line.few_places
    return read_plain_token(&line.text, at, token) or read_any_token(line, at, token)
