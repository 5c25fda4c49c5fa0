"""sound-alike and transliterate, which replace letters as a table in the language's file says.

fastnoise/noise/languages/respellings.py reads the tables.
"""

from libc.stdint cimport uint8_t, uint32_t

from common.bits cimport lowest_bit, pick
from common.chars cimport (
    CODE_POINT, LETTER, LOWER, PLANE, UPPER, WORD, Alphabet, Letter, decode_short, lower, upper,
)
from common.keys cimport may_follow, read_character
from common.memory cimport Numbers, push, release
from noise.deck cimport is_quick_draw
from noise.line cimport Line, draw, next_token, put_code, replace_if_other
from noise.types.contract cimport Memory, Type
from scan.plain_word cimport PlainWord, find_plain_word
from scan.spelling cimport usual_form
from scan.text cimport (
    Field, Text, base_before, char_at, char_before, flags_at, flags_before, is_guarded,
    skip_invisible,
)

cdef enum:
    CERTAIN = 1 << 16
    SCRIPT_REACH = 200  # characters each way
    CEILING_UNIT = CERTAIN // 128
    CEILING_BITS = 10
    LONGEST_RUN = 4

cdef struct Respelling:
    uint32_t letters  # where they start in the pool; the new ones follow them
    uint32_t second  # of the letters, or 0
    uint32_t chance
    uint8_t size
    uint8_t new_size
    uint8_t starts_word
    uint8_t ends_word

cdef struct RespellingList:
    Respelling* data
    size_t size
    size_t capacity

cdef struct Respellings:
    RespellingList rows
    Numbers pool
    Field by_first[PLANE]  # the rows that start with a small letter
    uint8_t scripts[PLANE]  # 1 or 2 for a character that only simplified or traditional Chinese has
    uint8_t ceilings[LONGEST_RUN][1 << CEILING_BITS]  # see `most_chance`
    uint8_t is_in_rows[0x80]

cdef struct Place:
    const Respelling* row
    uint32_t start
    uint32_t stop


cdef inline Field rows_for(
    const Respellings* table, const Alphabet* alphabet, uint32_t code
) noexcept nogil:
    return table.by_first[usual_form(lower(alphabet, code))] if code < PLANE else Field(0, 0)


cdef inline uint32_t match(
    const Line* line, const Respelling* row, const Letter* first, uint32_t limit
) noexcept nogil:
    """Return where a row's letters end, of which the first is known to fit; or 0."""
    cdef const Text* text = line.text
    cdef const uint32_t* letters = (<const Respellings*>line.data).pool.data + row.letters
    cdef uint32_t stop = first.stop, i
    cdef Letter one
    for i in range(1, row.size):
        if stop >= limit:
            return 0
        one = read_character(text.alphabet, text.data, stop)
        if usual_form(lower(text.alphabet, one.code)) != letters[i] or is_guarded(text, stop):
            return 0
        stop = one.stop
    if row.starts_word and flags_before(text, first.start) & WORD:
        return 0
    return 0 if row.ends_word and flags_at(text, stop) & WORD else stop


cdef inline const uint32_t* new_letters(const Line* line, const Respelling* row) noexcept nogil:
    return (<const Respellings*>line.data).pool.data + row.letters + row.size


cdef inline int put_respelling(Line* line, Place* place) except -1 nogil:
    """Жук gives Zhuk, ЖУК gives ZHUK, and Hola without its h gives Ola."""
    cdef const Text* text = line.text
    cdef const uint32_t* new = new_letters(line, place.row)
    cdef Letter one = read_character(text.alphabet, text.data, place.start)
    cdef uint32_t capital = one.flags & UPPER, other = 0, is_capital, i
    if capital:
        other = flags_at(text, skip_invisible(text, one.stop))
        other = other if other & LETTER else base_before(text, place.start)
    for i in range(place.row.new_size):
        is_capital = other & UPPER if i else capital
        put_code(line, upper(text.alphabet, new[i]) if is_capital else new[i])
    return capital and not place.row.new_size


cdef inline bint drops_whole_word(const Text* text, const Place* place) noexcept nogil:
    if place.row.new_size:
        return False
    return not (flags_before(text, place.start) | flags_at(text, place.stop)) & WORD


