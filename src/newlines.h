/* Counting line feeds. */
#include "bits.h"

#ifdef HAS_VECTOR_PATH
VECTOR_CODE static size_t count_newlines_vector(const uint8_t *text, size_t steps) {
    const __m256i newline = _mm256_set1_epi8('\n');
    size_t total = 0;
    for (; steps; steps--, text += 64) {
        __m256i low = _mm256_cmpeq_epi8(_mm256_loadu_si256((const __m256i *)text), newline);
        __m256i high = _mm256_cmpeq_epi8(_mm256_loadu_si256((const __m256i *)text + 1), newline);
        total += __builtin_popcountll((uint32_t)_mm256_movemask_epi8(low) |
                                      (uint64_t)(uint32_t)_mm256_movemask_epi8(high) << 32);
    }
    return total;
}
#endif

static inline size_t count_newlines(const uint8_t *text, size_t size) {
    size_t total = 0, at = 0;
#ifdef HAS_VECTOR_PATH
    if (use_vector) {
        total = count_newlines_vector(text, size / 64);
        at = size / 64 * 64;
    }
#endif
    for (; at + 128 <= size; at += 128) { /* compilers vectorise a sum that fits a byte */
        uint8_t some = 0;
        for (int i = 0; i < 128; i++) some += text[at + i] == '\n';
        total += some;
    }
    for (; at < size; at++) total += text[at] == '\n';
    return total;
}
