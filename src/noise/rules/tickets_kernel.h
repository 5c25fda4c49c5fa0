/* `look_up_places_plain` and `draw_tickets_plain` of tickets.h, for each vector path. They go on
   into the PADDING. */
KERNEL void WIDE(look_up_places)(const uint16_t *ceilings, const uint8_t *sorts, size_t count,
                                 uint16_t *found) {
#ifdef ON_X86
    for (size_t i = 0; i < count; i += 16)
        for (size_t k = 0; k < 16; k++) {
            uint32_t four;
            memcpy(&four, sorts + i + k - 1, 4);
            found[i + k] = ceilings[_pext_u32(four, NUMBER * 0x010101)];
        }
#else
    look_up_places_plain(ceilings, sorts, count, found);
#endif
}

KERNEL uint32_t *WIDE(draw_tickets)(Lottery lottery, const uint16_t *ceilings, size_t count,
                                    uint32_t *list) {
    static const uint32_t FIRST[16] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    typedef uint32_t Numbers __attribute__((vector_size(WIDTH)));
    Numbers numbers = (Numbers)v_load(FIRST);
    for (size_t at = 0; at < count; at += 64) {
        uint64_t found = 0;
        for (int k = 0; k < 64; k += WIDTH / 2, numbers += WIDTH / 4) {
            Numbers tops = numbers;
            HASH_TWO_TICKETS(tops, lottery.key);
            found |= v_scaled_under((Vector)tops, scale_of(lottery), ceilings + at + k) << k;
        }
        list = v_list_bits(found & low_bits(count - at < 64 ? count - at : 64), (uint32_t)at, list);
    }
    return list;
}
