"""Scripts without spaces between words, where one token can be a whole sentence.

Such lines move to a text of their own, in which every second letter starts a token. That is
about the length of a Chinese word, and lets a dose edit the line in many places.

    会议将于2025年在上海举行。   ->   会议|将于2025|年在|上海|举行。
"""

from libc.stdint cimport uint32_t, uint64_t

from common.bits cimport count_bits
from common.chars cimport LETTER, UNSPACED, Letter, read_letter
from noise.line cimport Line
from scan.text cimport (
    LETTERS, STARTS, TRIGGERS, Text, Walk, flags_at, is_guarded, set_bits, step, walk,
)


cdef inline bint is_free_letter(const Text* text, uint32_t at) noexcept nogil:
    cdef uint32_t flags = flags_at(text, at)
    return flags & UNSPACED and flags & LETTER and not is_guarded(text, at)


cdef inline bint has_unspaced(const Line* line) noexcept nogil:
    """Whether the line has an unprotected letter of such a script. All are in TRIGGERS."""
    cdef Walk triggers = walk(line.text, TRIGGERS, line.start, line.stop)
    cdef uint32_t at = 0
    while step(&triggers, &at):
        if is_free_letter(line.text, at):
            return True
    return False


cdef inline uint32_t cut_unspaced(Line* line) noexcept nogil:
    """Cut into tokens, clear the letters from LETTERS and count them. Call `rank_tokens` next."""
    cdef Text* text = <Text*>line.text
    cdef Walk triggers = walk(text, TRIGGERS, line.start, line.stop)
    cdef Letter letter = Letter(0, 0, 0, 0)
    cdef uint32_t at = 0, letters = 0, in_run = 0
    while step(&triggers, &at):
        if at >= letter.stop and is_free_letter(text, at):
            in_run = in_run + 1 if at == letter.stop and letters else 0
            letter = read_letter(text.alphabet, text.data, at)
            letters += 1
            set_bits(text, LETTERS, at, letter.stop, False)
            if in_run % 2 == 0 and letters > 1 and is_free_letter(text, letter.stop):
                set_bits(text, STARTS, at, at + 1, True)
    return letters


cdef inline void rank_tokens(Text* text) noexcept nogil:
    cdef uint64_t rank = 0
    cdef uint32_t lane
    for lane in range((text.size + 63) // 64):
        text.lanes[lane].rank = rank
        rank += count_bits(text.lanes[lane].bits[<int>STARTS])