cdef inline uint8_t script_of(const Respellings* table, uint32_t code) noexcept nogil:
    return table.scripts[code] if code < PLANE else 0


cdef inline uint8_t script_around(const Line* line, uint32_t at) noexcept nogil:
    """Return that of the nearest character that tells, or 0."""
    cdef const Respellings* table = <const Respellings*>line.data
    cdef uint32_t left = at
    cdef uint8_t script = 0
    for _ in range(SCRIPT_REACH):
        if at < line.stop:
            script = script_of(table, char_at(line.text, at).code)
            at += char_at(line.text, at).size
        if left > line.start and not script:
            script = script_of(table, char_before(line.text, left).code)
            left -= char_before(line.text, left).size
        if script or at >= line.stop and left <= line.start:
            break
    return script


cdef inline bint suits_text(const Line* line, const Place* place, int* script) noexcept nogil:
    """Whether the result is a word, well-formed and in the text's script, which starts as -1."""
    cdef const uint32_t* new = new_letters(line, place.row)
    cdef uint32_t size = place.row.new_size, own
    if drops_whole_word(line.text, place):
        return False
    if line.text.data[place.start] < 0xE0:
        return True
    cdef uint32_t before = char_before(line.text, place.start).code
    if size:
        own = script_of(<const Respellings*>line.data, new[0])
        if own and script[0] < 0:
            script[0] = script_around(line, place.start)
        if own and own != script[0] or not may_follow(before, new[0]):
            return False
    return may_follow(new[size - 1] if size else before, char_at(line.text, place.stop).code)


cdef inline size_t run_hash(uint32_t run, uint32_t size) noexcept nogil:
    """A run has a byte of each letter, the last one lowest, and 0 for the edge of a word."""
    return <uint32_t>((run << 8 * (LONGEST_RUN - size)) * 0x9E3779B1u) >> (32 - CEILING_BITS)


cdef inline uint32_t most_chance(const Line* line, uint32_t token) noexcept nogil:
    """Return a quick bound on a token's chances, from the rows that open with each run in it."""
    cdef const Respellings* table = <const Respellings*>line.data
    cdef const uint8_t* data = line.text.data + token
    cdef uint32_t run = 0, total = 0, left, code, size
    cdef PlainWord word
    if not find_plain_word(line.text, token, 0, &word) or table.is_in_rows[data[word.size] & 0x7F]:
        return CERTAIN
    left = word.letters | 1u << word.size
    while left:
        code = decode_short(data + lowest_bit(left)).code
        left &= left - 1
        run = run << 8 | pick(left != 0, lower(line.text.alphabet, code) & 0xFF, 0)
        for size in range(LONGEST_RUN):
            total += table.ceilings[size][run_hash(run, size + 1)]
    return total * CEILING_UNIT


