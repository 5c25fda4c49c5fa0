/* The passes of a rules file over all of a line. None has a branch that depends on the text.

   A character's *sort* is one byte. Its low six bits are a number, which is its own if the rules
   name the character often, and else shared with others of its kind. Both cases have one number.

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

    EDGE_SORT = 0, /* in the table by bytes, a byte that continues a character */
    PROTECTED_SORT = OTHER_BIT | 1,
    SHARED_OTHER = OTHER_BIT | 2,
    UNDECODED = OTHER_BIT | 3, /* two bytes do not tell */
    SPACE_SORT = 4,
    SHARED_SPACE = 5,
    CONTROL_SORT = 6,
    APOSTROPHE_SORT = OTHER_BIT | 8, /* these three may join two letters */
    HYPHEN_SORT = OTHER_BIT | 9,
    SHARED_JOINER = OTHER_BIT | 10,
    SHARED_LETTER = LETTER_BIT | 11,
    FIRST_NAMED = 12,

    PADDING = 96,       /* zeros after a line's sorts */
    PLACE_UNIT = 1 << 4, /* of the ceilings of places, and of words */
    WORD_UNIT = 1 << 12,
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

/* Lists the sort and the offset of each character, and returns their number. */
static inline size_t list_sorts(const uint8_t *by_bytes, const uint8_t *text, uint32_t start,
                                uint32_t stop, uint8_t *sorts, uint32_t *offsets) {
    size_t count = 0;
    for (size_t at = start; at < stop; at++) {
        uint16_t pair;
        memcpy(&pair, text + at, 2);
        uint8_t sort = by_bytes[pair];
        sorts[count] = sort;
        offsets[count] = (uint32_t)at;
        count += sort != EDGE_SORT;
    }
    return count;
}

/* Lists where each word starts and stops, and returns the next free place. */
static inline uint32_t *list_pieces(const uint8_t *sorts, size_t count, PieceStarts *lanes,
                                    uint32_t *list) {
    uint32_t *first = list;
    uint64_t in_word = 0;
    for (size_t at = 0; at <= count; at += 64) {
        uint64_t letters = 0, joiners = 0;
        for (int k = 0; k < 64; k += WIDTH) {
            Vector v = v_load(sorts + at + k);
            letters |= v_equal(v_and(v, v_all(LETTER_BIT)), v_all(LETTER_BIT)) << k;
            joiners |= v_between(v, APOSTROPHE_SORT, SHARED_JOINER) << k;
        }
        uint64_t before = (sorts + at)[-1] >> 6 & 1, after = sorts[at + 64] >> 6 & 1;
        uint64_t words = letters | (joiners & (letters << 1 | before) & (letters >> 1 | after << 63));
        uint64_t starts = words ^ (words << 1 | in_word);
        lanes[at / 64] = (PieceStarts){starts, (uint64_t)(list - first)};
        list = list_bits(starts, at, list, 12);
        in_word = words >> 63;
    }
    return list;
}

/* The top 16 bits of a place's ticket. */
static ALWAYS_INLINE uint32_t place_ticket(uint64_t key, size_t at) {
    return (uint16_t)(scramble(key + at / 4 * GOLDEN) >> at % 4 * 16);
}

static ALWAYS_INLINE size_t trigram_of(size_t left, size_t own, size_t right) {
    return ((left & NUMBER) * SORTS + (own & NUMBER)) * SORTS + (right & NUMBER);
}

/* Lists the places whose ticket may be under their ceiling, and returns their number. */
static inline size_t draw_places(const uint16_t *ceilings, const uint8_t *sorts, size_t count,
                                 uint64_t key, uint32_t span, uint32_t *places) {
    uint16_t scale = (uint16_t)(span / PLACE_UNIT < 0xFFFF ? span / PLACE_UNIT : 0xFFFF);
    size_t found = 0;
    for (size_t at = 0; at < count; at += 16) {
        uint16_t tickets[16];
        uint32_t trigrams[16];
        for (size_t k = 0; k < 16; k += 4) {
            uint64_t bits = scramble(key + (at + k) / 4 * GOLDEN);
            memcpy(tickets + k, &bits, 8);
        }
        const uint8_t *own = sorts + at;
        for (int k = 0; k < 16; k++) trigrams[k] = (uint32_t)trigram_of(own[k - 1], own[k], own[k + 1]);
        for (size_t k = 0; k < 16; k++) {
            places[found] = (uint32_t)(at + k);
            found += (uint32_t)tickets[k] * scale >> 16 < ceilings[trigrams[k]];
        }
    }
    while (found && places[found - 1] >= count) found--;
    return found;
}

/* The numbers of up to eight characters. */
static ALWAYS_INLINE uint64_t opening_of(const uint8_t *sorts, size_t size) {
    return eight_sorts(sorts) & (NUMBER * EACH_BYTE >> 8 * (8 - (size < 8 ? size : 8)));
}

/* The hashes that find the ceiling of a word, and that of the phrases that two words open. */
#define hash_opening(sorts, size) (opening_of(sorts, size) * GOLDEN)
#define hash_openings(first, second) (((first) + ((second) >> 7)) * ROOT_TWO)

/* Hashes all of a word's numbers, and says whether any is shared. */
static inline uint64_t hash_sorts(const uint8_t *sorts, size_t size, int *is_shared) {
    uint64_t hash = 0, own = 0x80 * EACH_BYTE;
    for (size_t at = 0; at < size; at += 8) {
        uint64_t eight = opening_of(sorts + at, size - at);
        hash = (hash ^ hash >> 29 ^ eight) * GOLDEN;
        own &= ((eight | EACH_BYTE) ^ (SHARED_LETTER & NUMBER) * EACH_BYTE) + 0x7F * EACH_BYTE;
    }
    *is_shared = own != 0x80 * EACH_BYTE;
    return hash;
}

typedef struct {
    uint32_t piece, ticket;
} Drawn;

typedef struct {
    Drawn *data;
    size_t size, capacity;
} DrawnWords;

/* Lists the words whose tickets are under their ceilings: for a form, and for another case.
   `pieces` has one more word than `count` says, of any size but 0. */
static inline void draw_words(const uint8_t *ceilings, unsigned shift, const uint32_t *case_ceilings,
                              const uint8_t *sorts, const uint32_t *pieces, size_t count,
                              uint64_t key, uint32_t span, DrawnWords *forms, DrawnWords *cases) {
    Drawn *form = forms->data, *recased = cases->data;
    uint64_t hash = hash_opening(sorts + pieces[1], pieces[2] - pieces[1]);
    for (size_t piece = 1; piece < count; piece += 2) {
        uint64_t bits = scramble(key + piece * GOLDEN);
        uint32_t first = (uint32_t)((bits >> 32) * span >> 32);
        uint32_t second = (uint32_t)((uint64_t)(uint32_t)bits * span >> 32);
        uint64_t next = hash_opening(sorts + pieces[piece + 2], pieces[piece + 3] - pieces[piece + 2]);
        uint32_t ceiling = ceilings[hash >> shift] + ceilings[hash_openings(hash, next) >> shift];
        *form = (Drawn){(uint32_t)piece, first};
        form += (first / WORD_UNIT < 0xFE ? first / WORD_UNIT : 0xFE) < ceiling;
        *recased = (Drawn){(uint32_t)piece, second};
        recased += second < case_ceilings[sorts[pieces[piece]] / CAPITAL_BIT];
        hash = next;
    }
    forms->size = (size_t)(form - forms->data);
    cases->size = (size_t)(recased - cases->data);
}
