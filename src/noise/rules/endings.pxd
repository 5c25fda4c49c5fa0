"""Rules for the end of a line: removing a final full stop, and the [endings] table."""

from libc.stdint cimport uint8_t, uint32_t, uint64_t

from common.chars cimport TERMINAL, Char, decode, flags_of
from noise.line cimport Line, draw_bits, put_bytes, put_code, replace_if_other
from noise.rules.pieces cimport Typing
from noise.rules.tables cimport Form
from noise.rules.words cimport draw_form
from noise.types.punctuation cimport before_factors
from scan.text cimport Field, byte_before, char_before, is_guarded


cdef inline uint32_t before_final_stop(const Line* line, uint32_t stop) noexcept nogil:
    """Return where a lone full stop before `stop` starts, with its space, or else `stop`."""
    cdef Char last = char_before(line.text, stop)
    cdef uint32_t at = stop - last.size
    if stop == line.start or last.code not in (0x2E, 0x964, 0x3002) or is_guarded(line.text, at):
        return stop
    if at > line.start and byte_before(line.text, at) == b" ":
        at -= not is_guarded(line.text, at - 1)
    if at == line.start or byte_before(line.text, at) <= 0x20 or byte_before(line.text, at) == b".":
        return stop
    return at


cdef inline uint32_t text_stop(const Line* line) noexcept nogil:
    """Return where the white space at the end starts."""
    cdef uint32_t at = line.stop
    while at > line.start and byte_before(line.text, at) <= 0x20:
        if is_guarded(line.text, at - 1):
            break
        at -= 1
    return at


cdef inline const Form* draw_ending(Typing* typing, uint32_t span) noexcept nogil:
    """Draw an ending, or return NULL. Blank lines and lines that end in factors get none."""
    if not (typing.tables.endings.chance and span):
        return NULL
    cdef uint64_t bits = draw_bits(typing.line)
    cdef uint32_t stop = text_stop(typing.line)
    if ((bits >> 32) * span) >> 32 >= typing.tables.endings.chance or stop == typing.line.start:
        return NULL
    if before_factors(typing.line, stop) < stop:
        return NULL
    return draw_form(typing, typing.tables.endings, bits)


cdef inline uint32_t ending_start(
    const Typing* typing, const Form* ending, bint drops_stop
) noexcept nogil:
    """An ending that opens with a mark such as ! takes the place of a full stop."""
    cdef const Line* line = typing.line
    cdef uint32_t first = decode(typing.tables.texts.data + ending.start).code
    if drops_stop or flags_of(line.text.alphabet, first) & TERMINAL:
        return before_final_stop(line, text_stop(line))
    return text_stop(line)


cdef inline int add_ending(Typing* typing, const Form* ending, uint32_t start) except -1 nogil:
    """Add an ending. A space precedes it in tokenised text, or after a protected span."""
    cdef Line* line = typing.line
    cdef const uint8_t* text = typing.tables.texts.data + ending.start
    if text[0] != b" " and (line.tokenized or is_guarded(line.text, start - 1)):
        put_code(line, 0x20)
    put_bytes(line, text, ending.size)
    return replace_if_other(line, Field(start, text_stop(line)))
