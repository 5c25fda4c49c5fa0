"""Converting the `Tables` of fastnoise/noise/rules_check.py to the structs of tables.pxd."""

from libc.math cimport ceil, sqrt
from libc.stdint cimport uint8_t, uint32_t, uint64_t
from libc.stdlib cimport free
from libc.string cimport memset

from common.bits cimport lowest_bit
from common.chars cimport INVISIBLE, LETTER, MARK, PLANE, SPACE, UPPER, Alphabet, flags_of
from common.enums cimport (
    CASES, IS_ANY, IS_EDGE, IS_LETTER, IS_NON_LETTER, IS_OTHER, IS_SPACE, LOWER_WORD, WORD_KINDS,
)
from common.memory cimport allocate, append, push, release, reserve
from noise.rules.tables cimport (
    APOSTROPHE_SORT, CAPITAL_BIT, CEILING_UNIT, CERTAIN, CONTROL_SORT, EDGE_SORT,
    FIRST_NAMED, GROUP, HYPHEN_SORT, LETTER_BIT, LONGEST_KEY, MOST_STYLES, NUMBER, OTHER_BIT,
    PROTECTED_SORT, SHARED_JOINER, SHARED_LETTER, SHARED_OTHER, SHARED_SPACE, SORTS, SPACE_SORT,
    UNDECODED, USUAL_PACE, Choice, Form, Group, GroupList, Phrase, Row, RuleTables, Test, Wording,
    find_phrase, fold, hash_on, hash_opening, hash_openings, hash_sorts, is_shared, list_of,
    sort_of, trigram_of,
)
from scan.spans cimport joins_words

cdef enum:
    LONGEST_TEXT = 40

cdef struct Loader:
    RuleTables* tables
    const Alphabet* alphabet
    uint32_t* counts  # scratch: each character's uses in rules, later each trigram's chance
    uint8_t by_number[SORTS]  # the sort of a small letter or another character, if it is in use


cdef inline uint8_t fixed_sort(const Alphabet* alphabet, uint32_t code) noexcept:
    """Return the sort of a folded character that the rules do not name."""
    cdef uint32_t flags = flags_of(alphabet, code)
    if code <= 0x20:
        return SPACE_SORT if code == 0x20 else CONTROL_SORT
    if code in b"'-":
        return HYPHEN_SORT if code == b"-" else APOSTROPHE_SORT
    if flags & (LETTER | MARK):
        return SHARED_LETTER
    if flags & INVISIBLE or joins_words(code):
        return SHARED_JOINER
    return SHARED_SPACE if flags & SPACE else SHARED_OTHER


cdef inline void count_name(const Loader* loader, uint32_t code) noexcept:
    code = fold(loader.alphabet, code)
    if code < PLANE:
        loader.counts[code] += 1


cdef inline list most_named(const Loader* loader, words, letters):
    """List the folded characters that could get a sort number, the most used in rules first."""
    cdef Py_UCS4 one
    cdef uint32_t code
    cdef list named = []
    for key, _ in words:
        for one in <str?>key:
            count_name(loader, one)
    for key, rows in letters:
        for left, right, _ in rows:
            count_name(loader, left)
            count_name(loader, right)
            for one in <str?>key:
                count_name(loader, one)
    for code in range(PLANE):
        if loader.counts[code] and loader.tables.sorts[code] in (SHARED_LETTER, SHARED_OTHER):
            named.append((-<long long>loader.counts[code], code))
        loader.counts[code] = 0
    return [each for _, each in sorted(named)]


