"""From a line's number to its edits: which types it gets, how many, and on which tokens."""

from libc.stdint cimport uint8_t, uint32_t, uint64_t

from bits cimport GOLDEN, ROOT_TWO, scramble
from buffer cimport extend
from line cimport Edit, Line, LineType, WordType, count_edits, draw, draw_bits, sort_edits
from text cimport STARTS, Walk, count_tokens, count_words, find_token, step, tokens_before, walk

cdef enum:
    MOST_TYPES = 32  # sets of types are bits of a uint32_t
    QUICK_DRAWS = 8
    USED = 0x7FFFFFFF  # in place of a token that has had its edit

cdef struct Choice:  # one type of the mix; one of its two functions is NULL
    WordType on_token
    LineType on_line
    uint32_t weight
    uint32_t limit  # the sum of the weights up to and including this one

cdef struct Mix:
    Choice[32] choices
    uint32_t size
    uint8_t[256] first_types  # by the top byte of a draw, the first type that it can give
    uint32_t word_types
    uint64_t key  # from the seed and the epoch
    bint dosed  # whether any of the next three was given
    uint64_t prob  # in parts of 2 ** 32
    uint64_t rate  # likewise, or 0 to use `edits`
    uint32_t edits

cdef struct Counts:
    uint64_t noisy  # lines that were to get noise
    uint64_t changed
    uint64_t words  # these two only under a rate
    uint64_t edited_words
    uint64_t[32] drawn
    uint64_t[32] applied

cdef struct Deck:  # a line's tokens, shuffled only as far as they are looked at
    uint32_t* tokens
    uint32_t size
    uint32_t shuffled


cdef inline int deal(Line* line, Deck* deck) except -1 nogil:
    cdef Walk starts = walk(&line.text, STARTS, line.start, line.stop)
    cdef uint32_t size = count_tokens(&line.text, line.start, line.stop), i
    line.tokens.size = 0
    deck[0] = Deck(<uint32_t*>extend(&line.tokens, 4 * size + 4), size, 0)
    for i in range(size):
        step(&starts, &deck.tokens[i])
    return 0


cdef inline int edit_next(Line* line, WordType edit, Deck* deck, uint32_t* next) except -1 nogil:
    """Edit the first unused token from `next` on that the type can change."""
    cdef uint32_t i, j
    while next[0] < deck.size:
        i = next[0]
        next[0] += 1
        if i == deck.shuffled:
            j = i + draw(line, deck.size - i)
            deck.tokens[i], deck.tokens[j] = deck.tokens[j], deck.tokens[i]
            deck.shuffled += 1
        if deck.tokens[i] != USED and edit(line, deck.tokens[i]):
            deck.tokens[i] = USED
            return True
    return False


cdef inline int edit_one_token(Line* line, WordType edit) except -1 nogil:
    """Edit a token chosen evenly among those that the type can change.

    Most tokens fit, so a few draws with replacement usually spare listing them all.
    """
    cdef uint32_t first = tokens_before(&line.text, line.start), next = 0
    cdef uint32_t size = tokens_before(&line.text, line.stop) - first
    cdef Deck deck
    for _ in range(min(size, <uint32_t>QUICK_DRAWS)):
        if edit(line, find_token(&line.text, line.start, first + draw(line, size))):
            return True
    deal(line, &deck)
    return edit_next(line, edit, &deck, &next)


cdef inline uint32_t type_of(const Mix* mix, uint64_t bits, uint32_t type) noexcept nogil:
    """Return the type that random bits stand for, which is not before `type`."""
    cdef uint32_t ticket = (bits >> 32) * mix.choices[mix.size - 1].limit >> 32
    while ticket >= mix.choices[type].limit:
        type += 1
    return type


cdef inline void prepare_mix(Mix* mix) noexcept nogil:
    cdef uint64_t top
    for top in range(256):
        mix.first_types[top] = type_of(mix, top << 56, 0)


