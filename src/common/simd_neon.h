/* The primitives of simd.h for NEON. */
#include <arm_neon.h>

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
    return vqtbx4q_u8(vqtbl4q_u8(vld1q_u8_x4(table), v), vld1q_u8_x4(table + 64),
                      xor_16(v, all_16(64)));
}
PRIMITIVE uint64_t under_16(uint8x16_t v, uint16_t scale, const uint8_t *roots) {
    uint16x8_t limits = vmlal_u8(vshll_n_u8(vld1_u8(roots), 1), vld1_u8(roots), vld1_u8(roots));
    uint16x8_t numbers = vreinterpretq_u16_u8(v);
    uint16x8_t scaled = vcombine_u16(vshrn_n_u32(vmull_n_u16(vget_low_u16(numbers), scale), 16),
                                     vshrn_n_u32(vmull_high_n_u16(numbers, scale), 16));
    return mask_of(vcombine_u8(vmovn_u16(vcltq_u16(scaled, limits)), vdup_n_u8(0)));
}
#define back_16(v, before, n) vextq_u8(before, v, 16 - (n))
