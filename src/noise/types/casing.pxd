"""The noise types that change a whole line's case, a word or a run of capitals at a time."""

from libc.stdint cimport uint8_t, uint32_t
from libc.string cimport memcmp

from common.bits cimport bits_below, lowest_bit, pick, run_starts, run_stops, through_lowest
from common.chars cimport (
    CAPITAL_SIGMA, INVISIBLE, LETTER, MARK, SHARP_S, SPELT, Alphabet, Char, Pattern, flags_of,
    lower, lower_at_end, two_byte_code, upper,
)
from common.enums cimport LOWER_CASE, TITLE_CASE, UPPER_CASE, Case
from common.memory cimport reserve
from noise.line cimport Edit, Line, put_code, replace
from scan.spans cimport joins_words
from scan.spelling cimport find_case_rule, is_spelt
from scan.text cimport (
    GUARDED, LEADS, LETTERS, WINDOW, Text, byte_range, base_before, bits_from, char_at, flags_at,
    flip_case, has_window, is_guarded, sift_characters, skip_invisible,
)


cdef inline int recase_plain_words(Line* line, uint32_t start, Case case) except -1 nogil:
    """Give capitals to the words of one window, up to the first that needs `recase_word`.

    Return where the last one ends, or 0. Each letter here keeps its one or two bytes.
    """
    cdef const Text* text = line.text
    cdef const uint8_t* data = text.data + start
    cdef uint32_t letters = bits_from(text, LETTERS, start) & ~bits_from(text, GUARDED, start)
    cdef uint32_t leads = bits_from(text, LEADS, start), heads = run_starts(letters, 0)
    cdef uint32_t capitals = letters if case == UPPER_CASE else heads
    cdef uint32_t limit = 1u << min(line.stop - start, <uint32_t>WINDOW - 1)
    cdef uint32_t base = line.inserted.size, at, stop = 0, old, code, in_word
    reserve(&line.inserted, WINDOW)
    reserve(&line.edits, WINDOW)
    cdef uint8_t* to = line.inserted.data + base
    cdef Edit* edit = line.edits.data + line.edits.size
    cdef uint32_t changed = byte_range(data, b"a", 26) & capitals
    changed |= byte_range(data, b"A", 26) & ~capitals
    flip_case(to, data, b"a" if case == UPPER_CASE else b"A")
    if case == TITLE_CASE:
        limit |= byte_range(data, b"'", 1)
        for code in b'!"(),.:;?[]{}':
            if text.alphabet.flags[code] & SPELT:
                limit |= byte_range(data, code, 1)
    while leads:
        at = lowest_bit(leads)
        leads &= leads - 1
        old = two_byte_code(data[at], data[at + 1])
        code = pick((capitals >> at) & 1, upper(text.alphabet, old), lower(text.alphabet, old))
        if (
            old in (SHARP_S, CAPITAL_SIGMA) or not 0x80 <= code < 0x800 or old >= 0x800
            or not flags_of(text.alphabet, old) & LETTER
        ):
            limit |= 1u << at
            break
        to[at], to[at + 1] = 0xC0 | code >> 6, 0x80 | code & 0x3F
        changed |= <uint32_t>(code != old) << at
    cdef uint32_t ends = run_stops(letters) & through_lowest(limit)
    while ends:
        at, stop = lowest_bit(heads), lowest_bit(ends)
        if case == TITLE_CASE:
            to[at] ^= (<uint8_t>(to[at] - 0x61) < 26) << 5
        edit[0] = Edit(start + at, start + stop, base + at, base + stop, 1u << line.type)
        in_word = bits_below(stop) & ~bits_below(at)
        edit += (changed & in_word) != 0  # the next word overwrites an edit that changes nothing
        heads &= heads - 1
        ends &= ends - 1
    line.edits.size = edit - line.edits.data
    line.inserted.size = line.claimed = base + stop
    return stop and start + stop


cdef inline bint ends_longer_word(const Text* text, uint32_t sigma) noexcept nogil:
    if flags_at(text, skip_invisible(text, sigma + 2)) & LETTER:
        return False
    return base_before(text, sigma) & (LETTER | INVISIBLE) and not is_guarded(text, sigma - 1)


