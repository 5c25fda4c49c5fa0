# The greedy search for shifts (Snover et al. 2006), with sacreBLEU's limits and tie-breaks.
#
# A round aligns the two sides, lists the shifts worth trying and makes the best one. A round
# that reaches MAX_CANDIDATES is thrown away whole, and no two shifts tie, so the order of
# trying is free: the most promising goes first and those that cannot beat it are skipped.

from libc.stdint cimport int32_t, uint8_t, uint16_t, uint64_t
from libc.stdlib cimport free
from libc.string cimport memcpy

from common.bits cimport CHECK, lowest_bit
from ter.base cimport equal_words, renew, room_for
from ter.grid cimport (
    DIAGONAL,
    WHOLE,
    Grid,
    Method,
    Swap,
    band_is_loose,
    distance_after,
    fill,
    refill,
    way_back,
    word_after,
)


cdef enum:
    MAX_PHRASE = 10
    MAX_JUMP = 50
    MAX_CANDIDATES = 1000
    LAST_PLACE = 0xFFFF
    GAIN = 36  # the lowest bit of the gain in a shift's rank

cdef struct Edits:
    int32_t total
    int32_t insertions  # words that only the hypothesis has
    int32_t deletions  # words that only the reference has
    int32_t substitutions
    int32_t shifts

cdef struct Search:
    int32_t* targets  # by j, the hypothesis words that the path has used when it enters column j
    uint8_t* hyp_wrong
    uint8_t* ref_wrong
    uint16_t* moved
    Py_ssize_t capacity
    Py_ssize_t paired  # matches and substitutions on the path
    Py_ssize_t allowance  # candidates that this pair may still have
    Py_ssize_t count
    # A rank is (gain, length, LAST_PLACE - start, LAST_PLACE - target); the highest wins.
    uint64_t ranks[MAX_CANDIDATES + (MAX_PHRASE + 1) * (MAX_PHRASE + 1)]


cdef inline void free_search(Search* search) noexcept nogil:
    free(search.targets)
    free(search.hyp_wrong)
    free(search.ref_wrong)
    free(search.moved)


cdef inline bint reserve_search(Search* search, Py_ssize_t words) noexcept nogil:
    cdef Py_ssize_t capacity = room_for(words + 1, search.capacity)
    if capacity == search.capacity:
        return True
    search.capacity = capacity
    return (
        renew(&search.targets, capacity * sizeof(int32_t))
        and renew(&search.hyp_wrong, capacity)
        and renew(&search.ref_wrong, capacity)
        and renew(&search.moved, capacity * sizeof(uint16_t))
    )


cdef inline void align_by(Search* search, const Grid* grid, Method method) noexcept nogil:
    """Walk the best path backwards. The last write for a word is the step that uses it."""
    cdef int32_t* targets = search.targets
    cdef uint8_t* hyp_wrong = search.hyp_wrong
    cdef uint8_t* ref_wrong = search.ref_wrong
    cdef const uint16_t* hyp = grid.hyp
    cdef const uint16_t* ref = grid.ref
    cdef Py_ssize_t i = grid.n, j = grid.m, paired = 0, diagonal
    cdef int way
    while i and j:
        way = way_back(grid, method, i, j)
        diagonal = way & DIAGONAL
        targets[j] = <int32_t>i
        hyp_wrong[i - 1] = ref_wrong[j - 1] = 1 ^ (diagonal & (hyp[i - 1] == ref[j - 1]))
        paired += diagonal
        i -= way != 0
        j -= diagonal | (way == 0)
    while i:
        i -= 1
        hyp_wrong[i] = True
    while j:
        targets[j] = 0
        j -= 1
        ref_wrong[j] = True
    targets[0] = 0
    search.paired = paired


cdef inline void align(Search* search, const Grid* grid) noexcept nogil:
    if grid.method == WHOLE:
        align_by(search, grid, WHOLE)  # a constant, so that the common loop is compiled apart
    else:
        align_by(search, grid, grid.method)


