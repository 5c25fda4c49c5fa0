"""The noise types that remove punctuation."""

from libc.stdint cimport uint8_t, uint32_t

from common.chars cimport (
    DIGIT, INVISIBLE, LETTER, LONGEST_PATTERN, MARK, SENTENCE_PUNCTUATION, SPACE, SPELT, TERMINAL,
    UNSPACED, WORD, Alphabet, Char, flags_of,
)
from noise.line cimport Line, put_code, replace
from noise.types.contract cimport Type, line_level
from scan.code cimport has_factors, is_factor
from scan.spans cimport has_text, joins_words, token_end
from scan.spelling cimport is_spelt
from scan.text cimport (
    PUNCTUATION, Text, byte_at, byte_before, char_at, char_before, flags_at, flags_before,
    is_guarded, list_set_bits, skip_invisible,
)
from scan.web cimport escaped_punctuation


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
    if after & MARK or is_spelt(text, at):
        return 0
    if after & WORD:
        if flags_before(text, at) & WORD:
            return 0 if joins_words(one.code) else one.size
        if after & DIGIT and one.code in (0x2D, 0x2013):  # a minus sign
            return 0
    return one.size


cdef inline bint is_between_letters(const Text* text, uint32_t start, uint32_t stop) noexcept nogil:
    """Whether unprotected letters are on both sides. 2020'de or @name's must not be joined."""
    if not (flags_before(text, start) & (LETTER | MARK) and flags_at(text, stop) & LETTER):
        return False
    return not is_guarded(text, start - 1) and not is_guarded(text, stop)


cdef inline bint is_blank(const Text* text, Char one) noexcept nogil:
    return one.code <= 0x20 or flags_of(text.alphabet, one.code) & SPACE


cdef inline bint is_free_space(const Text* text, uint32_t at) noexcept nogil:
    return flags_at(text, at) & SPACE and not is_guarded(text, at)


cdef inline bint is_wordlike(const Text* text, uint32_t at, uint32_t code) noexcept nogil:
    """Words, 50% and placeholders need a space between them; tags do not."""
    if flags_of(text.alphabet, code) & WORD or code == 0x25:
        return True
    if code in (0x5B, 0x5D):  # nor does a link's text
        return False
    return is_guarded(text, at) and code not in (0x3C, 0x3E)


cdef inline bint needs_space(const Line* line, uint32_t start, uint32_t stop) noexcept nogil:
    """Whether the text on both sides of some marks would run together without them."""
    cdef const Text* text = line.text
    if flags_at(text, start) & INVISIBLE and stop == start + char_at(text, start).size:
        return False  # it stood inside a word
    while flags_before(text, start) & INVISIBLE:
        start -= char_before(text, start).size
    stop = skip_invisible(text, stop)
    cdef uint32_t left = char_before(text, start).code, right = char_at(text, stop).code
    cdef uint32_t before = flags_of(text.alphabet, left), after = flags_of(text.alphabet, right)
    if left <= 0x20 or right <= 0x20 or line.tokenized and has_factors(text, stop):
        return False
    cdef bint could_grow = is_guarded(text, start - 1) and not before & DIGIT  # as a link could
    if before & UNSPACED or after & UNSPACED and not could_grow:
        return False
    return is_wordlike(text, start - 1, left) and is_wordlike(text, stop, right)


cdef inline int remove_run(
    Line* line, uint32_t start, uint32_t stop, uint32_t done
) except -1 nogil:
    """Remove adjacent marks, touching nothing before `done`. Return where the edit ends."""
    cdef const Text* text = line.text
    cdef Char left = char_before(text, start)
    cdef bint take_left, take_right
    if line.tokenized and left.code <= 0x20 and is_factor(text, stop):
        stop = token_end(text, stop)
    cdef Char right = char_at(text, stop)
    if is_blank(text, left) and is_blank(text, right):
        take_left = start > done and is_free_space(text, start - left.size)
        take_right = is_free_space(text, stop)
        # Of a plain and a no-break space, the plain one stays, so that tokens stay apart.
        if take_right and (not take_left or left.code == 0x20 and right.code != 0x20):
            stop += right.size
        elif take_left:
            start -= left.size
    elif not is_blank(text, right) and not is_blank(text, left) and needs_space(line, start, stop):
        put_code(line, 0x20)
    replace(line, start, stop)
    return stop


cdef inline bint ends_word(const Text* text, uint32_t at, uint32_t kind) noexcept nogil:
    """The usual case, which needs none of the rules above: a lone ASCII mark after a word."""
    cdef uint8_t byte = byte_at(text, at)
    return (
        byte_at(text, at + 1) <= 0x20
        and text.alphabet.flags[byte] & (kind | SPELT) == kind
        and flags_before(text, at) & WORD
        and not is_guarded(text, at)
    )


