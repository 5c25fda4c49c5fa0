#include "common/simd.h"

/* Finds the next `first`, `second` or control character. One must lie before `limit`. */
static inline const uint8_t *next_of(const uint8_t *at, const uint8_t *limit, uint8_t first,
                                     uint8_t second) {
    for (; limit - at >= WIDTH; at += WIDTH) {
        Vector v = v_load(at);
        uint64_t found = v_equal(v, v_all(first)) | v_equal(v, v_all(second)) | v_between(v, 0, 0x1F);
        if (found) return at + lowest_bit(found);
    }
    while (*at != first && *at != second && *at >= 0x20) at++;
    return at;
}

/* Returns the first byte that a JSON string cannot hold as it is, or `stop`. */
static inline const uint8_t *next_to_escape(const uint8_t *at, const uint8_t *stop, int only_ascii) {
    for (; stop - at >= WIDTH; at += WIDTH) {
        Vector v = v_load(at);
        uint64_t found = v_equal(v, v_all('"')) | v_equal(v, v_all('\\')) | v_between(v, 0, 0x1F);
        found |= only_ascii ? v_top_bits(v) : 0;
        if (found) return at + lowest_bit(found);
    }
    while (at < stop && *at != '"' && *at != '\\' && *at >= 0x20 && !(only_ascii && *at >= 0x80)) at++;
    return at;
}
