"""What every noise type works with: the line, its random numbers, its tokens and its edits."""

from libc.stdint cimport uint8_t, uint32_t, uint64_t
from libc.stdlib cimport qsort
from libc.string cimport memcmp

from common.bits cimport CHECK, GOLDEN, lowest_bit, scramble
from common.memory cimport (
    LINE_BYTES, PHRASE_BYTES, WORD_BYTES, Buffer, Numbers, append_code, copy_roughly, push, release,
    reserve,
)
from common.chars cimport (
    FIRST, INVISIBLE, LAST, LETTER, MARK, UNSPACED, Char, Codes, Letter, add_mark,
    append_loose_marks, flags_of,
)
from common.keys cimport is_keyed_at
from scan.plain_word cimport SHORTEST_WORD
from scan.text cimport STARTS, Field, Text, Walk, char_at, has_bit, is_guarded, step, walk

cdef enum:
    MOST_TYPES = 32  # a set of types is the bits of a uint32_t
    BATCH = 64  # lines; a set of them is the bits of a uint64_t

cdef struct Edit:
    uint32_t start  # the bytes removed from the text
    uint32_t stop
    uint32_t inserted_start  # the bytes of `Line.inserted` that take their place
    uint32_t inserted_stop
    uint32_t types  # the set of types that made the edit; empty for a repair of alignments

cdef struct Edits:
    Edit* data
    size_t size
    size_t capacity

cdef struct Letters:
    Letter* data
    size_t size
    size_t capacity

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
    Numbers order
    uint32_t tried[MOST_TYPES]

cdef struct Origin:  # the clean field, from which a line may move on; see stages.pxd
    const Text* text
    uint32_t start
    uint32_t stop
    Edits edits  # from that text to the present one, whose bytes they insert

cdef struct Line:  # the most used fields come first, to touch few cache lines
    const Text* text
    uint32_t start  # the field of `text` that gets the noise
    uint32_t stop
    uint64_t random
    uint32_t type  # the running type,
    uint32_t token  # where its token starts,
    const void* data  # and its own memory; see types/contract.pxd
    void* scratch
    void* kept
    uint8_t* all_scratch
    Numbers* found  # for a line-level type to list places in; all lines share it
    Edits edits
    Buffer inserted
    uint32_t claimed  # the bytes of `inserted` that belong to an edit
    uint32_t changed_by  # the types that have made an edit
    uint32_t later  # what `later_type` has left to do
    uint8_t later_type
    uint8_t tokenized
    uint32_t wanted  # the edits still to make under a dose
    uint32_t types
    bint last_draw
    Deck deck
    Letters letters  # these two hold the latest Token
    Numbers places
    Origin origin


cdef inline void free_line(Line* line) noexcept nogil:
    release(&line.edits)
    release(&line.inserted)
    release(&line.deck.order)
    release(&line.letters)
    release(&line.places)
    release(&line.origin.edits)


cdef inline uint32_t pop_line(uint64_t* lines) noexcept nogil:
    """Remove the lowest line from a bit set of lines, and return its number."""
    cdef uint32_t number = lowest_bit(lines[0])
    lines[0] &= lines[0] - 1
    return number


cdef inline uint64_t draw_bits(Line* line) noexcept nogil:
    line.random += GOLDEN
    return scramble(line.random)


cdef inline uint32_t draw(Line* line, uint32_t bound) noexcept nogil:
    """Return a uniform random integer from 0 to `bound` - 1."""
    CHECK(bound > 0)
    return ((draw_bits(line) >> 32) * bound) >> 32


cdef inline uint32_t draw_code(Line* line, Codes choices) noexcept nogil:
    return choices.codes[draw(line, choices.size)]


cdef inline int replace(Line* line, uint32_t start, uint32_t stop) except -1 nogil:
    """Add an edit that removes `start` to `stop`, and inserts what was put since the last one."""
    CHECK(start <= stop < line.text.size)
    push(&line.edits, Edit(start, stop, line.claimed, line.inserted.size, 1u << line.type))
    line.claimed = line.inserted.size
    return True


