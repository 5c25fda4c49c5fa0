"""A test-only type in the checked build: it replays given edits, to test the contract checks."""

from libc.stdint cimport uint8_t, uint32_t
from libc.string cimport memcpy

from common.chars cimport Alphabet
from common.memory cimport append
from noise.line cimport Line, replace
from noise.types.contract cimport Type, line_level

cdef enum:
    LONGEST_SCRIPT = 1024


cdef inline int load_script(object given, const Alphabet* alphabet, void* data) except -1:
    """Take the result and the edits, each (start, stop, new bytes), with all numbers under 256."""
    result, edits = given
    script = bytes([result, len(edits)])
    for start, stop, new in edits:
        script += bytes([start, stop, len(new)]) + new
    memcpy(data, <const char*>script, min(len(script), LONGEST_SCRIPT))
    return 0


cdef inline int play(Line* line) except -1 nogil:
    cdef const uint8_t* script = <const uint8_t*>line.data
    cdef uint32_t at = 2
    for _ in range(script[1]):
        append(&line.inserted, script + at + 3, script[at + 2])
        replace(line, script[at], script[at + 1])
        at += 3 + script[at + 2]
    return script[0]


cdef inline Type playback_type() noexcept:
    cdef Type type = line_level("playback", play)
    type.load, type.unordered, type.unlisted = load_script, True, True
    type.data.size = LONGEST_SCRIPT
    return type
