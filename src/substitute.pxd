"""sample-substitute: a word becomes a lexicon word that is one edit away."""

from libc.stdint cimport uint8_t, uint32_t, uint64_t

from bits cimport PREFETCH, lowest_bit, pick, scramble
from buffer cimport Buffer, reserve
from chars cimport (
    CODE_POINT, FIRST, LAST, LOWER, UPPER, Alphabet, Letter, append_loose_marks, lower,
    lower_at_end, read_letter, upper,
)
from line cimport Line, Token, draw, draw_bits, put_code, read_token, replace
from neighbours cimport (
    BUCKET, LONGEST_WORD, Index, Spelling, bucket_of, hash_keys, match_bucket, spell_word, tag_of,
)

cdef struct Difference:
    uint32_t before  # the letters that two words share at their start
    uint32_t after  # and at their end


cdef inline int find_candidates(
    const Index* index, const Spelling* word, Buffer* found
) except -1 nogil:
    """List the words that seem to share a key. Few branches depend on what the table holds."""
    cdef uint64_t[66] keys
    cdef uint32_t[66] buckets
    cdef uint32_t count = hash_keys(index, word, keys), mask = index.tag_mask, full, i, matches
    cdef const uint32_t* entries
    cdef uint32_t* to
    for i in range(count):
        buckets[i] = bucket_of(index, keys[i])
        PREFETCH(index.table + <size_t>buckets[i] * BUCKET)
    while count:
        reserve(found, 4 * BUCKET * count)
        to, full = <uint32_t*>(found.data + found.size), 0
        for i in range(count):
            entries = index.table + <size_t>buckets[i] * BUCKET
            matches = match_bucket(entries, tag_of(index, keys[i]), mask)
            while True:
                for _ in range(2):
                    to[0] = entries[lowest_bit(matches | 1 << BUCKET - 1)] & ~mask
                    to += matches != 0
                    matches &= matches - 1
                if not matches:
                    break
            keys[full] = keys[i]
            buckets[full] = buckets[i] + 1 if buckets[i] + 1 < index.buckets else 0
            full += entries[BUCKET - 1] != 0
        found.size, count = <uint8_t*>to - found.data, full
    return 0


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


cdef inline int write_neighbour(
    Line* line, const Letter* old, uint32_t size, uint32_t word, uint32_t new_size, Difference same
) except -1 nogil:
    """Rewrite only the letters that differ, in the old word's case pattern."""
    cdef const Alphabet* alphabet = line.text.alphabet
    cdef uint32_t i, at = line.index.starts[word], capital, start
    cdef bint title = old[0].flags & UPPER and old[1].flags & LOWER
    cdef Letter letter
    if title and same.before == 0 and same.after == min(size, new_size):
        same.after -= 1  # the capital moves to another letter
    for i in range(new_size - same.after):
        letter = read_letter(alphabet, line.index.words, at)
        at = letter.stop
        if i >= same.before:
            capital = old[min(i, size - 1)].flags & UPPER
            letter.code = upper(alphabet, letter.code) if capital else letter.code
            put_code(line, letter.code & CODE_POINT)
            append_loose_marks(&line.inserted, line.index.words, &letter)
    start = old[same.before].start if same.before < size else old[size - 1].stop
    return replace(line, start, old[size - same.after].start if same.after else old[size - 1].stop)


cdef inline int substitute_word(Line* line, const Letter* letters) except -1 nogil:
    cdef const Alphabet* alphabet = line.text.alphabet
    cdef Spelling word, other
    cdef Difference difference
    cdef uint64_t salt = draw_bits(line), lowest, ticket
    cdef uint32_t size = 0, count, left, i, chosen
    while size == 0 or not letters[size - 1].flags & LAST:
        if size == LONGEST_WORD:
            return False
        word.codes[size] = lower(alphabet, letters[size].code)
        size += 1
    word.codes[size - 1] = lower_at_end(alphabet, letters[size - 1].code)  # as in the lexicon
    word.size = size

    line.candidates.size = 0
    find_candidates(line.index, &word, &line.candidates)
    cdef uint32_t* candidates = <uint32_t*>line.candidates.data
    # Each lexicon word holds a lottery ticket, and the lowest true neighbour wins. The choice is
    # then even and independent of the table, though candidates repeat and some are false.
    count = line.candidates.size // 4
    while count:
        lowest, chosen, left = <uint64_t>-1, 0, 0
        for i in range(count):
            ticket = scramble(salt + candidates[i])
            chosen = pick(ticket < lowest, candidates[i], chosen)
            lowest = min(ticket, lowest)
        PREFETCH(line.index.starts + chosen)
        for i in range(count):
            candidates[left] = candidates[i]
            left += candidates[i] != chosen
        if count - left < 4:  # a neighbour shares two keys at most, so this is not the word itself
            spell_word(line.index, alphabet, chosen, &other)
            if is_one_edit(alphabet, &word, &other, &difference):
                return write_neighbour(line, letters, size, chosen, other.size, difference)
        count = left
    return False


cdef inline int sample_substitute(Line* line, uint32_t start) except -1 nogil:
    cdef Token token
    cdef uint32_t i, count = 0
    read_token(line, start, &token)
    for i in range(token.size):
        token.places[count] = i
        count += token.letters[i].flags & FIRST != 0
    while count:
        i = draw(line, count)
        if substitute_word(line, &token.letters[token.places[i]]):
            return True
        count -= 1
        token.places[i] = token.places[count]
    return False
