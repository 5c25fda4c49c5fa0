"""Stacking noise types: a line's edits are applied to give a new text, which later types edit.

    clean       Šodien LĪST         its edits, if they are traced:
    latinize    Sodien LIST
    lowercase   sodien list             Š     ->  s       latinize+lowercase
    a typo      sodien lsit             LĪST  ->  lsit    latinize+lowercase+permute-letters

All the lines of a batch that one type has changed move on together, so that one scan serves them.
Protected bytes stay protected from stage to stage, and no others become so.
"""

from libc.stdint cimport uint8_t, uint32_t, uint64_t
from libc.string cimport memcmp

from common.memory cimport LINE_BYTES, Buffer, copy_roughly, push, release
from noise.line cimport BATCH, Edit, Edits, Line, pop_line, splice
from scan.text cimport (
    BITMAPS_ONLY, GUARDED, Field, Text, find_letters, free_text, next_guarded, scan_text, set_bits,
)

cdef enum:
    NOWHERE = 0x7FFFFFFF

cdef struct Stage:
    Text text
    Buffer data
    uint64_t lines  # the set of lines at this stage; a stage with none is free

cdef struct Stages:
    bint traces  # whether each edit is wanted, and not just the noisy text
    bint counts_words
    Edits joined
    Buffer last
    size_t used
    Stage all[BATCH + 1]


cdef inline void free_stages(Stages* stages) noexcept nogil:
    cdef size_t i
    release(&stages.joined)
    release(&stages.last)
    for i in range(stages.used + 1):
        free_text(&stages.all[i].text)
        release(&stages.all[i].data)


cdef inline int write_field(const Line* line, Buffer* out) except -1 nogil:
    """Append the field with the line's edits, and a line feed."""
    cdef const uint8_t* done = line.text.data + line.start
    splice(out, line, &done, line.stop - line.start + 1)
    cdef size_t size = line.text.data + line.stop - done
    copy_roughly(out.data + out.size, done, size, LINE_BYTES)
    out.size += size + 1
    out.data[out.size - 1] = b"\n"
    return 0


cdef inline uint32_t growth(const Edit* edit) noexcept nogil:
    """Return the bytes that an edit adds, modulo 2 ** 32."""
    return (edit.inserted_stop - edit.inserted_start) - (edit.stop - edit.start)


cdef inline int trace_edits(
    Stages* stages, Line* line, const uint8_t* next, uint32_t start
) except -1 nogil:
    """Join the line's edits to those of its origin. The text that they give is at `next + start`.

    Both lists have places in the present text: the earlier edits for what they inserted, and the
    later ones for what they remove. Edits that overlap there become one.
    """
    cdef Edits earlier = line.origin.edits, later = line.edits
    cdef size_t i = 0, j = 0
    # What to add to a place in the present text, to get that in the clean one and in the next.
    cdef uint32_t to_clean = line.origin.start - line.start, to_next = start - line.start
    cdef uint32_t low = 0, high = 0, first, second, size
    cdef Edit joined = Edit(0, 0, 0, 0, 0)
    stages.joined.size = 0
    while True:
        first = earlier.data[i].inserted_start if i < earlier.size else NOWHERE
        second = later.data[j].start if j < later.size else NOWHERE
        if not joined.types or min(first, second) >= max(high, low + 1):
            joined.stop, joined.inserted_stop = high + to_clean, high + to_next
            size = joined.stop - joined.start
            if joined.types and (size != joined.inserted_stop - joined.inserted_start or memcmp(
                line.origin.text.data + joined.start, next + joined.inserted_start, size
            )):
                push(&stages.joined, joined)
            low = high = min(first, second)
            if low == NOWHERE:
                break
            joined = Edit(low + to_clean, 0, low + to_next, 0, 0)
        if first <= second:
            high = max(high, earlier.data[i].inserted_stop)
            to_clean = earlier.data[i].stop - earlier.data[i].inserted_stop
            joined.types |= earlier.data[i].types
            i += 1
        else:
            high = max(high, later.data[j].stop)
            to_next += growth(&later.data[j])
            joined.types |= later.data[j].types
            j += 1
    line.origin.edits, stages.joined = stages.joined, earlier
    return 0


