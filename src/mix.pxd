"""From a line's number to its edits, step by step: which types it gets, and how many."""

from libc.stdint cimport uint8_t, uint32_t, uint64_t

from bits cimport GOLDEN, ROOT_TWO, lowest_bit, pick, scramble
from line cimport WAIT, Edit, Line, LineType, WordType, count_edits, draw, draw_bits, sort_edits
from text cimport count_words
from tokens cimport QUICK_DRAWS, choose_token, open_deck, use_token

cdef enum:
    MOST_TYPES = 32  # sets of types are bits of a uint32_t

# A line's next step is a type's number in the mix, or one of these.
cdef enum:
    RESUME = 32  # and 33: the type has asked to wait for memory
    CHOOSE_TOKEN = 34
    FINISHED = 35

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
    cdef uint32_t total = 0, left = types, type = 0, ticket
    while left:
        total += mix.choices[lowest_bit(left)].weight
        left &= left - 1
    ticket = draw(line, total)
    total = 0
    while types:
        type = pick(ticket >= total, lowest_bit(types), type)
        total += mix.choices[lowest_bit(types)].weight
        types &= types - 1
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


cdef inline uint32_t first_step(const Mix* mix, uint32_t type) noexcept nogil:
    return pick(mix.word_types >> type & 1, CHOOSE_TOKEN, type)


cdef inline uint32_t next_in_dose(const Mix* mix, Line* line, Counts* counts) noexcept nogil:
    """Draw the next type. After the words of a rate comes one draw for the whole line."""
    if line.wanted and line.types:
        line.type = draw_type_of(mix, line, line.types)
        return first_step(mix, line.type)
    if line.last_draw:
        line.last_draw, line.types = False, 0
        line.type = draw_type(mix, line)
        if mix.choices[line.type].on_line:
            return line.type
    drop_overlaps(mix, line)
    counts.changed += line.edits.size > 0
    return FINISHED


cdef inline uint32_t begin_edits(
    const Mix* mix, Line* line, uint64_t index, uint64_t variant, Counts* counts
) noexcept nogil:
    """Return the first step. The edits depend on nothing but these arguments and the text."""
    cdef uint64_t key = scramble(mix.key + variant * GOLDEN), words
    line.random = scramble(key + index * GOLDEN)
    line.edits.size = line.inserted.size = line.claimed = 0
    counts.noisy += 1
    if not mix.dosed:
        open_deck(line, QUICK_DRAWS)
        line.type = draw_type(mix, line)
        return first_step(mix, line.type)
    # Doses go by multiples of irrational numbers, which spread far more evenly than chance.
    if (scramble(key + 1) + index * GOLDEN) >> 32 >= mix.prob:
        return FINISHED
    open_deck(line, 0)
    line.last_draw = mix.rate != 0
    if mix.rate:
        words = count_words(line.text, line.start, line.stop)
        counts.words += words
        line.wanted = (words * mix.rate + ((scramble(key + 2) + index * ROOT_TWO) >> 32)) >> 32
        line.types = mix.word_types
    else:
        line.wanted, line.types = mix.edits, <uint32_t>-1 >> 32 - mix.size
    return next_in_dose(mix, line, counts)


cdef inline int take_step(
    const Mix* mix, Line* line, uint32_t step, Counts* counts
) except -1 nogil:
    """Return the next step. Once that is FINISHED, `line.edits` are complete and in order."""
    cdef const Choice* choice = &mix.choices[line.type]
    cdef int changed = False
    if step == CHOOSE_TOKEN:
        if choose_token(line):
            return line.type
    elif choice.on_token:
        changed = choice.on_token(line, line.token)
        if changed != 1:
            return pick(changed != 0, RESUME + changed - WAIT, CHOOSE_TOKEN)
    else:
        changed = choice.on_line(line)
    counts.drawn[line.type] += 1
    counts.applied[line.type] += changed
    if not mix.dosed:
        counts.changed += changed
        return FINISHED
    if choice.on_token and changed:
        use_token(line)
        counts.edited_words += mix.rate != 0
    else:  # a type that cannot act, or not again, is drawn no more
        line.types &= ~(1u << line.type)
    line.wanted -= changed
    return next_in_dose(mix, line, counts)


cdef inline int make_edits(
    const Mix* mix, Line* line, uint64_t index, uint64_t variant, Counts* counts
) except -1 nogil:
    """Take all the steps of one line."""
    cdef uint32_t step = begin_edits(mix, line, index, variant, counts)
    while step != FINISHED:
        step = take_step(mix, line, step, counts)
    return 0
