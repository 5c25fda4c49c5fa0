"""What a noise type is, and the contract that it keeps. A checked build enforces rules 1 to 6.

A word-level type gets the start of one token, and a line-level type the whole field, from
`line.start` to `line.stop`. It calls `put_code` or `put_text` for the new text, and then
`replace` for the bytes that go.

1. It returns True if it made an edit, and else False. A word-level type may instead return one of
   WAITS numbers from WAIT on, without an edit, to be called again once the memory that it
   prefetched has arrived.
2. Its edits lie in the field, and those of a word-level type in its token and the gap after it.
   They do not overlap, and come in order unless the type is `unordered`.
3. An edit removes whole characters and inserts UTF-8, and the two differ.
4. It neither removes nor inserts a control character, so the lines and columns stay.
5. It removes no protected byte, and inserts nothing between two. Moses's escaped punctuation,
   whose & is left free, may go whole, and factors may go with the mark that has them.
6. A field that had text keeps some.
7. Randomness comes from `draw` alone, and the arithmetic is in integers.
8. `line.data` is the type's own, shared by all threads, and never changes. `line.scratch` is its
   own for this line. That starts as zeros, and then holds what the type left for an earlier line.
   `line.kept` is its own for this thread, and starts as zeros. Neither may affect the edits.
9. A line-level type that has made an edit may set `line.later`. Once all edits are in the text,
   its `on_later` gets the line, with the same rules, for as long as `line.later` is not 0.
"""

from libc.stdint cimport uint8_t, uint32_t
from libc.string cimport memcmp, memset

from common.chars cimport Alphabet
from noise.line cimport Edit, Line, next_token
from scan.code cimport is_factor
from scan.spans cimport token_end
from scan.text cimport Text, is_guarded, is_utf8
from scan.web cimport escaped_punctuation

cdef enum:
    WAIT = 2
    WAITS = 3

ctypedef int (*WordLevel)(Line* line, uint32_t token) except -1 nogil
ctypedef int (*LineLevel)(Line* line) except -1 nogil
# Fills `data` from a Python object, which lives as long and so may be pointed into.
ctypedef int (*Load)(object given, const Alphabet* alphabet, void* data) except -1
ctypedef void (*Free)(void* memory) noexcept nogil

cdef struct Memory:  # the core allocates it as zeros, and frees it
    size_t size
    Free free_parts  # or NULL

cdef struct Type:
    const char* name
    WordLevel on_token  # one of these two is NULL
    LineLevel on_line
    LineLevel on_later  # or NULL
    bint unordered
    bint unlisted  # whether users name it by its data, such as a file, and not by `name`
    Load load  # or NULL
    Memory data
    Memory scratch
    Memory kept


cdef inline Type word_level(const char* name, WordLevel function) noexcept:
    cdef Type type
    memset(&type, 0, sizeof(type))
    type.name, type.on_token = name, function
    return type


cdef inline Type line_level(const char* name, LineLevel function) noexcept:
    cdef Type type = word_level(name, NULL)
    type.on_line = function
    return type


cdef inline void free_parts(Memory kind, void* memory) noexcept nogil:
    if memory and kind.free_parts:
        kind.free_parts(memory)


cdef inline bint has_control(const uint8_t* data, size_t size) noexcept nogil:
    cdef size_t i
    for i in range(size):
        if data[i] < 0x20:
            return True
    return False


cdef inline size_t count_visible(const uint8_t* data, size_t size, size_t most) noexcept nogil:
    """Stopping at `most` keeps the check of a long line's many edits linear."""
    cdef size_t count = 0, i = 0
    while i < size and count < most:
        count += data[i] > 0x20
        i += 1
    return count


cdef inline bint touches_protected(const Line* line, const Edit* edit) noexcept nogil:
    cdef const Text* text = line.text
    cdef uint32_t at = edit.start
    if edit.start == edit.stop:
        return at > line.start and is_guarded(text, at - 1) and is_guarded(text, at)
    while at < edit.stop and not is_guarded(text, at):
        at += max(1u, line.tokenized * escaped_punctuation(text, at))
        if at < edit.stop and line.tokenized and is_factor(text, at):
            at = token_end(text, at)
    return at != edit.stop


cdef inline int broken_rule(const Type* type, const Line* line, size_t first) noexcept nogil:
    """Return a rule that the edits from number `first` on break, or 0."""
    cdef const uint8_t* data = line.text.data
    cdef const uint8_t* new
    cdef const Edit* edit
    cdef uint32_t done = line.token if type.on_token else line.start, old_size, new_size
    cdef uint32_t stop = next_token(line, line.token) if type.on_token else line.stop
    cdef size_t removed = 0, inserted = 0, i
    for i in range(first, line.edits.size):
        edit = line.edits.data + i
        if not done <= edit.start <= edit.stop <= stop:
            return 2
        done, new = edit.stop, line.inserted.data + edit.inserted_start
        old_size, new_size = edit.stop - edit.start, edit.inserted_stop - edit.inserted_start
        if data[edit.start] & 0xC0 == 0x80 or data[edit.stop] & 0xC0 == 0x80:
            return 3
        if old_size == new_size and not memcmp(data + edit.start, new, new_size):
            return 3
        if not is_utf8(new, new_size):
            return 3
        if has_control(data + edit.start, old_size) or has_control(new, new_size):
            return 4
        if touches_protected(line, edit):
            return 5
        removed += count_visible(data + edit.start, old_size, old_size)
        inserted += count_visible(new, new_size, 1)
    if removed and not inserted:
        return 6 * (
            removed == count_visible(data + line.start, line.stop - line.start, removed + 1)
        )
    return 0


cdef inline int enforce_contract(
    const Type* type, const Line* line, size_t first, int result
) except -1 nogil:
    cdef int rule = 1
    cdef int highest = WAIT + WAITS - 1 if type.on_token else 1
    if (result == 1) == (line.edits.size > first) and result <= highest:
        rule = broken_rule(type, line, first) if result == 1 else 0
    if rule:
        with gil:
            raise AssertionError(f"{type.name.decode()} broke rule {rule} of the types' contract")
    return 0
