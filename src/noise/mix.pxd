"""The per-line state machine: which noise types a line draws, and how many edits it gets.

    first_step
        |
        v                                 a dose wants more edits               FINISHED
    draw a type <---------------------------------------------------------------+   ^
        |                                                                       |   |
        +-- line-level ---------------------> the type edits the line --------> +---+
        |                                                                       ^
        +-- word-level --> choose a token --> the type edits the token -------->+
                            |      ^              |       |      ^              ^
                            |      +--- no edit --+     WAIT -> RESUME          |
                            +--- no token is left ------------------------------+

A step is one call of a type, and queues.pxd takes many lines through the same step together. All
that a line must remember in between is in its Line.
"""

from libc.stdint cimport uint8_t, uint32_t, uint64_t

from common.bits cimport (
    CHECKED, GOLDEN, ROOT_TWO, count_bits, low_bits, lowest_bit, pick, scramble, select_bit,
)
from noise.deck cimport QUICK_DRAWS, open_deck, use_token
from noise.line cimport MOST_TYPES, Edit, Line, draw, draw_bits, sort_edits
from noise.types.contract cimport WAITS, Type, enforce_contract
from scan.text cimport count_words
from terms.finder cimport TermTable

cdef enum Step:  # any lower number is a type's, in the mix
    RESUME = MOST_TYPES  # the first of WAITS
    FINISHED = RESUME + WAITS
    STEPS = FINISHED + 1

cdef struct Member:  # one type of the mix
    Type type
    void* data
    void* kept  # in one thread's copy of the mix
    size_t scratch_at  # in `Line.all_scratch`
    uint32_t weight
    uint64_t chance  # of a type that always applies, in parts of 2 ** 32
    uint32_t limit  # the sum of the weights up to and including this one

cdef struct Mix:
    Member members[MOST_TYPES]  # the types to draw from, then the types that always apply
    uint32_t size  # of the former
    uint32_t always  # and of the latter
    size_t scratch_size
    uint8_t[256] first_types  # by the top byte of a draw, the first type that it can give
    uint32_t word_types
    bint has_later  # whether any type may leave work for later
    bint has_loaded_habit  # a habit with loaded data, which may write letters of any script
    bint is_even  # whether all the types to draw from have the same weight
    uint64_t key  # from the seed and the epoch
    TermTable terms
    bint protection
    bint tokenized
    bint dosed  # whether any of the next three was given
    uint64_t prob  # in parts of 2 ** 32
    uint64_t rate  # likewise, or 0 to use `edits`
    uint32_t edits

cdef struct Counts:
    uint64_t noisy  # lines that were to get noise
    uint64_t changed
    uint64_t words  # these three only under a rate
    uint64_t characters  # the `words` that are single letters of a script without spaces
    uint64_t edited_words
    uint64_t drawn[MOST_TYPES]
    uint64_t applied[MOST_TYPES]


cdef inline uint32_t type_of(const Mix* mix, uint64_t bits, uint32_t type) noexcept nogil:
    """Return the type that random bits stand for, which is not before `type`."""
    cdef uint32_t ticket = ((bits >> 32) * mix.members[mix.size - 1].limit) >> 32
    while ticket >= mix.members[type].limit:
        type += 1
    return type


cdef inline void prepare_mix(Mix* mix) noexcept nogil:
    """Compute the fields that derive from `members`."""
    cdef uint32_t total = 0, i
    cdef Member* member
    for i in range(mix.size + mix.always):
        member = &mix.members[i]
        total += member.weight
        member.limit, member.scratch_at = total, mix.scratch_size
        mix.scratch_size += (member.type.scratch.size + 15) // 16 * 16
        mix.word_types |= <uint32_t>(member.type.on_token != NULL) << i
        mix.has_later |= member.type.on_later != NULL
        mix.has_loaded_habit |= i >= mix.size and member.type.load != NULL
    mix.is_even = True
    for i in range(mix.size):
        mix.is_even &= mix.members[i].weight == mix.members[0].weight
    for i in range(256):
        mix.first_types[i] = type_of(mix, <uint64_t>i << 56, 0)


cdef inline uint32_t draw_type(const Mix* mix, Line* line) noexcept nogil:
    cdef uint64_t bits = draw_bits(line)
    return type_of(mix, bits, mix.first_types[bits >> 56])


