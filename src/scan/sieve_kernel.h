/* `sieve_plain` of sieve.h, for each vector path. */
KERNEL uint32_t *WIDE(sieve)(const Sieve *sieve, const uint8_t *text, const Lane *lanes,
                             uint32_t start, uint32_t stop, uint32_t *list) {
    for (uint32_t at = start & ~63u; at < stop; at += 64) {
        uint64_t found = lanes[at / 64].bits[LEADS];
        for (int k = 0; k < 64; k += WIDTH) {
            Vector v = v_load(text + at + k), second = v_load(text + at + k + 1);
            Vector row = v_look_up(BIT_OF_SECOND, v_high_halves(second));
            for (int i = 0; i < 2; i++) {
                Vector rows = v_look_up(sieve->passed[i], v_and(second, v_all(0xF)));
                found &= ~((v_equal(v, v_all(sieve->leads[i])) & v_share_bits(rows, row)) << k);
            }
            found &= ~((v_equal(v, v_all(0xE2)) & v_equal(second, v_all(0x80))) << k);
            if (sieve->capitals) found |= v_between(v, 'A', 'Z') << k;
        }
        list = v_list_bits(only_free(lanes + at / 64, found, at, start, stop), at, list);
    }
    return list;
}
