# sacreBLEU's edit distance: Levenshtein's, confined to a band around the diagonal.
#
# Cell (i, j) is the distance from the first i of n hypothesis words to the first j of m
# reference words. Three methods give the same cells on every best path; the cheapest that
# applies is used:
#
#   WHOLE    A row is one pair of 64-bit words (Myers 1999, Hyyrö 2001), with no band. For
#            references of up to 64 words, where the band provably does not bind.
#   SLIDING  The same step on a window of 64 columns that follows the band.
#   TABLE    Cell by cell. For a reference over 50 times as long as its hypothesis, where the
#            band widens beyond any window.
#
# A row is stored as the differences between neighbours. Against the reference "a b c", the
# row for "b" is 1 1 1 2: the base is 1, `rises` has the bit of column 3 and `falls` has none.

from libc.math cimport ceil
from libc.stdint cimport int32_t, uint8_t, uint16_t, uint64_t
from libc.stdlib cimport free
from libc.string cimport memset

from common.bits cimport CHECK, count_bits, low_bits
from ter.base cimport SLACK, equal_words, renew, room_for


cdef enum:
    BEAM = 25
    FAR = 1 << 29  # the distance of a cell outside the band

cdef enum Method:
    WHOLE
    SLIDING
    TABLE

cdef enum:  # the way back from a cell, in order of preference; to the left if neither
    DIAGONAL = 1
    UP = 2

cdef struct Row:  # bit k stands for column anchor + 1 + k
    uint64_t rises
    uint64_t falls
    uint64_t diagonal  # cells that a best path can enter by a match or a substitution
    uint64_t up  # cells that a best path can enter from the row above

cdef struct Window:
    uint64_t inside  # columns in this row's band
    uint64_t reached  # columns whose diagonal neighbour is in the band of the row above
    int32_t anchor
    int32_t base  # the distance at the anchor

cdef struct Swap:  # every shift exchanges hyp[first:middle] and hyp[middle:last]
    Py_ssize_t first
    Py_ssize_t middle
    Py_ssize_t last

cdef struct Grid:
    uint16_t* hyp
    uint16_t* ref
    Py_ssize_t n
    Py_ssize_t m
    Py_ssize_t distance
    Method method
    Row* rows
    uint64_t places[65]  # WHOLE: by word number, where the reference has the word
    Window* windows  # SLIDING
    int32_t* cells  # TABLE: two rows of distances
    uint8_t* moves  # TABLE: the way back from each cell of the band
    Py_ssize_t beam
    double slope
    Py_ssize_t capacity


cdef inline void free_grid(Grid* grid) noexcept nogil:
    free(grid.hyp)
    free(grid.ref)
    free(grid.rows)
    free(grid.windows)
    free(grid.cells)
    free(grid.moves)


cdef inline bint reserve_grid(Grid* grid, Py_ssize_t words) noexcept nogil:
    cdef Py_ssize_t capacity = room_for(words + 1, grid.capacity)
    if capacity == grid.capacity:
        return True
    grid.capacity = capacity
    return (
        renew(&grid.hyp, capacity * sizeof(uint16_t))
        and renew(&grid.ref, (capacity + SLACK) * sizeof(uint16_t))
        and renew(&grid.rows, capacity * sizeof(Row))
        and renew(&grid.windows, capacity * sizeof(Window))
        and renew(&grid.cells, 2 * capacity * sizeof(int32_t))
        and renew(&grid.moves, 3 * capacity)
    )


cdef inline uint16_t word_after(const uint16_t* hyp, Swap swap, Py_ssize_t at) noexcept nogil:
    """The word that the swap would put at `at`, which is not before its first."""
    cdef Py_ssize_t source = at + swap.middle - swap.first
    source = source if source < swap.last else source - (swap.last - swap.first)
    return hyp[source if at < swap.last else at]


cdef inline Row next_row(Row above, uint64_t equal) noexcept nogil:
    """Myers's step, arranged for a short chain from one row's `rises` to the next's."""
    cdef uint64_t carried = (equal & above.rises) + above.rises
    cdef uint64_t cheap = equal | above.falls
    cdef uint64_t held = (carried | above.rises | equal) & ~above.falls  # no more than above
    cdef uint64_t shrank = above.rises & (~carried | equal)
    return Row(
        shrank << 1 | (held << 1 & ~cheap),
        cheap & ~(held << 1),
        equal | ~((carried ^ above.rises) | cheap),
        ~held,
    )


