"""The type that a rules file describes. docs/rules.md says what each table means.

A line draws a style, which gives its habits and its pace. Then each word may take a form from the
table of phrases, or else be rewritten by the rows of letters; it may change its case; and last the
habits act on it. Gaps are only rewritten.

The pace shrinks the `span` of the tickets that are held against the chances. A piece draws one
ticket for all its places. Each place takes its ceiling off the ticket, and the one that finds too
little left looks at its rows, so most pieces cost one comparison.
"""

from libc.stdint cimport uint8_t, uint32_t, uint64_t

from common.chars cimport (
    IN_TABLE, LETTER, LOWER, PHONETIC_SPELLING, PLAIN_SPELLING, SPACE, TERMINAL, UPPER,
    Alphabet, Char, Codes, Table, flags_of, look_up, lower, lower_at_end, upper,
)
from noise.line cimport Line, draw, next_token, put_code, replace
from noise.types.casing cimport LOWER_CASE, TITLE_CASE, UPPER_CASE
from noise.types.contract cimport Type, line_level, word_level
from noise.types.rule_pieces cimport (
    Piece, is_neighbour, neighbour_before, read_ascii_word, read_piece, replace_difference,
    replace_if_other,
)
from noise.types.rule_tables cimport (
    ALL_CAPITALS, CERTAIN, EDGE, HABITS, LOWER_WORD, NO_CAPITALS, NO_DIACRITICS, NO_FINAL_STOP,
    OPENING_WORD, PROTECTED, RESPELT, SINGLE_CAPITAL, SORTS, TITLE_WORD, UPPER_WORD, USUAL_PACE,
    Phrase, RowList, RuleTables, Style, ceiling_of, find_phrase, first_list, hash_on, load_rules,
    pair_list,
)
from scan.spans cimport is_alpha
from scan.text cimport (
    GUARDED, Walk, byte_at, byte_before, char_before, flags_at, is_guarded, step, walk,
)

cdef enum:
    SAME_CASE = 3
    LONGEST_FORM = 40
    LONGEST_TYPED = 256
    REDRAWS = 12
    LONGEST_PHRASE = 4

cdef struct Typed:  # what a piece becomes
    uint32_t size
    uint32_t[256] codes

cdef struct Typist:
    uint32_t span  # of the tickets, or 0 if only the habits act
    uint32_t habits  # a bit for each
    uint32_t noticed  # the flags of the letters that those change
    uint32_t edge  # where the line ends, less a final stop that goes
    bint opening  # whether a sentence may start at the next word
    bint once  # whether to stop after one edit


cdef inline const uint32_t* pick_form(const uint32_t* forms, uint32_t* ticket) noexcept nogil:
    """Return the size of the form that the ticket hits, followed by its characters, or NULL."""
    while forms[0]:
        if ticket[0] < forms[0]:
            return forms + 1
        ticket[0] -= forms[0]
        forms += 2 + forms[1]
    return NULL


cdef inline const uint32_t* pick_row(
    const Line* line, const Piece* piece, uint32_t at, uint32_t ticket, uint32_t* taken
) noexcept nogil:
    """Return a form of the rows that fit at a place, or NULL. `taken` is the size of its key."""
    cdef const RuleTables* tables = <const RuleTables*>line.data
    cdef const Alphabet* alphabet = line.text.alphabet
    cdef const uint32_t* small = &piece.small[at + 1]
    cdef const uint32_t* row
    cdef const uint32_t* form = NULL
    cdef uint32_t size, same, turn
    cdef RowList rows
    for turn in range(2):
        rows = tables.lists[first_list(small[0]) if turn else pair_list(small[0], small[1])]
        while rows.start < rows.stop:
            row = tables.pool + rows.start
            rows.start += row[0]
            size, same = row[3], 0
            if at + size > piece.size or not is_neighbour(alphabet, row[1], piece.small[at]):
                continue
            while same < size and row[4 + same] in (small[same], piece.codes[at + same]):
                same += 1
            if same == size and is_neighbour(alphabet, row[2], small[size]):
                form = pick_form(row + 4 + size, &ticket)
            if form:
                taken[0] = size
                taken[1] = row[4] != piece.codes[at]  # a small key that met a capital
                return form
    return NULL