cdef inline uint32_t draw_type_of(const Mix* mix, Line* line, uint32_t types) noexcept nogil:
    cdef uint32_t total = 0, left = types, type = 0, ticket
    if mix.is_even:
        total = mix.members[0].weight
        return select_bit(types, draw(line, total * count_bits(types)) // total)
    while left:
        total += mix.members[lowest_bit(left)].weight
        left &= left - 1
    ticket = draw(line, total)
    total = 0
    while types:
        type = pick(ticket >= total, lowest_bit(types), type)
        total += mix.members[lowest_bit(types)].weight
        types &= types - 1
    return type


cdef inline int run_type(const Mix* mix, Line* line, bint later) except -1 nogil:
    """Call `line.type`, or its `on_later`, and return its result. Its edits are then in order."""
    cdef const Member* member = &mix.members[line.type]
    cdef const Type* type = &member.type
    cdef size_t before = line.edits.size
    cdef int result
    line.data, line.kept = member.data, member.kept
    line.scratch = line.all_scratch + member.scratch_at
    if later:
        result = type.on_later(line)
    else:
        result = type.on_token(line, line.token) if type.on_token else type.on_line(line)
    if type.unordered:
        sort_edits(line, before)
    if CHECKED:
        enforce_contract(type, line, before, result)
    return result


cdef inline void drop_overlaps(const Mix* mix, Line* line) noexcept nogil:
    """Where edits overlap, keep that of a word-level type, or else the first."""
    cdef Edit* edits = line.edits.data
    cdef size_t kept = 0, i
    sort_edits(line, 0)
    for i in range(line.edits.size):
        if kept and edits[i].start < edits[kept - 1].stop:
            if not mix.word_types & edits[i].types:
                continue
            kept -= 1
        edits[kept] = edits[i]
        kept += 1
    line.edits.size = kept
    for i in range(kept):
        line.changed_by |= edits[i].types


cdef inline uint32_t next_in_dose(const Mix* mix, Line* line) noexcept nogil:
    """Draw the next type. After the words of a rate comes one draw for the whole line."""
    if line.wanted and line.types:
        line.type = draw_type_of(mix, line, line.types)
        return line.type
    if line.last_draw:
        line.last_draw, line.types = False, 0
        line.type = draw_type(mix, line)
        if mix.members[line.type].type.on_line:
            return line.type
    drop_overlaps(mix, line)
    return FINISHED


cdef inline uint32_t spread(uint64_t key, uint64_t index, uint64_t irrational) noexcept nogil:
    """Return term `index` of a low-discrepancy (Weyl) sequence, as a fraction of 2 ** 32."""
    return (scramble(key) + index * irrational) >> 32


cdef inline uint64_t key_of(const Mix* mix, uint64_t variant) noexcept nogil:
    return scramble(mix.key + variant * GOLDEN)


cdef inline bint seed_line(
    const Mix* mix, Line* line, uint64_t index, uint64_t key
) noexcept nogil:
    """Seed the line's random numbers from `key` and `index`, and return whether it gets noise."""
    line.random = scramble(key + index * GOLDEN)
    if mix.rate:
        line.wanted = spread(key + 2, index, ROOT_TWO)  # until `first_step` adds the words
    return not mix.dosed or spread(key + 1, index, GOLDEN) < mix.prob


cdef inline uint32_t first_step(
    const Mix* mix, Line* line, uint32_t characters, Counts* counts
) noexcept nogil:
    """Return the line's first step. `characters` counts its letters of scripts without spaces."""
    cdef uint64_t words
    if not mix.dosed:
        open_deck(line, QUICK_DRAWS)
        line.type = draw_type(mix, line)
        return line.type
    open_deck(line, 0)
    line.last_draw = mix.rate != 0
    if mix.rate:
        words = count_words(line.text, line.start, line.stop) + characters
        counts.words += words
        counts.characters += characters
        line.wanted, line.types = (words * mix.rate + line.wanted) >> 32, mix.word_types
    else:
        line.wanted, line.types = mix.edits, low_bits(mix.size)
    return next_in_dose(mix, line)


cdef inline uint32_t step_after(
    const Mix* mix, Line* line, bint changed, Counts* counts
) noexcept nogil:
    """Count what the line's type has done, and return the next step."""
    counts.drawn[line.type] += 1
    counts.applied[line.type] += changed
    if not mix.dosed:
        line.changed_by |= <uint32_t>changed << line.type
        return FINISHED
    if changed and (mix.word_types >> line.type) & 1:
        use_token(line)
        counts.edited_words += mix.rate != 0
    else:  # a type that cannot act, or not again, is drawn no more
        line.types &= ~(1u << line.type)
    line.wanted -= changed
    return next_in_dose(mix, line)
