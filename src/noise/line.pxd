"""What every noise type works with: the line, its random numbers, its tokens and its edits."""

from libc.stdint cimport uint8_t, uint32_t, uint64_t
from libc.stdlib cimport qsort

from common.bits cimport CHECK, GOLDEN, scramble
from common.memory cimport Buffer, append, append_code, extend, release, reserve
from common.chars cimport (
    FIRST, INVISIBLE, LAST, LETTER, MARK, UNSPACED, Char, Codes, Letter, add_mark,
    append_loose_marks, flags_of,
)
from scan.plain_word cimport SHORTEST_WORD
from scan.text cimport STARTS, Text, Walk, char_at, free_text, has_bit, is_guarded, step, walk

cdef struct Edit:
    uint32_t start  # the bytes removed from the text
    uint32_t stop
    uint32_t inserted_start  # the bytes of `Line.inserted` that take their place
    uint32_t inserted_stop
    uint32_t types  # the set of those that made it, or none for a repair of alignments

cdef struct Token:
    Letter* letters  # those of its unprotected words of three or more letters
    uint32_t size
    uint32_t* places  # room for one number a letter

cdef struct Deck:  # a line's tokens, shuffled only as far as they are looked at; see deck.pxd
    uint32_t first
    uint32_t size
    uint32_t draws
    bint dealt
    uint32_t shuffled
    Buffer order
    uint32_t[32] tried  # by type

cdef struct Stages:  # see stages.pxd
    const Text* clean  # NULL unless the line has moved on to an edited text
    uint32_t start
    uint32_t stop
    Buffer edits  # from the clean text to the present one, whose bytes they insert
    Buffer joined
    Buffer present
    Buffer next
    Text[2] texts

cdef struct Line:
    const Text* text
    uint32_t start  # the field of `text` that gets the noise
    uint32_t stop
    uint64_t random
    uint32_t type  # the one at work,
    uint32_t token  # where its token starts,
    const void* data  # and its own memory; see types/contract.pxd
    void* scratch
    Buffer* kept
    uint8_t* all_scratch
    Buffer* all_kept
    Line* next  # in its queue
    Buffer edits
    Buffer inserted
    uint32_t claimed  # the bytes of `inserted` that belong to an edit
    bint tokenized
    uint32_t wanted  # what is left of a dose
    uint32_t types
    bint last_draw
    Deck deck
    Buffer letters  # these two hold the latest Token
    Buffer places
    Stages stages


cdef inline void free_line(Line* line) noexcept nogil:
    release(&line.edits)
    release(&line.inserted)
    release(&line.deck.order)
    release(&line.letters)
    release(&line.places)
    release(&line.stages.edits)
    release(&line.stages.joined)
    release(&line.stages.present)
    release(&line.stages.next)
    free_text(&line.stages.texts[0])
    free_text(&line.stages.texts[1])


cdef inline uint64_t draw_bits(Line* line) noexcept nogil:
    line.random += GOLDEN
    return scramble(line.random)


cdef inline uint32_t draw(Line* line, uint32_t bound) noexcept nogil:
    """Return an even choice from 0 to `bound` - 1."""
    CHECK(bound > 0)
    return ((draw_bits(line) >> 32) * bound) >> 32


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
    edit[0] = Edit(start, stop, line.claimed, line.inserted.size, 1u << line.type)
    line.claimed = line.inserted.size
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
    return (a.types > b.types) - (a.types < b.types)


cdef inline void sort_edits(Line* line, size_t first) noexcept nogil:
    """Order by place the edits from number `first` on."""
    cdef size_t count = count_edits(line) - first, i, j
    if count < 2:
        return
    cdef Edit* edits = edit_at(line, first)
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
    cdef Walk starts = walk(line.text, STARTS, token + 1, line.stop)
    cdef uint32_t at = 0
    return at if step(&starts, &at) else line.stop


cdef inline int read_token(Line* line, uint32_t at, Token* token) except -1 nogil:
    """Decode the token that starts at `at`."""
    cdef const Text* text = line.text
    cdef size_t room = line.stop - at if line.stop - at < 4096 else next_token(line, at) - at
    cdef uint32_t size = 0, word = 0, first = at, flags
    cdef Char one
    reserve(&line.letters, room * sizeof(Letter))
    reserve(&line.places, room * sizeof(uint32_t))
    cdef Letter* letters = <Letter*>line.letters.data
    while True:
        one = char_at(text, at)
        flags = flags_of(text.alphabet, one.code)
        if flags & UNSPACED and at > first and has_bit(text, STARTS, at):  # see unspaced.pxd
            flags = one.code = 0
        if flags & LETTER and not is_guarded(text, at):
            CHECK(size < room)
            letters[size] = Letter(at, at + one.size, one.code, flags)
            size += 1
        elif flags & MARK and size > word and letters[size - 1].stop == at:
            add_mark(text.alphabet, &letters[size - 1], one)
        elif not flags & INVISIBLE or is_guarded(text, at):
            if size == word or size - word < SHORTEST_WORD - (letters[word].flags & UNSPACED != 0):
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