cdef inline bint rewrite(
    const Line* line, const Piece* piece, uint32_t ticket, uint32_t span, Typed* typed
) noexcept nogil:
    """Let the rows act, and return whether any did. The ticket is below the piece's ceiling."""
    cdef uint32_t at = 0, ceiling, code, i
    cdef uint32_t[2] taken
    cdef const uint32_t* form
    cdef bint changed = False, shouts = not piece.flags & LOWER and piece.size > 1
    typed.size = 0
    while at < piece.size:
        ceiling, form = min(piece.ceilings[at + 1], span), NULL
        if ticket < ceiling:
            if typed.size + LONGEST_FORM + piece.size <= LONGEST_TYPED:
                form = pick_row(line, piece, at, ticket, taken)
            ticket += span
        ticket -= ceiling
        if not form:
            typed.codes[typed.size] = piece.codes[at]
            typed.size, at = typed.size + 1, at + 1
            continue
        for i in range(form[0]):
            code = form[1 + i]
            if taken[1] and (shouts or i == 0):
                code = upper(line.text.alphabet, code)
            typed.codes[typed.size + i] = code
        typed.size, at, changed = typed.size + form[0], at + taken[0], True
    return changed


cdef inline bint is_visible(const Alphabet* alphabet, const Typed* typed) noexcept nogil:
    cdef uint32_t i
    for i in range(typed.size):
        if not flags_of(alphabet, typed.codes[i]) & SPACE:
            return True
    return False


cdef inline bint is_solid(const Alphabet* alphabet, uint32_t neighbour) noexcept nogil:
    return neighbour == PROTECTED or flags_of(alphabet, neighbour) & LETTER != 0


cdef inline int type_gap(
    Line* line, const Typist* typist, const Piece* gap, uint32_t ticket
) except -1 nogil:
    """A protected span keeps the character before it, and nothing new may touch its end."""
    cdef const Alphabet* alphabet = line.text.alphabet
    cdef uint32_t left = gap.small[0], right = gap.small[gap.size + 1], i
    cdef Typed typed
    if ticket >= gap.ceiling or not rewrite(line, gap, ticket, typist.span, &typed):
        return False
    if right == PROTECTED:
        if not typed.size or typed.codes[typed.size - 1] != gap.codes[gap.size - 1]:
            return False
    if left == PROTECTED:
        if typed.codes[0] not in (0x20, gap.codes[0]) if typed.size else right != EDGE:
            return False
    if not (is_solid(alphabet, left) or is_solid(alphabet, right) or is_visible(alphabet, &typed)):
        return False  # the line might be left empty
    for i in range(typed.size):
        put_code(line, typed.codes[i])
    return replace_difference(line, gap.start, gap.stop)


cdef inline uint32_t case_of(const Alphabet* alphabet, const Piece* word) noexcept nogil:
    if not flags_of(alphabet, word.codes[0]) & UPPER:
        return LOWER_CASE
    if word.flags & LOWER or word.size == 1 or not flags_of(alphabet, word.codes[1]) & LETTER:
        return TITLE_CASE
    return UPPER_CASE


cdef inline uint32_t draw_case(
    Line* line, const Typist* typist, const Piece* word, uint32_t case
) noexcept nogil:
    """Return the Case that a word takes in place of its own, or SAME_CASE."""
    cdef uint32_t kind = LOWER_WORD if case == LOWER_CASE else UPPER_WORD, ticket, other
    if typist.habits & (1 << <int>ALL_CAPITALS):
        return UPPER_CASE
    if typist.habits & (1 << <int>NO_CAPITALS):
        return LOWER_CASE if word.flags & UPPER else SAME_CASE
    if case == TITLE_CASE:
        kind = OPENING_WORD if typist.opening else SINGLE_CAPITAL
        if not typist.opening and word.size > 1:
            kind = TITLE_WORD if flags_of(line.text.alphabet, word.codes[1]) & LETTER else kind
    cdef const uint32_t* chances = (<const RuleTables*>line.data).capitals[kind]
    if typist.span and chances[3]:
        ticket = draw(line, max(typist.span, chances[3]))
        for other in range(3 * (ticket < chances[3])):
            if ticket < chances[other]:
                return other
            ticket -= chances[other]
    return SAME_CASE


cdef inline const uint32_t* draw_form(
    Line* line, const Typist* typist, const Phrase* phrase
) noexcept nogil:
    cdef uint32_t ticket = draw(line, max(typist.span, phrase.chance))
    if ticket >= phrase.chance:
        return NULL
    return pick_form((<const RuleTables*>line.data).pool + phrase.forms, &ticket)


