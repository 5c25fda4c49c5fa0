"""Protected spans of code: file names, paths, options, identifiers, hashtags and model tokens."""

from libc.stdint cimport uint8_t, uint32_t
from libc.string cimport strlen

from common.chars cimport WORD, Char, flags_of
from scan.spans cimport (
    guard, has_text, is_alpha, is_listed, is_name, is_one_of, name_start, skip_name, token_end,
    word_at, word_before,
)
from scan.text cimport Text, byte_at, byte_before, char_at, char_before, is_guarded
from scan.web cimport guard_site

cdef extern from "scan/endings.h" nogil:
    const char* FILE_ENDINGS
    const char* HIDDEN_FILES
    const char* COUNTRY_DOMAINS
    const char* OTHER_DOMAINS

cdef enum:
    LONGEST_FACTORED = 256  # bytes


cdef inline uint32_t skip_path(const Text* text, uint32_t at) noexcept nogil:
    """Skip words and the signs of a path, less a final full stop."""
    cdef uint32_t stop = at
    while word_at(text, at) or is_one_of(byte_at(text, at), "_-./\\~"):
        at += char_at(text, at).size
        stop = stop if is_one_of(byte_before(text, at), "-.") else at
    return stop


cdef inline uint32_t guard_file(Text* text, uint32_t at, uint32_t floor) noexcept nogil:
    """config.yaml, docs/a.md, .bashrc, .NET and ss.lv, from the letter after the dot."""
    cdef uint32_t stop = skip_name(text, at, ""), start = at - 1, label
    cdef bint goes_on = byte_at(text, stop) == b"."
    cdef bint follows_name = floor == start > 0  # as in shop.co.jp and a.tar.gz
    if word_at(text, stop):
        return at
    label = 3 * follows_name
    while start > floor and label < 3 and word_before(text, start):
        start -= char_before(text, start).size
        label += 1
    if not label:
        if byte_before(text, start) == b".":
            return at
        if not (
            is_listed(text, at, stop, FILE_ENDINGS) or is_listed(text, at, stop, HIDDEN_FILES)
            or is_listed(text, at, stop, OTHER_DOMAINS)
            or stop == at + 3 and has_text(text, at, "Net")
        ):
            return at
    elif stop == at + 1:  # main.c, and not u.c.
        if label < 3 or goes_on or not is_one_of(byte_at(text, at), "ch"):
            return at
    elif not (is_listed(text, at, stop, FILE_ENDINGS) or is_listed(text, at, stop, OTHER_DOMAINS)):
        # t.co, and not t.sk.
        if label == 1 and goes_on or not is_listed(text, at, stop, COUNTRY_DOMAINS):
            return at
    while start > floor and (word_before(text, start) or byte_before(text, start) in b"_-./\\~*"):
        if has_text(text, start - 1, ".."):
            break
        start -= char_before(text, start).size
    return guard_site(text, start, stop)


cdef inline bint opens_token(const Text* text, uint32_t at) noexcept nogil:
    cdef uint32_t before = char_before(text, at).code
    return before <= 0x20 or is_one_of(before, "\"'([") or before in (0xAB, 0x201C, 0x201E, 0x2018)


cdef inline uint32_t guard_path(Text* text, uint32_t at) noexcept nogil:
    """/etc/fstab, ./run and ~/notes, from the first slash."""
    cdef uint32_t start = at, second
    while at - start < 2 and is_one_of(byte_before(text, start), ".~"):
        start -= 1
    if not (opens_token(text, start) and is_name(byte_at(text, at + 1), "._")):
        return at
    second = skip_name(text, at + 1, "._-")
    if start < at or byte_at(text, second) == b"/" and is_name(byte_at(text, second + 1), "."):
        return guard(text, start, skip_path(text, at))
    return at


cdef inline uint32_t guard_escape(Text* text, uint32_t at) noexcept nogil:
    """A backslash with its letter or sign, a command of TeX, or a path of Windows."""
    cdef uint8_t first = byte_at(text, at + 1)
    cdef uint32_t stop = skip_name(text, at + 1, "")
    if at > 1 and byte_at(text, at - 1) == b":" and is_alpha(byte_at(text, at - 2)):
        if not word_before(text, at - 2):
            return guard(text, at - 2, skip_path(text, at))
    if not 0x20 < first < 0x80:
        return at
    if stop == at + 1 or first in b"nrt" and byte_at(text, stop) != b"{":
        stop = at + 2
    return guard(text, at, stop)


