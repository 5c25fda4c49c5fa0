"""sample-substitute: a word becomes a lexicon word that is one edit away.

Each stage of the search ends by asking for the memory that the next one reads:

    RECALLING --- the thread has met the word ---------------------------> WRITING
        +--> PROBING the index --> SIFTING its candidates, which are then known --+
"""

from libc.stdint cimport uint8_t, uint32_t, uint64_t

from common.bits cimport PREFETCH, count_bits, select_bit
from common.memory cimport Buffer, release
from common.chars cimport (
    CODE_POINT, FIRST, LAST, LOWER, UPPER, Alphabet, Letter, append_loose_marks, lower,
    lower_at_end, read_letter, upper,
)
from noise.line cimport Line, Token, draw, draw_bits, put_code, read_token, replace
from lexicon.known cimport (
    Known, KnownWords, draw_neighbour, open_known, remember, slot_of, words_in,
)
from lexicon.neighbours cimport (
    LONGEST_WORD, Bucket, Index, Search, Slot, Spelling, begin_search, hash_spelling,
    prepare_index, probe, spell_short_letters, spell_word, text_of,
)
from noise.types.contract cimport WAIT, Memory, Type, word_level
from scan.plain_word cimport SHORTEST_WORD, PlainWord, find_plain_word, plain_letter
from scan.text cimport Text, char_before

cdef enum:  # Substitution.stage
    IDLE = 0
    RECALLING = WAIT
    PROBING = WAIT + 1
    SIFTING = WAIT + 2
    WRITING = WAIT + 3

cdef struct Difference:
    uint32_t before  # the letters that two words share at their start
    uint32_t after  # and at their end

cdef struct Substitution:  # the type's scratch: what a line keeps while it waits for memory
    uint32_t stage
    uint32_t chosen
    uint64_t hash
    uint64_t salt
    KnownWords* known
    Token read
    uint32_t words_left
    Letter* word  # or NULL for a plain word,
    uint32_t plain_starts  # whose letters and end are these bits
    Search search


cdef inline Substitution* own(const Line* line) noexcept nogil:
    return <Substitution*>line.scratch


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
    if own(line).word == NULL:
        return line.token + select_bit(own(line).plain_starts, i)
    cdef const Letter* word = own(line).word
    return word[i].start if i < own(line).search.word.size else word[i - 1].stop


cdef inline uint32_t old_flags(const Line* line, uint32_t i) noexcept nogil:
    cdef const Letter* word = own(line).word
    return word[i].flags if word else plain_letter(line.text, old_start(line, i)).flags


cdef inline int write_neighbour(Line* line, const Spelling* new, Difference same) except -1 nogil:
    """Rewrite only the letters that differ, in the old word's case pattern."""
    cdef const Alphabet* alphabet = line.text.alphabet
    cdef const uint8_t* text
    cdef uint32_t size = own(line).search.word.size, i, code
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
            text, letter.stop = text_of(<const Index*>line.data, own(line).chosen), 0
            for _ in range(i + 1):
                letter = read_letter(alphabet, text, letter.stop)
            append_loose_marks(&line.inserted, text, &letter)
    cdef uint32_t start = old_start(line, same.before), stop = old_start(line, size - same.after)
    if own(line).word and start < stop:  # a soft hyphen after the edit stays
        stop = own(line).word[size - same.after - 1].stop
    return replace(line, start, stop)


cdef inline int begin_recall(Line* line) noexcept nogil:
    own(line).hash = hash_spelling(own(line).search.index, &own(line).search.word)
    PREFETCH(slot_of(own(line).known, own(line).hash))
    return RECALLING


cdef inline int begin_token(Line* line, uint32_t start) except -1 nogil:
    """Begin the search for one of a token's words, and return the stage."""
    cdef const Text* text = line.text
    cdef Token* token = &own(line).read
    cdef Spelling* word = &own(line).search.word
    cdef PlainWord plain
    cdef uint32_t i, count = 0
    if find_plain_word(text, start, 0, &plain):
        own(line).word, own(line).words_left = NULL, 0
        own(line).plain_starts = plain.letters | 1u << plain.size
        if count_bits(plain.letters) < SHORTEST_WORD:
            return IDLE
        draw_bits(line)  # the choice among one word
        own(line).salt = draw_bits(line)
        spell_short_letters(text.alphabet, text.data + start, word)
        word.codes[word.size - 1] = lower_at_end(
            text.alphabet, char_before(text, start + plain.size).code
        )
        return begin_recall(line)
    read_token(line, start, token)
    for i in range(token.size):
        token.places[count] = i
        count += token.letters[i].flags & FIRST != 0
    own(line).words_left = count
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
    while own(line).words_left:
        i = draw(line, own(line).words_left)
        own(line).word = &own(line).read.letters[own(line).read.places[i]]
        own(line).words_left -= 1
        own(line).read.places[i] = own(line).read.places[own(line).words_left]
        own(line).salt = draw_bits(line)
        if spell_letters(line.text.alphabet, own(line).word, &own(line).search.word):
            return begin_recall(line)
    return IDLE


