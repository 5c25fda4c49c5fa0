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
#define v_list_bits WIDE(list_bits)     /* (64 bits, at, list): as `list_bits`; it may write 64 */
#define v_choose WIDE(choose)           /* (mask, a, b): the bytes of a where the mask has them, else of b */
#define v_squeeze WIDE(squeeze)         /* (64 bytes, mask, to): copies those of the mask; it may write 64 */
#define v_look_up_ascii WIDE(look_up_ascii) /* (128 bytes, v): each ASCII byte is an index */
#define v_under WIDE(under)             /* (v, scale, roots): a bit for each number of two bytes in v
                                           for which number * scale >> 16 < root * (root + 2) */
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
#include <arm_neon.h>
#define ON_NEON 1

typedef uint8x16_t Vector_16;
PRIMITIVE uint8x16_t load_16(const void *at) { return vld1q_u8((const uint8_t *)at); }
PRIMITIVE void store_16(void *at, uint8x16_t v) { vst1q_u8((uint8_t *)at, v); }
PRIMITIVE uint8x16_t all_16(uint8_t byte) { return vdupq_n_u8(byte); }
PRIMITIVE uint8x16_t and_16(uint8x16_t a, uint8x16_t b) { return vandq_u8(a, b); }
PRIMITIVE uint8x16_t or_16(uint8x16_t a, uint8x16_t b) { return vorrq_u8(a, b); }
PRIMITIVE uint8x16_t xor_16(uint8x16_t a, uint8x16_t b) { return veorq_u8(a, b); }
/* Each byte of 0xFF keeps the weight of its place, and each half is summed. */
PRIMITIVE uint64_t mask_of(uint8x16_t marks) {
    uint8x16_t weights = vandq_u8(marks, vreinterpretq_u8_u64(vdupq_n_u64(0x8040201008040201u)));
    return vaddv_u8(vget_low_u8(weights)) | (uint64_t)vaddv_u8(vget_high_u8(weights)) << 8;
}
PRIMITIVE uint64_t top_bits_16(uint8x16_t v) { return mask_of(vcgeq_u8(v, all_16(0x80))); }
PRIMITIVE uint64_t equal_16(uint8x16_t a, uint8x16_t b) { return mask_of(vceqq_u8(a, b)); }
PRIMITIVE uint8x16_t where_16(uint8x16_t v, uint8_t low, uint8_t high) {
    return vcleq_u8(vsubq_u8(v, all_16(low)), all_16(high - low));
}
PRIMITIVE uint64_t equal_pairs_16(const uint16_t *numbers, uint16_t number) {
    uint16x8_t wanted = vdupq_n_u16(number);
    return mask_of(vcombine_u8(vmovn_u16(vceqq_u16(vld1q_u16(numbers), wanted)),
                               vmovn_u16(vceqq_u16(vld1q_u16(numbers + 8), wanted))));
}
PRIMITIVE uint8x16_t floor_sub_16(uint8x16_t a, uint8x16_t b) { return vqsubq_u8(a, b); }
PRIMITIVE uint8x16_t high_halves_16(uint8x16_t v) { return vshrq_n_u8(v, 4); }
PRIMITIVE uint8x16_t look_up_16(const uint8_t *table, uint8x16_t v) {
    return vqtbl1q_u8(load_16(table), v);
}
PRIMITIVE uint64_t share_bits_16(uint8x16_t a, uint8x16_t b) { return mask_of(vtstq_u8(a, b)); }
PRIMITIVE uint32_t *list_bits_16(uint64_t bits, uint32_t at, uint32_t *list) {
    for (int k = 0; k < 64; k += 8) {
        uint16x8_t places = vmovl_u8(vld1_u8(places_of_bits[bits >> k & 0xFF]));
        vst1q_u32(list, vaddw_u16(vdupq_n_u32(at + k), vget_low_u16(places)));
        vst1q_u32(list + 4, vaddw_high_u16(vdupq_n_u32(at + k), places));
        list += __builtin_popcount(bits >> k & 0xFF);
    }
    return list;
}
PRIMITIVE uint8x16_t choose_16(uint64_t mask, uint8x16_t a, uint8x16_t b) {
    uint8x16_t spread = vcombine_u8(vdup_n_u8((uint8_t)mask), vdup_n_u8((uint8_t)(mask >> 8)));
    return vbslq_u8(vtstq_u8(spread, vreinterpretq_u8_u64(vdupq_n_u64(0x8040201008040201u))), a, b);
}
PRIMITIVE void squeeze_16(const uint8_t *bytes, uint64_t kept, uint8_t *to) {
    for (int k = 0; k < 64; k += 8) {
        vst1_u8(to, vtbl1_u8(vld1_u8(bytes + k), vld1_u8(places_of_bits[kept >> k & 0xFF])));
        to += __builtin_popcount(kept >> k & 0xFF);
    }
}
PRIMITIVE uint8x16_t look_up_ascii_16(const uint8_t *table, uint8x16_t v) {
    return vqtbx4q_u8(vqtbl4q_u8(vld1q_u8_x4(table), v), vld1q_u8_x4(table + 64), xor_16(v, all_16(64)));
}
PRIMITIVE uint64_t under_16(uint8x16_t v, uint16_t scale, const uint8_t *roots) {
    uint16x8_t limits = vmlal_u8(vshll_n_u8(vld1_u8(roots), 1), vld1_u8(roots), vld1_u8(roots));
    uint16x8_t numbers = vreinterpretq_u16_u8(v);
    uint16x8_t scaled = vcombine_u16(vshrn_n_u32(vmull_n_u16(vget_low_u16(numbers), scale), 16),
                                     vshrn_n_u32(vmull_high_n_u16(numbers, scale), 16));
    return mask_of(vcombine_u8(vmovn_u16(vcltq_u16(scaled, limits)), vdup_n_u8(0)));
}
#define back_16(v, before, n) vextq_u8(before, v, 16 - (n))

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
#define FOR_AVX2 __attribute__((target("avx2,bmi,bmi2,popcnt")))
#define FOR_AVX512 __attribute__((target("avx2,bmi,bmi2,popcnt,avx512f,avx512bw,avx512vbmi,avx512vbmi2")))
#define AVX2 FOR_AVX2 PRIMITIVE
#define AVX512 FOR_AVX512 PRIMITIVE

