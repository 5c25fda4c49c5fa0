/* `list_offsets_plain` and `list_pieces_plain` of sorts.h, for each vector path. */
KERNEL uint32_t *WIDE(list_offsets)(const uint8_t *text, const Lane *lanes, uint32_t start,
                                    uint32_t stop, uint32_t *offsets, uint32_t **spans) {
    uint32_t *list = offsets;
    uint64_t in_span = 0;
    for (uint32_t at = start; at < stop; at += 64) {
        uint64_t continuing = 0;
        for (int k = 0; k < 64; k += WIDTH) continuing |= v_between(v_load(text + at + k), 0x80, 0xBF) << k;
        uint64_t starts = character_starts(lanes, at, stop, continuing, list - offsets, &in_span, spans);
        list = v_list_bits(starts, at, list);
    }
    return list;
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
