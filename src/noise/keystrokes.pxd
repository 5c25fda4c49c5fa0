"""One keystroke error (a *slip*) in a token of Korean or an Indic script; see common/keys.pxd.

The token is taken apart into keys, one slip that leaves it well-formed is chosen, and the keys are
typed again. The edit is the characters that then differ.
"""

from libc.stdint cimport uint32_t

from common.chars cimport CODE_POINT, UNSPACED, Alphabet, Char, Codes, Letter, look_up
from common.enums cimport NEIGHBOURS
from common.hangul cimport MOST_KEYS, type_character, write_keys
from common.keys cimport STACKER, class_of, is_keyed, is_keyed_at, may_follow, read_character
from common.memory cimport Numbers, push, reserve
from noise.line cimport Line, draw, next_token, put_code, replace
from scan.plain_word cimport SHORTEST_WORD
from scan.text cimport char_before, is_guarded

cdef enum:
    FIXED = 0x40000000  # added to a character that may not change
    ALL = 0x7FFFFFFF
    ASAT = 0x103A  # of Burmese, whose stacker is the code before it

cdef enum Slip:
    DROP_KEY, SWAP_KEYS, UNDOUBLE_KEY, DOUBLE_KEY, WRONG_KEY, ADD_NEIGHBOUR, ADD_ANY

cdef struct Change:  # of the keys from one place on
    uint32_t removed
    uint32_t added
    uint32_t keys[2]


cdef inline bint has_keyed(const Line* line, uint32_t token) noexcept nogil:
    cdef uint32_t at
    for at in range(token, next_token(line, token)):
        if is_keyed_at(line.text.data + at) and not is_guarded(line.text, at):
            return True
    return False


cdef inline int add_word(Line* line, size_t first, size_t stop) except -1 nogil:
    """Add the keys of a word's characters. If the word is too short, mark it FIXED instead."""
    cdef Numbers* keys = &line.places
    cdef Letter* characters = line.letters.data
    cdef size_t before = keys.size, i
    reserve(keys, MOST_KEYS * (stop - first))
    for i in range(first, stop):
        keys.size += write_keys(characters[i].code, keys.data + keys.size)
    if keys.size - before < SHORTEST_WORD - (characters[first].flags & UNSPACED != 0):
        keys.size = before
        for i in range(first, stop):
            characters[i].code |= FIXED
            push(keys, characters[i].code)
    return 0


cdef inline int read_keys(Line* line, uint32_t at) except -1 nogil:
    """Fill `line.letters` with the token and its two neighbours, and `line.places` with keys."""
    cdef uint32_t stop = next_token(line, at), before = char_before(line.text, at).code | FIXED
    cdef size_t word = 1
    cdef Letter one = Letter(at, at, before, 0)
    line.letters.size = line.places.size = 0
    push(&line.letters, one)
    push(&line.places, before)
    while one.start < stop:
        one = read_character(line.text.alphabet, line.text.data, one.stop)
        push(&line.letters, one)
        if one.start >= stop or not is_keyed(one.code) or is_guarded(line.text, one.start):
            add_word(line, word, line.letters.size - 1)
            word = line.letters.size
            line.letters.data[word - 1].code = one.code & CODE_POINT | FIXED
            push(&line.places, line.letters.data[word - 1].code)
    return 0


cdef inline bint is_well_formed(
    const Alphabet* alphabet, const uint32_t* keys, const Change* change
) noexcept nogil:
    """No new sign goes onto a fixed letter, and a joiner or Burmese င်္ keeps its consonant."""
    cdef uint32_t last = (keys - 1)[0], after = keys[change.removed] & ~FIXED, i
    if last & FIXED and class_of(last & ~FIXED) == STACKER:
        last &= ~FIXED
    for i in range(change.added):
        if not may_follow(last, change.keys[i]):
            return False
        last = change.keys[i]
    cdef bint is_kinzi = keys[change.removed] == ASAT and keys[change.removed + 1] == ASAT - 1
    if is_kinzi or after in (0x200C, 0x200D):
        return last == keys[change.removed - 1]
    return may_follow(last, after)


cdef inline uint32_t count_changes(
    const Alphabet* alphabet, const uint32_t* keys, Slip slip, uint32_t most, Change* change
) noexcept nogil:
    """Count the ways in which a key can slip, up to `most`, and leave `change` at the last one."""
    cdef uint32_t key = keys[0], count = 0, i
    cdef Codes choices = Codes(keys, 1)
    if key & FIXED or slip == SWAP_KEYS and (keys[1] & FIXED or keys[1] == key):
        return 0
    if slip == UNDOUBLE_KEY and keys[1] != key:
        return 0
    if slip == ADD_ANY:
        choices = Codes(alphabet.pool.data, alphabet.size)
    elif slip in (WRONG_KEY, ADD_NEIGHBOUR):
        choices = look_up(alphabet, NEIGHBOURS, key)
    change.removed = 1 + (slip == SWAP_KEYS)
    change.added = 0 if slip in (DROP_KEY, UNDOUBLE_KEY) else 1 + (slip != WRONG_KEY)
    change.keys[0] = keys[1] if slip == SWAP_KEYS else key
    for i in range(choices.size):
        change.keys[slip != WRONG_KEY] = choices.codes[i]
        count += is_well_formed(alphabet, keys, change)
        if count == most:
            break
    return count


cdef inline int retype(Line* line, uint32_t place, const Change* change) except -1 nogil:
    cdef const Letter* old = line.letters.data
    cdef size_t old_size = line.letters.size, size = 0, done = 0, same = 0, i
    cdef Char one
    line.found.size = 0
    for i in range(place):
        push(line.found, line.places.data[i])
    for i in range(change.added):
        push(line.found, change.keys[i])
    for i in range(place + change.removed, line.places.size):
        push(line.found, line.places.data[i])
    cdef uint32_t* new = line.found.data
    while done < line.found.size:
        one = type_character(new + done)
        new[size] = one.code
        size, done = size + 1, done + one.size
    while same < min(size, old_size) and new[same] == old[same].code:
        same += 1
    while same < min(size, old_size) and new[size - 1] == old[old_size - 1].code:
        size, old_size = size - 1, old_size - 1
    if same == size == old_size:
        return False
    for i in range(same, size):
        put_code(line, new[i])
    return replace(line, old[same].start, old[old_size].start)


cdef inline int slip_in_token(Line* line, uint32_t token, Slip slip) except -1 nogil:
    """Choose uniformly among the keys that can slip in this way, then among their changes."""
    cdef const Alphabet* alphabet = line.text.alphabet
    cdef uint32_t place, count
    cdef Change change
    read_keys(line, token)
    cdef const uint32_t* keys = line.places.data
    line.found.size = 0
    for place in range(line.places.size):
        if count_changes(alphabet, keys + place, slip, 1, &change):
            push(line.found, place)
    if not line.found.size:
        return False
    place = line.found.data[draw(line, line.found.size)]
    count = count_changes(alphabet, keys + place, slip, ALL, &change)
    count_changes(alphabet, keys + place, slip, 1 + draw(line, count), &change)
    return retype(line, place, &change)
