/* Every vector instruction of the core, under names that all processors share.

   A Vector has WIDTH bytes. In every mask, bit k stands for byte k.

   Ordinary code has 16 bytes, which need no choice at run time: SSE2 on x86-64, NEON on arm64,
   and plain loops elsewhere and in builds that define FASTNOISE_PLAIN.

   A kernel is a header that is compiled once for each vector path: AVX2 and AVX-512, or NEON.
   It also gets the primitives of the second list below. Beside it stands a plain function with
   the same result:

       static int count_plain(...) { ... }
       #define KERNEL_FILE "count_kernel.h"     which has:  KERNEL int WIDE(count)(...) { ... }
       #include "common/simd.h"
       ... ON_BEST_PATH(count, arguments) ... */
#ifndef FASTNOISE_SIMD_H
#define FASTNOISE_SIMD_H
#include "common/bits.h"

#define PASTED(name, width) name##_##width
#define PASTE(name, width) PASTED(name, width)
#define WIDE(name) PASTE(name, WIDTH)
#define WIDTH 16

#define Vector WIDE(Vector)
#define v_load WIDE(load)               /* (address) */
#define v_store WIDE(store)             /* (address, v) */
#define v_all WIDE(all)                 /* (byte): that byte everywhere */
#define v_and WIDE(and)                 /* (a, b) */
#define v_or WIDE(or)                   /* (a, b) */
#define v_xor WIDE(xor)                 /* (a, b) */
#define v_top_bits WIDE(top_bits)       /* (v): the mask of the bytes from 0x80 */
#define v_equal WIDE(equal)             /* (a, b): a mask */
#define v_between WIDE(between)         /* (v, low, high): a mask; both ends count */
/* Only in kernels: */
#define v_floor_sub WIDE(floor_sub)     /* (a, b): a - b, or 0 */
#define v_high_halves WIDE(high_halves) /* (v): each byte >> 4 */
#define v_look_up WIDE(look_up)         /* (16 bytes, v): each byte, below 16, is an index */
#define v_share_bits WIDE(share_bits)   /* (a, b): the mask of the bytes where a & b is not 0 */
#define v_back WIDE(back)               /* (v, the vector before, n): the bytes n places back */
#define v_choose WIDE(choose)           /* (mask, a, b): a where the mask has a bit, else b */
#define v_look_up_ascii WIDE(look_up_ascii) /* (128 bytes, v): each ASCII byte is an index */
/* (v, scale, roots): a bit for each number of two bytes in v for which
   number * scale >> 16 < root * (root + 2) */
#define v_under WIDE(under)
/* These two take the bits of 64 bytes at any WIDTH, and may write 64 items: */
#define v_list_bits WIDE(list_bits)     /* (bits, at, list): as `list_bits` of scanner.h */
#define v_squeeze WIDE(squeeze)         /* (bytes, bits, to): copies the bytes that have a bit */
/* Only for 16 bytes: */
#define v_where where_16                /* (v, low, high): 0xFF for each byte between, else 0 */
#define v_equal_pairs equal_pairs_16    /* (16 numbers of two bytes, number): a mask */

#define PRIMITIVE static ALWAYS_INLINE

static uint8_t places_of_bits[256][8]; /* those that are set in each byte */

#if !defined(FASTNOISE_PLAIN) && (defined(ON_X86) || defined(_M_X64))
#include <immintrin.h>

typedef __m128i Vector_16;
PRIMITIVE __m128i load_16(const void *at) { return _mm_loadu_si128((const __m128i *)at); }
PRIMITIVE void store_16(void *at, __m128i v) { _mm_storeu_si128((__m128i *)at, v); }
PRIMITIVE __m128i all_16(uint8_t byte) { return _mm_set1_epi32((int)(byte * 0x01010101u)); }
PRIMITIVE __m128i and_16(__m128i a, __m128i b) { return _mm_and_si128(a, b); }
PRIMITIVE __m128i or_16(__m128i a, __m128i b) { return _mm_or_si128(a, b); }
PRIMITIVE __m128i xor_16(__m128i a, __m128i b) { return _mm_xor_si128(a, b); }
PRIMITIVE uint64_t top_bits_16(__m128i v) { return (uint32_t)_mm_movemask_epi8(v); }
PRIMITIVE uint64_t equal_16(__m128i a, __m128i b) { return top_bits_16(_mm_cmpeq_epi8(a, b)); }
/* Comparisons are signed, so the range is moved to end at 127. It must not be all 256 bytes. */
PRIMITIVE __m128i where_16(__m128i v, uint8_t low, uint8_t high) {
    return _mm_cmpgt_epi8(_mm_add_epi8(v, all_16(127 - high)), all_16(126 - (high - low)));
}
PRIMITIVE uint64_t equal_pairs_16(const uint16_t *numbers, uint16_t number) {
    __m128i wanted = _mm_set1_epi16((short)number);
    return top_bits_16(_mm_packs_epi16(_mm_cmpeq_epi16(load_16(numbers), wanted),
                                       _mm_cmpeq_epi16(load_16(numbers + 8), wanted)));
}