cdef inline Py_ssize_t climb(Row row, uint64_t columns) noexcept nogil:
    return <Py_ssize_t>count_bits(row.rises & columns) - count_bits(row.falls & columns)


cdef inline bint band_is_loose(const Grid* grid) noexcept nogil:
    """Whether the band provably changes neither this distance, its path, nor a lower distance.

    Leaving the band and coming back costs at least 2 * (BEAM - 1) - |n - m| edits.
    """
    cdef Py_ssize_t gap = max(grid.n - grid.m, grid.m - grid.n)
    return grid.m < BEAM or grid.distance + gap < 2 * (BEAM - 1)


cdef inline Py_ssize_t band_start(const Grid* grid, Py_ssize_t i) noexcept nogil:
    # The rounding of this product is part of the result.
    return max(<Py_ssize_t>(i * grid.slope) - grid.beam, 0)


cdef inline Py_ssize_t band_stop(const Grid* grid, Py_ssize_t i) noexcept nogil:
    return min(<Py_ssize_t>(i * grid.slope) + grid.beam, grid.m + 1) if i else grid.m + 1


cdef inline void fill_whole(Grid* grid, Py_ssize_t first) noexcept nogil:
    cdef Row* rows = grid.rows
    cdef Row row = rows[first]
    cdef Py_ssize_t i
    for i in range(first, grid.n):
        CHECK(grid.hyp[i] <= grid.m)
        rows[i + 1] = row = next_row(row, grid.places[grid.hyp[i]])
    grid.distance = grid.n + climb(row, low_bits(grid.m))


cdef inline Py_ssize_t try_whole(const Grid* grid, Swap swap) noexcept nogil:
    cdef Row row = grid.rows[swap.first]
    cdef Py_ssize_t i
    for i in range(swap.first, grid.n):
        row = next_row(row, grid.places[word_after(grid.hyp, swap, i)])
    return grid.n + climb(row, low_bits(grid.m))


cdef inline void plan_windows(Grid* grid) noexcept nogil:
    """Anchor each row at the last column that can only be entered from above."""
    cdef Py_ssize_t i, anchor, start = 0, stop = grid.m + 1
    grid.windows[0] = Window(0, 0, 0, 0)
    for i in range(1, grid.n + 1):
        anchor = max(band_start(grid, i) - 1, start)
        CHECK(anchor < stop)
        grid.windows[i].anchor = <int32_t>anchor
        grid.windows[i].reached = low_bits(min(stop - anchor, 64))
        start, stop = band_start(grid, i), band_stop(grid, i)
        grid.windows[i].inside = low_bits(stop - anchor - 1)


cdef inline Row slide(
    const Grid* grid, Py_ssize_t i, Row row, uint16_t word, Py_ssize_t* base
) noexcept nogil:
    """Row i from row i - 1. Columns right of the band rise by one each, so no path gains there."""
    cdef const Window* window = grid.windows + i
    cdef Py_ssize_t _
    for _ in range(window.anchor - grid.windows[i - 1].anchor):
        base[0] += <Py_ssize_t>(row.rises & 1) - <Py_ssize_t>(row.falls & 1)
        row.rises = row.rises >> 1 | <uint64_t>1 << 63
        row.falls >>= 1
    base[0] += 1
    row = next_row(row, equal_words(grid.ref + window.anchor, word) & window.reached)
    return Row(
        row.rises | ~window.inside,
        row.falls & window.inside,
        row.diagonal & window.reached,
        row.up & window.reached >> 1,
    )


cdef inline void fill_sliding(Grid* grid, Py_ssize_t first) noexcept nogil:
    cdef Row row = grid.rows[first]
    cdef Py_ssize_t i, base = grid.windows[first].base
    for i in range(first + 1, grid.n + 1):
        grid.rows[i] = row = slide(grid, i, row, grid.hyp[i - 1], &base)
        grid.windows[i].base = <int32_t>base
    grid.distance = base + climb(row, grid.windows[grid.n].inside)


cdef inline Py_ssize_t try_sliding(const Grid* grid, Swap swap) noexcept nogil:
    cdef Row row = grid.rows[swap.first]
    cdef Py_ssize_t i, base = grid.windows[swap.first].base
    for i in range(swap.first + 1, grid.n + 1):
        row = slide(grid, i, row, word_after(grid.hyp, swap, i - 1), &base)
        # Past the swap, once a row has its old differences, all later rows do too.
        if i >= swap.last and row.rises == grid.rows[i].rises and row.falls == grid.rows[i].falls:
            return grid.distance + base - grid.windows[i].base
    return base + climb(row, grid.windows[grid.n].inside)


