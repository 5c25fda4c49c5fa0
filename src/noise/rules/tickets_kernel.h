/* `look_up_ceilings_plain` and `draw_tickets_plain` of tickets.h, for each vector path. They go on
   into the PADDING. */
typedef uint32_t WIDE(Numbers) __attribute__((vector_size(WIDTH)));

KERNEL void WIDE(look_up_ceilings)(const Ceilings *ceilings, const uint8_t *sorts, size_t count,
                                   const uint32_t *starts, size_t words, uint8_t *found) {
    look_up_words(ceilings, sorts, starts, words, found);
    found += 2 * words;
    for (size_t at = 0; at < count; at += WIDTH) {
        WIDE(Numbers) every_fourth[4];
        for (size_t k = 0; k < 4; k++) {
            WIDE(Numbers) around = (WIDE(Numbers))v_load(sorts + at + k - 1);
            every_fourth[k] = trigram_of(around);
        }
        /* Through memory, since taking a number out of a vector costs more than a load. */
        const volatile uint32_t *trigrams = (const uint32_t *)every_fourth;
        for (size_t first = 0; first < WIDTH && at + first < count; first += 16, trigrams += 4)
#pragma GCC unroll 16
            for (size_t k = 0; k < 16; k++)
                ((volatile uint8_t *)found)[at + first + k] =
                    ceilings->of_places[trigrams[k % 4 * (WIDTH / 4) + k / 4]];
    }
}

KERNEL uint32_t *WIDE(draw_tickets)(Lottery lottery, const uint8_t *roots, size_t count,
                                    uint32_t *list) {
    static const uint32_t FIRST[16] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    WIDE(Numbers) numbers = (WIDE(Numbers))v_load(FIRST);
    for (size_t at = 0; at < count; at += 64) {
        uint64_t found = 0;
        for (int k = 0; k < 64; k += WIDTH / 2, numbers += WIDTH / 4) {
            WIDE(Numbers) tops = numbers;
            HASH_TWO_TICKETS(tops, lottery.key);
            found |= v_under((Vector)tops, scale_of(lottery), roots + at + k) << k;
        }
        list = v_list_bits(found & low_bits(count - at < 64 ? count - at : 64), (uint32_t)at, list);
    }
    return list;
}
