"""The noise type that a rules file describes. docs/rules.md says what each table means.

A line draws a style, which gives its habits and its pace. A *ticket* is a random number
below `span`, and a rule applies if the ticket is under its chance. A higher pace shrinks `span`.

1. pieces.pxd reads the line into one byte for each character.
2. Each word draws two tickets, and each character one. tickets.h lists those under their ceilings.
3. Those words may take another case or form (words.pxd), and those places a row (rows.pxd,
   letters.pxd).
4. The line may get an ending (endings.pxd).
5. The habits act on the text that this gives. They are the built-in types of the same names.
"""

from libc.stdint cimport uint32_t, uint64_t
from libc.string cimport memset

from common.enums cimport (
    HABITS, LATINIZE, LOWERCASE, PHONETIC_LATINIZE, REMOVE_FINAL_STOP, UPPERCASE,
)
from noise.line cimport Line, draw, draw_bits, next_token, replace, sort_edits
from noise.rules.endings cimport add_ending, before_final_stop, draw_ending, ending_start
from noise.rules.letters cimport rewrite_pieces
from noise.rules.load cimport free_rules, load_rules
from noise.rules.pieces cimport Typing, free_typing, read_pieces
from noise.rules.rows cimport list_hits
from noise.rules.tables cimport (
    CERTAIN, MOST_STYLES, Form, Lottery, RuleTables, Style, draw_tickets,
)
from noise.rules.words cimport change_case, choose_case, choose_form
from noise.types.casing cimport lowercase, uppercase
from noise.types.contract cimport Memory, Type, line_level, word_level
from noise.types.diacritics cimport latinize, phonetic_latinize
from scan.text cimport byte_before

cdef enum:
    REDRAWS = 11
    CASE_HABITS = 1 << UPPERCASE | 1 << LOWERCASE
    DIACRITIC_HABITS = 1 << LATINIZE | 1 << PHONETIC_LATINIZE


cdef inline int apply_tables(Typing* typing, uint32_t span) except -1 nogil:
    """Apply [capitals], [words] and [letters], and return whether any made an edit."""
    cdef Line* line = typing.line
    cdef size_t edits = line.edits.size, tickets = typing.first_place + typing.size, i
    cdef uint32_t* drawn = typing.drawn.data
    cdef uint32_t* recased = drawn  # the words that take another case replace their tickets
    typing.lottery = Lottery(draw_bits(line), span)
    cdef uint32_t* last = draw_tickets(typing.lottery, typing.ceilings.data, tickets, drawn)
    last[0] = tickets
    memset(typing.fates, 0, typing.pieces)
    while drawn[0] < typing.first_place // 2:
        recased[0] = 2 * drawn[0] + 1
        drawn += 1
        recased += not typing.keeps_case and choose_case(typing, recased[0])
    while drawn[0] < typing.first_place:
        choose_form(typing, drawn[0])
        drawn += 1
    list_hits(typing, drawn, last - drawn)
    rewrite_pieces(typing)
    for i in range(<size_t>(recased - typing.drawn.data)):
        change_case(typing, typing.drawn.data[i])
    sort_edits(line, edits)
    return line.edits.size > edits


cdef inline int apply_habits(Line* line, uint32_t* habits) except -1 nogil:
    """Pop and apply habits until one makes an edit. At most one for case, one for diacritics."""
    cdef uint32_t given = habits[0]
    habits[0] = given & DIACRITIC_HABITS
    if given & CASE_HABITS:
        if uppercase(line) if given & (1 << <int>UPPERCASE) else lowercase(line):
            return True
    habits[0] = 0
    if given & (1 << <int>PHONETIC_LATINIZE):
        return phonetic_latinize(line)
    return given & (1 << <int>LATINIZE) and latinize(line)


cdef inline int apply_later_habits(Line* line) except -1 nogil:
    return apply_habits(line, &line.later)


cdef inline const Style* draw_style(Line* line, uint32_t* habits) noexcept nogil:
    cdef const RuleTables* tables = <const RuleTables*>line.data
    cdef uint32_t ticket = draw(line, tables.style_limits[MOST_STYLES - 1]), passed = 0, i
    cdef uint64_t bits = 0
    for i in range(MOST_STYLES):
        passed += ticket >= tables.style_limits[i]
    habits[0] = 0
    for i in range(HABITS):
        bits = bits // CERTAIN if i % 3 else draw_bits(line)
        habits[0] |= <uint32_t>(bits % CERTAIN < tables.styles[passed].habits[i]) << i
    return &tables.styles[passed]


cdef inline Typing* begin_typing(Line* line) noexcept nogil:
    cdef Typing* typing = <Typing*>line.kept
    typing.line, typing.tables = line, <const RuleTables*>line.data
    return typing


cdef inline int type_by_rules(Line* line) except -1 nogil:
    cdef uint32_t habits = 0, edge = line.stop
    cdef const Style* style = draw_style(line, &habits)
    cdef Typing* typing = begin_typing(line)
    cdef bint changed = False
    cdef bint drops_stop = habits & (1 << <int>REMOVE_FINAL_STOP)
    cdef const Form* ending = draw_ending(typing, style.span)
    if ending:
        edge = ending_start(typing, ending, drops_stop)
    elif drops_stop:
        edge = before_final_stop(line, line.stop)
    if style.span:
        typing.opens, typing.keeps_case = True, habits & CASE_HABITS
        read_pieces(typing, line.start, edge, edge)
        changed = apply_tables(typing, style.span)
    if ending:
        changed |= add_ending(typing, ending, edge)
    elif edge < line.stop:
        changed = replace(line, edge, line.stop)
    cdef uint32_t left = habits
    if not changed and apply_habits(line, &left):
        changed, habits = True, left
    for _ in range(REDRAWS if style.redraw and style.span else 0):
        if changed:
            break
        changed = apply_tables(typing, style.span)
    if changed:
        line.later |= habits & (CASE_HABITS | DIACRITIC_HABITS)
        line.later_type = line.type
    return changed


cdef inline int type_token_by_rules(Line* line, uint32_t token) except -1 nogil:
    """Make one edit, for a dose: the pace doubles until there is one. There are no habits."""
    cdef Typing* typing = begin_typing(line)
    cdef uint32_t span = CERTAIN
    cdef size_t edits = line.edits.size
    typing.opens = token == line.start or byte_before(line.text, token - 1) in b".!?"
    read_pieces(typing, token, next_token(line, token), line.stop)
    while span >= CERTAIN >> 12:
        if apply_tables(typing, span):
            line.edits.size = edits + 1
            return True
        span //= 2
    return False


cdef inline Type rules_type(bint by_word) noexcept:
    cdef Type type = line_level("rules", type_by_rules)
    type.on_later = apply_later_habits
    if by_word:
        type = word_level("rules-by-word", type_token_by_rules)
    type.load, type.unlisted = load_rules, True
    type.data = Memory(sizeof(RuleTables), free_rules)
    type.kept = Memory(sizeof(Typing), free_typing)
    return type