cdef inline void list_phrases(
    Search* search, const Grid* grid, Py_ssize_t start, Py_ssize_t place
) noexcept nogil:
    """List the shifts of phrases that begin at hyp[start] and match from ref[place] on."""
    cdef const int32_t* targets = search.targets + place
    cdef Py_ssize_t longest = min(<Py_ssize_t>MAX_PHRASE, grid.n - start, grid.m - place)
    cdef Py_ssize_t length, k, count = search.count
    cdef uint8_t hyp_wrong = False, ref_wrong = False
    cdef uint64_t rank
    if count >= search.allowance or not -MAX_JUMP <= place - start <= MAX_JUMP:
        return
    for length in range(1, longest + 1):
        if grid.hyp[start + length - 1] != grid.ref[place + length - 1]:
            break
        if start < targets[1] <= start + length:  # the phrase is already where it would go
            break
        hyp_wrong |= search.hyp_wrong[start + length - 1]
        ref_wrong |= search.ref_wrong[place + length - 1]
        if hyp_wrong & ref_wrong:
            rank = <uint64_t>length << 32 | <uint64_t>(LAST_PLACE - start) << 16 | LAST_PLACE
            search.ranks[count] = rank - targets[0]
            count += 1
            for k in range(1, length + 1):
                CHECK(<size_t>count < sizeof(search.ranks) // sizeof(uint64_t))
                search.ranks[count] = rank - targets[k]
                count += targets[k] != targets[k - 1]
    search.count = count


cdef inline void list_shifts_whole(Search* search, const Grid* grid) noexcept nogil:
    """Follow all runs of matching words at once, and keep those that meet an error on each side."""
    cdef uint64_t ref_wrong = 0, meets_hyp = 0, meets_ref = 0, equal, places
    cdef Py_ssize_t start, j
    for j in range(grid.m):
        ref_wrong |= <uint64_t>search.ref_wrong[j] << j
    for start in range(grid.n - 1, -1, -1):
        equal = grid.places[grid.hyp[start]]
        meets_hyp = equal & (meets_hyp >> 1 | (0 - <uint64_t>search.hyp_wrong[start]))
        meets_ref = equal & (meets_ref >> 1 | ref_wrong)
        places = meets_hyp & meets_ref
        while places:
            list_phrases(search, grid, start, lowest_bit(places))
            places &= places - 1


cdef inline void list_shifts_near(Search* search, const Grid* grid) noexcept nogil:
    cdef Py_ssize_t start, first
    cdef uint64_t places
    for start in range(grid.n):
        first = max(start - MAX_JUMP, 0)
        while grid.hyp[start] and first < min(start + MAX_JUMP + 1, grid.m):
            places = equal_words(grid.ref + first, grid.hyp[start])
            while places:
                list_phrases(search, grid, start, first + lowest_bit(places))
                places &= places - 1
            first += 64


cdef inline Swap swap_of(uint64_t rank, Py_ssize_t n) noexcept nogil:
    cdef Py_ssize_t length = rank >> 32 & 15
    cdef Py_ssize_t start = LAST_PLACE - (rank >> 16 & LAST_PLACE)
    cdef Py_ssize_t target = LAST_PLACE - (rank & LAST_PLACE)
    if target < start:
        return Swap(target, start, start + length)
    if target <= start + length:  # a target within the phrase counts from its end
        target = min(target + length, n)
    return Swap(start, start + length, target)


cdef inline uint64_t best_shift(Search* search, const Grid* grid, Py_ssize_t room) noexcept nogil:
    """The rank of the best listed shift, or 0 if none gains. No shift gains more than `room`."""
    cdef uint64_t* ranks = search.ranks
    cdef uint64_t no_gain = (<uint64_t>1 << GAIN) - 1, best = no_gain, hope
    cdef Py_ssize_t k, top = 0, gain
    cdef bint loose = band_is_loose(grid)
    cdef Swap swap
    for k in range(search.count):
        # Without the band, a swap is no more than deleting and inserting its shorter span.
        swap = swap_of(ranks[k], grid.n)
        gain = 2 * min(swap.middle - swap.first, swap.last - swap.middle)
        ranks[k] |= <uint64_t>(min(gain, room) if loose or not gain else room) << GAIN
        top = k if ranks[k] > ranks[top] else top
    ranks[0], ranks[top] = ranks[top], ranks[0]
    for k in range(search.count):
        hope = ranks[k]
        if hope > best:
            gain = grid.distance - distance_after(grid, swap_of(hope, grid.n))
            CHECK(gain <= <Py_ssize_t>(hope >> GAIN))
            best = max(best, <uint64_t>max(gain, 0) << GAIN | hope & no_gain)
    return best if best > no_gain else 0


cdef inline void make_shift(Search* search, Grid* grid, Swap swap) noexcept nogil:
    cdef Py_ssize_t k
    for k in range(swap.first, swap.last):
        search.moved[k] = word_after(grid.hyp, swap, k)
    memcpy(
        grid.hyp + swap.first,
        search.moved + swap.first,
        (swap.last - swap.first) * sizeof(uint16_t),
    )
    refill(grid, swap.first)


cdef inline Edits count_edits(
    Search* search, Grid* grid, Py_ssize_t shared, bint breakdown
) noexcept nogil:
    """The edits of the pair in the grid, whose sides have `shared` words in common.

    Without `breakdown`, only the total and the shifts are set.
    """
    cdef Edits edits = Edits(0, 0, 0, 0, 0)
    cdef Py_ssize_t least = max(grid.n, grid.m) - shared  # in any order of the words
    cdef uint64_t rank
    if not grid.n or not grid.m:
        return Edits(<int32_t>least, <int32_t>grid.n, <int32_t>grid.m, 0, 0)
    CHECK(max(grid.n, grid.m) < search.capacity)
    fill(grid)
    search.allowance = MAX_CANDIDATES
    while grid.distance > least:
        align(search, grid)
        search.count = 0
        if grid.method == WHOLE:
            list_shifts_whole(search, grid)
        else:
            list_shifts_near(search, grid)
        search.allowance -= search.count
        if search.allowance <= 0 or not search.count:
            break
        rank = best_shift(search, grid, grid.distance - least)
        if not rank:
            break
        make_shift(search, grid, swap_of(rank, grid.n))
        edits.shifts += 1
    edits.total = <int32_t>grid.distance + edits.shifts
    if breakdown:
        align(search, grid)
        edits.insertions = <int32_t>(grid.n - search.paired)
        edits.deletions = <int32_t>(grid.m - search.paired)
        edits.substitutions = <int32_t>grid.distance - edits.insertions - edits.deletions
    return edits