cdef inline int choose_sorts(Loader* loader, words, letters) except -1:
    cdef const Alphabet* alphabet = loader.alphabet
    cdef uint8_t* sorts = loader.tables.sorts
    cdef uint32_t number = FIRST_NAMED, code, sort
    for code in range(PLANE):
        sorts[code] = fixed_sort(alphabet, code)
    for code in most_named(loader, words, letters)[: SORTS - FIRST_NAMED]:
        sorts[code] = sorts[code] & ~NUMBER | number
        number += 1
    for code in range(PLANE):
        sort = sorts[fold(alphabet, code) % PLANE]
        loader.by_number[sort & NUMBER] = sort & ~CAPITAL_BIT if sort & LETTER_BIT else sort
        if alphabet.flags[code] & UPPER and sort & LETTER_BIT:
            sort |= CAPITAL_BIT
        sorts[code] = sort
    loader.by_number[PROTECTED_SORT & NUMBER] = PROTECTED_SORT
    for code in range(sizeof(loader.tables.short_sorts)):
        sort = UNDECODED if code >= 0x800 or alphabet.flags[code] & MARK else sorts[code]
        loader.tables.short_sorts[code] = sort
    return 0


cdef inline uint8_t root_of(uint32_t chance) noexcept:
    """Return the least root whose ceiling is as high as a chance."""
    cdef uint32_t units = (min(chance, <uint32_t>CERTAIN) + CEILING_UNIT - 1) // CEILING_UNIT
    return min(<uint32_t>ceil(sqrt(units + 1)) - 1, 0xFFu)


cdef inline void move_up(Form* forms, size_t last) noexcept:
    """Keep the likeliest forms first, where a search ends soonest."""
    while last and forms[last].chance > forms[last - 1].chance:
        forms[last], forms[last - 1] = forms[last - 1], forms[last]
        last -= 1


cdef inline Choice add_forms(RuleTables* tables, forms, str key) except *:
    """Store a key's forms. A form equal to the key changes nothing, so it is skipped."""
    cdef Choice choice = Choice(0, tables.forms.size)
    cdef bytes encoded
    cdef str text
    cdef uint32_t chance
    for text, chance in forms:
        if text != key:
            encoded = text.encode()
            push(&tables.forms, Form(chance, tables.texts.size, len(encoded), not text.strip()))
            append(&tables.texts, <const char*>encoded, len(encoded))
            choice.chance += chance
            move_up(tables.forms.data + choice.first, tables.forms.size - 1 - choice.first)
    return choice


cdef inline uint64_t hash_word(const Loader* loader, str word, uint64_t* opening) except? 0:
    """Hash a rule's word as `hash_piece` hashes a word of the text."""
    cdef uint8_t sorts[LONGEST_TEXT + 8]
    cdef uint32_t size = 0
    cdef Py_UCS4 one
    cdef bint has_shared = False
    if len(word) > LONGEST_TEXT:
        raise ValueError("the word does not fit")
    memset(sorts, 0, sizeof(sorts))
    for one in word:
        sorts[size] = sort_of(loader.tables, loader.alphabet, one)
        size += 1
    opening[0] = hash_opening(sorts, size)
    cdef uint64_t hash = hash_sorts(sorts, size, &has_shared)
    for one in word if has_shared else "":
        hash = hash_on(hash, fold(loader.alphabet, one))
    return hash


cdef inline int add_phrase(const Loader* loader, str key, forms) except -1:
    cdef RuleTables* tables = loader.tables
    cdef uint64_t hash = 0, found_by = 0, opening = 0
    cdef Phrase* phrase = NULL
    for i, word in enumerate(key.split(" ")):
        if phrase:
            phrase.goes_on = True
        hash = hash_on(hash, hash_word(loader, word, &opening))
        if i < 2:
            found_by = hash_openings(found_by, opening) if i else opening
        phrase = find_phrase(tables, hash)
        if not phrase.hash:
            phrase[0] = Phrase(hash, Choice(0, 0), 0, False)
    phrase.forms = add_forms(tables, forms, key)
    cdef uint64_t kept = 0, left = CERTAIN - min(phrase.forms.chance, <uint32_t>CERTAIN)
    for text, chance in forms:
        if text == key:
            kept = chance
    phrase.spared = kept and kept * CERTAIN // max(left, kept)
    cdef uint8_t* ceiling = tables.ceilings.of_forms + (found_by >> tables.ceilings.shift)
    ceiling[0] = min(ceiling[0] + root_of(phrase.forms.chance), 0xFF)
    return 0


