"""Building the hash table of glossary terms that finder.pxd searches."""

from libc.stdint cimport uint64_t
from libc.string cimport memset

from common.alphabet cimport free_alphabet, new_alphabet
from common.chars cimport Alphabet
from common.memory cimport SLACK
from common.simd cimport choose_path
from scan.text cimport CHECK_AND_BITMAPS, Text, free_text, prepare_scanner, scan_text
from terms.finder cimport (
    ENDS_TERM, GOES_ON, SLOT_BYTES, TermTable, Units, filter_bit, filter_for, free_units, hash_on,
    open_table, read_units, slot_for,
)

prepare_scanner()
choose_path(2)


cdef size_t add_term(const TermTable* table, const Units* units, size_t first) noexcept:
    """Add the term that starts at unit `first`, and return the next term's first unit."""
    cdef const uint64_t* hashes = units.hashes.data
    cdef uint64_t hash = 0
    cdef uint64_t* slot
    cdef size_t stop = first, i
    while units.folded.data[units.starts.data[stop]] != b"\n":
        stop += 1
    for i in range(first, stop):
        hash = hash_on(hash, hashes[i])
        slot = slot_for(table, hash)
        slot[0] |= hash >> 2 << 2 | (GOES_ON if i + 1 < stop else ENDS_TERM)
    cdef uint64_t second = hashes[first + 1] if stop > first + 1 else 0
    filter_for(table, hashes[first])[0] |= filter_bit(hashes[first], second) * (stop > first)
    return stop + 1


def build_table(bytes lines not None):
    """Return the table for some terms, each of which has a line feed after it."""
    cdef bytes padded = lines + bytes(SLACK)
    cdef Text text
    cdef Units units
    cdef TermTable table
    cdef size_t unit = 0
    if not lines.endswith(b"\n") or len(lines) >> 30:
        raise ValueError("terms are whole lines, of less than 1 GiB")
    memset(&text, 0, sizeof(text))
    memset(&units, 0, sizeof(units))
    cdef Alphabet* alphabet = new_alphabet({})
    try:
        text.alphabet = alphabet
        if not scan_text(&text, padded, len(lines), CHECK_AND_BITMAPS):
            raise ValueError("terms are UTF-8")
        read_units(&units, &text)
        needed = units.hashes.size - lines.count(b"\n")
        memory = bytearray(<object>SLOT_BYTES << (3 * needed // 2 + 1024).bit_length())
        table = open_table(memory)
        while unit < units.hashes.size:
            unit = add_term(&table, &units, unit)
        return memory
    finally:
        free_units(&units)
        free_text(&text)
        free_alphabet(alphabet)