cdef inline const uint32_t* draw_longer(
    Line* line, const Typist* typist, Piece* word, const Phrase* phrase, uint32_t stop
) noexcept nogil:
    """Try the phrases that go on from a word, the longest first. `word.stop` follows a form."""
    cdef const Phrase* found[4]
    cdef uint32_t[4] stops
    cdef uint32_t count = 0, at = word.stop, i
    cdef uint64_t hash = word.hash
    cdef const uint32_t* form
    cdef Piece next
    while phrase.goes_on and count < LONGEST_PHRASE and at + 1 < stop:
        if byte_at(line.text, at) != b" " or not flags_at(line.text, at + 1) & LETTER:
            break
        next.small[0] = 0x20
        if not read_ascii_word(line, <const RuleTables*>line.data, at + 1, stop, &next):
            read_piece(line, at + 1, stop, typist.edge, &next)
        if is_solid(line.text.alphabet, next.small[next.size + 1]):
            break
        for i in range(next.size + 1):
            hash = hash_on(hash, next.small[i])
        phrase, at = find_phrase(<const RuleTables*>line.data, hash), next.stop
        found[count], stops[count] = phrase, at
        count += 1
    for i in range(count, 0, -1):
        form = draw_form(line, typist, found[i - 1])
        if form != NULL and form[0]:
            word.stop = stops[i - 1]
            return form
    return NULL


cdef inline int put_letter(Line* line, uint32_t habits, uint32_t code, bint shouts) except -1 nogil:
    cdef const Alphabet* alphabet = line.text.alphabet
    cdef Table table = PHONETIC_SPELLING if habits & (1 << <int>RESPELT) else PLAIN_SPELLING
    cdef uint32_t i
    if not habits & (1 << <int>RESPELT | 1 << <int>NO_DIACRITICS):
        return put_code(line, code)
    if not flags_of(alphabet, code) & (IN_TABLE << table):
        return put_code(line, code)
    cdef Codes spelling = look_up(alphabet, table, code)
    for i in range(spelling.size):
        put_code(line, upper(alphabet, spelling.codes[i]) if shouts else spelling.codes[i])
    return 0


cdef inline int put_word(
    Line* line, uint32_t habits, const uint32_t* codes, uint32_t size, uint32_t own, uint32_t new
) except -1 nogil:
    """A `new` Case decides every letter's. Without one, `own` only adds capitals."""
    cdef const Alphabet* alphabet = line.text.alphabet
    cdef uint32_t case = own if new == SAME_CASE else new, code, i
    for i in range(size):
        code = codes[i]
        if case == UPPER_CASE or case == TITLE_CASE and i == 0:
            code = upper(alphabet, code)
        elif new != SAME_CASE:
            code = lower_at_end(alphabet, code) if 0 < i == size - 1 else lower(alphabet, code)
        put_letter(line, habits, code, case == UPPER_CASE)
    return 0


cdef inline int type_word(
    Line* line, const Typist* typist, Piece* word, uint32_t stop
) except -1 nogil:
    """Only the habits act on a word that touches a protected span."""
    cdef const Alphabet* alphabet = line.text.alphabet
    cdef const Phrase* phrase
    cdef const uint32_t* form = NULL
    cdef uint32_t own = case_of(alphabet, word), new = draw_case(line, typist, word, own), ticket
    cdef Typed typed
    if typist.span and word.small[0] != PROTECTED and word.small[word.size + 1] != PROTECTED:
        phrase = find_phrase(<const RuleTables*>line.data, word.hash)
        if phrase.goes_on:
            form = draw_longer(line, typist, word, phrase, stop)
        form = form if form else draw_form(line, typist, phrase)
        if form != NULL and form[0] and (form[0] > 1 or form[1] != 0x20):
            put_word(line, typist.habits, form + 1, form[0], own, new)
            return replace_if_other(line, word.start, word.stop)
        if form != NULL and word.stop < stop and byte_at(line.text, word.stop) == b" ":
            if flags_at(line.text, word.stop + 1) & LETTER:
                word.stop += 1  # a word that is left out takes its space along
                return replace(line, word.start, word.stop)
        ticket = draw(line, typist.span)
        if ticket < word.ceiling and (not phrase.hash or draw(line, CERTAIN) < phrase.unlisted):
            if rewrite(line, word, ticket, typist.span, &typed) and is_visible(alphabet, &typed):
                put_word(line, typist.habits, typed.codes, typed.size, LOWER_CASE, new)
                return replace_if_other(line, word.start, word.stop)
    if new == SAME_CASE and not word.flags & typist.noticed:
        return False
    put_word(line, typist.habits, word.codes, word.size, own, new)
    return replace_if_other(line, word.start, word.stop)


cdef inline bint ends_sentence(const Piece* gap) noexcept nogil:
    cdef uint32_t i
    for i in range(gap.size if gap.flags & TERMINAL else 0):
        if gap.codes[i] in (0x21, 0x2E, 0x3F):
            return True
    return False


cdef inline bint is_spared_space(
    const RuleTables* tables, const uint8_t* data, uint32_t ticket
) noexcept nogil:
    """Whether the gap is one space between ASCII letters, and its ticket is above its ceiling."""
    if not (data[1] == 0x20 and is_alpha(data[0]) and is_alpha(data[2])):
        return False
    cdef uint32_t sorts = tables.sorts[data[0]] * SORTS + tables.sorts[0x20]
    return ticket >= ceiling_of(tables, sorts * SORTS + tables.sorts[data[2]])


