"""Finding protected spans. The scanner marks the *triggers*: bytes that may belong to a span.

Each `guard_` function looks around one trigger, and guards what it finds. It returns the span's
end, or the trigger's offset if there is none. No span crosses a tab or a line feed, and no byte is
looked at more than a fixed number of times, so the pass is linear on any text.
"""

from libc.stdint cimport uint8_t, uint32_t

from common.bits cimport low_bits
from common.chars cimport DIGIT
from scan.code cimport (
    guard_backticks, guard_enclosed, guard_escape, guard_factors, guard_file, guard_hashtag,
    guard_identifier, guard_link, guard_model_token, guard_option, guard_path,
)
from scan.emoticons cimport guard_shortcode, guard_sideways, guard_squint, guard_upright
from scan.markup cimport Unclosed, guard_brackets, guard_merge_tag, guard_tag
from scan.spans cimport has_text, is_alpha
from scan.text cimport TRIGGERS, Text, Walk, byte_at, byte_before, flags_at, is_guarded, step, walk
from scan.web cimport guard_entity, guard_number, guard_other

cdef struct Searched:  # how far each kind of search has looked, so that no text is rescanned
    uint32_t host
    uint32_t braces
    uint32_t identifier
    uint32_t hint
    uint32_t prefix
    uint32_t placeholder
    Unclosed tags
    uint32_t file  # the end of the last file name, past which the next does not look back


cdef inline bint is_ordinary(uint8_t before, uint8_t byte, uint8_t after) noexcept nogil:
    """The hyphens and colons that `make_lane` leaves out, except at the edge of a lane."""
    cdef bint after_letter = is_alpha(before) or before >= 0x80
    if after <= 0x20:
        return after_letter or before <= 0x20
    return byte == b"-" and after_letter and (is_alpha(after) or after >= 0x80)


cdef inline uint32_t guard_code(Text* text, uint32_t at, Searched* searched) noexcept nogil:
    """The spans of code.pxd and emoticons.pxd."""
    cdef uint8_t byte = byte_at(text, at), before = byte_before(text, at)
    cdef uint32_t stop = at
    if byte in b"-:;" and is_ordinary(before, byte, byte_at(text, at + 1)):
        return at
    if is_alpha(byte):
        if before == b".":
            stop = guard_file(text, at, searched.file)
            searched.file = stop if stop > at else searched.file
            stop = max(stop, guard_upright(text, at - 1))
        return guard_squint(text, at) if stop <= at and byte in b"xX" else max(stop, at)
    if byte in b":;=":
        stop = guard_shortcode(text, at) if byte == b":" else at
        return stop if stop > at else guard_sideways(text, at)
    if byte in b"-^*":
        stop = guard_upright(text, at + 1)
        if stop > at + 1:
            return stop
        stop = guard_upright(text, at)
        return guard_option(text, at) if stop == at and byte == b"-" else stop
    if byte == b"_":
        if has_text(text, at, "__source__"):
            return guard_enclosed(text, at, "__done__", &searched.hint)
        if has_text(text, at, "__start__"):  # OpusTrainer's prefix, which holds target words
            stop = guard_enclosed(text, at, "__end__", &searched.prefix)
            if stop > at:
                return stop
        stop = guard_upright(text, at)
        return stop if stop > at else guard_identifier(text, at, &searched.identifier)
    if byte == b"<":
        stop = guard_upright(text, at - 1) if before in b".-" else at
        return stop if stop > at else guard_model_token(text, at)
    if byte == b"#":
        return guard_hashtag(text, at)
    if byte == b"/":
        return guard_path(text, at)
    if byte == b"\\":
        return guard_escape(text, at)
    if byte == b"`":
        return guard_backticks(text, at)
    if byte == b"]":
        return guard_link(text, at)
    if byte == 0xEF and has_text(text, at, b"\xef\xbd\x9f"):  # OpenNMT's placeholders
        return guard_enclosed(text, at, b"\xef\xbd\xa0", &searched.placeholder)
    return at


cdef inline void protect(Text* text, bint everything, bint tokenized) noexcept nogil:
    """Guard all spans, or without `everything` only the entities and factors of tokenised text."""
    cdef Walk triggers = walk(text, TRIGGERS, 0, text.size - 1)
    cdef Searched searched = Searched(0, 0, 0, 0, 0, 0, Unclosed(0, 0), 0)
    cdef uint32_t at = 0, stop, flags, done = 0
    cdef uint8_t byte
    text.trigger_flags = 0 if everything else <uint32_t>-1
    while (everything or tokenized) and step(&triggers, &at):
        if at < done:
            continue
        byte, flags, stop = byte_at(text, at), flags_at(text, at), at
        text.trigger_flags |= flags
        # Code does not move `done`, since a number or a placeholder in it may reach past its end.
        if byte == b"|" and tokenized and not is_guarded(text, at):
            guard_factors(text, at)
        elif everything and not (flags & DIGIT or is_guarded(text, at)):
            guard_code(text, at, &searched)
        if byte == b"&":
            stop = guard_entity(text, at, tokenized)
        elif everything and flags & DIGIT:
            stop = guard_number(text, at, done)
        elif everything and byte == b"<":
            stop = guard_tag(text, at, &searched.tags)
        elif everything and byte == b"[":
            stop = guard_brackets(text, at, &searched.tags)
        elif everything and byte == b"*":
            stop = guard_merge_tag(text, at)
        elif everything:
            stop = guard_other(text, at, &searched.host, &searched.braces)
        done = stop if stop > at else done
        triggers.bits &= ~low_bits(min(max(done, at) - triggers.base, 64u))
