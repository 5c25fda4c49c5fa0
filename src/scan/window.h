/* Vector tests on a window of 32 bytes of text. WINDOW + 2 bytes must be readable. */
#include "common/simd.h"

enum { WINDOW = 32 };

/* A bit for each byte whose value is from `first` to `first + count - 1`. */
static inline uint32_t byte_range(const uint8_t *data, uint8_t first, uint8_t count) {
    uint8_t last = (uint8_t)(first + count - 1);
    return (uint32_t)(v_between(v_load(data), first, last) |
                      v_between(v_load(data + WIDTH), first, last) << WIDTH);
}

/* Copies the window, and changes the case of the 26 ASCII letters from `first` on. */
static inline void flip_case(uint8_t *to, const uint8_t *data, uint8_t first) {
    for (int k = 0; k < WINDOW; k += WIDTH) {
        Vector v = v_load(data + k);
        v_store(to + k, v_xor(v, v_and(v_where(v, first, first + 25), v_all(0x20))));
    }
}

/* A bit for each byte where a letter may start that the next one repeats, in either case. */
static inline uint32_t may_repeat(const uint8_t *data) {
    uint64_t found = 0;
    for (int k = 0; k < WINDOW; k += WIDTH) {
        Vector v = v_load(data + k), changed = v_xor(v, v_load(data + k + 1));
        uint64_t same = v_equal(v_and(changed, v_all(0xDF)), v_all(0));
        uint64_t two_long = v_between(v_and(v, v_load(data + k + 2)), 0xC0, 0xFF);
        /* Marks, and the end of a dotted I. */
        uint64_t odd = v_between(v, 0xCC, 0xFF) | v_equal(v, v_all(0xB0));
        found |= (same | two_long | odd) << k;
    }
    return (uint32_t)found;
}

/* A bit for each byte of the first token that is in a set of ASCII characters. Byte
   16 * row + column is a member if members[column] has the bit `row`. */
static inline uint32_t ascii_members_plain(const uint8_t *data, const uint8_t *members) {
    uint32_t found = 0;
    for (int i = 0; i < WINDOW && data[i] > ' '; i++)
        found |= (uint32_t)((members[data[i] & 0xF] >> (data[i] >> 4)) & 1) << i;
    return found;
}

static const uint8_t BIT_OF_ROW[16] = {1, 2, 4, 8, 16, 32, 64, 128};

#define KERNEL_FILE "scan/window_kernel.h"
#include "common/simd.h"
#define ascii_members_64 ascii_members_32 /* a window is no wider */
#define ascii_members(data, members) ON_BEST_PATH(ascii_members, data, members)
