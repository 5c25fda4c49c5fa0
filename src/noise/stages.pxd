"""Noise on top of noise: a line's edits become a text of their own, which later types edit.

    clean       Šodien LĪST         its edits, once `close_stages` has joined them:
    latinize    Sodien LIST
    lowercase   sodien list             Šodien  ->  sodien    latinize+lowercase
    a typo      sodien lsit             LĪST    ->  lsit      latinize+lowercase+permute-letters

Protected bytes stay protected from stage to stage, and no others become so.
"""

from libc.stdint cimport uint32_t
from libc.string cimport memcmp

from common.memory cimport Buffer, append, append_byte, extend, swap
from noise.line cimport Edit, Line, Stages, count_edits, edit_at
from scan.text cimport GUARDED, Text, Walk, scan_text, step, walk

cdef enum:
    NOWHERE = 0x7FFFFFFF


cdef inline int write_field(const Line* line, Buffer* out) except -1 nogil:
    """Write the field with the line's edits, and a line feed."""
    cdef const Edit* edit
    cdef uint32_t done = line.start, i
    out.size = 0
    for i in range(count_edits(line)):
        edit = edit_at(line, i)
        append(out, line.text.data + done, edit.start - done)
        append(
            out, line.inserted.data + edit.inserted_start, edit.inserted_stop - edit.inserted_start
        )
        done = edit.stop
    append(out, line.text.data + done, line.stop - done)
    return append_byte(out, b"\n")


cdef inline int join_edits(Line* line) except -1 nogil:
    """Join the line's edits to `stages.edits`, once `stages.next` holds the text that they give.

    Both lists have places in the present text: the earlier edits for what they inserted, and the
    later ones for what they remove. Edits that overlap there become one.
    """
    cdef Stages* stages = &line.stages
    cdef const Edit* earlier = <const Edit*>stages.edits.data
    cdef const Edit* later = <const Edit*>line.edits.data
    cdef size_t earlier_count = stages.edits.size // sizeof(Edit), i = 0, j = 0
    # What to add to a place in the present text, to get that in the clean one and in the next.
    cdef uint32_t to_clean = stages.start - line.start, to_next = 0 - line.start
    cdef uint32_t low = 0, high = 0, first, second, size
    cdef Edit joined = Edit(0, 0, 0, 0, 0)
    stages.joined.size = 0
    while True:
        first = earlier[i].inserted_start if i < earlier_count else NOWHERE
        second = later[j].start if j < count_edits(line) else NOWHERE
        if not joined.types or min(first, second) >= max(high, low + 1):
            joined.stop, joined.inserted_stop = high + to_clean, high + to_next
            size = joined.stop - joined.start
            if joined.types and (size != joined.inserted_stop - joined.inserted_start or memcmp(
                stages.clean.data + joined.start, stages.next.data + joined.inserted_start, size
            )):
                (<Edit*>extend(&stages.joined, sizeof(Edit)))[0] = joined
            low = high = min(first, second)
            if low == NOWHERE:
                break
            joined = Edit(low + to_clean, 0, low + to_next, 0, 0)
        if first <= second:
            high = max(high, earlier[i].inserted_stop)
            to_clean = earlier[i].stop - earlier[i].inserted_stop
            joined.types |= earlier[i].types
            i += 1
        else:
            high = max(high, later[j].stop)
            to_next += growth(&later[j])
            joined.types |= later[j].types
            j += 1
    swap(&stages.edits, &stages.joined)
    return 0


cdef inline uint32_t growth(const Edit* edit) noexcept nogil:
    """Return the bytes that an edit adds, modulo 2 ** 32."""
    return (edit.inserted_stop - edit.inserted_start) - (edit.stop - edit.start)


cdef inline void carry_guards(const Line* line, Text* edited) noexcept nogil:
    cdef Walk guarded = walk(line.text, GUARDED, line.start, line.stop)
    cdef const Edit* edits = <const Edit*>line.edits.data
    cdef uint32_t at = 0, shift = 0 - line.start, i = 0
    while step(&guarded, &at):
        while i < count_edits(line) and edits[i].stop <= at:
            shift += growth(&edits[i])
            i += 1
        if i == count_edits(line) or at < edits[i].start:
            at += shift
            edited.lanes[at >> 6].bits[<int>GUARDED] |= 1ULL << (at & 63)


cdef inline int next_stage(Line* line) except -1 nogil:
    """Go on with the text that the line's edits give, which must be in order."""
    return open_stage(line) if line.edits.size else 0


cdef inline int open_stage(Line* line) except -1 nogil:
    cdef Stages* stages = &line.stages
    cdef Text* edited = &stages.texts[line.text == &stages.texts[0]]
    if stages.clean == NULL:
        stages.clean, stages.start, stages.stop = line.text, line.start, line.stop
        stages.edits.size = 0
    write_field(line, &stages.next)
    join_edits(line)
    edited.alphabet = line.text.alphabet
    scan_text(edited, stages.next.data, stages.next.size, True)
    carry_guards(line, edited)
    swap(&stages.next, &stages.present)
    line.text, line.start, line.stop = edited, 0, edited.size - 1
    line.edits.size = line.inserted.size = line.claimed = 0
    return 0


cdef inline int close_stages(Line* line) except -1 nogil:
    """Go back to the clean text, with edits that do the work of all stages."""
    cdef Stages* stages = &line.stages
    if stages.clean == NULL:
        return 0
    write_field(line, &stages.next)
    join_edits(line)
    swap(&line.edits, &stages.edits)
    swap(&line.inserted, &stages.next)
    line.claimed = line.inserted.size
    line.text, line.start, line.stop, stages.clean = stages.clean, stages.start, stages.stop, NULL
    return 0