/* Kernels have more constants than AVX2 has registers, and GCC would rebuild each in three steps. */
static _Alignas(32) uint8_t repeated[256][32];

typedef __m256i Vector_32;
AVX2 __m256i load_32(const void *at) { return _mm256_loadu_si256((const __m256i *)at); }
AVX2 void store_32(void *at, __m256i v) { _mm256_storeu_si256((__m256i *)at, v); }
AVX2 __m256i all_32(uint8_t byte) { return load_32(repeated[byte]); }
AVX2 __m256i and_32(__m256i a, __m256i b) { return a & b; }
AVX2 __m256i or_32(__m256i a, __m256i b) { return a | b; }
AVX2 __m256i xor_32(__m256i a, __m256i b) { return a ^ b; }
AVX2 uint64_t top_bits_32(__m256i v) { return (uint32_t)_mm256_movemask_epi8(v); }
AVX2 uint64_t equal_32(__m256i a, __m256i b) { return top_bits_32(_mm256_cmpeq_epi8(a, b)); }
AVX2 uint64_t between_32(__m256i v, uint8_t low, uint8_t high) {
    __m256i moved = _mm256_add_epi8(v, all_32(127 - high));
    return top_bits_32(_mm256_cmpgt_epi8(moved, all_32(126 - (high - low))));
}
AVX2 __m256i floor_sub_32(__m256i a, __m256i b) { return _mm256_subs_epu8(a, b); }
AVX2 __m256i high_halves_32(__m256i v) { return _mm256_srli_epi16(v, 4) & all_32(0xF); }
AVX2 __m256i look_up_32(const uint8_t *table, __m256i v) {
    return _mm256_shuffle_epi8(_mm256_broadcastsi128_si256(load_16(table)), v);
}
/* Adding 0x7F with saturation sets the top bit in all but zero. */
AVX2 uint64_t share_bits_32(__m256i a, __m256i b) {
    return top_bits_32(_mm256_adds_epu8(a & b, all_32(0x7F)));
}
AVX2 uint32_t *list_bits_32(uint64_t bits, uint32_t at, uint32_t *list) {
    __m256i first = _mm256_set1_epi32((int)at);
    for (int k = 0; k < 64; k += 8, first = _mm256_add_epi32(first, _mm256_set1_epi32(8))) {
        uint64_t eight = bits >> k & 0xFF;
        __m256i places = _mm256_cvtepu8_epi32(_mm_loadl_epi64((const __m128i *)places_of_bits[eight]));
        _mm256_storeu_si256((__m256i *)list, _mm256_add_epi32(places, first));
        list += _mm_popcnt_u64(eight);
    }
    return list;
}
AVX2 __m256i choose_32(uint64_t mask, __m256i a, __m256i b) {
    const __m256i owners = _mm256_set_epi64x(0x0303030303030303, 0x0202020202020202, 0x0101010101010101, 0);
    const __m256i bits = _mm256_set1_epi64x((long long)0x8040201008040201u);
    __m256i spread = _mm256_shuffle_epi8(_mm256_set1_epi32((int)mask), owners);
    return _mm256_blendv_epi8(b, a, _mm256_cmpeq_epi8(spread & bits, bits));
}
AVX2 void squeeze_32(const uint8_t *bytes, uint64_t kept, uint8_t *to) {
    for (int k = 0; k < 64; k += 8) {
        __m128i places = _mm_loadl_epi64((const __m128i *)places_of_bits[kept >> k & 0xFF]);
        __m128i eight = _mm_loadl_epi64((const __m128i *)(bytes + k));
        _mm_storel_epi64((__m128i *)to, _mm_shuffle_epi8(eight, places));
        to += _mm_popcnt_u64(kept >> k & 0xFF);
    }
}
/* An index from 0x80 gives 0, and adding 0x70 makes one of all but the row's own bytes. */
AVX2 __m256i look_up_ascii_32(const uint8_t *table, __m256i v) {
    __m256i found = _mm256_setzero_si256();
    for (int row = 0; row < 128; row += 16)
        found |= look_up_32(table + row, _mm256_adds_epu8(v ^ all_32(row), all_32(0x70)));
    return found;
}
AVX2 uint64_t under_32(__m256i v, uint16_t scale, const uint8_t *roots) {
    __m256i root = _mm256_cvtepu8_epi16(load_16(roots));
    __m256i limits = _mm256_mullo_epi16(root, _mm256_add_epi16(root, _mm256_set1_epi16(2)));
    __m256i scaled = _mm256_mulhi_epu16(v, _mm256_set1_epi16((short)scale));
    __m256i over = _mm256_cmpeq_epi16(_mm256_max_epu16(scaled, limits), scaled);
    return _pext_u32(~(uint32_t)top_bits_32(over), 0x55555555);
}
#define back_32(v, before, n) \
    _mm256_alignr_epi8(v, _mm256_permute2x128_si256(before, v, 0x21), 16 - (n))