cdef inline int choose_among(Line* line, const uint32_t* words, uint32_t count) noexcept nogil:
    if not count:
        return search_next_word(line)
    own(line).chosen = draw_neighbour(words, count, own(line).salt)
    PREFETCH(own(line).search.index.slots + own(line).chosen)
    return WRITING


cdef inline int recall(Line* line) noexcept nogil:
    cdef const Known* slot = slot_of(own(line).known, own(line).hash)
    if slot.hash == own(line).hash:
        return choose_among(line, words_in(own(line).known, slot), slot.count)
    begin_search(&own(line).search)
    return PROBING


cdef inline int take_probe(Line* line) except -1 nogil:
    cdef Search* search = &own(line).search
    cdef uint32_t i
    probe(search)
    if search.pending:
        return PROBING
    for i in range(search.candidates.size):
        PREFETCH(search.index.slots + search.candidates.data[i])
    return SIFTING


cdef inline int sift(Line* line) noexcept nogil:
    """Keep the true neighbours among the candidates. The word itself is there once for each key."""
    cdef Search* search = &own(line).search
    cdef uint32_t* words = search.candidates.data
    cdef uint32_t count = 0, itself = <uint32_t>-1, i
    cdef Spelling other
    cdef Difference same
    for i in range(search.candidates.size):
        if words[i] != itself:
            spell_word(search.index, line.text.alphabet, words[i], &other)
            if is_one_edit(line.text.alphabet, &search.word, &other, &same):
                words[count] = words[i]
                count += 1
            elif same.before == other.size == search.word.size:
                itself = words[i]
    remember(own(line).known, own(line).hash, words, count)
    return choose_among(line, words, count)


cdef inline int sample_substitute(Line* line, uint32_t start) except -1 nogil:
    """Take the search one stage on. IDLE doubles as False: the token has no neighbour."""
    cdef Substitution* state = own(line)
    cdef Spelling other
    cdef Difference same
    if state.stage == IDLE:
        state.search.index = <const Index*>line.data
        state.known = open_known(<Buffer*>line.kept, state.search.index.size)
        state.stage = begin_token(line, start)
    elif state.stage == RECALLING:
        state.stage = recall(line)
    elif state.stage == PROBING:
        state.stage = take_probe(line)
    elif state.stage == SIFTING:
        state.stage = sift(line)
    else:
        state.stage = IDLE
        spell_word(state.search.index, line.text.alphabet, state.chosen, &other)
        if is_one_edit(line.text.alphabet, &state.search.word, &other, &same):
            return write_neighbour(line, &other, same)
    return state.stage


cdef inline int load_index(object given, const Alphabet* alphabet, void* data) except -1:
    """Take what `WordTable.build_index` returns."""
    cdef const uint8_t[::1] words, slots, table
    cdef Index* index = <Index*>data
    words, slots, table = given
    index.words, index.slots = &words[0], <const Slot*>&slots[0]
    index.table = <const Bucket*>&table[0]
    prepare_index(index, len(slots) // sizeof(Slot), len(table) // sizeof(Bucket))
    return 0


cdef inline void free_substitution(void* scratch) noexcept nogil:
    release(&(<Substitution*>scratch).search.candidates)


cdef inline void free_known(void* kept) noexcept nogil:
    release(<Buffer*>kept)


cdef inline Type substitute_type() noexcept:
    cdef Type type = word_level("sample-substitute", sample_substitute)
    type.load, type.data = load_index, Memory(sizeof(Index), NULL)
    type.scratch = Memory(sizeof(Substitution), free_substitution)
    type.kept = Memory(sizeof(Buffer), free_known)
    return type
