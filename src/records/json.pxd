"""Validating one line of JSON Lines, finding the strings at a path, and writing new strings.

A library would give the value but not its place, and every other byte of the line has to stay. Each
function takes where its part starts, and returns where it ends, or NULL if it is malformed. The
line feed ends every walk.
"""

from libc.stdint cimport uint8_t, uint32_t
from libc.string cimport memcmp, strchr, strlen

from common.chars cimport Char, decode
from common.enums cimport EMPTY, MALFORMED, MISSING, NOT_TEXT, TEXT, TOO_DEEP, State
from common.memory cimport Buffer, append, append_byte, append_code, push
from records.spots cimport Place, Places, Spot, next_of, next_to_escape

cdef enum:
    DEEPEST = 100

cdef struct Name:
    const uint8_t* text  # or NULL
    size_t size

cdef struct Step:  # of a path
    Name key
    long number  # as a place in a list, or -1
    bint picks  # whether it takes many items of a list: all, or those whose `key` is `wanted`
    Name wanted

cdef struct Search:
    const uint8_t* block
    const uint8_t* limit
    const Step* path
    uint32_t steps
    State state
    Place value  # the last that was found
    Places* places  # those in the items that were picked
    State fault  # of any of those items, or EMPTY
    Buffer key


cdef inline const uint8_t* skip_space(const uint8_t* at) noexcept nogil:
    while at[0] in b" \t\r":
        at += 1
    return at


cdef inline int read_hex(const uint8_t* at) noexcept nogil:
    """Return the number that four digits give, or -1."""
    cdef int number = 0, i
    for i in range(4):
        if b"0" <= at[i] <= b"9":
            number = 16 * number + at[i] - 0x30
        elif b"a" <= at[i] | 0x20 <= b"f":
            number = 16 * number + (at[i] | 0x20) - 0x57
        else:
            return -1
    return number


cdef inline const uint8_t* skip_string(const uint8_t* at, const uint8_t* limit) noexcept nogil:
    at += 1
    while True:
        at = next_of(at, limit, b'"', b"\\")
        if at[0] != b"\\":
            return at + 1 if at[0] == b'"' else NULL
        if at[1] == b"u" and read_hex(at + 2) >= 0:
            at += 6
        elif at[1] in b'"\\/bfnrt':
            at += 2
        else:
            return NULL


cdef inline int read_string(
    const uint8_t* at, const uint8_t* limit, Buffer* out
) except -1 nogil:
    """Append a checked string's text. Return False if it has half of a surrogate pair."""
    cdef const char* escapes = b'"\"\\\\//b\bf\fn\nr\rt\t'
    cdef const uint8_t* stop
    cdef int code, low
    at += 1
    while True:
        stop = next_of(at, limit, b'"', b"\\")
        append(out, at, stop - at)
        if stop[0] == b'"':
            return True
        if stop[1] != b"u":
            append_byte(out, strchr(escapes, stop[1])[1])
            at = stop + 2
            continue
        code, at = read_hex(stop + 2), stop + 6
        if 0xD800 <= code < 0xE000:
            low = read_hex(at + 2) if at[0] == b"\\" and at[1] == b"u" else -1
            if not code < 0xDC00 <= low < 0xE000:
                return False
            code, at = 0x10000 + ((code - 0xD800) << 10) + low - 0xDC00, at + 6
        append_code(out, code)


cdef inline const uint8_t* skip_digits(const uint8_t* at) noexcept nogil:
    cdef const uint8_t* start = at
    while b"0" <= at[0] <= b"9":
        at += 1
    return at if at > start else NULL


cdef inline const uint8_t* skip_word(const uint8_t* at, const char* word) noexcept nogil:
    cdef size_t size = strlen(word), i
    for i in range(size):
        if at[i] != word[i]:
            return NULL
    return at + size


cdef inline const uint8_t* skip_scalar(const uint8_t* at) noexcept nogil:
    """Skip a number or literal. NaN and Infinity are accepted, since Python writes them."""
    if at[0] in b"tfnN":
        if at[0] in b"tf":
            return skip_word(at, "true") if at[0] == b"t" else skip_word(at, "false")
        return skip_word(at, "null") if at[0] == b"n" else skip_word(at, "NaN")
    at += at[0] == b"-"
    if at[0] == b"I":
        return skip_word(at, "Infinity")
    at = at + 1 if at[0] == b"0" else skip_digits(at)
    if at != NULL and at[0] == b".":
        at = skip_digits(at + 1)
    if at != NULL and at[0] in b"eE":
        at = skip_digits(at + 1 + (at[1] in b"+-"))
    return at


cdef inline int is_string(Search* search, const uint8_t* at, Name name) except -1 nogil:
    search.key.size = 0
    if not read_string(at, search.limit, &search.key) or search.key.size != name.size:
        return False
    return not name.size or not memcmp(search.key.data, name.text, name.size)


