/* Bit tricks, the run-time choice of the vector path, and the checked build's CHECK. */
#ifndef FASTNOISE_BITS_H
#define FASTNOISE_BITS_H
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef FASTNOISE_CHECKED
#define CHECK(holds) \
    ((holds) ? (void)0 : (fprintf(stderr, "%s:%d: out of bounds\n", __FILE__, __LINE__), abort()))
#else
#define CHECK(holds) ((void)0)
#endif

#ifdef _MSC_VER
#include <intrin.h>
#define PREFETCH(address) ((void)0)
#define LIKELY(holds) (holds)
#define ALWAYS_INLINE __forceinline
static inline unsigned lowest_bit(uint64_t bits) {
    unsigned long index;
    _BitScanForward64(&index, bits);
    return index;
}
#else
#define PREFETCH(address) __builtin_prefetch(address)
#define LIKELY(holds) __builtin_expect(holds, 1)
#define ALWAYS_INLINE inline __attribute__((always_inline))
#define lowest_bit(bits) ((unsigned)__builtin_ctzll(bits))
#endif

#if defined(__x86_64__) && defined(__GNUC__) && !defined(_MSC_VER) && !defined(FASTNOISE_PLAIN)
#include <immintrin.h>
#define HAS_VECTOR_PATH 1
#define VECTOR_CODE __attribute__((target("avx2,bmi,bmi2,popcnt")))
#define WIDE_CODE __attribute__((target("avx2,bmi,bmi2,popcnt,avx512f,avx512bw")))
#endif

static int use_vector; /* 0 is the plain path, 1 is AVX2, and 2 adds the AVX-512 scanner */

/* Takes the best path up to `wanted` that the processor has, and returns it. */
static inline int choose_path(int wanted) {
#ifdef HAS_VECTOR_PATH
    int vector = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") &&
                 __builtin_cpu_supports("bmi2") && __builtin_cpu_supports("popcnt");
    /* Processors from before VBMI2 lower their clock for AVX-512. */
    int best = vector + (vector && __builtin_cpu_supports("avx512vbmi2"));
    use_vector = wanted < best ? wanted : best;
#endif
    return use_vector;
}

/* The callers of these two are compiled for any x86-64, where only assembly inlines. */
static inline unsigned count_bits(uint64_t bits) {
#ifdef HAS_VECTOR_PATH
    if (use_vector) {
        __asm__ volatile("popcnt %0, %0" : "+r"(bits) : : "cc");
        return (unsigned)bits;
    }
#endif
    bits -= bits >> 1 & 0x5555555555555555u;
    bits = (bits & 0x3333333333333333u) + (bits >> 2 & 0x3333333333333333u);
    return (unsigned)(((bits + (bits >> 4)) & 0x0F0F0F0F0F0F0F0Fu) * 0x0101010101010101u >> 56);
}

/* The position of the set bit that has `rank` set bits below it. */
static inline unsigned select_bit(uint64_t bits, unsigned rank) {
    CHECK(rank < count_bits(bits));
#ifdef HAS_VECTOR_PATH
    if (use_vector) {
        uint64_t chosen;
        __asm__ volatile("pdep %2, %1, %0" : "=r"(chosen) : "r"((uint64_t)1 << rank), "r"(bits));
        return lowest_bit(chosen);
    }
#endif
    for (; rank; rank--) bits &= bits - 1;
    return lowest_bit(bits);
}

/* `holds ? yes : no` without a branch, for what a processor cannot predict. */
static inline uint32_t pick(int holds, uint32_t yes, uint32_t no) {
#ifdef HAS_VECTOR_PATH /* compilers may turn any expression into a branch */
    __asm__("test %1, %1; cmovnz %2, %0" : "+r"(no) : "r"(holds), "r"(yes) : "cc");
    return no;
#else
    return no ^ ((yes ^ no) & (0u - (holds != 0)));
#endif
}

/* SplitMix64's finaliser (Steele, Lea and Flood 2014): a bijection that mixes all bits. */
static inline uint64_t scramble(uint64_t x) {
    x = (x ^ x >> 30) * 0xBF58476D1CE4E5B9u;
    x = (x ^ x >> 27) * 0x94D049BB133111EBu;
    return x ^ x >> 31;
}
#define GOLDEN UINT64_C(0x9E3779B97F4A7C15)   /* 2^64 times the fraction of the golden ratio */
#define ROOT_TWO UINT64_C(0x6A09E667F3BCC909) /* the same for the square root of two */
#endif