cdef inline int add_phrases(const Loader* loader, words) except -1:
    cdef RuleTables* tables = loader.tables
    count = len(words) + sum([key.count(" ") for key, _ in words])
    cdef uint32_t bits = (6 * count + 1).bit_length()
    tables.phrases, tables.phrase_shift = <Phrase*>allocate(sizeof(Phrase) << bits), 64 - bits
    bits = min(bits + 3, 22)
    tables.ceilings.of_forms, tables.ceilings.shift = <uint8_t*>allocate(1 << bits), 64 - bits
    for key, forms in words:
        add_phrase(loader, key, forms)
    return 0


cdef inline Test test_for(const Loader* loader, uint32_t wanted) noexcept:
    """`wanted` is a Neighbour or a character."""
    if wanted == IS_ANY:
        return Test(0, 0)
    if wanted == IS_LETTER or wanted == IS_NON_LETTER:
        return Test(LETTER_BIT if wanted == IS_LETTER else 0, LETTER_BIT)
    if wanted == IS_SPACE:
        return Test(SPACE_SORT, 0xFC)
    if wanted == IS_EDGE:
        return Test(EDGE_SORT, 0xFF)
    if wanted == IS_OTHER:
        return Test(OTHER_BIT, OTHER_BIT | LETTER_BIT)
    return Test(sort_of(loader.tables, loader.alphabet, wanted) & NUMBER, NUMBER)


cdef inline uint64_t numbers_that_pass(const Loader* loader, Test test) noexcept:
    cdef uint64_t found = 0, number
    for number in range(SORTS):
        if loader.by_number[number] or number == EDGE_SORT:
            found |= <uint64_t>(loader.by_number[number] & test.mask == test.pattern) << number
    return found


cdef inline void add_chance(
    const Loader* loader, uint64_t lefts, uint32_t own, uint64_t nexts, uint32_t chance
) noexcept:
    cdef uint32_t three_sorts, place
    cdef uint64_t rights
    while lefts:
        rights = nexts
        while rights:
            three_sorts = lowest_bit(lefts) | own << 8 | lowest_bit(rights) << 16
            place = trigram_of(three_sorts)
            loader.counts[place] = min(loader.counts[place] + chance, <uint32_t>CERTAIN)
            rights &= rights - 1
        lefts &= lefts - 1


cdef inline int add_row(const Loader* loader, str key, left, right, forms) except -1:
    """Add a row to the last group."""
    cdef RuleTables* tables = loader.tables
    cdef Row row = Row(0, 0, add_forms(tables, forms, key), len(key), len(key) + 2 <= 8)
    cdef Wording wording
    cdef Test tests[LONGEST_KEY + 2]
    cdef uint32_t code, i
    if not 0 < row.size <= LONGEST_KEY:
        raise ValueError("the key does not fit")
    wording.left, wording.right = fold(loader.alphabet, left), fold(loader.alphabet, right)
    for i in range(row.size):
        wording.key[i] = ord(key[i])
    for i, code in enumerate([wording.left, *map(ord, key), wording.right]):
        tests[i] = test_for(loader, code)
        if code > IS_OTHER and (is_shared(tests[i].pattern) or code != fold(loader.alphabet, code)):
            row.is_exact = False
        if i < 8:
            row.pattern |= <uint64_t>tests[i].pattern << 8 * i
            row.mask |= <uint64_t>tests[i].mask << 8 * i
    wording.last = tests[row.size + 1]
    cdef uint64_t lefts = numbers_that_pass(loader, tests[0])
    cdef uint64_t nexts = numbers_that_pass(loader, tests[2])
    cdef Group* group = &tables.groups.data[tables.groups.size - 1]
    add_chance(loader, lefts, tests[1].pattern, nexts, row.forms.chance)
    for i in range(SORTS):
        group.by_left[i] |= ((lefts >> i) & 1) << (tables.rows.size - group.first_row)
        group.by_next[i] |= ((nexts >> i) & 1) << (tables.rows.size - group.first_row)
    push(&tables.wordings, wording)
    return push(&tables.rows, row)


