/* Lists the characters that a line-level type may have to change, and passes over the commonest
   that it need not look at: quotes and dashes (U+2000 to U+203F), and chosen letters under two
   lead bytes. In Russian text, nearly every character starts with D0 or D1. */
#pragma once
#include "scan/scanner.h"

typedef struct {
    int capitals; /* whether A to Z are listed, besides the characters outside ASCII */
    uint8_t leads[2];
    uint8_t passed[2][16]; /* after each lead, byte 0x80 + 16 * row + column passes if
                              passed[column] has the bit `row` */
} Sieve;

/* The unprotected bytes of the lane at `at` that are among `found`, from `start` to `stop`. */
static ALWAYS_INLINE uint64_t only_free(const Lane *lane, uint64_t found, uint32_t at,
                                        uint32_t start, uint32_t stop) {
    found &= ~lane->bits[GUARDED] & ~low_bits(start > at ? start - at : 0);
    return found & low_bits(stop - at < 64 ? stop - at : 64);
}

static uint32_t *sieve_plain(const Sieve *sieve, const uint8_t *text, const Lane *lanes,
                             uint32_t start, uint32_t stop, uint32_t *list) {
    for (uint32_t at = start & ~63u; at < stop; at += 64) {
        uint64_t found = lanes[at / 64].bits[LEADS];
        for (uint64_t left = found; left; left &= left - 1) {
            const uint8_t *pair = text + at + lowest_bit(left);
            uint64_t passes = pair[0] == 0xE2 && pair[1] == 0x80;
            for (int i = 0; i < 2; i++)
                if (pair[0] == sieve->leads[i])
                    passes = sieve->passed[i][pair[1] & 0xF] >> (pair[1] >> 4 & 3) & 1;
            found ^= passes << lowest_bit(left);
        }
        for (int k = 0; k < 64 * sieve->capitals; k += WIDTH)
            found |= v_between(v_load(text + at + k), 'A', 'Z') << k;
        list = list_bits(only_free(lanes + at / 64, found, at, start, stop), at, list, 8);
    }
    return list;
}

static const uint8_t BIT_OF_SECOND[16] = {0, 0, 0, 0, 0, 0, 0, 0, 1, 2, 4, 8};

#define KERNEL_FILE "scan/sieve_kernel.h"
#include "common/simd.h"

/* 65 bytes must be readable after `stop`, and `list` needs room for 64 extra items. Returns the
   next free place. */
#define run_sieve(...) ON_BEST_PATH(sieve, __VA_ARGS__)
