"""The enums that the core and Python share. Python finds them in fastnoise._core.enums."""

cpdef enum Table:  # what a language says about a letter: letters to choose from, or one spelling
    NEIGHBOURS, MARKED_FORMS, LOOK_ALIKES, PLAIN_SPELLING, PHONETIC_SPELLING

cpdef enum Case:
    LOWER_CASE, TITLE_CASE, UPPER_CASE

cpdef enum Fault:  # of a row of text
    NO_FAULT, SOURCE_NOT_UTF8, TARGET_NOT_UTF8, SOURCE_TAB, TARGET_TAB, WRONG_FIELDS, BAD_LINKS,
    TOO_MANY_LINKS

cpdef enum Policy:  # for a row with a fault
    FAIL, KEEP, DROP

cpdef enum State:  # of a record's text; all after EMPTY are faults
    TEXT, EMPTY, MISSING, NOT_TEXT, MALFORMED, TOO_DEEP, NOT_UTF8, HALF_PAIR

# A rules file's hash depends on the order of these three, and on that of Case.
cpdef enum Habit:
    UPPERCASE, LOWERCASE, LATINIZE, PHONETIC_LATINIZE, REMOVE_FINAL_STOP

cpdef enum WordKind:
    LOWER_WORD, OPENING_WORD, TITLE_WORD, SINGLE_WORD, UPPER_WORD

cpdef enum Neighbour:  # of a row of letters; any higher number is a character
    IS_ANY, IS_LETTER, IS_NON_LETTER, IS_SPACE, IS_EDGE, IS_OTHER

cdef enum:
    TABLES = PHONETIC_SPELLING + 1
    CASES = UPPER_CASE + 1
    HABITS = REMOVE_FINAL_STOP + 1
    WORD_KINDS = UPPER_WORD + 1
