/* A line's random draws, or *tickets*. Each word has one for its case and one for its form, and
   each character one for the [letters] rows. A ticket is a hash of its index. These passes look up
   each ticket's ceiling (see tables.pxd), and list the few tickets that may be under it. */
#pragma once
#include "noise/rules/sorts.h"

/* A ceiling is kept as one byte, its *root*: it is root * (root + 2) CEILING_UNITs. The highest
   stands for any greater chance. */
enum { CEILING_UNIT = 16 };

typedef struct {
    uint64_t key;
    uint32_t span; /* all tickets are below it */
} Lottery;

typedef struct {
    uint8_t of_cases[256]; /* by a word's first sort */
    uint8_t *of_forms;   /* by the top bits of `hash_opening` and of `hash_openings` */
    unsigned shift;
    uint8_t of_places[SORTS * SORTS * SORTS];
} Ceilings;

/* Of a number, or a vector of them, whose three low bytes are the sorts around a place. The XOR
   spreads the common ones over the cache. */
#define trigram_of(x) (((x) & 0x3F) | (((x) >> 2 ^ (x) >> 10) & 0xFC0) | ((x) >> 4 & 0x3F000))

/* The hashes that find the ceiling of a word, and that of the phrases that two words open. */
#define hash_opening(sorts, size) ((eight_sorts(sorts) & FIRST_NUMBERS[(size) % 16]) * GOLDEN)
#define hash_openings(first, second) ((first) + 2 * (second))

/* `starts` goes on after the pieces with one more word. */
static ALWAYS_INLINE void look_up_words(const Ceilings *ceilings, const uint8_t *sorts,
                                        const uint32_t *starts, size_t words, uint8_t *found) {
    const uint8_t *of_forms = ceilings->of_forms;
    const unsigned shift = ceilings->shift;
    const uint32_t *word = starts + 1;
    uint64_t hash = hash_opening(sorts + word[0], word[1] - word[0]);
    for (uint8_t *end = found + words; found < end; found++, word += 2) {
        uint64_t next = hash_opening(sorts + word[2], word[3] - word[2]);
        uint32_t root = of_forms[hash >> shift] + of_forms[hash_openings(hash, next) >> shift];
        found[0] = ceilings->of_cases[sorts[word[0]]];
        found[words] = (uint8_t)(root < 0xFF ? root : 0xFF);
        hash = next;
    }
}

/* Finds the ceilings of all tickets: for the words' cases, for their forms, and for the places. */
static void look_up_ceilings_plain(const Ceilings *ceilings, const uint8_t *sorts, size_t count,
                                   const uint32_t *starts, size_t words, uint8_t *found) {
    look_up_words(ceilings, sorts, starts, words, found);
    for (size_t i = 0; i < count; i++)
        found[2 * words + i] = ceilings->of_places[trigram_of(eight_sorts(sorts + i - 1))];
}

/* Turns a number, or a vector of them, into the top 16 bits of that number's two tickets. The
   steps are those of MurmurHash3's finaliser. */
#define HASH_TWO_TICKETS(x, key)                              \
    (x = x * 0x9E3779B9u + (uint32_t)(key),                   \
     x = (x ^ x >> 16) * 0x85EBCA6Bu + (uint32_t)((key) >> 32), \
     x = (x ^ x >> 13) * 0xC2B2AE35u, x ^= x >> 16)

static ALWAYS_INLINE uint32_t top_of_ticket(uint64_t key, uint32_t number) {
    uint32_t both = number / 2;
    HASH_TWO_TICKETS(both, key);
    return (uint16_t)(both >> number % 2 * 16);
}

/* A whole ticket. Its lower half comes from any other random bits. */
static ALWAYS_INLINE uint32_t ticket_of(Lottery lottery, uint32_t number, uint64_t bits) {
    return (uint32_t)((top_of_ticket(lottery.key, number) << 16 | bits >> 48) * lottery.span >> 32);
}

/* A ticket's top 16 bits * scale >> 16 is a lower bound on the ticket, in CEILING_UNITs. */
static ALWAYS_INLINE uint16_t scale_of(Lottery lottery) {
    return (uint16_t)(lottery.span / CEILING_UNIT < 0xFFFF ? lottery.span / CEILING_UNIT : 0xFFFF);
}

static uint32_t *draw_tickets_plain(Lottery lottery, const uint8_t *roots, size_t count,
                                    uint32_t *list) {
    for (uint32_t i = 0; i < count; i++)
        if (top_of_ticket(lottery.key, i) * scale_of(lottery) >> 16 < roots[i] * (roots[i] + 2u))
            *list++ = i;
    return list;
}

#define KERNEL_FILE "noise/rules/tickets_kernel.h"
#include "common/simd.h"

#define look_up_ceilings(...) ON_BEST_PATH(look_up_ceilings, __VA_ARGS__)
/* Lists the numbers of the tickets that may be under their ceilings; returns the next free place.
 */
#define draw_tickets(...) ON_BEST_PATH(draw_tickets, __VA_ARGS__)
