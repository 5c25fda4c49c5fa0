/* Classifying each character of a line into one byte, and finding the word boundaries.

   That byte is the character's *sort* (its class). The low six bits are a number: unique if the
   rules name the character often, or else shared with others of its kind. Case does not change it.

       0 0 number   the edge of the line, a space or a control character
       0 1 number   a small letter, or a mark
       1 1 number   a capital
       1 0 number   anything else */
#pragma once
#include "scan/scanner.h"

enum {
    SORTS = 64,
    NUMBER = SORTS - 1,
    LETTER_BIT = 0x40,
    CAPITAL_BIT = 0x80,
    OTHER_BIT = 0x80,

    EDGE_SORT = 0,
    PROTECTED_SORT = OTHER_BIT | 1,
    SHARED_OTHER = OTHER_BIT | 2,
    UNDECODED = OTHER_BIT | 3, /* the first two bytes do not decide the sort */
    SPACE_SORT = 4,
    SHARED_SPACE = 5,
    CONTROL_SORT = 6,
    APOSTROPHE_SORT = OTHER_BIT | 8, /* these three may join two letters */
    HYPHEN_SORT = OTHER_BIT | 9,
    SHARED_JOINER = OTHER_BIT | 10,
    SHARED_LETTER = LETTER_BIT | 11,
    FIRST_NAMED = 12,

    PADDING = 96, /* the room after each list; the sorts have zeros there */
};
#define EACH_BYTE UINT64_C(0x0101010101010101)

typedef struct { /* of 64 characters */
    uint64_t starts; /* of a word, or of the gap after one */
    uint64_t before; /* the number of earlier ones */
} PieceStarts;

static ALWAYS_INLINE uint64_t eight_sorts(const uint8_t *sorts) {
    uint64_t eight; /* every processor that Python supports well is little-endian */
    return memcpy(&eight, sorts, 8), eight;
}

/* The sort of a character outside ASCII, by its first two bytes. A longer one has a code from
 * 0x800. */
static ALWAYS_INLINE uint8_t short_sort(const uint8_t *by_code, const uint8_t *character) {
    return by_code[(character[0] & 0x3F) << 6 | (character[1] & 0x3F)];
}

/* Lists the offset and the sort of each character, and returns their number. A protected stretch
   is one character. */
static size_t list_sorts_plain(const uint8_t *by_code, const uint8_t *text, const Lane *lanes,
                               uint32_t start, uint32_t stop, uint32_t *offsets, uint8_t *sorts,
                               int *has_undecoded) {
    size_t count = 0;
    for (uint32_t at = start, in_span = 0; at < stop; at++) {
        uint32_t guarded = lanes[at / 64].bits[GUARDED] >> at % 64 & 1;
        uint8_t sort = text[at] < 0x80 ? by_code[text[at]] : short_sort(by_code, text + at);
        offsets[count] = at;
        sorts[count] = guarded ? PROTECTED_SORT : sort;
        count += guarded ? !in_span : (text[at] & 0xC0) != 0x80;
        *has_undecoded |= sort == UNDECODED;
        in_span = guarded;
    }
    return count;
}

/* Where a word starts or stops among the 64 sorts at `sorts`. */
static ALWAYS_INLINE uint64_t piece_starts(const uint8_t *sorts, uint64_t letters, uint64_t joiners,
                                           uint64_t *in_word) {
    uint64_t before = (sorts[-1] & LETTER_BIT) != 0, after = (sorts[64] & LETTER_BIT) != 0;
    uint64_t words = letters | (joiners & (letters << 1 | before) & (letters >> 1 | after << 63));
    uint64_t starts = words ^ (words << 1 | *in_word);
    *in_word = words >> 63;
    return starts;
}

/* Lists where each word starts and stops, and returns the next free place. */
static uint32_t *list_pieces_plain(const uint8_t *sorts, size_t count, PieceStarts *lanes,
                                   uint32_t *starts) {
    uint32_t *list = starts;
    uint64_t in_word = 0;
    for (size_t at = 0; at <= count; at += 64, lanes++) {
        uint64_t letters = 0, joiners = 0;
        for (int k = 0; k < 64; k += WIDTH) {
            Vector v = v_load(sorts + at + k);
            letters |= v_equal(v_and(v, v_all(LETTER_BIT)), v_all(LETTER_BIT)) << k;
            joiners |= v_between(v, APOSTROPHE_SORT, SHARED_JOINER) << k;
        }
        *lanes = (PieceStarts){piece_starts(sorts + at, letters, joiners, &in_word), list - starts};
        list = list_bits(lanes->starts, at, list, 8);
    }
    return list;
}

#define KERNEL_FILE "noise/rules/sorts_kernel.h"
#include "common/simd.h"

#define list_pieces(...) ON_BEST_PATH(list_pieces, __VA_ARGS__)
#define list_sorts(...) ON_BEST_PATH(list_sorts, __VA_ARGS__)

/* FIRST_NUMBERS[n] masks the number bits of the first n sorts, eight at most. */
#define ALL_NUMBERS (NUMBER * EACH_BYTE)
static const uint64_t FIRST_NUMBERS[16] = {0,
                                           ALL_NUMBERS >> 56,
                                           ALL_NUMBERS >> 48,
                                           ALL_NUMBERS >> 40,
                                           ALL_NUMBERS >> 32,
                                           ALL_NUMBERS >> 24,
                                           ALL_NUMBERS >> 16,
                                           ALL_NUMBERS >> 8,
                                           ALL_NUMBERS,
                                           ALL_NUMBERS,
                                           ALL_NUMBERS,
                                           ALL_NUMBERS,
                                           ALL_NUMBERS,
                                           ALL_NUMBERS,
                                           ALL_NUMBERS,
                                           ALL_NUMBERS};

/* Hashes all of a word's numbers, and says whether any is shared. */
static inline uint64_t hash_sorts(const uint8_t *sorts, uint32_t size, int *has_shared) {
    uint64_t hash = 0, own = 0x80 * EACH_BYTE;
    uint32_t at = 0;
    do {
        uint64_t eight = eight_sorts(sorts + at) & FIRST_NUMBERS[size - at < 8 ? size - at : 8];
        hash = (hash ^ hash >> 29 ^ eight) * GOLDEN;
        own &= ((eight | EACH_BYTE) ^ (SHARED_LETTER & NUMBER) * EACH_BYTE) + 0x7F * EACH_BYTE;
    } while ((at += 8) < size);
    *has_shared = own != 0x80 * EACH_BYTE;
    return hash;
}
