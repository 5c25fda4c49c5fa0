"""A language's table of letter replacements, for sound-alike and transliterate.

fastnoise/noise/languages/respellings.py reads it from the language's file.
"""

from libc.stdint cimport uint8_t, uint32_t

from common.chars cimport LETTER, PLANE, UPPER, WORD, Alphabet, Letter, lower, upper
from common.keys cimport read_character
from common.memory cimport Numbers, push, release
from noise.line cimport Line, put_code
from noise.types.contract cimport Memory, Type
from scan.spelling cimport usual_form
from scan.text cimport Field, Text, base_before, flags_at, flags_before, is_guarded, skip_invisible

cdef enum:
    CERTAIN = 1 << 16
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
    uint8_t ceilings[LONGEST_RUN][1 << CEILING_BITS]  # the chances of the rows that open with a run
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
    """Жук gives Zhuk, and ЖУК gives ZHUK. Return whether a capital was dropped."""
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


cdef inline size_t run_hash(uint32_t run, uint32_t size) noexcept nogil:
    """A run has a byte of each letter, the last one lowest, and 0 for the edge of a word."""
    return <uint32_t>((run << 8 * (LONGEST_RUN - size)) * 0x9E3779B1u) >> (32 - CEILING_BITS)


cdef inline void raise_ceiling(Respellings* table, const Respelling* row) noexcept nogil:
    cdef const uint32_t* letters = table.pool.data + row.letters
    cdef uint32_t size = min(row.starts_word + row.size + row.ends_word, <int>LONGEST_RUN)
    cdef uint32_t run = 0, i
    for i in range(size - row.starts_word):
        run = run << 8 | (letters[i] & 0xFF if i < row.size else 0)
    cdef uint8_t* ceiling = &table.ceilings[size - 1][run_hash(run, size)]
    ceiling[0] = min(ceiling[0] + (row.chance + CEILING_UNIT - 1) // CEILING_UNIT, 0xFF)


cdef inline int load_respellings(object given, const Alphabet* alphabet, void* data) except -1:
    """Load the rows, which are grouped by first letter, and the two Chinese scripts' letters."""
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