typedef __m512i Vector_64;
AVX512 __m512i load_64(const void *at) { return _mm512_loadu_si512(at); }
AVX512 void store_64(void *at, __m512i v) { _mm512_storeu_si512(at, v); }
AVX512 __m512i all_64(uint8_t byte) { return _mm512_set1_epi8((char)byte); }
AVX512 __m512i and_64(__m512i a, __m512i b) { return a & b; }
AVX512 __m512i or_64(__m512i a, __m512i b) { return a | b; }
AVX512 __m512i xor_64(__m512i a, __m512i b) { return a ^ b; }
AVX512 uint64_t top_bits_64(__m512i v) { return _mm512_movepi8_mask(v); }
AVX512 uint64_t equal_64(__m512i a, __m512i b) { return _mm512_cmpeq_epi8_mask(a, b); }
AVX512 uint64_t between_64(__m512i v, uint8_t low, uint8_t high) {
    return _mm512_cmple_epu8_mask(_mm512_sub_epi8(v, all_64(low)), all_64(high - low));
}
AVX512 __m512i floor_sub_64(__m512i a, __m512i b) { return _mm512_subs_epu8(a, b); }
AVX512 __m512i high_halves_64(__m512i v) { return _mm512_srli_epi16(v, 4) & all_64(0xF); }
AVX512 __m512i look_up_64(const uint8_t *table, __m512i v) {
    return _mm512_shuffle_epi8(_mm512_broadcast_i32x4(load_16(table)), v);
}
AVX512 uint64_t share_bits_64(__m512i a, __m512i b) { return _mm512_test_epi8_mask(a, b); }
AVX512 uint32_t *list_bits_64(uint64_t bits, uint32_t at, uint32_t *list) {
    const __m512i places = _mm512_set_epi64(0x3F3E3D3C3B3A3938, 0x3736353433323130, 0x2F2E2D2C2B2A2928,
                                            0x2726252423222120, 0x1F1E1D1C1B1A1918, 0x1716151413121110,
                                            0x0F0E0D0C0B0A0908, 0x0706050403020100);
    __m512i found = _mm512_maskz_compress_epi8(bits, places), first = _mm512_set1_epi32((int)at);
    uint32_t *end = list + _mm_popcnt_u64(bits);
    for (int k = 0; k < 64 && (k != 16 || list + k < end); k += 16, found = _mm512_alignr_epi32(found, found, 4))
        _mm512_storeu_si512(list + k, _mm512_add_epi32(_mm512_cvtepu8_epi32(_mm512_castsi512_si128(found)), first));
    return end;
}
AVX512 __m512i choose_64(uint64_t mask, __m512i a, __m512i b) { return _mm512_mask_mov_epi8(b, mask, a); }
AVX512 void squeeze_64(const uint8_t *bytes, uint64_t kept, uint8_t *to) {
    store_64(to, _mm512_maskz_compress_epi8(kept, load_64(bytes)));
}
AVX512 __m512i look_up_ascii_64(const uint8_t *table, __m512i v) {
    return _mm512_permutex2var_epi8(load_64(table), v, load_64(table + 64));
}
AVX512 uint64_t under_64(__m512i v, uint16_t scale, const uint8_t *roots) {
    __m512i root = _mm512_cvtepu8_epi16(load_32(roots));
    __m512i limits = _mm512_mullo_epi16(root, _mm512_add_epi16(root, _mm512_set1_epi16(2)));
    return _mm512_cmplt_epu16_mask(_mm512_mulhi_epu16(v, _mm512_set1_epi16((short)scale)), limits);
}
#define back_64(v, before, n) _mm512_alignr_epi8(v, _mm512_alignr_epi64(v, before, 6), 16 - (n))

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
