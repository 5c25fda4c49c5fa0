"""Protected spans of web text: numbers, URLs, email addresses, entities and placeholders."""

from libc.stdint cimport uint8_t, uint32_t

from common.chars cimport (
    DIGIT, LETTER, MARK, SENTENCE_PUNCTUATION, SPACE, UNSPACED, WORD, Char, flags_of,
)
from scan.spans cimport (
    guard, has_text, is_alpha, is_digit, is_listed, is_name, is_one_of, is_word, joins_words,
    name_start, skip_name, word_at, word_before,
)
from scan.text cimport Text, byte_at, byte_before, char_at, char_before, flags_at, flags_before


cdef inline bint is_unit(uint32_t code) noexcept nogil:
    """Whether a character is a currency or per cent sign."""
    return code in b"$%" or 0xA2 <= code <= 0xA5 or 0x20A0 <= code <= 0x20C0 or code in (
        0x58F, 0x60B, 0x66A, 0x9F3, 0xE3F, 0x2030, 0xFF05, 0xFFE0, 0xFFE1, 0xFFE5, 0xFFE6
    )


cdef inline uint32_t amount_start(const Text* text, uint32_t start) noexcept nogil:
    """Go back from a number's first digit over the signs of .5, -5, $.50 and -US$40."""
    cdef uint32_t letters = 0
    cdef Char one = char_before(text, start)
    if one.code == b".":
        one = char_before(text, start - 1)
        if not (one.code <= 0x20 or is_unit(one.code) or one.code in b"(+-=<>"):
            return start
        start -= 1
    cdef bint has_unit = is_unit(one.code)
    if has_unit:
        start -= one.size
        while letters < 3 and b"A" <= byte_before(text, start - letters) <= b"Z":
            letters += 1
        start -= 0 if word_before(text, start - letters) else letters
        one = char_before(text, start)
    if one.code in (0x2B, 0x2D, 0x2013, 0x2212):
        if has_unit or not flags_before(text, start - one.size) & WORD:
            start -= one.size
    return start


cdef inline uint32_t guard_number(Text* text, uint32_t at, uint32_t floor) noexcept nogil:
    """19.99, 12:30, -$40, 5%, and words that hold a digit: mp3, COVID-19."""
    cdef uint32_t start = at, flags, last = DIGIT
    cdef Char one
    while start > floor:
        one = char_before(text, start)
        if not is_word(flags_of(text.alphabet, one.code)):
            if not (joins_words(one.code) and word_before(text, start - one.size)):
                break
        start -= one.size
    if start == at and byte_before(text, at) > 0x20:
        start = amount_start(text, at)
    while is_digit(byte_at(text, at)):
        at += 1
    while True:
        one = char_at(text, at)
        flags = flags_of(text.alphabet, one.code)
        if not is_word(flags):
            if one.code in (0x2C, 0x2E, 0x2F, 0x3A, 0x66B, 0x66C, 0x2013):  # , . / : and a dash
                if not last & flags_at(text, at + one.size) & DIGIT:
                    break
            elif not (joins_words(one.code) and word_at(text, at + one.size)):
                break
        last = flags
        at += one.size
    return guard(text, start, at + one.size if last & DIGIT and is_unit(one.code) else at)


cdef inline uint32_t guard_url(Text* text, uint32_t start, uint32_t at) noexcept nogil:
    """Up to the next space, quote or tag, less the punctuation at its end."""
    cdef uint32_t stop = at, flags, depth = 0
    cdef Char one
    while True:
        one = char_at(text, at)
        flags = flags_of(text.alphabet, one.code)
        if one.code <= 0x20 or one.code in (0x22, 0x3C, 0x3E) or flags & SPACE:
            break
        if one.code >= 0x80 and flags & SENTENCE_PUNCTUATION and one.code != 0x2013:
            break
        at += one.size
        if one.code in (0x28, 0x5B, 0x7B):
            depth += 1
        elif one.code in (0x29, 0x5D, 0x7D) and depth:
            depth -= 1
            stop = at
        elif not flags & SENTENCE_PUNCTUATION:
            stop = at
    return guard(text, start, stop)


cdef inline uint32_t guard_site(Text* text, uint32_t start, uint32_t stop) noexcept nogil:
    """A host's or a file's name, with any path or port after it."""
    cdef uint8_t next = byte_at(text, stop)
    if next == b"/" or next == b":" and is_digit(byte_at(text, stop + 1)):
        return guard_url(text, start, stop)
    return guard(text, start, stop)


cdef inline uint32_t guard_host(Text* text, uint32_t at, uint32_t* searched) noexcept nogil:
    """An address without a scheme: www.example.org, example.lv, bit.ly/path."""
    if at < searched[0]:
        return at
    cdef uint32_t start = name_start(text, at, "-."), stop = skip_name(text, at, "-."), domain
    searched[0] = stop
    while start < at and is_one_of(byte_at(text, start), "-."):
        start += 1
    while stop > at and is_one_of(byte_at(text, stop - 1), "-."):
        stop -= 1
    cdef uint32_t before = flags_before(text, start)
    if start == at or stop == at or before & (LETTER | MARK) and not before & UNSPACED:
        return at
    if has_text(text, start, "www.") or has_text(text, start, "WWW."):
        return guard_url(text, start, stop)
    domain = name_start(text, stop, "-")
    if word_at(text, stop) or not is_domain(text, domain, stop - domain):
        return at
    # Abbreviations such as t.sk. have shorter parts, but so has shop.co.jp.
    cdef uint32_t second = name_start(text, domain - 1, "-")
    if domain - second > 3 or byte_at(text, stop) == b"/" or second > start and is_listed(
        text, second, domain - 1, " ac co go gv ne or "
    ):
        return guard_site(text, start, stop)
    return at