cdef inline int add_rows(const Loader* loader, letters) except -1:
    """Where chances add up to over 1, the rows that name their next character win."""
    cdef RuleTables* tables = loader.tables
    cdef dict lists = {}
    cdef Group group
    cdef uint32_t first
    memset(&group, 0, sizeof(group))
    for names_next in (True, False):
        for key, rows in letters:
            first = fold(loader.alphabet, ord(key[0]))
            own = lists.setdefault(list_of(sort_of(tables, loader.alphabet, first), first), [])
            for left, right, forms in rows:
                if (len(key) > 1 or right > <int>IS_OTHER) == names_next:
                    own.append((key, left, right, forms))
    for place, rows in lists.items():
        first = tables.groups.size
        for number, (key, left, right, forms) in enumerate(rows):
            if number % <int>GROUP == 0:
                group.first_row = tables.rows.size
                push(&tables.groups, group)
            add_row(loader, key, left, right, forms)
        tables.lists[place] = GroupList(first, tables.groups.size)
    return 0


cdef inline int add_styles(RuleTables* tables, styles) except -1:
    cdef uint32_t limit = 0, i
    if not 0 < len(styles) <= MOST_STYLES:
        raise ValueError("the styles do not fit")
    for i, (share, pace, redraw, habits) in enumerate(styles):
        limit += share
        tables.style_limits[i], tables.styles[i].redraw = limit, redraw
        tables.styles[i].span = CERTAIN * USUAL_PACE // pace if pace else 0
        tables.styles[i].habits = habits
    for i in range(len(styles), MOST_STYLES):
        tables.style_limits[i] = limit
    return 0


cdef inline int add_capitals(RuleTables* tables, capitals) except -1:
    cdef uint32_t kind, case, sort
    cdef uint8_t* roots = tables.ceilings.of_cases
    for kind in range(WORD_KINDS):
        for case in range(CASES):
            tables.capitals[kind][case] = capitals[kind][case]
        tables.capitals[kind][<int>CASES] = sum(capitals[kind])
        for sort in range(0x100):
            if (sort & CAPITAL_BIT == 0) == (kind == LOWER_WORD):
                roots[sort] = max(roots[sort], root_of(tables.capitals[kind][<int>CASES]))
    return 0


cdef inline int load_rules(object given, const Alphabet* alphabet, void* data) except -1:
    cdef Loader loader
    cdef uint32_t place
    memset(&loader, 0, sizeof(loader))
    loader.tables, loader.alphabet = <RuleTables*>data, alphabet
    reserve(&loader.tables.texts, 1)
    add_styles(loader.tables, given.styles)
    add_capitals(loader.tables, given.capitals)
    loader.tables.endings = add_forms(loader.tables, given.endings, "")
    loader.counts = <uint32_t*>allocate(SORTS * SORTS * SORTS * sizeof(uint32_t))
    try:
        choose_sorts(&loader, given.words, given.letters)
        add_phrases(&loader, given.words)
        add_rows(&loader, given.letters)
        for place in range(SORTS * SORTS * SORTS):
            if loader.counts[place]:
                loader.tables.ceilings.of_places[place] = root_of(loader.counts[place])
    finally:
        free(loader.counts)
    return 0


cdef inline void free_rules(void* data) noexcept nogil:
    cdef RuleTables* tables = <RuleTables*>data
    free(tables.ceilings.of_forms)
    free(tables.phrases)
    release(&tables.forms)
    release(&tables.texts)
    release(&tables.rows)
    release(&tables.wordings)
    release(&tables.groups)
