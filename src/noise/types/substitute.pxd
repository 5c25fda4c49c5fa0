"""sample-substitute: a word becomes a lexicon word that is one edit away.

Each stage of the search ends by prefetching the memory that the next stage reads:

    RECALLING --- the word is in the cache ------------------------------> the edit
        +--> PROBING the index --> SIFTING its candidates, which are then known --+
"""

from libc.stdint cimport uint8_t, uint32_t, uint64_t

from common.bits cimport PREFETCH, count_bits, select_bit
from common.memory cimport push, release
from common.chars cimport (
    CODE_POINT, FIRST, LAST, LOWER, UPPER, Alphabet, Letter, append_loose_marks, decode, lower,
    lower_at_end, read_letter, upper,
)
from common.keys cimport is_keyed_at, may_follow, split_nukta
from noise.line cimport Line, Token, draw, put_code, read_token, replace, replace_if_other
from lexicon.known cimport (
    DELETION, INSERTION, REPLACEMENT, SWAP, Known, KnownWords, Neighbour, Neighbours, neighbours_in,
    open_known, remember, slot_of,
)
from lexicon.neighbours cimport (
    LONGEST_WORD, Bucket, Index, Search, Slot, Spelling, begin_search, hash_spelling,
    prepare_index, probe, spell_keys, spell_short_letters, spell_word, text_of,
)
from noise.types.contract cimport WAIT, Memory, Type, word_level
from scan.plain_word cimport SHORTEST_WORD, PlainWord, find_plain_word, plain_letter
from scan.text cimport Field, Text, char_at, char_before

cdef enum:  # Substitution.stage
    IDLE = 0
    DONE = 1
    RECALLING = WAIT
    PROBING = WAIT + 1
    SIFTING = WAIT + 2

cdef struct Substitution:  # the type's scratch: what a line keeps while it waits for memory
    uint32_t stage
    uint64_t hash
    Neighbours found
    Token read
    uint32_t words_left
    Letter* word  # or NULL for a plain word,
    uint32_t plain_starts  # whose letters and end are these bits
    Search search


cdef inline Substitution* own(const Line* line) noexcept nogil:
    return <Substitution*>line.scratch


cdef inline KnownWords* known(const Line* line) noexcept nogil:
    return <KnownWords*>line.kept


cdef inline bint is_one_edit(
    const Alphabet* alphabet, const Spelling* a, const Spelling* b, Neighbour* edit
) noexcept nogil:
    cdef uint32_t shorter = min(a.size, b.size), before = 0, after = 0, left, change
    while before < shorter and a.codes[before] == b.codes[before]:
        before += 1
    while before + after < shorter and a.codes[a.size - 1 - after] == b.codes[b.size - 1 - after]:
        after += 1
    left = max(a.size, b.size) - before - after
    change = SWAP if left == 2 else REPLACEMENT + b.size - a.size
    edit[0] = Neighbour(b.codes[before] if before < b.size else 0, before << 2 | change & 3)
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


cdef inline uint32_t word_stop(const Letter* letter) noexcept nogil:
    while not letter.flags & LAST:
        letter += 1
    return letter.stop


cdef inline int write_keyed(Line* line, Neighbour new) except -1 nogil:
    """Korean and Indic words are neighbours by their keys, and are replaced whole."""
    cdef const uint8_t* text = text_of(<const Index*>line.data, new.packed >> 9)
    cdef uint32_t start = own(line).word.start, stop = word_stop(own(line).word), last = 0, i
    cdef uint32_t codes[2]
    if not may_follow(char_before(line.text, start).code, decode(text).code):
        return False
    while text[0] != b"\n":
        for i in range(split_nukta(decode(text).code, codes)):
            last = codes[i]
            put_code(line, last)
        text += decode(text).size
    if may_follow(last, char_at(line.text, stop).code):
        return replace_if_other(line, Field(start, stop))
    line.inserted.size = line.claimed
    return False


cdef inline int write_neighbour(Line* line, Neighbour new) except -1 nogil:
    """Rewrite only the letters that differ, in the old word's case pattern."""
    cdef const Alphabet* alphabet = line.text.alphabet
    cdef const Spelling* old = &own(line).search.word
    cdef const uint8_t* text
    cdef uint32_t before = (new.packed >> 2) & 0x7F, change = new.packed & 3, i, code
    cdef uint32_t removed = (change != INSERTION) + (change == SWAP)
    cdef uint32_t added = (change != DELETION) + (change == SWAP)
    cdef Letter letter
    if own(line).word and is_keyed_at(line.text.data + own(line).word.start):
        return write_keyed(line, new)
    if before + removed > old.size:  # two words had one hash
        return False
    if before == 0 and removed != added:
        if old_flags(line, 0) & UPPER and old_flags(line, 1) & LOWER:
            removed, added = removed + 1, added + 1  # the capital moves to another letter
    for i in range(before, before + added):
        code = new.code if i == before else old.codes[before]
        if old_flags(line, min(i, old.size - 1)) & UPPER:
            code = upper(alphabet, code)
        put_code(line, code & CODE_POINT)
        if code > CODE_POINT:
            text, letter.stop = text_of(<const Index*>line.data, new.packed >> 9), 0
            for _ in range(i + 1):
                letter = read_letter(alphabet, text, letter.stop)
            append_loose_marks(&line.inserted, text, &letter)
    cdef uint32_t start = old_start(line, before), stop = old_start(line, before + removed)
    if own(line).word and removed:  # a soft hyphen after the edit stays
        stop = own(line).word[before + removed - 1].stop
    return replace(line, start, stop)