cdef inline int type_free(Line* line, Typist* typist, uint32_t at, uint32_t stop) except -1 nogil:
    """Type the pieces of a stretch in which nothing is protected. Return whether any changed."""
    cdef const RuleTables* tables = <const RuleTables*>line.data
    cdef const uint8_t* data = line.text.data
    cdef uint32_t ticket, first = at
    cdef bint changed = False
    cdef Piece piece
    piece.small[0] = neighbour_before(line, at)
    while at < stop and not (changed and typist.once):
        ticket = draw(line, typist.span) if typist.span else <uint32_t>-1  # for a gap
        if first < at < stop - 1 and is_spared_space(tables, data + at - 1, ticket):
            piece.small[0], at = 0x20, at + 1
        elif at > first:
            piece.small[0] = neighbour_before(line, at)
        if not read_ascii_word(line, tables, at, stop, &piece):
            read_piece(line, at, stop, typist.edge, &piece)
        if piece.flags & LETTER:
            changed |= type_word(line, typist, &piece, stop)
            typist.opening = False
        elif piece.size:
            changed |= type_gap(line, typist, &piece, ticket)
            typist.opening |= ends_sentence(&piece)
        at = piece.stop
    return changed


cdef inline int type_text(Line* line, Typist* typist, uint32_t at, uint32_t stop) except -1 nogil:
    cdef Walk guards = walk(line.text, GUARDED, at, stop)
    cdef uint32_t guarded = 0
    cdef bint changed = False
    while at < stop and not (changed and typist.once):
        if not step(&guards, &guarded):
            guarded = stop
        if at < guarded:
            changed |= type_free(line, typist, at, guarded)
        at, typist.opening = guarded + 1, False
    return changed


cdef inline uint32_t before_final_stop(const Line* line) noexcept nogil:
    """Return where a lone full stop at the end starts, with its space, or else the end."""
    cdef Char last = char_before(line.text, line.stop)
    cdef uint32_t at = line.stop - last.size
    if line.stop == line.start or last.code not in (0x2E, 0x964, 0x3002):
        return line.stop
    if is_guarded(line.text, at):
        return line.stop
    if at > line.start and byte_before(line.text, at) == b" ":
        at -= not is_guarded(line.text, at - 1)
    if at == line.start or byte_before(line.text, at) <= 0x20 or byte_before(line.text, at) == b".":
        return line.stop
    return at


cdef inline int type_by_rules(Line* line) except -1 nogil:
    cdef const RuleTables* tables = <const RuleTables*>line.data
    cdef const Style* style = &tables.styles[0]
    cdef uint32_t ticket = draw(line, tables.styles[tables.style_count - 1].limit), habit
    cdef Typist typist = Typist(0, 0, 0, line.stop, True, False)
    cdef bint changed = False
    while ticket >= style.limit:
        style += 1
    for habit in range(HABITS):
        if style.habits[habit] and draw(line, CERTAIN) < style.habits[habit]:
            typist.habits |= 1 << habit
    if typist.habits & (1 << <int>RESPELT | 1 << <int>NO_DIACRITICS):
        typist.noticed = IN_TABLE << PHONETIC_SPELLING | IN_TABLE << PLAIN_SPELLING
    if typist.habits & (1 << <int>NO_FINAL_STOP):
        typist.edge = before_final_stop(line)
    typist.span = CERTAIN * USUAL_PACE // style.pace if style.pace else 0
    for _ in range(REDRAWS if typist.span or typist.habits else 0):
        typist.opening = True
        changed = type_text(line, &typist, line.start, typist.edge)
        if changed or not style.redraw or typist.edge < line.stop:
            break
    return replace(line, typist.edge, line.stop) if typist.edge < line.stop else changed


cdef inline int type_token_by_rules(Line* line, uint32_t token) except -1 nogil:
    """Make one edit, for a dose: the pace doubles until there is one. There are no habits."""
    cdef uint32_t stop = next_token(line, token)
    cdef Typist typist = Typist(CERTAIN, 0, 0, line.stop, False, True)
    while typist.span >= CERTAIN >> 12:
        typist.opening = token == line.start or byte_before(line.text, token - 1) in b".!?"
        if type_text(line, &typist, token, stop):
            return True
        typist.span //= 2
    return False


cdef inline Type rules_type(bint by_word) noexcept:
    cdef Type type = line_level("rules", type_by_rules)
    if by_word:
        type = word_level("rules-by-word", type_token_by_rules)
    type.load, type.unlisted = load_rules, True
    return type