cdef inline int remove_marks(Line* line, uint32_t start, uint32_t kind) except -1 nogil:
    cdef size_t edits = line.edits.size, i
    cdef uint32_t done = line.start, at, stop, size
    list_set_bits(line.text, PUNCTUATION, start, line.stop, line.found)
    for i in range(line.found.size):
        at = line.found.data[i]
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
        if is_blank(line.text, one) or flags_of(line.text.alphabet, one.code) & INVISIBLE:
            size = one.size
        elif line.tokenized and is_factor(line.text, at):
            size = token_end(line.text, at) - at
        else:
            size = removable(line, at, SENTENCE_PUNCTUATION)
        at += size
    return at


cdef inline int remove_punctuation(Line* line) except -1 nogil:
    if skip_marks(line, line.start) == line.stop:
        return False  # nothing would be left
    return remove_marks(line, line.start, SENTENCE_PUNCTUATION)


cdef inline int remove_apostrophes(Line* line) except -1 nogil:
    """Remove the apostrophes between two letters, which `remove_punctuation` leaves."""
    cdef const Text* text = line.text
    cdef size_t edits = line.edits.size, i
    cdef const uint8_t* mark
    cdef uint32_t at, size
    list_set_bits(text, PUNCTUATION, line.start, line.stop, line.found)
    for i in range(line.found.size):
        at = line.found.data[i]
        mark = text.data + at
        size = (mark[0] == b"'") + 3 * ((mark[0] == 0xE2) & (mark[1] == 0x80) & (mark[2] == 0x99))
        if size and not is_guarded(text, at) and is_between_letters(text, at, at + size):
            replace(line, at, at + size)
    return line.edits.size > edits


cdef inline uint32_t before_factors(const Line* line, uint32_t stop) noexcept nogil:
    """Return where the factors start of a token that ends at `stop`, or else `stop`."""
    cdef uint32_t at = stop, found = stop
    if line.tokenized and byte_at(line.text, stop) <= 0x20:
        while byte_before(line.text, at) > 0x20:
            at -= 1
            found = at if is_factor(line.text, at) else found
    return found


cdef inline int remove_final_punctuation(Line* line) except -1 nogil:
    """Drop the terminal marks after the last word. Closing quotes and brackets stay."""
    cdef const Text* text = line.text
    cdef uint32_t tail = line.stop
    cdef Char one
    while tail > line.start:
        one = char_before(text, tail)
        if before_factors(line, tail) < tail:
            tail = before_factors(line, tail)
        elif flags_of(text.alphabet, one.code) & INVISIBLE:
            tail -= one.size
        elif line.tokenized and tail >= 6 and escaped_punctuation(text, tail - 6) == 6:
            tail -= 6
        elif line.tokenized and tail >= 5 and escaped_punctuation(text, tail - 5) == 5:
            tail -= 5
        elif is_blank(text, one) or removable(line, tail - one.size, SENTENCE_PUNCTUATION):
            tail -= one.size
        else:
            return remove_marks(line, tail, TERMINAL)
    return False


cdef inline bint is_opening(const Line* line, uint32_t at) noexcept nogil:
    cdef const uint32_t* marks = <const uint32_t*>line.data
    while marks[0] and marks[0] != char_at(line.text, at).code:
        marks += 1
    return marks[0] != 0


cdef inline int remove_opening_punctuation(Line* line) except -1 nogil:
    """Drop marks such as the ¿ and ¡ of Spanish."""
    cdef size_t edits = line.edits.size, i
    cdef uint32_t done = line.start, at, stop
    if skip_marks(line, line.start) == line.stop:
        return False  # nothing might be left
    list_set_bits(line.text, PUNCTUATION, line.start, line.stop, line.found)
    for i in range(line.found.size):
        stop = at = line.found.data[i]
        while at >= done and is_opening(line, stop) and removable(line, stop, SENTENCE_PUNCTUATION):
            stop += char_at(line.text, stop).size
        if stop > at:
            done = remove_run(line, at, stop, done)
    return line.edits.size > edits


cdef inline int load_marks(object given, const Alphabet* alphabet, void* data) except -1:
    for i, mark in enumerate(given[:LONGEST_PATTERN]):
        (<uint32_t*>data)[i] = ord(mark)
    return 0


cdef inline Type opening_type() noexcept:
    cdef Type type = line_level("remove-opening-punctuation", remove_opening_punctuation)
    type.load, type.data.size = load_marks, (LONGEST_PATTERN + 1) * sizeof(uint32_t)
    return type
