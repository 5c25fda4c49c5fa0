/* The primitives of simd.h for AVX2 and AVX-512. */
#define FOR_AVX2 __attribute__((target("avx2,bmi,bmi2,popcnt")))
#define FOR_AVX512 \
    __attribute__((target("avx2,bmi,bmi2,popcnt,avx512f,avx512bw,avx512vbmi,avx512vbmi2")))
#define AVX2 FOR_AVX2 PRIMITIVE
#define AVX512 FOR_AVX512 PRIMITIVE

/* Kernels have more constants than AVX2 has registers, and GCC would rebuild each in three steps.
 */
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
        __m256i places =
            _mm256_cvtepu8_epi32(_mm_loadl_epi64((const __m128i *)places_of_bits[eight]));
        _mm256_storeu_si256((__m256i *)list, _mm256_add_epi32(places, first));
        list += _mm_popcnt_u64(eight);
    }
    return list;
}
AVX2 __m256i choose_32(uint64_t mask, __m256i a, __m256i b) {
    const __m256i owners =
        _mm256_set_epi64x(0x0303030303030303, 0x0202020202020202, 0x0101010101010101, 0);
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
    const __m512i places = _mm512_set_epi64(
        0x3F3E3D3C3B3A3938, 0x3736353433323130, 0x2F2E2D2C2B2A2928, 0x2726252423222120,
        0x1F1E1D1C1B1A1918, 0x1716151413121110, 0x0F0E0D0C0B0A0908, 0x0706050403020100);
    __m512i found = _mm512_maskz_compress_epi8(bits, places), first = _mm512_set1_epi32((int)at);
    uint32_t *end = list + _mm_popcnt_u64(bits);
    for (int k = 0; k < 64; k += 16) {
        __m512i next = _mm512_cvtepu8_epi32(_mm512_castsi512_si128(found));
        _mm512_storeu_si512(list + k, _mm512_add_epi32(next, first));
        found = _mm512_alignr_epi32(found, found, 4);
        if (end <= list + 16) break;
    }
    return end;
}
AVX512 __m512i choose_64(uint64_t mask, __m512i a, __m512i b) {
    return _mm512_mask_mov_epi8(b, mask, a);
}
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