cdef inline int recase_word(Line* line, uint32_t start, Case case) except -1 nogil:
    """Return where the word ends."""
    cdef const Text* text = line.text
    cdef size_t inserted = line.inserted.size
    cdef uint32_t at = start, code, i
    cdef const Pattern* rule
    cdef Char one
    while flags_at(text, at) & (LETTER | MARK | INVISIBLE) and not is_guarded(text, at):
        rule = find_case_rule(text, case, &at, at == start)
        if rule:
            for i in range(rule.spelling_size):
                put_code(line, rule.spelling[i])
            continue
        one = char_at(text, at)
        if case == UPPER_CASE or case == TITLE_CASE and at == start:
            code = upper(text.alphabet, one.code)
            if one.code == SHARP_S and case == UPPER_CASE:  # SS
                code = 0x53
                put_code(line, code)
        elif one.code == 0x49 and char_at(text, at + 1).code == 0x307:  # a decomposed İ
            code, one.size = 0x69, 3
        elif one.code == CAPITAL_SIGMA and ends_longer_word(text, at):
            code = lower_at_end(text.alphabet, one.code)
        else:
            code = lower(text.alphabet, one.code)
        put_code(line, code)
        at += one.size
    if line.inserted.size - inserted != at - start or memcmp(
        line.inserted.data + inserted, text.data + start, at - start
    ):
        replace(line, start, at)
    else:
        line.inserted.size = inserted
    return at


cdef inline int recase(Line* line, Case case) except -1 nogil:
    cdef const Text* text = line.text
    cdef size_t edits = line.edits.size
    cdef uint32_t at = line.start, elided = line.stop
    cdef bint has_quick_way = has_window(text) and not text.alphabet.case_rules[<int>case].size
    cdef Char one
    while at < line.stop:
        one = char_at(text, at)
        if flags_of(text.alphabet, one.code) & LETTER and not is_guarded(text, at):
            if case == TITLE_CASE and at == elided:
                at = recase_word(line, at, LOWER_CASE)
            elif has_quick_way:
                at = recase_plain_words(line, at, case) or recase_word(line, at, case)
            else:
                at = recase_word(line, at, case)
            one = char_at(text, at)
            # The s of it's starts no word, nor does the second half of col·legi.
            if one.code in (0x27, 0x2019) or not joins_words(one.code) and is_spelt(text, at):
                elided = at + one.size
        at += one.size
    return line.edits.size > edits


cdef inline int lowercase(Line* line) except -1 nogil:
    cdef const Text* text = line.text
    cdef const Alphabet* alphabet = text.alphabet
    cdef size_t edits = line.edits.size, i
    cdef uint32_t done = <uint32_t>-1, at, code
    cdef Edit* last
    cdef Char one
    if alphabet.case_rules[<int>LOWER_CASE].size:
        return recase(line, LOWER_CASE)
    sift_characters(text, &alphabet.capitals, line.start, line.stop, line.found)
    for i in range(line.found.size):
        at = line.found.data[i]
        one = char_at(text, at)
        code = lower(alphabet, one.code)
        if code == one.code or not flags_of(alphabet, code) & LETTER:
            continue
        if one.code == 0x49 and char_at(text, at + 1).code == 0x307:  # a decomposed İ
            code, one.size = 0x69, 3
        elif one.code == CAPITAL_SIGMA and ends_longer_word(text, at):
            code = lower_at_end(alphabet, one.code)
        put_code(line, code)
        if at == done:
            last = &line.edits.data[line.edits.size - 1]
            last.stop = at + one.size
            last.inserted_stop = line.claimed = line.inserted.size
        else:
            replace(line, at, at + one.size)
        done = at + one.size
    return line.edits.size > edits


cdef inline int titlecase(Line* line) except -1 nogil:
    return recase(line, TITLE_CASE)


cdef inline int uppercase(Line* line) except -1 nogil:
    return recase(line, UPPER_CASE)