cdef inline int replace_if_other(Line* line, Field old) except -1 nogil:
    """Replace `old` by the pending `put_*` text, unless the two are equal."""
    cdef size_t size = line.inserted.size - line.claimed
    cdef const uint8_t* new = line.inserted.data + line.claimed
    cdef const uint8_t* text = line.text.data + old.start
    if (size != old.stop - old.start) | (new[0] != text[0]) or memcmp(new, text, size):
        return replace(line, old.start, old.stop)
    line.inserted.size = line.claimed
    return False


cdef inline int put_code(Line* line, uint32_t code) except -1 nogil:
    return append_code(&line.inserted, code)


cdef inline int put_bytes(Line* line, const uint8_t* data, size_t size) except -1 nogil:
    """Append to the pending replacement text. SLACK bytes after `data` must be readable."""
    reserve(&line.inserted, size)
    copy_roughly(line.inserted.data + line.inserted.size, data, size, WORD_BYTES)
    line.inserted.size += size
    return 0


cdef inline int put_text(Line* line, uint32_t start, uint32_t stop) except -1 nogil:
    CHECK(start <= stop < line.text.size)
    return put_bytes(line, line.text.data + start, stop - start)


cdef inline int replace_base(Line* line, const Letter* letter) except -1 nogil:
    """Replace a letter by the pending text, keeping the marks not composed into its code."""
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
    cdef size_t count = line.edits.size - first, i, j
    if count < 2:
        return
    cdef Edit* edits = line.edits.data + first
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


cdef inline int splice(
    Buffer* out, const Line* line, const uint8_t** source, size_t room
) except -1 nogil:
    """Append the text from `source` to the end of the last edit, and move `source` there.

    `room` is the number of source bytes to reserve space for, which may go past the last edit.
    """
    reserve(out, room + line.inserted.size)
    # A store of bytes may alias any field, so the loop works on local copies.
    cdef const Edit* edit = line.edits.data
    cdef const Edit* last = edit + line.edits.size if edit else NULL
    cdef const uint8_t* data = line.text.data
    cdef const uint8_t* inserted = line.inserted.data
    cdef const uint8_t* done = source[0]
    cdef uint8_t* to = out.data + out.size
    cdef bint has_few = line.edits.size <= 2
    cdef size_t size
    while edit != last:
        CHECK(done <= data + edit.start and data + edit.stop <= source[0] + room)
        size = data + edit.start - done
        if has_few:
            copy_roughly(to, done, size, LINE_BYTES)
        else:
            copy_roughly(to, done, size, PHRASE_BYTES)
        to += size
        size = edit.inserted_stop - edit.inserted_start
        copy_roughly(to, inserted + edit.inserted_start, size, WORD_BYTES // 2)
        to += size
        done = data + edit.stop
        edit += 1
    source[0], out.size = done, to - out.data
    return 0


cdef inline uint32_t next_token(const Line* line, uint32_t token) noexcept nogil:
    """Return where the next token starts, or the end of the field."""
    cdef Walk starts = walk(line.text, STARTS, token + 1, line.stop)
    cdef uint32_t at = 0
    return at if step(&starts, &at) else line.stop


cdef inline int read_token(Line* line, uint32_t at, Token* token, bint by_keys) except -1 nogil:
    """Decode the token that starts at `at`. `by_keys` keeps short Korean and Indic words too."""
    cdef const Text* text = line.text
    cdef size_t room = line.stop - at if line.stop - at < 4096 else next_token(line, at) - at
    cdef uint32_t size = 0, word = 0, first = at, flags
    cdef Char one
    line.letters.size = line.places.size = 0
    reserve(&line.letters, room)
    reserve(&line.places, room)
    cdef Letter* letters = line.letters.data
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
            if size == word or (
                size - word < SHORTEST_WORD - (letters[word].flags & UNSPACED != 0)
                and not (by_keys and is_keyed_at(text.data + letters[word].start))
            ):
                size = word
            else:
                letters[word].flags |= FIRST
                letters[size - 1].flags |= LAST
                word = size
            if one.code <= 0x20:
                break
        at += one.size
    token[0] = Token(letters, size, line.places.data)
    return 0
