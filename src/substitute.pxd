"""sample-substitute: a word becomes a lexicon word that is one edit away."""

from libc.stdint cimport uint8_t, uint32_t

from bits cimport count_bits, select_bit
from chars cimport (
    CODE_POINT, FIRST, LAST, LOWER, UPPER, Alphabet, Letter, append_loose_marks, lower,
    lower_at_end, read_letter, upper,
)
from line cimport WAIT, Line, Token, draw, draw_bits, put_code, read_token, replace
from neighbours cimport (
    LONGEST_WORD, Search, Spelling, begin_search, choose_candidate, probe, spell_short_letters,
    spell_word, text_of,
)
from plain_word cimport SHORTEST_WORD, PlainWord, find_plain_word, plain_letter
from text cimport Text, char_before

cdef enum:  # Search.stage
    IDLE = 0
    PROBING = WAIT
    CHECKING = WAIT + 1

cdef struct Difference:
    uint32_t before  # the letters that two words share at their start
    uint32_t after  # and at their end


cdef inline bint is_one_edit(
    const Alphabet* alphabet, const Spelling* a, const Spelling* b, Difference* difference
) noexcept nogil:
    cdef uint32_t shorter = min(a.size, b.size), before = 0, after = 0, left
    while before < shorter and a.codes[before] == b.codes[before]:
        before += 1
    while before + after < shorter and a.codes[a.size - 1 - after] == b.codes[b.size - 1 - after]:
        after += 1
    difference[0] = Difference(before, after)
    left = max(a.size, b.size) - before - after
    if a.size != b.size:
        return left == 1
    # Letters with one capital (σ and ς) would leave an upper-case word as it was.
    if not left or upper(alphabet, a.codes[before]) == upper(alphabet, b.codes[before]):
        return False
    return left == 1 or left == 2 and (
        a.codes[before] == b.codes[before + 1] and a.codes[before + 1] == b.codes[before]
    )


cdef inline uint32_t old_start(const Line* line, uint32_t i) noexcept nogil:
    """Return where letter `i` of the old word starts, or for its size where it ends."""
    if line.word == NULL:
        return line.token + select_bit(line.plain_starts, i)
    return line.word[i].start if i < line.search.word.size else line.word[i - 1].stop


cdef inline uint32_t old_flags(const Line* line, uint32_t i) noexcept nogil:
    return line.word[i].flags if line.word else plain_letter(line.text, old_start(line, i)).flags


cdef inline int write_neighbour(Line* line, const Spelling* new, Difference same) except -1 nogil:
    """Rewrite only the letters that differ, in the old word's case pattern."""
    cdef const Alphabet* alphabet = line.text.alphabet
    cdef const uint8_t* text
    cdef uint32_t size = line.search.word.size, i, code
    cdef Letter letter
    if same.before == 0 and same.after == min(size, new.size):
        if old_flags(line, 0) & UPPER and old_flags(line, 1) & LOWER:
            same.after -= 1  # the capital moves to another letter
    for i in range(same.before, new.size - same.after):
        code = new.codes[i]
        if old_flags(line, min(i, size - 1)) & UPPER:
            code = upper(alphabet, code)
        put_code(line, code & CODE_POINT)
        if code > CODE_POINT:
            text, letter.stop = text_of(line.search.index, line.search.chosen), 0
            for _ in range(i + 1):
                letter = read_letter(alphabet, text, letter.stop)
            append_loose_marks(&line.inserted, text, &letter)
    return replace(line, old_start(line, same.before), old_start(line, size - same.after))


cdef inline int begin_token(Line* line, uint32_t start) except -1 nogil:
    """Begin the search for one of a token's words, and return the stage."""
    cdef const Text* text = line.text
    cdef Token* token = &line.read
    cdef Spelling* word = &line.search.word
    cdef PlainWord plain
    cdef uint32_t i, count = 0
    if find_plain_word(text, start, 0, &plain):
        line.word, line.words_left = NULL, 0
        line.plain_starts = plain.letters | 1u << plain.size
        if count_bits(plain.letters) < SHORTEST_WORD:
            return IDLE
        draw_bits(line)  # the choice among one word
        line.search.salt = draw_bits(line)
        spell_short_letters(text.alphabet, text.data + start, word)
        word.codes[word.size - 1] = lower_at_end(
            text.alphabet, char_before(text, start + plain.size).code
        )
        begin_search(&line.search)
        return PROBING
    read_token(line, start, token)
    for i in range(token.size):
        token.places[count] = i
        count += token.letters[i].flags & FIRST != 0
    line.words_left = count
    return search_next_word(line)


cdef inline bint spell_letters(
    const Alphabet* alphabet, const Letter* letters, Spelling* word
) noexcept nogil:
    """Spell a word as the lexicon would, unless it is too long."""
    cdef uint32_t size = 0
    while size == 0 or not letters[size - 1].flags & LAST:
        if size == LONGEST_WORD:
            return False
        word.codes[size] = lower(alphabet, letters[size].code)
        size += 1
    word.codes[size - 1] = lower_at_end(alphabet, letters[size - 1].code)
    word.size = size
    return True


cdef inline int search_next_word(Line* line) noexcept nogil:
    """Begin the search for one of the token's untried words, and return the stage."""
    cdef uint32_t i
    while line.words_left:
        i = draw(line, line.words_left)
        line.word = &line.read.letters[line.read.places[i]]
        line.words_left -= 1
        line.read.places[i] = line.read.places[line.words_left]
        line.search.salt = draw_bits(line)
        if spell_letters(line.text.alphabet, line.word, &line.search.word):
            begin_search(&line.search)
            return PROBING
    return IDLE


cdef inline int sample_substitute(Line* line, uint32_t start) except -1 nogil:
    """Take the search one stage on. IDLE doubles as False: the token has no neighbour."""
    cdef Search* search = &line.search
    cdef Spelling other
    cdef Difference same
    if search.stage == IDLE:
        search.stage = begin_token(line, start)
        return search.stage
    if search.stage == PROBING:
        probe(search)
        if search.pending:
            return PROBING
    else:
        spell_word(search.index, line.text.alphabet, search.chosen, &other)
        if is_one_edit(line.text.alphabet, &search.word, &other, &same):
            search.stage = IDLE
            return write_neighbour(line, &other, same)
    search.stage = CHECKING if choose_candidate(search) else search_next_word(line)
    return search.stage