cdef inline bint is_domain(const Text* text, uint32_t at, uint32_t size) noexcept nogil:
    if size == 2:
        return byte_at(text, at) >= b"a" and byte_at(text, at + 1) >= b"a"
    return size == 4 and has_text(text, at, "info") or size == 3 and (
        has_text(text, at, "com") or has_text(text, at, "org") or has_text(text, at, "net")
        or has_text(text, at, "edu") or has_text(text, at, "gov")
    )


cdef inline uint32_t guard_address(Text* text, uint32_t at) noexcept nogil:
    """name@example.org, @name, and Moses's @-@."""
    cdef uint32_t start = at, stop = at + 1
    cdef Char one
    if has_text(text, at, "@-@"):
        return guard(text, at, at + 3)
    while True:
        one = char_at(text, stop)
        if flags_of(text.alphabet, one.code) & UNSPACED and is_alpha(byte_before(text, stop)):
            break
        if not (flags_of(text.alphabet, one.code) & WORD or one.code == 0x5F):
            if not (one.code in (0x2D, 0x2E) and flags_at(text, stop + 1) & WORD):
                break
        stop += one.size
    if stop == at + 1:
        return at
    while word_before(text, start) or is_one_of(byte_before(text, start), "._%+-'"):
        start -= char_before(text, start).size
    while is_one_of(byte_at(text, start), ".-'"):
        start += 1
    return guard(text, start, stop)


cdef inline uint32_t escaped_punctuation(const Text* text, uint32_t at) noexcept nogil:
    """Return the size of the quote or bracket that Moses escaped here, or 0."""
    if has_text(text, at, "&quot;") or has_text(text, at, "&apos;"):
        return 6
    return 5 if has_text(text, at, "&#91;") or has_text(text, at, "&#93;") else 0


cdef inline uint32_t guard_entity(Text* text, uint32_t at, bint tokenized) noexcept nogil:
    """&amp; and &#257;. Escaped punctuation keeps its & free, for remove-punctuation."""
    cdef uint32_t name = at + 1 + (byte_at(text, at + 1) == b"#")
    cdef uint32_t stop = skip_name(text, name, "")
    if stop == name or byte_at(text, stop) != b";":
        return at
    return guard(text, at + (tokenized and escaped_punctuation(text, at) > 0), stop + 1)


cdef inline uint32_t guard_format(Text* text, uint32_t at) noexcept nogil:
    """%s, %1$s, %.2f, %(name)s, %NAME% and $name."""
    cdef uint32_t stop = at + 1
    if is_digit(byte_before(text, at)):
        return at
    if byte_at(text, stop) == b"(":
        stop = skip_name(text, stop + 1, "_.")
        if byte_at(text, stop) != b")":
            return at
        stop += 1
        if not is_name(byte_at(text, stop), "#+-"):
            return guard(text, at, stop)
    if byte_at(text, at) == b"%":
        while is_one_of(byte_at(text, stop), "0123456789$#+-.*"):
            stop += 1
    if not is_alpha(byte_at(text, stop)):
        return at
    stop = skip_name(text, stop, "_")
    if byte_at(text, stop) == byte_at(text, at) and not is_name(byte_at(text, stop + 1), "(."):
        stop += 1
    return guard(text, at, stop)


cdef inline uint32_t guard_braces(Text* text, uint32_t at, uint32_t* unclosed) noexcept nogil:
    """{name}, ${name}, {{name}} and {n, plural, one {x} other {y}}."""
    cdef uint32_t stop = at + 1, depth = 1
    cdef uint8_t byte
    while depth:
        byte = byte_at(text, stop)
        if byte in b"\t\n":
            unclosed[0] = stop
            return at
        if byte == b"{" and at < unclosed[0]:  # after an unclosed brace, only innermost pairs
            return at
        depth += (byte == b"{") - (byte == b"}")
        stop += 1
    return guard(text, at - is_one_of(byte_before(text, at), "$%#"), stop)


cdef inline uint32_t guard_other(
    Text* text, uint32_t at, uint32_t* searched, uint32_t* unclosed
) noexcept nogil:
    cdef uint8_t byte = byte_at(text, at)
    if is_alpha(byte):
        return guard_host(text, at, searched) if byte_before(text, at) == b"." else at
    if byte == b"/" and byte_before(text, at) == b":" and byte_at(text, at + 1) == b"/":
        return guard_url(text, name_start(text, at - 1, "+"), at)
    if byte == b"@":
        return guard_address(text, at)
    if byte in b"%$":
        return guard_format(text, at)
    if byte == b"{":
        return guard_braces(text, at, unclosed)
    if byte == b"_" and byte_at(text, at + 1) == b"_" and is_alpha(byte_at(text, at + 2)):
        return guard(text, at, skip_name(text, at, "_"))  # __lv__
    return at
