"""Protecting emoticons. Each `guard_` function starts at one byte of a face; see protect.pxd."""

from libc.stdint cimport uint8_t, uint32_t

from scan.spans cimport (
    guard, has_text, is_alpha, is_digit, is_one_of, skip_name, word_at, word_before,
)
from scan.text cimport Text, byte_at, byte_before, is_guarded

cdef enum:
    LONGEST_MOUTH = 32
    LOOK_BACK = 200  # bytes, for an open bracket


cdef inline uint32_t skip_mouth(const Text* text, uint32_t at) noexcept nogil:
    """Skip a character and its repeats, as in :))) and :DDd."""
    cdef uint8_t mouth = byte_at(text, at), fold = 0x20 if is_alpha(mouth) else 0
    while byte_at(text, at) | fold == mouth | fold:
        at += 1
    return at


cdef inline uint32_t guard_sideways(Text* text, uint32_t eyes) noexcept nogil:
    """:) ;-D =( :'( and (: from their eyes."""
    cdef uint32_t start = eyes, at = eyes + 1
    cdef bint glued = word_before(text, eyes)
    cdef const char* mouths = "()[]*/\\|@$<>DdPpOoSs30{}Xxbc"
    if is_guarded(text, eyes):  # the end of an entity, or a part of a number
        return eyes
    if byte_at(text, eyes) == b"=":
        mouths = "()" if glued else "()[]*/DdPp"
    elif glued:
        mouths = "()[]*/\\|@$<>DdPpOoSs30"
    at += byte_at(text, at) == b"'"
    at += is_one_of(byte_at(text, at), "-^")
    cdef uint8_t mouth = byte_at(text, at)
    if is_one_of(mouth, mouths):
        at = skip_mouth(text, at)
        if mouth == b"3" or mouth == b"0":  # and not a number
            if is_one_of(byte_at(text, at), ".,:%") and is_digit(byte_at(text, at + 1)):
                return eyes
        # As in Note:Do, see:(a) and said:("so").
        if mouth == b")" or not (word_at(text, at) or byte_at(text, at) in b'"/$<'):
            return guard(text, eyes - (byte_before(text, eyes) == b">"), at)
    start -= byte_before(text, start) == b"-"
    mouth = byte_before(text, start)
    if word_at(text, eyes + 1) or not is_one_of(mouth, "()"):
        return eyes
    while byte_before(text, start) == mouth:
        start -= 1
    if mouth == b")" and byte_before(text, start) > 0x20:  # as in (see below):
        return eyes
    return guard(text, start, eyes + 1)


cdef inline bint is_in_brackets(const Text* text, uint32_t at) noexcept nogil:
    cdef uint32_t floor = at - min(at, <uint32_t>LOOK_BACK)
    while at > floor and not is_one_of(byte_before(text, at), "()\t\n"):
        at -= 1
    return byte_before(text, at) == b"("


cdef inline uint32_t guard_squint(Text* text, uint32_t eyes) noexcept nogil:
    """xD, XDD, xP and x)."""
    cdef uint8_t mouth = byte_at(text, eyes + 1)
    if word_before(text, eyes) or not is_one_of(mouth, "DdP)"):
        return eyes
    cdef uint32_t stop = skip_mouth(text, eyes + 1)
    if mouth == b")" and (byte_before(text, eyes) > 0x20 or is_in_brackets(text, eyes)):
        return eyes
    if mouth == b"P" and byte_at(text, eyes) == b"X":  # a name, more often
        return eyes
    return eyes if word_at(text, stop) else guard(text, eyes, stop)


cdef inline uint32_t guard_upright(Text* text, uint32_t at) noexcept nogil:
    """-_- ^.^ o_O (^o^) and >.< from their mouth."""
    cdef uint8_t mouth = byte_at(text, at), left = byte_before(text, at), right
    cdef uint32_t start = at - 1, stop = at + 1
    cdef bint is_face
    if not (is_one_of(mouth, "_.-o^") and is_one_of(left, "^-*~><;=@oO0TxXuU")):
        return at
    while mouth == b"_" and byte_at(text, stop) == b"_" and stop - at < LONGEST_MOUTH:
        stop += 1
    if mouth == b"^" and left == b"^":  # which has no mouth
        stop = at
    right = byte_at(text, stop)
    if not is_one_of(right, "^-*~><;=@oO0TxXuU") or word_at(text, stop + 1):
        return at
    if is_alpha(left) or is_alpha(right) or left == b"0" or right == b"0":
        # With a dot, only o.O is a face: o.o and T.T are abbreviations.
        is_face = mouth == b"_" or mouth == b"." and left ^ right == 0x20 and left in b"oO"
        is_face &= not word_before(text, start)
    else:
        is_face = mouth in b"_." and left != b";" or left in b"^*" and right in b"^*"
        is_face |= mouth == b"_" or mouth == b"-" and left == b">" and right == b"<"
    if not is_face:
        return at
    stop += 1
    stop += is_one_of(byte_at(text, stop), ";'") and not word_at(text, stop + 1)  # a drop of sweat
    if byte_before(text, start) == b"(" and byte_at(text, stop) == b")":
        start, stop = start - 1, stop + 1
    return guard(text, start, stop)


cdef inline uint32_t guard_shortcode(Text* text, uint32_t at) noexcept nogil:
    """:smile: and :+1:."""
    cdef uint32_t stop = skip_name(text, at + 1, "_+-")
    if stop <= at + 2:
        return at
    cdef bint is_lower = byte_at(text, at + 1) >= b"a" or has_text(text, at + 2, "1:")
    if is_lower and byte_at(text, stop) == b":" and not word_at(text, stop + 1):
        return guard(text, at, stop + 1)
    return at
