"""Every noise type. The order is part of the noise version, so a new row goes at the end."""

cimport noise.types.casing as casing
cimport noise.types.diacritics as diacritics
cimport noise.types.playback as playback
cimport noise.types.punctuation as punctuation
cimport noise.types.rules as rules
cimport noise.types.substitute as substitute
cimport noise.types.typos as typos
from common.bits cimport CHECKED
from common.memory cimport Buffer, append
from noise.types.contract cimport Type, line_level, word_level


cdef inline int add(Buffer* table, Type type) except -1:
    return append(table, &type, sizeof(Type))


cdef inline int list_types(Buffer* table) except -1:
    if CHECKED:
        add(table, playback.playback_type())
    add(table, word_level("introduce-extra-letters", typos.introduce_extra_letters))
    add(table, word_level("delete-letters", typos.delete_letters))
    add(table, word_level("permute-letters", typos.permute_letters))
    add(table, word_level("confuse-letters", typos.confuse_letters))
    add(table, word_level("add-diacritic", typos.add_diacritic))
    add(table, substitute.substitute_type())
    add(table, line_level("remove-punctuation", punctuation.remove_punctuation))
    add(table, word_level("add-comma", typos.add_comma))
    add(table, line_level("latinize", diacritics.latinize))
    add(table, line_level("phonetic-latinize", diacritics.phonetic_latinize))
    add(table, line_level("uppercase", casing.uppercase))
    add(table, line_level("lowercase", casing.lowercase))
    add(table, line_level("titlecase", casing.titlecase))
    add(table, word_level("join-words", typos.join_words))
    add(table, word_level("split-words", typos.split_words))
    add(table, word_level("repeat-letters", typos.repeat_letters))
    add(table, word_level("undouble-letters", typos.undouble_letters))
    add(table, word_level("look-alike-letters", typos.look_alike_letters))
    add(table, line_level("remove-final-punctuation", punctuation.remove_final_punctuation))
    add(table, line_level("partial-latinize", diacritics.partial_latinize))
    add(table, line_level("mixed-latinize", diacritics.mixed_latinize))
    add(table, line_level("remove-apostrophes", punctuation.remove_apostrophes))
    add(table, rules.rules_type(False))
    add(table, rules.rules_type(True))
    return 0
