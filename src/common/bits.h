/* Bit tricks, hashing, and the checked build's CHECK. */
#ifndef FASTNOISE_BITS_H
#define FASTNOISE_BITS_H
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef FASTNOISE_CHECKED
#define CHECKED 1
#define CHECK(holds) \
    ((holds) ? (void)0 : (fprintf(stderr, "%s:%d: out of bounds\n", __FILE__, __LINE__), abort()))
#else
#define CHECKED 0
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
#define ON_X86 1
#endif

/* 0 is the plain path, 1 is AVX2 with BMI2 or NEON, and 2 is AVX-512. simd.h chooses it. */
static int vector_path;

/* The callers of these two are compiled for any x86-64, where only assembly inlines. */
static inline unsigned count_bits(uint64_t bits) {
#ifdef ON_X86
    if (LIKELY(vector_path != 0)) {
        __asm__ volatile("popcnt %0, %0" : "+r"(bits) : : "cc");
        return (unsigned)bits;
    }
#endif
    bits -= (bits >> 1) & 0x5555555555555555u;
    bits = (bits & 0x3333333333333333u) + ((bits >> 2) & 0x3333333333333333u);
    return (unsigned)((((bits + (bits >> 4)) & 0x0F0F0F0F0F0F0F0Fu) * 0x0101010101010101u) >> 56);
}

/* The position of the set bit that has `rank` set bits below it. */
static inline unsigned select_bit(uint64_t bits, unsigned rank) {
    CHECK(rank < count_bits(bits));
#ifdef ON_X86
    if (LIKELY(vector_path != 0)) {
        uint64_t chosen;
        __asm__ volatile("pdep %2, %1, %0" : "=r"(chosen) : "r"((uint64_t)1 << rank), "r"(bits));
        return lowest_bit(chosen);
    }
#endif
    for (; rank; rank--) bits &= bits - 1;
    return lowest_bit(bits);
}

/* The bits below `place`, which counts modulo 64, as an offset within its lane does. */
static inline uint64_t bits_below(unsigned place) { return ((uint64_t)1 << (place & 63)) - 1; }

/* The `count` lowest bits, from none to all 64. */
static inline uint64_t low_bits(size_t count) {
    CHECK(count <= 64);
    return bits_below((unsigned)count) | (0 - (uint64_t)(count >> 6));
}

/* The bits up to and including the lowest that is set. */
static inline uint64_t through_lowest(uint64_t bits) { return bits ^ (bits - 1); }

/* The first bit of each run of set bits. `carry` is the bit before the lowest. */
static inline uint64_t run_starts(uint64_t bits, uint64_t carry) {
    return bits & ~((bits << 1) | carry);
}

/* The bit just after each run of set bits. */
static inline uint64_t run_stops(uint64_t bits) { return (bits << 1) & ~bits; }

/* `holds ? yes : no` without a branch, for what a processor cannot predict. */
static inline uint32_t pick(int holds, uint32_t yes, uint32_t no) {
#ifdef ON_X86 /* compilers may turn any expression into a branch */
    __asm__("test %1, %1; cmovnz %2, %0" : "+r"(no) : "r"(holds), "r"(yes) : "cc");
    return no;
#else
    return no ^ ((yes ^ no) & (0u - (holds != 0)));
#endif
}

/* SplitMix64's finaliser (Steele, Lea and Flood 2014): a bijection that mixes all bits. */
static inline uint64_t scramble(uint64_t x) {
    x = (x ^ (x >> 30)) * 0xBF58476D1CE4E5B9u;
    x = (x ^ (x >> 27)) * 0x94D049BB133111EBu;
    return x ^ (x >> 31);
}
#define GOLDEN UINT64_C(0x9E3779B97F4A7C15)   /* 2^64 times the fraction of the golden ratio */
#define ROOT_TWO UINT64_C(0x6A09E667F3BCC909) /* the same for the square root of two */
#endif
