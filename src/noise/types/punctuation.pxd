"""The noise types that remove punctuation."""

from libc.stdint cimport uint8_t, uint32_t

from common.chars cimport (
    DIGIT, MARK, SENTENCE_PUNCTUATION, SPACE, TERMINAL, WORD, Char, flags_of,
)
from noise.line cimport Line, put_code, replace
from scan.protect cimport escaped_punctuation, has_text, joins_words
from scan.text cimport (
    PUNCTUATION, Text, Walk, byte_at, char_at, char_before, flags_at, flags_before, is_guarded,
    step, walk,
)


cdef inline uint32_t removable(const Line* line, uint32_t at, uint32_t kind) noexcept nogil:
    """Return the size of the punctuation mark of this kind at `at`, or 0."""
    cdef const Text* text = line.text
    cdef Char one = char_at(text, at)
    cdef uint32_t after
    if is_guarded(text, at):
        return 0
    if not flags_of(text.alphabet, one.code) & kind:
        if one.code != 0x26 or not line.tokenized or kind == TERMINAL:
            return 0
        one.size = escaped_punctuation(text, at)
        # Moses sets a quote apart, so an apostrophe that touches a word belongs to it.
        if has_text(text, at, "&apos;"):
            return 0 if (flags_before(text, at) | flags_at(text, at + 6)) & WORD else 6
        return one.size
    after = flags_at(text, at + one.size)
    if after & MARK:
        return 0
    if after & WORD:
        if flags_before(text, at) & WORD:
            return 0 if joins_words(one.code) else one.size
        if after & DIGIT and one.code in (0x2D, 0x2013):  # a minus sign
            return 0
    return one.size


cdef inline bint is_blank(const Text* text, Char one) noexcept nogil:
    return one.code <= 0x20 or flags_of(text.alphabet, one.code) & SPACE


cdef inline bint is_free_space(const Text* text, uint32_t at) noexcept nogil:
    return flags_at(text, at) & SPACE and not is_guarded(text, at)


cdef inline bint is_wordlike(const Text* text, uint32_t at, uint32_t code) noexcept nogil:
    """Words, 50% and placeholders need a space between them; tags do not."""
    if flags_of(text.alphabet, code) & WORD or code == 0x25:
        return True
    return is_guarded(text, at) and code not in (0x3C, 0x3E)


cdef inline int remove_run(
    Line* line, uint32_t start, uint32_t stop, uint32_t done
) except -1 nogil:
    """Remove adjacent marks, touching nothing before `done`. Return where the edit ends."""
    cdef const Text* text = line.text
    cdef Char left = char_before(text, start), right = char_at(text, stop)
    cdef bint take_left, take_right
    if is_blank(text, left) and is_blank(text, right):
        take_left = start > done and is_free_space(text, start - left.size)
        take_right = is_free_space(text, stop)
        # Of a plain and a no-break space, the plain one stays, so that tokens stay apart.
        if take_right and (not take_left or left.code == 0x20 and right.code != 0x20):
            stop += right.size
        elif take_left:
            start -= left.size
    elif not is_blank(text, right) and not is_blank(text, left):
        if is_wordlike(text, start - 1, left.code) and is_wordlike(text, stop, right.code):
            put_code(line, 0x20)
    replace(line, start, stop)
    return stop


cdef inline bint ends_word(const Text* text, uint32_t at, uint32_t kind) noexcept nogil:
    """The usual case, which needs none of the rules above: a lone ASCII mark after a word."""
    cdef uint8_t byte = byte_at(text, at)
    return (
        byte_at(text, at + 1) <= 0x20
        and text.alphabet.flags[byte] & kind
        and flags_before(text, at) & WORD
        and not is_guarded(text, at)
    )


cdef inline int remove_marks(Line* line, uint32_t start, uint32_t kind) except -1 nogil:
    cdef Walk marks = walk(line.text, PUNCTUATION, start, line.stop)
    cdef size_t edits = line.edits.size
    cdef uint32_t at = 0, done = line.start, stop, size
    while step(&marks, &at):
        if at < done:
            continue
        if ends_word(line.text, at, kind):
            replace(line, at, at + 1)
            done = at + 1
            continue
        stop = at
        size = removable(line, at, kind)
        while size:
            stop += size
            size = removable(line, stop, kind)
        if stop > at:
            done = remove_run(line, at, stop, done)
    return line.edits.size > edits


cdef inline uint32_t skip_marks(const Line* line, uint32_t at) noexcept nogil:
    """Skip spaces and punctuation."""
    cdef Char one
    cdef uint32_t size = 1
    while size and at < line.stop:
        one = char_at(line.text, at)
        if is_blank(line.text, one):
            size = one.size
        else:
            size = removable(line, at, SENTENCE_PUNCTUATION)
        at += size
    return at


cdef inline int remove_punctuation(Line* line) except -1 nogil:
    if skip_marks(line, line.start) == line.stop:
        return False  # nothing would be left
    return remove_marks(line, line.start, SENTENCE_PUNCTUATION)


cdef inline int remove_final_punctuation(Line* line) except -1 nogil:
    """Drop the terminal marks after the last word. Closing quotes and brackets stay."""
    cdef const Text* text = line.text
    cdef uint32_t tail = line.stop
    cdef Char one
    while tail > line.start:
        one = char_before(text, tail)
        if line.tokenized and tail >= 6 and escaped_punctuation(text, tail - 6) == 6:
            tail -= 6
        elif line.tokenized and tail >= 5 and escaped_punctuation(text, tail - 5) == 5:
            tail -= 5
        elif is_blank(text, one) or removable(line, tail - one.size, SENTENCE_PUNCTUATION):
            tail -= one.size
        else:
            return remove_marks(line, tail, TERMINAL)
    return False
