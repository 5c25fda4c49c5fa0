"""Every noise type. The order is part of the noise version, so a new row goes at the end."""

cimport noise.rules.rules as rules
cimport noise.types.casing as casing
cimport noise.types.diacritics as diacritics
cimport noise.types.playback as playback
cimport noise.types.punctuation as punctuation
cimport noise.types.sound_alike as sound_alike
cimport noise.types.substitute as substitute
cimport noise.types.transliterate as transliterate
cimport noise.types.typos as typos
from common.bits cimport CHECKED
from common.memory cimport push
from noise.types.contract cimport Type, line_level, word_level
from noise.types.respellings cimport with_table

cdef struct Types:
    Type* data
    size_t size
    size_t capacity


cdef inline int list_types(Types* table) except -1:
    if CHECKED:
        push(table, playback.playback_type())
    push(table, word_level("introduce-extra-letters", typos.introduce_extra_letters))
    push(table, word_level("delete-letters", typos.delete_letters))
    push(table, word_level("permute-letters", typos.permute_letters))
    push(table, word_level("confuse-letters", typos.confuse_letters))
    push(table, word_level("add-diacritic", typos.add_diacritic))
    push(table, substitute.substitute_type())
    push(table, line_level("remove-punctuation", punctuation.remove_punctuation))
    push(table, word_level("add-comma", typos.add_comma))
    push(table, line_level("latinize", diacritics.latinize))
    push(table, line_level("phonetic-latinize", diacritics.phonetic_latinize))
    push(table, line_level("uppercase", casing.uppercase))
    push(table, line_level("lowercase", casing.lowercase))
    push(table, line_level("titlecase", casing.titlecase))
    push(table, word_level("join-words", typos.join_words))
    push(table, word_level("split-words", typos.split_words))
    push(table, word_level("repeat-letters", typos.repeat_letters))
    push(table, word_level("undouble-letters", typos.undouble_letters))
    push(table, word_level("look-alike-letters", typos.look_alike_letters))
    push(table, line_level("remove-final-punctuation", punctuation.remove_final_punctuation))
    push(table, line_level("partial-latinize", diacritics.partial_latinize))
    push(table, line_level("mixed-latinize", diacritics.mixed_latinize))
    push(table, line_level("remove-apostrophes", punctuation.remove_apostrophes))
    push(table, punctuation.opening_type())
    push(table, with_table(word_level("sound-alike", sound_alike.sound_alike)))
    push(table, with_table(line_level("transliterate", transliterate.transliterate)))
    push(table, rules.rules_type(False))
    push(table, rules.rules_type(True))
    return 0