cdef inline uint32_t draw_type(const Mix* mix, Line* line) noexcept nogil:
    cdef uint64_t bits = draw_bits(line)
    return type_of(mix, bits, mix.first_types[bits >> 56])


cdef inline uint32_t draw_type_of(const Mix* mix, Line* line, uint32_t types) noexcept nogil:
    cdef uint32_t total = 0, type = 0, ticket, i
    for i in range(mix.size):
        total += mix.choices[i].weight * (types >> i & 1)
    ticket = draw(line, total)
    total = 0
    for i in range(mix.size):
        total += mix.choices[i].weight * (types >> i & 1)
        type += ticket >= total
    return type


cdef inline void drop_overlaps(const Mix* mix, Line* line) noexcept nogil:
    """Where edits overlap, keep that of a word-level type, or else the first."""
    cdef Edit* edits = <Edit*>line.edits.data
    cdef size_t kept = 0, i
    sort_edits(line)
    for i in range(count_edits(line)):
        if kept and edits[i].start < edits[kept - 1].stop:
            if not mix.word_types >> edits[i].type & 1:
                continue
            kept -= 1
        edits[kept] = edits[i]
        kept += 1
    line.edits.size = kept * sizeof(Edit)


cdef inline int apply_dose(
    const Mix* mix, Line* line, uint32_t wanted, uint32_t types, Counts* counts
) except -1 nogil:
    """Apply `wanted` draws of `types`; one that cannot act is drawn no more. Return how many."""
    cdef uint32_t[32] next
    cdef uint32_t done = 0, i
    cdef Deck deck = Deck(NULL, 0, 0)
    cdef const Choice* choice
    cdef bint changed
    if wanted:
        deal(line, &deck)
    for i in range(mix.size):
        next[i] = 0
    while done < wanted and types:
        line.type = draw_type_of(mix, line, types)
        choice = &mix.choices[line.type]
        if choice.on_token:
            changed = edit_next(line, choice.on_token, &deck, &next[line.type])
        else:
            changed = choice.on_line(line)
        if choice.on_line or not changed:
            types &= ~(1u << line.type)
        counts.drawn[line.type] += 1
        counts.applied[line.type] += changed
        done += changed
    return done


cdef inline int apply_type(const Mix* mix, Line* line, Counts* counts) except -1 nogil:
    cdef const Choice* choice = &mix.choices[line.type]
    counts.drawn[line.type] += 1
    if choice.on_token:
        counts.applied[line.type] += edit_one_token(line, choice.on_token)
    else:
        counts.applied[line.type] += choice.on_line(line)
    return 0


cdef inline int make_edits(
    const Mix* mix, Line* line, uint64_t index, uint64_t variant, Counts* counts
) except -1 nogil:
    """Fill `line.edits`, in order. They depend on nothing but these arguments and the text."""
    cdef uint64_t key = scramble(mix.key + variant * GOLDEN), words, wanted
    line.random = scramble(key + index * GOLDEN)
    line.edits.size = line.inserted.size = 0
    counts.noisy += 1
    # Doses go by multiples of irrational numbers, which spread far more evenly than chance.
    if not mix.dosed:
        line.type = draw_type(mix, line)
        apply_type(mix, line, counts)
    elif (scramble(key + 1) + index * GOLDEN) >> 32 >= mix.prob:
        return 0
    elif mix.rate:
        words = count_words(&line.text, line.start, line.stop)
        wanted = (words * mix.rate + ((scramble(key + 2) + index * ROOT_TWO) >> 32)) >> 32
        counts.words += words
        counts.edited_words += apply_dose(mix, line, wanted, mix.word_types, counts)
        line.type = draw_type(mix, line)
        if mix.choices[line.type].on_line:
            apply_type(mix, line, counts)
        drop_overlaps(mix, line)
    else:
        apply_dose(mix, line, mix.edits, <uint32_t>-1 >> 32 - mix.size, counts)
        drop_overlaps(mix, line)
    counts.changed += line.edits.size > 0
    return 0