cdef inline int is_picked(Search* search, const uint8_t* at, const Step* step) except -1 nogil:
    """Whether the item at `at` has the wanted value. A non-string is compared as raw text."""
    cdef Step own = Step(step.key, -1, False, step.wanted)
    cdef const Step* path = search.path
    cdef uint32_t steps = search.steps
    if step.wanted.text == NULL:
        return True
    search.path, search.steps, search.value = &own, 1, Place(0, 0)
    at = skip_value(search, at, 0, True)
    search.path, search.steps = path, steps
    if at == NULL or not search.value.stop:
        return False
    at = search.block + search.value.start
    if at[0] == b'"':
        return is_string(search, at, step.wanted)
    cdef size_t size = search.value.stop - search.value.start
    return size == step.wanted.size and not memcmp(at, step.wanted.text, size)


cdef inline const uint8_t* skip_value(
    Search* search, const uint8_t* at, uint32_t depth, bint on_path
) except? NULL nogil:
    """Of two equal keys the last counts, as it does in Python."""
    cdef const uint8_t* start = at
    cdef const uint8_t* key
    cdef uint8_t closing = at[0] + 2
    cdef bint goes_on = on_path and depth < search.steps, is_next
    cdef bint picks = goes_on and search.path[depth].picks
    cdef size_t picked = search.places.size
    cdef long number = 0
    if on_path:
        search.state = EMPTY if at[0] == b"n" else MISSING if goes_on else NOT_TEXT
    if at[0] not in b"[{":
        at = skip_string(at, search.limit) if at[0] == b'"' else skip_scalar(at)
        if on_path and not goes_on and at != NULL:
            search.state = TEXT if start[0] == b'"' else search.state
            search.value = Place(start - search.block, at - search.block)
        return at
    if depth == DEEPEST:
        search.state = TOO_DEEP
        return NULL
    if picks and closing == b"]":
        search.state = EMPTY
    at = skip_space(at + 1)
    if at[0] == closing:
        return at + 1
    while True:
        if closing == b"}":
            key = at
            at = skip_string(at, search.limit) if at[0] == b'"' else NULL
            if at == NULL or skip_space(at)[0] != b":":
                return NULL
            is_next = goes_on and not picks and is_string(search, key, search.path[depth].key)
            search.places.size = picked if is_next else search.places.size
            at = skip_space(skip_space(at) + 1)
        elif picks:
            is_next = is_picked(search, at, search.path + depth)
        else:
            is_next = goes_on and search.path[depth].number == number
        at = skip_value(search, at, depth + 1, is_next)
        if at == NULL:
            return NULL
        if picks and closing == b"]":
            if is_next and search.state == TEXT:
                push(search.places, search.value)
            search.fault = max(search.fault, search.state) if is_next else search.fault
            search.state = EMPTY
        at, number = skip_space(at), number + 1
        if at[0] != b",":
            return at + 1 if at[0] == closing else NULL
        at = skip_space(at + 1)


cdef inline int find_strings(Search* search, Spot* spot) except -1 nogil:
    """Add the places of a record's strings at the path, note its `end`, and return its State."""
    cdef const uint8_t* at = skip_space(search.block + spot.start)
    search.state, search.fault = MISSING, EMPTY
    at = skip_value(search, at, 0, True) if at[0] in b"[{" else NULL
    if at == NULL or skip_space(at)[0] != b"\n":
        return TOO_DEEP if search.state == TOO_DEEP else MALFORMED
    spot.end = at - 1 - search.block
    if search.state == TEXT:
        push(search.places, search.value)
    return max(search.state, search.fault)


cdef inline bint escapes_letters(const uint8_t* at, const uint8_t* stop) noexcept nogil:
    """Whether a JSON string escapes all its non-ASCII characters, and has at least one."""
    cdef bint found = False
    while at < stop:
        if at[0] >= 0x80:
            return False
        found |= at[0] == b"\\" and at[1] == b"u" and read_hex(at + 2) >= 0x80
        at += 1 + (at[0] == b"\\")
    return found


cdef inline int write_escape(Buffer* out, uint32_t code) except -1 nogil:
    cdef const char* digits = "0123456789abcdef"
    cdef uint8_t[6] escape = [0x5C, 0x75, 0, 0, 0, 0]
    cdef int i
    if code >= 0x10000:
        write_escape(out, 0xD800 + ((code - 0x10000) >> 10))
        return write_escape(out, 0xDC00 + (code & 0x3FF))
    for i in range(4):
        escape[2 + i] = digits[(code >> (12 - 4 * i)) & 15]
    return append(out, escape, 6)


cdef inline int write_json_string(
    Buffer* out, const uint8_t* at, const uint8_t* stop, bint only_ascii
) except -1 nogil:
    cdef const char* escapes = b'"\"\\\\\nn\rr\tt'
    cdef const uint8_t* plain
    cdef Char one
    append_byte(out, b'"')
    while at < stop:
        plain = at
        at = next_to_escape(at, stop, only_ascii)
        append(out, plain, at - plain)
        if at == stop:
            break
        one = decode(at) if at[0] >= 0x80 else Char(at[0], 1)
        if one.code in b'"\\\n\r\t':
            append_byte(out, b"\\")
            append_byte(out, strchr(escapes, one.code)[1])
        else:
            write_escape(out, one.code)
        at += one.size
    return append_byte(out, b'"')