cdef inline int begin_recall(Line* line) noexcept nogil:
    own(line).hash = hash_spelling(own(line).search.index, &own(line).search.word)
    PREFETCH(slot_of(known(line), own(line).hash))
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
        spell_short_letters(text.alphabet, text.data + start, word)
        word.codes[word.size - 1] = lower_at_end(
            text.alphabet, char_before(text, start + plain.size).code
        )
        return begin_recall(line)
    read_token(line, start, token, True)
    for i in range(token.size):
        token.places[count] = i
        count += token.letters[i].flags & FIRST != 0
    own(line).words_left = count
    return search_next_word(line)


cdef inline bint spell_letters(
    const Text* text, const Letter* letters, Spelling* word
) noexcept nogil:
    """Spell a word as the lexicon would, unless it is too long or too short."""
    cdef const Alphabet* alphabet = text.alphabet
    cdef uint32_t size = 0
    if is_keyed_at(text.data + letters.start):
        spell_keys(alphabet, text.data + letters.start, word_stop(letters) - letters.start, word)
        return SHORTEST_WORD <= word.size < LONGEST_WORD - 1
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
        i = draw(line, own(line).words_left) if own(line).words_left > 1 else 0
        own(line).word = &own(line).read.letters[own(line).read.places[i]]
        own(line).words_left -= 1
        own(line).read.places[i] = own(line).read.places[own(line).words_left]
        if spell_letters(line.text, own(line).word, &own(line).search.word):
            return begin_recall(line)
    return IDLE


cdef inline int choose_among(Line* line, const Neighbour* found, uint32_t count) except -1 nogil:
    if count and write_neighbour(line, found[draw(line, count)]):
        return DONE
    return search_next_word(line)


cdef inline int recall(Line* line) except -1 nogil:
    cdef Known* slot = slot_of(known(line), own(line).hash)
    if slot.hash == own(line).hash:
        return choose_among(line, neighbours_in(known(line), slot), slot.count)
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


cdef inline bint has_edit(const Neighbours* found, Neighbour edit) noexcept nogil:
    cdef size_t i
    for i in range(found.size):
        if found.data[i].packed == edit.packed:
            return True
    return False


cdef inline int sift(Line* line) except -1 nogil:
    """Keep the true neighbours. The word itself is a candidate for each key, and a swap for two."""
    cdef Search* search = &own(line).search
    cdef Neighbours* found = &own(line).found
    cdef uint32_t itself = <uint32_t>-1, word
    cdef Spelling other
    cdef Neighbour edit
    cdef size_t i
    found.size = 0
    for i in range(search.candidates.size):
        word = search.candidates.data[i]
        if word == itself:
            continue
        spell_word(search.index, line.text.alphabet, word, &other)
        if is_one_edit(line.text.alphabet, &search.word, &other, &edit):
            edit.packed |= word << 9
            if not (edit.packed & 3 == SWAP and has_edit(found, edit)):
                push(found, edit)
        elif edit.packed >> 2 == other.size == search.word.size:
            itself = word
    remember(known(line), own(line).hash, found[0])
    return choose_among(line, found.data, found.size)


cdef inline int sample_substitute(Line* line, uint32_t start) except -1 nogil:
    """Advance the search by one stage. IDLE doubles as False, and DONE as True."""
    cdef Substitution* state = own(line)
    if state.stage <= DONE:
        state.search.index = <const Index*>line.data
        if known(line).slots == NULL:
            open_known(known(line), state.search.index.size)
        state.stage = begin_token(line, start)
    elif state.stage == RECALLING:
        state.stage = recall(line)
    elif state.stage == PROBING:
        state.stage = take_probe(line)
    else:
        state.stage = sift(line)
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
    release(&(<Substitution*>scratch).found)


cdef inline void free_known(void* kept) noexcept nogil:
    release(&(<KnownWords*>kept).memory)


cdef inline Type substitute_type() noexcept:
    cdef Type type = word_level("sample-substitute", sample_substitute)
    type.load, type.data = load_index, Memory(sizeof(Index), NULL)
    type.scratch = Memory(sizeof(Substitution), free_substitution)
    type.kept = Memory(sizeof(KnownWords), free_known)
    return type