cdef inline void carry_guards(const Line* line, Text* edited, uint32_t start) noexcept nogil:
    """Copy the surviving protected spans to the edited text, where the line is at `start`."""
    cdef Field span = next_guarded(line.text, line.start, line.stop)
    cdef const Edit* edits = line.edits.data
    cdef uint32_t shift = start - line.start, stop
    cdef size_t i = 0
    while span.start < line.stop:
        while i < line.edits.size and edits[i].start <= span.start:
            span.start = max(span.start, edits[i].stop)
            shift += growth(&edits[i])
            i += 1
        stop = min(span.stop, edits[i].start) if i < line.edits.size else span.stop
        if span.start < stop:
            set_bits(edited, GUARDED, span.start + shift, stop + shift, True)
        span = next_guarded(line.text, max(span.start, stop), line.stop)


cdef inline Stage* open_stage(Stages* stages, uint64_t moving) noexcept nogil:
    cdef size_t number = 0, i
    while stages.all[number].lines:
        number += 1
    for i in range(stages.used + 1):
        stages.all[i].lines &= ~moving
    stages.used = max(stages.used, number)
    stages.all[number].lines, stages.all[number].data.size = moving, 0
    return &stages.all[number]


cdef inline int next_stage(Stages* stages, Line* lines, uint64_t moving) except -1 nogil:
    """Move a set of lines to the text that their edits give, which must be in order."""
    cdef Field fields[BATCH]
    cdef uint64_t left = moving
    cdef uint32_t i = 0
    cdef Line* line
    if not moving:
        return 0
    cdef Stage* stage = open_stage(stages, moving)
    while left:
        i = pop_line(&left)
        fields[i].start = stage.data.size
        write_field(lines + i, &stage.data)
        fields[i].stop = stage.data.size - 1
    if stage.data.size >= NOWHERE:
        with gil:
            raise MemoryError
    stage.text.alphabet = lines[i].text.alphabet
    scan_text(&stage.text, stage.data.data, stage.data.size, BITMAPS_ONLY)
    if stages.counts_words:
        find_letters(&stage.text)
    while moving:
        i = pop_line(&moving)
        line = lines + i
        carry_guards(line, &stage.text, fields[i].start)
        if stages.traces:
            trace_edits(stages, line, stage.data.data, fields[i].start)
        line.text, line.start, line.stop = &stage.text, fields[i].start, fields[i].stop
        line.edits.size = line.inserted.size = line.claimed = 0
    return 0


cdef inline uint64_t leave_stages(Stages* stages) noexcept nogil:
    """Free all stages for the next batch, and return the set of lines that were on any of them."""
    cdef uint64_t lines = 0
    cdef size_t i
    for i in range(stages.used + 1):
        lines |= stages.all[i].lines
        stages.all[i].lines = 0
    return lines


cdef inline bint has_clean_size(const Line* line) noexcept nogil:
    cdef uint32_t size = line.stop - line.start
    cdef size_t i
    for i in range(line.edits.size):
        size += growth(&line.edits.data[i])
    return size == line.origin.stop - line.origin.start


cdef inline int close_stages(Stages* stages, Line* line) except -1 nogil:
    """Go back to the clean text if the edits are traced, or if one type has undone another."""
    if not (stages.traces or has_clean_size(line)):
        return 0
    stages.last.size = 0
    write_field(line, &stages.last)
    cdef size_t size = stages.last.size - 1
    if size == line.origin.stop - line.origin.start and not memcmp(
        stages.last.data, line.origin.text.data + line.origin.start, size
    ):
        line.edits.size = line.changed_by = 0
    elif stages.traces:
        trace_edits(stages, line, stages.last.data, 0)
        line.edits, line.origin.edits = line.origin.edits, line.edits
        line.inserted, stages.last = stages.last, line.inserted
        line.claimed = line.inserted.size
    else:
        return 0
    line.text, line.start, line.stop = line.origin.text, line.origin.start, line.origin.stop
    return 0
