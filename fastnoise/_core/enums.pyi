from enum import IntEnum

class Table(IntEnum):
    NEIGHBOURS = 0
    MARKED_FORMS = 1
    LOOK_ALIKES = 2
    PLAIN_SPELLING = 3
    PHONETIC_SPELLING = 4

class Case(IntEnum):
    LOWER_CASE = 0
    TITLE_CASE = 1
    UPPER_CASE = 2

class Fault(IntEnum):
    NO_FAULT = 0
    SOURCE_NOT_UTF8 = 1
    TARGET_NOT_UTF8 = 2
    SOURCE_TAB = 3
    TARGET_TAB = 4
    WRONG_FIELDS = 5
    BAD_LINKS = 6
    TOO_MANY_LINKS = 7

class Policy(IntEnum):
    FAIL = 0
    KEEP = 1
    DROP = 2

class State(IntEnum):
    TEXT = 0
    EMPTY = 1
    MISSING = 2
    NOT_TEXT = 3
    MALFORMED = 4
    TOO_DEEP = 5
    NOT_UTF8 = 6
    HALF_PAIR = 7

class Habit(IntEnum):
    UPPERCASE = 0
    LOWERCASE = 1
    LATINIZE = 2
    PHONETIC_LATINIZE = 3
    REMOVE_FINAL_STOP = 4

class WordKind(IntEnum):
    LOWER_WORD = 0
    OPENING_WORD = 1
    TITLE_WORD = 2
    SINGLE_WORD = 3
    UPPER_WORD = 4

class Neighbour(IntEnum):
    IS_ANY = 0
    IS_LETTER = 1
    IS_NON_LETTER = 2
    IS_SPACE = 3
    IS_EDGE = 4
    IS_OTHER = 5
