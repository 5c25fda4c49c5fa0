/* Work on a short word at once. The loops have a fixed length and no branch, so compilers
   turn them into vector code. All WINDOW + 2 bytes must be readable. */
#include "bits.h"

enum { WINDOW = 32 };

/* Copies the window, and changes the case of the 26 ASCII letters from `first` on. */
static inline void flip_case(uint8_t *to, const uint8_t *data, uint8_t first) {
    uint8_t flipped[WINDOW];
    for (int i = 0; i < WINDOW; i++) flipped[i] = data[i] ^ ((uint8_t)(data[i] - first) < 26) << 5;
    memcpy(to, flipped, WINDOW);
}

static inline int differ(const uint8_t *a, const uint8_t *b, uint8_t size) {
    uint8_t any = 0;
    for (uint8_t i = 0; i < WINDOW; i++) any |= (a[i] != b[i]) & (i < size);
    return any;
}

/* False only if no two letters in a row can be the same in lower case. */
static inline int may_repeat(const uint8_t *data, uint8_t size) {
    uint8_t any = 0;
    for (uint8_t i = 0; i < WINDOW; i++) {
        uint8_t same = (uint8_t)((data[i] ^ data[i + 1]) & 0xDF) == 0;
        uint8_t two_long = (data[i] >= 0xC0) & (data[i + 2] >= 0xC0);
        uint8_t odd = (data[i] >= 0xCC) | (data[i] == 0xB0); /* marks, and the end of a dotted I */
        any |= (same | two_long | odd) & (i < size);
    }
    return any;
}
