"""The random order in which a type tries a line's tokens: uniform among those it can change."""

from libc.stdint cimport uint32_t
from libc.string cimport memset

from common.memory cimport reserve
from noise.line cimport Deck, Line, draw
from scan.text cimport find_token, tokens_before

cdef enum:
    USED = 0x7FFFFFFF  # in place of a token that has had its edit
    QUICK_DRAWS = 8
    RUN = 32


cdef inline void open_deck(Line* line, uint32_t draws) noexcept nogil:
    """Start with `draws` draws with replacement. Most tokens fit, so a shuffle is seldom needed."""
    cdef Deck* deck = &line.deck
    deck.first = tokens_before(line.text, line.start)
    deck.size = tokens_before(line.text, line.stop) - deck.first
    deck.draws = min(draws, deck.size)
    deck.dealt = False


cdef inline int deal(Deck* deck) except -1 nogil:
    cdef uint32_t size = deck.size, done = 0, i
    reserve(&deck.order, size + RUN)
    cdef uint32_t* order = deck.order.data
    while done <= size:
        for i in range(RUN):
            order[<size_t>done + i] = done + i
        done += RUN
    memset(deck.tried, 0, sizeof(deck.tried))
    deck.shuffled, deck.dealt = 0, True
    return 0


cdef inline int choose_token(Line* line) except -1 nogil:
    """Set `line.token` to the next one for `line.type`, and return whether there is one."""
    cdef Deck* deck = &line.deck
    cdef uint32_t chosen = USED, i, j
    cdef uint32_t* order
    if deck.draws:
        deck.draws -= 1
        chosen = draw(line, deck.size)
    elif not deck.dealt:
        deal(deck)
    while chosen == USED:
        order, i = deck.order.data, deck.tried[line.type]
        if i == deck.size:
            return False
        deck.tried[line.type] = i + 1
        if i == deck.shuffled:
            j = i + draw(line, deck.size - i)
            order[i], order[j] = order[j], order[i]
            deck.shuffled += 1
        chosen = order[i]
    line.token = find_token(line.text, line.start, line.stop, deck.first + chosen)
    return True


cdef inline void use_token(Line* line) noexcept nogil:
    """Keep further edits off the latest token, which came from the shuffled order."""
    line.deck.order.data[line.deck.tried[line.type] - 1] = USED


cdef inline bint is_first_draw(const Line* line) noexcept nogil:
    return line.deck.draws == QUICK_DRAWS - 1


cdef inline bint is_quick_draw(const Line* line) noexcept nogil:
    """Whether the token was drawn with replacement, and so comes again if the type skips it."""
    return not line.deck.dealt


cdef inline void give_up(Line* line) noexcept nogil:
    """Try no more tokens: the type knows that none fits."""
    line.deck.draws = line.deck.size = 0