cdef inline void raise_ceiling(Respellings* table, const Respelling* row) noexcept nogil:
    cdef const uint32_t* letters = table.pool.data + row.letters
    cdef uint32_t size = min(row.starts_word + row.size + row.ends_word, <int>LONGEST_RUN)
    cdef uint32_t run = 0, i
    for i in range(size - row.starts_word):
        run = run << 8 | (letters[i] & 0xFF if i < row.size else 0)
    cdef uint8_t* ceiling = &table.ceilings[size - 1][run_hash(run, size)]
    ceiling[0] = min(ceiling[0] + (row.chance + CEILING_UNIT - 1) // CEILING_UNIT, 0xFF)


cdef inline uint32_t choose_place(Line* line, uint32_t token, Place* chosen) noexcept nogil:
    """Choose among a token's places by their chances, and return the sum of those."""
    cdef const Respellings* table = <const Respellings*>line.data
    cdef const Text* text = line.text
    cdef uint32_t limit = next_token(line, token), total = 0, second, i
    cdef Letter one, next = read_character(text.alphabet, text.data, token)
    cdef Place place
    cdef Field rows
    cdef int script = -1
    while next.start < limit and total < 0x7FFFFFFF:
        one, next = next, read_character(text.alphabet, text.data, next.stop)
        rows = rows_for(table, text.alphabet, one.code)
        second = usual_form(lower(text.alphabet, next.code))
        for i in range(rows.start, rows.stop):
            place = Place(table.rows.data + i, one.start, 0)
            if place.row.second in (0, second) and not is_guarded(text, one.start):
                place.stop = match(line, place.row, &one, limit)
            if place.stop and suits_text(line, &place, &script):
                total += place.row.chance
                if draw(line, total) < place.row.chance:
                    chosen[0] = place
    return total


cdef inline int sound_alike(Line* line, uint32_t token) except -1 nogil:
    """The first few tokens are taken only by their chances, so that likely errors come oftener."""
    cdef const Text* text = line.text
    cdef uint32_t ticket = draw(line, CERTAIN) if is_quick_draw(line) else 0
    cdef Place chosen = Place(NULL, 0, 0)
    cdef Letter one
    if ticket >= most_chance(line, token) or ticket >= choose_place(line, token, &chosen):
        return False
    if put_respelling(line, &chosen) and not is_guarded(text, chosen.stop):
        one = read_character(text.alphabet, text.data, chosen.stop)
        if one.flags & LOWER and one.code <= CODE_POINT and one.stop <= next_token(line, token):
            put_code(line, upper(text.alphabet, one.code))
            chosen.stop = one.stop
    return replace_if_other(line, Field(chosen.start, chosen.stop))


cdef inline int transliterate(Line* line) except -1 nogil:
    """Take the first row that fits each place. Adjacent places make one edit."""
    cdef const Respellings* table = <const Respellings*>line.data
    cdef const Text* text = line.text
    cdef size_t edits = line.edits.size
    cdef uint32_t at = line.start, start = at, i
    cdef Place place
    cdef Letter one
    cdef Field rows
    while at < line.stop:
        one = read_character(text.alphabet, text.data, at)
        rows = rows_for(table, text.alphabet, one.code & CODE_POINT)  # a stress mark goes too
        for i in range(rows.start, rows.start if is_guarded(text, at) else rows.stop):
            place = Place(table.rows.data + i, at, 0)
            place.stop = match(line, place.row, &one, line.stop)
            if place.stop:
                put_respelling(line, &place)
                at = place.stop
                break
        else:
            end_run(line, start, at)
            start = at = one.stop
    end_run(line, start, at)
    return line.edits.size > edits


cdef inline int end_run(Line* line, uint32_t start, uint32_t stop) except -1 nogil:
    """A word of only silent letters, such as ь, becomes an apostrophe."""
    if start < stop and line.inserted.size == line.claimed:
        put_code(line, 0x27)
    return start < stop and replace_if_other(line, Field(start, stop))


cdef inline int load_respellings(object given, const Alphabet* alphabet, void* data) except -1:
    """Take the rows, of which those with one first letter are adjacent, and the two scripts."""
    cdef Respellings* table = <Respellings*>data
    cdef Respelling row
    cdef Field* rows
    cdef Py_UCS4 one
    cdef str pattern, letters, new
    respellings, scripts = given
    for pattern, new, chance in respellings:
        letters = pattern.strip("_")
        if not 0 < len(letters) < 256 > len(new) or ord(letters[0]) >= PLANE:
            raise ValueError(f"the respelling of {pattern!r} does not fit")
        row.letters, row.size, row.new_size = table.pool.size, len(letters), len(new)
        row.starts_word, row.ends_word = pattern.startswith("_"), pattern.endswith("_")
        row.chance = max(1, round(chance * <int>CERTAIN))
        for one in letters:
            push(&table.pool, usual_form(one))
            if usual_form(one) < 0x80:
                table.is_in_rows[usual_form(one)] = True
        for one in new:
            push(&table.pool, <uint32_t>one)
        row.second = table.pool.data[row.letters + 1] if row.size > 1 else 0
        raise_ceiling(table, &row)
        rows = &table.by_first[table.pool.data[row.letters]]
        rows[0] = Field(rows.start if rows.stop else table.rows.size, table.rows.size + 1)
        push(&table.rows, row)
    for number, letters in enumerate(scripts, 1):
        for one in letters:
            table.scripts[<uint32_t>one % PLANE] = number
    return 0


cdef inline void free_respellings(void* data) noexcept nogil:
    release(&(<Respellings*>data).rows)
    release(&(<Respellings*>data).pool)


cdef inline Type with_table(Type type) noexcept:
    type.load, type.data = load_respellings, Memory(sizeof(Respellings), free_respellings)
    return type
