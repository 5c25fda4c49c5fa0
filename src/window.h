/* Work on 32 bytes at once. The loops have a fixed length and no branch, so compilers turn
   them into vector code. All WINDOW + 2 bytes must be readable. */
#include "bits.h"

enum { WINDOW = 32 };

/* A bit for each byte that is 0xFF; the others are 0. */
static inline uint32_t collect(const uint8_t *marks) {
    uint32_t bits = 0;
#ifdef HAS_VECTOR_PATH /* SSE2, which every x86-64 has */
    for (int i = 0; i < WINDOW; i += 16)
        bits |= (uint32_t)_mm_movemask_epi8(_mm_loadu_si128((const __m128i *)(marks + i))) << i;
#else
    for (int i = 0; i < WINDOW; i++) bits |= (uint32_t)(marks[i] & 1) << i;
#endif
    return bits;
}

/* A bit for each byte among the `count` from `first` on. */
static inline uint32_t byte_range(const uint8_t *data, uint8_t first, uint8_t count) {
    uint8_t marks[WINDOW];
    for (int i = 0; i < WINDOW; i++) marks[i] = (uint8_t)(data[i] - first) < count ? 0xFF : 0;
    return collect(marks);
}

/* Copies the window, and changes the case of the 26 ASCII letters from `first` on. */
static inline void flip_case(uint8_t *to, const uint8_t *data, uint8_t first) {
    uint8_t flipped[WINDOW];
    for (int i = 0; i < WINDOW; i++) flipped[i] = data[i] ^ ((uint8_t)(data[i] - first) < 26) << 5;
    memcpy(to, flipped, WINDOW);
}

/* A bit for each byte where a letter may start that the next one repeats, in either case. */
static inline uint32_t may_repeat(const uint8_t *data) {
    uint8_t marks[WINDOW];
    for (int i = 0; i < WINDOW; i++) {
        uint8_t same = (uint8_t)((data[i] ^ data[i + 1]) & 0xDF) == 0;
        uint8_t two_long = (data[i] >= 0xC0) & (data[i + 2] >= 0xC0);
        uint8_t odd = (data[i] >= 0xCC) | (data[i] == 0xB0); /* marks, and the end of a dotted I */
        marks[i] = same | two_long | odd ? 0xFF : 0;
    }
    return collect(marks);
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