cdef inline Py_ssize_t table_index(const Grid* grid, Py_ssize_t i, Py_ssize_t j) noexcept nogil:
    cdef Py_ssize_t index = (i - 1) * 2 * grid.beam + j - band_start(grid, i)
    CHECK(band_start(grid, i) <= j < band_stop(grid, i) and 0 <= index < 3 * grid.capacity)
    return index


cdef inline Py_ssize_t run_table(const Grid* grid, Swap swap, bint keep_moves) noexcept nogil:
    cdef int32_t* above = grid.cells
    cdef int32_t* row = grid.cells + grid.m + 1
    cdef Py_ssize_t i, j, start, stop
    cdef int32_t diagonal, up, cell
    cdef uint16_t word
    for j in range(grid.m + 1):
        above[j] = <int32_t>j
    for i in range(1, grid.n + 1):
        word = grid.hyp[i - 1] if i <= swap.first else word_after(grid.hyp, swap, i - 1)
        start, stop = band_start(grid, i - 1), band_stop(grid, i - 1)
        cell = FAR
        for j in range(band_start(grid, i), band_stop(grid, i)):
            diagonal = above[j - 1] + (word != grid.ref[j - 1]) if start < j <= stop else FAR
            up = above[j] + 1 if j < stop else FAR
            row[j] = cell = min(diagonal, up, cell + 1)
            if keep_moves:
                grid.moves[table_index(grid, i, j)] = (
                    DIAGONAL * (cell == diagonal) | UP * (cell == up)
                )
        above, row = row, above
    return above[grid.m]


cdef inline void refill(Grid* grid, Py_ssize_t first) noexcept nogil:
    """Bring the grid up to date with a hypothesis that changed from word `first` on."""
    if grid.method == WHOLE:
        fill_whole(grid, first)
    elif grid.method == SLIDING:
        fill_sliding(grid, first)
    else:
        grid.distance = run_table(grid, Swap(0, 0, 0), True)


cdef inline void fill(Grid* grid) noexcept nogil:
    """Choose the method for a new pair, neither side empty, and find its distance."""
    cdef Py_ssize_t j
    CHECK(0 < grid.n < grid.capacity and 0 < grid.m < grid.capacity)
    grid.rows[0] = Row(low_bits(64), 0, 0, 0)
    if grid.m <= 64:
        grid.places[0] = 0
        for j in range(grid.m):
            grid.places[j + 1] = 0
            grid.places[grid.ref[j]] |= <uint64_t>1 << j
        grid.method = WHOLE
        fill_whole(grid, 0)
        if band_is_loose(grid):
            return
    memset(grid.ref + grid.m, 0xFF, SLACK * sizeof(uint16_t))
    grid.slope = <double>grid.m / <double>grid.n
    if grid.slope > 2 * BEAM:
        grid.method = TABLE
        grid.beam = <Py_ssize_t>ceil(grid.slope / 2 + <double>BEAM)
    else:
        grid.method = SLIDING
        grid.beam = BEAM
        plan_windows(grid)
    refill(grid, 0)


cdef inline Py_ssize_t distance_after(const Grid* grid, Swap swap) noexcept nogil:
    CHECK(0 <= swap.first <= swap.middle <= swap.last <= grid.n)
    if grid.method == WHOLE:
        return try_whole(grid, swap)
    if grid.method == SLIDING:
        return try_sliding(grid, swap)
    return run_table(grid, swap, False)


cdef inline int way_back(
    const Grid* grid, Method method, Py_ssize_t i, Py_ssize_t j
) noexcept nogil:
    """DIAGONAL and UP, as far as they are best ways into a cell of the band."""
    cdef Py_ssize_t bit = j - 1
    if method == TABLE:
        return grid.moves[table_index(grid, i, j)]
    if method == SLIDING:
        bit -= grid.windows[i].anchor
        if bit < 0:
            return UP
    CHECK(0 <= bit < 64)
    return <int>((grid.rows[i].diagonal >> bit & 1) * DIAGONAL | (grid.rows[i].up >> bit & 1) * UP)