#elif !defined(FASTNOISE_PLAIN) && defined(__aarch64__) && defined(__GNUC__)
#define ON_NEON 1
#include "common/simd_neon.h"

#else
typedef struct {
    uint8_t at[16];
} Vector_16;
#define RETURN_BYTES(byte_k)                                          \
    Vector_16 result;                                                 \
    for (int k = 0; k < 16; k++) result.at[k] = (uint8_t)(byte_k);    \
    return result
#define RETURN_MASK(bit_k)                                            \
    uint64_t mask = 0;                                                \
    for (int k = 0; k < 16; k++) mask |= (uint64_t)(bit_k) << k;      \
    return mask
PRIMITIVE Vector_16 load_16(const void *at) { RETURN_BYTES(((const uint8_t *)at)[k]); }
PRIMITIVE void store_16(void *at, Vector_16 v) { memcpy(at, v.at, 16); }
PRIMITIVE Vector_16 all_16(uint8_t byte) { RETURN_BYTES(byte); }
PRIMITIVE Vector_16 and_16(Vector_16 a, Vector_16 b) { RETURN_BYTES(a.at[k] & b.at[k]); }
PRIMITIVE Vector_16 or_16(Vector_16 a, Vector_16 b) { RETURN_BYTES(a.at[k] | b.at[k]); }
PRIMITIVE Vector_16 xor_16(Vector_16 a, Vector_16 b) { RETURN_BYTES(a.at[k] ^ b.at[k]); }
PRIMITIVE uint64_t top_bits_16(Vector_16 v) { RETURN_MASK(v.at[k] >> 7); }
PRIMITIVE uint64_t equal_16(Vector_16 a, Vector_16 b) { RETURN_MASK(a.at[k] == b.at[k]); }
PRIMITIVE Vector_16 where_16(Vector_16 v, uint8_t low, uint8_t high) {
    RETURN_BYTES((uint8_t)(v.at[k] - low) <= high - low ? 0xFF : 0);
}
PRIMITIVE uint64_t equal_pairs_16(const uint16_t *numbers, uint16_t number) {
    RETURN_MASK(numbers[k] == number);
}
#endif

PRIMITIVE uint64_t between_16(Vector_16 v, uint8_t low, uint8_t high) {
    return top_bits_16(where_16(v, low, high));
}

#ifdef ON_X86
#include "common/simd_avx.h"

#define ON_BEST_PATH(name, ...)                \
    (vector_path == 2 ? name##_64(__VA_ARGS__) \
     : vector_path    ? name##_32(__VA_ARGS__) \
                      : name##_plain(__VA_ARGS__))
#elif defined(ON_NEON)
#define ON_BEST_PATH(name, ...) (vector_path ? name##_16(__VA_ARGS__) : name##_plain(__VA_ARGS__))
#else
#define ON_BEST_PATH(name, ...) name##_plain(__VA_ARGS__)
#endif

/* Takes the best path up to `wanted` that the processor has, and returns it. */
static inline int choose_path(int wanted) {
    int best = 0;
#ifdef ON_X86
    best = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") &&
           __builtin_cpu_supports("bmi2") && __builtin_cpu_supports("popcnt");
    /* Processors from before VBMI2 lower their clock for AVX-512. */
    best += best && __builtin_cpu_supports("avx512vbmi2");
    for (int byte = 0; byte < 256; byte++) memset(repeated[byte], byte, 32);
#elif defined(ON_NEON)
    best = 1;
#endif
    for (unsigned bits = 0; bits < 256; bits++)
        for (unsigned place = 0, count = 0; place < 8; place++)
            if (bits >> place & 1) places_of_bits[bits][count++] = (uint8_t)place;
    return vector_path = wanted < best ? wanted : best;
}
#endif

#ifdef KERNEL_FILE
#ifdef ON_X86
#undef WIDTH
#define WIDTH 32
#define KERNEL FOR_AVX2 static
#include KERNEL_FILE
#undef WIDTH
#undef KERNEL
#define WIDTH 64
#define KERNEL FOR_AVX512 static
#include KERNEL_FILE
#undef WIDTH
#define WIDTH 16
#elif defined(ON_NEON)
#define KERNEL static
#include KERNEL_FILE
#endif
#undef KERNEL
#undef KERNEL_FILE
#endif
