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

/* A bit for each byte that is in a set of ASCII characters. Byte 16 * row + column is a member
   if members[column] has the bit `row`. */
#ifdef HAS_VECTOR_PATH
VECTOR_CODE static uint32_t ascii_members_vector(const uint8_t *data, const uint8_t *members) {
    __m256i v = _mm256_loadu_si256((const __m256i *)data);
    __m256i rows = _mm256_shuffle_epi8(TABLE(members), v); /* zero outside ASCII */
    __m256i row = _mm256_shuffle_epi8(_mm256_set1_epi64x(0x8040201008040201), HIGH_HALVES(v));
    return (uint32_t)BITS(_mm256_cmpeq_epi8(rows & row, row));
}
#endif

static inline uint32_t ascii_members(const uint8_t *data, const uint8_t *members) {
    uint32_t found = 0;
#ifdef HAS_VECTOR_PATH
    if (use_vector) return ascii_members_vector(data, members);
#endif
    for (int i = 0; i < WINDOW && data[i] > ' '; i++)
        found |= (uint32_t)(members[data[i] & 0xF] >> (data[i] >> 4) & 1) << i;
    return found;
}
