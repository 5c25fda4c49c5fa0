/* The vector code and the two lazily filled tables of the TER core. base.pxd describes them. */
#include "common/simd.h"

/* Indexed by code point; zero means "not asked yet". An entry is one aligned store of a value
   that never changes, so threads may read while another fills. */
static volatile uint32_t lower_case[0x110000];
static volatile uint8_t casing[0x110000];

static inline uint32_t copy_ascii(const uint8_t *in, uint8_t *out, uint8_t case_bit) {
    Vector v = v_load(in);
    v_store(out, v_or(v, v_and(v_where(v, 'A', 'Z'), v_all(case_bit))));
    return (uint32_t)v_top_bits(v);
}

static inline uint32_t copy_plain(const uint8_t *in, uint8_t *out) {
    Vector v = v_load(in), letters = v_where(v_or(v, v_all(0x20)), 'a', 'z');
    Vector signs = v_xor(v_where(v, '!', '~'), letters);
    v_store(out, v);
    return (uint32_t)v_top_bits(v_or(signs, v_where(v, 0xE2, 0xEF)));
}

static inline uint64_t spaces(const uint8_t *text) {
    uint64_t mask = 0;
    for (int k = 0; k < 64; k += WIDTH) {
        Vector v = v_load(text + k);
        mask |= v_top_bits(v_or(v_where(v, 9, 13), v_where(v, 28, 32))) << k;
    }
    return mask;
}

static inline uint64_t equal_words(const uint16_t *words, uint16_t word) {
    uint64_t mask = 0;
    for (int k = 0; k < 64; k += WIDTH) mask |= v_equal_pairs(words + k, word) << k;
    return mask;
}