cdef inline uint32_t guard_option(Text* text, uint32_t at) noexcept nogil:
    """--force, --level=high, -v and -rf; and the Penn Treebank's -LRB-."""
    cdef uint32_t name = at + 1 + (byte_at(text, at + 1) == b"-"), i
    if not is_alpha(byte_at(text, name)):
        return at
    cdef uint32_t stop = skip_name(text, name, "")
    if byte_at(text, stop) == b"-" and is_listed(text, name, stop, " lcb lrb lsb rcb rrb rsb "):
        return guard(text, at, stop + 1)
    if not opens_token(text, at) or word_at(text, stop):
        return at
    if name == at + 1:  # with a vowel, it is a word after a dash
        for i in range(name, stop):
            if i > name + 3 or is_one_of(byte_at(text, i) | 0x20, "aeiouy"):
                return at
        return guard(text, at, stop)
    if byte_at(text, name) < b"a":
        return at
    stop = skip_name(text, stop, "-_")
    return guard(text, at, skip_path(text, stop + 1) if byte_at(text, stop) == b"=" else stop)


cdef inline uint32_t guard_identifier(Text* text, uint32_t at, uint32_t* searched) noexcept nogil:
    """eng_Latn, file_name and MAX_SIZE. Not Sa_ve, where the underscore marks a menu shortcut."""
    if at < searched[0] or not is_name(byte_before(text, at), ""):
        return at
    cdef uint32_t start = name_start(text, at, ""), stop = skip_name(text, at, "_")
    searched[0] = stop
    if word_before(text, start) or word_at(text, stop) or not is_name(byte_at(text, at + 1), ""):
        return at
    cdef bint is_title = byte_at(text, start) < b"a" <= byte_at(text, stop - 1)
    if is_title and skip_name(text, at + 1, "") == stop:
        return at
    return guard(text, start, stop)


cdef inline uint32_t guard_hashtag(Text* text, uint32_t at) noexcept nogil:
    cdef uint32_t stop = at + 1
    cdef Char one = char_at(text, stop)
    while flags_of(text.alphabet, one.code) & WORD or one.code == 0x5F:
        stop += one.size
        one = char_at(text, stop)
    return guard(text, at, stop) if stop > at + 1 and byte_before(text, at) != b"&" else at


cdef inline uint32_t guard_model_token(Text* text, uint32_t at) noexcept nogil:
    """<|im_start|>."""
    if byte_at(text, at + 1) != b"|":
        return at
    cdef uint32_t stop = skip_name(text, at + 2, "_-./:")
    return guard(text, at, stop + 2) if has_text(text, stop, "|>") else at


cdef inline uint32_t guard_enclosed(
    Text* text, uint32_t at, const char* closing, uint32_t* searched
) noexcept nogil:
    """Protect up to the end of `closing`, if it occurs in this field."""
    cdef uint32_t stop = at
    while at >= searched[0] and byte_at(text, stop) not in b"\t\n":
        if has_text(text, stop, closing):
            return guard(text, at, stop + strlen(closing))
        stop += 1
    searched[0] = max(searched[0], stop)
    return at


cdef inline uint32_t guard_backticks(Text* text, uint32_t at) noexcept nogil:
    """`code` and ```code```. A backtick also serves as an apostrophe or a quote."""
    cdef uint32_t start = at, stop, closing
    if byte_before(text, at) == b"`" or word_before(text, at):
        return at
    while byte_at(text, start) == b"`":
        start += 1
    stop = start
    while byte_at(text, stop) not in b"`\t\n":
        stop += 1
    closing = stop
    while byte_at(text, stop) == b"`":
        stop += 1
    if stop - closing != start - at or word_at(text, stop) and byte_at(text, closing - 1) <= 0x20:
        return at
    return guard(text, at, stop)


cdef inline uint32_t guard_link(Text* text, uint32_t at) noexcept nogil:
    """The brackets and the target of [text](target), from the ]."""
    cdef uint32_t start = at, stop = at + 1, depth = 0
    while byte_before(text, start) not in b"[]\t\n":
        start -= 1
    if byte_before(text, start) != b"[" or byte_at(text, stop) != b"(":
        return at
    while depth or stop == at + 1:
        if byte_at(text, stop) in b"]\t\n":
            return at
        depth += (byte_at(text, stop) == b"(") - (byte_at(text, stop) == b")")
        stop += 1
    guard(text, start - 1 - (byte_before(text, start - 1) == b"!"), start)
    return guard(text, at, stop)


cdef inline bint is_factor(const Text* text, uint32_t at) noexcept nogil:
    """In tokenised text, whether a word's factors start at `at`."""
    return byte_at(text, at) == b"|" and is_guarded(text, at)


cdef inline bint has_factors(const Text* text, uint32_t at) noexcept nogil:
    """Whether factors follow in the same token, and not too far off for a word."""
    cdef uint32_t limit = at + LONGEST_FACTORED
    while at < limit and byte_at(text, at) > 0x20 and byte_at(text, at) != b"|":
        at += 1
    return is_factor(text, at)


cdef inline uint32_t guard_factors(Text* text, uint32_t at) noexcept nogil:
    """|F0|F1 after a word. Tokenised text escapes any other bar."""
    if byte_before(text, at) <= 0x20 or byte_at(text, at + 1) <= 0x20:
        return at
    return guard(text, at, token_end(text, at))
