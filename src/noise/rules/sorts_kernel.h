/* `list_sorts_plain` and `list_pieces_plain` of sorts.h, for each vector path. */
KERNEL size_t WIDE(list_sorts)(const uint8_t *by_code, const uint8_t *text, const Lane *lanes,
                               uint32_t start, uint32_t stop, uint32_t *offsets, uint8_t *sorts,
                               int *has_undecoded) {
    uint32_t *list = offsets;
    uint64_t in_span = 0;
    int undecoded = 0;
    for (uint32_t at = start; at < stop; at += 64) {
        uint64_t wanted = low_bits(stop - at < 64 ? stop - at : 64), outside_ascii = 0;
        uint64_t guarded = bits_at(lanes, GUARDED, at) & wanted,
                 spans = run_starts(guarded, in_span);
        uint64_t leads = bits_at(lanes, LEADS, at) & wanted & ~guarded;
        uint8_t by_byte[64];
        for (int k = 0; k < 64; k += WIDTH) {
            Vector v = v_load(text + at + k);
            v_store(by_byte + k,
                    v_choose(spans >> k, v_all(PROTECTED_SORT), v_look_up_ascii(by_code, v)));
            outside_ascii |= v_top_bits(v) << k;
        }
        for (uint64_t left = leads; left; left &= left - 1) {
            uint8_t sort = short_sort(by_code, text + at + lowest_bit(left));
            by_byte[lowest_bit(left)] = sort;
            undecoded |= sort == UNDECODED;
        }
        uint64_t starts = (wanted & ~outside_ascii & ~guarded) | leads | spans;
        v_squeeze(by_byte, starts, sorts + (list - offsets));
        list = v_list_bits(starts, at, list);
        in_span = guarded >> 63;
    }
    *has_undecoded = undecoded;
    return list - offsets;
}

KERNEL uint32_t *WIDE(list_pieces)(const uint8_t *sorts, size_t count, PieceStarts *lanes,
                                   uint32_t *starts) {
    uint32_t *list = starts;
    uint64_t in_word = 0;
    for (size_t at = 0; at <= count; at += 64, lanes++) {
        uint64_t letters = 0, joiners = 0;
        for (int k = 0; k < 64; k += WIDTH) {
            Vector v = v_load(sorts + at + k);
            letters |= v_share_bits(v, v_all(LETTER_BIT)) << k;
            joiners |= v_between(v, APOSTROPHE_SORT, SHARED_JOINER) << k;
        }
        *lanes = (PieceStarts){piece_starts(sorts + at, letters, joiners, &in_word), list - starts};
        list = v_list_bits(lanes->starts, (uint32_t)at, list);
    }
    return list;
}
