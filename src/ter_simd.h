/* The intrinsics and the two lazily filled tables of the TER core.
 *
 * SSE2 is part of every x86-64 processor, so nothing is chosen at run time. Other processors,
 * and builds that define FASTNOISE_PLAIN, get loops with the same results. In every mask,
 * bit k stands for element k.
 */
#ifndef FASTNOISE_TER_SIMD_H
#define FASTNOISE_TER_SIMD_H

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#ifdef FASTNOISE_CHECKED
#define TER_CHECKED 1
#define ter_check(ok) \
    ((ok) ? (void)0 : (fprintf(stderr, "%s:%d: check failed\n", __FILE__, __LINE__), abort()))
#else
#define TER_CHECKED 0
#define ter_check(ok) ((void)0)
#endif

/* Indexed by code point; zero means "not asked yet". An entry is one aligned store of a value
 * that never changes, so threads may read while another fills. */
static volatile uint32_t ter_lower_case[0x110000];
static volatile uint8_t ter_casing[0x110000];

#ifdef _MSC_VER
#include <intrin.h>
static inline int ter_lowest_bit(uint64_t bits) {
    unsigned long index;
    _BitScanForward64(&index, bits);
    return (int)index;
}
#else
#define ter_lowest_bit(bits) __builtin_ctzll(bits)
#endif

#if !defined(FASTNOISE_PLAIN) && (defined(__SSE2__) || defined(_M_X64))
#include <emmintrin.h>

#define TER_LOAD(at) _mm_loadu_si128((const __m128i *)(at))

static inline __m128i ter_between(__m128i bytes, int low, int high) {
    __m128i moved = _mm_add_epi8(bytes, _mm_set1_epi8((char)(127 - high)));
    return _mm_cmpgt_epi8(moved, _mm_set1_epi8((char)(126 - (high - low))));
}

static inline uint32_t ter_copy_ascii(const uint8_t *in, uint8_t *out, uint8_t case_bit) {
    __m128i bytes = TER_LOAD(in);
    __m128i change = _mm_and_si128(ter_between(bytes, 'A', 'Z'), _mm_set1_epi8((char)case_bit));
    _mm_storeu_si128((__m128i *)out, _mm_or_si128(bytes, change));
    return (uint32_t)_mm_movemask_epi8(bytes);
}

static inline uint32_t ter_copy_plain(const uint8_t *in, uint8_t *out) {
    __m128i bytes = TER_LOAD(in);
    __m128i letters = ter_between(_mm_or_si128(bytes, _mm_set1_epi8(0x20)), 'a', 'z');
    __m128i marks = _mm_andnot_si128(letters, ter_between(bytes, '!', '~'));
    _mm_storeu_si128((__m128i *)out, bytes);
    return (uint32_t)_mm_movemask_epi8(_mm_or_si128(marks, ter_between(bytes, 0xE2, 0xEF)));
}

static inline uint64_t ter_spaces(const uint8_t *text) {
    uint64_t mask = 0;
    for (int k = 0; k < 64; k += 16) {
        __m128i bytes = TER_LOAD(text + k);
        __m128i spaces = _mm_or_si128(ter_between(bytes, 9, 13), ter_between(bytes, 28, 32));
        mask |= (uint64_t)(uint32_t)_mm_movemask_epi8(spaces) << k;
    }
    return mask;
}

static inline uint64_t ter_equal_words(const uint16_t *words, uint16_t word) {
    __m128i wanted = _mm_set1_epi16((short)word);
    uint64_t mask = 0;
    for (int k = 0; k < 64; k += 16) {
        __m128i low = _mm_cmpeq_epi16(TER_LOAD(words + k), wanted);
        __m128i high = _mm_cmpeq_epi16(TER_LOAD(words + k + 8), wanted);
        mask |= (uint64_t)(uint32_t)_mm_movemask_epi8(_mm_packs_epi16(low, high)) << k;
    }
    return mask;
}

#else

static inline uint32_t ter_copy_ascii(const uint8_t *in, uint8_t *out, uint8_t case_bit) {
    uint32_t mask = 0;
    for (int k = 0; k < 16; k++) {
        out[k] = (uint8_t)(in[k] | ((uint8_t)(in[k] - 'A') < 26 ? case_bit : 0));
        mask |= (uint32_t)(in[k] >> 7) << k;
    }
    return mask;
}

static inline uint32_t ter_copy_plain(const uint8_t *in, uint8_t *out) {
    uint32_t mask = 0;
    for (int k = 0; k < 16; k++) {
        int mark = ((uint8_t)(in[k] - '!') <= '~' - '!') & ((uint8_t)((in[k] | 0x20) - 'a') >= 26);
        out[k] = in[k];
        mask |= (uint32_t)(mark | ((uint8_t)(in[k] - 0xE2) <= 0xEF - 0xE2)) << k;
    }
    return mask;
}

static inline uint64_t ter_spaces(const uint8_t *text) {
    uint64_t mask = 0;
    for (int k = 0; k < 64; k++)
        mask |= (uint64_t)(((uint8_t)(text[k] - 9) < 5) | ((uint8_t)(text[k] - 28) < 5)) << k;
    return mask;
}

static inline uint64_t ter_equal_words(const uint16_t *words, uint16_t word) {
    uint64_t mask = 0;
    for (int k = 0; k < 64; k++)
        mask |= (uint64_t)(words[k] == word) << k;
    return mask;
}

#endif
#endif
